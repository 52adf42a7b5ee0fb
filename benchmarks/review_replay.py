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
from benchmarks.held_out import real_datasets
from histnorm.benchmark.catalog import Catalog
from histnorm.benchmark.slices import read_slice
from histnorm.benchmark.spec import DataSlice
from histnorm.data.pairs import Pair, Sentence, tokens, window
from histnorm.data.string_folding import fold_for_system
from histnorm.formats.rewriting import divide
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
from histnorm.review.text import Span

DECISIONS = 300
REFIT_EVERY = 25


class Replay:
    """A session on gold sentences, which are written to the project without their labels."""

    def __init__(self, sentences: list[Sentence], language: str, project: Project) -> None:
        self.language = language
        self.source = Input(project.folder / "text.txt", "words")
        lines = (word for sentence in sentences for word in [*(p.source for p in sentence), ""])
        self.source.path.write_text("\n".join(lines), encoding="utf-8")
        self.running = "\n\n".join(" ".join(pair.source for pair in s) for s in sentences)
        base = histnorm.train(language=language, unlabelled=self.running, estimate=False)
        self.learner = Learner(base)
        text, suggestions, _ = self.learner.read({"text.txt": self.source})
        self.session = Session(project, text, suggestions, "gold")
        self.gold = list(self._gold(tokens(sentences)))

    def follow_queue(self) -> Iterator[int]:
        """Yields the number of decisions after each refit."""
        session = self.session
        yield 0
        for done in range(1, DECISIONS + 1):
            ((word, why),) = fill_queue(session, 1)
            self._answer(editing.Prompt(Span.of(word), why))
            if done % REFIT_EVERY == 0:
                session.take_suggestions(
                    self.learner.relearn(list(session.index.annotations.values()))
                )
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

    def right(self) -> np.ndarray:
        return np.array(
            [fold_for_system(self.session.shown(n)) == g for n, g in enumerate(self.gold)]
        )

    def correct_in_order(self, count: int, from_scratch: bool = False) -> float:
        """The text's accuracy once its first words are corrected, and the model has learned."""
        text = self.session.text
        sentences: list[Sentence] = []
        for word in range(count):
            sentences += [[]] if not word or text.starts_sentence(word) else []
            sentences[-1].append(Pair(text.original(word), self.gold[word]))
        if from_scratch:
            model = histnorm.train(
                sentences, language=self.language, unlabelled=self.running, estimate=False
            )
            with self.source.open() as document:
                suggestions = Suggestions(
                    text, decide(model, document.passages(), self.learner.policy)
                )
        else:
            suggestions = self.learner.learn(sentences)
        rest = range(count, len(text))
        right = sum(fold_for_system(suggestions.best(word)) == self.gold[word] for word in rest)
        return (count + right) / len(text)

    def _gold(self, pairs: list[Pair]) -> Iterator[str]:
        """For each word. A token of several words shares out its label; punctuation has none."""
        text = self.session.text
        starts = [0]
        for before, pair in zip([Pair("", ""), *pairs], pairs, strict=False):
            starts.append(text.content.index(pair.source, starts[-1] + len(before.source)))
        owners = np.searchsorted(starts[1:], text.starts, "right") - 1
        for owner, group in groupby(range(len(text)), owners.__getitem__):
            words = list(group)
            source, target = pairs[owner]
            start = starts[owner + 1]
            edges = [int(edge[word]) - start for word in words for edge in (text.starts, text.ends)]
            pieces = [source[a:b] for a, b in pairwise([0, *edges, len(source)])]
            shares = [target] if pieces[1] == source else divide(target, pieces)[1::2]
            yield from (
                fold_for_system(new or old) for new, old in zip(shares, pieces[1::2], strict=True)
            )


def replayed(catalog: Catalog, dataset: str, split: str, size: int) -> pd.DataFrame:
    name = catalog.splits[dataset, split]
    catalog.ready(name)
    sentences = window(read_slice(catalog.results, DataSlice(name)), 0, size)
    rows = []
    with tempfile.TemporaryDirectory() as folder, Project(Path(folder)) as project:
        replay = Replay(sentences, catalog.datasets[dataset].language, project)
        for done in replay.follow_queue():
            right = replay.right()
            index = replay.session.index
            estimate = replay.session.estimate_rest()
            assert estimate
            shares = {"queue": right.mean(), "checked": index.checked.mean()}
            shares |= {"of_checked": right[index.checked].mean()} if done else {}
            shares |= {"rest": right[index.open].mean(), "estimate": estimate.accuracy}
            shares |= {"low": estimate.low, "high": estimate.high}
            shares |= {"confidence": replay.session.suggestions.confidence[index.open].mean()}
            rows.append({name: 100 * share for name, share in shares.items()} | {"decisions": done})
        for row in rows[:: 100 // REFIT_EVERY]:
            row["in_order"] = 100 * replay.correct_in_order(row["decisions"])
        rows[-1]["from_scratch"] = 100 * replay.correct_in_order(DECISIONS, from_scratch=True)
    return pd.DataFrame(rows).assign(dataset=dataset)


def summarize(table: pd.DataFrame) -> None:
    first, last = (table[table.decisions == n].set_index("dataset") for n in (0, DECISIONS))
    last = last.drop(columns="decisions")
    last.insert(0, "start", first.queue)
    print(pd.concat([last, last.mean().to_frame("mean").T]).round(1).to_string())
    gains = last.sub(last.start, axis=0).mean()
    ratio = gains.queue / max(gains.in_order, gains.from_scratch)
    print(f"The queue removes {ratio:.2f} times as many errors as the better way in order.")
    print(f"The estimate is within 3 points on {((last.estimate - last.rest).abs() <= 3).sum()}.")
    tried = table[table.decisions > 0]
    covered = tried.rest.between(tried.low, tried.high).mean()
    print(f"Its interval holds the true accuracy at {covered:.0%} of all refits.")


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
        whole.legend()
        rest.legend()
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
    table = pd.concat(replayed(catalog, name, options.split, options.tokens) for name in datasets)
    summarize(table)
    if options.figure:
        draw(table, options.figure)


if __name__ == "__main__":
    main()
