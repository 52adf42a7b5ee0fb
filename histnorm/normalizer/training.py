"""Training a model on a corpus builder's pairs, with an estimate of its accuracy."""

import logging
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from histnorm.data import languages
from histnorm.data.downloads import UnreachableError
from histnorm.data.lexicon import Lexicon
from histnorm.data.pairs import MAX_TOKEN_LENGTH, Pair, Sentence, sources, tokens, window
from histnorm.data.preprocessing import fold, is_punctuation
from histnorm.errors import HistnormError
from histnorm.formats.text import RunningText
from histnorm.normalizer.model import Normalizer
from histnorm.normalizer.repertoire import Repertoire
from histnorm.registry import SYSTEMS
from histnorm.systems.base import Runtime, System, Task, TrainingData, trainable
from histnorm.systems.baselines import Identity, Lookup

FOLDS = 5
ENOUGH_HELD_OUT = 2000
FEWEST_FOR_ESTIMATE = 20
logger = logging.getLogger("histnorm")


def train(
    pairs: Iterable[Sequence[str]] | Iterable[Iterable[Sequence[str]]] = (),
    *,
    language: str = "",
    system: str = "channel",
    lexicon: str | PathLike[str] | None = None,
    unlabelled: str = "",
    seed: int = 0,
    estimate: bool = True,
    progress: Callable[[str], None] | None = None,
) -> Normalizer:
    """`pairs` are (original, normalized) words in text order, or sentences of such pairs.

    `lexicon` is a file of modern words, and `unlabelled` is historical running text.
    """
    kind = SYSTEMS[system]
    report = progress or (lambda message: None)
    language = language.lower()
    sentences = _folded(pairs)
    if unlabelled and not kind.uses_unlabelled:
        raise HistnormError(f"{system} cannot learn from unlabelled text; use channel")
    if not sentences and not (unlabelled and (language or lexicon)):
        raise HistnormError(
            "training needs word pairs, or else unlabelled text and a language or lexicon"
        )
    report("reading the lexicon")
    words = _lexicon(language, lexicon) if kind.uses_lexicon else Lexicon()
    running = [
        [fold(w) for w in s if not any(map(str.isdigit, w))]
        for s in RunningText(unlabelled).sentences
    ]
    data = TrainingData(sentences, language, [], running)
    if kind.uses_lexicon and kind.uses_auxiliary and languages.wordfreq_version(language):
        data.auxiliary.append(
            Task("autoencoding", language, languages.autoencoding_pairs(language, []))
        )

    def fitted(training: TrainingData, stage: str) -> System:
        report(stage)
        model = kind(
            None, words, Runtime(seed, "auto", None, lambda step: report(f"{stage}: {step}"))
        )
        model.fit(training)
        return model

    scores = _estimate(data, fitted, 1 if kind.neural else FOLDS) if estimate else None
    return Normalizer(system, fitted(data, "training"), Repertoire.of(data, words), scores)


def _folded(pairs: Iterable[Any]) -> list[Sentence]:
    items = [item if isinstance(item, str) else list(item) for item in pairs]
    flat = any(isinstance(part, str) for item in items[:1] for part in item)
    sentences, too_long = [], 0
    for sentence in [items] if flat else items:
        if not all(
            not isinstance(p, str) and len(p) == 2 and all(isinstance(w, str) for w in p)
            for p in sentence
        ):
            raise HistnormError("each pair must be two strings; read a file with read_pairs")
        words = [Pair(*(" ".join(fold(word).split()) for word in pair)) for pair in sentence]
        words = [pair for pair in words if not any(map(is_punctuation, pair))]
        too_long += sum(not trainable(pair) for pair in words)
        sentences.append(list(filter(trainable, words)))
    if too_long:
        logger.warning(
            f"not trained on, as longer than {MAX_TOKEN_LENGTH} characters: {too_long} pairs"
        )
    return [sentence for sentence in sentences if sentence]


def _lexicon(language: str, own: str | PathLike[str] | None) -> Lexicon:
    try:
        lists = [file.fetch() for file in languages.builtin_word_lists(language)]
    except UnreachableError as error:
        lists = []
        logger.warning(f"using wordfreq alone, without the word lists for '{language}': {error}")
    if language and not (own or languages.wordfreq_version(language)):
        raise HistnormError(
            f"there is no built-in lexicon for the language '{language}'; use a code such as de "
            "or en, give a lexicon of your own, or leave the language out"
        )
    return languages.build_lexicon(language, [*lists, *([Path(own)] if own else [])])


def _estimate(
    data: TrainingData, fitted: Callable[[TrainingData, str], System], folds: int
) -> dict[str, float] | None:
    """Hold out fifths of the text, from its end, and train from scratch for each."""
    total, scored = len(tokens(data.sentences)), 0
    if total < FEWEST_FOR_ESTIMATE:
        return None
    right = dict.fromkeys(("accuracy", "lookup", "unchanged"), 0)
    for number in range(folds):
        start, stop = (total * (FOLDS - number - end) // FOLDS for end in (1, 0))
        held_out = window(data.sentences, start, stop)
        rest = replace(
            data, sentences=window(data.sentences, 0, start) + window(data.sentences, stop, total)
        )
        lookup = Lookup()
        lookup.fit(rest)
        models = fitted(rest, f"estimating accuracy, fold {number + 1}"), lookup, Identity()
        for name, model in zip(right, models, strict=True):
            rankings = model.predict(sources(held_out))
            right[name] += sum(
                r[0].word == p.target for r, p in zip(rankings, tokens(held_out), strict=True)
            )
        if (scored := scored + stop - start) >= ENOUGH_HELD_OUT:
            break
    return {"tokens": scored} | {name: count / scored for name, count in right.items()}
