"""From the runs' prediction files to the few tables that a report is drawn from."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from histnorm.benchmark.catalog import MODERN
from histnorm.benchmark.grid import Grid
from histnorm.benchmark.spec import EXTERNAL, Evaluation, Run, predictions_file
from histnorm.data.pairs import read_table
from histnorm.errors import HistnormError
from histnorm.evaluation.error_analysis import error_counts
from histnorm.evaluation.metrics import score
from histnorm.files import read_bytes
from histnorm.registry import AUXILIARY_TASKS, REPORTS
from histnorm.reports.baseline import baseline_label, differences
from histnorm.reports.errors import word_tables
from histnorm.reports.kind import Cell, Tables
from histnorm.reports.labels import with_labels

EVALUATION = ["run_id", "dataset", "split", "decoding"]  # the columns that identify one


class Measurement(NamedTuple):
    """One evaluation: a row of metrics for each subset, and which tokens are right, if known."""

    rows: list[dict[str, Any]]
    right: np.ndarray | None


Earlier = Mapping[tuple[str, ...], Measurement]


def key_of(run: Run, evaluation: Evaluation) -> tuple[str, ...]:
    return run.id, evaluation.dataset, evaluation.split, evaluation.decoding


def collect(grid: Grid, results: Path, earlier: Earlier | None = None) -> Tables:
    """`earlier` stands in for runs whose folders are not here.

    `branches` is like `metrics`, for words sent through an auxiliary task's own branch.
    """
    cells = list(grid.cells.values())
    described = describe_all(grid)
    rows = []
    missing = []
    right = {}
    types = {}
    for number, (run, evaluation) in enumerate(cells):
        if (path := results / predictions_file(run, evaluation)).exists():
            table = read_table(path)
            found: Measurement | None = _measure(run, table, results)
            words = np.array(table["source"].to_pylist(), object)
            types[evaluation.dataset, evaluation.source.text] = pd.factorize(words)[0]
        else:
            found = (earlier or {}).get(key_of(run, evaluation))
        if found is None:
            missing.append(described[number])
            continue
        rows += [row | described[number] | {"cell": number} for row in found.rows]
        if found.right is not None:
            right[number] = found.right
    if not rows:
        raise HistnormError(
            f"{results}: none of the target's {len(cells)} evaluations has finished"
        )
    report = grid.experiment.report
    everything = pd.DataFrame(rows)
    through_branch = everything.decoding.isin(list(AUXILIARY_TASKS.built_in))
    metrics = with_labels(everything[~through_branch], report)
    runs = metrics[(metrics.subset == "all") & metrics.cell.isin(list(right))]
    baseline = baseline_label(grid.experiment, metrics, complete=not missing)
    tables = {
        "metrics": metrics.drop(columns="cell"),
        "branches": everything[through_branch].drop(columns="cell"),
        "missing": pd.DataFrame(missing),
        "significance": pd.DataFrame(differences(runs, baseline, right, types)),
        "outcomes": _outcomes(runs, cells, right),
    }
    tables |= word_tables(runs, baseline, cells, results)
    if measure := REPORTS[report].measure:
        tables |= measure(runs, cells, results)
    return tables


def _measure(run: Run, table: pa.Table, results: Path) -> Measurement:
    sources, gold, predicted = (table[n].to_pylist() for n in ("source", "target", "prediction"))
    record = json.loads(read_bytes(results / run.folder / "record.json"))
    filtered = "reachable" in table.column_names
    description = {
        "seconds": record["seconds"] or np.nan,
        "device": record["device"],
        "precision": record.get("precision", ""),
        "version": record["versions"]["histnorm"],
        "reachable": table["reachable"].to_numpy().mean() if filtered else np.nan,
    }
    known = table["known"].to_numpy()
    confidence = table["confidence"].to_numpy()
    scores = score(sources, gold, predicted, known, confidence)
    scores["all"] |= error_counts(sources, gold, predicted)
    return Measurement(
        [description | {"subset": subset} | values for subset, values in scores.items()],
        np.array([ours == theirs for ours, theirs in zip(predicted, gold, strict=True)]),
    )


def _outcomes(runs: pd.DataFrame, cells: list[Cell], right: dict[int, np.ndarray]) -> pd.DataFrame:
    """A bit for each token, so that later runs can be tested against these costly ones."""
    neural = runs[[cells[number][0].neural for number in runs.cell]]
    bits = [np.packbits(right[number]).tobytes() for number in neural.cell]
    return neural[[*EVALUATION, "tokens"]].assign(right=bits)


def describe_all(grid: Grid) -> list[dict[str, Any]]:
    """The columns that say what each cell is."""
    return [_describe(*cell) | grid.axes[key]._asdict() for key, cell in grid.cells.items()]


def _describe(run: Run, evaluation: Evaluation) -> dict[str, Any]:
    resources = {
        "lexicon": run.lexicon or evaluation.lexicon,
        "word frequencies": run.lexicon and run.settings.get("frequencies"),
        "modern text": run.modern or Path(run.lexicon).name.startswith(MODERN),
        "unlabelled text": run.unlabelled,
        "pairs of other languages": any(source.task == "normalization" for source in run.auxiliary),
        "not recorded": run.variant == EXTERNAL,
    }
    return {
        "run_id": run.id,
        "dataset": evaluation.dataset,
        "text": evaluation.source.text,
        "system": run.system,
        "variant": run.variant,
        "sharing": run.settings.get("sharing", "") if run.auxiliary else "",
        "auxiliary": "+".join(run.tasks),
        "decoding": evaluation.decoding,
        "trained_on": run.group if run.train else "",
        "train_size": run.size,
        "chunk": run.chunk,
        "seed": run.seed,
        "split": evaluation.split,
        "resources": ", ".join([*(name for name, used in resources.items() if used), *run.tasks]),
        "settings": json.dumps({k: v for k, v in run.settings.items() if k != "path"}),
    }
