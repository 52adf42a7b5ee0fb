"""Text files for other tools, and the predictions that come back from them."""

from collections.abc import Iterable
from pathlib import Path

from histnorm.data.lexicon import Lexicon
from histnorm.data.pairs import Sentence
from histnorm.errors import HistnormError
from histnorm.files import read_lines, write_bytes
from histnorm.systems.base import Candidate


def format_tokens(sentences: Iterable[Sentence], answers: bool, gaps: bool) -> bytes:
    """A token on each line, with its answer after a tab, and an empty line between sentences."""
    line = "{}\t{}\n" if answers else "{}\n"
    blocks = ("".join(line.format(*pair) for pair in sentence) for sentence in sentences)
    return ("\n" if gaps else "").join(blocks).encode()


def format_lexicon(lexicon: Lexicon) -> bytes:
    """Each word, its frequency or 0, and whether a word list has it (1) or only the web (0)."""
    rows = zip(lexicon.words, lexicon.frequencies.tolist(), lexicon.listed.tolist(), strict=True)
    return "".join(f"{word}\t{f:.3g}\t{listed:d}\n" for word, f, listed in rows).encode()


def write_tokens(path: Path, sentences: Iterable[Sentence], answers: bool, gaps: bool) -> Path:
    write_bytes(path, format_tokens(sentences, answers, gaps))
    return path


def write_lexicon(path: Path, lexicon: Lexicon) -> Path:
    write_bytes(path, format_lexicon(lexicon))
    return path


def read_predictions(path: Path, words: list[str]) -> list[Candidate]:
    """One on each line, alone or after its word and a tab. Spare empty lines are skipped."""
    lines = read_lines(path)
    rows = [
        (number, line.split("\t"))
        for number, line in enumerate(lines, 1)
        if line.strip() or len(lines) == len(words)  # then an empty line is an empty prediction
    ]
    for (number, cells), word in zip(rows, words, strict=False):
        if len(cells) > 1 and cells[0] != word:
            raise HistnormError(f"{path}:{number}: expected the word '{word}', found '{cells[0]}'")
    if len(rows) != len(words):
        raise HistnormError(f"{path}: {len(rows)} predictions for {len(words)} tokens")
    predictions = (cells[1] if len(cells) > 1 else cells[0] for _, cells in rows)
    return [Candidate(prediction.strip(), float("nan")) for prediction in predictions]
