"""Reading text, and writing files that are either whole or absent."""

import codecs
import hashlib
import io
import json
import os
import shutil
import tempfile
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import IO, Any, Self

from histnorm.errors import HistnormError

CHUNK_BYTES = 1 << 18
MAX_LINE_LENGTH = 20_000_000  # characters; several times the longest novel
BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` if the block succeeds."""
    if path.exists() and not path.is_file():  # a device or pipe must not be replaced
        yield path
        return
    path = Path(os.path.realpath(path))  # nor a link
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.name}.{os.getpid()}-{threading.get_native_id()}.partial")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_bytes(path: Path, content: bytes) -> None:
    with atomic(path) as scratch:
        scratch.write_bytes(content)


def write_chunks(path: Path, chunks: Iterable[bytes]) -> None:
    with atomic(path) as scratch, scratch.open("wb") as file:
        file.writelines(chunks)


def write_json(path: Path, value: Any) -> None:
    write_bytes(path, json.dumps(value, indent=1, ensure_ascii=False).encode())


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise HistnormError(f"{path}: {error.strerror}") from error


def read_lines(path: Path, encoding: str = "utf-8") -> list[str]:
    with Source(path, encoding, by_mark=False) as source:
        return [line.rstrip("\r\n") for line in source.lines()]


class Source:
    """A file to read piece by piece, as often as needed. A pipe is first copied to disk.

    A byte order mark decides the encoding; without one it is `encoding`, or else UTF-8. The
    benchmark turns `by_mark` off, as the environments of its working copies lack webencodings.
    """

    def __init__(
        self, file: Path | IO[bytes], encoding: str = "", name: str = "", by_mark: bool = True
    ) -> None:
        self.name, self.encoding, self.by_mark = name or str(file), encoding, by_mark
        self.suffix = PurePath(self.name).suffix.lower()
        self.position = 0  # bytes read in the latest pass
        try:
            self.stream = file.open("rb") if isinstance(file, Path) else file
        except OSError as error:
            raise HistnormError(f"{self.name}: {error.strerror}") from error
        if not self.stream.seekable() or self.stream.tell():
            with self.stream as pipe:
                self.stream = tempfile.TemporaryFile()  # noqa: SIM115
                shutil.copyfileobj(pipe, self.stream)
        self.size = self.stream.seek(0, os.SEEK_END)
        self.marked = self.read(0, 3).startswith(BYTE_ORDER_MARKS)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stream.close()

    def read(self, start: int = 0, size: int = -1) -> bytes:
        self.stream.seek(start)
        return self.stream.read(size)

    def head(self) -> str:
        """The start of the text, to tell its format by. Faults are left for `chunks` to report."""
        return self._decoder("replace").decode(self.read(0, CHUNK_BYTES), True)

    def chunks(self) -> Iterator[str]:
        """The text without its byte order mark."""
        decoder, at, line = self._decoder("strict"), 0, 1
        while True:
            content = self.read(at, CHUNK_BYTES)
            try:
                text = decoder.decode(content, not content)
            except UnicodeError as error:
                before = getattr(error, "object", b"")[: getattr(error, "start", 0)]
                raise self._not_text(line + before.count(b"\n")) from error
            if "\0" in text:
                raise self._not_text(line + text.count("\n", 0, text.index("\0")))
            yield text if at else text.removeprefix("\ufeff")
            if not content:
                return
            self.position = at = at + len(content)
            line += text.count("\n")

    def lines(self) -> Iterator[str]:
        """With their ends: LF, CRLF or CR. Other separators may stand inside a field."""
        rest, count = "", 0
        for chunk in self.chunks():
            *whole, rest = io.StringIO(rest + chunk, newline="").readlines() or [""]
            if len(whole[0] if whole else rest) > MAX_LINE_LENGTH:
                raise HistnormError(
                    f"{self.name}:{count + 1}: the line is longer than the limit of "
                    f"{MAX_LINE_LENGTH:,} characters"
                )
            yield from whole
            count += len(whole)
        if rest:
            yield rest

    def _decoder(self, errors: str) -> Any:
        try:
            codec = codecs.lookup(self.encoding or "utf-8")
            "".encode(codec.name)  # some codecs, such as hex, are not for text
        except LookupError as error:
            raise HistnormError(
                f"{self.name}: there is no encoding called '{self.encoding}'"
            ) from error
        if not self.by_mark:
            return codec.incrementaldecoder(errors)
        import webencodings

        return webencodings.IncrementalDecoder(webencodings.Encoding(codec.name, codec), errors)

    def _not_text(self, line: int) -> HistnormError:
        option = ", or name its encoding with the encoding option" if self.encoding else ""
        return HistnormError(
            f"{self.name}:{line}: not {self.encoding or 'utf-8'} text; save it as UTF-8{option}"
        )


def checksum(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise HistnormError(f"{path}: {error.strerror}") from error


def short_hash(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:10]
