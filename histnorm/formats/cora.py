"""CorA-XML. Each annotated token (`mod`) gets a `norm`."""

from collections.abc import Iterable, Iterator
from xml.sax.saxutils import quoteattr

from histnorm.data.pair_tables import PairTable
from histnorm.data.pairs import Pair
from histnorm.data.preprocessing import is_punctuation
from histnorm.data.tokenizer import SENTENCE_END
from histnorm.errors import HistnormError
from histnorm.formats.markup import Node, TreeFormat
from histnorm.formats.passages import UNNAMED_LANGUAGE, Decided, Passage, Segment
from histnorm.formats.pieces import Span, TextEdit
from histnorm.formats.reasons import Reason
from histnorm.formats.regrouping import by_segment
from histnorm.formats.sniffing import Root

TOKENS = ("mod", "tok_anno")  # the second is the name in the reference corpora's exports
FORMS = ("utf", "ascii", "trans")  # the first that a token has is read
TRANSCRIBED = ("dipl", "tok_dipl")
FOREIGN = {"lat": "la", "fm": UNNAMED_LANGUAGE}  # by the name of a shift tag
NO_VALUE = ("", "--")


class Cora(TreeFormat):
    """The text is one passage. A segment's place is its `mod`."""

    name = "cora"
    suffixes = (".xml",)
    roots = ("text",)
    full_name = "CorA-XML"
    required = "token"

    @classmethod
    def recognizes(cls, head: str, root: Root | None) -> bool:
        signs = ("<cora-header", "<layoutinfo", "<dipl ", "<tok_dipl ")
        return super().recognizes(head, root) and any(sign in head for sign in signs)

    def passages(self) -> Iterator[Passage]:
        return self.make_passages(self._read_segments())

    def find_span(self, segment: Segment, start: int, end: int) -> Span:
        mod: Node = segment.place
        return next(filter(None, map(mod.opening.find_value_span, FORMS)))

    def write(self, decided: Iterable[Decided]) -> Iterator[bytes]:
        return self.markup.apply_edits(_add_norms(decided))

    def pairs(self) -> PairTable:
        """A word without a `norm` is not yet annotated, and is left out."""
        table = PairTable(self.source.name)
        for segment in map(self.apply_options, self._read_segments()):
            if segment.keep not in ("", Reason.ALREADY_NORMALIZED):
                continue
            if is_punctuation(segment.text) and not segment.pair:
                table.rows.append((0, Pair(segment.text, segment.text)))
            elif segment.pair and not segment.language:
                table.rows.append((0, Pair(*segment.pair)))
            elif not segment.language:
                table.dropped["no norm"] += 1
            if SENTENCE_END.fullmatch(segment.text):
                table.rows.append((0, None))
        if all(is_punctuation(source) for source, _ in table.pairs):
            raise HistnormError(f"{self.source.name}: no word has a normalization (norm)")
        return table

    def _read_segments(self) -> Iterator[Segment]:
        tokens = self.root.all("token")
        if not any(token.all(*TOKENS) for token in tokens):
            raise HistnormError(
                f"{self.source.name}: its words cannot be read, as no <token> has a <mod>"
            )
        languages = self._read_languages(tokens)
        line_starts = self._read_layout()
        current = ("", "")  # the page and the line
        for number, token in enumerate(tokens):
            # A token may run over a line's end. It counts for the line on which it starts.
            ids = [dipl.get("id") for dipl in token.all(*TRANSCRIBED)]
            page, line = line_starts.get(ids[0], current) if ids else current
            for mod in token.all(*TOKENS):
                segment = _read_mod(mod, languages.get(number, ""), page, line)
                if segment.text:
                    yield segment
            for name in ids:
                current = line_starts.get(name, current)

    def _read_languages(self, tokens: list[Node]) -> dict[int, str]:
        """Of the tokens that a shift tag marks as foreign, by their number."""
        numbers = {token.get("id"): number for number, token in enumerate(tokens)}
        languages: dict[int, str] = {}
        for shift in (tag for tags in self.root.all("shifttags") for tag in tags.all(*FOREIGN)):
            ends = [numbers[name] for name in shift.get("range").split("..") if name in numbers]
            if ends:
                languages |= dict.fromkeys(range(ends[0], ends[-1] + 1), FOREIGN[shift.name])
        return languages

    def _read_layout(self) -> dict[str, tuple[str, str]]:
        """The page and the name of each line, by the `dipl` with which it starts."""
        layout = [node for info in self.root.all("layoutinfo") for node in info.children]
        by_start = {(node.name, node.get("range").partition("..")[0]): node for node in layout}
        lines = {}
        page = ""
        for (name, first), line in by_start.items():
            if name != "line":
                continue
            column = by_start.get(("column", line.get("id")))
            new_page = by_start.get(("page", column.get("id"))) if column else None
            page = new_page.get("no") + new_page.get("side") if new_page else page
            lines[first] = page, line.get("name")
        return lines


def _read_mod(mod: Node, language: str, page: str, line: str) -> Segment:
    forms = map(mod.opening.attribute, FORMS)
    text = next((form for form in forms if form is not None), "")
    norm = mod.child("norm")
    given = norm.get("tag") if norm else ""
    return Segment(
        text,
        mod,
        token=True,
        space=" ",
        language=language,
        keep=Reason.ALREADY_NORMALIZED if given else "",
        pair=None if given in NO_VALUE else (text, given),
        page=page,
        line=line,
    )


def _add_norms(decided: Iterable[Decided]) -> Iterator[TextEdit]:
    for segment, decision in (found for passage in decided for found in by_segment(*passage)):
        mod: Node = segment.place
        if segment.keep or not decision.is_a_reading:
            continue
        if decision.checked:
            yield mod.set_attribute("checked", '"y"')
        tag = quoteattr(decision.normalized)
        empty = mod.child("norm")
        yield empty.set_attribute("tag", tag) if empty else mod.add_child(f"<norm tag={tag}/>")
