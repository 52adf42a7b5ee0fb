"""A reviewer who answers from gold labels, starting with a model that has seen none.

One reviewer follows the queue. Another corrects the text from its start, and retrains.
"""

import argparse
import logging
import tempfile
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise
from pathlib import Path

import matplotlib
import numpy as np
import pandas as pd

import histnorm
from histnorm.benchmark.catalog import Catalog
from histnorm.benchmark.slices import read_slice
from histnorm.benchmark.spec import DataSlice
from histnorm.data.pairs import Pair, Sentence, sources, tokens, window
from histnorm.data.string_folding import fold_for_system
from histnorm.formats.pieces import divide
from histnorm.normalizer.model import decide
from histnorm.reports.plots import THEME, make_panels
from histnorm.review import editing
from histnorm.review.card import sample_places
from histnorm.review.inputs import Input
from histnorm.review.learner import Learner
from histnorm.review.project import Project
from histnorm.review.queue import SPOT_CHECK, fill_queue
from histnorm.review.readings import group_readings
from histnorm.review.session import Session
from histnorm.review.suggestions import Suggestions
from histnorm.review.text import WordRange
from scripts.held_out import real_datasets

DECISIONS = 300
REFIT_EVERY = 25
IN_ORDER_EVERY = 100


class Replay:
    """A session on gold sentences, which are written to the project without their labels."""

    def __init__(self, sentences: list[Sentence], language: str, project: Project) -> None:
        self.language = language
        self.source = Input(project.folder / "text.txt", "words")
        originals = sources(sentences)
        self.source.path.write_text("\n\n".join(map("\n".join, originals)), encoding="utf-8")
        self.running = "\n\n".join(map(" ".join, originals))
        base = histnorm.train(language=language, unlabelled=self.running, estimate=False)
        self.learner = Learner(base)
        text, suggestions, _ = self.learner.read({"text.txt": self.source})
        self.session = Session(project, text, suggestions, "gold")
        self.gold = list(self._share_out_labels(tokens(sentences)))

    def follow_queue(self) -> Iterator[int]:
        """Yields the number of decisions after each refit."""
        session = self.session
        yield 0
        for done in range(1, DECISIONS + 1):
            ((word, why),) = fill_queue(session, 1)
            self._answer(editing.Prompt(WordRange.of(word), why))
            if done % REFIT_EVERY == 0:
                annotations = list(session.index.annotations.values())
                session.take_suggestions(self.learner.relearn(annotations))
                yield done

    def _answer(self, prompt: editing.Prompt) -> None:
        """The reviewer sees only the lines on the card, and gives their commonest label to all
        places, unless the model's readings fit more of the lines. A spot check is for one place."""
        session = self.session
        if prompt.why == SPOT_CHECK:
            editing.decide(session, prompt, self.gold[prompt.span.first], for_all=False)
            return
        readings = group_readings(session, prompt.span)
        lines = sample_places(session, prompt.span, readings)
        label, count = Counter(self.gold[line] for line in lines).most_common(1)[0]
        as_read = sum(fold_for_system(session.shown(line)) == self.gold[line] for line in lines)
        if readings and as_read > count:
            editing.accept(session, prompt, readings.counts)
        else:
            editing.decide(session, prompt, label, for_all=True)

    def measure(self) -> dict[str, float]:
        """Percentages of words, as the page stands now."""
        session = self.session
        shown = [fold_for_system(session.shown(word)) for word in range(len(session.text))]
        is_right = np.array(shown) == np.array(self.gold)
        checked = session.index.checked
        estimate = session.estimate_rest()
        assert estimate
        shares = {
            "queue": is_right.mean(),
            "checked": checked.mean(),
            "of_checked": is_right[checked].mean() if checked.any() else np.nan,
            "rest": is_right[session.index.open].mean(),
            "estimate": estimate.accuracy,
            "low": estimate.low,
            "high": estimate.high,
            "confidence": session.suggestions.confidence[session.index.open].mean(),
        }
        return {name: 100 * share for name, share in shares.items()}

    def correct_in_order(self, count: int, from_scratch: bool = False) -> float:
        """The percentage right once the first words are corrected, and the model has learned."""
        text = self.session.text
        sentences: list[Sentence] = []
        for word in range(count):
            if not sentences or text.starts_sentence(word):
                sentences.append([])
            sentences[-1].append(Pair(text.original(word), self.gold[word]))
        if from_scratch:
            model = histnorm.train(
                sentences, language=self.language, unlabelled=self.running, estimate=False
            )
            with self.source.open() as document:
                decided = decide(model, document.passages(), self.learner.policy)
                suggestions = Suggestions(text, decided)
        else:
            suggestions = self.learner.learn(sentences)
        rest = range(count, len(text))
        right = sum(fold_for_system(suggestions.best(word)) == self.gold[word] for word in rest)
        return 100 * (count + right) / len(text)

    def _share_out_labels(self, pairs: list[Pair]) -> Iterator[str]:
        """For each word. A token of several words shares out its label; punctuation has none."""
        text = self.session.text
        starts = []
        end = 0
        for pair in pairs:
            starts.append(text.content.index(pair.source, end))
            end = starts[-1] + len(pair.source)
        token_of_word = np.searchsorted(starts, text.starts, "right") - 1
        for token, words in groupby(range(len(text)), token_of_word.__getitem__):
            source, target = pairs[token]
            edges = [0]
            for word in words:
                edges += [text.starts[word] - starts[token], text.ends[word] - starts[token]]
            # Every second piece is a word, and the others stand around them.
            pieces = [source[start:end] for start, end in pairwise([*edges, len(source)])]
            originals = pieces[1::2]
            labels = [target] if originals[0] == source else divide(target, pieces)[1::2]
            for label, original in zip(labels, originals, strict=True):
                yield fold_for_system(label or original)


