"""Evidence from the neighbouring words, learned from the training targets."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

WORD, ENDING, INITIAL = slice(None), slice(-2, None), slice(1)
# What is looked at in the left word and in the right word of two neighbours.
VIEWS = {
    "words": (WORD, WORD),
    "word_ending": (WORD, ENDING),
    "ending_word": (ENDING, WORD),
    "endings": (ENDING, ENDING),
    "word_initial": (WORD, INITIAL),
}
SMOOTHING = 0.7


class Neighbours:
    def __init__(self, sentences: Iterable[Sequence[str]]) -> None:
        bigrams = [bigram for sentence in sentences for bigram in pairwise(sentence)]
        self.total = max(1, len(bigrams))
        self.counts = [
            (
                Counter((a[left], b[right]) for a, b in bigrams),
                Counter(a[left] for a, _ in bigrams),
                Counter(b[right] for _, b in bigrams),
            )
            for left, right in VIEWS.values()
        ]

    def affinity(self, first: str, second: str) -> list[float]:
        """For each view, the log of how much more often than by chance the two were neighbours."""
        scores = []
        for (left, right), (both, lefts, rights) in zip(VIEWS.values(), self.counts, strict=True):
            a, b = first[left], second[right]
            expected = lefts.get(a, 0) * rights.get(b, 0) / self.total
            scores.append(math.log((both.get((a, b), 0) + SMOOTHING) / (expected + SMOOTHING)))
        return scores

    def is_running_text(self, sentences: Sequence[Sequence[str]]) -> bool:
        """Whether clearly more neighbours are familiar than the same words would be in any order.

        In a list of unrelated words they are not, and its order must not count as evidence.
        """
        known = self.counts[0][0]
        words = Counter(word for sentence in sentences for word in sentence)
        bigrams = [bigram for sentence in sentences for bigram in pairwise(sentence)]
        familiar = sum(bigram in known for bigram in bigrams)
        by_chance = sum(words[a] * words[b] for a, b in known if a in words and b in words)
        expected = len(bigrams) * by_chance / max(1, words.total()) ** 2
        return familiar > 1.2 * expected + min(3, len(bigrams) / 20) * math.sqrt(expected)
