"""How many words of a modern English novel a model alters. The lexicon has not read that novel.

python -m benchmarks.modern_english
"""

from collections import Counter
from dataclasses import replace

from histnorm.data import modern, vep
from histnorm.data.downloads import DataFile
from histnorm.data.pairs import Pair, sources
from histnorm.data.spelling import system_form
from histnorm.files import read_lines
from histnorm.formats.text import paragraphs
from histnorm.normalizer.building import corpus
from histnorm.normalizer.fitting import Fitting, running_text
from histnorm.normalizer.lessons import Lessons
from histnorm.normalizer.lexicons import LexiconSources
from histnorm.normalizer.recipes import recipes
from histnorm.normalizer.repertoire import Repertoire
from histnorm.systems.base import Runtime, TrainingData

CHARACTERS = 250_000


def main() -> None:
    silent, built_in = Runtime().report, LexiconSources.built_in("en")
    novel, *others = built_in.texts
    lexicon = replace(built_in, texts=others).lexicon(silent)
    text = "\n\n".join(modern.read_paragraphs([novel.fetch()]))[:CHARACTERS]
    entries = map(vep.ENTRY.fullmatch, read_lines(DataFile.named("pinned:vep").fetch()))
    dictionary = Lessons([Pair(*entry.groups()) for entry in entries if entry], "en")
    plays = "\n\n".join(map(" ".join, sources(corpus(recipes()["en-1600"], "train", silent))))
    nothing, letters = Lessons((), "en"), TrainingData([], unlabelled=[[system_form(plays)]])
    running = running_text(paragraphs([plays]), Repertoire.of(nothing, letters, lexicon))
    for name, lessons, unlabelled in (("no labels", nothing, running), ("VEP", dictionary, [])):
        data = TrainingData(lessons.sentences, "en", [], unlabelled)
        found = Fitting(lessons, data, silent).anew("channel", lexicon).tokens(text)
        listed = {source for sentence in lessons.sentences for source, _ in sentence}
        words = [token for token in found if system_form(token.original) not in listed]
        altered = Counter(token[:2] for token in words if token.original != token.normalized)
        print(f"{name}: {altered.total() / len(words):.2%} of {len(words):,} words")
        print(" ", ", ".join(f"{old} → {new}" for (old, new), _ in altered.most_common(25)))


if __name__ == "__main__":
    main()
