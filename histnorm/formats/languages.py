"""Whether a language tag in a document names the language at hand."""

import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache

from histnorm.data.string_folding import strip_accents
from histnorm.formats.passages import UNNAMED_LANGUAGE, Decided
from histnorm.formats.reasons import Reason

logger = logging.getLogger("histnorm")
# The standard's codes for no language in particular, and those that corpora use for the same.
UNSPECIFIED = ("", "und", "mul", "unk", "unknown", "xx", "xxx", "none")
# Tags for an earlier stage or a variety, and the modern languages that it is normalized to.
STAGES = {
    stage: set(modern.split())
    for stages, modern in {
        "goh gmh gml frk": "de",
        "ang enm sco": "en",
        "fro frm xno": "fr",
        "osp": "es",
        "odt dum": "nl",
        "ohu": "hu",
        "ota": "tr",
        "grc gkm": "el",
        "orv": "ru uk be",
        "oge": "ka",
        "pro": "oc",
        "sga mga ghc": "ga",
        "wlm owl": "cy",
        "non": "is fo sv da no nb nn",
        "nb nn": "no",
        "no": "nb nn",
    }.items()
    for stage in stages.split()
}
# PAGE XML's names for languages that the registry of language tags calls otherwise.
OTHER_NAMES = {
    "abkhaz": "ab",
    "bihari": "bh",
    "cambodian": "km",
    "fula": "ff",
    "greek": "el",
    "kirundi": "rn",
    "ojibwe": "oj",
    "slovene": "sl",
    "other": UNNAMED_LANGUAGE,
}
TAG = re.compile(r"(?:[A-Za-z]{2,3}|x)(?:[-_]\w+)*")


@cache
def parse_language_tag(value: str) -> str:
    """A tag as it is, or the tag for a language's English name. "" marks no language."""
    if extract_language_code(value) in UNSPECIFIED:
        return ""
    if TAG.fullmatch(value):
        return value
    named = _read_tags_by_name().get(strip_accents(value.lower()))
    tags = re.split(r"[\s,;]+", value.strip())  # such as "eng lat"
    return named or (" ".join(tags) if all(map(TAG.fullmatch, tags)) else "")


@cache
def _read_tags_by_name() -> dict[str, str]:
    from langcodes.registry_parser import parse_registry

    tags = dict(OTHER_NAMES)
    for entry in parse_registry():
        if entry.get("Type") == "language":
            for name in entry["Description"]:  # such as "Occitan (post 1500)"
                tags.setdefault(strip_accents(name.partition(" (")[0].lower()), entry["Subtag"])
    return tags


@cache
def is_other_language(tag: str, own: str) -> bool:
    """If the own language is not known, any tag names another. Of several tags, all must."""
    if " " in tag:
        return tag != own and all(is_other_language(one, own) for one in tag.split())
    marked = extract_language_code(tag)
    own = extract_language_code(own)
    related = own in STAGES.get(marked, ()) or marked in STAGES.get(own, ())
    return marked not in UNSPECIFIED and marked != own and not related


def watch_language_tags(decided: Iterable[Decided]) -> Iterator[Decided]:
    """Warn in the end if most words were left alone for a tag, which may be wrong."""
    words = 0
    tags: Counter[str] = Counter()
    for passage, decisions in decided:
        words += len(decisions)
        if any(segment.language for segment in passage.segments):
            kept = (decision for decision in decisions if decision.reason == Reason.OTHER_LANGUAGE)
            tags.update(passage.segment_at(decision.start).language for decision in kept)
        yield passage, decisions
    del tags[""], tags[UNNAMED_LANGUAGE]
    if tags.total() > words / 2:
        logger.warning(
            "most words were left unchanged, as they are marked as another language than the "
            f"model's, '{tags.most_common(1)[0][0]}'; if that is wrong, use --ignore-language-tags"
        )


@cache
def extract_language_code(tag: str) -> str:
    """de for de-1901, deu and ger."""
    code = tag.lower().replace("_", "-").partition("-")[0].strip()
    if not re.fullmatch("[a-z]{3}", code):
        return code
    from langcodes import Language

    return Language.get(code).language or ""
