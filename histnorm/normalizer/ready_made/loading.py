"""Models that have a name. Their data may not be shipped, so each is built once and cached."""

import logging
import re
from collections.abc import Callable
from contextlib import suppress
from os import PathLike
from pathlib import Path

from histnorm.data.arguments import as_path, require
from histnorm.data.downloads import UnreachableError
from histnorm.errors import HistnormError
from histnorm.normalizer import model
from histnorm.normalizer.model import Normalizer, parts_of
from histnorm.normalizer.ready_made.language_models import LanguageModel, list_languages
from histnorm.normalizer.ready_made.recipes import Recipe, cached_model, recipe_named
from histnorm.runtime import Report, silent

NAME = re.compile(r"(?P<name>[a-z]{2,3}-\d{3,4})(?:@(?P<version>\d+))?")
logger = logging.getLogger("histnorm")


def load(path: str | PathLike[str], *, progress: Callable[[str], None] | None = None) -> Normalizer:
    """Open a model file, a ready-made model such as en-1600, or a language's model such as it.

    en-1600@1 insists on version 1. Nothing in a file is executed. Only a named model's first use
    downloads anything.
    """
    require(progress is None or callable(progress), "progress", "a function", progress)
    file = as_path(path)
    if names_language(file):
        language = LanguageModel(str(file).lower())
        loaded = load_or_build(language, progress or silent)
        logger.warning(language.caution())
        return loaded
    named = NAME.fullmatch(str(file).lower())
    if file.is_file() or not named:
        return model.load(file)
    recipe = recipe_named(named["name"])
    version = int(named["version"] or recipe.version)
    if version == recipe.version:
        return load_or_build(recipe, progress or silent)
    if not cached_model(recipe.name, version).is_file():
        raise HistnormError(
            f"{file}: this release builds only version {recipe.version}; build it with the "
            "release that has it, after which every later release opens it"
        )
    return model.load(cached_model(recipe.name, version))


def names_language(path: Path) -> bool:
    """A file of the same name comes first."""
    return len(str(path)) <= 3 and not path.is_file() and str(path).lower() in list_languages()


def load_or_build(named: Recipe | LanguageModel, report: Report) -> Normalizer:
    """Of several processes that miss it in the cache, one builds and the others wait."""
    with suppress(HistnormError):  # a damaged file is built again
        return model.load(named.path)
    from filelock import FileLock

    try:
        named.path.parent.mkdir(parents=True, exist_ok=True)
        report(f"{named.name}: waiting for any other process that builds it")
        with FileLock(named.path.with_suffix(".lock"), mode=0o666):
            with suppress(HistnormError):
                return model.load(named.path)
            built = _build(named, lambda step: report(f"{named.name}: {step}"))
            if parts_of(built).caveat:
                return built  # it lacks something, which may be there next time
            built.save(named.path)
    except OSError as error:
        raise HistnormError(
            f"{named.path}: cannot write to the cache ({error.strerror}); "
            "set HISTNORM_CACHE to another folder"
        ) from error
    return model.load(named.path)


def _build(named: Recipe | LanguageModel, report: Report) -> Normalizer:
    from histnorm.normalizer.ready_made.building import build_language_model, build_recipe

    if isinstance(named, LanguageModel):
        return build_language_model(named.name, report)
    terms = "" if named.commercial_use else "It is for non-commercial use only. "
    logger.warning(
        f"building {named.name}, which takes a minute or two, once. {terms}"
        f"`histnorm models {named.name}` gives its licences, and says whom to cite."
    )
    try:
        return build_recipe(named, report)
    except UnreachableError as error:
        raise UnreachableError(
            f"{named.name} cannot be built here: {error}. Or run `histnorm models {named.name} "
            f"--build` on a machine with internet, and copy its file to {named.path}"
        ) from error
