"""JSON Lines. Each object gets a new field, and the rest of its line stays as it is."""

import json
import logging
import re
from collections import deque
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import accumulate, groupby, islice
from typing import Any, NamedTuple

from histnorm.data.pair_tables import PairTable
from histnorm.data.pairs import Pair
from histnorm.errors import HistnormError
from histnorm.formats.base import Format
from histnorm.formats.passages import Decided, Passage, Segment, windows
from histnorm.formats.regrouping import by_segment
from histnorm.formats.sniffing import Root

TEXT_FIELDS = ("text", "original", "orig")  # the first that is there is read
PAIR_FIELDS = (("original", "normalized"), ("orig", "norm"), ("text", "normalized"))
NEW_FIELDS = ("normalized", "predicted")
SAMPLE_LINES = 100
IDENTIFIER = re.compile(r"(?i:(?:^|[\W_])(?:id|uid|uuid|url|uri))$|[a-z]I[dD]$")
logger = logging.getLogger("histnorm")


class JsonLine(NamedTuple):
    """`record` is empty if the line is blank."""

    number: int
    raw: str
    record: dict[str, Any]

    def value(self, field: str) -> Any:
        """A field's name may be a path, such as `page.text`."""
        value: Any = self.record
        for key in [field] if field in value else field.split("."):
            value = value.get(key) if isinstance(value, dict) else None
        return value


