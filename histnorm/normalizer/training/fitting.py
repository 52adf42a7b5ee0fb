"""From a user's pairs and texts to a Normalizer."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import count

from histnorm.constants import NOUN_SHARE
from histnorm.data.abbreviations import Abbreviations
from histnorm.data.lexicon import Lexicon
from histnorm.data.lore import Lore
from histnorm.errors import HistnormError
from histnorm.formats.passages import Passage
from histnorm.normalizer.deciding import Policy
from histnorm.normalizer.model import Normalizer, Parts
from histnorm.normalizer.pipeline import Pipeline
from histnorm.normalizer.progress import Meter
from histnorm.normalizer.training.estimating import choose_folds, estimate_accuracy
from histnorm.normalizer.training.pairs import TrainingPairs
from histnorm.normalizer.training.vocabulary import collect_vocabulary, extend_vocabulary
from histnorm.normalizer.truecasing import CapitalRules
from histnorm.normalizer.vocabulary import TrainingVocabulary
from histnorm.normalizer.word_forms import WordForms
from histnorm.registry import SYSTEMS
from histnorm.runtime import Report, silent
from histnorm.systems.base import Runtime, TrainingData
from histnorm.systems.text import Cue, Text


@dataclass(frozen=True)
class Trainer:
    """The data, and what the user asked for. With `capitals` None, the pairs decide."""

    pairs: TrainingPairs
    data: TrainingData
    report: Report
    seed: int = 0
    estimate: bool = False
    capitals: bool | None = None
    keep_pairs: bool = False

    def train(self, name: str, lexicon: Lexicon, caveat: str = "") -> Normalizer:
        def fit(pairs: TrainingPairs, runtime: Runtime) -> Normalizer:
            data = replace(self.data, sentences=pairs.sentences)
            system = SYSTEMS[name](None, lexicon, runtime)
            system.fit(data)
            vocabulary = collect_vocabulary(pairs, data, lexicon)
            rules = CapitalRules.learn(pairs.plain, lexicon, self.capitals)
            kept = pairs.given if self.keep_pairs else ()
            return Normalizer(name, system, vocabulary, None, caveat, kept, rules)

        return self._fit_and_estimate(fit, is_slow=SYSTEMS[name].neural)

    def train_further(self, base: Parts) -> Normalizer:
        from histnorm.systems.channel import Channel
        from histnorm.systems.channel.adaptation import learn_further

        channel = base.system
        if not isinstance(channel, Channel):
            raise HistnormError(f"only a channel model can learn further, and this is {base.name}")

        def fit(pairs: TrainingPairs, runtime: Runtime) -> Normalizer:
            data = replace(self.data, sentences=pairs.sentences)
            system = learn_further(channel, data, runtime)
            vocabulary = extend_vocabulary(base.vocabulary, pairs, data)
            rules = CapitalRules.learn(pairs.plain, system.lexicon, self.capitals, base.capitals)
            kept = [*base.pairs, *pairs.given] if self.keep_pairs else ()
            return Normalizer(base.name, system, vocabulary, None, base.caveat, kept, rules)

        return self._fit_and_estimate(fit, is_slow=False)

    def _fit_and_estimate(
        self, fit: Callable[[TrainingPairs, Runtime], Normalizer], is_slow: bool
    ) -> Normalizer:
        folds = choose_folds(self.pairs, only_one=is_slow) if self.estimate else []
        meter = Meter(self.report)
        rounds = count()

        def fit_and_report(pairs: TrainingPairs) -> Normalizer:
            done = next(rounds)
            stage = "estimating accuracy" if done < len(folds) else "training"
            stage += f", {done + 1} of {len(folds) + 1}"
            meter.update(stage, done / (len(folds) + 1))
            runtime = Runtime(self.seed, "auto", None, lambda step: self.report(f"{stage}: {step}"))
            return fit(pairs, runtime)

        def fit_lookup(pairs: TrainingPairs) -> Normalizer:
            data = TrainingData(pairs.sentences, self.data.language)
            return Trainer(pairs, data, silent).train("lookup", Lexicon())

        models = {"accuracy": fit_and_report, "lookup": fit_lookup}
        estimate = estimate_accuracy(self.pairs, folds, models) if folds else None
        model = fit_and_report(self.pairs)
        model.estimate = estimate
        return model


def cut_sentences(passages: Iterable[Passage], vocabulary: TrainingVocabulary) -> list[list[str]]:
    """The sentences as a system will get them: cut alike, without names or protected words."""
    lore = Lore.of(vocabulary.language)
    word_forms = WordForms(vocabulary, True, lore, Abbreviations(lore, ""))
    own = (Passage(p.segments[p.own.start : p.own.stop]) for p in passages)
    text = Pipeline(word_forms, Policy()).prepare(own).text
    names = _find_names(text)
    return [[word for word in sentence if word not in names] for sentence in text.sentences()]


def _find_names(text: Text) -> set[str]:
    """Words that always have a capital, unless they are so many that they must include nouns.

    A name says nothing about spelling, and a guess about it would only confirm itself.
    """
    tokens = list(zip(text.words, text.cues, strict=True))
    capitalized = Counter(word for word, cues in tokens if cues & Cue.CAPITAL)
    others = {word for word, cues in tokens if not cues & (Cue.CAPITAL | Cue.STARTS_SENTENCE)}
    names = capitalized.keys() - others
    return names if sum(map(capitalized.__getitem__, names)) < NOUN_SHARE * len(tokens) else set()
