"""Evidence from the neighbouring words, learned from the training targets."""

import math
from collections import Counter, defaultdict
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
        self._total, self._bigrams = max(1, len(bigrams)), set(bigrams)
        # For each view: what followed each left part, and how often each right part came.
        self._views = []
        for left, right in VIEWS.values():
            following: dict[str, Counter[str]] = defaultdict(Counter)
            for a, b in bigrams:
                following[a[left]][b[right]] += 1
            rows = {a: (dict(row), row.total() / self._total) for a, row in following.items()}
            self._views.append((left, right, rows, dict(Counter(b[right] for _, b in bigrams))))

    def affinity(self, first: str, second: str) -> tuple[float, ...]:
        """For each view, the log of how much more often than by chance the two were neighbours."""
        scores = []
        for left, right, rows, rights in self._views:
            if (row := rows.get(first[left])) and (count := rights.get(part := second[right])):
                together, expected = row[0].get(part, 0), row[1] * count
                scores.append(math.log((together + SMOOTHING) / (expected + SMOOTHING)))
            else:
                scores.append(0.0)
        return tuple(scores)

    def is_running_text(self, sentences: Sequence[Sequence[str]]) -> bool:
        """Whether clearly more neighbours are familiar than the same words would be in any order.

        In a list of unrelated words they are not, and its order must not count as evidence.
        """
        known = self._bigrams
        words = Counter(word for sentence in sentences for word in sentence)
        bigrams = [bigram for sentence in sentences for bigram in pairwise(sentence)]
        familiar = sum(bigram in known for bigram in bigrams)
        by_chance = sum(words[a] * words[b] for a, b in known if a in words and b in words)
        expected = len(bigrams) * by_chance / max(1, words.total()) ** 2
        return familiar > 1.2 * expected + min(3, len(bigrams) / 20) * math.sqrt(expected)
