"""The auxiliary tasks, and reading their files."""

import unicodedata
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from histnorm.data.pairs import Pair
from histnorm.data.preprocessing import is_word
from histnorm.data.string_folding import fold_case
from histnorm.errors import HistnormError
from histnorm.files import read_lines
from histnorm.registry import AUXILIARY_TASKS

AUXILIARY_PAIRS = 50_000  # at most, for each task


class AuxiliaryTask(NamedTuple):
    """`parse_line` takes the tab-separated fields of one line, and the language."""

    parse_line: Callable[[list[str], str], list[Pair]]
    running_text: bool = False  # lines have no columns, and a word counts as often as it stands
    spaced_symbols: bool = False  # spaces separate the target's symbols


def _parse_running_text(fields: list[str], language: str) -> list[Pair]:
    words = (fold_case(word.strip(".,;:!?\"'()")) for field in fields for word in field.split())
    return [Pair(word, word) for word in words if is_word(word)]


def _parse_pronunciation(fields: list[str], language: str) -> list[Pair]:
    return [Pair(fold_case(fields[0]), unicodedata.normalize("NFC", fields[1]))]


def _parse_lemma(fields: list[str], language: str) -> list[Pair]:
    lemma, form = map(fold_case, fields[:2])
    if language == "sl":
        lemma = _remove_stress(lemma)
        form = _remove_stress(form)
    return [] if " " in lemma + form else [Pair(form, lemma)]


def _parse_pair(fields: list[str], language: str) -> list[Pair]:
    return [Pair(*map(fold_case, fields[:2]))]


PAIRS = AuxiliaryTask(_parse_pair)  # any task that only the config names
AUTOENCODING = AuxiliaryTask(_parse_running_text, running_text=True)
G2P = AuxiliaryTask(_parse_pronunciation, spaced_symbols=True)
LEMMATIZATION = AuxiliaryTask(_parse_lemma)


def read_auxiliary(name: str, language: str, paths: Iterable[Path]) -> list[Pair]:
    """A sample of the files' pairs, in a fixed random order."""
    pairs = [pair for path in paths for pair in _read_file(name, language, path)]
    if not AUXILIARY_TASKS.get(name, PAIRS).running_text:
        pairs = list(dict.fromkeys(pairs))
    order = np.random.default_rng(0).permutation(len(pairs))
    return [pairs[index] for index in order[:AUXILIARY_PAIRS]]


def _read_file(name: str, language: str, path: Path) -> list[Pair]:
    task = AUXILIARY_TASKS.get(name, PAIRS)
    pairs = []
    for number, line in enumerate(read_lines(path), 1):
        fields = [field.strip() for field in line.split("\t")]
        if len(fields) == 1 and fields[0] and not task.running_text:
            raise HistnormError(f"{path}:{number}: expected two columns, separated by a tab")
        if task.running_text or all(fields[:2]):
            pairs += task.parse_line(fields, language)
    if not pairs:
        raise HistnormError(f"{path}: no {name} data in the file")
    return pairs


def _remove_stress(word: str) -> str:
    """Slovene UniMorph marks stress and vowel quality. Ordinary spelling keeps only the caron."""
    letters = unicodedata.normalize("NFD", word.replace("ə", "e").replace("ł", "l"))
    kept = (c for c in letters if c == "\u030c" or not unicodedata.combining(c))
    return unicodedata.normalize("NFC", "".join(kept))
