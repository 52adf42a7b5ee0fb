"""The system that all others in a report are tested against, and those tests."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from histnorm.benchmark.experiments import Experiment
from histnorm.errors import HistnormError
from histnorm.evaluation.significance import compare, holm
from histnorm.registry import REPORTS
from histnorm.reports.page import Page
from histnorm.reports.summaries import CELL

SIGNIFICANT = 0.05


def baseline_label(experiment: Experiment, metrics: pd.DataFrame, complete: bool = False) -> str:
    """The experiment's choice; else the usual one for its kind of report; else its first system.

    A system's name will do if it has one label. With `complete`, no run is still to come.
    """
    labels = list(metrics.label.unique())
    wanted = experiment.baseline
    if not wanted:
        usual = REPORTS[experiment.report].baseline
        return usual if usual in labels else labels[0]
    of_system = metrics.label[metrics.system == wanted].unique()
    if wanted not in labels and len(of_system) == 1:
        return of_system[0]
    if wanted not in labels and complete and wanted not in {b.system for b in experiment.systems}:
        raise HistnormError(f"unknown baseline '{wanted}'; choose from {', '.join(labels)}")
    return wanted


def differences(
    runs: pd.DataFrame, baseline: str, right: dict[int, np.ndarray], types: dict[Any, np.ndarray]
) -> Iterator[dict[str, Any]]:
    """Each system against the baseline, on the chunks that both have."""
    for (dataset, text), here in runs.groupby(["dataset", "text"], sort=False):
        if (dataset, text) not in types:  # no run of it is here to give the words
            continue
        base = here[here.label == baseline]
        for _, system in here[here.label != baseline].groupby(
            ["train_size", "whole", "label"], sort=False
        ):
            run = system.iloc[0]
            if pairs := _paired_cells(system, base):
                first, second = np.broadcast_arrays(
                    *([[right[int(cell)] for cell in row] for row in side] for side in pairs)
                )
                yield {
                    **run[["dataset", "text", "train_size", "whole", "split", "label"]],
                    "baseline": baseline,
                    "runs": first.shape[0] * first.shape[1],
                    **compare(first, second, types[dataset, text])._asdict(),
                }


def _paired_cells(system: pd.DataFrame, base: pd.DataFrame) -> list[np.ndarray]:
    """Both systems' cells as [chunk, seed]. One without seeds has a column that serves all."""
    run = system.iloc[0]
    if (base.system == "identity").all() and len(base):  # the same whatever it was trained on
        base = pd.DataFrame({"cell": base.cell.iloc[0], "chunk": system.chunk, "seed": 0})
    else:
        base = base[base.whole if run.whole else base.train_size == run.train_size]
    ours, theirs = (s.pivot_table("cell", "chunk", "seed", aggfunc="first") for s in (system, base))
    grids = ours.align(theirs, "inner", 0 if 1 in (ours.shape[1], theirs.shape[1]) else None)
    both = grids[0].notna().all(axis=1) & grids[1].notna().all(axis=1)
    return [grid[both].to_numpy() for grid in grids] if both.any() and grids[1].size else []


def significant_cells(rows: pd.DataFrame) -> set[tuple[Any, ...]]:
    return set(rows[holm(rows.p.to_numpy()) < SIGNIFICANT][CELL].itertuples(False, None))


def draw_significance(page: Page, rows: pd.DataFrame) -> None:
    rows = rows.assign(
        p_holm=holm(rows.p.to_numpy()), p_mcnemar_holm=holm(rows.p_mcnemar.to_numpy())
    )
    keys = [
        column for column in ("dataset", "text", "train_size", "label") if rows[column].ne("").any()
    ]
    shown = rows[[*keys, "runs", "difference", "low", "high"]]
    for name, column in (("p, bootstrap", rows.p_holm), ("p, McNemar", rows.p_mcnemar_holm)):
        shown = shown.assign(**{name: [f"{p:.3f}" if p >= 0.001 else "< 0.001" for p in column]})
    caption = (
        f"Significance: points against {rows.baseline.iloc[0]}, with 95% intervals from a paired "
        "bootstrap over word types, chunks and seeds. Both p-values are Holm-corrected over this "
        "table. McNemar's test takes tokens of one type for independent, and so overstates "
        "significance."
    )
    page.table("significance", caption, rows, shown, len(keys))
