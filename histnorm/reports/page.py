"""A report in the making: it writes each table and figure to files, and all of them to one page."""

import base64
import io
import textwrap
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
import pandas as pd
import pyarrow as pa
from matplotlib.figure import Figure

from histnorm.data.parquet import write_table
from histnorm.evaluation.significance import Estimate
from histnorm.files import write_bytes
from histnorm.reports import latex
from histnorm.reports.claims import format_interval, judge_claim
from histnorm.reports.plain_tables import format_csv, format_markdown
from histnorm.reports.summaries import CELL, WHOLE
from histnorm.version import __version__

CELL_KEY = {
    "[": "[Brackets] hold the published value.",
    "±": "± is a 95% interval over seeds and chunks.",
    "†": "† marks a single run.",
}
CLAIMS_KEY = (
    "The claims, and the statistics that bear on them. Ranges are 95% intervals. A claim is not "
    "settled if its interval allows both the paper's value and no effect, or if a single dataset "
    "gives it no interval."
)
DIFFERS = "*"
UNTESTED = "°"
FOLDED_FROM_ROWS = 40
WARNING_CHARACTERS_PER_INCH = 17
HEADINGS = {
    "label": "system",
    "train_size": "tokens",
    "trained_on": "trained on",
    "baseline": "against",
}


def cell_key(cell: Mapping[Any, Any]) -> tuple[Any, ...]:
    """A dataset that is not divided into texts may stand as its own text."""
    text = "" if cell.get("text") == cell.get("dataset") else cell.get("text")
    return cell.get("dataset"), text, cell.get("label"), cell.get("train_size")


def write_frame(path: Path, frame: pd.DataFrame) -> None:
    write_table(path, pa.Table.from_pandas(frame, preserve_index=False))


