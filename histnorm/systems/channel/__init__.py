"""A noisy channel: learned segment edits times a modern lexicon, reranked and put in context."""

import json
import math
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from itertools import pairwise
from pathlib import Path
from typing import ClassVar

from histnorm.data.alignment import align
from histnorm.data.bigrams import VIEWS, Bigrams
from histnorm.data.pairs import Pair, Sentence, sources, tokens, window
from histnorm.errors import HistnormError
from histnorm.files import checksum
from histnorm.systems import loglinear
from histnorm.systems.base import Ranking, Sentences, State, System, TrainingData, distinct
from histnorm.systems.channel import context, self_training
from histnorm.systems.channel.blending import Blend
from histnorm.systems.channel.candidates import PSEUDO_LABEL_WEIGHT, Proposer
from histnorm.systems.channel.context import CONTENDERS, CONTEXT_WIDTH, Context, Lattice
from histnorm.systems.channel.counts import Counts
from histnorm.systems.channel.features import describe
from histnorm.systems.channel.language import ModernLanguage, modern_language
from histnorm.systems.channel.quotations import with_latin_kept
from histnorm.systems.channel.ranker import (
    CAUTION,
    DICTIONARY_CAUTION,
    PLAIN,
    UNFITTED_CAUTION,
    HeldOut,
    Ranker,
    short_text_caution,
)

PRIORS = Path(__file__).with_name("priors")  # written by benchmarks/tune_channel.py
FOLDS = 5
STRETCH_TOKENS = 500  # at most, in one piece of a fold
HELD_OUT_TOKENS = 10_000  # enough for fitting the weights, over all folds
COPIES_PER_ENTRY, MAX_COPIES = 10, 20_000  # of unchanged words, beside a dictionary
COUNTED_WORDS = 50_000  # the commonest unlabelled ones
WORDS_PER_BATCH = 5000
REMEMBERED_WORDS = 200_000  # whose rankings are kept between calls
DICTIONARY = "dictionary"  # the name of a task whose pairs count beside the running text's
NOTHING = Counts({}, {}, {})


@dataclass(frozen=True)
class ChannelSettings:
    """Switches for the parts, so that an ablation can show what each adds."""

    frequencies: bool = True
    reranker: bool = True
    context: bool = True
    caution: bool = True
    self_training_rounds: int = 3