def replay_dataset(catalog: Catalog, dataset: str, split: str, size: int) -> pd.DataFrame:
    """One row for each refit."""
    name = catalog.splits[dataset, split]
    catalog.ensure_prepared(name)
    sentences = window(read_slice(catalog.results, DataSlice(name)), 0, size)
    with tempfile.TemporaryDirectory() as folder, Project(Path(folder)) as project:
        replay = Replay(sentences, catalog.datasets[dataset].language, project)
        rows = {done: replay.measure() for done in replay.follow_queue()}
        for done in range(0, DECISIONS + 1, IN_ORDER_EVERY):
            rows[done]["in_order"] = replay.correct_in_order(done)
        rows[DECISIONS]["from_scratch"] = replay.correct_in_order(DECISIONS, from_scratch=True)
    return pd.DataFrame(rows.values()).assign(decisions=list(rows), dataset=dataset)


def summarize(table: pd.DataFrame) -> None:
    first = table[table.decisions == 0].set_index("dataset")
    last = table[table.decisions == DECISIONS].set_index("dataset").drop(columns="decisions")
    last.insert(0, "start", first.queue)
    print(pd.concat([last, last.mean().to_frame("mean").T]).round(1).to_string())
    gains = last.sub(last.start, axis=0).mean()
    ratio = gains.queue / max(gains.in_order, gains.from_scratch)
    print(f"The queue removes {ratio:.2f} times as many errors as the better way in order.")
    print(f"The estimate is within 3 points on {((last.estimate - last.rest).abs() <= 3).sum()}.")
    tried = table[table.decisions > 0]
    covered = tried.rest.between(tried.low, tried.high).mean()
    print(f"Its interval holds the true accuracy at {covered:.0%} of all refits.")
    excess = (tried.confidence - tried.rest).mean()
    print(f"After a refit, the model's mean confidence is {excess:+.1f} points from the truth.")


def draw(table: pd.DataFrame, path: Path) -> None:
    mean = table.drop(columns="dataset").groupby("decisions").mean()
    with matplotlib.rc_context(THEME):
        figure, (whole, rest) = make_panels(2, height=1.9)
        whole.plot(mean.queue, "o-", color="#1d4a86", label="following the queue")
        whole.plot(mean.in_order.dropna(), "s--", color="#777", label="correcting from the start")
        whole.set(title="The whole text", xlabel="Decisions", ylabel="Word accuracy (%)")
        rest.plot(mean.rest, "o-", color="#1d4a86", label="true")
        rest.plot(mean.estimate, "^--", color="#b5651d", label="the page's estimate")
        rest.plot(mean.confidence, ":", color="#777", label="the model's mean confidence")
        rest.set(title="The unchecked words", xlabel="Decisions")
        rest.set_ylim(bottom=mean.estimate.min() - 2.5)  # room for the legend
        whole.legend()
        rest.legend(loc="lower right")
        figure.savefig(path, dpi=150)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("datasets", nargs="*", help="by default, the papers' that are at hand")
    parser.add_argument("--results", type=Path, default=Path("results"))
    parser.add_argument("--split", choices=("dev", "train"), default="dev", help="tune on train")
    parser.add_argument("--tokens", type=int, default=6000)
    parser.add_argument("--figure", type=Path)
    options = parser.parse_args()
    logging.getLogger("histnorm").setLevel(logging.ERROR)
    catalog = Catalog(options.results)
    datasets = options.datasets or real_datasets(catalog, supplementary=False)
    table = pd.concat(
        replay_dataset(catalog, name, options.split, options.tokens) for name in datasets
    )
    summarize(table)
    if options.figure:
        draw(table, options.figure)


if __name__ == "__main__":
    main()
