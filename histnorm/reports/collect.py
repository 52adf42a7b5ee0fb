"""From the runs' prediction files to the few tables that a report is drawn from."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from histnorm.benchmark.catalog import MODERN
from histnorm.benchmark.spec import EXTERNAL, Evaluation, Run, predictions_file
from histnorm.data.pairs import read_table
from histnorm.errors import HistnormError
from histnorm.evaluation.metrics import score
from histnorm.evaluation.significance import compare
from histnorm.files import read_bytes
from histnorm.registry import AUXILIARY_TASKS, REPORTS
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


def collect(
    cells: list[Cell], results: Path, report: str, earlier: Earlier | None = None
) -> Tables:
    """`earlier` stands in for runs whose folders are not here.

    `branches` is like `metrics`, for words sent through an auxiliary task's own branch.
    """
    rows, missing, right, types = [], [], {}, {}
    for number, (run, evaluation) in enumerate(cells):
        if (path := results / predictions_file(run, evaluation)).exists():
            table = read_table(path)
            found: Measurement | None = _measure(run, evaluation, table, results)
            words = np.array(table["source"].to_pylist(), object)
            types[evaluation.dataset, evaluation.source.text] = pd.factorize(words)[0]
        else:
            found = (earlier or {}).get(key_of(run, evaluation))
        if found is None:
            missing.append(describe(run, evaluation))
            continue
        rows += [row | {"cell": number} for row in found.rows]
        if found.right is not None:
            right[number] = found.right
    if not rows:
        raise HistnormError(
            f"{results}: none of the target's {len(cells)} evaluations has finished"
        )
    kind, everything = REPORTS[report], pd.DataFrame(rows)
    through_branch = everything.decoding.isin(list(AUXILIARY_TASKS))
    metrics = with_labels(everything[~through_branch], report)
    runs = metrics[(metrics.subset == "all") & metrics.cell.isin(list(right))]
    tables = {
        "metrics": metrics.drop(columns="cell"),
        "branches": everything[through_branch].drop(columns="cell"),
        "missing": pd.DataFrame(missing),
        "significance": pd.DataFrame(_differences(runs, kind.baseline, right, types)),
        "outcomes": _outcomes(runs, cells, right),
    }
    if kind.measure:
        tables |= kind.measure(runs, cells, results)
    return tables


def _measure(run: Run, evaluation: Evaluation, table: pa.Table, results: Path) -> Measurement:
    sources, gold, predicted = (table[n].to_pylist() for n in ("source", "target", "prediction"))
    record = json.loads(read_bytes(results / run.folder / "record.json"))
    filtered = "reachable" in table.column_names
    description = describe(run, evaluation) | {
        "seconds": record["seconds"] or np.nan,
        "device": record["device"],
        "precision": record.get("precision", ""),
        "version": record["versions"]["histnorm"],
        "reachable": table["reachable"].to_numpy().mean() if filtered else np.nan,
    }
    known, confidence = table["known"].to_numpy(), table["confidence"].to_numpy()
    scores = score(sources, gold, predicted, known, confidence)
    return Measurement(
        [description | {"subset": subset} | values for subset, values in scores.items()],
        np.array([ours == theirs for ours, theirs in zip(predicted, gold, strict=True)]),
    )


def _outcomes(runs: pd.DataFrame, cells: list[Cell], right: dict[int, np.ndarray]) -> pd.DataFrame:
    """A bit for each token, so that later runs can be tested against these costly ones."""
    neural = runs[[cells[number][0].neural for number in runs.cell]]
    bits = [np.packbits(right[number]).tobytes() for number in neural.cell]
    return neural[[*EVALUATION, "tokens"]].assign(right=bits)


def describe(run: Run, evaluation: Evaluation) -> dict[str, Any]:
    resources = {
        "lexicon": run.lexicon or evaluation.lexicon,
        "word frequencies": run.lexicon and run.settings.get("frequencies"),
        "modern text": Path(run.lexicon).name.startswith(MODERN),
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
        "train_size": run.size,
        "chunk": run.chunk,
        "seed": run.seed,
        "split": evaluation.split,
        "resources": ", ".join([*(name for name, used in resources.items() if used), *run.tasks]),
        "settings": json.dumps({k: v for k, v in run.settings.items() if k != "path"}),
    }


def _differences(
    runs: pd.DataFrame, baseline: str, right: dict[int, np.ndarray], types: dict[Any, np.ndarray]
) -> Iterator[dict[str, Any]]:
    """Each system against the baseline, on the chunks that both have."""
    # The identity baseline is the same at every size, and a zero-shot model has none.
    place = ["dataset", "text", *([] if baseline == "identity" else ["train_size"])]
    for (dataset, text, *_), here in runs.groupby(place, sort=False):
        if (dataset, text) not in types:  # no run of it is here to give the words
            continue
        base = here[here.label == baseline].pivot_table("cell", "chunk", "seed", aggfunc="first")
        for label, own in here[here.label != baseline].groupby("label", sort=False):
            ours = own.pivot_table("cell", "chunk", "seed", aggfunc="first")
            axis = 0 if 1 in (ours.shape[1], base.shape[1]) else None  # no seed: one run serves all
            grids = ours.align(base, "inner", axis)
            whole = grids[0].notna().all(axis=1) & grids[1].notna().all(axis=1)
            if not (whole.any() and grids[1].size):
                continue
            first, second = np.broadcast_arrays(
                *(
                    [[right[int(cell)] for cell in row] for row in g[whole].to_numpy()]
                    for g in grids
                )
            )
            run = own.iloc[0]
            yield {
                **run[["dataset", "text", "train_size", "split"]],
                "label": label,
                "baseline": baseline,
                "runs": first.shape[0] * first.shape[1],
                **compare(first, second, types[dataset, text])._asdict(),
            }
