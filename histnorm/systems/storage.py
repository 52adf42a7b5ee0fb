"""The model file: a zip archive of JSON and safetensors, so nothing in it is executed."""

import json
import zipfile
import zlib
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from histnorm.data.lexicon import Lexicon
from histnorm.errors import HistnormError
from histnorm.files import atomic
from histnorm.registry import SYSTEMS
from histnorm.systems.base import Runtime, System
from histnorm.version import __version__

MODEL_FORMAT = 1


def save_system(
    path: Path, name: str, system: System, notes: dict[str, Any], with_lexicon: bool
) -> None:
    state = system.state()
    arrays = {k: np.ascontiguousarray(v) for k, v in state.items() if isinstance(v, np.ndarray)}
    header = {
        "format": MODEL_FORMAT,
        "histnorm": __version__,
        "system": name,
        "revision": system.revision,
        "settings": asdict(system.settings),
        "notes": notes,
        "state": {key: value for key, value in state.items() if key not in arrays},
    }
    members = {"model.json": json.dumps(header).encode(), "arrays": safetensors.numpy.save(arrays)}
    if with_lexicon:
        lexicon = system.lexicon
        members["lexicon.json"] = json.dumps(lexicon.words, ensure_ascii=False).encode()
        columns = {"frequencies": lexicon.frequencies, "listed": lexicon.listed}
        members["lexicon"] = safetensors.numpy.save(columns)
    with atomic(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        for member, content in members.items():
            # ZipInfo's fixed date keeps equal models equal byte for byte.
            archive.writestr(zipfile.ZipInfo(member), content, zipfile.ZIP_DEFLATED, 1)


def load_system(
    path: Path, lexicon: Lexicon | None = None, runtime: Runtime | None = None
) -> tuple[str, System, dict[str, Any]]:
    """The system's name, the system, and the notes that were saved with it."""
    try:
        with zipfile.ZipFile(path) as archive:
            header = json.loads(archive.read("model.json"))
            if header["format"] > MODEL_FORMAT:
                raise HistnormError(
                    f"{path}: made by histnorm {header['histnorm']} in model format "
                    f"{header['format']}; upgrade histnorm to open it"
                )
            state = header["state"] | safetensors.numpy.load(archive.read("arrays"))
            if "lexicon" in archive.namelist():
                columns = safetensors.numpy.load(archive.read("lexicon"))
                lexicon = Lexicon(json.loads(archive.read("lexicon.json")), **columns)
        kind = SYSTEMS[header["system"]]
        system = kind(kind.Settings(**header["settings"]), lexicon, runtime)
        system.restore(state)
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise HistnormError(f"{path}: {error.strerror}") from error
    except (
        zipfile.BadZipFile,
        zlib.error,
        safetensors.SafetensorError,
        EOFError,
        KeyError,
        NotImplementedError,
        OSError,
        TypeError,
        ValueError,
    ) as error:
        raise HistnormError(f"{path}: damaged, or not a histnorm model") from error
    return header["system"], system, header["notes"]
