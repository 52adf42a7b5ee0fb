"""What modern running text and a dictionary of full forms add to a lexicon."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from importlib.metadata import PackageNotFoundError, version
from itertools import compress, repeat
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from histnorm.data.counted_text import WORD, CountedText, is_capitalized
from histnorm.data.latin import choose_spellings, collect_latin_keys
from histnorm.data.lexicon import Lexicon, Usage
from histnorm.data.preprocessing import is_word
from histnorm.errors import HistnormError
from histnorm.files import read_lines

REVISION = 2  # raise it when counting changes its results
COMPOUND = re.compile(r"(?<![\w-])\w++-\w++(?!-)")
SENTENCE_END = re.compile(r"(^|[.!?…])\W*$")  # of a line; an empty one counts
PARAGRAPHS = frozenset({"p", "l", "head", "paragraph"})
NOT_TEXT = frozenset({"teiHeader", "front", "back", "note", "metadata"})
SIMPLEMMA_ALIASES = {"no": "nb", "hr": "hbs", "sr": "hbs", "bs": "hbs"}
NOT_IN_USE = 1e-9  # stands for the frequency of a lemma that no text has, since 0 means no lemma


def forms_version() -> str:
    """Empty in an environment without the dictionaries."""
    try:
        return version("simplemma")
    except PackageNotFoundError:
        return ""


def with_usage(
    lexicon: Lexicon,
    language: str,
    paragraphs: Iterable[str],
    latin: Iterable[str] = (),
    private_paragraphs: Sequence[str] = (),
) -> Lexicon:
    """The lexicon with the words of the texts and of the dictionary, and how they are used.

    Of the private paragraphs, no sequence of words is kept that occurs only once.
    """
    frequencies = dict(zip(lexicon.words, lexicon.frequencies.tolist(), strict=True))
    forms = read_full_forms(language)
    public = [_close_compounds(paragraph, frequencies, forms) for paragraph in paragraphs]
    if language == "la":
        public, forms = _in_one_latin_spelling(public, forms)
    text = CountedText(public, private_paragraphs)
    counts = text.count_words()
    tokens = sum(counts.values())
    in_use = frequencies | {w: frequencies.get(w, 0) + n / tokens for w, n in counts.items()}
    lemma_frequencies, lower, upper = _dictionary_entries(forms, in_use, not frequencies)
    added = (word for word in counts if is_word(word.removesuffix("'")))
    words = sorted(dict.fromkeys([*lexicon.words, *lemma_frequencies, *added]))

    def column(values: Mapping[str, float], kind: type) -> np.ndarray:
        return np.fromiter(map(values.get, words, repeat(0)), kind, len(words))

    # A dictionary entry counts as one use.
    without_capital = column(text.count_words(text.in_lower_case), float) + column(lower, float)
    with_capital = column(text.count_words(text.capitalized), float) + column(upper, float)
    with np.errstate(invalid="ignore"):
        capitals = with_capital / (without_capital + with_capital)
    usage = Usage(
        counts=column(counts, np.uint32),
        lemma_frequencies=column(lemma_frequencies, np.float32),
        capitals=capitals.astype(np.float16),
        bigrams=text.count_bigrams(),
        latin=collect_latin_keys(latin),
        neighbours=np.stack([column(odds, np.float16) for odds in text.neighbour_log_odds()], 1),
        capital_after_comma=text.capital_after_comma(),
    )
    listed = column(dict.fromkeys(compress(lexicon.words, lexicon.listed), True), bool)
    return Lexicon(words, column(frequencies, np.float32), listed, usage)


def _close_compounds(text: str, frequencies: Mapping[str, float], forms: Mapping[str, str]) -> str:
    """Novels of 1900 have to-day, which must not count as evidence for "to day"."""

    def close(compound: re.Match[str]) -> str:
        first, second = compound[0].lower().split("-")
        by_chance = frequencies.get(first, 0) * frequencies.get(second, 0)
        is_closed = first + second in forms and frequencies.get(first + second, 0) > by_chance
        return compound[0].replace("-", "") if is_closed else compound[0]

    return COMPOUND.sub(close, text) if "-" in text else text


def _in_one_latin_spelling(
    paragraphs: list[str], forms: Mapping[str, str]
) -> tuple[list[str], dict[str, str]]:
    counts = Counter(word.lower() for text in paragraphs for word in WORD.findall(text))
    counts.update({form.lower(): 0 for form in forms})
    spellings = choose_spellings(counts)

    def respell(word: str) -> str:
        spelling = spellings[word.lower()]
        return spelling if word.islower() else spelling.capitalize()

    respelled = [WORD.sub(lambda word: respell(word[0]), text) for text in paragraphs]
    return respelled, {respell(form): lemma for form, lemma in forms.items()}


def read_paragraphs(paths: Iterable[Path]) -> Iterator[str]:
    """Of plain text, or of the body of a TEI file. No bigram is counted across two of them."""
    for path in paths:
        if path.suffix.lower() == ".xml":
            yield from _clean(_xml_paragraphs(path), path)
        else:
            yield from paragraphs_of(read_lines(path), path)


def read_latin(paths: Iterable[Path]) -> Iterator[str]:
    """The pinned Latin texts. They have stray bytes, for which a user's file would be refused."""
    for path in paths:
        yield from paragraphs_of(path.read_text("utf-8", "replace").splitlines(), path)


