"""Fit the weights of what only running text shows: capitals, marks, merges and line ends.

python -m scripts.fit_cues --cache FOLDER

For each recipe, a model learns from a part of the training split. Another part goes through the
pipeline as running text, with its case and punctuation, and so does that part's modern side.
The editions' first halves show the same in texts from elsewhere.
"""

import argparse
import json
import pickle
import random
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from pathlib import Path

from histnorm.data.pairs import Pair, Sentence, tokens, window
from histnorm.data.string_folding import fold_for_system
from histnorm.files import write_bytes
from histnorm.formats.passages import Passage, Segment
from histnorm.normalizer.deciding import Policy, Question
from histnorm.normalizer.model import Normalizer, parts_of
from histnorm.normalizer.pipeline import Pipeline
from histnorm.normalizer.ready_made.building import corpus, fit_recipe
from histnorm.normalizer.ready_made.recipes import recipes
from histnorm.normalizer.training.estimating import as_running_text
from histnorm.runtime import silent
from histnorm.systems.channel import Channel
from histnorm.systems.channel.context import TextLattice
from histnorm.systems.channel.fitting import LabelledLattice, fit_context, label_lattice
from histnorm.systems.channel.model import CUE_WEIGHTS
from histnorm.systems.text import Cue, Join, Text
from scripts.edition_readers import Line, Paragraph, read_half
from scripts.editions import MODELS as EDITIONS
from scripts.editions import find_gold_words, load_model

# The corpora that have capitals and punctuation, and so many tokens to learn from.
MODELS = {
    "de-1550": 2000,
    "de-1750": 60_000,
    "en-1600": 120_000,
    "es-1700": 30_000,
    "fr-1650": 2000,
    "pt-1700": 30_000,
    "sv-1650": 2000,
}
HELD_OUT_TOKENS = 5000  # so that the editions weigh about as much
WORDS_IN_LINE = 30  # more than in a print, since each line's end costs a search
BROKEN_SHARE = 0.05  # of the lines end inside a word, without a hyphen
# What the odds would be if the noisy channel's probabilities were true.
START = {
    "as_modern": 1.0,
    "cut_short": 5.0,
    "cut_short_cost": 1.0,
    "all_capitals": 0.0,
    "all_capitals_cost": 1.0,
    **{
        f"{name}{feature}": weight
        for name in ("name", "name_or_noun")
        for feature, weight in {
            "": -2.0,
            "_cost": 0.5,
            "_verbatim_cost": -0.5,
            "_capitals": 1.0,
            "_in_use": 2.0,
            "_in_use_ratio": 0.5,
        }.items()
    },
    **{
        f"{name}{feature}": weight
        for name, bias in (("merge", 0.0), ("line_end", -4.0))
        for feature, weight in {
            "": bias,
            "_ratio": 0.3,
            "_modern_ratio": 0.7,
            "_idiom": -2.0,
        }.items()
    },
    "before_mark": 0.5,
}
PRECISION = 10.0
# The texts have too few cases of these: acronyms, and words or phrases that stay although the
# corpus always changes them.
NOT_FITTED = ("as_modern", "all_capitals", "merge_")
Targets = dict[tuple[int, int], str]


def prepare_text(model: Normalizer, sentences: list[Sentence]) -> tuple[Text, Targets]:
    passage, spans = as_running_text(sentences)
    modern = [target for _, target in tokens(sentences)]
    return prepare_passage(model, passage, zip(spans, modern, strict=True))


def prepare_edition(model: Normalizer, text: list[Paragraph]) -> tuple[Text, Targets]:
    whole = ""
    labels = []
    for line in (line for paragraph in text for line in [*paragraph, Line("", "")]):
        for start, end, modern in find_gold_words(line):
            labels.append((range(len(whole) + start, len(whole) + end), modern))
        whole += line.original + "\n"
    return prepare_passage(model, Passage([Segment(whole)]), labels)


