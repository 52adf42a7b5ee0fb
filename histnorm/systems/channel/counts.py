"""What the channel counts in its training data. The order of the text is not kept."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from histnorm.constants import HARDLY_ANY, WINDOW
from histnorm.data.pairs import Pair
from histnorm.systems.base import State


@dataclass(frozen=True, eq=False)
class Counts:
    """Labelled pairs, pseudo-labels with their posteriors, and unlabelled words."""

    pairs: Mapping[Pair, int] = field(default_factory=dict)
    pseudo_labels: Mapping[Pair, float] = field(default_factory=dict)
    unlabelled: Mapping[str, int] = field(default_factory=dict)  # only the words that recur
    unlabelled_tokens: int = 0
    emphasis: Mapping[Pair, float] = field(default_factory=dict)  # see `edits.Example`
    is_dictionary: bool = False  # a list of pairs cannot tell how often words change

    def add_unlabelled(self, words: Mapping[str, int]) -> "Counts":
        """A word that occurs once tells nothing by its count, and may be private."""
        summed = Counter(self.unlabelled) + Counter(words)
        recurring = {word: count for word, count in sorted(summed.items()) if count > 1}
        tokens = self.unlabelled_tokens + sum(words.values())
        return replace(self, unlabelled=recurring, unlabelled_tokens=tokens)

    @cached_property
    def tokens(self) -> int:
        return sum(self.pairs.values())

    @cached_property
    def sources(self) -> dict[str, float]:
        return _sum_by_key((source, count) for (source, _), count in self.pairs.items())

    @cached_property
    def targets(self) -> dict[str, float]:
        return _sum_by_key((target, count) for (_, target), count in self.pairs.items())

    @cached_property
    def spellings(self) -> Counter[str]:
        """For each target, in how many ways it was written."""
        return Counter(target for _, target in self.pairs)

    @cached_property
    def pseudo_spellings(self) -> dict[str, float]:
        return _sum_by_key((target, p) for (_, target), p in self.pseudo_labels.items())

    @cached_property
    def targets_of(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for source, target in sorted(self.pairs):
            found[source].append(target)
        return dict(found)

    @cached_property
    def source_characters(self) -> set[str]:
        return set("".join(self.sources))

    @cached_property
    def historical(self) -> dict[str, float]:
        """How often each word occurs in historical running text, labelled or not."""
        labelled = {} if self.is_dictionary else self.sources
        return _sum_by_key([*labelled.items(), *self.unlabelled.items()])

    @cached_property
    def historical_tokens(self) -> int:
        return self.unlabelled_tokens + (0 if self.is_dictionary else self.tokens)

    @cached_property
    def change_rate(self) -> float:
        """The share of tokens that change, by the labels and the pseudo-labels of running text."""
        guessed = {
            pair: posterior * self.unlabelled.get(pair.source, 1)
            for pair, posterior in self.pseudo_labels.items()
        }
        pairs = [] if self.is_dictionary else [*self.pairs.items(), *guessed.items()]
        changed = sum(count for (source, target), count in pairs if source != target)
        # A handful of pairs says little, so a window of text with one change in five is added.
        return (changed + WINDOW / 5) / (sum(count for _, count in pairs) + WINDOW)

    def state(self) -> State:
        return {
            "pairs": pairs_to_rows(self.pairs),
            "pseudo_labels": pairs_to_rows(self.pseudo_labels),
            "unlabelled": dict(self.unlabelled),
            "unlabelled_tokens": self.unlabelled_tokens,
            "emphasis": pairs_to_rows(self.emphasis),
            "is_dictionary": self.is_dictionary,
        }

    @classmethod
    def restored(cls, state: State) -> "Counts":
        names = ("pairs", "pseudo_labels", "emphasis")
        tables: State = {name: rows_to_pairs(state[name]) for name in names}
        return cls(**state | tables)


def is_dictionary(pairs: Mapping[Pair, int]) -> bool:
    """Running text leaves some words unchanged, and repeats some unless it is very short."""
    tokens = sum(pairs.values())
    unchanged = sum(count for (source, target), count in pairs.items() if source == target)
    repeats = tokens - len(pairs)
    return unchanged < HARDLY_ANY * tokens or repeats + 2 < HARDLY_ANY * tokens


def pairs_to_rows(values: Mapping[Pair, float]) -> list[list]:
    """Sorted, so that nothing shows the order of the text."""
    return [[*pair, value] for pair, value in sorted(values.items())]


def rows_to_pairs(rows: Iterable[list]) -> dict:
    return {Pair(source, target): value for source, target, value in rows}


def _sum_by_key(items: Iterable[tuple[str, float]]) -> dict[str, float]:
    sums: dict[str, float] = {}
    for key, value in items:
        sums[key] = sums.get(key, 0) + value
    return sums
