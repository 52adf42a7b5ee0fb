"""A first look at a dataset, before anything is trained."""

from histnorm.benchmark.catalog import Catalog
from histnorm.benchmark.corpus import read_corpus
from histnorm.data.pairs import read_table, sources, tokens
from histnorm.errors import HistnormError
from histnorm.registry import AUXILIARY_TASKS
from histnorm.systems.base import TrainingData
from histnorm.systems.baselines import Identity, Lookup


def describe_dataset(catalog: Catalog, name: str) -> str:
    if name not in catalog.declared:
        raise HistnormError(f"unknown dataset '{name}'; choose from {', '.join(catalog.declared)}")
    if name in catalog.absent:
        return catalog.absent[name]
    dataset = catalog.datasets[name]
    train, dev = read_corpus(dataset, "train"), read_corpus(dataset, "dev")
    gold, facts = tokens(dev.sentences), {}
    facts["tokens"] = f"{len(tokens(train.sentences)):,} train, {len(gold):,} dev"
    for system in (Identity(), Lookup()):
        system.fit(TrainingData(train.sentences))
        rankings = system.predict(sources(dev.sentences))
        right = sum(r[0].word == pair.target for r, pair in zip(rankings, gold, strict=True))
        facts[type(system).__name__.lower()] = f"{100 * right / len(gold):.2f}% on dev"
    dropped = train.dropped if dataset.file else train.dropped + dev.dropped
    facts["dropped rows"] = ", ".join(f"{n:,} {why}" for why, n in dropped.items()) or "none"
    files = {task: catalog.auxiliary[name, task] for task in AUXILIARY_TASKS}
    for kind, file in (files | {"lexicon": catalog.lexicons[name]}).items():
        facts[kind] = f"{len(read_table(catalog.ready(file))):,} words" if file else "none found"
    heading = ", ".join(filter(None, (dataset.title, dataset.language)))
    return "\n".join([f"{name} ({heading})", *(f"  {k:14}{v}" for k, v in facts.items())])
