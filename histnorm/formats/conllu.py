"""CoNLL-U and CoNLL-U Plus. A changed word gets its normalization in MISC; all else stays."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from unicodedata import normalize

from histnorm.data.pair_tables import PairTable, drop_unfinished
from histnorm.data.pairs import Pair
from histnorm.errors import HistnormError
from histnorm.files import InputFile
from histnorm.formats.base import Format, FormatOptions
from histnorm.formats.passages import UNNAMED_LANGUAGE, Decided, Decision, Passage, Segment
from histnorm.formats.pieces import divide
from histnorm.formats.reasons import Reason
from histnorm.formats.regrouping import by_segment
from histnorm.formats.sniffing import Root
from histnorm.formats.structure import Location

COLUMNS = "ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC".split()
DECLARED_COLUMNS = re.compile(r"#\s*global\.columns\s*=(.*)")
START = re.compile(r"\s*(?:#.*\s+)*+1(?:-\d+)?(?:\t[^\t\r\n]+){9}[\r\n]")


class ConlluLine(NamedTuple):
    """`fields` is empty unless the line is a word's or a multiword token's."""

    number: int
    raw: str
    fields: dict[str, str]
    start: int  # in the file

    def misc(self, key: str) -> str | None:
        """The value of a key in MISC, or of a column of that name."""
        if key in self.fields:
            return None if self.fields[key] == "_" else self.fields[key].replace("_", " ")
        if key not in self.raw:
            return None
        found = re.search(rf"(?:^|\|){re.escape(key)}=([^|]*)", self.fields.get("MISC", ""))
        return found[1].replace(r"\p", "|") if found else None

    def find_language(self) -> str:
        is_foreign = "Foreign=Yes" in self.fields.get("FEATS", "")
        return self.misc("Lang") or (UNNAMED_LANGUAGE if is_foreign else "")


class Conllu(Format):
    """A passage is a sentence. A segment's place is its line, and those of its parts if any."""

    name = "conllu"
    suffixes = (".conllu", ".conllup", ".conll")
    plain = True
    holds_alternatives = True

    def __init__(self, source: InputFile, options: FormatOptions) -> None:
        super().__init__(source, options)
        if not re.fullmatch(r"[^\s|=]+", options.key):
            raise HistnormError(f"'{options.key}' cannot be a key in MISC")
        declared = DECLARED_COLUMNS.match(source.head())
        self.columns = declared[1].split() if declared else COLUMNS
        if "FORM" not in self.columns:
            raise HistnormError(f"{source.name}:1: there is no column FORM")

    @classmethod
    def recognizes(cls, head: str, root: Root | None) -> bool:
        return bool(DECLARED_COLUMNS.match(head) or START.match(head))

    def passages(self) -> Iterator[Passage]:
        return self.make_passages(self._read_segments())

    def locate(self, passage: Passage, start: int, end: int) -> Location:
        segment = passage.segment_at(start)
        line: ConlluLine = segment.place[0]
        before = line.raw.split("\t")[: self.columns.index("FORM")]
        start = line.start + sum(len(field) + 1 for field in before)
        return Location("", str(line.number), start, start + len(segment.text))

    def pairs(self) -> PairTable:
        """Words without the key count as unchanged."""
        table = PairTable(self.source.name)
        found = False
        for segment in self._read_segments():
            segment = segment and self.apply_options(segment)
            if segment and segment.token and not segment.language:
                pair = Pair(*segment.pair) if segment.pair else Pair(segment.text, segment.text)
                table.rows.append((segment.place[0].number, pair))
                found |= bool(segment.pair)
            elif not segment:
                table.rows.append((0, None))
        if not found:
            raise HistnormError(
                f"{self.source.name}: no word has a normalization ({self.options.key}= in MISC)"
            )
        return drop_unfinished(table)

    def write(self, decided: Iterable[Decided]) -> Iterator[bytes]:
        if "MISC" not in self.columns:
            raise HistnormError(f"{self.source.name}:1: there is no column MISC to write to")
        return self.encoded(
            "".join(line for pair in by_segment(*passage) for line in self._write_token(*pair))
            for passage in decided
        )

    def _read_lines(self) -> Iterator[ConlluLine]:
        start = 0
        for number, raw in enumerate(self.source.lines(), 1):
            fields = raw.rstrip("\r\n").split("\t")
            if raw.isspace() or raw.startswith("#"):
                yield ConlluLine(number, raw, {}, start)
            elif len(fields) != len(self.columns):
                raise HistnormError(
                    f"{self.source.name}:{number}: expected {len(self.columns)} columns, found "
                    f"{len(fields)}; is it another format than CoNLL-U?"
                )
            else:
                named = dict(zip(self.columns, fields, strict=True))
                empty_node = "." in named.get("ID", "")
                yield ConlluLine(number, raw, {} if empty_node else named, start)
            start += len(raw)

    def _read_segments(self) -> Iterator[Segment | None]:
        token: list[ConlluLine] = []
        parts = range(0)
        for line in self._read_lines():
            first, _, last = line.fields.get("ID", "").partition("-")
            if first.isdecimal() and int(first) in parts and not last:
                token.append(line)
                continue
            if token:
                yield self._read_token(token)
            numbered = first.isdecimal() and last.isdecimal()
            token = [line]
            parts = range(int(first), int(last) + 1) if numbered else range(0)
            if line.raw.isspace():
                yield None
        if token:
            yield self._read_token(token)

    def _read_token(self, lines: list[ConlluLine]) -> Segment:
        fields = lines[0].fields
        if not fields:
            return Segment("", lines)
        form = fields["FORM"]
        space = "" if "SpaceAfter=No" in fields.get("MISC", "") else " "
        language = ""
        is_normalized = False
        for line in lines:
            language = language or line.find_language()
            is_normalized = is_normalized or line.misc(self.options.key) is not None
        segment = Segment(form, lines, token=True, space=space, language=language)
        if not is_normalized:
            return segment
        pair = form, self._find_given_normalization(*lines) or form
        return segment._replace(keep=Reason.ALREADY_NORMALIZED, pair=pair)

    def _find_given_normalization(self, token: ConlluLine, *parts: ConlluLine) -> str | None:
        given = [part.misc(self.options.key) for part in parts]
        if token.misc(self.options.key) or not (any(given) and _spell_token(parts, token)):
            return token.misc(self.options.key)
        return "".join(new or part.fields["FORM"] for new, part in zip(given, parts, strict=True))

    def _write_token(self, segment: Segment, decision: Decision) -> Iterator[str]:
        token, *parts = segment.place
        key = self.options.key
        added = make_misc(decision, self.options)
        if not added or segment.pair:
            yield from (line.raw for line in segment.place)
            return
        yield _add_to_misc(token, added)
        # Parts that do not spell the token, as de and le for du, are the annotator's own forms.
        forms = [part.fields["FORM"] for part in parts]
        pieces = divide(decision.normalized, forms) if _spell_token(parts, token) else forms
        for part, form, piece in zip(parts, forms, pieces, strict=True):
            yield _add_to_misc(part, {key: piece.strip()} if piece != form else {})


