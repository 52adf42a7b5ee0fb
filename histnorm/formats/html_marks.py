"""The numbers of pages, lines and notes that stand in a web page's text, and are no part of it."""

import html
import re
from collections.abc import Mapping
from enum import Enum, auto
from typing import NamedTuple

# These are searched for in an element's labels: its classes, its role and its epub:type.
PAGE_LABEL = re.compile(
    r"(?<!ocr_)page.?(?:num|no\b|nr|break|mark)|seitenzahl|\b(?:pb|pg|newpage|folio)\b"
)
VAGUE_PAGE_LABEL = re.compile(r"(?<!\S)(?:page|seite|pagina|fol)(?!\S)")  # it may hold a whole page
LINE_LABEL = re.compile(r"\b(?:line.?n(?:um|o)|lnum)")
NOTE_LABEL = re.compile(r"fnanchor|note.?ref")
PAGE_ID = re.compile(r"(?i)(?:page|pg|seite)[_-]?(?:\d|[ivxlc]+$)")
# What such a mark may hold: [Pg 41], xv, fol. 7v, or nothing.
NUMBER = re.compile(
    r"(?i)\W*(?:(?:pg|page|p|folio|fol|f|seite|sig|s|bl)(?:\b|(?=\d))\W*)?"
    r"(?P<number>[a-z]{0,3} ?\d[\w.-]{0,8}?(?: ?[rv])?|[ivxlcdmj]{1,9}|[a-z]|)\W*"
)
BRACKETED = re.compile(r"[\[{(|](?P<number>.{1,30})[\]})|]")  # such as [A ii verso]
BRACKETED_NUMERAL = re.compile(r"(?i)[\[{|][ivxlcj]{2,9}[\]}|]")
DIGIT = re.compile(r"\d")
LONGEST_NUMBER = 20  # characters, as in: Blz. 14 (A2 verso)
LONGEST_MARK = 300  # characters, with the tags inside it


class Counted(Enum):
    """What a mark gives the number of."""

    PAGE = auto()
    LINE = auto()
    NOTE = auto()
    UNKNOWN = auto()


class NumberMark(NamedTuple):
    counted: Counted
    number: str


class Content(NamedTuple):
    """The text of a short element, and the character after the element."""

    text: str
    following: str
    is_spaced: bool = False  # the text had a space at an edge


def read_short_content(page: str, start: int, tag: str) -> Content | None:
    """That of the element whose start tag ends at `start`, or None if it is long."""
    inner, closed, rest = page[start : start + LONGEST_MARK].partition(f"</{tag}")
    if not closed:
        return None
    text = html.unescape(re.sub("<[^>]*>", "", inner))
    return Content(" ".join(text.split()), rest[1:2], text != text.strip())


def find_counted(labels: str, attributes: Mapping[str, str], is_inline: bool) -> Counted | None:
    """What the element's attributes say that it numbers."""
    identifier = attributes.get("id") or attributes.get("name", "")
    if PAGE_LABEL.search(labels):
        return Counted.PAGE
    if LINE_LABEL.search(labels):
        return Counted.LINE
    if NOTE_LABEL.search(labels):
        return Counted.NOTE
    if is_inline and (VAGUE_PAGE_LABEL.search(labels) or PAGE_ID.match(identifier)):
        return Counted.PAGE
    return None


def read_mark(
    counted: Counted, content: Content, attributes: Mapping[str, str]
) -> NumberMark | None:
    """None if the element holds text, whatever its attributes say."""
    found = NUMBER.fullmatch(content.text)
    if counted is Counted.UNKNOWN:  # only a number in the middle of a word is surely a mark
        is_number = (found and DIGIT.search(content.text)) or BRACKETED_NUMERAL.match(content.text)
        return NumberMark(counted, "") if is_number and content.following.islower() else None
    if counted is Counted.PAGE:
        if not found and DIGIT.search(content.text) and len(content.text) <= LONGEST_NUMBER:
            return NumberMark(counted, content.text.strip("[]{}|"))
        found = found or BRACKETED.fullmatch(content.text)
        return NumberMark(counted, found["number"] or _name_page(attributes)) if found else None
    return NumberMark(counted, found["number"] or found[0]) if found else None


def _name_page(attributes: Mapping[str, str]) -> str:
    """An empty mark has the page's number in an attribute."""
    for name in ("title", "aria-label", "data-page", "data-page-number", "id", "name"):
        found = NUMBER.fullmatch(attributes.get(name, "").replace("_", " "))
        if found and found["number"]:
            return found["number"]
    return ""
