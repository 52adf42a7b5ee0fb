"""What a system is called in a report."""

import json
from typing import Any

import pandas as pd

from histnorm.benchmark.spec import EXTERNAL
from histnorm.benchmark.tracks import track_name

SINGLE_TASK = "single-task"
ALL_TASKS = "all tasks"
DECODINGS_2017 = {"greedy": "G", "beam": "B", "filtered": "B+F"}
TRAINED_ON = " from "
PLACE = ["dataset", "text", "split", "train_size", "chunk", "seed"]  # what a label leaves open


def add_labels(metrics: pd.DataFrame, report: str) -> pd.DataFrame:
    """Runs share a label only if they differ in nothing but dataset, size, chunk and seed."""
    # A language may lack a task, so "all tasks" means the most that its dataset has.
    tasks = metrics.auxiliary.map(lambda names: len(names.split("+")) if names else 0)
    most = tasks.groupby([metrics.dataset, metrics.system, metrics.variant]).transform("max")
    decodings = metrics.groupby(["system", "variant"]).decoding.transform("nunique")
    systems = _shorten_names(metrics.system)
    rows = zip(metrics.itertuples(), systems, tasks == most, decodings > 1, strict=True)
    named = metrics.assign(label=[_name_run(report, *row) for row in rows]).reset_index(drop=True)
    details = [_describe_differences(runs) for _, runs in named.groupby("label", sort=False)]
    elsewhere = (named.trained_on != "") & (named.trained_on != named.dataset)
    origin = (TRAINED_ON + named.trained_on).where(elsewhere, "")
    return named.assign(label=named.label + pd.concat(details).sort_index() + origin)


def find_labels(name: str, metrics: pd.DataFrame) -> list[str]:
    """A name in an experiment is a label, or else stands for all labels of a system."""
    if (metrics.label == name).any():
        return [name]
    return list(metrics.label[metrics.system == name].unique())


def _shorten_names(systems: pd.Series) -> pd.Series:
    """module:Class without its module, unless two systems would then have one name."""
    short = systems.map(lambda name: name.rpartition(":")[2])
    return short.where(systems.groupby(short).transform("nunique") == 1, systems)


def _name_run(report: str, run: Any, name: str, all_tasks: bool, several_decodings: bool) -> str:
    if run.variant == "zero-shot":
        return run.variant
    if run.variant.startswith("2017") and run.decoding in DECODINGS_2017:
        attention = "+A" if run.variant.endswith("attention") else ""
        return f"{'MTL' if run.auxiliary else 'base'} {DECODINGS_2017[run.decoding]}{attention}"
    if run.system == "seq2seq" and not run.auxiliary:
        name = SINGLE_TASK
    elif run.system == "seq2seq" and report == "auxiliary":
        name = ALL_TASKS if all_tasks and "+" in run.auxiliary else run.auxiliary
    elif run.system == "seq2seq":
        name = run.sharing if all_tasks else f"{run.sharing} {run.auxiliary}"
    elif run.system == "tagger" and run.auxiliary:
        name = "tagger MTL"
    track = track_name(run.track) if report == "leaderboard" else ""
    decoding = run.decoding if several_decodings else ""
    details = ", ".join(filter(None, (track, run.variant, decoding)))
    return f"{name} ({details})" if details else name


def _describe_differences(runs: pd.DataFrame) -> pd.Series:
    """What else tells apart the runs of one name, such as " [epochs=8]"."""
    external = runs.variant.iloc[0] == EXTERNAL  # its settings are each file's checksum
    parts = [] if external else _describe_differing_settings(runs.settings)
    # These may vary with the language. They are a difference only between runs of one cell.
    cell = [*PLACE, "trained_on", "settings"] if parts else [*PLACE, "trained_on"]
    for column in ("sharing", "auxiliary", "resources"):
        if runs.groupby(cell)[column].nunique().max() > 1:
            parts.append(runs[column].replace("", f"no {column}"))
            cell.append(column)
    joined = [f" [{'; '.join(row)}]" for row in zip(*parts, strict=True)] if parts else ""
    return pd.Series(joined, runs.index, dtype=str)


def _describe_differing_settings(column: pd.Series) -> list[pd.Series]:
    """For each setting that is not the same in all runs, each run's `name=value`."""
    parsed = {text: json.loads(text) for text in column.unique()}
    parts = []
    for name in dict.fromkeys(name for settings in parsed.values() for name in settings):
        # A setting that a run's release did not have yet counts as off.
        values = {str(settings.get(name) or 0) for settings in parsed.values()}
        if name not in ("sharing", "precision") and len(values) > 1:
            shown = {text: f"{name}={settings.get(name)}" for text, settings in parsed.items()}
            parts.append(column.map(shown))
    precision = column.map({text: s.get("precision", "auto") for text, s in parsed.items()})
    return [*parts, precision] if precision.nunique() > 1 else parts
