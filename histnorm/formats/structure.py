"""The shape of the book, in the same terms whichever format it was read from."""

import re
from functools import lru_cache
from typing import NamedTuple

# Kinds of passage
HEADING = "heading"
PROSE = "prose"
VERSE = "verse"  # a "\n" in its text ends a line
SPEAKER = "speaker"
STAGE_DIRECTION = "stage direction"
ITEM = "item"  # of a list, or a table's cell
LABEL = "label"  # of the item that follows
NOTE = "note"
VARIANT = "variant"  # another witness's reading, or a deletion
FORME_WORK = "forme work"  # running heads, page numbers, signatures and catchwords

# Kinds of emphasis
ITALIC = "italic"
BOLD = "bold"
SMALL_CAPS = "small-caps"
SPACED = "spaced"
UNDERLINE = "underline"
SUPERSCRIPT = "superscript"

# What TEI's `rend`, CSS, class names and OCR programs call them.
EMPHASIS_NAMES = {
    ITALIC: "i|it|ital|italics?|cursive|kursiv|hi|aq|antiqua",
    BOLD: "b|bold|fett",
    SMALL_CAPS: "k|sc|smcap|small.?caps",
    SPACED: "g|spaced|gesperrt|letterspaced?",
    UNDERLINE: "u|ul|underlined?",
    SUPERSCRIPT: "(?:text-)?sup(?:er)?(?:script)?|raised|exposant|hochgestellt|volado|apice",
}


class Style(NamedTuple):
    """How a stretch of text is set."""

    kind: str = PROSE
    level: int = 0  # of a heading, from 1
    emphasis: frozenset[str] = frozenset()
    aside: int = 0  # the number of the note, figure or the like that it belongs to


class Anchor(NamedTuple):
    """The place of a note, a variant or forme work, whose text comes in a later passage."""

    aside: int  # as in the style of that text
    kind: str
    label: str = ""  # the source's mark for it, such as * or a siglum


class Location(NamedTuple):
    """Where something stands in the source. docs/formats.md says what each format counts."""

    page: str
    line: str
    start: int | None
    end: int | None


@lru_cache(1000)
def parse_emphasis(description: str) -> frozenset[str]:
    """That which a description such as "#i #b" or "font-style: italic" names."""
    return frozenset(
        emphasis
        for emphasis, names in EMPHASIS_NAMES.items()
        if re.search(rf"(?<![\w-])(?:{names})\b", description, re.IGNORECASE)
    )
