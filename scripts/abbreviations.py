"""How often a word with a sign of abbreviation gets the same answer as its expansion.

python -m scripts.abbreviations                      # the second halves, for reporting
python -m scripts.abbreviations --half 1 --show 30   # the first, with the commonest errors

The texts are the French prints of the SETAF project and three works of the School of Salamanca.
Their editors wrote out the abbreviations, and left the old spelling.
"""

import argparse
import unicodedata
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import regex
from lxml import etree

import histnorm
from histnorm.data.languages import pinned_group
from histnorm.data.pairs import Pair, Sentence, tokens, window
from histnorm.data.string_folding import fold_for_system
from histnorm.data.word_alignment import align_words
from histnorm.files import read_lines
from histnorm.normalizer.training.estimating import normalize_pairs
from scripts.edition_readers import TEI, Line

MODELS = {"fr": "fr-1650", "es": "es-1700", "la": "la"}
MOST_TOKENS = 40_000  # of a half, in passages from all over it
PASSAGE_TOKENS = 500
SIGN = regex.compile(r"[\u0303-\u0305\u0363-\u036f\u1dc0-\u1dff\ua750-\ua77f\p{Co}⁊&đðł]")
SEPARATOR = "\x01"


def has_sign(word: str, expansion: str) -> bool:
    """An ñ that the expansion has too is none."""
    old, new = (SIGN.findall(unicodedata.normalize("NFD", side)) for side in (word, expansion))
    return len([sign for sign in old if sign != "ꝛ"]) > len(new)


def read_setaf(path: Path) -> Iterator[Sentence]:
    """A line that ends inside a word is joined to the next."""
    pending = Line("", "")
    for cells in (line.split("\t") for line in read_lines(path)):
        if len(cells) == 2:
            pending = Line(
                *(old.rstrip("¬") + new for old, new in zip(pending, cells, strict=True))
            )
            if not cells[0].endswith("¬"):
                yield align_words(*(side.replace("¬", "") for side in pending))
                pending = Line("", "")


def read_salamanca(path: Path) -> Iterator[Sentence]:
    for paragraph in etree.parse(path).iterfind(f".//{TEI}body//{TEI}p"):
        sides = (
            _text_without(paragraph, {"note", "sic", "orig", side}) for side in ("expan", "abbr")
        )
        old, new = (regex.sub(rf"\s*{SEPARATOR}\s*", "", side) for side in sides)
        if len(old.split()) == len(new.split()):
            for words in zip(old.split(), new.split(), strict=True):
                yield align_words(*words)


def _text_without(element: etree._Element, dropped: set[str]) -> str:
    text = SEPARATOR if element.get("break") == "no" else element.text or ""
    for child in element:
        if isinstance(child.tag, str) and etree.QName(child).localname not in dropped:
            text += _text_without(child, dropped)
        text += child.tail or ""
    return text


def read_half(language: str, half: int) -> list[Sentence]:
    read = read_setaf if language == "fr" else read_salamanca
    files = pinned_group(f"abbreviations.{language}/")
    pairs = [pair for file in files for sentence in read(file.fetch()) for pair in sentence]
    middle = len(pairs) // 2
    text = [[pair for pair in (pairs[:middle] if half == 1 else pairs[middle:]) if all(pair)]]
    step = max(PASSAGE_TOKENS, middle * PASSAGE_TOKENS // MOST_TOKENS)
    return [s for at in range(0, middle, step) for s in window(text, at, at + PASSAGE_TOKENS)]


def report(language: str, half: int, shown: int) -> None:
    text = read_half(language, half)
    model = histnorm.load(MODELS[language])
    if "-" not in MODELS[language]:
        old_text = "\n\n".join(" ".join(word for word, _ in sentence) for sentence in text)
        model = histnorm.train(base=model, unlabelled=old_text)
    # Only the words with a sign are replaced, so that both readings have the same neighbours.
    expanded = [
        [Pair(new, new) if has_sign(old, new) else Pair(old, new) for old, new in s] for s in text
    ]
    answers = (map(fold_for_system, normalize_pairs(model, side)) for side in (text, expanded))
    rows = [row for row in zip(tokens(text), *answers, strict=True) if has_sign(*row[0])]
    errors = Counter((pair.source, ours, right) for pair, ours, right in rows if ours != right)
    for name, aside in (("words with a sign", ()), ("of them without & or ⁊", ("&", "⁊"))):
        right = [ours == right for pair, ours, right in rows if pair.source not in aside]
        print(f"{language}: {len(right):,} {name}, {100 * sum(right) / len(right):.1f} right")
    if shown:
        print(
            "  ", ", ".join(f"{a}>{got}[{b}] {n}" for (a, got, b), n in errors.most_common(shown))
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("languages", nargs="*", default=list(MODELS))
    parser.add_argument("--half", type=int, choices=(1, 2), default=2)
    parser.add_argument("--show", type=int, default=0, help="so many errors, as old>got[right]")
    arguments = parser.parse_args()
    for language in arguments.languages:
        report(language, arguments.half, arguments.show)


if __name__ == "__main__":
    main()
