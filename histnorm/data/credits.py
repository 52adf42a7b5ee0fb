"""Whose data a model holds beside its corpus, and on what terms."""

from typing import NamedTuple

from histnorm.data import languages, modern
from histnorm.data.downloads import DataFile


class Credit(NamedTuple):
    """One source of a model's data."""

    what: str
    source: str
    licence: str
    commercial_use: bool = True


# By the repository that a pinned file comes from.
BY_REPOSITORY = {
    "/coastalcph/": ("Bollmann (2019), from Europarl and Bible translations", "CC0"),
    "/hermitdave/": ("FrequencyWords (Hermit Dave), from OpenSubtitles", "CC BY-SA 4.0"),
    "/unicode-org/": ("Unilex", "Unicode licence"),
    "/tesseract-ocr/": ("Tesseract", "Apache 2.0"),
    "/COST-ELTeC/": ("ELTeC (COST Action Distant Reading)", "public domain, markup CC BY"),
    "/voice-web/": ("the contributors to Common Voice", "CC0"),
    "/sveinbjornt/": ("the Icelandic Saga Database (Sveinbjörn Þórðarson)", "public domain"),
    "/luxedo/": ("Machado de Assis, from Brazil's Ministry of Education", "public domain"),
    "/cltk/": ("the Latin Library, by way of CLTK", "public domain"),
}
WORDFREQ = Credit("word frequencies", "wordfreq (Robyn Speer)", "CC BY-SA 4.0")
SIMPLEMMA = Credit(
    "full forms",
    "simplemma (Adrien Barbaresi)",
    "open licences that vary by language, among them ODbL and CC BY-SA; see its folder licenses",
)
# Their dictionaries draw on treebanks that allow no commercial use.
NON_COMMERCIAL_DICTIONARIES = ("la", "grc")


def credit_lexicon(language: str) -> list[Credit]:
    """For the built-in lexicon and modern text."""
    credits = [WORDFREQ] if languages.wordfreq_version(language) else []
    if language in NON_COMMERCIAL_DICTIONARIES:
        credits.append(SIMPLEMMA._replace(licence="CC BY-NC-SA, in part", commercial_use=False))
    elif language in modern.list_dictionary_languages():
        credits.append(SIMPLEMMA)
    for what, files in (
        ("word list", languages.builtin_word_lists(language)),
        ("modern text", languages.builtin_texts(language)),
        ("Latin words", languages.latin_texts(language)),
    ):
        credits += [Credit(what, *_credit_file(file)) for file in files]
    return list(dict.fromkeys(credits))


def _credit_file(file: DataFile) -> tuple[str, str]:
    return next(credit for name, credit in BY_REPOSITORY.items() if name in file.location)
