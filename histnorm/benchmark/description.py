"""The columns that say what a cell of a grid is: which system, on which data, with what."""

import json
from functools import cache
from pathlib import Path
from typing import Any

from histnorm.benchmark import tracks
from histnorm.benchmark.catalog import MODERN, WORD_LIST, Catalog
from histnorm.benchmark.grid import Cell, Grid
from histnorm.benchmark.plugins import load_system_class
from histnorm.benchmark.spec import EXTERNAL, Evaluation, Run
from histnorm.files import short_hash
from histnorm.systems.base import MAIN_TASK


def describe_cells(grid: Grid) -> list[dict[str, Any]]:
    return [_describe(cell, grid.catalog) for cell in grid.cells.values()]


def _describe(cell: Cell, catalog: Catalog) -> dict[str, Any]:
    run = cell.run
    evaluation = cell.evaluation
    resources = list_resources(run, evaluation)
    track = cell.track or tracks.narrowest_track(resources)
    settings = {name: value for name, value in run.settings.items() if name != "path"}
    return {
        "run_id": run.id,
        "dataset": evaluation.dataset,
        "text": evaluation.source.text,
        "system": run.system,
        "revision": run.revision,
        "variant": run.variant,
        "sharing": run.settings.get("sharing", "") if run.auxiliary else "",
        "auxiliary": "+".join(run.tasks),
        "decoding": evaluation.decoding,
        "trained_on": run.group if run.train else "",
        "train_size": run.size,
        "chunk": run.chunk,
        "seed": run.seed,
        "split": evaluation.split,
        "resources": ", ".join(resources),
        "settings": json.dumps(settings | json.loads(cell.sweep or "{}")),
        "whole": cell.whole,
        "sweep": cell.sweep,
        "track": track,
        "training_file": catalog.splits[evaluation.dataset, "train"],
        "scored_file": evaluation.source.file,
        "track_files": _hash_track_files(catalog, evaluation.dataset, track),
    }


def list_resources(run: Run, evaluation: Evaluation) -> list[str]:
    """What the run had besides its training pairs."""
    lexicon = Path(run.lexicon).name
    only_listed = lexicon.startswith(WORD_LIST) or run.system in tracks.WORD_LIST_SYSTEMS
    full_lexicon = lexicon and not only_listed

    def is_on(resource: str, default: bool) -> bool:
        return bool(run.settings.get(tracks.SWITCHES[resource], default))

    fitted_elsewhere = run.fingerprint and _has_initial_weights(
        run.system, run.command, run.language
    )
    had = {
        tracks.WORD_LIST: (lexicon and only_listed) or evaluation.lexicon,
        tracks.FULL_LEXICON: full_lexicon,
        tracks.FREQUENCIES: full_lexicon and is_on(tracks.FREQUENCIES, default=True),
        tracks.MODERN_TEXT: run.modern or lexicon.startswith(MODERN),
        tracks.LORE: is_on(tracks.LORE, default=False),
        tracks.INITIAL_WEIGHTS: is_on(tracks.INITIAL_WEIGHTS, default=bool(fitted_elsewhere)),
        tracks.UNLABELLED: run.unlabelled,
        "pairs of other languages": any(source.task == MAIN_TASK for source in run.auxiliary),
        tracks.NOT_RECORDED: run.variant == EXTERNAL,
    }
    return [name for name, used in had.items() if used] + run.tasks


@cache
def _has_initial_weights(system: str, command: str, language: str) -> bool:
    return bool(load_system_class(system, command).fingerprint(language))


def _hash_track_files(catalog: Catalog, dataset: str, track: str) -> str:
    """Of the modern data that the track offers, whichever of it a system takes."""
    offered = {tracks.WORD_LIST: catalog.word_lists, tracks.MODERN_TEXT: catalog.modern}
    allowed = tracks.TRACKS[track].resources
    return short_hash([files[dataset] for name, files in offered.items() if name in allowed])
