"""Pseudo-labels for unlabelled text: each word's posterior in context, averaged over its tokens."""

from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable
from itertools import groupby

from rapidfuzz.distance import Levenshtein

from histnorm.data.lexicon import Lexicon
from histnorm.data.pairs import Pair
from histnorm.systems.base import Ranking, Sentences

PASSAGE_TOKENS, PASSAGES = 100, 500  # at most so much of the text is read, from all over it
UNLABELLED_WORDS = 4000  # the commonest in those passages, which get pseudo-labels
LABELLED_WORDS = 1000  # the commonest, which serve as their neighbours
LEAST_POSTERIOR = 0.3  # of a pseudo-label


def sample(text: Sentences, labelled: Container[str]) -> list[list[str]]:
    """Runs of common words. Searching for the rare ones' candidates would take most of the time."""
    pieces = [s[at : at + PASSAGE_TOKENS] for s in text for at in range(0, len(s), PASSAGE_TOKENS)]
    share = min(1, PASSAGES * PASSAGE_TOKENS / sum(map(len, pieces)))
    pieces = [piece for n, piece in enumerate(pieces) if n * share % 1 < share]
    words = [word for word, _ in Counter(w for piece in pieces for w in piece).most_common()]
    common = {
        *[word for word in words if word not in labelled][:UNLABELLED_WORDS],
        *[word for word in words if word in labelled][:LABELLED_WORDS],
    }
    return [list(run) for p in pieces for kept, run in groupby(p, common.__contains__) if kept]


def pseudo_labels(
    text: Sentences, labelled: Container[str], rank: Callable[[Sentences], list[Ranking]]
) -> dict[Pair, float]:
    """Labelled words get none, since those would leak into the held-out folds."""
    words, sums = [word for sentence in text for word in sentence], defaultdict[Pair, float](float)
    for word, ranking in zip(words, rank(text), strict=True):
        if word not in labelled:
            for target, confidence in ranking:
                sums[Pair(word, target)] += confidence
    counts = Counter(words)
    means = {pair: round(total / counts[pair.source], 3) for pair, total in sums.items()}
    return {pair: mean for pair, mean in means.items() if mean > LEAST_POSTERIOR}


def corroborated(
    labels: dict[Pair, float], pairs: Iterable[Pair], lexicon: Lexicon
) -> dict[Pair, float]:
    """A modern word's label counts only if each of its edits is also made in another word.

    Otherwise popish → polish would teach the very edit that it needs, and grow certain.
    """
    edits = {pair: _edits(*pair) for pair in (*labels, *pairs)}
    in_words = {(edit, pair.source) for pair, own in edits.items() for edit in own}
    words = Counter(edit for edit, _ in in_words)
    modern = lexicon.find(source for source, _ in labels) >= 0
    return {
        pair: posterior
        for (pair, posterior), is_modern in zip(labels.items(), modern, strict=True)
        if not is_modern or all(words[edit] > 1 for edit in edits[pair])
    }


def _edits(source: str, target: str) -> set[tuple[str, str]]:
    return {
        (
            "" if edit.tag == "insert" else source[edit.src_pos],
            "" if edit.tag == "delete" else target[edit.dest_pos],
        )
        for edit in Levenshtein.editops(source, target)
    }
