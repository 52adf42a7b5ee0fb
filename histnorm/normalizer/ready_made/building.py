"""Building the models that have a name."""

import re

from histnorm.data import vep
from histnorm.data.abbreviations import Abbreviations
from histnorm.data.corpora import READERS
from histnorm.data.downloads import DataFile
from histnorm.data.languages import pinned_group
from histnorm.data.lore import Lore
from histnorm.data.pair_tables import read_pair_table, split_into_words
from histnorm.data.pairs import Pair, Sentence, tokens
from histnorm.data.sheets import Sheet
from histnorm.files import InputFile
from histnorm.normalizer.model import Normalizer
from histnorm.normalizer.progress import download
from histnorm.normalizer.ready_made.recipes import Recipe
from histnorm.normalizer.training.fitting import Trainer
from histnorm.normalizer.training.lexicons import LexiconSources
from histnorm.normalizer.training.pairs import TrainingPairs
from histnorm.runtime import Report
from histnorm.systems.base import Task, TrainingData
from histnorm.systems.channel import DICTIONARY
from histnorm.systems.channel.language import learn_language


def build_language_model(language: str, report: Report) -> Normalizer:
    lexicon, caveat = LexiconSources.built_in(language).best_lexicon(report)
    trainer = Trainer(TrainingPairs((), language), TrainingData([], language), report)
    return trainer.train("channel", lexicon, caveat)


def build_recipe(recipe: Recipe, report: Report) -> Normalizer:
    text = corpus(recipe, "train", report)
    return fit_recipe(recipe, text, report)


def fit_recipe(recipe: Recipe, text: list[Sentence], report: Report) -> Normalizer:
    language = recipe.language
    lexicon = LexiconSources.built_in(language).lexicon(report)
    report("reading the pairs")
    # Where a corpus leaves an abbreviation as it is, the model is still to write it out.
    signs = Abbreviations(Lore.of(language), learn_language(lexicon, True).alphabet)
    abbreviated = {t for t in {t for _, t in tokens(text)} if signs.has_foreign_sign(t.lower())}
    text = [[pair for pair in sentence if pair.target not in abbreviated] for sentence in text]
    pairs = TrainingPairs(text, language, "" if _always_has_long_s(text) else "ſ")
    pairs.unifies_apostrophes = False  # punctuation stays as the user has it
    pairs.apostrophe = "'"  # and one that is added is the plain one, whatever the corpus has
    data = TrainingData(pairs.sentences, language)
    if recipe.dictionary:
        seen = {*recipe.kept, *(source for source, _ in tokens(pairs.sentences))}
        entries = vep.read_british_spellings(DataFile.named(recipe.dictionary).fetch(), lexicon)
        data.auxiliary.append(Task(DICTIONARY, language, [p for p in entries if p[0] not in seen]))
    return Trainer(pairs, data, report, capitals=recipe.capitals).train("channel", lexicon)


def corpus(recipe: Recipe, split: str, report: Report) -> list[Sentence]:
    """With its case and punctuation, in the recipe's conventions."""
    files = [file for name in recipe.files for file in pinned_group(f"{name}.{split}")]
    kept = set(recipe.kept)
    sentences = []
    for path in download(files, "the corpus", report):
        if recipe.format in READERS:
            sentences += READERS[recipe.format](path)
            continue
        with InputFile(path) as source:
            table = read_pair_table(Sheet(source), drop_malformed=True)
        sentences += (
            split_into_words(table) if recipe.format == "sentences" else table
        ).sentences()
    return [[Pair(p[0], p[0]) if p[0].lower() in kept else p for p in s] for s in sentences]


def _always_has_long_s(text: list[Sentence]) -> bool:
    """Then a transcription with s in its place would be strange, unless the two are made one."""
    words = " ".join(source for source, _ in tokens(text))
    return words.count("ſ") > 9 * len(re.findall(r"s\w", words))
