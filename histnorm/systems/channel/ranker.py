"""From proposals to ranked candidates with confidences, in three small log-linear models.

`word` ranks a word's candidates. `context` chooses among the best few for each token. `doubt`
is the chance that none of them is right, which scales the confidences.
"""

import json
import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from histnorm.data.pairs import Sentence, sources, tokens
from histnorm.systems.base import Candidate, Ranking, Sentences
from histnorm.systems.channel.choice import Choices, Weights, fit, log_softmax, matrix, vector
from histnorm.systems.channel.context import VIEWS, Neighbours
from histnorm.systems.channel.proposals import Proposals

PRIORS = Path(__file__).with_name("priors.json")  # written by benchmarks/tune_channel.py
STIFFNESS = {"word": 400.0, "context": 300.0, "doubt": 1000.0}
CONTENDERS = 5
CONTENDER_FLOOR = math.log(0.01)
# The plain noisy channel, where a known word always wins by lookup.
PLAIN = {"channel": -1.0, "word": -0.7, "pair_share": 200.0}


class HeldOut(NamedTuple):
    """Sentences, and what a model that has not seen them proposes for their words."""

    sentences: list[Sentence]
    proposals: Proposals
    neighbours: Neighbours


class Shortlist(NamedTuple):
    words: list[str]
    scores: list[float]  # log-probabilities, best first
    contenders: int  # how many of them the context may choose from
    trust: float  # the chance that the right word is among all of them


