"""Whether a language tag in a document names the language at hand."""

import re
from functools import cache

UNSPECIFIED = ("", "und", "mul")
# Tags for an earlier stage or a variety, and the modern languages that it is normalized to.
STAGES = {
    stage: set(modern.split())
    for stages, modern in {
        "goh gmh gml": "de",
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


@cache
def is_other_language(tag: str, own: str) -> bool:
    """If the own language is not known, any tag names another."""
    marked, own = primary(tag), primary(own)
    related = own in STAGES.get(marked, ()) or marked in STAGES.get(own, ())
    return marked not in UNSPECIFIED and marked != own and not related


def primary(tag: str) -> str:
    """de for de-1901, deu and ger."""
    code = tag.lower().replace("_", "-").partition("-")[0].strip()
    if not re.fullmatch("[a-z]{3}", code):
        return code
    from langcodes import Language

    return Language.get(code).language or ""
