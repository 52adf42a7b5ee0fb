"""Paired tests between the systems of a report, and their tables."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from histnorm.benchmark.experiments import Experiment
from histnorm.benchmark.labels import find_labels
from histnorm.evaluation.significance import compare, holm
from histnorm.registry import REPORTS
from histnorm.reports.claims import format_interval
from histnorm.reports.page import ReportPage, cell_key

SIGNIFICANT = 0.05
METHOD = "95% intervals from a paired bootstrap over word types, chunks and seeds"


def baseline_label(experiment: Experiment, metrics: pd.DataFrame) -> str:
    """The experiment's choice; else the usual one for its kind of report; else its first system."""
    if experiment.baseline:
        found = find_labels(experiment.baseline, metrics)
        return found[0] if len(found) == 1 else experiment.baseline
    usual = REPORTS[experiment.report].baseline
    return usual if (metrics.label == usual).any() else metrics.label.iloc[0]


@dataclass(frozen=True)
class PairedTests:
    """`right` has the outcomes of each of the `runs`, by the number in its column `cell`."""

    runs: pd.DataFrame
    right: dict[int, np.ndarray]
    word_numbers: dict[Any, np.ndarray]  # by dataset and text

    def between(self, labels: Sequence[str], baselines: Sequence[str]) -> pd.DataFrame:
        """Each system against each baseline, at each size, on the chunks that both have."""
        return pd.DataFrame(row for name in baselines for row in self._test_against(labels, name))

    def _test_against(self, labels: Sequence[str], baseline: str) -> Iterator[dict[str, Any]]:
        for text, here in self.runs.groupby(["dataset", "text"], sort=False):
            base = here[here.label == baseline]
            others = here[here.label.isin(labels) & (here.label != baseline)]
            for _, system in others.groupby(["train_size", "whole", "label"], sort=False):
                sides = _pair_cells(system, base)
                if not sides:
                    continue
                ours, theirs = np.broadcast_arrays(*map(self._stack_outcomes, sides))
                run = system.iloc[0]
                yield {
                    **run[["dataset", "text", "train_size", "whole", "split", "label"]],
                    "baseline": baseline,
                    "runs": ours.shape[0] * ours.shape[1],
                    **compare(ours, theirs, self.word_numbers[text])._asdict(),
                }

    def _stack_outcomes(self, cells: np.ndarray) -> np.ndarray:
        """[chunks, seeds, tokens]"""
        return np.array([[self.right[int(cell)] for cell in row] for row in cells])


def _pair_cells(system: pd.DataFrame, base: pd.DataFrame) -> list[np.ndarray]:
    """Both systems' cells as [chunk, seed]. One without seeds has a column that serves all."""
    run = system.iloc[0]
    if len(base) and (base.system == "identity").all():  # the same whatever it was trained on
        base = pd.DataFrame({"cell": base.cell.iloc[0], "chunk": system.chunk, "seed": 0})
    else:
        base = base[base.whole if run.whole else base.train_size == run.train_size]
    if base.empty:
        return []
    ours, theirs = (s.pivot_table("cell", "chunk", "seed", aggfunc="first") for s in (system, base))
    one_is_unseeded = 1 in (ours.shape[1], theirs.shape[1])
    ours, theirs = ours.align(theirs, "inner", axis=0 if one_is_unseeded else None)
    in_both = ours.notna().all(axis=1) & theirs.notna().all(axis=1)
    if not (in_both.any() and theirs.size):
        return []
    return [ours[in_both].to_numpy(), theirs[in_both].to_numpy()]


def find_differing_cells(tests: pd.DataFrame) -> dict[tuple[Any, ...], bool]:
    """For each cell that was tested against the baseline, whether it differs."""
    differs = holm(tests.p.to_numpy()) < SIGNIFICANT
    return dict(zip(map(cell_key, tests.to_dict("records")), differs.tolist(), strict=True))


def draw_significance(page: ReportPage, tests: pd.DataFrame) -> None:
    _draw_tests(page, "significance", f"Significance: points against {page.baseline}", tests, [])


def draw_paired(page: ReportPage, tests: pd.DataFrame) -> None:
    """The user's systems against each of the others: over all datasets, and then on each."""
    differs = holm(tests.p.to_numpy()) < SIGNIFICANT
    rows = tests.assign(
        squared_below=(tests.difference - tests.low) ** 2,
        squared_above=(tests.high - tests.difference) ** 2,
        ahead=differs & (tests.difference > 0),
        behind=differs & (tests.difference < 0),
    )
    keys = ["label", "train_size", "baseline"]
    groups = rows.groupby(keys, sort=False)
    means = groups.agg(
        datasets=("difference", "size"),
        difference=("difference", "mean"),
        ahead=("ahead", "sum"),
        behind=("behind", "sum"),
    )
    # The datasets are independent, so their errors add as squares.
    means["low"] = means.difference - np.sqrt(groups.squared_below.sum()) / means.datasets
    means["high"] = means.difference + np.sqrt(groups.squared_above.sum()) / means.datasets
    means = means.reset_index().sort_values(keys[:2], kind="stable")
    shown = means[[*keys, "datasets", "ahead", "behind"]].assign(
        points=list(map(format_interval, means.difference, means.low, means.high))
    )
    caption = (
        f"Your systems against each of the others: the mean lead in points, with {METHOD}. Ahead "
        "and behind count the datasets with a significant difference (p < 0.05, Holm-corrected)."
    )
    page.add_table("paired", caption, means, shown, keys=3, printed=True)
    _draw_tests(page, "paired_by_dataset", "The same on each dataset", tests, ["baseline"])


def _draw_tests(
    page: ReportPage, name: str, title: str, tests: pd.DataFrame, more: list[str]
) -> None:
    rows = tests.assign(
        p_holm=holm(tests.p.to_numpy()), p_mcnemar_holm=holm(tests.p_mcnemar.to_numpy())
    )
    keys = [c for c in ("dataset", "text", "train_size", "label", *more) if rows[c].ne("").any()]
    shown = rows[[*keys, "runs", "difference", "low", "high"]]
    for heading, column in (("p, bootstrap", rows.p_holm), ("p, McNemar", rows.p_mcnemar_holm)):
        shown = shown.assign(**{heading: [f"{p:.3f}" if p >= 0.001 else "< 0.001" for p in column]})
    caption = (
        f"{title}, with {METHOD}. Both p-values are Holm-corrected over this table, and the "
        "intervals are not. McNemar's test takes tokens of one type for independent, and so "
        "overstates significance."
    )
    page.add_table(name, caption, rows, shown, len(keys))
