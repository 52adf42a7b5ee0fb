"""Modern-language resources: lexicons and the data of the auxiliary tasks."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

import numpy as np

from histnorm.data.downloads import DataFile, pinned_files
from histnorm.data.lexicon import Lexicon
from histnorm.data.pairs import Pair
from histnorm.data.preprocessing import fold
from histnorm.data.sheets import parse_sheet
from histnorm.errors import HistnormError
from histnorm.files import read_bytes, read_lines

AUXILIARY_TASKS = ("autoencoding", "g2p", "lemmatization")
AUXILIARY_PAIRS = 50_000  # at most, for each task
LEXICON_SOURCES = ("wordlist", "subtitles", "unilex", "tesseract")
# Hungarian text from the days of Latin-1 has these for ő and ű.
STAND_INS = {"hu": str.maketrans("õûô", "őűő")}
RAREST_FREQUENCY = 1.5e-8  # below it, wordfreq's lists are mostly noise
WORDFREQ_ALIASES = {"no": "nb", "hr": "sh", "sr": "sh", "bs": "sh", "tl": "fil"}


@cache
def wordfreq_version(language: str) -> str:
    """Empty if wordfreq lacks the language. Asked directly, it answers with a related one."""
    package = distribution("wordfreq")
    name = f"wordfreq/data/small_{WORDFREQ_ALIASES.get(language, language)}.msgpack.gz"
    return package.version if Path(str(package.locate_file(name))).exists() else ""


def builtin_word_lists(language: str) -> list[DataFile]:
    names = (f"pinned:{source}.{language}" for source in LEXICON_SOURCES)
    return [pinned_files()[name] for name in names if name in pinned_files()]


def word_frequencies(language: str, rarest: float = 1e-7) -> dict[str, float]:
    if not wordfreq_version(language):
        return {}
    import wordfreq

    frequencies = wordfreq.get_frequency_dict(WORDFREQ_ALIASES.get(language, language))
    kept = {w: f for w, f in frequencies.items() if f >= rarest and _is_word(w)}
    # wordfreq's case folding also turns the Greek final sigma into σ.
    return {w[:-1] + "ς" if w[-1] == "σ" else w: f for w, f in kept.items()}


def build_lexicon(language: str, word_lists: Sequence[Path]) -> Lexicon:
    """Frequencies are the mean over wordfreq and the lists that have counts."""
    lists = [read_word_list(path) for path in word_lists]
    counted = [counts for counts in lists if counts.total()]
    listed = {word for counts in lists if not counts.total() for word in counts}
    tables = [{w: n / total for w, n in c.items()} for c in counted for total in [c.total()]]
    if from_wordfreq := word_frequencies(language, RAREST_FREQUENCY):
        tables.append(_with_sharp_s(from_wordfreq, listed))
    frequencies: dict[str, float] = {}
    for table in tables:
        for word, frequency in table.items():
            word = word.translate(STAND_INS[language]) if language in STAND_INS else word
            frequencies[word] = frequencies.get(word, 0) + frequency / len(tables)
    return Lexicon.build(frequencies, listed)


def read_word_list(path: Path) -> Counter[str]:
    """A word in each row, with or without a count. Words without one count 0."""
    counts: Counter[str] = Counter()
    for row in parse_sheet(read_bytes(path), str(path)).rows:
        word, count = fold(row.cell(0)), row.cell(1)
        if _is_word(word) and (not count or re.fullmatch(r"\d+(\.\d+)?", count)):
            counts[word] += round(float(count or 0) * 1e6)
    if not counts:
        raise HistnormError(f"{path}: no words; expected one in each row, with or without a count")
    return counts


def autoencoding_pairs(language: str, word_lists: Sequence[Path]) -> list[Pair]:
    """Like running text: words are drawn by frequency, or evenly from a list without counts."""
    lexicon = (
        build_lexicon(language, word_lists)
        if word_lists
        else Lexicon.build(word_frequencies(language))
    )
    weights = (
        lexicon.frequencies.astype(float) if lexicon.frequencies.any() else lexicon.listed * 1.0
    )
    drawn = np.random.default_rng(0).choice(
        len(weights), AUXILIARY_PAIRS, p=weights / weights.sum()
    )
    return [Pair(lexicon.words[index], lexicon.words[index]) for index in drawn]


def read_auxiliary(task: str, language: str, paths: Iterable[Path]) -> list[Pair]:
    pairs = [pair for path in paths for pair in _read_auxiliary_file(task, path)]
    if task == "lemmatization" and language == "sl":
        pairs = [Pair(*map(_without_stress, pair)) for pair in pairs]
    if task != "autoencoding":
        pairs = list(dict.fromkeys(pairs))
    order = np.random.default_rng(0).permutation(len(pairs))
    return [pairs[index] for index in order[:AUXILIARY_PAIRS]]


def _read_auxiliary_file(task: str, path: Path) -> list[Pair]:
    pairs = []
    for number, line in enumerate(read_lines(path), 1):
        fields = [field.strip() for field in line.split("\t")]
        if task == "autoencoding":
            words = (fold(word.strip(".,;:!?\"'()")) for word in line.split())
            pairs += [Pair(word, word) for word in words if _is_word(word)]
        elif len(fields) == 1 and fields[0]:
            raise HistnormError(f"{path}:{number}: expected two columns, separated by a tab")
        elif task == "g2p" and all(fields[:2]):
            pairs.append(Pair(fold(fields[0]), unicodedata.normalize("NFC", fields[1])))
        elif all(fields[:2]) and " " not in fields[0] + fields[1]:
            pairs.append(Pair(fold(fields[1]), fold(fields[0])))
    if not pairs:
        raise HistnormError(f"{path}: no {task} data in the file")
    return pairs


def _is_word(word: str) -> bool:
    if word.isalpha():
        return unicodedata.is_normalized("NFKC", word)  # no ligatures from scanned text
    inner = word[1:-1].replace("'", "").replace("-", "")
    return word[:1].isalpha() and all(unicodedata.category(c)[0] in "LM" for c in inner + word[-1])


def _with_sharp_s(frequencies: dict[str, float], listed: set[str]) -> dict[str, float]:
    """wordfreq writes ß as ss. Give the frequency back to the spellings that a word list has."""
    restored = dict(frequencies)
    for word in sorted(word for word in listed if "ß" in word):
        if (folded := word.replace("ß", "ss")) in frequencies:
            restored[word] = frequencies[folded] / (2 if folded in listed else 1)
            restored[folded] = frequencies[folded] / (2 if folded in listed else 50)
    return restored


def _without_stress(word: str) -> str:
    """Slovene UniMorph marks stress and vowel quality. Ordinary spelling keeps only the caron."""
    letters = unicodedata.normalize("NFD", word.replace("ə", "e").replace("ł", "l"))
    kept = (c for c in letters if c == "\u030c" or not unicodedata.combining(c))
    return unicodedata.normalize("NFC", "".join(kept))
