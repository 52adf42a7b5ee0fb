"""A token on each line, in the first column if there are tabs."""

from collections.abc import Iterable, Iterator

from histnorm.formats.base import Format
from histnorm.formats.passages import Decided, Passage, Segment, windows
from histnorm.formats.regrouping import by_segment
from histnorm.formats.spreadsheets import write_rows


class WordList(Format):
    """A blank line ends a passage."""

    name = "words"
    converts_to = (".tsv", ".csv", ".xlsx")
    holds_alternatives = True

    def passages(self) -> Iterator[Passage]:
        return windows(self._read_segments())

    def _read_segments(self) -> Iterator[Segment | None]:
        start = 0
        for number, line in enumerate(self.source.lines(), 1):
            token = line.split("\t")[0].strip()
            offset = start + line.index(token)
            yield Segment(token, line, token=True, space=" ", line=str(number), offset=offset)
            start += len(line)
            if not token:
                yield None

    def write(self, decided: Iterable[Decided]) -> Iterator[bytes]:
        rows = (
            [segment.text, *self.options.cells(decision)] if segment.text else []
            for passage, decisions in decided
            for segment, decision in by_segment(passage, decisions)
        )
        return write_words(rows, self.options.output_suffix)


def write_words(rows: Iterable[list[str]], suffix: str) -> Iterator[bytes]:
    if suffix in (".csv", ".xlsx"):
        return write_rows(rows, suffix)
    return (("\t".join(row) + "\n").encode(errors="replace") for row in rows)


def make_token_passages(tokens: Iterable[str]) -> Iterator[Passage]:
    """A segment for each token. An empty one ends its passage."""

    def segments() -> Iterator[Segment | None]:
        for token in tokens:
            yield Segment(token, token=True, space=" ")
            if not token:
                yield None

    return windows(segments())
