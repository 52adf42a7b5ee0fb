"""Telling markup from prose, so that what cannot be read is refused by its name."""

import re
from typing import NamedTuple

from histnorm.files import InputFile

QUOTED = r"""(?:"[^"]*"|'[^']*')"""
# A comment, a processing instruction or a document type.
ASIDE = (
    r"<!--.*?-->|<\?.*?\?>"
    rf"|<!(?i:DOCTYPE)(?:{QUOTED}|[^\[>\"'])*+"
    rf"(?:\[(?:<!--.*?-->|<\?.*?\?>|{QUOTED}|[^\]\"'])*+\]\s*)?>"
)
FIRST_ELEMENT = re.compile(
    rf"\s*(?P<prolog>(?:(?:{ASIDE})\s*)*+)<(?P<name>[A-Za-z][\w.:-]*)(?P<rest>(?:\s[^<>]*)?/?)>",
    re.DOTALL,
)
P4_ROOTS = ("TEI.2", "teiCorpus.2")
BY_SUFFIX = {
    suffix: name
    for name, suffixes in {
        "SGML": ".sgm .sgml",
        "JSON": ".json",
        "YAML": ".yaml .yml",
        "Markdown": ".md .markdown",
        "reStructuredText": ".rst",
        "LaTeX": ".tex",
        "RTF": ".rtf",
    }.items()
    for suffix in suffixes.split()
}
STRING = r'"[^"\n]*"\s*'
BY_START = {
    "JSON": rf"\s*(?:\[\s*)*\{{\s*{STRING}:|\s*(?:\[\s*)+{STRING}[,\]]\s*[\"\[\]\d]",
    "RTF": r"\{\\rtf",
    "LaTeX": r"(?:\s*%.*)*+\s*\\(?:documentclass|begin|chapter|section|input|usepackage)\b",
    "XML": r"\s*<[?!](?:xml|DOCTYPE)",
}
BINARY = {
    b"PK\x03\x04": "a zip archive, such as an OpenDocument or EPUB file",
    b"%PDF-": "a PDF file",
    b"\xd0\xcf\x11\xe0": "an old or encrypted Word or Excel file",
    b"\x1f\x8b": "a gzip archive",
}
BINARY_SUFFIXES = ".doc .epub .gz .ods .odt .parquet .pdf .xls .xlsm .zip".split()


class Root(NamedTuple):
    """A document's first element: its name without a prefix, and the rest of its tag."""

    name: str
    attributes: str


def find_root(head: str) -> Root | None:
    """None for prose, even if it starts with an editor's <addition> or a page's <12>."""
    found = FIRST_ELEMENT.match(head)
    if not found:
        return None
    name = found["name"]
    after = head[found.end() :]
    root = Root(name.rpartition(":")[2], found["rest"])
    evident = found["prolog"] or "=" in found["rest"] or root.name.lower() == "html"
    return (
        root if evident or f"</{name}>" in after or re.search(r"</[\w:]+>", after[:5000]) else None
    )


def name_markup(source: InputFile, head: str, root: Root | None) -> str:
    """What the file is, if it is not prose."""
    if root and root.name in P4_ROOTS:
        return "TEI P4 (convert it to P5)"
    if root:
        return BY_SUFFIX.get(source.suffix) or f"XML with <{root.name}>"
    found = (name for name, start in BY_START.items() if re.match(start, head))
    return BY_SUFFIX.get(source.suffix) or next(found, "")


def name_binary(source: InputFile) -> str:
    return next((name for magic, name in BINARY.items() if source.read(0, 5).startswith(magic)), "")
