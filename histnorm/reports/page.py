"""A report in the making: it writes each table and figure to files, and all of them to one page."""

import base64
import io
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd
import pyarrow as pa
from matplotlib.figure import Figure

from histnorm.data.pairs import write_table
from histnorm.files import write_bytes
from histnorm.version import __version__

CELL_KEY = (
    "Accuracy in per cent. [Brackets] hold the published value, ± is a 95% interval over seeds "
    "and chunks, and † marks a single run."
)


def write_frame(path: Path, frame: pd.DataFrame) -> None:
    write_table(path, pa.Table.from_pandas(frame, preserve_index=False))


@dataclass
class Page:
    folder: Path
    title: str
    notes: list[str]
    names: dict[str, str]  # how datasets are shown
    items: list[dict[str, Any]] = field(default_factory=list)
    claims: list[dict[str, str]] = field(default_factory=list)

    def name(self, dataset: str) -> str:
        return self.names.get(dataset, dataset)

    def absent(self, what: str, why: str) -> None:
        self.items.append({"text": f"{what} is absent: {why}."})

    def claim(
        self, claim: str, statistic: str, ours: Any, paper: Any, holds: bool | None = None
    ) -> None:
        verdict = {None: "", True: "yes", False: "no"}[None if holds is None else bool(holds)]
        values = claim, statistic, _text(ours), _text(paper), verdict
        self.claims.append(
            dict(zip(("claim", "statistic", "ours", "paper", "holds"), values, strict=True))
        )

    def table(
        self,
        name: str,
        caption: str,
        numbers: pd.DataFrame,
        shown: pd.DataFrame | None = None,
        folded: bool = False,
    ) -> None:
        shown = numbers if shown is None else shown
        if "dataset" in shown:
            shown = shown.assign(dataset=shown.dataset.map(self.name))
        shown = shown.astype(object).map(_text).rename(columns=lambda c: _text(c).replace("_", " "))
        latex = shown.style.hide().format(escape="latex").format_index(escape="latex", axis=1)
        text = latex.to_latex(hrules=True).replace("†", r"$^\dagger$").replace("±", r"$\pm$")
        write_bytes(self.folder / "tables" / f"{name}.tex", text.encode())
        write_frame(self.folder / "tables" / f"{name}.parquet", numbers)
        rows = shown.to_numpy().tolist()
        self.items.append(
            {"caption": caption, "header": list(shown.columns), "rows": rows, "folded": folded}
        )

    def accuracies(
        self, name: str, caption: str, cells: pd.DataFrame, rows: list[str], columns: str = "label"
    ) -> None:
        """A table of summarized cells, in the order in which they come."""
        texts = cells.assign(cell=[_cell(cell) for cell in cells.to_dict("records")])
        shown = texts.pivot_table("cell", rows, columns, aggfunc="first", sort=False)
        shown = shown[list(dict.fromkeys(cells[columns]))].reset_index()
        self.table(name, f"{caption} {CELL_KEY}", cells, shown, folded=len(shown) > 50)

    def figure(self, name: str, caption: str, figure: Figure, numbers: pd.DataFrame) -> None:
        images = {}
        for kind, metadata in (("png", {}), ("pdf", {"CreationDate": None})):
            figure.savefig(buffer := io.BytesIO(), format=kind, dpi=170, metadata=metadata)
            images[kind] = buffer.getvalue()
            write_bytes(self.folder / "figures" / f"{name}.{kind}", images[kind])
        write_frame(self.folder / "figures" / f"{name}.parquet", numbers)
        image, width = base64.b64encode(images["png"]).decode(), round(figure.get_figwidth() * 135)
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
    if isinstance(value, float):
        return f"{value:,.0f}" if value == round(value) and abs(value) > 100 else f"{value:.2f}"
    return f"{value:,}" if isinstance(value, int) else str(value)


def _cell(cell: dict[Any, Any]) -> str:
    published = f"[{cell['published']:.2f}]" if pd.notna(cell.get("published")) else ""
    if pd.isna(cell.get("accuracy")):
        return published
    spread = "†" if cell["runs"] == 1 else f" ±{cell['interval']:.1f}"
    return f"{cell['accuracy']:.2f}{spread} {published}".strip()
