"""Fit the channel's initial weights on held-out passages of the training splits.

python -m scripts.fit_channel --cache FOLDER

The self-trained cells use the weights as they are, so run it twice after a change of features.
"""

import argparse
import json
import pickle
import random
from collections import Counter
from dataclasses import asdict, replace
from functools import cache
from itertools import compress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from histnorm.benchmark.catalog import Catalog
from histnorm.data.bigrams import VIEWS, Bigrams
from histnorm.data.lexicon import Lexicon, Usage
from histnorm.data.modern import NOT_IN_USE
from histnorm.data.pairs import Pair, Sentence, sources, tokens
from histnorm.data.string_folding import fold_case
from histnorm.files import write_bytes
from histnorm.normalizer.training.lexicons import LexiconSources
from histnorm.runtime import silent
from histnorm.systems.base import TrainingData
from histnorm.systems.channel import Channel, ChannelSettings, fitting
from histnorm.systems.channel.candidates import plain
from histnorm.systems.channel.features import JOINT_COSTS
from histnorm.systems.channel.fitting import HeldOut
from histnorm.systems.channel.model import INITIAL_WEIGHTS
from histnorm.systems.channel.ranker import LabelledWords, Ranker
from scripts.abbreviations import read_half
from scripts.held_out import real_datasets, training_split, trial
from scripts.network import fit_network


class Cell(NamedTuple):
    """One situation that a user may be in."""

    size: int  # of the labelled text
    chunk: int
    resources: str = "modern text"  # see `lexicon_with`
    unlabelled: str = ""  # "rest" of the training split, or the held-out text "itself"
    lore: bool = True
    only_changes: bool = False  # the pairs are a dictionary of changed words
    elsewhere: bool = False  # the held-out text is of another corpus, where the language has one
    nearly_modern: bool = False
    for_context: bool = False


CELLS = [
    Cell(0, 0),
    Cell(0, 1, unlabelled="rest", for_context=True),
    Cell(0, 2, unlabelled="itself"),
    Cell(0, 5, unlabelled="rest", nearly_modern=True, for_context=True),
    Cell(100, 3, for_context=True),
    Cell(100, 8),
    Cell(1000, 2, for_context=True),
    Cell(1000, 6, unlabelled="itself"),
    Cell(400, 1, only_changes=True),
    Cell(6000, 4),
    Cell(50_000, 0, for_context=True),
    Cell(30_000, 0, elsewhere=True),
    Cell(0, 3, "full forms", "itself"),
    Cell(0, 4, "no frequencies", "itself", lore=False),
    Cell(300, 5, "word lists", lore=False),
    Cell(500, 7, "nothing", lore=False),
    Cell(30, 9, "nothing", lore=False),
]
OTHER_CORPUS = {"de_a": "de_r", "de_r": "de_dta", "de_dta": "de_r", "sl_b": "sl_g", "sl_g": "sl_b"}
MISS_FEATURES = (
    "bias share channel joint prior word in_lexicon listed full_form in_text seen_target by_lore "
    "pair_count source_count unchanged relative_distance length labels valid_share has_lexicon "
    "has_text"
).split()
CONTEXT_START = {
    **dict.fromkeys(("score", "latin_run", "latin_short_run"), 1.0),
    **dict.fromkeys(("latin", "unchanged", "fewer_changes"), 0.0),
    **dict.fromkeys(("among_modern", "word_among_modern", "hand", "hand_unchanged"), 0.0),
    **{prefix + view: 0.0 for prefix in ("", "modern_") for view in VIEWS},
}
MODERNIZED_SHARE = 0.85  # of the distinct words, in a text that is nearly modern
QUOTATIONS = 4  # Latin ones, that are put into a held-out text
CONTEXT_PRECISION = 20.0


class Described(NamedTuple):
    """A cell's held-out text, the same in modern spelling or with Latin, and invented words."""

    cell: Cell
    language: str
    real: HeldOut
    modern: HeldOut | None
    invented: list[LabelledWords]


@cache
def full_lexicon(language: str) -> Lexicon:
    return LexiconSources.built_in(language).lexicon(silent)


def lexicon_with(language: str, resources: str) -> Lexicon:
    """What a language with fewer resources would have."""
    full = full_lexicon(language)
    assert full.usage
    if resources in ("modern text", "nothing"):
        return full if resources == "modern text" else Lexicon()
    is_form = full.usage.lemma_frequencies > 0
    kept = {
        "word lists": (full.frequencies > 0) | full.listed,
        "full forms": (full.frequencies > 0) | is_form,
        "no frequencies": is_form,
    }[resources]
    words = list(compress(full.words, kept))
    if resources == "word lists":
        return Lexicon(words, full.frequencies[kept], full.listed[kept])
    counted = resources == "full forms"
    usage = Usage(
        counts=np.zeros(len(words), np.uint32),
        lemma_frequencies=np.maximum(full.usage.lemma_frequencies * counted, NOT_IN_USE * is_form)[
            kept
        ],
        capitals=np.full(len(words), np.nan),
        bigrams=Bigrams(),
        latin=np.zeros(0, np.uint32),
        neighbours=np.zeros((len(words), 3)),
        capital_after_comma=0.0,
    )
    return Lexicon(words, full.frequencies[kept] * counted, np.zeros(len(words), bool), usage)


