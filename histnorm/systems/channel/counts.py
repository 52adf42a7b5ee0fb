"""What the channel counts in its training data. The order of the text is not kept."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from histnorm.data.pairs import Pair
from histnorm.systems.base import State

# Shares of the tokens that running text exceeds. The most changed corpus known keeps 18%.
HARDLY_ANY_UNCHANGED, FEW_UNCHANGED, FEW_REPEATS = 0.005, 0.1, 0.02
SHORT_TEXT = 200  # tokens, which may happen to have few repeats


class Counts:
    """Labelled pairs, pseudo-labels with their posteriors, and unlabelled words."""

    def __init__(
        self,
        pairs: Mapping[Pair, int],
        pseudo_labels: Mapping[Pair, float],
        unlabelled: Mapping[str, int],
    ) -> None:
        self.pairs = dict(sorted(pairs.items()))
        self.pseudo_labels = dict(sorted(pseudo_labels.items()))
        self.unlabelled = dict(sorted(unlabelled.items()))
        self.sources = _summed((source, n) for (source, _), n in self.pairs.items())
        self.targets = _summed((target, n) for (_, target), n in self.pairs.items())
        self.spellings = Counter(target for _, target in self.pairs)
        self.targets_of: dict[str, list[str]] = defaultdict(list)
        for source, target in self.pairs:
            self.targets_of[source].append(target)
        self.pseudo_spellings = _summed((t, p) for (_, t), p in self.pseudo_labels.items())
        self.tokens = sum(self.pairs.values())
        # How often each historical word occurs in running text.
        self.historical = _summed(
            [*({} if self.is_dictionary else self.sources).items(), *unlabelled.items()]
        )

    @property
    def is_dictionary(self) -> bool:
        """Whether the pairs are evidently a list, which cannot tell how often words change."""
        unchanged = sum(count for (source, target), count in self.pairs.items() if source == target)
        if self.tokens - len(self.pairs) < FEW_REPEATS * self.tokens:
            return self.tokens > SHORT_TEXT or unchanged < FEW_UNCHANGED * self.tokens
        return unchanged < HARDLY_ANY_UNCHANGED * self.tokens

    def state(self) -> State:
        return {
            "pairs": [[*pair, count] for pair, count in self.pairs.items()],
            "pseudo_labels": [[*pair, posterior] for pair, posterior in self.pseudo_labels.items()],
            "unlabelled": self.unlabelled,
        }

    @classmethod
    def restored(cls, state: State) -> "Counts":
        return cls(
            {Pair(source, target): count for source, target, count in state["pairs"]},
            {Pair(source, target): p for source, target, p in state["pseudo_labels"]},
            state["unlabelled"],
        )


def _summed(items: Iterable[tuple[str, float]]) -> dict[str, float]:
    sums: dict[str, float] = {}
    for key, value in items:
        sums[key] = sums.get(key, 0) + value
    return sums
