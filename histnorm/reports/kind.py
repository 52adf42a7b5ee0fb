"""What a kind of report declares. `histnorm.registry` has their names."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from histnorm.benchmark.grid import Cell
from histnorm.benchmark.labels import SINGLE_TASK
from histnorm.reports.page import ReportPage

Tables = dict[str, pd.DataFrame]


class ReportKind(NamedTuple):
    """`draw` fills the page from the tables alone. `measure` adds tables from the run folders.

    `select` chooses the rows of the metrics that the page is to show.
    """

    draw: Callable[[ReportPage, Tables], None]
    baseline: str = SINGLE_TASK  # the label that all others are tested against, by default
    measure: Callable[[pd.DataFrame, list[Cell], Path], Tables] | None = None
    select: Callable[[ReportPage, Tables], pd.DataFrame] | None = None
