"""Estimating what a user will get: held-out pairs go through the whole pipeline as running text."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Iterator, Mapping

from histnorm.data.folds import Fold, cut_folds, split_at_fold
from histnorm.data.pairs import Pair, Sentence, tokens
from histnorm.data.preprocessing import is_punctuation
from histnorm.data.string_folding import fold_for_system
from histnorm.formats.passages import Passage, Segment
from histnorm.formats.rewriting import rewritten
from histnorm.normalizer.deciding import Policy
from histnorm.normalizer.model import Normalizer, decide
from histnorm.normalizer.training.pairs import TrainingPairs

ENOUGH_HELD_OUT = 2000
FEWEST_PAIRS = 20


def choose_folds(labelled: TrainingPairs, only_one: bool) -> list[Fold]:
    """Fifths of the text to hold out, from its end, until they are enough."""
    total = len(tokens(labelled.given))
    if len(tokens(labelled.sentences)) < FEWEST_PAIRS:
        return []
    folds = cut_folds(total, enough=total, longest_stretch=total)[::-1]
    return folds[:1] if only_one else [f for f in folds if total - f[-1].stop < ENOUGH_HELD_OUT]


def estimate_accuracy(
    labelled: TrainingPairs,
    folds: list[Fold],
    models: Mapping[str, Callable[[TrainingPairs], Normalizer]],
) -> dict[str, float] | None:
    """Train each model without each fold, and score it there. Case and punctuation do not count."""
    text = labelled.given
    right: Counter[str] = Counter()
    scored = 0
    for fold in folds:
        held_out, others = split_at_fold(text, fold)
        rest = labelled.read_alike(others)
        if not rest.sentences:
            continue
        pairs = tokens(held_out)
        answers = {name: list(normalize_pairs(fit(rest), held_out)) for name, fit in models.items()}
        answers["unchanged"] = [source for source, _ in pairs]
        scored += sum(map(_is_word, pairs))
        for name, found in answers.items():
            for pair, answer in zip(pairs, found, strict=True):
                right[name] += _is_word(pair) and fold_for_system(answer) == fold_for_system(
                    pair.target
                )
    return {"tokens": scored} | {name: n / scored for name, n in right.items()} if scored else None


def as_running_text(sentences: list[Sentence]) -> tuple[Passage, list[range]]:
    """The originals as a user would bring them, and where each stands."""
    text = ""
    spans = []
    for sentence in sentences:
        for source, _ in sentence:
            if text and (source[0] not in ".,;:!?)" or not text[-1].isalnum()):
                text += "" if text[-1] in "\u2029'’" else " "
            spans.append(range(len(text), len(text) + len(source)))
            text += source
        text += "\u2029"
    return Passage([Segment(text)]), spans


def normalize_pairs(model: Normalizer, sentences: list[Sentence]) -> Iterator[str]:
    """What becomes of each original. One that is merged with another gets the whole."""
    passage, spans = as_running_text(sentences)
    ((_, decisions),) = decide(model, [passage], Policy(), warn=False)
    starts = [decision.start for decision in decisions]
    ends = [decision.end for decision in decisions]
    for span in spans:
        touching = decisions[bisect_right(ends, span.start) : bisect_left(starts, span.stop)]
        start = min([span.start, *(decision.start for decision in touching)])
        yield rewritten(passage.text, touching, start, span.stop)


def _is_word(pair: Pair) -> bool:
    return not is_punctuation(pair.target)