class JsonLines(Format):
    """A passage is a field, which holds a text or a list of tokens. A place is a line."""

    name = "jsonl"
    suffixes = (".jsonl", ".ndjson")

    @classmethod
    def recognizes(cls, head: str, root: Root | None) -> bool:
        return bool(
            re.match(r'\s*\{[ \t]*"[^"\n]*"[ \t]*:[^\r\n]*(?:\}[ \t]*[\r\n]\s*(?:\{|\Z)|\Z)', head)
        )

    @cached_property
    def field(self) -> str:
        """The one that was asked for, or has a usual name, or is the only one with text."""
        wanted = self.options.column
        first = 0
        texts: dict[str, bool] = {}  # whether each can be read, which those in a list cannot
        for line in self._read_sample():
            first = first or line.number
            for path in (*_find_text_paths(line.record), wanted):
                texts[path] = texts.get(path, False) or _is_text(line.value(path))
        if not first or (wanted and texts[wanted]):
            return wanted
        del texts[wanted]
        candidates = [path for path in texts if not IDENTIFIER.search(path)]
        likely = [] if wanted else _select_usual_names(candidates) or candidates
        if len(likely) == 1 and texts[likely[0]]:
            rivals = [path for path in candidates if "." not in path and "." in likely[0]]
            if rivals and rivals != likely:
                logger.warning(
                    f"{self.source.name}:{first}: took '{likely[0]}' for the text, and not "
                    f"'{rivals[0]}'; --field chooses another"
                )
            return likely[0]
        fault = f"no field '{wanted}' holds text" if wanted else "which field is the text?"
        readable = ", ".join(path for path in texts if texts[path])
        in_list = next((path for path in candidates if not texts[path]), "")
        advice = f"Choose with --field from {readable}" if readable else "Choose with --field"
        if in_list:
            advice += f"; {in_list} is in a list of objects, which cannot be read"
        raise HistnormError(f"{self.source.name}:{first}: {fault} {advice}")

    def passages(self) -> Iterator[Passage]:
        return windows(self._read_segments())

    def write(self, decided: Iterable[Decided]) -> Iterator[bytes]:
        segments = (found for passage in decided for found in by_segment(*passage))
        return self.encoded(
            self._add_field(line, [decision.normalized for _, decision in group])
            for line, group in groupby(segments, lambda found: found[0].place)
        )

    def pairs(self) -> PairTable:
        """A line has a word, a sentence, or a list of tokens on each side."""
        fields = self._find_pair_fields()
        if not fields:
            raise HistnormError(
                f"{self.source.name}:1: no object has an original and its normalization; "
                "name the two fields with the columns option"
            )
        table = PairTable(self.source.name)
        sentence = None
        for line in (line for line in self._read_lines() if line.record):
            sides = list(map(line.value, fields))
            old, new = ([side] if isinstance(side, str) else side for side in sides)
            if not all(map(_is_text, sides)) or len(old) != len(new):
                table.dropped["a field is missing, or the two differ in length"] += 1
                continue
            if isinstance(sides[0], list) or sentence != line.record.get("sentence"):
                table.rows.append((line.number, None))
            sentence = line.record.get("sentence")
            pairs = map(Pair, old, new)
            table.rows += [(line.number, pair) for pair in pairs if all(pair)]
        return table

    def _find_pair_fields(self) -> tuple[str, ...]:
        for names in [self.options.columns] if self.options.columns else PAIR_FIELDS:
            for line in self._read_sample():
                if all(_is_text(line.value(name)) for name in names):
                    return names
        return ()

    def _read_sample(self) -> Iterator[JsonLine]:
        return islice((line for line in self._read_lines() if line.record), SAMPLE_LINES)

    def _read_lines(self) -> Iterator[JsonLine]:
        for number, raw in enumerate(self.source.lines(), 1):
            try:
                record = {} if raw.isspace() else json.loads(raw)
            except (ValueError, RecursionError):
                record = None
            if not isinstance(record, dict):
                raise HistnormError(
                    f"{self.source.name}:{number}: not a JSON object; "
                    "JSON Lines has a whole one on each line"
                )
            yield JsonLine(number, raw, record)

    def _read_segments(self) -> Iterator[Segment | None]:
        field = self.field
        without = []
        for line in self._read_lines():
            number = str(line.number)
            value = line.value(field)
            if line.record and not _is_text(value):
                without.append(line.number)
            if isinstance(value, list) and value and _is_text(value):
                offsets = accumulate((len(token) + 1 for token in value), initial=0)
                for token, offset in zip(value, offsets, strict=False):
                    yield Segment(token, line, token=True, space=" ", line=number, offset=offset)
            else:
                yield Segment(value if isinstance(value, str) else "", line, line=number)
            yield None
        if without:
            logger.warning(
                f"{self.source.name}:{without[0]}: left as they are, as '{field}' holds no text: "
                f"{len(without):,} lines"
            )

    def _add_field(self, line: JsonLine, normalized: list[str]) -> str:
        value = line.value(self.field)
        if not _is_text(value):
            return line.raw
        name = next((name for name in NEW_FIELDS if name not in line.record), "")
        if not name:
            raise HistnormError(
                f"{self.source.name}:{line.number}: it already has {' and '.join(NEW_FIELDS)}"
            )
        new = json.dumps(
            normalized[0] if isinstance(value, str) else normalized[: len(value)],
            ensure_ascii="\\u" in line.raw,
        )
        end = len(line.raw.rstrip()[:-1].rstrip())
        return f'{line.raw[:end]}, "{name}": {new}{line.raw[end:]}'


def _find_text_paths(record: dict[str, Any]) -> Iterator[str]:
    """Such as `page.text`. Those at the top come first."""
    fields = deque(record.items())
    while fields:
        path, value = fields.popleft()
        if value != [] and _is_text(value):
            yield path
            continue
        for inner in value if isinstance(value, list) else [value]:
            if isinstance(inner, dict):
                fields += ((f"{path}.{key}", held) for key, held in inner.items())


def _select_usual_names(paths: list[str]) -> list[str]:
    """A field at the top goes before those that are nested."""
    for usual in TEXT_FIELDS:
        for path in paths:
            if path.lower() == usual:
                return [path]
    for usual in TEXT_FIELDS:
        nested = [path for path in paths if path.lower().endswith(f".{usual}")]
        if nested:
            return nested
    return []


def _is_text(value: Any) -> bool:
    return all(isinstance(item, str) for item in (value if isinstance(value, list) else [value]))