def prepare_passage(
    model: Normalizer, passage: Passage, labels: Iterable[tuple[range, str]]
) -> tuple[Text, Targets]:
    """As the system gets it, with the target of each run of its words that has a label."""
    batch = Pipeline(model._word_forms, Policy()).prepare([passage])
    words = [item.word for item in batch.passages[0][1] if isinstance(item, Question)]
    starts = [word.start for word in words]
    ends = [word.end for word in words]
    targets = {}
    for span, target in labels:
        first = bisect_right(ends, span.start)
        stop = bisect_left(starts, span.stop)
        if first < stop and (starts[first], ends[stop - 1]) == (span.start, span.stop):
            targets[first, stop] = fold_for_system(target)
    return batch.text, targets


def break_lines(text: Text, targets: Targets) -> tuple[Text, Targets]:
    """With a line's end now and then, most often between two words."""
    chance = random.Random(0)
    broken = Text()
    new_targets = {}
    for place, (word, cues) in enumerate(zip(text.words, text.cues, strict=True)):
        start = len(broken.words)
        ends_line = place % WORDS_IN_LINE == 1 and word.isalpha()
        if ends_line and len(word) > 3 and chance.random() < 2 * BROKEN_SHARE:
            cut = chance.randrange(2, len(word) - 1)
            broken.words += [word[:cut], word[cut:]]
            broken.cues += [cues & Cue.STARTS_SENTENCE, 0]
            broken.joins.append(Join(start, start + 2, word, at_line_end=True))
        else:
            broken.words.append(word)
            broken.cues.append(cues)
            if ends_line and not cues & (Cue.STARTS_SENTENCE | Cue.CAPITAL):
                broken.joins.append(Join(start - 1, start + 1, "".join(broken.words[-2:]), True))
        if (place, place + 1) in targets:
            new_targets[start, len(broken.words)] = targets[place, place + 1]
    return broken, new_targets


def label_edition(language: str) -> list[LabelledLattice]:
    text = read_half(language, 1)
    model = load_model(language, text, labels=True)
    return [label_text(model, *prepare_edition(model, text))]


def label_corpus(name: str) -> list[LabelledLattice]:
    size = MODELS[name]
    text = corpus(recipes()[name], "train", silent)
    total = len(tokens(text))
    held_out = window(text, total - HELD_OUT_TOKENS, total)
    model = fit_recipe(recipes()[name], window(text, 0, min(size, total - HELD_OUT_TOKENS)), silent)
    modern = [[Pair(word, word) for _, target in s for word in target.split()] for s in held_out]
    texts = [
        prepare_text(model, held_out),
        prepare_text(model, window(modern, 0, HELD_OUT_TOKENS // 2)),
        break_lines(*prepare_text(model, window(held_out, 0, HELD_OUT_TOKENS // 2))),
    ]
    return [label_text(model, *text) for text in texts]


def label_text(model: Normalizer, text: Text, targets: Targets) -> LabelledLattice:
    channel = parts_of(model).system
    assert isinstance(channel, Channel)
    table = channel.analyse(text.list_types())
    lattice = TextLattice(text, table, channel.context, channel.context_weights | START)
    return label_lattice(lattice, targets)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", type=Path, required=True, help="keeps the lattices")
    folder = parser.parse_args().cache
    examples = []
    for name in [*MODELS, *EDITIONS]:
        path = folder / f"cues-{name}.pickle"
        if not path.exists():
            label = label_corpus if name in MODELS else label_edition
            write_bytes(path, pickle.dumps(label(name)))
        examples += pickle.loads(path.read_bytes())
    others = json.loads(CUE_WEIGHTS.with_name("all.json").read_bytes())["context"]
    fitted = [name for name in START if not name.startswith(NOT_FITTED)]
    weights = fit_context(examples, others | START, PRECISION, fitted)
    rounded = {name: round(weights[name], 3) for name in START}
    write_bytes(CUE_WEIGHTS, json.dumps(rounded, indent=0).encode())


if __name__ == "__main__":
    main()