def _spell_token(parts: Iterable[ConlluLine], token: ConlluLine) -> bool:
    return "".join(part.fields["FORM"] for part in parts) == token.fields["FORM"]


def make_misc(decision: Decision, options: FormatOptions) -> dict[str, str]:
    """What goes into MISC."""
    key = options.key
    added = {}
    if decision.changed:
        added[key] = decision.normalized.rstrip()
    if options.alternatives and decision.by_model:
        others = decision.alternatives[: options.alternatives]
        added[f"{key}Confidence"] = f"{decision.confidence:.3f}"
        added[f"{key}Alternatives"] = ",".join(f"{word}:{p:.3f}" for word, p in others)
    if decision.checked:
        added[f"{key}Checked"] = "Yes"
    return added


def format_misc(values: dict[str, str]) -> list[str]:
    items = (f"{key}={normalize('NFC', value)}" for key, value in values.items() if value)
    return [item.replace("|", r"\p") for item in items]


def _add_to_misc(line: ConlluLine, added: dict[str, str]) -> str:
    new = format_misc({key: value for key, value in added.items() if line.misc(key) is None})
    if not new:
        return line.raw
    kept = [] if line.fields["MISC"] in ("_", "") else [line.fields["MISC"]]
    fields = line.fields | {"MISC": "|".join(kept + new)}
    return "\t".join(fields.values()) + line.raw[len(line.raw.rstrip("\r\n")) :]
