"""From the runs' prediction files to the few tables that a report is drawn from."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from histnorm.benchmark.spec import EXTERNAL, Evaluation, Run, predictions_file
from histnorm.data.pairs import read_table
from histnorm.errors import HistnormError
from histnorm.evaluation.metrics import score
from histnorm.evaluation.significance import compare
from histnorm.files import read_bytes
from histnorm.registry import AUXILIARY_TASKS, REPORTS
from histnorm.reports.kind import Cell, Tables
from histnorm.reports.labels import with_labels


def collect(cells: list[Cell], results: Path, report: str) -> Tables:
    """`branches` is like `metrics`, for words sent through an auxiliary task's own branch."""
    kind = REPORTS[report]
    rows, missing, right, types = [], [], {}, {}
    for number, (run, evaluation) in enumerate(cells):
        path, description = results / predictions_file(run, evaluation), describe(run, evaluation)
        if not path.exists():
            missing.append(description)
            continue
        table = read_table(path)
        words = [table[name].to_pylist() for name in ("source", "target", "prediction")]
        right[number] = np.array([gold == word for gold, word in zip(*words[1:], strict=True)])
        types[evaluation.dataset, evaluation.source.text] = pd.factorize(
            np.array(words[0], object)
        )[0]
        record = json.loads(read_bytes(results / run.folder / "record.json"))
        description |= {
            "cell": number,
            "seconds": record["seconds"] or np.nan,
            "device": record["device"],
            "precision": record.get("precision", ""),
            "version": record["versions"]["histnorm"],
            "reachable": table["reachable"].to_numpy().mean()
            if "reachable" in table.column_names
            else np.nan,
        }
        scores = score(
            words[0], words[1], words[2], table["known"].to_numpy(), table["confidence"].to_numpy()
        )
        rows += [description | {"subset": subset} | values for subset, values in scores.items()]
    if not rows:
        raise HistnormError(
            f"{results}: none of the target's {len(cells)} evaluations has finished"
        )
    everything = pd.DataFrame(rows)
    through_branch = everything.decoding.isin(AUXILIARY_TASKS)
    metrics = with_labels(everything[~through_branch], report)
    tables = {
        "metrics": metrics.drop(columns="cell"),
        "branches": everything[through_branch].drop(columns="cell"),
        "missing": pd.DataFrame(missing),
        "significance": pd.DataFrame(_differences(metrics, kind.baseline, right, types)),
    }
    if kind.measure:
        tables |= kind.measure(metrics[metrics.subset == "all"], cells, results)
    return tables


def describe(run: Run, evaluation: Evaluation) -> dict[str, Any]:
    resources = {
        "lexicon": run.lexicon or evaluation.lexicon,
        "word frequencies": run.lexicon and run.settings.get("frequencies"),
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
    metrics: pd.DataFrame, baseline: str, right: dict[int, np.ndarray], types: dict[Any, np.ndarray]
) -> Iterator[dict[str, Any]]:
    """Each system against the baseline, on the chunks that both have."""
    runs = metrics[metrics.subset == "all"]
    # The identity baseline is the same at every size, and a zero-shot model has none.
    place = ["dataset", "text", *([] if baseline == "identity" else ["train_size"])]
    for _, here in runs.groupby(place, sort=False):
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
                **compare(first, second, types[run.dataset, run.text])._asdict(),
            }
