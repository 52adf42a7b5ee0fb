"""From lessons to a Normalizer, with an estimate of its accuracy."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import count

from histnorm.data.lexicon import Lexicon
from histnorm.data.pairs import sources, tokens, window
from histnorm.errors import HistnormError
from histnorm.formats.passages import Passage
from histnorm.normalizer.capitals import CapitalRules
from histnorm.normalizer.deciding import Decider, Policy
from histnorm.normalizer.lessons import Lessons
from histnorm.normalizer.model import Normalizer, Parts
from histnorm.normalizer.progress import Meter
from histnorm.normalizer.repertoire import Repertoire
from histnorm.normalizer.vocabulary import Vocabulary
from histnorm.registry import SYSTEMS
from histnorm.runtime import Report
from histnorm.systems.base import Runtime, System, TrainingData
from histnorm.systems.baselines import Identity, Lookup

FOLDS = 5
ENOUGH_HELD_OUT = 2000
FEWEST_FOR_ESTIMATE = 20


@dataclass(frozen=True)
class Fitting:
    """The data, and what the user asked for. With `capitals` None, the pairs decide."""

    lessons: Lessons
    data: TrainingData
    report: Report
    seed: int = 0
    estimate: bool = False
    capitals: bool | None = None
    keep_pairs: bool = False

    def anew(self, name: str, lexicon: Lexicon, caveat: str = "") -> Normalizer:
        def learn(data: TrainingData, runtime: Runtime) -> System:
            system = SYSTEMS[name](None, lexicon, runtime)
            system.fit(data)
            return system

        system, scores = self._fitted(learn, 1 if SYSTEMS[name].neural else FOLDS)
        rules = CapitalRules.learn(self.lessons.plain, lexicon, self.capitals)
        repertoire = Repertoire.of(self.lessons, self.data, lexicon)
        kept = self.lessons.given if self.keep_pairs else ()
        return Normalizer(name, system, repertoire, scores, caveat, kept, rules)

    def on_top_of(self, base: Parts) -> Normalizer:
        from histnorm.systems.channel import Channel
        from histnorm.systems.channel.adaptation import adapted

        if not isinstance(channel := base.system, Channel):
            raise HistnormError(f"only a channel model can learn further, and this is {base.name}")
        system, scores = self._fitted(lambda data, runtime: adapted(channel, data, runtime), FOLDS)
        rules = CapitalRules.learn(self.lessons.plain, system.lexicon, self.capitals, base.capitals)
        repertoire = base.repertoire.with_more(self.lessons, self.data)
        kept = [*base.pairs, *self.lessons.given] if self.keep_pairs else ()
        return Normalizer(base.name, system, repertoire, scores, base.caveat, kept, rules)

    def _fitted(
        self, learn: Callable[[TrainingData, Runtime], System], most_folds: int
    ) -> tuple[System, dict[str, float] | None]:
        folds = _folds(len(tokens(self.data.sentences)), most_folds) if self.estimate else []
        meter, rounds, total = Meter(self.report), count(), len(folds) + 1

        def fitted(data: TrainingData) -> System:
            done = next(rounds)
            stage = "estimating accuracy" if done < len(folds) else "training"
            stage += f", {done + 1} of {total}"
            meter.update(stage, done / total)
            runtime = Runtime(self.seed, "auto", None, lambda step: self.report(f"{stage}: {step}"))
            return learn(data, runtime)

        scores = _estimate(self.data, fitted, folds) if folds else None
        return fitted(self.data), scores


def running_text(passages: Iterable[Passage], repertoire: Repertoire) -> list[list[str]]:
    """The sentences as a system will get them: cut alike, and without what is protected."""
    decider = Decider(Vocabulary(repertoire, True), Identity().predict, Policy(), 0)
    return decider.sentences(passages)


def _folds(total: int, most: int) -> list[tuple[int, int]]:
    """Fifths of the text to hold out, from its end, until they are enough."""
    folds = [(total * (n - 1) // FOLDS, total * n // FOLDS) for n in range(FOLDS, FOLDS - most, -1)]
    enough = [fold for fold in folds if total - fold[1] < ENOUGH_HELD_OUT]
    return enough if total >= FEWEST_FOR_ESTIMATE else []


def _estimate(
    data: TrainingData, fitted: Callable[[TrainingData], System], folds: list[tuple[int, int]]
) -> dict[str, float]:
    """Train from scratch without each fold, and score it."""
    total, scored = len(tokens(data.sentences)), sum(stop - start for start, stop in folds)
    right = dict.fromkeys(("accuracy", "lookup", "unchanged"), 0)
    for start, stop in folds:
        held_out = window(data.sentences, start, stop)
        rest = replace(
            data, sentences=window(data.sentences, 0, start) + window(data.sentences, stop, total)
        )
        lookup = Lookup()
        lookup.fit(rest)
        for name, model in zip(right, (fitted(rest), lookup, Identity()), strict=True):
            rankings = model.predict(sources(held_out))
            right[name] += sum(
                r[0].word == p.target for r, p in zip(rankings, tokens(held_out), strict=True)
            )
    return {"tokens": scored} | {name: hits / scored for name, hits in right.items()}
