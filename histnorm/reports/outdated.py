"""Which stored runs the package would no longer make. A report must say so."""

import numpy as np
import pandas as pd

from histnorm.benchmark.labels import PLACE
from histnorm.registry import SYSTEMS

# Runs that agree in these columns fill the same cell of a table, whatever their settings or code.
SAME_CELL = [
    *PLACE,
    *("system", "variant", "sharing", "auxiliary", "decoding", "trained_on", "sweep", "track"),
]


def is_among(rows: pd.DataFrame, others: pd.DataFrame, keys: list[str]) -> np.ndarray:
    """For each row, whether one of `others` has the same values in these columns."""
    return pd.MultiIndex.from_frame(rows[keys]).isin(pd.MultiIndex.from_frame(others[keys]))


def describe_outdated(metrics: pd.DataFrame, missing: pd.DataFrame | None) -> dict[str, str]:
    """A warning for each system with runs of another revision, or in the place of missing ones."""
    warnings = {}
    if missing is not None:
        for system in metrics.system[is_among(metrics, missing, SAME_CELL)].unique():
            warnings[system] = f"Runs of {system} were made with earlier settings, weights or data."
    for run in metrics.drop_duplicates(["system", "revision"]).itertuples():
        if run.system in SYSTEMS.built_in and run.revision != SYSTEMS[run.system].revision:
            warnings[run.system] = (
                f"The figures for {run.system} are those of an earlier revision. "
                "That system has changed since."
            )
    return warnings
