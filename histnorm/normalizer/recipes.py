"""Ready-made models. Their corpora may not be shipped, so each is built on first use and cached."""

import logging
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from os import PathLike
from pathlib import Path
from tomllib import loads
from typing import Any

from histnorm.data.arguments import as_path, require
from histnorm.data.downloads import UnreachableError
from histnorm.errors import HistnormError
from histnorm.files import cache_folder
from histnorm.normalizer import model
from histnorm.normalizer.model import Normalizer
from histnorm.runtime import Report, silent

NAME = re.compile(r"(?P<name>(?P<language>[a-z]{2,3})-\d{3,4})(?:@(?P<version>\d+))?")
logger = logging.getLogger("histnorm")


@dataclass(frozen=True)
class Recipe:
    """An entry of recipes.toml, which explains the fields."""

    name: str
    version: int
    period: str
    texts: str
    conventions: str
    accuracy: float
    unchanged: float
    measured_on: str
    licence: str
    commercial_use: bool
    cite: str
    files: list[str]
    format: str
    capitals: bool
    automatic_labels: bool = False
    dictionary: str = ""
    kept: list[str] = field(default_factory=list)

    @property
    def language(self) -> str:
        return self.name.partition("-")[0]

    @property
    def path(self) -> Path:
        return _cached(self.name, self.version)

    def description(self) -> dict[str, Any]:
        shown = "version period texts conventions accuracy unchanged measured_on licence".split()
        about = {key: getattr(self, key) for key in (*shown, "commercial_use", "cite")}
        return {"name": self.name, "language": self.language, **about, "built": self.path.is_file()}

    def model(self, report: Report) -> Normalizer:
        """From the cache. Of several processes that miss it, one builds and the others wait."""
        with suppress(HistnormError):  # a damaged file is built again
            return model.load(self.path)
        from filelock import FileLock

        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            report(f"{self.name}: waiting for any other process that builds it")
            with FileLock(self.path.with_suffix(".lock"), mode=0o666):
                with suppress(HistnormError):
                    return model.load(self.path)
                self._build(lambda step: report(f"{self.name}: {step}"))
        except OSError as error:
            raise HistnormError(
                f"{self.path}: cannot write to the cache ({error.strerror}); "
                "set HISTNORM_CACHE to another folder"
            ) from error
        return model.load(self.path)

    def _build(self, report: Report) -> None:
        from histnorm.normalizer.building import built

        terms = "" if self.commercial_use else "It is for non-commercial use only. "
        logger.warning(
            f"building {self.name}, which takes a few minutes, once. {terms}Its corpus's licence: "
            f"{self.licence}. `histnorm models {self.name}` says whom to cite."
        )
        try:
            built(self, report).save(self.path)
        except UnreachableError as error:
            raise UnreachableError(
                f"{self.name} cannot be built here: {error}. Or run `histnorm models {self.name} "
                f"--build` on a machine with internet, and copy its file to {self.path}"
            ) from error


@cache
def recipes() -> dict[str, Recipe]:
    entries = loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    return {name: Recipe(name, **entry) for name, entry in entries.items()}


def recipe_named(name: str) -> Recipe:
    if recipe := recipes().get(name.lower()):
        return recipe
    alike = [n for n, r in recipes().items() if name.lower().partition("-")[0] == r.language]
    raise HistnormError(
        f"{name}: no such file or ready-made model; there is {', '.join(alike or recipes())}"
    )


def load(path: str | PathLike[str], *, progress: Callable[[str], None] | None = None) -> Normalizer:
    """Open a model file, or a ready-made model such as en-1600; en-1600@1 insists on version 1.

    Nothing in a file is executed. Only a ready-made model's first use downloads anything.
    """
    require(progress is None or callable(progress), "progress", "a function", progress)
    file = as_path(path)
    if file.is_file() or not (named := NAME.fullmatch(str(file).lower())):
        return model.load(file)
    recipe = recipe_named(named["name"])
    if (version := int(named["version"] or recipe.version)) == recipe.version:
        return recipe.model(progress or silent)
    if not (older := _cached(recipe.name, version)).is_file():
        raise HistnormError(
            f"{file}: this release builds only version {recipe.version}; build it with the "
            "release that has it, after which every later release opens it"
        )
    return model.load(older)


def _cached(name: str, version: int) -> Path:
    return cache_folder() / "models" / f"{name}@{version}.histnorm"
