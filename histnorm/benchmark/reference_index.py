"""Which evaluations the reference results can stand in for."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from histnorm.benchmark import shipped
from histnorm.benchmark.grid import Cell
from histnorm.benchmark.spec import Evaluation, Run
from histnorm.data.parquet import read_table

OWN_REFERENCE = Path("results/reference")
KEY_COLUMNS = ["run_id", "dataset", "split", "decoding"]
Key = tuple[str, ...]


def key_of(run: Run, evaluation: Evaluation) -> Key:
    """The values of KEY_COLUMNS."""
    return run.id, evaluation.dataset, evaluation.split, evaluation.decoding


def reference_folders(own: Path = OWN_REFERENCE) -> list[Path]:
    """Each target's folder: those that came with the package, and then the working copy's."""
    roots = dict.fromkeys([shipped.REFERENCE, own.resolve()])
    return [folder for root in roots for folder in sorted(root.glob("*/"))]


class ReferenceIndex:
    """The evaluations that are kept with a record of each token, as significance tests need it."""

    def __init__(self, folders: Iterable[Path]) -> None:
        self._scored_files: dict[Key, set[str]] = defaultdict(set)
        for folder in folders:
            # Words that went through an auxiliary task's branch are in no test.
            for path in (folder / "outcomes.parquet", folder / "branches.parquet"):
                if path.exists():
                    self._add(path)

    def _add(self, path: Path) -> None:
        table = read_table(path)
        columns = [name for name in (*KEY_COLUMNS, "scored_file") if name in table.column_names]
        for row in table.select(columns).to_pylist():
            key = tuple(row[name] for name in KEY_COLUMNS)
            self._scored_files[key].add(row.get("scored_file") or "")

    def has(self, run: Run, evaluation: Evaluation) -> bool:
        files = self._scored_files.get(key_of(run, evaluation), ())
        return any(is_same_data(file, evaluation) for file in files)

    def select_lacking(self, cells: Iterable[Cell]) -> list[Cell]:
        return [cell for cell in cells if not self.has(cell.run, cell.evaluation)]


def is_same_data(scored_file: str, evaluation: Evaluation) -> bool:
    """A prepared file's name stands for its content. Tables of 1.1.0 and before do not have it."""
    return scored_file in ("", evaluation.source.file)