@dataclass(frozen=True)
class Ranker:
    word: Weights
    context: Weights
    doubt: Weights

    @classmethod
    def prior(cls) -> "Ranker":
        return cls(**json.loads(PRIORS.read_text(encoding="utf-8")))

    def fitted(self, held_out: list[HeldOut], stiffness: dict[str, float] = STIFFNESS) -> "Ranker":
        """Fit the models named in `stiffness`, each on the output of the one before."""
        ranker = self
        for name, cases in (
            ("word", Ranker._word_cases),
            ("doubt", Ranker._doubt_cases),
            ("context", Ranker._context_cases),
        ):
            if name in stiffness and getattr(ranker, name):
                parts = [cases(ranker, part) for part in held_out]
                ranker = replace(
                    ranker, **{name: fit(parts, getattr(ranker, name), stiffness[name])}
                )
        return ranker

    def scores(self, proposals: Proposals) -> np.ndarray:
        return log_softmax(
            matrix(proposals.features, self.word) @ vector(self.word), proposals.first
        )

    def shortlists(self, proposals: Proposals, length: int = CONTENDERS) -> dict[str, Shortlist]:
        scores = self.scores(proposals)
        order = np.lexsort((-scores, proposals.owner))
        doubt = self._doubt_features(proposals, scores) @ vector(self.doubt)
        words, ranked = [proposals.candidates[index] for index in order], scores[order].tolist()
        shortlists, first = {}, proposals.first.tolist()
        trusts = (1 / (1 + np.exp(np.minimum(doubt, 50)))).tolist()
        for word, start, stop, trust in zip(
            proposals.words, first, first[1:], trusts, strict=False
        ):
            best = slice(start, min(stop, start + max(length, CONTENDERS)))
            contenders = sum(score > CONTENDER_FLOOR for score in ranked[best][:CONTENDERS])
            shortlists[word] = Shortlist(words[best], ranked[best], contenders, trust)
        return shortlists

    def rank(
        self, sentences: Sentences, shortlists: dict[str, Shortlist], neighbours: Neighbours
    ) -> list[Ranking]:
        alone = {
            word: [
                Candidate(w, own.trust * math.exp(s))
                for w, s in zip(own.words, own.scores, strict=True)
            ]
            for word in {word for sentence in sentences for word in sentence}
            for own in [shortlists[word]]
        }
        rankings = [alone[word] for sentence in sentences for word in sentence]
        best = [[shortlists[word].words[0] for word in sentence] for sentence in sentences]
        if not (self.context and neighbours.is_running_text(best)):
            return rankings
        doubtful, choices = self._in_context(sentences, shortlists, neighbours)
        shares = (
            np.exp(log_softmax(choices.features @ vector(self.context), choices.first)).tolist()
            if doubtful
            else []
        )
        for (token, own), start in zip(doubtful, choices.first.tolist(), strict=False):
            contenders, rest = rankings[token][: own.contenders], rankings[token][own.contenders :]
            mass = sum(candidate.confidence for candidate in contenders)
            moved = [Candidate(c.word, mass * shares[start + n]) for n, c in enumerate(contenders)]
            rankings[token] = sorted(moved + rest, key=lambda candidate: -candidate.confidence)
        return rankings

    def _in_context(
        self, sentences: Sentences, shortlists: dict[str, Shortlist], neighbours: Neighbours
    ) -> tuple[list[tuple[int, Shortlist]], Choices]:
        """The tokens with several contenders, and those contenders' features."""
        affinity, nothing = cache(neighbours.affinity), (0.0,) * len(VIEWS)
        doubtful, rows = [], []
        for token, (left, own, right) in enumerate(_with_neighbours(sentences, shortlists)):
            if own.contenders > 1:
                doubtful.append((token, own))
                for word, score in zip(own.words[: own.contenders], own.scores, strict=False):
                    rows.append(score)
                    rows += affinity(left, word) if left else nothing
                    rows += affinity(word, right) if right else nothing
        names = ["score", *(f"{side}_{view}" for side in ("left", "right") for view in VIEWS)]
        features = dict(zip(names, np.array(rows).reshape(-1, len(names)).T, strict=True))
        first = np.cumsum([0, *(own.contenders for _, own in doubtful)])
        return doubtful, Choices(matrix(features, self.context), first, np.zeros(0))

    def _doubt_features(self, proposals: Proposals, scores: np.ndarray) -> np.ndarray:
        best = np.lexsort((-scores, proposals.owner))[proposals.first[:-1]]
        features = {name: values[best] for name, values in proposals.features.items()}
        features |= {"bias": np.ones(len(best)), "share": np.exp(scores[best])}
        return matrix(features, self.doubt)

    def _word_cases(self, part: HeldOut) -> Choices:
        proposals = part.proposals
        # The root keeps a few frequent words from deciding the weights.
        return Choices(
            matrix(proposals.features, self.word), proposals.first, np.sqrt(_times_right(part))
        )

    def _doubt_cases(self, part: HeldOut) -> Choices:
        """Two options for each word: the right target was proposed, or it was not."""
        proposals, counts = part.proposals, Counter(source for source, _ in tokens(part.sentences))
        features = self._doubt_features(proposals, self.scores(proposals))
        total = np.array([counts[word] for word in proposals.words])
        found = np.add.reduceat(_times_right(part), proposals.first[:-1])
        options = np.stack((np.zeros_like(features), features), 1).reshape(-1, features.shape[1])
        outcomes = np.stack((found, total - found), 1) / np.sqrt(total)[:, None]
        return Choices(options, np.arange(0, len(options) + 1, 2), outcomes.ravel())

    def _context_cases(self, part: HeldOut) -> Choices:
        pairs = tokens(part.sentences)
        doubtful, choices = self._in_context(
            sources(part.sentences), self.shortlists(part.proposals), part.neighbours
        )
        right = [
            word == pairs[token].target
            for token, own in doubtful
            for word in own.words[: own.contenders]
        ]
        return choices._replace(chosen=np.array(right, float))


def _times_right(part: HeldOut) -> np.ndarray:
    counts: dict[tuple[str, str], int] = dict(Counter(tokens(part.sentences)).items())
    words = [part.proposals.words[index] for index in part.proposals.owner]
    return np.array(
        [counts.get(pair, 0) for pair in zip(words, part.proposals.candidates, strict=True)], float
    )


def _with_neighbours(
    sentences: Sentences, shortlists: dict[str, Shortlist]
) -> Iterator[tuple[str, Shortlist, str]]:
    for sentence in sentences:
        own = [shortlists[word] for word in sentence]
        best = ["", *(shortlist.words[0] for shortlist in own), ""]
        yield from zip(best, own, best[2:], strict=False)
