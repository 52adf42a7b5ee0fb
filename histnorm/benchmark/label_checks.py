"""An experiment's `baseline` and `draw` name labels of its report. A slip shows before training."""

import pandas as pd

from histnorm.benchmark.config import CONFIG
from histnorm.benchmark.description import describe_cells
from histnorm.benchmark.grid import Grid
from histnorm.benchmark.labels import add_labels, find_labels
from histnorm.benchmark.validation import UnknownNameError, refuse_unknown
from histnorm.errors import HistnormError

PUBLISHED_CURVES = ("Norma", "cSMTiser+LM", "NMT-1", "NMT-2")


def check_labels(target: str, grid: Grid) -> None:
    problem = _find_problem(grid)
    if problem and (grid.options.systems or grid.options.sizes):
        # A narrower selection may leave out what the experiment rightly names.
        whole_grid = grid.widen("systems", "sizes")
        problem = _find_problem(whole_grid) if whole_grid.cells else problem
    if problem:
        raise HistnormError(f"{CONFIG}/experiments.yaml: {target}: {problem}")


def _find_problem(grid: Grid) -> str:
    experiment = grid.experiment
    cells = add_labels(pd.DataFrame(describe_cells(grid)), experiment.report)
    systems = [block.system for block in experiment.systems]
    known = dict.fromkeys([*cells.label, *systems, *grid.options.external])
    try:
        refuse_unknown(filter(None, [experiment.baseline]), known, "baseline")
        refuse_unknown(experiment.draw, [*known, *PUBLISHED_CURVES], "system to draw")
    except UnknownNameError as error:
        return str(error)
    meanings = find_labels(experiment.baseline, cells)
    if len(meanings) > 1:
        return f"the baseline '{experiment.baseline}' may be any of {', '.join(meanings)}; name one"
    return ""
