"""Reading the tables that the reference results keep, of this release and of earlier ones."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from histnorm.benchmark import tracks
from histnorm.benchmark.reference_index import KEY_COLUMNS, Key
from histnorm.data.parquet import read_table
from histnorm.reports.kind import Tables

# Tables of these releases do not say which revision made a run. Those not listed had the first.
EARLIER_REVISIONS = {("channel", "1.1.0"): 3, ("hybrid", "1.1.0"): 3}


class Measurement(NamedTuple):
    """One evaluation: a row of metrics for each subset, and its row of outcomes, if it has one."""

    rows: list[dict[str, Any]]
    outcomes: dict[str, Any] | None = None


def read_tables(folder: Path, names: Iterable[str]) -> Tables:
    paths = {name: folder / f"{name}.parquet" for name in names}
    tables = {name: read_table(path).to_pandas() for name, path in paths.items() if path.exists()}
    for name in {"metrics", "branches", "significance"} & tables.keys():
        tables[name] = _add_later_columns(tables[name])
    return tables


def read_measurements(folders: Iterable[Path], run_ids: Collection[str]) -> dict[Key, Measurement]:
    """What the targets' folders have of these runs. A later folder wins."""
    rows: dict[Key, dict[str, Any]] = defaultdict(dict)
    outcomes: dict[Key, dict[str, Any]] = {}
    for folder in folders:
        for name, table in read_tables(folder, ("metrics", "branches", "outcomes")).items():
            row: Any
            for row in table[table.run_id.isin(run_ids)].to_dict("records"):
                key = tuple(row[column] for column in KEY_COLUMNS)
                row.pop("label", None)  # each report has its own
                if name == "outcomes":
                    outcomes[key] = row
                else:
                    rows[key][row["subset"]] = row
    return {
        key: Measurement(list(found.values()), outcomes.get(key)) for key, found in rows.items()
    }


def _add_later_columns(table: pd.DataFrame) -> pd.DataFrame:
    later: dict[str, Any] = {"whole": table.text != ""}  # runs by text were on whole texts
    if "run_id" in table:
        later["trained_on"] = table.dataset.where(table.train_size > 0, "")
        for name in ("sweep", "precision", "training_file", "scored_file", "track_files"):
            later[name] = ""
        releases = zip(table.system, table.version, strict=True)
        later["revision"] = [EARLIER_REVISIONS.get(release, 1) for release in releases]
        if "track" not in table:
            resources = list(map(_rename_resources, table.system, table.resources))
            table = table.assign(resources=[", ".join(names) for names in resources])
            later["track"] = list(map(tracks.narrowest_track, resources))
    return table.assign(**{name: value for name, value in later.items() if name not in table})


def _rename_resources(system: str, listed: str) -> list[str]:
    """Until 1.1.0, both kinds of lexicon had one name, and initial weights had none."""
    only_listed = system in (*tracks.WORD_LIST_SYSTEMS, "seq2seq")
    lexicon = tracks.WORD_LIST if only_listed else tracks.FULL_LEXICON
    names = [lexicon if name == "lexicon" else name for name in listed.split(", ") if name]
    if system in ("channel", "hybrid"):
        before = sum(name in tracks.OPEN for name in names)
        names.insert(before, tracks.INITIAL_WEIGHTS)
    return names