def modernize_most(corpus: list[Sentence]) -> list[Sentence]:
    """As in a text of 1900, most words have today's spelling wherever they stand."""

    @cache
    def is_modern(word: str) -> bool:
        return random.Random(word).random() < MODERNIZED_SHARE

    return [[Pair(p.target, p.target) if is_modern(p.source) else p for p in s] for s in corpus]


@cache
def read_latin() -> list[str]:
    """Of a print that the lexicons have not read."""
    words = (fold_case(expansion) for _, expansion in tokens(read_half("la", 1)))
    return [plain(word) for word in words if word.isalpha()]


def quote_latin(text: list[Sentence], seed: int) -> list[Sentence]:
    """Some of the text's words, with Latin between them that must stay."""
    chance = random.Random(seed + len(text))
    pairs = tokens(text)
    sentences = []
    for _ in range(QUOTATIONS):
        start = chance.randrange(len(read_latin()))
        quotation = [
            Pair(word, word) for word in read_latin()[start : start + chance.randint(3, 12)]
        ]
        at = chance.randrange(len(pairs) - 10)
        sentences.append([*pairs[at : at + 5], *quotation, *pairs[at + 5 : at + 10]])
    return sentences


def describe_cell(
    cell: Cell, language: str, corpus: list[Sentence], other_corpus: list[Sentence]
) -> Described:
    corpus = modernize_most(corpus) if cell.nearly_modern else corpus
    _, train, held_out, rest = trial(corpus, cell.size, cell.chunk)
    if cell.elsewhere:
        held_out = trial(other_corpus, cell.size, cell.chunk).held_out
    if cell.only_changes:
        train = [[pair for pair in Counter(tokens(train)) if pair.source != pair.target]]
    unlabelled = {"": [], "rest": rest, "itself": held_out}[cell.unlabelled]
    settings = ChannelSettings(self_training_rounds=1 if cell.nearly_modern else 2, lore=cell.lore)
    channel = Channel(settings, lexicon_with(language, cell.resources))
    channel.count(TrainingData(train, language, unlabelled=sources(unlabelled)))
    context = replace(channel.context, lexicon=Lexicon())  # which is too large to cache
    modernized = [] if cell.nearly_modern else fitting.modernize(held_out)
    for_context = [*modernized, *quote_latin(held_out, cell.chunk)] if cell.for_context else []
    described = Described(
        cell,
        language,
        fitting.hold_out(channel.proposer, context, held_out),
        fitting.hold_out(channel.proposer, context, for_context) if for_context else None,
        fitting.invent_words(channel.proposer, len(tokens(held_out)) + cell.chunk),
    )
    for words in (described.real.words, *described.invented):
        features = words.proposals.features
        features.update({name: values.astype(np.float32) for name, values in features.items()})
    return described


def describe_dataset(
    catalog: Catalog, dataset: str, cells: list[Cell], folder: Path
) -> list[Described]:
    corpus = cache(lambda name: training_split(catalog, name) if name else [])
    language = catalog.datasets[dataset].language
    found = []
    for cell in (cell for cell in cells if dataset in OTHER_CORPUS or not cell.elsewhere):
        path = folder / f"{dataset}-{cell.size}-{cell.chunk}.pickle"
        if not path.exists():
            other = corpus(OTHER_CORPUS.get(dataset, "") if cell.elsewhere else "")
            write_bytes(path, pickle.dumps(describe_cell(cell, language, corpus(dataset), other)))
        found.append(pickle.loads(path.read_bytes()))
    return found


def fit_weights(cells: list[Described]) -> dict[str, Any]:
    real = [cell.real.words for cell in cells]
    names = [name for name in real[0].proposals.features if name not in JOINT_COSTS]
    word, hidden = fit_network([*real, *(w for cell in cells for w in cell.invented)], names)
    ranker = Ranker(word, dict.fromkeys(MISS_FEATURES, 0.0), hidden).fit_miss(real, 1)
    examples = []
    for cell in (cell for cell in cells if cell.modern):
        for part in filter(None, (cell.real, cell.modern)):
            context = replace(part.context, lexicon=full_lexicon(cell.language))
            examples.append(
                fitting.label_fold(part._replace(context=context), ranker, CONTEXT_START)
            )
    return asdict(ranker) | {
        "context": fitting.fit_context(examples, CONTEXT_START, CONTEXT_PRECISION)
    }


def save_weights(name: str, weights: dict[str, Any]) -> None:
    rounded = json.loads(json.dumps(weights), parse_float=lambda text: round(float(text), 4))
    write_bytes(
        INITIAL_WEIGHTS / f"{name}.json", json.dumps(rounded, separators=(",", ":")).encode()
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", type=Path, required=True, help="keeps the cells' features")
    parser.add_argument("--results", type=Path, default=Path("results"))
    parser.add_argument("--only", nargs="+", help="such as all, or without-de")
    arguments = parser.parse_args()
    catalog = Catalog(arguments.results)
    cells = [
        cell
        for dataset in real_datasets(catalog, supplementary=True)
        for cell in describe_dataset(catalog, dataset, CELLS, arguments.cache)
    ]
    languages = sorted({cell.language for cell in cells})
    for name in arguments.only or ["all", *(f"without-{language}" for language in languages)]:
        save_weights(name, fit_weights([c for c in cells if name != f"without-{c.language}"]))


if __name__ == "__main__":
    main()
