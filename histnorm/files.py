"""Reading text, and writing files that are either whole or absent."""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from histnorm.errors import HistnormError


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` if the block succeeds."""
    if path.exists() and not path.is_file():  # a device or pipe must not be replaced
        yield path
        return
    path = Path(os.path.realpath(path))  # nor a link
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_bytes(path: Path, content: bytes) -> None:
    with atomic(path) as scratch:
        scratch.write_bytes(content)


def write_json(path: Path, value: Any) -> None:
    write_bytes(path, json.dumps(value, indent=1, ensure_ascii=False).encode())


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise HistnormError(f"{path}: {error.strerror}") from error


def decode(content: bytes, name: object, encoding: str = "utf-8") -> str:
    """The text of a file, with its line ends and byte order mark as they are."""
    advice = "save it as UTF-8, or name its encoding with the encoding option"
    try:
        text = content.decode(encoding)
    except LookupError as error:
        raise HistnormError(f"{name}: there is no encoding called '{encoding}'") from error
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise HistnormError(f"{name}:{line}: not {encoding} text; {advice}") from error
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise HistnormError(f"{name}:{line}: not {encoding} text, as it has a null byte; {advice}")
    return text


def read_lines(path: Path, encoding: str = "utf-8") -> list[str]:
    return split_lines(decode(read_bytes(path), path, encoding))


def split_lines(text: str) -> list[str]:
    # Not splitlines(), which also breaks at characters that may stand inside a field.
    lines = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n").split("\n")
    return lines if lines[-1] else lines[:-1]


def checksum(path: Path) -> str:
    return hashlib.sha256(read_bytes(path)).hexdigest()


def short_hash(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:10]
