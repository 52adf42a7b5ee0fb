"""The vertical format of CWB and Sketch Engine. Each token's line gets a further column."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import pairwise
from xml.sax.saxutils import escape, unescape

from histnorm.data.pair_tables import PairTable
from histnorm.data.pairs import Pair
from histnorm.errors import HistnormError
from histnorm.formats.base import Format
from histnorm.formats.languages import parse_language_tag
from histnorm.formats.passages import Decided, Decision, Passage, Segment
from histnorm.formats.pieces import Span
from histnorm.formats.regrouping import by_segment
from histnorm.formats.sniffing import Root
from histnorm.formats.structure import HEADING, Style

TAG = re.compile(r"\s*<(?P<closes>/?)(?P<name>[?!]|[^\W\d][\w.:-]*)[^\t]*?(?P<empty>/?)>\s*")
LANGUAGE = re.compile(r"\s(?:xml:)?lang(?:uage)?=[\"']([^\"']*)")
MAIN_LANGUAGE = re.compile(rf"<(?:corpus|doc|text)\b[^<>]*?{LANGUAGE.pattern}")
PAGE_NUMBER = re.compile(r"\s*<(?:page|pb)\s(?:.*\s)?(?:n|no|num|number)=[\"']([^\"']*)")
QUOTES = {"&quot;": '"', "&apos;": "'"}
PASSAGES = frozenset("corpus div doc head p text".split())


class Vertical(Format):
    """A passage is a paragraph. A segment's place is its line; one of markup has no text."""

    name = "vertical"
    suffixes = (".vrt", ".vert", ".vertical")
    holds_alternatives = True

    @classmethod
    def recognizes(cls, head: str, root: Root | None) -> bool:
        lines = head.splitlines()[:-1] if root else []
        tags = [line for line in lines if TAG.fullmatch(line) and line.count("<") == 1]
        tokens = [line for line in lines if re.match(r"(?:[^\s<]+|<)(?:\t|$)", line)]
        return bool(tokens) and len(tags) + len(tokens) >= 0.95 * len(list(filter(None, lines)))

    @cached_property
    def width(self) -> int:
        return 1 + max(
            (line.count("\t") for line in self.source.lines() if _is_token(line)), default=0
        )

    def passages(self) -> Iterator[Passage]:
        main = MAIN_LANGUAGE.search(self.source.head())
        column = self._parse_column(self.options.column or "1")
        return self.make_passages(
            self._read_segments(column), parse_language_tag(main[1]) if main else ""
        )

    def find_span(self, segment: Segment, start: int, end: int) -> Span:
        *before, cell = segment.place.split("\t")[: int(self.options.column or "1")]
        start = segment.offset + sum(len(other) + 1 for other in before)
        return start + len(cell) - len(cell.lstrip()), start + len(cell.rstrip())

    def write(self, decided: Iterable[Decided]) -> Iterator[bytes]:
        return self.encoded(
            self._add_cells(segment.place, decision) if segment.token else segment.place
            for passage, decisions in decided
            for segment, decision in by_segment(passage, decisions)
        )

    def pairs(self) -> PairTable:
        if not self.options.columns and self.width != 2:
            raise HistnormError(
                f"{self.source.name}:1: which columns are the original and its normalization? "
                "Give their numbers with the columns option"
            )
        columns = list(map(self._parse_column, self.options.columns or "12"))
        table = PairTable(self.source.name)
        for number, line in enumerate(self.source.lines(), 1):
            if not line.strip() or line.lstrip().startswith("</"):
                table.rows.append((number, None))
            if not _is_token(line):
                continue
            pair = Pair(*(_read_cell(line, column) for column in columns))
            if all(pair):
                table.rows.append((number, pair))
            else:
                table.dropped["empty field"] += 1
        return table

    def _add_cells(self, line: str, decision: Decision) -> str:
        text = line.rstrip("\r\n")
        padding = "\t" * (self.width - text.count("\t"))
        return text + padding + escape("\t".join(self.options.cells(decision))) + line[len(text) :]

    def _parse_column(self, number: str) -> int:
        if not (number.isdecimal() and 0 < int(number) <= self.width):
            raise HistnormError(
                f"{self.source.name}:1: there is no column {number}; they count from 1"
            )
        return int(number) - 1

    def _read_segments(self, column: int) -> Iterator[Segment | None]:
        languages = {"": ""}  # of the open structures that state one
        style = Style()
        page = ""
        end = 0
        for number, (line, following) in enumerate(pairwise(_append_end(self.source.lines())), 1):
            start = end
            end += len(line)
            if _is_token(line):
                yield Segment(
                    _read_cell(line, column),
                    line,
                    token=True,
                    space="" if following.strip() == "<g/>" else " ",
                    language=next(reversed(languages.values())),
                    style=style,
                    page=page,
                    line=str(number),
                    offset=start,
                )
                continue
            yield Segment("", line)
            tag = TAG.fullmatch(line)
            if not tag or tag["name"] in PASSAGES or (tag["name"] == "s" and tag["closes"]):
                yield None
            numbered = PAGE_NUMBER.match(line)
            page = numbered[1] if numbered else page
            if tag and not tag["empty"]:
                if tag["name"] == "head":
                    style = Style() if tag["closes"] else Style(HEADING, 1)
                languages.pop(tag["name"], None)
                stated = LANGUAGE.search(line)
                if stated:
                    languages[tag["name"]] = parse_language_tag(stated[1])


def _append_end(lines: Iterable[str]) -> Iterator[str]:
    yield from lines
    yield ""


def _is_token(line: str) -> bool:
    return not (line.isspace() or TAG.fullmatch(line))


def _read_cell(line: str, column: int) -> str:
    cells = line.rstrip("\r\n").split("\t")
    return unescape(cells[column].strip(), QUOTES) if column < len(cells) else ""
