"""A noisy channel: learned segment edits times a modern lexicon, reranked and put in context."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import ClassVar

import numpy as np

from histnorm.data.alignment import align
from histnorm.data.bigrams import VIEWS, Bigrams
from histnorm.data.pairs import Pair, Sentence, sources, tokens, window
from histnorm.errors import HistnormError
from histnorm.files import checksum
from histnorm.fst.prior import Alignment
from histnorm.systems import loglinear
from histnorm.systems.base import Ranking, Sentences, State, System, TrainingData, distinct
from histnorm.systems.channel import context
from histnorm.systems.channel.candidates import Proposer
from histnorm.systems.channel.context import CONTENDERS, CONTEXT_WIDTH, Lattice
from histnorm.systems.channel.features import describe
from histnorm.systems.channel.language import ModernLanguage, modern_language
from histnorm.systems.channel.ranker import PLAIN, HeldOut, Ranker

PRIORS = Path(__file__).with_name("priors.json")  # written by benchmarks/tune_channel.py
FOLDS = 5
HELD_OUT_TOKENS = 2000  # at most, in each fold
SELF_TRAINING_WORDS = 4000  # the commonest unlabelled ones
PSEUDO_LABEL_POSTERIOR = 0.3  # the least that makes a candidate a pseudo-label
PSEUDO_LABEL_WEIGHT = 0.3  # of a certain one, where a labelled pair has 1
WORDS_PER_BATCH = 5000
REMEMBERED_WORDS = 200_000  # whose rankings are kept between calls


@dataclass(frozen=True)
class ChannelSettings:
    """Switches for the parts, so that an ablation can show what each adds."""

    frequencies: bool = True
    reranker: bool = True
    context: bool = True
    self_training_rounds: int = 3


class Channel(System):
    """`Proposer` finds a word's candidates, `Ranker` weighs their features, and `Lattice` chooses
    among the best by their neighbours. The last two are fitted on held-out folds."""

    revision = 2
    Settings: ClassVar[type] = ChannelSettings
    uses_lexicon = True
    uses_unlabelled = True
    seconds_per_1000_tokens = 4
    context_width = CONTEXT_WIDTH
    _remembered: dict[str, Ranking]

    @classmethod
    def fingerprint(cls, language: str) -> str:
        return checksum(PRIORS)

    def learn(self, data: TrainingData) -> None:
        if not data.sentences and not (self.lexicon.words and any(data.unlabelled)):
            raise HistnormError("channel needs word pairs, or else a lexicon and unlabelled text")
        self._start_from(json.loads(PRIORS.read_text(encoding="utf-8")))
        self.pairs, self.bigrams = _counted(data.sentences)
        self.pseudo_labels: dict[Pair, float] = {}
        alignments = self._build()
        for turn in range(self.settings.self_training_rounds if any(data.unlabelled) else 0):
            self.runtime.report(f"self-training, round {turn + 1}")
            self.pseudo_labels = self._pseudo_labels(data.unlabelled)
            alignments = self._build()
        self.runtime.report("fitting the reranker")
        self._fit_weights(list(self._folds(data.sentences, alignments)))

    def _start_from(self, priors: State) -> None:
        self.ranker = Ranker(priors["word"], priors["doubt"])
        if not self.settings.reranker:
            self.ranker = replace(self.ranker, word=PLAIN)
        self.context_weights = priors["context"] if self.settings.context else {}

    def _build(self) -> dict[Pair, Alignment]:
        """Make the proposer from the pairs and pseudo-labels, and return their alignments."""
        pairs = list(dict.fromkeys([*self.pairs, *self.pseudo_labels]))
        alignments = dict(zip(pairs, map(tuple, align(pairs, rounds=2)), strict=True))
        language = modern_language(self.lexicon, self.settings.frequencies)
        self.proposer = Proposer.learn(self.pairs, self.pseudo_labels, alignments, language)
        self._remembered = {}
        return alignments

    def _pseudo_labels(self, unlabelled: list[list[str]]) -> dict[Pair, float]:
        """Labelled words get none, since those would leak into the held-out folds."""
        counts = Counter(word for sentence in unlabelled for word in sentence)
        words = [w for w, _ in counts.most_common() if w not in self.proposer.counts.sources]
        if not (words := words[:SELF_TRAINING_WORDS]):
            return {}
        proposals = describe(self.proposer, words, {})
        posterior = np.exp(self.ranker.log_posterior(proposals)).tolist()
        pairs = zip(map(Pair, proposals.sources, proposals.candidates), posterior, strict=True)
        return {p: PSEUDO_LABEL_WEIGHT * x for p, x in sorted(pairs) if x > PSEUDO_LABEL_POSTERIOR}

    def _folds(self, text: list[Sentence], alignments: dict[Pair, Alignment]) -> Iterator[HeldOut]:
        """Each fold is one stretch of text, so its words are about as new as a new text's."""
        total, language = len(tokens(text)), self.proposer.language
        for fold in range(FOLDS):
            start, stop = total * fold // FOLDS, total * (fold + 1) // FOLDS
            if sentences := window(text, start, min(stop, start + HELD_OUT_TOKENS)):
                pairs, bigrams = _counted(window(text, 0, start) + window(text, stop, total))
                proposer = Proposer.learn(pairs, self.pseudo_labels, alignments, language)
                words = distinct(source for source, _ in tokens(sentences))
                yield HeldOut(sentences, describe(proposer, words, {}), bigrams)

    def _fit_weights(self, folds: list[HeldOut]) -> None:
        """Each model on the output of the one before."""
        if self.settings.reranker:
            self.ranker = self.ranker.with_word_fitted(folds)
        self.ranker = self.ranker.with_doubt_fitted(folds)
        if weights := self.context_weights:
            cases = [context_cases(self.ranker, fold, weights) for fold in folds]
            self.context_weights = loglinear.fit(cases, weights, context.PSEUDO_COUNT)

    def rank(self, sentences: Sentences, alternatives: int) -> list[Ranking]:
        words = distinct(word for sentence in sentences for word in sentence)
        rankings = self.rank_words(words, alternatives)
        return self.in_context(sentences, dict(zip(words, rankings, strict=True)))

    def rank_words(self, words: list[str], alternatives: int) -> list[Ranking]:
        if alternatives > CONTENDERS:
            return self.rank_with(words, {}, alternatives)
        if len(self._remembered) > REMEMBERED_WORDS:
            self._remembered = {}
        remembered = self._remembered  # it only grows, whatever other threads do
        new = [word for word in words if word not in remembered]
        remembered.update(zip(new, self.rank_with(new, {}, CONTENDERS), strict=True))
        return [remembered[word] for word in words]

    def rank_with(
        self, words: list[str], extra: Mapping[str, list[str]], alternatives: int
    ) -> list[Ranking]:
        """Like `rank_words`, with further candidates that another system proposes."""
        rankings: dict[str, Ranking] = {}
        for start in range(0, len(words), WORDS_PER_BATCH):
            proposals = describe(self.proposer, words[start : start + WORDS_PER_BATCH], extra)
            rankings |= self.ranker.rank(proposals, alternatives)
        return [rankings[word] for word in words]

    def in_context(self, sentences: Sentences, rankings: Mapping[str, Ranking]) -> list[Ranking]:
        """A ranking for each token, from one for each word."""
        if not self.context_weights:
            return [rankings[word] for sentence in sentences for word in sentence]
        return Lattice(sentences, rankings, self.bigrams).rank(self.context_weights)

    def state(self) -> State:
        return {
            "pairs": [[*pair, count] for pair, count in self.pairs.items()],
            "pseudo_labels": [[*pair, weight] for pair, weight in self.pseudo_labels.items()],
            "bigrams": self.bigrams.state(),
            "ranker": asdict(self.ranker),
            "context": self.context_weights,
        }

    def tables(self) -> State:
        return {"proposer": self.proposer.state(), "language": self.proposer.language.state()}

    def restore(self, state: State) -> None:
        self.pairs = Counter({Pair(s, t): count for s, t, count in state["pairs"]})
        self.pseudo_labels = {Pair(s, t): weight for s, t, weight in state["pseudo_labels"]}
        self.bigrams = Bigrams.restored(state["bigrams"])
        self.ranker, self.context_weights = Ranker(**state["ranker"]), state["context"]
        if "proposer" not in state:
            self._build()
            return
        frequencies = self.settings.frequencies
        language = ModernLanguage.restored(state["language"], self.lexicon, frequencies)
        self.proposer = Proposer.restored(state["proposer"], self.pairs, language)
        self._remembered = {}

    def migrate(self, state: State, model_format: int, revision: int) -> None:
        """Format 1 has the training text and the weights, with one for each side of a token."""
        pairs, bigrams = _counted([[Pair(*pair) for pair in s] for s in state["sentences"]])
        word, doubt, old = (state["ranker"][name] for name in ("word", "doubt", "context"))
        if "own_characters" in word:
            word["target_characters"] = word.pop("own_characters")
        both = {v: (old[f"left_{v}"] + old[f"right_{v}"]) / 2 for v in VIEWS if f"left_{v}" in old}
        self.restore(
            {
                "pairs": [[*pair, count] for pair, count in pairs.items()],
                "pseudo_labels": state["guesses"],
                "bigrams": bigrams.state(),
                "ranker": {"word": word, "doubt": doubt},
                "context": old and {"score": old["score"], **both},
            }
        )


def context_cases(ranker: Ranker, fold: HeldOut, weights: loglinear.Weights) -> loglinear.Choices:
    rankings = ranker.rank(fold.proposals, CONTENDERS)
    lattice = Lattice(sources(fold.sentences), rankings, fold.bigrams)
    return lattice.cases(tokens(fold.sentences), weights)


def _counted(sentences: list[Sentence]) -> tuple[Counter[Pair], Bigrams]:
    """The pairs in sorted order, which keeps nothing of the text's, and the targets' bigrams."""
    targets = ([pair.target for pair in sentence] for sentence in sentences)
    return Counter(dict(sorted(Counter(tokens(sentences)).items()))), Bigrams.count(targets)
