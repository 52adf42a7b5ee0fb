"""What modern running text and a dictionary of full forms add to a lexicon."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from importlib.metadata import PackageNotFoundError, version
from itertools import compress, repeat
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import regex

from histnorm.data.bigrams import Bigrams
from histnorm.data.latin import latin_keys
from histnorm.data.lexicon import Lexicon, Usage
from histnorm.data.preprocessing import fold, is_word
from histnorm.errors import HistnormError
from histnorm.files import read_lines

REVISION = 1  # raise it when counting changes its results
WORD = regex.compile(r"[\p{L}\p{M}]+(?:'[\p{L}\p{M}]+)*")
# Also what a capital may follow for no reason of the word's own, and a paragraph's end.
TOKEN = regex.compile(rf"{WORD.pattern}|[^\w ,]")
SENTENCE_END = re.compile(r"(^|[.!?…])\W*$")  # of a line; an empty one counts
PARAGRAPHS = frozenset({"p", "l", "head", "paragraph"})
NOT_TEXT = frozenset({"teiHeader", "front", "back", "note", "metadata"})
SIMPLEMMA_ALIASES = {"no": "nb", "hr": "hbs", "sr": "hbs", "bs": "hbs"}
LEAST_FREQUENCY = 1e-9  # of a dictionary's lemma that no text has


def forms_version() -> str:
    """Empty in an environment without the dictionaries."""
    try:
        return version("simplemma")
    except PackageNotFoundError:
        return ""


def with_usage(lexicon: Lexicon, language: str, paragraphs: Iterable[str]) -> Lexicon:
    """The lexicon with the words of the texts and of the dictionary, and how they are used."""
    latin = np.sort(latin_keys(_full_forms("la") if language not in ("", "la") else {}))
    text = _Text(paragraphs)
    counts = text.counts(np.ones(len(text.ids), bool))
    frequencies = dict(zip(lexicon.words, lexicon.frequencies.tolist(), strict=True))
    forms, tokens = _full_forms(language), sum(counts.values())
    lemma_frequencies, lower, upper = _dictionary_entries(
        forms, frequencies | {w: frequencies.get(w, 0) + n / tokens for w, n in counts.items()}
    )
    added = (word for word in counts if is_word(word.removesuffix("'")))
    words = sorted(dict.fromkeys([*lexicon.words, *lemma_frequencies, *added]))

    def column(values: Mapping[str, float], kind: type) -> np.ndarray:
        return np.fromiter(map(values.get, words, repeat(0)), kind, len(words))

    # A dictionary entry counts as one use.
    without, with_capital = (
        column(text.counts(text.inside_sentence & cased), float) + column(entries, float)
        for cased, entries in ((text.are(str.islower), lower), (text.are(_is_capitalized), upper))
    )
    with np.errstate(invalid="ignore"):
        capitals = (with_capital / (without + with_capital)).astype(np.float16)
    columns = column(counts, np.uint32), column(lemma_frequencies, np.float32), capitals
    listed = column(dict.fromkeys(compress(lexicon.words, lexicon.listed), True), bool)
    usage = Usage(*columns, text.bigrams(), latin)
    return Lexicon(words, column(frequencies, np.float32), listed, usage)


class _Text:
    """Tokens as indices: `ids` into `tokens` as they are written, `word_ids` into `words`."""

    def __init__(self, paragraphs: Iterable[str]) -> None:
        tokens, words = {"\n": 0}, {"": 0}
        found = (token for text in paragraphs for token in TOKEN.findall(text + "\n"))
        self.ids = np.fromiter((tokens.setdefault(token, len(tokens)) for token in found), int)
        self.tokens = list(tokens)
        folded = (fold(token) if WORD.match(token) else "" for token in tokens)
        self.word_ids = np.array([words.setdefault(word, len(words)) for word in folded])[self.ids]
        self.words = list(words)
        self.inside_sentence = np.roll(self.word_ids, 1) > 0

    def are(self, test: Callable[[str], bool]) -> np.ndarray:
        return np.array(list(map(test, self.tokens)))[self.ids]

    def counts(self, chosen: np.ndarray) -> dict[str, int]:
        counts = np.bincount(self.word_ids[chosen]).tolist()
        return {word: n for word, n in zip(self.words, counts, strict=False) if word and n}

    def bigrams(self) -> Bigrams:
        """Across punctuation, which the systems do not see."""
        return Bigrams.count_ids(self.words, self.word_ids[(self.word_ids > 0) | (self.ids == 0)])


def read_paragraphs(paths: Iterable[Path]) -> Iterator[str]:
    """Of plain text, or of the body of a TEI file. No bigram is counted across two of them."""
    for path in paths:
        if path.suffix.lower() == ".xml":
            yield from _cleaned(_xml_paragraphs(path), path)
        else:
            yield from paragraphs_of(read_lines(path), path)


def paragraphs_of(lines: Iterable[str], name: object) -> list[str]:
    """A line may be a sentence of its own, or be wrapped in the middle of one."""
    paragraphs: list[list[str]] = [[]]
    for line in lines:
        paragraphs[-1].append(line)
        if SENTENCE_END.search(line.rstrip()[-8:]):
            paragraphs.append([])
    return _cleaned(map(" ".join, paragraphs), name)


def _cleaned(found: Iterable[str], name: object) -> list[str]:
    texts = (" ".join(text.replace("\xad", "").replace("’", "'").split()) for text in found)
    if not (paragraphs := [unicodedata.normalize("NFC", p) for p in texts if WORD.search(p)]):
        raise HistnormError(f"{name}: no words; expected modern running text")
    return paragraphs


def _xml_paragraphs(path: Path) -> list[str]:
    def text(element: ElementTree.Element) -> str:
        if (name := element.tag.rpartition("}")[2]) in NOT_TEXT:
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


def _full_forms(language: str) -> Mapping[str, str]:
    """Each cased form's lemma, if simplemma has the language."""
    if not (language and forms_version()):
        return {}
    from simplemma.strategies.dictionaries import DefaultDictionaryFactory

    try:
        return DefaultDictionaryFactory(cache_max_size=0).get_dictionary(
            SIMPLEMMA_ALIASES.get(language, language)
        )
    except ValueError:
        return {}


def _dictionary_entries(
    forms: Mapping[str, str], frequencies: dict[str, float]
) -> tuple[dict[str, float], dict[str, float], dict[str, float]]:
    """For each form, the frequency of its lemma's forms together; and which are written without
    and with a capital. A lemma that is not in use stands alone: its forms would double the rest."""
    totals: dict[str, float] = {}
    for word, frequency in frequencies.items():
        for lemma in {forms.get(word), forms.get(word.capitalize())} - {None}:
            totals[str(lemma)] = totals.get(str(lemma), LEAST_FREQUENCY) + frequency
    by_form: dict[str, float] = {}
    lower, upper = dict[str, float](), dict[str, float]()
    for form, lemma in forms.items():
        if (lemma in totals or form == lemma) and is_word(form):
            word = form if form.islower() else form.lower()
            by_form[word] = max(by_form.get(word, 0), totals.get(lemma, LEAST_FREQUENCY))
            (upper if _is_capitalized(form) else lower)[word] = 1
    return by_form, lower, upper


def _is_capitalized(word: str) -> bool:
    return word[0].isupper() and not word[1:].isupper()