def paragraphs_of(lines: Iterable[str], name: object) -> list[str]:
    """A line may be a sentence of its own, or be wrapped in the middle of one."""
    paragraphs: list[list[str]] = [[]]
    for line in lines:
        paragraphs[-1].append(line)
        if SENTENCE_END.search(line.rstrip()[-8:]):
            paragraphs.append([])
    return _clean(map(" ".join, paragraphs), name)


def _clean(found: Iterable[str], name: object) -> list[str]:
    texts = (" ".join(text.replace("\xad", "").replace("’", "'").split()) for text in found)
    paragraphs = [unicodedata.normalize("NFC", text) for text in texts if WORD.search(text)]
    if not paragraphs:
        raise HistnormError(f"{name}: no words; expected modern running text")
    return paragraphs


def _xml_paragraphs(path: Path) -> list[str]:
    def text(element: ElementTree.Element) -> str:
        name = element.tag.rpartition("}")[2]
        if name in NOT_TEXT:
            return ""
        inner = "".join(text(child) + (child.tail or "") for child in element)
        edge = "\0" if name in PARAGRAPHS else ""
        return edge + (element.text or "") + inner + edge

    try:
        return text(ElementTree.parse(path).getroot()).split("\0")
    except (ElementTree.ParseError, RecursionError, LookupError, ValueError) as error:
        raise HistnormError(f"{path}: not well-formed XML: {error}") from error
    except OSError as error:
        raise HistnormError(f"{path}: {error.strerror}") from error


def list_dictionary_languages() -> set[str]:
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    return {*SUPPORTED_LANGUAGES, *SIMPLEMMA_ALIASES}


def read_full_forms(language: str) -> Mapping[str, str]:
    """Each cased form's lemma, if simplemma has the language."""
    if not (language and forms_version() and language in list_dictionary_languages()):
        return {}
    from simplemma.strategies.dictionaries import DefaultDictionaryFactory

    factory = DefaultDictionaryFactory(cache_max_size=0)
    return factory.get_dictionary(SIMPLEMMA_ALIASES.get(language, language))


def _dictionary_entries(
    forms: Mapping[str, str], frequencies: dict[str, float], all_forms: bool
) -> tuple[dict[str, float], dict[str, float], dict[str, float]]:
    """For each form, the frequency of its lemma's forms together; and which are written without
    and with a capital. A lemma that is not in use stands alone, unless `all_forms` are wanted."""
    totals: dict[str, float] = {}
    for word, frequency in frequencies.items():
        for lemma in {forms.get(word), forms.get(word.capitalize())} - {None}:
            totals[str(lemma)] = totals.get(str(lemma), NOT_IN_USE) + frequency
    by_form: dict[str, float] = {}
    lower: dict[str, float] = {}
    upper: dict[str, float] = {}
    for form, lemma in forms.items():
        if (all_forms or lemma in totals or form == lemma) and is_word(form):
            word = form if form.islower() else form.lower()
            by_form[word] = max(by_form.get(word, 0), totals.get(lemma, NOT_IN_USE))
            (upper if is_capitalized(form) else lower)[word] = 1
    return by_form, lower, upper
