"""A first look at a dataset, before anything is trained."""

import re

from histnorm.benchmark.catalog import Catalog
from histnorm.benchmark.corpus import read_corpus
from histnorm.data.lexicon import Lexicon
from histnorm.data.pairs import Pair, read_table, sources, tokens
from histnorm.errors import HistnormError
from histnorm.registry import AUXILIARY_TASKS
from histnorm.systems.base import TrainingData
from histnorm.systems.baselines import Identity, Lookup

LANGUAGE_CODE = re.compile(r"[a-z]{2,3}([-_]\w+)*")
PASSAGE_TOKENS = 8
SUSPECT_OVERLAP = 0.2  # formulas repeat, but not a fifth of a text
SUSPECT_LEAD = 1.15


def describe_dataset(catalog: Catalog, name: str) -> str:
    if name not in catalog.declared:
        raise HistnormError(f"unknown dataset '{name}'; choose from {', '.join(catalog.declared)}")
    if name in catalog.absent:
        return catalog.absent[name]
    catalog.require_sound(name)
    dataset = catalog.datasets[name]
    train = read_corpus(dataset, "train")
    dev = read_corpus(dataset, "dev")
    gold = tokens(dev.sentences)
    facts = {}
    facts["tokens"] = f"{len(tokens(train.sentences)):,} train, {len(gold):,} dev"
    for system in (Identity(), Lookup()):
        system.fit(TrainingData(train.sentences))
        rankings = system.predict(sources(dev.sentences))
        right = sum(r[0].word == pair.target for r, pair in zip(rankings, gold, strict=True))
        facts[type(system).__name__.lower()] = f"{100 * right / len(gold):.2f}% on dev"
    dropped = train.dropped if dataset.file else train.dropped + dev.dropped
    facts["dropped rows"] = ", ".join(f"{n:,} {why}" for why, n in dropped.items()) or "none"
    files = {
        task: catalog.auxiliary[name, task]
        for task in catalog.tasks
        if task in AUXILIARY_TASKS or catalog.auxiliary[name, task]
    }
    for kind, file in (files | {"lexicon": catalog.lexicons[name]}).items():
        facts[kind] = f"{len(read_table(catalog.ready(file))):,} words" if file else "none found"
    heading = ", ".join(filter(None, (dataset.title, dataset.language)))
    lexicon = Lexicon.read(catalog.ready(file)) if (file := catalog.lexicons[name]) else Lexicon()
    pairs = tokens(train.sentences)
    doubts = _language(dataset.language), _overlap(pairs, gold), _direction(pairs, lexicon)
    lines = [f"  {key:13} {value}" for key, value in facts.items()]
    return "\n".join([f"{name} ({heading})", *lines, *(f"  warning: {d}" for d in doubts if d)])


def _language(language: str) -> str:
    if LANGUAGE_CODE.fullmatch(language):
        return ""
    return f"'{language}' is not a language code such as de or nl, so no built-in data is found"


def _overlap(train: list[Pair], dev: list[Pair]) -> str:
    def passages(pairs: list[Pair], length: int) -> list[tuple[Pair, ...]]:
        return [tuple(pairs[start : start + length]) for start in range(len(pairs) - length + 1)]

    length = min(PASSAGE_TOKENS, len(dev))
    seen = set(passages(train, length))
    wanted = passages(dev, length)
    share = sum(passage in seen for passage in wanted) / len(wanted)
    if share < SUSPECT_OVERLAP:
        return ""
    return f"{share:.0%} of dev's passages are also in train, so its scores will be too high"


def _direction(pairs: list[Pair], lexicon: Lexicon) -> str:
    """Modern words are in the lexicon more often. Without one: they have fewer spellings."""
    changed = [pair for pair in dict.fromkeys(pairs) if pair.source != pair.target]
    known = set(lexicon.words)
    first, second = (sum(pair[side] in known for pair in changed) for side in (0, 1))
    if not first + second:
        second, first = (len(set(side)) for side in zip(*pairs, strict=True))
    if first <= SUSPECT_LEAD * second:
        return ""
    return "the first column looks more modern than the second; are they swapped? See `columns`"
