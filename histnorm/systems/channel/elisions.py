"""Words with an apostrophe. No lexicon lists them all, but their clitics are few: l', qu', 's."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from histnorm.constants import WORD_PSEUDO_COUNT


@dataclass(frozen=True)
class Elisions:
    """The probability of each clitic that stands before an apostrophe, and of each after one."""

    before: dict[str, float]
    after: dict[str, float]

    @classmethod
    def learn(cls, words: list[str], probabilities: np.ndarray) -> "Elisions":
        """A clitic is a part that several of the lexicon's words have."""
        before = defaultdict(list)
        after = defaultdict(list)
        for index in [index for index, word in enumerate(words) if "'" in word]:
            left, _, right = words[index].partition("'")
            if left and right:
                before[left].append(probabilities[index])
                after[right].append(probabilities[index])
        return cls(_sum_recurring(before), _sum_recurring(after))

    def strip(self, word: str) -> str:
        """The word without its clitic, if it has one."""
        left, _, right = word.partition("'")
        if right and left in self.before:
            return right
        return left if right in self.after else word

    def costs(self, words: list[str], word_costs: Callable[[list[str]], np.ndarray]) -> np.ndarray:
        """Of a clitic and a word of the lexicon together. Infinite for any other word."""
        lefts = [word.partition("'")[0] for word in words]
        rights = [word.partition("'")[2] for word in words]
        proclitic = np.array([self.before.get(left, 0) for left in lefts])
        enclitic = np.array([self.after.get(right, 0) for right in rights])
        either = proclitic * np.exp(-word_costs(rights)) + np.exp(-word_costs(lefts)) * enclitic
        with np.errstate(divide="ignore"):
            return -np.log(either)


def _sum_recurring(parts: dict[str, list[float]]) -> dict[str, float]:
    return {part: sum(found) for part, found in parts.items() if len(found) >= WORD_PSEUDO_COUNT}
