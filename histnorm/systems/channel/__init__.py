"""A noisy channel: learned segment edits times a modern lexicon, reranked and put in context."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from typing import ClassVar

import numpy as np

from histnorm.data.alignment import align
from histnorm.data.pairs import Pair, Sentence, tokens, window
from histnorm.errors import HistnormError
from histnorm.systems.base import Ranking, Sentences, State, System, TrainingData, distinct
from histnorm.systems.channel.context import Neighbours
from histnorm.systems.channel.proposals import Proposer, modern_language
from histnorm.systems.channel.ranker import CONTENDERS, PLAIN, STIFFNESS, HeldOut, Ranker, Shortlist

FOLDS = 5
HELD_OUT_TOKENS = 2000  # at most, in each fold
SELF_TRAINING_WORDS = 4000
GUESS_WEIGHT = 0.3
WORDS_PER_BATCH = 5000
REMEMBERED_WORDS = 300_000


@dataclass(frozen=True)
class ChannelSettings:
    frequencies: bool = True
    reranker: bool = True
    context: bool = True
    self_training_rounds: int = 3


class Channel(System):
    Settings: ClassVar[type] = ChannelSettings
    uses_lexicon = True
    uses_unlabelled = True
    seconds_per_1000_tokens = 4
    _shortlists: dict[str, Shortlist]
    _shortlist_length: int

    def learn(self, data: TrainingData) -> None:
        self.sentences, self.guesses = data.sentences, {}
        if not data.sentences and not (self.lexicon.words and any(data.unlabelled)):
            raise HistnormError("channel needs word pairs, or else a lexicon and unlabelled text")
        self.ranker = self.prior()
        self._build()
        for turn in range(self.settings.self_training_rounds if any(data.unlabelled) else 0):
            self.runtime.report(f"self-training, round {turn + 1}")
            self.guesses = self._guess(data.unlabelled)
            self._build()
        self.runtime.report("fitting the reranker")
        self.ranker = self.ranker.fitted(list(self.held_out()), self.stiffness())

    def prior(self) -> Ranker:
        ranker = Ranker.prior()
        if not self.settings.reranker:
            ranker = replace(ranker, word=PLAIN)
        return ranker if self.settings.context else replace(ranker, context={})

    def stiffness(self) -> dict[str, float]:
        return {k: v for k, v in STIFFNESS.items() if k != "word" or self.settings.reranker}

    def held_out(self) -> Iterator[HeldOut]:
        """Each fold is one stretch of text, so its words are about as new as a new text's."""
        total = len(tokens(self.sentences))
        for fold in range(FOLDS):
            start, stop = total * fold // FOLDS, total * (fold + 1) // FOLDS
            rest = window(self.sentences, 0, start) + window(self.sentences, stop, total)
            if sentences := window(self.sentences, start, min(stop, start + HELD_OUT_TOKENS)):
                words = distinct(source for source, _ in tokens(sentences))
                yield HeldOut(sentences, self.proposer_for(rest).propose(words), _neighbours(rest))

    def shortlists(self, words: list[str], length: int) -> dict[str, Shortlist]:
        return self.ranker.shortlists(self.proposer.propose(words), length)

    def rank(self, sentences: Sentences, alternatives: int) -> list[Ranking]:
        if len(self._shortlists) > REMEMBERED_WORDS or alternatives > self._shortlist_length:
            self._shortlists, self._shortlist_length = {}, max(alternatives, CONTENDERS)
        new = distinct(word for s in sentences for word in s if word not in self._shortlists)
        for start in range(0, len(new), WORDS_PER_BATCH):
            batch = new[start : start + WORDS_PER_BATCH]
            self._shortlists |= self.shortlists(batch, self._shortlist_length)
        return self.ranker.rank(sentences, self._shortlists, self.neighbours)

    def rank_words(self, words: list[str], alternatives: int) -> list[Ranking]:
        return self.rank([[word] for word in words], alternatives)

    def state(self) -> State:
        guesses = [[*pair, weight] for pair, weight in self.guesses.items()]
        return {"sentences": self.sentences, "guesses": guesses, "ranker": asdict(self.ranker)}

    def restore(self, state: State) -> None:
        self.sentences = [[Pair(*pair) for pair in sentence] for sentence in state["sentences"]]
        self.guesses = {Pair(source, target): w for source, target, w in state["guesses"]}
        self.ranker = Ranker(**state["ranker"])
        self._build()

    def _build(self) -> None:
        pairs = list(dict.fromkeys([*tokens(self.sentences), *self.guesses]))
        self._alignments = dict(zip(pairs, map(tuple, align(pairs, rounds=2)), strict=True))
        self.proposer = self.proposer_for(self.sentences)
        self.neighbours = _neighbours(self.sentences)
        self._shortlists = {}
        self._shortlist_length = CONTENDERS

    def proposer_for(self, sentences: list[Sentence]) -> Proposer:
        language = modern_language(self.lexicon, self.settings.frequencies)
        return Proposer(tokens(sentences), self._alignments, self.guesses, language)

    def _guess(self, unlabelled: list[list[str]]) -> dict[Pair, float]:
        """Labelled words are left out: guesses for them would leak into the held-out folds."""
        counts = Counter(word for sentence in unlabelled for word in sentence)
        words = [w for w, _ in counts.most_common() if w not in self.proposer.sources]
        if not (words := words[:SELF_TRAINING_WORDS]):
            return {}
        proposals = self.proposer.propose(words)
        shares, owner = np.exp(self.ranker.scores(proposals)), proposals.owner
        return {
            Pair(words[owner[index]], proposals.candidates[index]): GUESS_WEIGHT
            * shares[index].item()
            for index in np.flatnonzero(shares > 0.3)
        }


def _neighbours(sentences: list[Sentence]) -> Neighbours:
    return Neighbours([pair.target for pair in sentence] for sentence in sentences)
