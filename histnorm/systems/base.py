"""The interface between a normalizer and everything else."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, NamedTuple

import numpy as np

from histnorm.data.lexicon import Lexicon
from histnorm.data.lore import Rules
from histnorm.data.pairs import MAX_TOKEN_LENGTH, Pair, Sentence
from histnorm.registry import AUXILIARY_TASKS
from histnorm.runtime import Runtime

MAIN_TASK = "normalization"


class Candidate(NamedTuple):
    """A modern form, and the probability that it is the right one."""

    word: str
    confidence: float


Ranking = list[Candidate]  # best first, never empty
Sentences = Sequence[Sequence[str]]
State = dict[str, Any]  # each value is a numpy array, a State, or can be written as JSON


@dataclass(frozen=True)
class Task:
    """Pairs that a system may learn from besides its own. In g2p, spaces separate phonemes."""

    name: str
    language: str
    pairs: list[Pair]

    def symbols(self, target: str) -> Sequence[str]:
        return tuple(target.split()) if self._is_spaced() else target

    def split_targets(self) -> list[tuple[Sequence[str], Sequence[str]]]:
        """The pairs, each with the `symbols` of its target."""
        if not self._is_spaced():
            return list(self.pairs)
        return [(source, tuple(target.split())) for source, target in self.pairs]

    def _is_spaced(self) -> bool:
        return self.name in AUXILIARY_TASKS and AUXILIARY_TASKS[self.name].spaced_symbols


@dataclass(frozen=True)
class TrainingData:
    """Labelled sentences, auxiliary tasks, and unlabelled historical sentences."""

    sentences: list[Sentence]
    language: str = ""
    auxiliary: list[Task] = field(default_factory=list)
    unlabelled: list[list[str]] = field(default_factory=list)
    fair: bool = False  # in a benchmark: start from nothing that was fitted on this language
    rules: Rules = ()  # the user's own rows of spelling lore


@dataclass(frozen=True)
class NoSettings:
    """The settings of a system that has none."""


def trainable(pair: Pair) -> bool:
    source, target = pair
    return 0 < len(source) <= MAX_TOKEN_LENGTH and 0 < len(target) <= MAX_TOKEN_LENGTH


def without_long_words(data: TrainingData) -> TrainingData:
    sentences = (list(filter(trainable, sentence)) for sentence in data.sentences)
    return replace(
        data,
        sentences=list(filter(None, sentences)),
        auxiliary=[replace(t, pairs=list(filter(trainable, t.pairs))) for t in data.auxiliary],
        unlabelled=[[w for w in s if 0 < len(w) <= MAX_TOKEN_LENGTH] for s in data.unlabelled],
    )


def output_limit(word: Sequence[str]) -> int:
    return 2 * len(word) + 10


class System(ABC):
    """Subclasses implement `learn`, `rank_words` (or `rank`, to see context) and the state.

    Once fitted, a system can be pickled and shared by threads. A token's ranking depends only on
    the tokens of its own sentence within `context_width` of it.
    """

    revision: ClassVar[int] = 1  # raise it whenever results change: it is part of each run's id
    Settings: ClassVar[type] = NoSettings
    neural: ClassVar[bool] = False
    seeded: ClassVar[bool] = False  # whether the seed changes the result
    uses_lexicon: ClassVar[bool] = False
    uses_modern_text: ClassVar[bool] = False  # then its lexicon may have `usage`
    uses_auxiliary: ClassVar[bool] = False
    uses_unlabelled: ClassVar[bool] = False
    needs_labels: ClassVar[bool] = False  # a plug-in that says so gets no run of size 0
    decodings: ClassVar[tuple[str, ...]] = ("",)  # the first is the default
    seconds_per_1000_tokens: ClassVar[float] = 1  # generous, on one core; sizes cluster jobs
    context_width: ClassVar[int] = 0  # tokens on each side that can change a token's ranking

    def __init__(
        self, settings: Any = None, lexicon: Lexicon | None = None, runtime: Runtime | None = None
    ) -> None:
        self.settings = settings or self.Settings()
        self.lexicon = lexicon or Lexicon()
        self.runtime = runtime or Runtime()
        self.language_code = ""  # set before `migrate`, since old states do not name it
        self.decoding = self.decodings[0]
        self.history: list[dict[str, float]] = []

    @classmethod
    def fingerprint(cls, language: str) -> str:
        """Stands in a run's id for fitted values that the system starts from, if it has any."""
        return ""

    def fit(self, data: TrainingData) -> None:
        self.learn(without_long_words(data))

    def predict(self, sentences: Sentences, alternatives: int = 1) -> list[Ranking]:
        """Up to `alternatives` candidates for each token, in one list for all sentences."""
        fitting = [[w for w in s if 0 < len(w) <= MAX_TOKEN_LENGTH] for s in sentences]
        rankings = iter(self.rank(fitting, alternatives) if any(fitting) else [])
        return [
            next(rankings)[:alternatives]
            if 0 < len(word) <= MAX_TOKEN_LENGTH
            else [Candidate(word, 0.0)]
            for sentence in sentences
            for word in sentence
        ]

    def rank(self, sentences: Sentences, alternatives: int) -> list[Ranking]:
        words = distinct(word for sentence in sentences for word in sentence)
        rankings = dict(zip(words, self.rank_words(words, alternatives), strict=True))
        return [rankings[word] for sentence in sentences for word in sentence]

    @abstractmethod
    def learn(self, data: TrainingData) -> None: ...

    def rank_words(self, words: list[str], alternatives: int) -> list[Ranking]:
        """Rank candidates for distinct words, out of context."""
        if type(self).rank is System.rank:
            raise NotImplementedError(f"{type(self).__name__} must define rank_words or rank")
        return self.rank([[word] for word in words], alternatives)

    @abstractmethod
    def state(self) -> State:
        """All that `restore` needs besides the settings and the lexicon."""

    @abstractmethod
    def restore(self, state: State) -> None: ...

    def tables(self) -> State:
        """Large parts that `restore` uses if it gets them, and can rebuild if it does not.

        A model for users keeps them, so that later code rebuilds nothing. A run's does not.
        """
        return {}

    def migrate(self, state: State, model_format: int, revision: int) -> None:
        """Restore from what an older model format, or an older revision of the system, stored."""
        self.restore(state)

    def unfamiliar_share(self, words: Mapping[str, int]) -> float:
        """The share of these tokens that are unfamiliar, beyond what is usual in a new text."""
        return 0.0

    def probe(self, words: list[str]) -> dict[str, dict[str, np.ndarray]]:
        """Inner values for analysis, by kind and then by the symbol or word they belong to."""
        return {}


def distinct(words: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(words))
