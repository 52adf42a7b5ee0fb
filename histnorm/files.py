"""Reading text, and writing files that are either whole or absent."""

import codecs
import hashlib
import io
import json
import os
import platform
import shutil
import tempfile
import uuid
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from pathlib import Path, PurePath
from typing import IO, Any, Self

from histnorm.errors import HistnormError

CHUNK_BYTES = 1 << 18
MAX_LINE_LENGTH = 20_000_000  # characters; several times the longest novel
BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
# A scratch file's name goes on with its process's id, and is short whatever its target's is.
SCRATCH_PREFIX = f".histnorm-{zlib.crc32(platform.node().encode()):08x}-"
_scratch_files: set[Path] = set()  # that this process is writing


@contextmanager
def write_atomically(path: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes `path`, with its permissions, if the block succeeds."""
    if path.exists() and not path.is_file():  # a device or pipe must not be replaced
        yield path
        return
    target = Path(os.path.realpath(path))  # nor a link
    target.parent.mkdir(parents=True, exist_ok=True)
    _remove_abandoned_scratch(target.parent)
    scratch = target.with_name(f"{SCRATCH_PREFIX}{os.getpid()}-{uuid.uuid4().hex[:12]}.partial")
    _scratch_files.add(scratch)
    try:
        scratch.touch(0o600 if target.exists() else 0o666)
        yield scratch
        if target.exists():
            _copy_permissions(target, scratch)
        scratch.replace(target)
    except OSError as error:
        if error.filename == str(scratch):
            error.filename = str(path)
        raise
    finally:
        with suppress(OSError):
            scratch.unlink()
        _scratch_files.discard(scratch)


def remove_own_scratch() -> None:
    """For a process that is about to end without unwinding."""
    for scratch in list(_scratch_files):
        with suppress(OSError):
            scratch.unlink()


@cache
def _remove_abandoned_scratch(folder: Path) -> None:
    """That of this machine's processes which were killed outright."""
    if os.name != "posix":  # elsewhere, signal 0 is no mere question
        return
    for scratch in folder.glob(f"{SCRATCH_PREFIX}*.partial"):
        with suppress(OSError, ValueError):
            try:
                os.kill(int(scratch.name.split("-")[2]), 0)
            except ProcessLookupError:
                scratch.unlink()


def _copy_permissions(old: Path, new: Path) -> None:
    status = old.stat()
    if hasattr(os, "chown"):
        with suppress(OSError):  # a user may give a file to a group of theirs, and root to anyone
            os.chown(new, -1, status.st_gid)
            os.chown(new, status.st_uid, -1)
    with suppress(OSError):  # some file systems have no permissions
        shutil.copystat(old, new)  # with access control lists, but also with the old times
        os.utime(new)


@contextmanager
def spool(chunks: Iterable[bytes], target: Path | None = None) -> Iterator[IO[bytes]]:
    """All the chunks in a file without a name, so that a kill while they are made leaves nothing.

    It lies on the target's disk if it can, which has room for it.
    """
    folders = target.absolute().parents if target else ()
    nearest = next((folder for folder in folders if os.path.isdir(folder)), None)
    usable = nearest and os.access(nearest, os.W_OK) and not nearest.is_relative_to("/dev")
    with tempfile.TemporaryFile(dir=nearest if usable else None) as file:
        file.writelines(chunks)
        file.seek(0)
        yield file


def read_chunks(file: IO[bytes]) -> Iterator[bytes]:
    return iter(partial(file.read, CHUNK_BYTES), b"")


def copy_to(path: Path, content: IO[bytes]) -> None:
    with write_atomically(path) as scratch, scratch.open("wb") as file:
        shutil.copyfileobj(content, file)


def write_bytes(path: Path, content: bytes) -> None:
    with write_atomically(path) as scratch:
        scratch.write_bytes(content)


def write_chunks(path: Path, chunks: Iterable[bytes]) -> None:
    with spool(chunks, path) as content:
        copy_to(path, content)


def write_json(path: Path, value: Any) -> None:
    write_bytes(path, json.dumps(value, indent=1, ensure_ascii=False).encode())


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise HistnormError(f"{path}: {error.strerror}") from error


def read_lines(path: Path, encoding: str = "utf-8") -> list[str]:
    with InputFile(path, encoding) as source:
        return [line.rstrip("\r\n") for line in source.lines()]


class InputFile:
    """A file to read piece by piece, as often as needed. A pipe is first copied to disk.

    A byte order mark decides the encoding; without one it is `encoding`, or else UTF-8.
    """

    def __init__(self, file: Path | IO[bytes], encoding: str = "", name: str = "") -> None:
        self.name = name or str(file)
        self.encoding = encoding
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
        return self._make_decoder("replace").decode(self.read(0, CHUNK_BYTES), True)

    def chunks(self) -> Iterator[str]:
        """The text without its byte order mark."""
        decoder = self._make_decoder("strict")
        at = 0
        line = 1
        while True:
            content = self.read(at, CHUNK_BYTES)
            try:
                text = decoder.decode(content, not content)
            except UnicodeError as error:
                before = getattr(error, "object", b"")[: getattr(error, "start", 0)]
                raise self._explain_not_text(line + before.count(b"\n")) from error
            if "\0" in text:
                raise self._explain_not_text(line + text.count("\n", 0, text.index("\0")))
            yield text if at else text.removeprefix("\ufeff")
            if not content:
                return
            at += len(content)
            self.position = at
            line += text.count("\n")

    def find_codec(self) -> codecs.CodecInfo:
        """The one that the text is read with."""
        decoder = self._make_decoder("replace")
        decoder.decode(self.read(0, 3), True)
        return decoder.encoding.codec_info

    def lines(self) -> Iterator[str]:
        """With their ends: LF, CRLF or CR. Other separators may stand inside a field."""
        rest = ""
        count = 0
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

    def _make_decoder(self, errors: str) -> Any:
        try:
            codec = codecs.lookup(self.encoding or "utf-8")
            "".encode(codec.name)  # some codecs, such as hex, are not for text
        except LookupError as error:
            raise HistnormError(
                f"{self.name}: there is no encoding called '{self.encoding}'"
            ) from error
        import webencodings  # a GPU machine lacks it, and reads no text

        return webencodings.IncrementalDecoder(webencodings.Encoding(codec.name, codec), errors)

    def _explain_not_text(self, line: int) -> HistnormError:
        option = ", or name its encoding with the encoding option" if self.encoding else ""
        return HistnormError(
            f"{self.name}:{line}: not {self.encoding or 'utf-8'} text; save it as UTF-8{option}"
        )


def cache_folder() -> Path:
    from platformdirs import user_cache_dir

    return Path(os.environ.get("HISTNORM_CACHE") or user_cache_dir("histnorm")).expanduser()


def checksum(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return checksum_stream(file)
    except OSError as error:
        raise HistnormError(f"{path}: {error.strerror}") from error


def checksum_stream(file: Any) -> str:
    """Of an open file, from where it stands."""
    return hashlib.file_digest(file, "sha256").hexdigest()


def short_hash(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:10]