@dataclass
class ReportPage:
    """A report's tables and figures, in the order in which they are added."""

    folder: Path
    title: str
    split: str
    notes: list[str]
    names: dict[str, str]  # how datasets are shown
    baseline: str = ""
    tested: dict[tuple[Any, ...], bool] = field(default_factory=dict)  # whether a cell differs
    lines: set[str] = field(default_factory=set)  # the labels to draw as curves; none: all
    preprocessed: set[str] = field(default_factory=set)  # datasets
    warnings: dict[str, str] = field(default_factory=dict)  # for wherever a name is shown
    printed: list[str] = field(default_factory=list)  # tables for the terminal
    items: list[dict[str, Any]] = field(default_factory=list)
    claims: list[dict[str, str]] = field(default_factory=list)

    def dataset_name(self, dataset: str) -> str:
        return self.names.get(dataset, dataset)

    def select_lines(self, cells: pd.DataFrame) -> pd.DataFrame:
        chosen = cells[cells.label.isin(self.lines)]
        return chosen if len(chosen) else cells

    def mark(self, cell: Mapping[Any, Any]) -> str:
        """Whether a cell differs from the baseline, does not, or was not tested against it."""
        is_average = pd.notna(cell.get("members"))
        is_ours = pd.notna(cell.get("accuracy"))
        if not (self.tested and is_ours) or is_average or cell["label"] == self.baseline:
            return ""
        return {True: DIFFERS, False: "", None: UNTESTED}[self.tested.get(cell_key(cell))]

    def explain_marks(self, cells: pd.DataFrame) -> str:
        averages = cells.members.notna() if "members" in cells else pd.Series(False, cells.index)
        if not self.tested or averages.all():
            return " Differences are not tested here."
        text = f" {DIFFERS} differs from {self.baseline} (p < 0.05, Holm-corrected)."
        if UNTESTED in map(self.mark, cells.to_dict("records")):
            text += f" {UNTESTED} was not tested against it."
        return text + " Averages are not tested." * bool(averages.any())

    def note_absent(self, what: str, why: str) -> None:
        self.items.append({"text": f"{what} is absent: {why}."})

    def add_claim(self, claim: str, statistic: str, ours: Any, paper: Any, holds: str = "") -> None:
        self.claims.append(
            {
                "claim": claim,
                "statistic": statistic,
                "ours": _format_value(ours),
                "paper": _format_value(paper),
                "holds": holds,
            }
        )

    def add_judged_claim(
        self, claim: str, statistic: str, ours: Estimate, paper: float | None, sign: int = 1
    ) -> None:
        """The claim is that the statistic has this sign."""
        holds = judge_claim(ours.low, ours.high, paper, sign)
        self.add_claim(claim, statistic, format_interval(*ours), paper, holds)

    def add_table(
        self,
        name: str,
        caption: str,
        numbers: pd.DataFrame,
        shown: pd.DataFrame | None = None,
        keys: int = 1,
        best: Collection[tuple[int, int]] = (),
        printed: bool = False,
    ) -> None:
        """The first `keys` columns of `shown` name a row. `best` has the cells to set in bold."""
        if shown is None:
            shown = numbers.rename(columns=lambda c: HEADINGS.get(c, c.replace("_", " ")))
        if "dataset" in shown:
            shown = shown.assign(dataset=shown.dataset.map(self.dataset_name))
        header = [HEADINGS.get(column, _format_value(column)) for column in shown]
        rows = shown.astype(object).map(_format_value).to_numpy().tolist()
        if name != "missing":
            shown_texts = [caption, *header, *chain(*rows)]
            caption = " ".join([caption, *self._find_warnings(shown_texts)])
        table = latex.PrintedTable(name, caption, header, rows, keys, frozenset(best))
        texts = {
            "tex": latex.format_floats(table, self.folder.name),
            "md": format_markdown(table),
            "csv": format_csv(numbers),
        }
        for suffix, text in texts.items():
            write_bytes(self.folder / "tables" / f"{name}.{suffix}", text.encode())
        if printed:
            body = pd.DataFrame(rows, columns=header).to_string(index=False)
            self.printed.append(f"{textwrap.fill(caption, 100, break_long_words=False)}\n{body}\n")
        write_frame(self.folder / "tables" / f"{name}.parquet", numbers)
        self.items.append(table._asdict() | {"folded": len(rows) > FOLDED_FROM_ROWS})

    def add_accuracies(
        self, name: str, caption: str, cells: pd.DataFrame, rows: list[str], columns: str = "label"
    ) -> None:
        """A table of summarized cells, in the order in which they come.

        The best is bold among those that share a dataset, text and size.
        """
        cells = cells.reset_index(drop=True)
        rivals = [column for column in (*CELL, "members") if column in cells and column != "label"]
        accuracies = cells.groupby(rivals, dropna=False).accuracy
        has_rivals = accuracies.transform("count") > 1
        marked = cells.assign(
            shown=[_format_cell(cell, self.mark(cell)) for cell in cells.to_dict("records")],
            is_best=has_rivals & (cells.accuracy == accuracies.transform("max")),
        )
        if "dataset" in rows and "members" in cells and cells.members.nunique() > 1:
            counts = cells.members.str.split().str.len().map(" of {:.0f}".format, "ignore")
            marked["dataset"] += counts.fillna("")
        shown = marked.pivot_table("shown", rows, columns, aggfunc="first", sort=False)
        shown = shown[list(dict.fromkeys(cells[columns]))]
        is_best = marked.pivot_table("is_best", rows, columns, aggfunc="first", sort=False)
        is_best = is_best.reindex_like(shown).eq(True)
        places = [(row, len(rows) + column) for row, column in np.argwhere(is_best.to_numpy())]
        texts = "".join(marked.shown)
        keys = [key for sign, key in CELL_KEY.items() if sign in texts]
        measure = f"Word accuracy on the {self.split} split, in per cent. The best is bold."
        caption = " ".join([caption, measure, *keys]) + self.explain_marks(cells)
        self.add_table(name, caption, cells, shown.reset_index(), len(rows), places)

    def add_figure(self, name: str, caption: str, figure: Figure, numbers: pd.DataFrame) -> None:
        warning = " ".join(self._find_warnings(set(numbers.get("label", ()))))
        if warning:  # in the picture itself, which is also shown without its caption
            width = int(figure.get_figwidth() * WARNING_CHARACTERS_PER_INCH)
            figure.suptitle(textwrap.fill(warning, width), fontsize=7, style="italic")
        images = {}
        for kind, metadata in (("png", {}), ("pdf", {"CreationDate": None})):
            buffer = io.BytesIO()
            figure.savefig(buffer, format=kind, dpi=170, metadata=metadata)
            images[kind] = buffer.getvalue()
            write_bytes(self.folder / "figures" / f"{name}.{kind}", images[kind])
        write_frame(self.folder / "figures" / f"{name}.parquet", numbers)
        image = base64.b64encode(images["png"]).decode()
        width = round(figure.get_figwidth() * 135)
        self.items.append({"caption": caption, "image": image, "width": width})

    def _find_warnings(self, texts: Collection[str]) -> list[str]:
        named = (name for name in self.warnings if any(name in text for text in texts))
        return list(dict.fromkeys(self.warnings[name] for name in named))

    def write(self) -> None:
        if self.claims:
            self.add_table("claims", CLAIMS_KEY, pd.DataFrame(self.claims))
            self.items.insert(0, self.items.pop())
        loader = jinja2.FileSystemLoader(Path(__file__).parent)
        template = jinja2.Environment(loader=loader, autoescape=True).get_template("report.html")
        write_bytes(
            self.folder / "report.html", template.render(page=self, version=__version__).encode()
        )


def _format_value(value: Any) -> str:
    if pd.isna(value):
        return "–"
    if value == WHOLE:
        return "all"
    if isinstance(value, float):
        return f"{value:,.0f}" if value == round(value) and abs(value) > 100 else f"{value:.2f}"
    return f"{value:,}" if isinstance(value, int) else str(value)


def _format_cell(cell: dict[Any, Any], mark: str) -> str:
    published = f"[{cell['published']:.2f}]" if pd.notna(cell.get("published")) else ""
    if pd.isna(cell.get("accuracy")):
        return published
    spread = "†" if cell["runs"] == 1 else f" ±{cell['interval']:.1f}"
    return f"{cell['accuracy']:.2f}{mark}{spread} {published}".strip()
