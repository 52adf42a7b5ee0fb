"""Word pairs from two kinds of annotated corpus, whose labels a program made."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from xml.etree import ElementTree

from histnorm.data.pairs import Pair, Sentence
from histnorm.errors import HistnormError
from histnorm.files import read_lines

TEI = "{http://www.tei-c.org/ns/1.0}"


def read_earlyprint(path: Path) -> list[Sentence]:
    """TEI in which `w/@reg` has a word's modern form, if that differs. Clitics are joined."""
    try:
        root = ElementTree.parse(path).getroot()
    except ElementTree.ParseError as error:
        raise HistnormError(f"{path}: not well-formed XML: {error}") from error
    sentences: list[Sentence] = [[]]
    joins_next = False
    for element in root.iterfind(f"{TEI}text//*"):
        word = " ".join("".join(element.itertext()).split()) if element.tag == f"{TEI}w" else ""
        if word:
            pair = Pair(word, element.get("reg") or word)
            if sentences[-1] and (joins_next or element.get("join") in ("left", "both")):
                before = sentences[-1].pop()
                pair = Pair(before.source + pair.source, before.target + pair.target)
            sentences[-1].append(pair)
            joins_next = element.get("join") in ("right", "both")
        elif element.tag == f"{TEI}pc":
            joins_next = False
            if element.get("unit") == "sentence":
                sentences.append([])
    return [sentence for sentence in sentences if sentence]


def read_orthcorr(path: Path) -> list[Sentence]:
    """CoNLL-U Plus in which the column OrthCorr has a word's modern form, if that differs."""
    return [
        list(filter(None, rows))
        for filled, rows in groupby(_read_orthcorr_rows(path), bool)
        if filled
    ]


def _read_orthcorr_rows(path: Path) -> Iterator[Pair | None]:
    lines = read_lines(path) or [""]
    names = lines[0].removeprefix("# global.columns =").split()
    if not {"FORM", "OrthCorr"} <= set(names):
        raise HistnormError(f"{path}:1: expected '# global.columns' with FORM and OrthCorr")
    form = names.index("FORM")
    corrected = names.index("OrthCorr")
    for number, line in enumerate(lines, 1):
        if not line.strip():
            yield None
        elif not line.startswith("#"):
            cells = line.split("\t")
            if len(cells) <= max(form, corrected):
                raise HistnormError(f"{path}:{number}: expected {len(names)} columns")
            yield Pair(cells[form], cells[corrected].replace("_", " ").strip() or cells[form])


READERS = {"earlyprint": read_earlyprint, "orthcorr": read_orthcorr}
