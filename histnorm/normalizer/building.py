"""Building a ready-made model from its recipe."""

import re
from collections import Counter
from itertools import compress
from typing import TYPE_CHECKING

from histnorm.data import vep
from histnorm.data.corpora import READERS
from histnorm.data.downloads import DataFile
from histnorm.data.languages import pinned_group
from histnorm.data.lexicon import Lexicon
from histnorm.data.pair_tables import read_pair_table, split_into_words
from histnorm.data.pairs import Pair, Sentence, tokens
from histnorm.data.sheets import Sheet
from histnorm.files import Source
from histnorm.normalizer.fitting import Fitting
from histnorm.normalizer.lessons import Lessons
from histnorm.normalizer.lexicons import LexiconSources
from histnorm.normalizer.model import Normalizer
from histnorm.normalizer.progress import fetched
from histnorm.runtime import Report
from histnorm.systems.base import Task, TrainingData
from histnorm.systems.channel import DICTIONARY

if TYPE_CHECKING:
    from histnorm.normalizer.recipes import Recipe

# A change that is made so seldom, to a word that modern text has so often, is taken for a slip.
SELDOM, IN_USE = 2, 10
MOSTLY = 0.9


def built(recipe: "Recipe", report: Report) -> Normalizer:
    text, language = corpus(recipe, "train", report), recipe.language
    lexicon = LexiconSources.built_in(language).lexicon(report)
    report("reading the pairs")
    text = _without_slips(text, lexicon) if recipe.automatic_labels else text
    lessons = Lessons(text, language, known="" if _always_has_long_s(text) else "ſ")
    lessons.unifies_apostrophes = False  # punctuation stays as the user has it
    data = TrainingData(lessons.sentences, language)
    if recipe.dictionary:
        taught = {*recipe.kept, *(source for source, _ in tokens(lessons.sentences))}
        entries = vep.british_spellings(DataFile.named(recipe.dictionary).fetch(), lexicon)
        data.auxiliary.append(
            Task(DICTIONARY, language, [p for p in entries if p[0] not in taught])
        )
    return Fitting(lessons, data, report, capitals=recipe.capitals).anew("channel", lexicon)


def corpus(recipe: "Recipe", split: str, report: Report) -> list[Sentence]:
    """With its case and punctuation, in the recipe's conventions."""
    files = [file for name in recipe.files for file in pinned_group(f"{name}.{split}")]
    sentences, kept = [], set(recipe.kept)
    for path in fetched(files, "the corpus", report):
        if recipe.format in READERS:
            sentences += READERS[recipe.format](path)
            continue
        with Source(path) as source:
            table = read_pair_table(Sheet(source), drop_malformed=True)
        sentences += (
            split_into_words(table) if recipe.format == "sentences" else table
        ).sentences()
    return [[Pair(p[0], p[0]) if p[0].lower() in kept else p for p in s] for s in sentences]


def _always_has_long_s(text: list[Sentence]) -> bool:
    """Then a transcription with s in its place would be strange, unless the two are made one."""
    words = " ".join(source for source, _ in tokens(text))
    return words.count("ſ") > MOSTLY * len(re.findall(r"[sſ]\w", words))


def _without_slips(text: list[Sentence], lexicon: Lexicon) -> list[Sentence]:
    """Such as robe → rob and tea → ten, which would hold for every robe and all tea."""
    assert lexicon.usage
    counts = Counter((source.lower(), target.lower()) for source, target in tokens(text))
    rare = [pair for pair, count in counts.items() if count <= SELDOM and pair[0] != pair[1]]
    index = lexicon.find(source for source, _ in rare)
    in_use = (index >= 0) & (lexicon.usage.counts[index] >= IN_USE)
    slips = set(compress(rare, in_use))
    return [[p for p in s if (p.source.lower(), p.target.lower()) not in slips] for s in text]
