"""Modern-language resources: lexicons, and words drawn from them."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

import numpy as np

from histnorm.data.auxiliary import AUXILIARY_PAIRS
from histnorm.data.downloads import PINNED, DataFile, pinned_files
from histnorm.data.lexicon import Lexicon
from histnorm.data.pairs import Pair
from histnorm.data.preprocessing import is_word
from histnorm.data.word_lists import read_word_list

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


def list_wordfreq_languages() -> set[str]:
    folder = Path(str(distribution("wordfreq").locate_file("wordfreq/data")))
    names = (path.name for path in folder.glob("small_*.msgpack.gz"))
    return {*(name.removeprefix("small_").partition(".")[0] for name in names), *WORDFREQ_ALIASES}


def builtin_word_lists(language: str) -> list[DataFile]:
    names = (f"pinned:{source}.{language}" for source in LEXICON_SOURCES)
    return [pinned_files()[name] for name in names if name in pinned_files()]


def builtin_texts(language: str) -> list[DataFile]:
    return pinned_group(f"text.{language}/")


def latin_texts(language: str) -> list[DataFile]:
    """They come with a language's modern text, so that the model can tell its Latin quotations."""
    return builtin_texts("la") if language != "la" and builtin_texts(language) else []


def pinned_group(prefix: str) -> list[DataFile]:
    return [file for name, file in pinned_files().items() if name.startswith(PINNED + prefix)]


def word_frequencies(language: str, rarest: float = 1e-7) -> dict[str, float]:
    if not wordfreq_version(language):
        return {}
    import wordfreq

    frequencies = wordfreq.get_frequency_dict(WORDFREQ_ALIASES.get(language, language))
    kept = {w: f for w, f in frequencies.items() if f >= rarest and is_word(w)}
    # wordfreq's case folding also turns the Greek final sigma into σ.
    return {w[:-1] + "ς" if w[-1] == "σ" else w: f for w, f in kept.items()}


def build_lexicon(language: str, word_lists: Sequence[Path]) -> Lexicon:
    """Frequencies are the mean over wordfreq and the lists that have counts."""
    lists = [read_word_list(path) for path in word_lists]
    counted = [counts for counts in lists if counts.total()]
    listed = {word for counts in lists if not counts.total() for word in counts}
    tables = list(map(_compute_frequencies, counted))
    from_wordfreq = word_frequencies(language, RAREST_FREQUENCY)
    if from_wordfreq:
        tables.append(_restore_sharp_s(from_wordfreq, listed))
    frequencies: dict[str, float] = {}
    for table in tables:
        for word, frequency in table.items():
            word = word.translate(STAND_INS[language]) if language in STAND_INS else word
            frequencies[word] = frequencies.get(word, 0) + frequency / len(tables)
    return Lexicon.build(frequencies, listed)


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


def _compute_frequencies(counts: Counter[str]) -> dict[str, float]:
    total = counts.total()
    return {word: count / total for word, count in counts.items()}


def _restore_sharp_s(frequencies: dict[str, float], listed: set[str]) -> dict[str, float]:
    """wordfreq writes ß as ss. Give the frequency back to the spellings that a word list has."""
    restored = dict(frequencies)
    for word in sorted(word for word in listed if "ß" in word):
        folded = word.replace("ß", "ss")
        if folded in frequencies:
            restored[word] = frequencies[folded] / (2 if folded in listed else 1)
            restored[folded] = frequencies[folded] / (2 if folded in listed else 50)
    return restored
