"""The measurements behind section 5 of the 2017 paper: does multi-task learning learn attention?"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.manifold import TSNE
from sklearn.metrics import cohen_kappa_score

from histnorm.benchmark.grid import Cell
from histnorm.benchmark.spec import predictions_file, probe_file
from histnorm.data.parquet import read_table
from histnorm.reports.kind import Tables

# The three models: their labels when decoded greedily (which is what is probed), and in Table 1.
MODELS = {
    "base": ("base G", "base B+F"),
    "attention": ("base G+A", "base B+F+A"),
    "MTL": ("MTL G", "MTL B+F"),
}
SAMPLE_COLUMNS = ("base G", "base B", "base B+F", "base B+F+A", "MTL B+F")
TEXT = ["dataset", "text", "split"]
FIGURE_4_TEXT = "N4"  # as in the paper
LONG_WORD = 7
LETTERS_IN_MAP = 32
WORDS_IN_MAP = 24
Probe = dict[str, dict[str, np.ndarray]]


def tabulate_probes(runs: pd.DataFrame, cells: list[Cell], results: Path) -> Tables:
    """For each text that has all three models, from its first seed and chunk."""
    rows: dict[str, list[dict[str, Any]]] = defaultdict(list)
    for _, own in runs.groupby(["dataset", "text"], sort=False):
        own = own.sort_values(["train_size", "chunk", "seed"], ascending=[False, True, True])
        cell_of = {
            row.label: (cells[row.cell].run, cells[row.cell].evaluation)
            for row in own.drop_duplicates("label").itertuples()
        }
        if not {*SAMPLE_COLUMNS, *(greedy for greedy, _ in MODELS.values())} <= set(cell_of):
            continue
        paths = {
            model: results / probe_file(*cell_of[labels[0]]) for model, labels in MODELS.items()
        }
        predictions = {n: results / predictions_file(*cell_of[n]) for n in SAMPLE_COLUMNS}
        if not all(path.exists() for path in (*paths.values(), *predictions.values())):
            continue
        probes = {model: _read_probe(path) for model, path in paths.items()}
        outputs = _read_outputs(predictions)
        found = {
            "agreement": [_measure_agreement(outputs)],
            "weight_changes": _list_weights(probes),
            "saliency": _correlate_saliency(probes),
            "character_map": _project(probes, "embedding", _find_common_letters(outputs), 7),
            "word_map": _project(probes, "encoding", _find_u_and_v_words(outputs), 5),
            "saliency_example": _choose_saliency_example(probes),
            "samples": _sample_disagreements(outputs),
        }
        place = own.iloc[0][TEXT].to_dict()
        for name, table in found.items():
            rows[name] += [place | row for row in table]
    tables = {name: pd.DataFrame(table) for name, table in rows.items()}
    return tables | summarize_weights(tables["weight_changes"]) if tables else {}


def summarize_weights(weights: pd.DataFrame) -> Tables:
    """All that the report draws from the output layers, so that the reference needs no weights."""
    correlations = pd.DataFrame(
        dict(zip(TEXT, text, strict=True))
        | {"r": _correlate_changes(own), "r_with_units_mismatched": _correlate_changes(own, 1)}
        for text, own in weights.groupby(TEXT, sort=False)
    )
    differences = weights.drop(columns=list(MODELS)).assign(
        attention_change=weights.attention - weights.base, MTL_change=weights.MTL - weights.base
    )
    return {"weight_correlation": correlations, "weight_differences": differences}


def select_text(table: pd.DataFrame, preferred: str) -> pd.DataFrame:
    return table[table.text == (preferred if preferred in set(table.text) else table.text.iloc[0])]


def _correlate_changes(weights: pd.DataFrame, shift: int = 0) -> float:
    """With a shift, the multi-task weights belong to other units, so only the base is in common."""
    by_attention = weights.attention - weights.base
    by_multi_task = np.roll(weights.MTL, shift) - weights.base
    return np.corrcoef(by_attention, by_multi_task)[0, 1]


def _read_probe(path: Path) -> Probe:
    probe: Probe = defaultdict(dict)
    for row in read_table(path).to_pylist():
        probe[row["kind"]][row["key"]] = np.array(row["values"])
    return probe


def _read_outputs(paths: dict[str, Path]) -> pd.DataFrame:
    tables = {label: read_table(path).to_pandas() for label, path in paths.items()}
    predictions = {label: table.prediction for label, table in tables.items()}
    return tables["base G"][["source", "target"]].assign(**predictions)


def _measure_agreement(outputs: pd.DataFrame) -> dict[str, float]:
    """Counts are for 1,000 tokens. Kappa compares which tokens two models get right."""
    right = {model: outputs[labels[1]] == outputs.target for model, labels in MODELS.items()}
    right["both"] = right["attention"] & right["MTL"]
    either = right["attention"] | right["MTL"]
    row = {"base errors": 1000 * (~right["base"]).mean()}
    for model in ("attention", "MTL", "both"):
        still_right = either if model == "both" else right[model]
        row[f"resolved by {model}"] = 1000 * (~right["base"] & right[model]).mean()
        row[f"introduced by {model}"] = 1000 * (right["base"] & ~still_right).mean()
    for a, b in combinations(MODELS, 2):
        varied = pd.concat([right[a], right[b]]).nunique() == 2
        row[f"kappa, {a} and {b}"] = cohen_kappa_score(right[a], right[b]) if varied else np.nan
    return row


def _list_weights(probes: dict[str, Probe]) -> Iterator[dict[str, Any]]:
    for symbol in probes["base"]["output_weights"]:
        weights = {model: probes[model]["output_weights"][symbol] for model in MODELS}
        for unit in range(len(weights["base"])):
            row = {model: np.float32(values[unit]) for model, values in weights.items()}
            yield {"symbol": symbol, "unit": unit, **row}


def _find_agreed_maps(probes: dict[str, Probe]) -> Iterator[tuple[str, str, dict[str, np.ndarray]]]:
    for key in probes["base"]["saliency"]:
        if all(key in probe["saliency"] for probe in probes.values()):
            source, output = key.split("\t")
            maps = {m: p["saliency"][key].reshape(-1, len(source) + 1) for m, p in probes.items()}
            yield source, output, maps


def _correlate_saliency(probes: dict[str, Probe]) -> Iterator[dict[str, Any]]:
    for source, _, maps in _find_agreed_maps(probes):
        for a, b in combinations(MODELS, 2):
            if np.ptp(maps[a]) and np.ptp(maps[b]):
                r = np.corrcoef(maps[a].ravel(), maps[b].ravel())[0, 1]
                yield {"models": f"{a} and {b}", "length": len(source), "r": r}


def _choose_saliency_example(probes: dict[str, Probe]) -> Iterator[dict[str, Any]]:
    """The first long word that the models agree to change; not picked for its correlation."""

    def rank(example: tuple[str, str, Any]) -> tuple[bool, ...]:
        source, output, _ = example
        return source == output, len(source) < LONG_WORD, not source.isalpha()

    agreed = sorted(_find_agreed_maps(probes), key=rank)
    for source, output, maps in agreed[:1]:
        for model, values in maps.items():
            for (row, column), value in np.ndenumerate(values):
                yield {
                    "model": model,
                    "source": source,
                    "output": output,
                    "row": row,
                    "column": column,
                    "saliency": value,
                }


def _find_common_letters(outputs: pd.DataFrame) -> list[str]:
    characters = pd.Series(list("".join(outputs.source))).value_counts().index
    return [character for character in characters if character.isalpha()][:LETTERS_IN_MAP]


def _find_u_and_v_words(outputs: pd.DataFrame) -> list[str]:
    """Where the two letters are interchangeable, as in the paper; else the commonest words."""
    # Short words without combining marks, which are the ones that a figure's font can show.
    words = [w for w in outputs.source.value_counts().index if w.isalpha() and len(w) < LONG_WORD]
    chosen = [word for word in words if word[0] in "uv"]
    return list(chosen if len(chosen) >= 10 else words)[:WORDS_IN_MAP]


def _project(
    probes: dict[str, Probe], kind: str, keys: list[str], perplexity: int
) -> Iterator[dict[str, Any]]:
    for model in ("base", "MTL"):
        known = [key for key in keys if key in probes[model][kind]]
        if len(known) > perplexity:
            vectors = np.array([probes[model][kind][key] for key in known])
            tsne = TSNE(perplexity=perplexity, random_state=0, method="exact")
            points = tsne.fit_transform(vectors)
            for key, (x, y) in zip(known, points, strict=True):
                yield {"model": model, "item": key, "x": x, "y": y}


def _sample_disagreements(outputs: pd.DataFrame) -> list[Any]:
    differing = outputs[outputs[list(SAMPLE_COLUMNS)].nunique(axis=1) > 1].drop_duplicates("source")
    return differing.sample(min(8, len(differing)), random_state=0).to_dict("records")