class Channel(System):
    """`Proposer` finds a word's candidates, `Ranker` weighs their features, and `Lattice` chooses
    among the best by their neighbours. The last two are fitted on held-out folds."""

    revision = 3
    Settings: ClassVar[type] = ChannelSettings
    uses_lexicon = True
    uses_modern_text = True
    uses_unlabelled = True
    seconds_per_1000_tokens = 4
    context_width = CONTEXT_WIDTH
    base: "Channel | None" = None  # see `adaptation`
    blend: Blend
    ranker: Ranker
    _remembered: dict[str, Ranking]

    @classmethod
    def fingerprint(cls, language: str) -> str:
        return checksum(_priors_file(language))

    def learn(self, data: TrainingData, earlier: Counts = NOTHING) -> None:
        self.count(data, earlier)
        folds = []
        if self.proposer.counts.is_dictionary:
            self.ranker = self.ranker.shifted(DICTIONARY_CAUTION)
        elif data.sentences:
            self.runtime.report("fitting the reranker")
            self._fit_weights(folds := list(self.folds(data.sentences)))
        if self.settings.caution:
            self.ranker = self.ranker.shifted(CAUTION if folds else UNFITTED_CAUTION)
        if self.base:
            words = distinct(word for fold in folds for word in fold.proposals.words)
            self.blend = self.blend.fitted(folds, self.ranker, self.base.by_word(words, CONTENDERS))
        self._remembered = {}

    def count(self, data: TrainingData, earlier: Counts = NOTHING) -> None:
        """Learn all but the weights, which stay at their start. `earlier` adds to the counts."""
        if not data.sentences and not ((self.lexicon.words or self.base) and any(data.unlabelled)):
            raise HistnormError("channel needs word pairs, or else a lexicon and unlabelled text")
        self._start_from(json.loads(_priors_file(data.language if data.fair else "").read_bytes()))
        entries = (
            pair for task in data.auxiliary if task.name == DICTIONARY for pair in task.pairs
        )
        pairs = Counter([*tokens(data.sentences), *entries]) + Counter(earlier.pairs)
        unlabelled = Counter(w for s in data.unlabelled for w in s) + Counter(earlier.unlabelled)
        counts = Counts(pairs, {}, words := dict(unlabelled.most_common(COUNTED_WORDS)))
        if not pairs and self.settings.caution:
            self.ranker = self.ranker.shifted(short_text_caution(unlabelled.total()))
        self.context = Context.count([] if counts.is_dictionary else data.sentences, self._modern)
        given = {p: n for p, n in earlier.pseudo_labels.items() if p.source not in counts.sources}
        given |= self._copies(counts) if counts.is_dictionary else {}
        self._build(Counts(pairs, given, words))
        text = self_training.sample(data.unlabelled, counts.sources) if any(data.unlabelled) else []
        for turn in range(self.settings.self_training_rounds if text else 0):
            self.runtime.report(f"self-training, round {turn + 1}")
            labels = self_training.pseudo_labels(text, counts.sources, lambda s: self.rank(s, 1))
            labels = self_training.corroborated(labels, pairs, self.lexicon)
            self._build(Counts(pairs, given | labels, words))

    def _copies(self, counts: Counts) -> dict[Pair, float]:
        """Pseudo-labels for what a dictionary leaves out: common words that stay as they are."""
        words = self._language.commonest(min(COPIES_PER_ENTRY * len(counts.pairs), MAX_COPIES))
        return {Pair(word, word): 1.0 for word in words if word not in counts.sources}

    def _start_from(self, priors: State) -> None:
        self.ranker = Ranker(priors["word"], priors["doubt"], priors["hidden"])
        if not self.settings.reranker:
            self.ranker = Ranker(PLAIN, priors["doubt"])
        self.context_weights = priors["context"] if self.settings.context else {}

    @property
    def _modern(self) -> Bigrams:
        return self.lexicon.usage.bigrams if self.lexicon.usage else Bigrams()

    @property
    def _language(self) -> ModernLanguage:
        if self.base:
            return self.base.proposer.language
        return modern_language(self.lexicon, self.settings.frequencies)

    def _build(self, counts: Counts) -> None:
        pairs = list(counts.pairs | counts.pseudo_labels)
        self._alignments = dict(zip(pairs, map(tuple, align(pairs, rounds=2)), strict=True))
        self.proposer = Proposer.learn(counts, self._alignments, self._language)
        self._remembered = {}

    def folds(self, text: list[Sentence]) -> Iterator[HeldOut]:
        """A fold is made of stretches of text, whose words are about as new as a new text's."""
        total, counts = len(tokens(text)), self.proposer.counts
        for stretches in _held_out_stretches(total):
            ends = [0, *(end for stretch in stretches for end in stretch), total]
            held_out, rest = (
                [
                    s
                    for a, b in zip(ends[n::2], ends[n + 1 :: 2], strict=False)
                    for s in window(text, a, b)
                ]
                for n in (1, 0)
            )
            pairs = Counter(counts.pairs) - Counter(tokens(held_out))
            seen = Counts(pairs, counts.pseudo_labels, counts.unlabelled)
            proposer = Proposer.learn(seen, self._alignments, self.proposer.language)
            words = distinct(source for source, _ in tokens(held_out))
            yield HeldOut(
                held_out, describe(proposer, words, {}), Context.count(rest, self._modern)
            )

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
        # The context of whichever has more say.
        by_base = self.base and self.blend.weights["base"] > self.blend.weights["own"]
        judge = self.base if self.base and by_base else self
        return judge.in_context(sentences, self.by_word(words, alternatives))

    def by_word(self, words: list[str], alternatives: int) -> dict[str, Ranking]:
        return dict(zip(words, self.rank_words(words, alternatives), strict=True))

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
            batch = words[start : start + WORDS_PER_BATCH]
            own = self.ranker.rank(describe(self.proposer, batch, extra), alternatives)
            if self.base:
                of_base = self.base.by_word(batch, CONTENDERS)
                own = self.blend.rank(own, of_base, self.proposer.counts)
            rankings |= own
        return [rankings[word] for word in words]

    def in_context(self, sentences: Sentences, rankings: Mapping[str, Ranking]) -> list[Ranking]:
        """A ranking for each token, from one for each word."""
        if not self.context_weights:
            return [rankings[word] for sentence in sentences for word in sentence]
        by_token = Lattice(sentences, rankings, self.context).rank(self.context_weights)
        return with_latin_kept(sentences, rankings, by_token, self.proposer)

    def strangeness(self, words: Mapping[str, int]) -> float:
        if not self.lexicon.words:
            return 0.0
        return min(model.proposer.strangeness(words) for model in (self, self.base or self))

    def state(self) -> State:
        state = {
            "counts": self.proposer.counts.state(),
            "context": self.context.state(),
            "ranker": asdict(self.ranker),
            "context_weights": self.context_weights,
        }
        if self.base:
            base = self.base.state() | {"proposer": self.base.proposer.state()}
            state |= {"base": base, "blend": asdict(self.blend)}
        return state

    def tables(self) -> State:
        return {"proposer": self.proposer.state(), "language": self.proposer.language.state()}

    def restore(self, state: State) -> None:
        counts = Counts.restored(state["counts"])
        self.context = Context.restored(state["context"], self._modern)
        self.ranker, self.context_weights = Ranker(**state["ranker"]), state["context_weights"]
        if "proposer" not in state:
            self._build(counts)
            return
        if "base" in state:
            self.base, self.blend = Channel(self.settings, self.lexicon), Blend(**state["blend"])
            self.base.restore(state["base"] | {"language": state["language"]})
            language = self._language
        else:
            frequencies = self.settings.frequencies
            language = ModernLanguage.restored(state["language"], self.lexicon, frequencies)
        self.proposer = Proposer.restored(state["proposer"], counts, language)
        self._remembered = {}

    def migrate(self, state: State, model_format: int, revision: int) -> None:
        """Format 1 has the training text and the weights, with one for each side of a token."""
        sentences = [[Pair(*pair) for pair in sentence] for sentence in state["sentences"]]
        word, doubt, old = (state["ranker"][name] for name in ("word", "doubt", "context"))
        if "own_characters" in word:
            word["target_characters"] = word.pop("own_characters")
        both = {v: (old[f"left_{v}"] + old[f"right_{v}"]) / 2 for v in VIEWS if f"left_{v}" in old}
        self.ranker = Ranker(word, doubt)
        self.context_weights = old and {"score": old["score"], **both}
        self.context = Context.count(sentences, self._modern)
        labels = {Pair(s, t): weight / PSEUDO_LABEL_WEIGHT for s, t, weight in state["guesses"]}
        self._build(Counts(Counter(tokens(sentences)), labels, {}))


def context_cases(ranker: Ranker, fold: HeldOut, weights: loglinear.Weights) -> loglinear.Choices:
    rankings = ranker.rank(fold.proposals, CONTENDERS)
    lattice = Lattice(sources(fold.sentences), rankings, fold.context)
    return lattice.cases(tokens(fold.sentences), weights)


def _priors_file(without: str) -> Path:
    """The start weights that were fitted on no corpus of this language."""
    files = {path.stem: path for path in PRIORS.glob("*.json")}
    return files.get(f"without-{without}", files["all"])


def _held_out_stretches(total: int) -> list[list[tuple[int, int]]]:
    """For each fold, its stretches of tokens. A long text needs fewer folds."""
    count = FOLDS * math.ceil(min(total, FOLDS * HELD_OUT_TOKENS) / (FOLDS * STRETCH_TOKENS))
    starts = [total * n // count for n in range(count + 1)]
    stretches = [(a, min(b, a + STRETCH_TOKENS)) for a, b in pairwise(starts)]
    needed = min(FOLDS, math.ceil(FOLDS * HELD_OUT_TOKENS / total))
    folds = ([(a, b) for a, b in stretches[fold::FOLDS] if a < b] for fold in range(needed))
    return [fold for fold in folds if fold]
