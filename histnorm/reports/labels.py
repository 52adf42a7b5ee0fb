"""What a system is called in a report, and how it is drawn in all of them."""

import zlib
from typing import Any

import pandas as pd

SINGLE_TASK, ALL_TASKS = "single-task", "all tasks"
DECODINGS_2017 = {"greedy": "G", "beam": "B", "filtered": "B+F"}
# Okabe and Ito's colour-blind safe palette, and three of Tol's.
BLACK, GREY, ORANGE, SKY, GREEN = "#000000", "#888888", "#E69F00", "#56B4E9", "#009E73"
BLUE, RED, PINK = "#0072B2", "#D55E00", "#CC79A7"
SAND, INDIGO, WINE = "#999933", "#332288", "#882255"
STYLES = {
    "identity": (GREY, ""),
    "lookup": (BLACK, "x"),
    "rules": (SAND, "v"),
    "perceptron": (PINK, "P"),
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
    "hybrid": (GREEN, "*"),
    "Norma": (SAND, ""),
    "cSMTiser+LM": (BLACK, ""),
    "NMT-1": (BLUE, ""),
    "NMT-2": (INDIGO, ""),
    "EATDP": (INDIGO, "^"),
    "EDP": (PINK, "v"),
}
SPARE_COLOURS, SPARE_MARKERS = (GREEN, SKY, WINE, INDIGO, PINK, SAND), "^>hpX"


def style(label: str) -> dict[str, Any]:
    number = zlib.crc32(label.encode())
    spare = SPARE_COLOURS[number % len(SPARE_COLOURS)], SPARE_MARKERS[number % len(SPARE_MARKERS)]
    colour, marker = STYLES.get(label, spare)
    return {"color": colour, "marker": marker}


def with_labels(metrics: pd.DataFrame, report: str) -> pd.DataFrame:
    """A language may lack a task, so "all tasks" means the most that its dataset has."""
    tasks = metrics.auxiliary.map(lambda names: len(names.split("+")) if names else 0)
    all_tasks = tasks == tasks.groupby(
        [metrics.dataset, metrics.system, metrics.variant]
    ).transform("max")
    decodings = metrics.groupby(["system", "variant"]).decoding.transform("nunique")
    rows = zip(metrics.itertuples(), all_tasks, decodings > 1, strict=True)
    return metrics.assign(label=[_label(report, *row) for row in rows])


def _label(report: str, run: Any, all_tasks: bool, several_decodings: bool) -> str:
    if run.variant == "zero-shot":
        return run.variant
    if run.variant.startswith("2017"):
        attention = "+A" if run.variant.endswith("attention") else ""
        return f"{'MTL' if run.auxiliary else 'base'} {DECODINGS_2017[run.decoding]}{attention}"
    name = run.system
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
