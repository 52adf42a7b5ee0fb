"""What a system is called in a report, and how it is drawn in all of them."""

import json
from collections.abc import Iterable
from itertools import cycle
from typing import Any

import pandas as pd

from histnorm.benchmark.spec import EXTERNAL

SINGLE_TASK = "single-task"
ALL_TASKS = "all tasks"
DECODINGS_2017 = {"greedy": "G", "beam": "B", "filtered": "B+F"}
# Okabe and Ito's colour-blind safe palette, and three of Tol's.
BLACK = "#000000"
GREY = "#888888"
ORANGE = "#E69F00"
SKY = "#56B4E9"
GREEN = "#009E73"
BLUE = "#0072B2"
RED = "#D55E00"
PINK = "#CC79A7"
SAND = "#999933"
INDIGO = "#332288"
WINE = "#882255"
STYLES = {
    "identity": (GREY, ""),
    "lookup": (BLACK, "x"),
    "rules": (SAND, "v"),
    "perceptron": (PINK, "P"),
    "smt": (GREEN, "h"),
    "tagger": (SKY, "<"),
    SINGLE_TASK: (BLUE, "o"),
    "SEADP": (ORANGE, "s"),
    ALL_TASKS: (ORANGE, "s"),
    "autoencoding": (SKY, "^"),
    "lemmatization": (PINK, "D"),
    "g2p": (INDIGO, "v"),
    "zero-shot": (WINE, "o"),
    "channel": (RED, "D"),
    "channel (self-training)": (WINE, "d"),
    "hybrid": (INDIGO, "*"),
    "Norma": (SAND, ""),
    "cSMTiser+LM": (BLACK, ""),
    "NMT-1": (BLUE, ""),
    "NMT-2": (INDIGO, ""),
    "SEATDP": (INDIGO, "^"),
    "SEDP": (PINK, "v"),
}
SPARE_COLOURS = (GREEN, SKY, WINE, INDIGO, PINK, SAND)
SPARE_MARKERS = "^>hpX<d*"
# Published curves have no markers, so in grey their dashes must tell them apart.
DASHES = {"Norma": (0, (1, 1.2)), "cSMTiser+LM": (0, (5, 1.5)), "NMT-2": (0, (5, 1.2, 1, 1.2))}
TRAINED_ON = " from "
PLACE = ["dataset", "text", "split", "train_size", "chunk", "seed"]


def styles(labels: Iterable[str]) -> dict[str, dict[str, Any]]:
    """A system looks the same in all reports. Others get markers that the figure does not have."""
    labels = list(dict.fromkeys(labels))
    taken = {STYLES[label][1] for label in labels if label in STYLES}
    markers = [marker for marker in SPARE_MARKERS if marker not in taken] or ["+"]
    spares = zip(cycle(SPARE_COLOURS), cycle(markers))
    looks = {label: STYLES.get(label) or next(spares) for label in labels}
    return {label: {"color": colour, "marker": marker} for label, (colour, marker) in looks.items()}


def with_labels(metrics: pd.DataFrame, report: str) -> pd.DataFrame:
    """Runs share a label only if they differ in nothing but dataset, size, chunk and seed."""
    # A language may lack a task, so "all tasks" means the most that its dataset has.
    tasks = metrics.auxiliary.map(lambda names: len(names.split("+")) if names else 0)
    most = tasks.groupby([metrics.dataset, metrics.system, metrics.variant]).transform("max")
    decodings = metrics.groupby(["system", "variant"]).decoding.transform("nunique")
    rows = zip(metrics.itertuples(), tasks == most, decodings > 1, strict=True)
    named = metrics.assign(label=[_label(report, *row) for row in rows]).reset_index(drop=True)
    details = [_differences(runs) for _, runs in named.groupby("label", sort=False)]
    elsewhere = (named.trained_on != "") & (named.trained_on != named.dataset)
    origin = (TRAINED_ON + named.trained_on).where(elsewhere, "")
    return named.assign(label=named.label + pd.concat(details).sort_index() + origin)


def _differences(runs: pd.DataFrame) -> pd.Series:
    """What else tells apart the runs of one name, such as " [epochs=8]"."""
    parts = []
    if runs.variant.iloc[0] != EXTERNAL:  # whose settings are each file's checksum
        settings = {text: json.loads(text) for text in runs.settings.unique()}
        for key in dict.fromkeys(key for values in settings.values() for key in values):
            # A setting that a run's release did not have yet counts as off.
            shown = {text: values.get(key) or 0 for text, values in settings.items()}
            if key not in ("sharing", "precision") and len(set(map(str, shown.values()))) > 1:
                parts.append(
                    runs.settings.map({t: f"{key}={v.get(key)}" for t, v in settings.items()})
                )
        precision = runs.settings.map({t: v.get("precision", "auto") for t, v in settings.items()})
        parts += [precision] * (precision.nunique() > 1)
    # These may vary with the language. They are a difference only between runs of one cell.
    cell = [*PLACE, "trained_on", "settings"] if parts else [*PLACE, "trained_on"]
    for column in ("sharing", "auxiliary", "resources"):
        if runs.groupby(cell)[column].nunique().max() > 1:
            parts.append(runs[column].replace("", f"no {column}"))
            cell.append(column)
    joined = [f" [{'; '.join(row)}]" for row in zip(*parts, strict=True)] if parts else ""
    return pd.Series(joined, runs.index, dtype=str)


def _label(report: str, run: Any, all_tasks: bool, several_decodings: bool) -> str:
    if run.variant == "zero-shot":
        return run.variant
    if run.variant.startswith("2017"):
        attention = "+A" if run.variant.endswith("attention") else ""
        return f"{'MTL' if run.auxiliary else 'base'} {DECODINGS_2017[run.decoding]}{attention}"
    name = run.system.rpartition(":")[2]
    if run.system == "seq2seq" and not run.auxiliary:
        name = SINGLE_TASK
    elif run.system == "seq2seq" and report == "auxiliary":
        name = ALL_TASKS if all_tasks and "+" in run.auxiliary else run.auxiliary
    elif run.system == "seq2seq":
        name = run.sharing if all_tasks else f"{run.sharing} {run.auxiliary}"
    elif run.system == "tagger" and run.auxiliary:
        name = "tagger MTL"
    details = ", ".join(filter(None, (run.variant, run.decoding if several_decodings else "")))
    return f"{name} ({details})" if details else name
