"""The system itself: it proposes, ranks, scores in context, and decides."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import ClassVar

from histnorm.constants import COST_RATIO, HARDLY_ANY, RIDGE, WEIGHTS_PSEUDO_COUNT
from histnorm.data.abbreviations import Abbreviations
from histnorm.data.alignment import align
from histnorm.data.lore import Lore
from histnorm.data.pairs import Pair, Sentence, tokens
from histnorm.data.spelling import REMEMBERED_WORDS
from histnorm.errors import HistnormError
from histnorm.files import checksum, short_hash
from histnorm.fst.prior import Alignment
from histnorm.systems.base import Ranking, Sentences, State, System, TrainingData, distinct
from histnorm.systems.channel import fitting
from histnorm.systems.channel.candidates import Proposer
from histnorm.systems.channel.context import NO_CONTEXT, Context, TextLattice
from histnorm.systems.channel.corrections import Corrections
from histnorm.systems.channel.counts import Counts, is_dictionary
from histnorm.systems.channel.decoding import decide_text, decide_word
from histnorm.systems.channel.features import describe
from histnorm.systems.channel.hands import HAND_WINDOW
from histnorm.systems.channel.language import ModernLanguage, learn_language
from histnorm.systems.channel.migration import refit
from histnorm.systems.channel.nodes import FOR_STAYING
from histnorm.systems.channel.ranker import NOISY_CHANNEL, Analysis, Ranker
from histnorm.systems.channel.rewrites import Rewrites
from histnorm.systems.channel.self_training import guess_labels, keep_vouched_word, sample_text
from histnorm.systems.channel.type_table import TypeTable
from histnorm.systems.channel.unfamiliar import measure_unfamiliar_share
from histnorm.systems.text import Scores, Text

INITIAL_WEIGHTS = Path(__file__).with_name("initial_weights")  # see scripts/fit_channel.py
CUE_WEIGHTS = INITIAL_WEIGHTS / "cues.json"  # see scripts/fit_cues.py
DICTIONARY = "dictionary"  # the name of a task whose pairs count beside the running text's
WORDS_PER_BATCH = 1000  # bounds memory, and changes no answer


@dataclass(frozen=True)
class ChannelSettings:
    """Switches for the parts, so that an ablation can show what each adds."""

    frequencies: bool = True
    reranker: bool = True
    context: bool = True
    caution: bool = True
    self_training_rounds: int = 3
    lore: bool = True  # the language's own tables, and those of abbreviations
    initial_weights: bool = True  # which were fitted on other corpora


class Channel(System):
    """`Proposer` finds a word's candidates, `Ranker` weighs their features, and `TextLattice`
    chooses among the best in their passage. The last two are fitted on held-out words."""

    revision = 4
    Settings: ClassVar[type] = ChannelSettings
    uses_lexicon = True
    uses_modern_text = True
    uses_unlabelled = True
    seconds_per_1000_tokens = 4
    context_width = HAND_WINDOW
    corrections = Corrections()
    alignments: Mapping[Pair, Alignment] = {}  # kept to spare the time, but never stored
    _remembered: TypeTable

    @classmethod
    def fingerprint(cls, language: str) -> str:
        return short_hash(
            [*map(checksum, (_weights_file(language), CUE_WEIGHTS)), asdict(Lore.of(language))]
        )

    @property
    def lore(self) -> Lore:
        return self.proposer.lore

    @property
    def abbreviations(self) -> Abbreviations:
        return self._rewrites.abbreviations

    def learn(self, data: TrainingData) -> None:
        self.count(data)
        if data.sentences and not self.proposer.counts.is_dictionary:
            self.runtime.report("fitting the weights")
            self.fit_weights(data.sentences)

    def count(self, data: TrainingData) -> None:
        """Learn all but the weights, which stay at their initial values."""
        if not (data.sentences or self.lexicon.words):
            raise HistnormError("channel needs word pairs, or else a lexicon")
        self.start(data.language, data.fair)
        entries = [
            pair for task in data.auxiliary if task.name == DICTIONARY for pair in task.pairs
        ]
        pairs = Counter(tokens(data.sentences))
        counts = Counts(pairs + Counter(entries), is_dictionary=is_dictionary(pairs))
        counts = counts.add_unlabelled(Counter(word for s in data.unlabelled for word in s))
        self.context = Context.count([] if counts.is_dictionary else data.sentences, self.lexicon)
        if counts.is_dictionary:
            self.corrections = Corrections(dict(sorted(pairs.items())))
            counts = replace(counts, pseudo_labels=self._guess_unlisted(counts))
        lore = Lore.of(data.language) if self.settings.lore else Lore(Lore.of("").common)
        self.build(counts, lore.add_spellings(data.rules))
        for labels in self.guess_in_rounds(data.unlabelled, counts):
            self.build(replace(counts, pseudo_labels={**counts.pseudo_labels, **labels}), self.lore)

    def guess_in_rounds(self, unlabelled: Sentences, counts: Counts) -> Iterator[dict[Pair, float]]:
        """Pseudo-labels for each round of self-training. The caller learns from them in between."""
        text = sample_text(unlabelled)
        for turn in range(self.settings.self_training_rounds if text else 0):
            self.runtime.report(f"self-training, round {turn + 1}")
            yield guess_labels(text, self.rank_without_caution, counts, self.lexicon)

    def start(self, language: str, fair: bool) -> None:
        """Take the initial weights, and learn the modern language."""
        initial = json.loads(_weights_file(language if fair else "").read_bytes())
        self.ranker = Ranker(initial["word"], initial["miss"], initial["hidden"])
        of_cues = json.loads(CUE_WEIGHTS.read_bytes())
        self.context_weights = of_cues | (
            initial["context"] if self.settings.context else NO_CONTEXT
        )
        if not self.settings.initial_weights:
            features = [name for name in initial["hidden"] if name != "bias"]
            word = dict.fromkeys(features, 0.0) | NOISY_CHANNEL
            self.ranker = Ranker(word, dict.fromkeys(initial["miss"], 0.0))
            self.context_weights = dict.fromkeys(self.context_weights, 0.0) | NO_CONTEXT
            self.context_weights.pop("latin", None)
        if not self.settings.reranker:
            self.ranker = Ranker(NOISY_CHANNEL, self.ranker.miss)
        self.language = learn_language(self.lexicon, self.settings.frequencies)

    def build(self, counts: Counts, lore: Lore) -> None:
        """Make the tables that follow from the counts."""
        pairs = sorted({*counts.pairs, *counts.pseudo_labels})
        new = [pair for pair in pairs if pair not in self.alignments]
        aligned = dict(zip(new, map(tuple, align(new, rounds=2)), strict=True))
        self.alignments = {pair: aligned.get(pair) or self.alignments[pair] for pair in pairs}
        self._use(Proposer.learn(self.language, lore, counts, self.alignments))

    def fit_weights(self, text: list[Sentence]) -> None:
        """Each model on the output of the one before."""
        real, modern = zip(*fitting.make_folds(self.proposer, self.alignments, text), strict=True)
        held_out_tokens = sum(len(tokens(fold.sentences)) for fold in real)
        words = [fold.words for fold in real]
        invented = fitting.invent_words(self.proposer, held_out_tokens)
        pseudo_count = WEIGHTS_PSEUDO_COUNT * (1 if self.settings.initial_weights else HARDLY_ANY)
        if self.settings.reranker:
            self.ranker = self.ranker.fit_word(words + invented, pseudo_count)
        self.ranker = self.ranker.fit_miss(words, pseudo_count)
        if self.settings.context and any(sentence[1:] for sentence in text):
            weights = self.context_weights
            examples = [fitting.label_fold(fold, self.ranker, weights) for fold in real + modern]
            self.context_weights = fitting.fit_context(examples, weights, RIDGE * pseudo_count)
        self._use(self.proposer)

    def rank(self, sentences: Sentences, alternatives: int) -> list[Ranking]:
        return list(self.score_text(Text.of(sentences)).rankings)

    def rank_words(self, words: list[str], alternatives: int) -> list[Ranking]:
        analyses = map(self.analyse(words).find_analysis, words)
        rankings = [analysis.ranking for analysis in analyses]
        return list(map(self._decide_word, words, rankings))

    def rank_without_caution(self, sentences: Sentences) -> list[Ranking]:
        """For a text that is known to be old: no word is favoured for staying as it is."""
        text = Text.of(sentences)
        weights = self.context_weights | dict.fromkeys(FOR_STAYING, 0.0)
        lattice = TextLattice(text, self.analyse(text.words), self.context, weights)
        return list(decide_text(lattice, lattice.posteriors(weights).nodes, 1.0).rankings)

    @property
    def cost_ratio(self) -> float:
        return COST_RATIO if self.settings.caution else 1.0

    def score_text(self, text: Text) -> Scores:
        return self.score_analysed(text, self.analyse(text.list_types()))

    def score_analysed(self, text: Text, table: TypeTable) -> Scores:
        lattice = TextLattice(text, table, self.context, self.context_weights)
        posteriors = lattice.posteriors(self.context_weights)
        scores = decide_text(lattice, posteriors.nodes, self.cost_ratio)
        if not self.corrections.conventions:
            return scores
        rankings = [
            ranking if place in scores.kept else self._decide_word(word, ranking)
            for place, (word, ranking) in enumerate(zip(text.words, scores.rankings, strict=True))
        ]
        return scores._replace(rankings=rankings, best=rankings)

    def _decide_word(self, word: str, ranking: Ranking) -> Ranking:
        ranking = self.corrections.follow_conventions(word, ranking, self.language)
        return decide_word(word, ranking, self.cost_ratio)

    def analyse(self, words: list[str]) -> TypeTable:
        """A table of these words, and of those that came before."""
        table = self._remembered
        if len(table.numbers) > REMEMBERED_WORDS:
            table = self.context.lay_out({})
        new = [word for word in distinct(words) if word not in table.numbers]
        if new:
            table = table.add(self.context.lay_out(self.analyse_with(new, {})))
        self._remembered = table
        return table

    def analyse_with(self, words: list[str], extra: Mapping[str, list[str]]) -> dict[str, Analysis]:
        """With further candidates that another system proposes."""
        analyses = self.analyse_uncorrected(words, extra)
        return {w: self.corrections.apply(w, analyses[w]) for w in words}

    def analyse_uncorrected(
        self, words: list[str], extra: Mapping[str, list[str]]
    ) -> dict[str, Analysis]:
        spellings = {w: self._rewrites.propose(w) for w in words if self._rewrites.has_others(w)}
        wanted = distinct([*words, *(other for found in spellings.values() for other in found)])
        analyses: dict[str, Analysis] = {}
        for start in range(0, len(wanted), WORDS_PER_BATCH):
            batch = wanted[start : start + WORDS_PER_BATCH]
            analyses |= self.ranker.analyse(describe(self.proposer, batch, extra))
        mixed = {w: self._rewrites.mix(w, others, analyses) for w, others in spellings.items()}
        analyses |= mixed
        counts = self.proposer.counts
        return {w: keep_vouched_word(w, analyses[w], counts, self.lexicon) for w in words}

    def unfamiliar_share(self, words: Mapping[str, int]) -> float:
        return measure_unfamiliar_share(words, self.proposer) if self.lexicon.words else 0.0

    def state(self) -> State:
        return {
            "counts": self.proposer.counts.state(),
            "lore": asdict(self.lore),
            "corrections": self.corrections.state(),
            "context": self.context.state(),
            "ranker": asdict(self.ranker),
            "context_weights": self.context_weights,
            # Pseudo-labels were aligned in several rounds, which no rebuilding would repeat.
            **(
                {"proposer": self.proposer.state()}
                if self.proposer.counts.unlabelled_tokens
                else {}
            ),
        }

    def tables(self) -> State:
        return {"proposer": self.proposer.state(), "language": self.language.state()}

    def restore(self, state: State) -> None:
        counts = Counts.restored(state["counts"])
        lore = Lore.restored(state["lore"])
        self.corrections = Corrections.restored(state["corrections"])
        self.context = Context.restored(state["context"], self.lexicon)
        self.ranker = Ranker(**state["ranker"])
        self.context_weights = state["context_weights"]
        frequencies = self.settings.frequencies
        if "language" in state:
            self.language = ModernLanguage.restored(state["language"], self.lexicon, frequencies)
        else:
            self.language = learn_language(self.lexicon, frequencies)
        if "proposer" in state:
            self._use(Proposer.restored(state["proposer"], self.language, lore, counts))
        else:
            self.build(counts, lore)

    def migrate(self, state: State, model_format: int, revision: int) -> None:
        vars(self).update(vars(refit(self, state, model_format)))

    def _use(self, proposer: Proposer) -> None:
        # Corrections are no sample of running text, and so say nothing of how often words change.
        pairs = Counter(proposer.counts.pairs) - Counter(self.corrections.pairs)
        sample = replace(proposer.counts, pairs=pairs)
        self.context = replace(self.context, change_rate=sample.change_rate)
        has_base = bool(self.corrections.answers)
        self.proposer = replace(proposer, base_counts=sample) if has_base else proposer
        self._rewrites = Rewrites(self.proposer)
        self._remembered = self.context.lay_out({})

    def _guess_unlisted(self, counts: Counts) -> dict[Pair, float]:
        """Pseudo-labels for what a dictionary leaves out: common words that stay as they are."""
        words = self.language.commonest[: 10 * len(counts.pairs)]
        return {Pair(word, word): 1.0 for word in words if word not in counts.sources}


def _weights_file(without: str) -> Path:
    """The initial weights that were fitted on no corpus of this language."""
    files = {path.stem: path for path in INITIAL_WEIGHTS.glob("*.json")}
    return files.get(f"without-{without}", files["all"])
