"""Training a model on a corpus builder's pairs, with an estimate of its accuracy."""

import logging
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import count
from os import PathLike
from pathlib import Path
from typing import Any

from histnorm.data import languages
from histnorm.data.arguments import as_path, require, require_count
from histnorm.data.downloads import UnreachableError
from histnorm.data.lexicon import Lexicon
from histnorm.data.pairs import sources, tokens, window
from histnorm.data.spelling import system_form
from histnorm.errors import HistnormError
from histnorm.files import Source
from histnorm.formats.text import paragraphs
from histnorm.normalizer.deciding import Decider, Policy
from histnorm.normalizer.lessons import Lessons
from histnorm.normalizer.model import Normalizer
from histnorm.normalizer.progress import Meter
from histnorm.normalizer.repertoire import Repertoire
from histnorm.normalizer.vocabulary import Vocabulary
from histnorm.registry import SYSTEMS
from histnorm.systems.base import Runtime, System, Task, TrainingData
from histnorm.systems.baselines import Identity, Lookup

FOLDS = 5
ENOUGH_HELD_OUT = 2000
FEWEST_FOR_ESTIMATE = 20
logger = logging.getLogger("histnorm")


def train(
    pairs: Iterable[Sequence[str]] | Iterable[Iterable[Sequence[str]]] = (),
    *,
    language: str | None = "",
    system: str = "channel",
    lexicon: str | PathLike[str] | None = None,
    unlabelled: str = "",
    seed: int = 0,
    estimate: bool = True,
    progress: Callable[[str], None] | None = None,
    keep_pairs: bool = False,
) -> Normalizer:
    """`pairs` are (original, normalized) words in text order, or sentences of such pairs.

    `lexicon` is a file of modern words, and `unlabelled` is historical running text. With
    `keep_pairs` the model holds the pairs in their order, from which the text can be read.
    """
    language, unlabelled = language or "", unlabelled or ""
    for name, value in {"language": language, "system": system, "unlabelled": unlabelled}.items():
        require(isinstance(value, str), name, "a string", value)
    require(progress is None or callable(progress), "progress", "a function", progress)
    require_count(seed, "the seed")
    kind, report, language = SYSTEMS[system], progress or Runtime().report, language.lower()
    lessons = Lessons(pairs, language)
    if unlabelled and not kind.uses_unlabelled:
        raise HistnormError(f"{system} cannot learn from unlabelled text; use channel")
    if not lessons.sentences and not (unlabelled and (language or lexicon)):
        raise HistnormError(
            "training needs word pairs, or else unlabelled text and a language or lexicon"
        )
    report("reading the lexicon")
    own = as_path(lexicon, "the lexicon") if lexicon else None
    words, caveat = _lexicon(language, own) if kind.uses_lexicon else (Lexicon(), "")
    running = _running_text(unlabelled, lessons) if unlabelled else []
    data = TrainingData(lessons.sentences, language, [], running)
    if kind.uses_lexicon and kind.uses_auxiliary and languages.wordfreq_version(language):
        data.auxiliary.append(
            Task("autoencoding", language, languages.autoencoding_pairs(language, []))
        )

    folds = _folds(len(tokens(data.sentences)), 1 if kind.neural else FOLDS) if estimate else []
    meter, rounds = Meter(report), count()

    def fitted(training: TrainingData) -> System:
        done, total = next(rounds), len(folds) + 1
        stage = (
            f"{'estimating accuracy' if done < len(folds) else 'training'}, {done + 1} of {total}"
        )
        meter.update(stage, done / total)
        model = kind(
            None, words, Runtime(seed, "auto", None, lambda step: report(f"{stage}: {step}"))
        )
        model.fit(training)
        return model

    scores = _estimate(data, fitted, folds) if folds else None
    repertoire, kept = Repertoire.of(lessons, data, words), lessons.given if keep_pairs else ()
    return Normalizer(system, fitted(data), repertoire, scores, caveat, kept)


def _running_text(text: str, lessons: Lessons) -> list[list[str]]:
    """The sentences as a system will get them: cut alike, and without what is protected."""
    letters = TrainingData(lessons.sentences, unlabelled=[[system_form(text, lessons.dotless)]])
    vocabulary = Vocabulary(Repertoire.of(lessons, letters, Lexicon()), False)
    return Decider(vocabulary, Identity().predict, Policy(), 0).sentences(paragraphs([text]))


def _lexicon(language: str, own: Path | None) -> tuple[Lexicon, str]:
    """The lexicon, and what a user of the model must know if it is not whole."""
    if language and not (own or languages.wordfreq_version(language)):
        raise HistnormError(
            f"there is no built-in lexicon for the language '{language}'; use a code such as de "
            "or en, give a lexicon of your own, or leave the language out"
        )
    lists, caveat = list[Any](), ""
    try:
        lists += (file.fetch() for file in languages.builtin_word_lists(language))
    except UnreachableError as error:
        caveat = (
            f"trained without the word lists for '{language}', so it is less accurate; "
            "train it again where they can be downloaded"
        )
        logger.warning(f"{error}. The model is {caveat}")
    with ExitStack() as stack:
        lists += [stack.enter_context(Source(own))] if own else []
        return languages.build_lexicon(language, lists), caveat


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
