"""A first look at a dataset, before anything is trained."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import combinations, islice

import wordfreq

from histnorm.benchmark.catalog import Catalog
from histnorm.benchmark.corpus import Corpus, read_corpus
from histnorm.data.languages import WORDFREQ_ALIASES
from histnorm.data.lexicon import Lexicon
from histnorm.data.pairs import Pair, sources, tokens
from histnorm.data.parquet import load_lexicon, read_table
from histnorm.errors import HistnormError
from histnorm.registry import AUXILIARY_TASKS
from histnorm.systems.base import TrainingData
from histnorm.systems.baselines import Identity, Lookup

LANGUAGE_CODE = re.compile(r"[a-z]{2,3}([-_]\w+)*")
PASSAGE_TOKENS = 8
SUSPECT_OVERLAP = 0.2  # formulas repeat, but not a fifth of a text
SUSPECT_LEAD = 1.15
COMMON_WORDS = 1000  # of a language; they make up half of a text or more
LEAST_COMMON_SHARE = 0.25  # with fewer, it is a list of words, or a language that wordfreq lacks
SAMPLED_PARAGRAPHS = 2000


def describe_dataset(catalog: Catalog, name: str) -> str:
    if name not in catalog.declared:
        raise HistnormError(f"unknown dataset '{name}'; choose from {', '.join(catalog.declared)}")
    if name in catalog.absent:
        return catalog.absent[name]
    catalog.require_readable(name)
    dataset = catalog.datasets[name]
    splits = {split: read_corpus(dataset, split) for split in ("train", "dev")}
    warnings = []
    if catalog.splits[name, "test"]:
        try:
            splits["test"] = read_corpus(dataset, "test")
        except HistnormError as error:  # nothing on dev needs it
            warnings.append(f"the test split cannot be read: {error}")
    elif dataset.test:
        warnings.append(catalog.explain_absent_test(name))
    warnings += _find_warnings(catalog, name, splits)
    heading = ", ".join(filter(None, (dataset.title, dataset.language)))
    lines = [f"{name} ({heading})"]
    lines += [f"  {key:13} {value}" for key, value in _gather_facts(catalog, name, splits).items()]
    lines += [f"  warning: {warning}" for warning in warnings if warning]
    return "\n".join(lines)


def _gather_facts(catalog: Catalog, name: str, splits: dict[str, Corpus]) -> dict[str, str]:
    train = splits["train"]
    dev = splits["dev"]
    sizes = [f"{len(tokens(corpus.sentences)):,} {split}" for split, corpus in splits.items()]
    facts = {"tokens": ", ".join(sizes)}
    gold = tokens(dev.sentences)
    for system in (Identity(), Lookup()):
        system.fit(TrainingData(train.sentences))
        rankings = system.predict(sources(dev.sentences))
        right = sum(r[0].word == pair.target for r, pair in zip(rankings, gold, strict=True))
        facts[type(system).__name__.lower()] = f"{100 * right / len(gold):.2f}% on dev"
    dropped = train.dropped if catalog.datasets[name].file else train.dropped + dev.dropped
    facts["dropped rows"] = ", ".join(f"{n:,} {why}" for why, n in dropped.items()) or "none"
    files = {
        task: catalog.auxiliary[name, task]
        for task in catalog.tasks
        if task in AUXILIARY_TASKS or catalog.auxiliary[name, task]
    }
    for kind, file in (files | {"lexicon": catalog.lexicons[name]}).items():
        facts[kind] = (
            f"{len(read_table(catalog.ensure_prepared(file))):,} words" if file else "none found"
        )
    return facts


def _find_warnings(catalog: Catalog, name: str, splits: dict[str, Corpus]) -> Iterator[str]:
    """Each is empty if there is nothing to say."""
    language = catalog.datasets[name].language
    if not LANGUAGE_CODE.fullmatch(language):
        yield f"'{language}' is not a language code such as de or nl, so no built-in data is found"
    pairs = {split: tokens(corpus.sentences) for split, corpus in splits.items()}
    for earlier, later in combinations(pairs, 2):
        share = _measure_overlap(pairs[earlier], pairs[later])
        if share >= SUSPECT_OVERLAP:
            yield (
                f"{share:.0%} of {later}'s passages are also in {earlier}, so its scores will be "
                "too high"
            )
    file = catalog.lexicons[name]
    lexicon = load_lexicon(catalog.ensure_prepared(file)) if file else Lexicon()
    if _looks_swapped(pairs["train"], lexicon):
        yield "the first column looks more modern than the second; are they swapped? See `columns`"
    for split, own in pairs.items():
        yield _check_language(split, (pair.target for pair in own), language)
    if catalog.has_local_modern_text(name):
        paragraphs = read_table(catalog.ensure_prepared(catalog.modern_texts[name]))["source"]
        sample = " ".join(paragraphs[:SAMPLED_PARAGRAPHS].to_pylist())
        yield _check_language("the modern text", re.findall(r"\w+", sample), language)


def _measure_overlap(earlier: list[Pair], later: list[Pair]) -> float:
    length = min(PASSAGE_TOKENS, len(later))

    def passages(pairs: list[Pair]) -> list[tuple[Pair, ...]]:
        return [tuple(pairs[start : start + length]) for start in range(len(pairs) - length + 1)]

    seen = set(passages(earlier))
    wanted = passages(later)
    return sum(passage in seen for passage in wanted) / len(wanted)


def _looks_swapped(pairs: list[Pair], lexicon: Lexicon) -> bool:
    """Modern words are in the lexicon more often. Without one: they have fewer spellings."""
    changed = [pair for pair in dict.fromkeys(pairs) if pair.source != pair.target]
    known = set(lexicon.words)
    known_sources = sum(pair.source in known for pair in changed)
    known_targets = sum(pair.target in known for pair in changed)
    if known_sources or known_targets:
        return known_sources > SUSPECT_LEAD * known_targets
    return len({pair.target for pair in pairs}) > SUSPECT_LEAD * len({p.source for p in pairs})


def _check_language(what: str, words: Iterable[str], language: str) -> str:
    """A text has more of its own language's common words than of any other's."""
    common = _read_common_words()
    declared = WORDFREQ_ALIASES.get(language, language)
    counts = Counter(word.casefold() for word in words)
    if declared not in common or not counts:
        return ""
    shares = {code: sum(counts[w] for w in own) / counts.total() for code, own in common.items()}
    best = max(shares, key=shares.__getitem__)
    if shares[best] < max(LEAST_COMMON_SHARE, SUSPECT_LEAD * shares[declared]):
        return ""
    return (
        f"{what} seems to be in another language: {shares[best]:.0%} of its words are common in "
        f"'{best}', but only {shares[declared]:.0%} in '{language}'"
    )


@cache
def _read_common_words() -> dict[str, list[str]]:
    common = {}
    for language, path in wordfreq.available_languages("small").items():
        by_frequency = (word for bucket in wordfreq.read_cBpack(path) for word in bucket)
        common[language] = list(islice(by_frequency, COMMON_WORDS))
    return common
