"""A report in the making: it writes each table and figure to files, and all of them to one page."""

import base64
import io
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd
import pyarrow as pa
from matplotlib.figure import Figure

from histnorm.data.pairs import write_table
from histnorm.files import write_bytes
from histnorm.reports import latex
from histnorm.reports.summaries import CELL, WHOLE
from histnorm.version import __version__

CELL_KEY = (
    "Accuracy in per cent. [Brackets] hold the published value, ± is a 95% interval over seeds "
    "and chunks, † marks a single run, and the best is bold."
)
FOLDED_FROM_ROWS = 40
HEADINGS = {"label": "system", "train_size": "tokens", "trained_on": "trained on"}


def write_frame(path: Path, frame: pd.DataFrame) -> None:
    write_table(path, pa.Table.from_pandas(frame, preserve_index=False))


@dataclass
class Page:
    """`significant` has the cells that differ from the baseline, as the values of CELL."""

    folder: Path
    title: str
    notes: list[str]
    names: dict[str, str]  # how datasets are shown
    baseline: str = ""
    significant: set[tuple[Any, ...]] = field(default_factory=set)
    items: list[dict[str, Any]] = field(default_factory=list)
    claims: list[dict[str, str]] = field(default_factory=list)

    def name(self, dataset: str) -> str:
        return self.names.get(dataset, dataset)

    def absent(self, what: str, why: str) -> None:
        self.items.append({"text": f"{what} is absent: {why}."})

    def claim(self, claim: str, statistic: str, ours: Any, paper: Any, holds: str = "") -> None:
        values = claim, statistic, _text(ours), _text(paper), holds
        self.claims.append(
            dict(zip(("claim", "statistic", "ours", "paper", "holds"), values, strict=True))
        )

    def table(
        self,
        name: str,
        caption: str,
        numbers: pd.DataFrame,
        shown: pd.DataFrame | None = None,
        keys: int = 1,
        best: Collection[tuple[int, int]] = (),
    ) -> None:
        """The first `keys` columns of `shown` name a row. `best` has the cells to set in bold."""
        if shown is None:
            shown = numbers.rename(columns=lambda c: HEADINGS.get(c, c.replace("_", " ")))
        if "dataset" in shown:
            shown = shown.assign(dataset=shown.dataset.map(self.name))
        header = [HEADINGS.get(column, _text(column)) for column in shown]
        rows = shown.astype(object).map(_text).to_numpy().tolist()
        table = latex.Table(name, caption, header, rows, keys, frozenset(best))
        text = latex.floats(table, self.folder.name)
        write_bytes(self.folder / "tables" / f"{name}.tex", text.encode())
        write_frame(self.folder / "tables" / f"{name}.parquet", numbers)
        self.items.append(table._asdict() | {"folded": len(rows) > FOLDED_FROM_ROWS})

    def accuracies(
        self, name: str, caption: str, cells: pd.DataFrame, rows: list[str], columns: str = "label"
    ) -> None:
        """A table of summarized cells, in the order in which they come.

        The best is bold among those that share a dataset, text and size.
        """
        cells = cells.reset_index(drop=True)
        rivals = [column for column in (*CELL, "members") if column in cells and column != "label"]
        top = cells.groupby(rivals, dropna=False).accuracy
        leads = (cells.accuracy == top.transform("max")) & (top.transform("count") > 1)
        records = cells.to_dict("records")
        marked = [tuple(map(cell.get, CELL)) in self.significant for cell in records]
        texts = cells.assign(cell=list(map(_cell, records, marked)), leads=leads)
        shown, bold = (
            texts.pivot_table(value, rows, columns, aggfunc="first", sort=False)
            for value in ("cell", "leads")
        )
        shown = shown[list(dict.fromkeys(cells[columns]))]
        best = zip(*bold.reindex_like(shown).eq(True).to_numpy().nonzero(), strict=True)
        marks = f" * differs from {self.baseline} (p < 0.05, Holm-corrected)." * any(marked)
        places = [(row, len(rows) + column) for row, column in best]
        caption = f"{caption} {CELL_KEY}{marks}"
        self.table(name, caption, cells, shown.reset_index(), len(rows), places)

    def figure(self, name: str, caption: str, figure: Figure, numbers: pd.DataFrame) -> None:
        images = {}
        for kind, metadata in (("png", {}), ("pdf", {"CreationDate": None})):
            figure.savefig(buffer := io.BytesIO(), format=kind, dpi=170, metadata=metadata)
            images[kind] = buffer.getvalue()
            write_bytes(self.folder / "figures" / f"{name}.{kind}", images[kind])
        write_frame(self.folder / "figures" / f"{name}.parquet", numbers)
        image = base64.b64encode(images["png"]).decode()
        width = round(figure.get_figwidth() * 135)
        self.items.append({"caption": caption, "image": image, "width": width})

    def write(self) -> None:
        if self.claims:
            self.table(
                "claims",
                "The claims, and the statistics that bear on them.",
                pd.DataFrame(self.claims),
            )
            self.items.insert(0, self.items.pop())
        loader = jinja2.FileSystemLoader(Path(__file__).parent)
        template = jinja2.Environment(loader=loader, autoescape=True).get_template("report.html")
        write_bytes(
            self.folder / "report.html", template.render(page=self, version=__version__).encode()
        )


def _text(value: Any) -> str:
    if pd.isna(value):
        return "–"
    if value == WHOLE:
        return "all"
    if isinstance(value, float):
        return f"{value:,.0f}" if value == round(value) and abs(value) > 100 else f"{value:.2f}"
    return f"{value:,}" if isinstance(value, int) else str(value)


def _cell(cell: dict[Any, Any], significant: bool) -> str:
    published = f"[{cell['published']:.2f}]" if pd.notna(cell.get("published")) else ""
    if pd.isna(cell.get("accuracy")):
        return published
    spread = "†" if cell["runs"] == 1 else f" ±{cell['interval']:.1f}"
    return f"{cell['accuracy']:.2f}{'*' * significant}{spread} {published}".strip()
