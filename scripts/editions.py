"""How the models do on texts from elsewhere: four editions that people modernized.

python -m scripts.editions              # the second halves, for reporting
python -m scripts.editions --half 1 --show 30    # the first, with the commonest errors
"""

import argparse
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

import histnorm
from histnorm.data.preprocessing import is_punctuation
from histnorm.data.spelling import APOSTROPHES
from histnorm.data.string_folding import fold_case
from histnorm.data.word_alignment import align_tokens, join_words, split_words_and_marks
from scripts.edition_readers import Line, Paragraph, read_half

# Dutch has no corpus of pairs, so its model learns from the old text alone.
MODELS = {"en": "en-1600", "es": "es-1700", "pt": "pt-1700", "nl": ""}
CALIBRATION_BINS = 10
ONE_APOSTROPHE = str.maketrans(dict.fromkeys(APOSTROPHES, "'"))


class Outcome(NamedTuple):
    """One word of an edition. Case and the shape of an apostrophe are not scored."""

    original: str
    modern: str
    predicted: str
    confidence: float


def score_words(model: histnorm.Normalizer, text: list[Paragraph]) -> Iterator[Outcome]:
    """A word that was wrongly merged with its neighbour gets the whole as its prediction."""
    whole = "\n\n".join("\n".join(line.original for line in paragraph) for paragraph in text)
    tokens = model.tokens(whole)
    starts = [token.start for token in tokens]
    ends = [token.end for token in tokens]
    offset = 0
    for line in (line for paragraph in text for line in paragraph):
        offset = whole.index(line.original, offset)
        for start, end, modern in find_gold_words(line):
            start += offset
            end += offset
            inside = tokens[bisect_right(ends, start) : bisect_left(starts, end)]
            predicted = _rewrite(whole, start, end, inside)
            confidence = float(np.prod([token.confidence for token in inside]))
            original = _comparable(whole[start:end])
            yield Outcome(original, _comparable(modern), _comparable(predicted), confidence)
        offset += len(line.original)


def find_gold_words(line: Line) -> Iterator[tuple[int, int, str]]:
    """Where each word stands in the original, and its modern form. Added words are left out."""
    old = split_words_and_marks(line.original)
    new = split_words_and_marks(line.modern)
    for ours, theirs in align_tokens([word.text for word in old], [word.text for word in new]):
        modern = join_words(new[theirs])
        if old[ours] and not is_punctuation(modern):
            yield old[ours][0].start, old[ours][-1].end, modern


def _rewrite(text: str, start: int, end: int, tokens: list[histnorm.Token]) -> str:
    result = ""
    for token in tokens:
        result += text[start : token.start] + token.normalized
        start = token.end
    return result + text[start:end]


def _comparable(word: str) -> str:
    return " ".join(fold_case(word).translate(ONE_APOSTROPHE).split())


def calibration_error(outcomes: list[Outcome]) -> float:
    """The mean gap between confidence and accuracy, over bins of equal width."""
    confidences = np.array([outcome.confidence for outcome in outcomes])
    right = np.array([outcome.predicted == outcome.modern for outcome in outcomes])
    bins = np.minimum(confidences * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, confidences - right)).sum() / len(outcomes))


def load_model(language: str, text: list[Paragraph], labels: bool) -> histnorm.Normalizer:
    if labels and MODELS[language]:
        return histnorm.load(MODELS[language])
    old_text = "\n\n".join("\n".join(line.original for line in paragraph) for paragraph in text)
    return histnorm.train(base=language, unlabelled=old_text)  # as `normalize CODE` does


def report(language: str, half: int, labels: bool, shown: int) -> None:
    text = read_half(language, half)
    model = load_model(language, text, labels)
    old = list(score_words(model, text))
    modern_side = [[Line(line.modern, line.modern) for line in paragraph] for paragraph in text]
    new = list(score_words(model, modern_side))
    right_as_it_is = [outcome for outcome in old if outcome.original == outcome.modern]
    shares = {
        "unchanged": len(right_as_it_is) / len(old),
        "accuracy": 1 - len(_errors(old)) / len(old),
        "right words changed": len(_errors(right_as_it_is)) / len(right_as_it_is),
        "modern side altered": len(_errors(new)) / len(new),
        "calibration error": calibration_error(old),
    }
    figures = ", ".join(f"{name} {100 * share:.2f}" for name, share in shares.items())
    print(f"{language}: {len(old):,} words, {figures}", flush=True)
    for outcomes in (old, new) if shown else ():
        errors = Counter(outcome[:3] for outcome in _errors(outcomes)).most_common(shown)
        print("  ", ", ".join(f"{a}>{got}[{b}] {n}" for (a, b, got), n in errors))


def _errors(outcomes: list[Outcome]) -> list[Outcome]:
    return [outcome for outcome in outcomes if outcome.predicted != outcome.modern]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("languages", nargs="*", default=list(MODELS))
    parser.add_argument("--half", type=int, choices=(1, 2), default=2)
    parser.add_argument("--no-labels", action="store_true", help="learn from the old text alone")
    parser.add_argument("--show", type=int, default=0, help="so many errors, as old>got[right]")
    arguments = parser.parse_args()
    for language in arguments.languages:
        report(language, arguments.half, not arguments.no_labels, arguments.show)


if __name__ == "__main__":
    main()
