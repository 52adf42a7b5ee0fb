"""Markup is parsed again before any of it is handed on, so that no broken file is written."""

import zipfile
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import IO, Any

from histnorm.errors import HistnormError
from histnorm.files import read_chunks, spool

Check = Callable[[IO[bytes]], str]  # says what is wrong with a file, or ""


def validate(chunks: Iterable[bytes], check: Check, name: str) -> Iterator[bytes]:
    """The chunks wait on disk until the whole has passed. `name` is the input's."""
    with spool(chunks) as file:
        fault = check(file)
        if fault:
            raise HistnormError(f"{name}: nothing was written, as the result would be {fault}")
        file.seek(0)
        yield from read_chunks(file)


def find_xml_fault(file: IO[bytes]) -> str:
    from lxml import etree

    try:
        parse_xml(read_chunks(file), within_limits=False)
    except etree.XMLSyntaxError as error:
        return f"ill-formed XML: {error.msg.splitlines()[0]}"
    return ""


def find_archive_fault(original: IO[bytes], file: IO[bytes]) -> str:
    """Of a Word document or a workbook, in the parts that differ from the original's."""
    if file.read(2) != b"PK":  # a workbook that was converted to text
        return ""
    unchanged = {(part.filename, part.CRC) for part in zipfile.ZipFile(original).infolist()}
    with zipfile.ZipFile(file) as archive:
        for part in archive.infolist():
            if (part.filename, part.CRC) in unchanged or not part.filename.endswith(".xml"):
                continue
            with archive.open(part) as content:
                fault = find_xml_fault(content)
            if fault:
                return f"{fault} of {part.filename}"
    return ""


def parse_xml(chunks: Iterable[bytes], within_limits: bool = True) -> Any:
    """The document's prolog, or lxml's error. The tree is dropped as it grows."""
    from lxml import etree

    parser = etree.XMLPullParser(
        events=["start"],
        resolve_entities=False,
        load_dtd=False,
        no_network=True,
        collect_ids=False,
        huge_tree=not within_limits,
    )
    root = None
    for chunk in chunks:
        parser.feed(chunk)
        events = parser.read_events()
        if root is None:
            _, root = next(events, (None, None))
        deque(events, maxlen=0)  # or they would hold on to their elements
        _drop_closed_elements(root)
    return parser.close().getroottree().docinfo


def _drop_closed_elements(element: Any) -> None:
    """Only the last child of an element can still be open."""
    while element is not None and len(element):
        del element[:-1]
        element = element[0]
