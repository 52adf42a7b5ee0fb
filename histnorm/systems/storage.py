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
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from histnorm.data.lexicon import Lexicon, Usage
from histnorm.data.pairs import Pair, Sentence
from histnorm.errors import HistnormError
from histnorm.files import write_atomically
from histnorm.registry import SYSTEMS
from histnorm.systems.base import Runtime, State, System
from histnorm.version import __version__

MODEL_FORMAT = 3
# A file may unpack to MAX_RATIO times its size, within these bounds. Real ones reach about 5.
MAX_RATIO, SMALL_BYTES, MAX_BYTES = 50, 2**26, 2**31
SIGNS_OF_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    safetensors.SafetensorError,
    AttributeError,
    EOFError,
    LookupError,
    OSError,
    RuntimeError,  # JSON that nests too deep, a password, an unknown compression
    TypeError,
    ValueError,
)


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
    with write_atomically(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        for member, content in members.items():
            # ZipInfo's fixed date keeps equal models equal byte for byte.
            archive.writestr(zipfile.ZipInfo(member), content, zipfile.ZIP_DEFLATED, 1)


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
        for name, array in safetensors.numpy.load(_read(archive, "arrays")).items():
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
            sentences = json.loads(_read(archive, "pairs.json"))
        elif header["format"] == 1 and header["system"] in ("channel", "hybrid", "rules"):
            sentences = header["state"].get("sentences") or [header["state"].get("pairs", [])]
        return [[Pair(*pair) for pair in sentence] for sentence in sentences if sentence]


@contextmanager
def _opened(path: Path) -> Iterator[tuple[zipfile.ZipFile, dict[str, Any]]]:
    """The archive and its header. Whatever the content makes go wrong becomes one line."""
    try:
        with zipfile.ZipFile(path) as archive:
            limit = min(max(MAX_RATIO * path.stat().st_size, SMALL_BYTES), MAX_BYTES)
            if (size := sum(member.file_size for member in archive.infolist())) > limit:
                raise HistnormError(
                    f"{path}: unpacks to {size >> 20:,} MB, above the limit of {limit >> 20:,} MB "
                    "for a model file of its size"
                )
            header = json.loads(_read(archive, "model.json"))
            if header["format"] > MODEL_FORMAT:
                raise HistnormError(
                    f"{path}: made by histnorm {header['histnorm']} in model format "
                    f"{header['format']}; upgrade histnorm to open it"
                )
            yield archive, header
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise HistnormError(f"{path}: {error.strerror}") from error
    except SIGNS_OF_DAMAGE as error:
        raise HistnormError(f"{path}: damaged, or not a histnorm model") from error


def _read(archive: zipfile.ZipFile, name: str) -> bytes:
    """No more than the declared size is unpacked, which zipfile can promise only for deflate."""
    member = archive.getinfo(name)
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise NotImplementedError
    with archive.open(member) as file:
        return file.read(member.file_size)


def _read_lexicon(archive: zipfile.ZipFile) -> Lexicon:
    columns = safetensors.numpy.load(_read(archive, "lexicon"))
    usage = None
    if "usage" in archive.namelist():
        usage = Usage.from_arrays(safetensors.numpy.load(_read(archive, "usage")))
    return Lexicon(json.loads(_read(archive, "lexicon.json")), **columns, usage=usage)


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
