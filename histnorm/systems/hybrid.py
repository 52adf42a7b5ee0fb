"""The channel and the encoder-decoder together: both propose, and both score."""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from histnorm.data.abbreviations import Abbreviations
from histnorm.data.lore import Lore
from histnorm.data.pairs import Pair, tokens, window
from histnorm.systems.base import (
    Candidate,
    Ranking,
    Sentences,
    State,
    System,
    TrainingData,
    distinct,
)
from histnorm.systems.channel import Channel, ChannelSettings
from histnorm.systems.channel.decoding import decide_word
from histnorm.systems.loglinear import Choices, Features, fit, log_softmax, matrix, weighted_sum
from histnorm.systems.seq2seq import Seq2Seq, training_size
from histnorm.systems.seq2seq.settings import Seq2SeqSettings
from histnorm.systems.text import Scores, Text

NEURAL_CANDIDATES = 2
RESCORED_SHARE = 0.002  # less likely candidates are not worth the network's time
WORST_NEURAL_COST = 20.0
START_WEIGHTS = {"channel_score": 0.9, "neural": -0.15}
PSEUDO_COUNT = 30.0  # how many held-out words they are worth


@dataclass(frozen=True)
class HybridSettings(ChannelSettings, Seq2SeqSettings):
    """Those of both systems."""

    sharing: str = "SEADP"


class Hybrid(System):
    """A log-linear blend of the two systems' scores, put in context by the channel."""

    revision = 4
    Settings = HybridSettings
    neural = True
    seeded = True
    uses_lexicon = True
    uses_modern_text = True
    uses_auxiliary = True
    uses_unlabelled = True
    seconds_per_1000_tokens = 130
    context_width = Channel.context_width

    @classmethod
    def fingerprint(cls, language: str) -> str:
        return Channel.fingerprint(language)

    def learn(self, data: TrainingData) -> None:
        self.channel = self._new_channel()
        self.seq2seq = self._new_seq2seq()
        self.seq2seq.learn(data)
        self.channel.learn(data)
        self.history = self.seq2seq.history
        self.blend = START_WEIGHTS
        total = len(tokens(data.sentences))
        cut = training_size(total)
        if self.settings.patience and cut < total:
            # The two are weighed on the tokens that the network held out.
            channel = self._new_channel()
            channel.learn(replace(data, sentences=window(data.sentences, 0, cut)))
            self._fit_blend(channel, Counter(tokens(window(data.sentences, cut, total))))

    def _fit_blend(self, channel: Channel, held_out: Counter[Pair]) -> None:
        pairs, first, features = self._candidates(channel, distinct(s for s, _ in held_out))
        chosen = np.sqrt([held_out[pair] for pair in pairs])
        cases = Choices(matrix(features, self.blend), first, chosen)
        self.blend = fit([cases], self.blend, PSEUDO_COUNT)

    @property
    def lore(self) -> Lore:
        return self.channel.lore

    @property
    def abbreviations(self) -> Abbreviations:
        return self.channel.abbreviations

    def rank(self, sentences: Sentences, alternatives: int) -> list[Ranking]:
        return list(self.score_text(Text.of(sentences)).rankings)

    def rank_words(self, words: list[str], alternatives: int) -> list[Ranking]:
        blended = zip(words, self._blend(words), strict=True)
        return [decide_word(word, ranking, self.channel.cost_ratio) for word, ranking in blended]

    def score_text(self, text: Text) -> Scores:
        words = text.list_types()
        of_channel = self.channel.analyse(words)
        analyses = {
            word: of_channel.find_analysis(word)._replace(ranking=ranking)
            for word, ranking in zip(words, self._blend(words), strict=True)
        }
        return self.channel.score_analysed(text, self.channel.context.lay_out(analyses))

    def _blend(self, words: list[str]) -> list[Ranking]:
        pairs, first, features = self._candidates(self.channel, words)
        posterior = np.exp(log_softmax(weighted_sum(features, self.blend), first))
        confidences = (posterior * features["proposed"]).tolist()
        candidates = list(map(Candidate, (pair.target for pair in pairs), confidences))
        return [sorted(candidates[a:b], key=lambda c: -c.confidence) for a, b in pairwise(first)]

    def _candidates(
        self, channel: Channel, words: list[str]
    ) -> tuple[list[Pair], np.ndarray, Features]:
        """Both systems' candidates, where each word's start, and what each system makes of them."""
        found = zip(words, self.seq2seq.rank_words(words, NEURAL_CANDIDATES), strict=True)
        neural = {word: [candidate.word for candidate in ranking] for word, ranking in found}
        rankings = [analysis.ranking for analysis in channel.analyse_with(words, neural).values()]
        pairs = [Pair(w, c.word) for w, r in zip(words, rankings, strict=True) for c in r]
        first = np.cumsum([0, *map(len, rankings)])
        confidences = np.array([c.confidence for ranking in rankings for c in ranking]) + 1e-300
        proposed = np.repeat(np.add.reduceat(confidences, first[:-1]), np.diff(first))
        shares = confidences / proposed
        chosen = [
            n for n, (s, t) in enumerate(pairs) if shares[n] > RESCORED_SHARE or t in neural[s]
        ]
        costs = np.full(len(pairs), WORST_NEURAL_COST)
        costs[chosen] = -self.seq2seq.log_probabilities([pairs[n] for n in chosen])
        scores = {"channel_score": np.log(shares), "neural": costs.clip(max=WORST_NEURAL_COST)}
        return pairs, first, scores | {"proposed": proposed}

    def state(self) -> State:
        return self.channel.state() | {"seq2seq": self.seq2seq.state(), "blend": self.blend}

    def tables(self) -> State:
        return self.channel.tables()

    def restore(self, state: State) -> None:
        self.channel = self._new_channel()
        self.seq2seq = self._new_seq2seq()
        self.channel.restore(state)
        self.seq2seq.restore(state["seq2seq"])
        self.blend = state["blend"]

    def migrate(self, state: State, model_format: int, revision: int) -> None:
        self.channel = self._new_channel()
        self.channel.language_code = self.language_code
        self.channel.migrate(state, model_format, revision)
        self.seq2seq = self._new_seq2seq()
        if model_format == 1:  # it has both systems' keys side by side
            self.seq2seq.migrate(state, model_format, 1)
        else:
            self.seq2seq.restore(state["seq2seq"])
        self.blend = state["blend"]

    def _new_channel(self) -> Channel:
        return Channel(self.settings, self.lexicon, self.runtime)

    def _new_seq2seq(self) -> Seq2Seq:
        return Seq2Seq(self.settings, runtime=self.runtime)
