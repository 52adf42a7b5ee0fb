"""Whether a language tag in a document names the language at hand."""

import re
from functools import cache

UNSPECIFIED = ("", "und", "mul")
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
# PAGE XML and Sketch Engine write a language's English name.
NAMES = dict(
    entry.split("=")
    for entry in "Arabic=ar Catalan=ca Croatian=hr Czech=cs Danish=da Dutch=nl English=en "
    "Estonian=et Finnish=fi French=fr German=de Greek=el Hebrew=he Hungarian=hu Icelandic=is "
    "Irish=ga Italian=it Latin=la Latvian=lv Lithuanian=lt Norwegian=no Polish=pl Portuguese=pt "
    "Romanian=ro Russian=ru Slovak=sk Slovene=sl Slovenian=sl Spanish=es Swedish=sv Turkish=tr "
    "Ukrainian=uk Welsh=cy Yiddish=yi".split()
)


def tag_of(name_or_tag: str) -> str:
    """A name that is not known marks nothing."""
    is_tag = re.fullmatch(r"[A-Za-z]{2,3}(?:[-_]\w+)*", name_or_tag)
    return name_or_tag if is_tag else NAMES.get(name_or_tag.title(), "")


@cache
def is_other_language(tag: str, own: str) -> bool:
    """If the own language is not known, any tag names another."""
    marked, own = primary(tag), primary(own)
    related = own in STAGES.get(marked, ()) or marked in STAGES.get(own, ())
    return marked not in UNSPECIFIED and marked != own and not related


@cache
def primary(tag: str) -> str:
    """de for de-1901, deu and ger."""
    code = tag.lower().replace("_", "-").partition("-")[0].strip()
    if not re.fullmatch("[a-z]{3}", code):
        return code
    from langcodes import Language

    return Language.get(code).language or ""
