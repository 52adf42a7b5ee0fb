"""Four editions that people modernized, as lines of old and new spelling. No recipe reads them."""

import ast
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from lxml import etree

from histnorm.data.languages import pinned_group
from histnorm.files import read_lines

TEI = "{http://www.tei-c.org/ns/1.0}"
XML_ID = "{http://www.w3.org/XML/1998/namespace}id"
OPENBOEK_LABEL = re.compile(r"\[ @(\w+) (.*?) \]")
INDENTATION = re.compile(r"\s*\n\s*")


class Line(NamedTuple):
    """A line of verse, or a sentence of prose."""

    original: str
    modern: str


Paragraph = list[Line]


def read_half(language: str, half: int) -> list[Paragraph]:
    """The first half (1) is for tuning, and the second (2) for reporting."""
    files = pinned_group(f"edition.{language}/")
    paragraphs = [p for file in files for p in READERS[language](file.fetch()) if p]
    lengths = [sum(len(line.original) for line in paragraph) for paragraph in paragraphs]
    middle = next(n for n in range(len(lengths)) if 2 * sum(lengths[:n]) >= sum(lengths))
    return paragraphs[:middle] if half == 1 else paragraphs[middle:]


def _read_pulter(path: Path) -> Iterator[Paragraph]:
    """Each line has the manuscript as the witness ft, and the modern text as ee."""
    parser = etree.XMLParser(resolve_entities="internal", collect_ids=False)  # some ids repeat
    root = etree.parse(path, parser).getroot()
    poem = []
    for app in root.iterfind(f".//{TEI}body//{TEI}l/{TEI}app"):
        readings = {reading.get("wit"): reading for reading in app.iterfind(f"{TEI}rdg")}
        if "#ft" in readings and "#ee" in readings:
            original = _text_without(readings["#ft"], {"note", "del", "fw"})
            modern = _text_without(readings["#ee"], {"note", "del", "fw"})
            poem.append(Line(_tidy(original), _tidy(modern)))
    yield [line for line in poem if all(line)]


def _read_gongora(path: Path) -> Iterator[Paragraph]:
    """The poems have no stanzas, so a paragraph ends where a line ends a sentence."""
    sentence = []
    for element in etree.parse(path).iterfind(f".//{TEI}body//{TEI}l[@{XML_ID}]"):
        original = _text_without(element, {"note", "rdg", "reg", "corr", "expan"})
        modern = _text_without(element, {"note", "rdg", "orig", "sic", "abbr"})
        sentence.append(Line(_tidy(original), _tidy(modern)))
        if sentence[-1].original.endswith("."):
            yield sentence
            sentence = []
    yield sentence


def _read_medicine(path: Path) -> Iterator[Paragraph]:
    """Each cell is a Python list of tokens with their indices."""
    for row in filter(None, read_lines(path)):
        cells = [ast.literal_eval(cell) for cell in row.split("\t")]
        yield [Line(*(_join_tokens([token for token, _ in cell]) for cell in cells))]


def _read_openboek(path: Path) -> Iterator[Paragraph]:
    for row in filter(None, read_lines(path)):
        sentence = row.partition("|")[2]
        original = OPENBOEK_LABEL.sub(lambda label: _openboek_sides(label).original, sentence)
        modern = OPENBOEK_LABEL.sub(lambda label: _openboek_sides(label).modern, sentence)
        yield [Line(_join_tokens(original.split()), _join_tokens(modern.split()))]


def _openboek_sides(label: re.Match[str]) -> Line:
    kind, words = label.groups()
    if kind == "phantom":  # a word that the annotators added for their parser
        return Line("", "")
    if kind == "mwu":
        return Line(words, words)
    modern, _, original = words.partition(" ")
    return Line(original, modern.replace("~", " "))


def _text_without(element: etree._Element, dropped: set[str]) -> str:
    """A superscript gets ^ before it, as in our reader of TEI."""
    text = element.text or ""
    for child in element:
        if isinstance(child.tag, str) and etree.QName(child).localname not in dropped:
            text += _text_without(child, dropped)
        text += child.tail or ""
    if element.tag in (f"{TEI}choice", f"{TEI}w", f"{TEI}abbr"):
        text = INDENTATION.sub("", text)
    if element.tag == f"{TEI}hi" and element.get("rend") == "superscript" and text.strip():
        return "^" + text.strip()
    return text


def _tidy(text: str) -> str:
    return " ".join(text.split()).replace(" ^", "^")


def _join_tokens(tokens: list[str]) -> str:
    return re.sub(r" (?=[,.;:!?)])", "", " ".join(tokens))


READERS: dict[str, Callable[[Path], Iterator[Paragraph]]] = {
    "en": _read_pulter,
    "es": _read_gongora,
    "pt": _read_medicine,
    "nl": _read_openboek,
}
