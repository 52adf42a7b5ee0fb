"""The model file: a zip archive of JSON and safetensors, so nothing in it is executed.

model.json    the format, the system with its revision and settings, notes, and the state
arrays        the state's arrays, each named by the JSON list of the keys that lead to it
lexicon.json  the lexicon's words,
lexicon       its arrays, and
usage         what modern text added to it; a benchmark run has none of the three
pairs.json    the training pairs as running text, only on request

Format 1 named arrays by a single key, and some systems' states were their training pairs.
Format 2 lacks two arrays of `usage` and two columns of an edit table.
"""

import json
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from histnorm.data.archives import open_archive, read_member, report_damage
from histnorm.data.lexicon import Lexicon, Usage
from histnorm.data.pairs import Pair, Sentence
from histnorm.errors import HistnormError
from histnorm.files import InputFile, write_atomically
from histnorm.registry import SYSTEMS
from histnorm.systems.base import Runtime, State, System
from histnorm.version import __version__

MODEL_FORMAT = 3
MAX_BYTES = 2**31  # unpacked


def save_system(
    path: Path,
    name: str,
    system: System,
    notes: dict[str, Any],
    with_lexicon: bool,
    pairs: Sequence[Sentence] = (),
) -> None:
    """`with_lexicon` makes the file stand alone. Any `pairs` are kept for `stored_pairs`."""
    arrays: dict[str, np.ndarray] = {}
    state = _without_arrays(system.state() | (system.tables() if with_lexicon else {}), [], arrays)
    header = {
        "format": MODEL_FORMAT,
        "histnorm": __version__,
        "system": name,
        "revision": system.revision,
        "settings": asdict(system.settings),
        "notes": notes,
        "state": state,
    }
    members = {"model.json": json.dumps(header).encode(), "arrays": safetensors.numpy.save(arrays)}
    if with_lexicon:
        lexicon = system.lexicon
        members["lexicon.json"] = json.dumps(lexicon.words, ensure_ascii=False).encode()
        columns = {"frequencies": lexicon.frequencies, "listed": lexicon.listed}
        members["lexicon"] = safetensors.numpy.save(columns)
        if lexicon.usage:
            members["usage"] = safetensors.numpy.save(lexicon.usage.arrays())
    if pairs:
        members["pairs.json"] = json.dumps(pairs).encode()
    # A network's weights hardly shrink, and a GPU would wait for the attempt.
    method = zipfile.ZIP_STORED if system.neural and not with_lexicon else zipfile.ZIP_DEFLATED
    with write_atomically(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        for member, content in members.items():
            # ZipInfo's fixed date keeps equal models equal byte for byte.
            archive.writestr(zipfile.ZipInfo(member), content, method, 1)


def load_system(
    path: Path, lexicon: Lexicon | None = None, runtime: Runtime | None = None
) -> tuple[str, System, dict[str, Any]]:
    """The system's name, the system, and the notes that were saved with it."""
    with _opened(path) as (archive, header):
        kind = SYSTEMS[header["system"]]
        state = header["state"]
        if header["revision"] > kind.revision:
            raise HistnormError(
                f"{path}: made by revision {header['revision']} of {header['system']}, but this "
                f"is revision {kind.revision}; upgrade to open it"
            )
        for name, array in safetensors.numpy.load(read_member(archive, "arrays")).items():
            _insert(state, [name] if header["format"] == 1 else json.loads(name), array)
        if "lexicon" in archive.namelist():
            lexicon = _read_lexicon(archive)
        system = kind(kind.Settings(**header["settings"]), lexicon, runtime)
        if header["format"] > 1 and header["revision"] == kind.revision:
            system.restore(state)
        else:
            system.language_code = header["notes"].get("repertoire", {}).get("language", "")
            system.migrate(state, header["format"], header["revision"])
        return header["system"], system, header["notes"]


def stored_pairs(path: Path) -> list[Sentence]:
    """The training pairs in text order, if the file has them."""
    with _opened(path) as (archive, header):
        sentences = []
        if "pairs.json" in archive.namelist():
            sentences = json.loads(read_member(archive, "pairs.json"))
        elif header["format"] == 1 and header["system"] in ("channel", "hybrid", "rules"):
            sentences = header["state"].get("sentences") or [header["state"].get("pairs", [])]
        return [[Pair(*pair) for pair in sentence] for sentence in sentences if sentence]


@contextmanager
def _opened(path: Path) -> Iterator[tuple[zipfile.ZipFile, dict[str, Any]]]:
    """The archive and its header. Whatever the content makes go wrong becomes one line."""
    with (
        InputFile(path) as source,
        report_damage(str(path), "a histnorm model", safetensors.SafetensorError),
    ):
        archive = open_archive(source, MAX_BYTES)
        header = json.loads(read_member(archive, "model.json"))
        if header["format"] > MODEL_FORMAT:
            raise HistnormError(
                f"{path}: made by histnorm {header['histnorm']} in model format "
                f"{header['format']}; upgrade histnorm to open it"
            )
        yield archive, header


def _read_lexicon(archive: zipfile.ZipFile) -> Lexicon:
    columns = safetensors.numpy.load(read_member(archive, "lexicon"))
    usage = None
    if "usage" in archive.namelist():
        usage = Usage.from_arrays(safetensors.numpy.load(read_member(archive, "usage")))
    return Lexicon(json.loads(read_member(archive, "lexicon.json")), **columns, usage=usage)


def _without_arrays(state: State, keys: list[str], arrays: dict[str, np.ndarray]) -> State:
    """The rest of the state, after its arrays have been put into `arrays`."""
    rest = {}
    for key, value in state.items():
        if isinstance(value, np.ndarray):
            arrays[json.dumps([*keys, key])] = np.ascontiguousarray(value)
        elif isinstance(value, dict):
            rest[key] = _without_arrays(value, [*keys, key], arrays)
        else:
            rest[key] = value
    return rest


def _insert(state: State, keys: list[str], array: np.ndarray) -> None:
    for key in keys[:-1]:
        state = state[key]
    state[keys[-1]] = array
