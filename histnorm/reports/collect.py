"""From the runs' prediction files to the few tables that a report is drawn from."""

import json
from collections.abc import Container, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from histnorm.benchmark.description import describe_cells
from histnorm.benchmark.grid import Cell, Grid
from histnorm.benchmark.labels import add_labels
from histnorm.benchmark.reference_index import KEY_COLUMNS, Key, is_same_data, key_of
from histnorm.benchmark.slices import read_slice
from histnorm.benchmark.spec import Run, predictions_file
from histnorm.data.pairs import tokens
from histnorm.data.parquet import read_table
from histnorm.errors import HistnormError
from histnorm.evaluation.error_analysis import count_errors
from histnorm.evaluation.metrics import score
from histnorm.files import read_bytes
from histnorm.registry import AUXILIARY_TASKS, REPORTS
from histnorm.reports.errors import tabulate_words
from histnorm.reports.kind import Tables
from histnorm.reports.outcomes import number_words, pack_outcomes, unpack_outcomes
from histnorm.reports.significance import PairedTests, baseline_label
from histnorm.reports.stored import Measurement


class _Measurements:
    """Of a grid's cells, by their numbers: from the runs' folders, or else from `stored`."""

    def __init__(
        self,
        grid: Grid,
        results: Path,
        stored: Mapping[Key, Measurement],
        selected: Container[str] | None,
    ) -> None:
        self.rows: dict[int, list[dict[str, Any]]] = {}  # one for each subset of the tokens
        self.right: dict[int, np.ndarray] = {}  # for each token
        self.word_numbers: dict[tuple[str, str], np.ndarray] = {}  # by dataset and text
        self._catalog = grid.catalog
        self._unreadable: set[str] = set()
        cells = dict(enumerate(grid.cells.values()))
        for number, cell in cells.items():
            path = results / predictions_file(cell.run, cell.evaluation)
            if (selected is None or cell.run.id in selected) and path.exists():
                self._measure(number, cell, read_table(path), results)
        for number, cell in cells.items():
            key = key_of(cell.run, cell.evaluation)
            if number not in self.rows and key in stored:
                self._borrow(number, cell, stored[key])

    def _measure(self, number: int, cell: Cell, table: pa.Table, results: Path) -> None:
        sources = table["source"].to_pylist()
        gold = table["target"].to_pylist()
        predicted = table["prediction"].to_pylist()
        known = table["known"].to_numpy()
        scores = score(sources, gold, predicted, known, table["confidence"].to_numpy())
        scores["all"] |= count_errors(sources, gold, predicted)
        facts = _read_training_facts(cell.run, results)
        filtered = "reachable" in table.column_names
        facts["reachable"] = table["reachable"].to_numpy().mean() if filtered else np.nan
        self.rows[number] = [facts | {"subset": name} | values for name, values in scores.items()]
        self.right[number] = np.array(list(map(str.__eq__, predicted, gold)))
        if _text_of(cell) not in self.word_numbers:
            self.word_numbers[_text_of(cell)] = number_words(sources)

    def _borrow(self, number: int, cell: Cell, measurement: Measurement) -> None:
        if not is_same_data(measurement.rows[0]["scored_file"], cell.evaluation):
            return
        self.rows[number] = measurement.rows
        if measurement.outcomes and self._read_words(cell):
            right = unpack_outcomes(measurement.outcomes, self.word_numbers[_text_of(cell)])
            if right is not None:
                self.right[number] = right

    def _read_words(self, cell: Cell) -> bool:
        """False if the text cannot be had. Its cells are then shown as not tested."""
        source = cell.evaluation.source
        if _text_of(cell) not in self.word_numbers and source.file not in self._unreadable:
            try:
                self._catalog.ensure_prepared(source.file)
                pairs = tokens(read_slice(self._catalog.results, source))
                self.word_numbers[_text_of(cell)] = number_words([word for word, _ in pairs])
            except HistnormError:
                self._unreadable.add(source.file)
        return _text_of(cell) in self.word_numbers


def collect(
    grid: Grid,
    results: Path,
    stored: Mapping[Key, Measurement],
    selected: Container[str] | None = None,
) -> Tables:
    """`stored` stands in for runs whose folders are not here, or whose ids are not `selected`.

    `branches` is like `metrics`, for words sent through an auxiliary task's own branch.
    `significance` tests all systems against the baseline, and `paired` the user's own against all.
    """
    cells = list(grid.cells.values())
    described = describe_cells(grid)
    measured = _Measurements(grid, results, stored, selected)
    if not measured.rows:
        raise HistnormError(
            f"{results}: none of the target's {len(cells)} evaluations has finished"
        )
    everything = pd.DataFrame(
        row | described[number] | {"cell": number}
        for number in sorted(measured.rows)
        for row in measured.rows[number]
    )
    through_branch = everything.decoding.isin(list(AUXILIARY_TASKS.built_in))
    metrics = add_labels(everything[~through_branch], grid.experiment.report)
    runs = metrics[(metrics.subset == "all") & metrics.cell.isin(list(measured.right))]
    baseline = baseline_label(grid.experiment, metrics)
    tests = PairedTests(runs, measured.right, measured.word_numbers)
    labels = list(runs.label.unique())
    own = list(runs.label[runs.system.map(grid.is_own).astype(bool)].unique())
    tables = {
        "metrics": metrics.drop(columns="cell"),
        "branches": everything[through_branch].drop(columns="cell"),
        "missing": pd.DataFrame(row for n, row in enumerate(described) if n not in measured.rows),
        "significance": tests.between(labels, [baseline]),
        "paired": tests.between(own, labels),
        "outcomes": _tabulate_outcomes(runs, measured),
    }
    tables |= tabulate_words(runs, baseline, cells, results)
    measure = REPORTS[grid.experiment.report].measure
    if measure:
        tables |= measure(runs, cells, results)
    return tables


def _text_of(cell: Cell) -> tuple[str, str]:
    return cell.evaluation.dataset, cell.evaluation.source.text


def _read_training_facts(run: Run, results: Path) -> dict[str, Any]:
    record = json.loads(read_bytes(results / run.folder / "record.json"))
    return {
        "seconds": record["seconds"] or np.nan,
        "device": record["device"],
        "precision": record.get("precision", ""),
        "version": record["versions"]["histnorm"],
    }


def _tabulate_outcomes(runs: pd.DataFrame, measured: _Measurements) -> pd.DataFrame:
    """So that later runs can be tested against these."""
    bits = [
        pack_outcomes(measured.right[number], measured.word_numbers[dataset, text])
        for number, dataset, text in zip(runs.cell, runs.dataset, runs.text, strict=True)
    ]
    return runs[[*KEY_COLUMNS, "scored_file", "tokens"]].assign(right_by_word=bits)
