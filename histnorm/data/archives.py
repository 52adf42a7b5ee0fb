"""Zip archives, which workbooks, Word documents and models are."""

import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager

from histnorm.errors import HistnormError
from histnorm.files import InputFile, read_chunks

MAX_UNPACKED_BYTES = 1 << 30  # a full sheet of a million rows and ten columns has half of this
MAX_EXPANSION = 100  # real files unpack to 5 to 30 times their size
SMALL_BYTES = 50 << 20  # up to here, any expansion is harmless
COMPRESSIONS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
# A damaged archive can make its reader fail in any of these ways.
SIGNS_OF_DAMAGE: tuple[type[Exception], ...] = (
    zipfile.BadZipFile,
    zlib.error,
    AttributeError,
    EOFError,
    LookupError,
    OSError,
    RuntimeError,  # a password, or JSON that nests too deep
    SyntaxError,
    TypeError,
    ValueError,
)


def is_zip(source: InputFile) -> bool:
    return source.read(0, 4) == b"PK\x03\x04"


def open_archive(source: InputFile, most_bytes: int = 0) -> zipfile.ZipFile:
    """An archive that would unpack to too much is refused. `most_bytes` is another upper limit."""
    archive = zipfile.ZipFile(source.stream)
    members = archive.infolist()
    # Only with these does zipfile unpack no more than a member's declared size.
    if any(member.compress_type not in COMPRESSIONS for member in members):
        raise zipfile.BadZipFile("unknown compression")
    unpacked = sum(member.file_size for member in members)
    limit = min(most_bytes or MAX_UNPACKED_BYTES, max(SMALL_BYTES, MAX_EXPANSION * source.size))
    if unpacked > limit:
        raise HistnormError(
            f"{source.name}: too large: it unpacks to {unpacked >> 20:,} MB, and the limit "
            f"for a file of its size is {limit >> 20:,} MB"
        )
    return archive


def read_member(archive: zipfile.ZipFile, name: str) -> bytes:
    """Unlike `ZipFile.read`, this stops unpacking at the declared size."""
    member = archive.getinfo(name)
    with archive.open(member) as file:
        return file.read(member.file_size)


def list_members(source: InputFile) -> list[str]:
    """Empty if the archive is damaged, which is for its reader to report."""
    try:
        with report_damage(source.name, "a zip archive"):
            return zipfile.ZipFile(source.stream).namelist()
    except HistnormError:
        return []


def replace_members(
    archive: zipfile.ZipFile, new: Mapping[str, Iterable[bytes]]
) -> Iterator[bytes]:
    """A copy of the archive in which these members have new content."""
    with tempfile.TemporaryFile() as file:
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as copy:
            for name in dict.fromkeys(archive.namelist()):
                with copy.open(name, "w") as member, archive.open(name) as old:
                    if name in new:
                        member.writelines(new[name])
                    else:
                        shutil.copyfileobj(old, member)
        file.seek(0)
        yield from read_chunks(file)


@contextmanager
def report_damage(name: str, kind: str, *errors: type[Exception]) -> Iterator[None]:
    """One line for whatever a damaged archive causes. `errors` are its reader's own."""
    try:
        yield
    except SIGNS_OF_DAMAGE + errors as error:
        raise HistnormError(f"{name}: damaged, or not {kind}") from error
