"""The channel and the encoder-decoder together: both propose, and both score."""

import math
from dataclasses import dataclass, replace

import numpy as np

from histnorm.data.pairs import Pair, tokens, window
from histnorm.systems.base import State, TrainingData, distinct
from histnorm.systems.channel import Channel, ChannelSettings
from histnorm.systems.channel.context import Neighbours
from histnorm.systems.channel.proposals import Proposals, Proposer
from histnorm.systems.channel.ranker import HeldOut, Shortlist
from histnorm.systems.seq2seq import Seq2Seq, training_size
from histnorm.systems.seq2seq.settings import Seq2SeqSettings

NEURAL_CANDIDATES = 2
RESCORED_SHARE = math.log(0.002)  # less likely candidates are not worth the network's time
WORST_NEURAL_COST = 20.0
STIFFNESS = 30.0


@dataclass(frozen=True)
class HybridSettings(ChannelSettings, Seq2SeqSettings):
    sharing: str = "SEADP"


class Hybrid(Channel):
    Settings = HybridSettings
    neural = True
    seeded = True
    uses_auxiliary = True
    seconds_per_1000_tokens = 130

    def learn(self, data: TrainingData) -> None:
        self.seq2seq = Seq2Seq(self.settings, runtime=self.runtime)
        self.seq2seq.learn(data)
        self.history = self.seq2seq.history
        super().learn(data)
        # The two are weighed on the tokens that the network held out.
        total = len(tokens(data.sentences))
        cut = training_size(total) if self.settings.patience else total
        seen, held_out = window(data.sentences, 0, cut), window(data.sentences, cut, total)
        self.blend = replace(self.ranker, word={"channel_score": 0.9, "neural": -0.15})
        if words := distinct(source for source, _ in tokens(held_out)):
            part = HeldOut(held_out, self._both(self.proposer_for(seen), words), Neighbours([]))
            self.blend = self.blend.fitted([part], {"word": STIFFNESS})

    def shortlists(self, words: list[str], length: int) -> dict[str, Shortlist]:
        return self.blend.shortlists(self._both(self.proposer, words), length)

    def _both(self, proposer: Proposer, words: list[str]) -> Proposals:
        rankings = self.seq2seq.rank_words(words, NEURAL_CANDIDATES)
        neural = {w: [c.word for c in ranking] for w, ranking in zip(words, rankings, strict=True)}
        proposals = proposer.propose(words, neural)
        scores = self.ranker.scores(proposals)
        pairs = [
            Pair(words[i], c) for i, c in zip(proposals.owner, proposals.candidates, strict=True)
        ]
        chosen = [
            n for n, (s, t) in enumerate(pairs) if scores[n] > RESCORED_SHARE or t in neural[s]
        ]
        costs = np.full(len(pairs), WORST_NEURAL_COST)
        costs[chosen] = -self.seq2seq.log_probabilities([pairs[n] for n in chosen])
        proposals.features.update(channel_score=scores, neural=costs.clip(max=WORST_NEURAL_COST))
        return proposals

    def state(self) -> State:
        return super().state() | self.seq2seq.state() | {"blend": self.blend.word}

    def restore(self, state: State) -> None:
        super().restore(state)
        self.blend = replace(self.ranker, word=state["blend"])
        self.seq2seq = Seq2Seq(self.settings, runtime=self.runtime)
        self.seq2seq.restore(state)
