"""CorA-XML. Each annotated token (`mod`) gets a `norm`."""

from collections.abc import Iterable, Iterator
from xml.sax.saxutils import quoteattr

from histnorm.data.pair_tables import PairTable
from histnorm.data.pairs import Pair
from histnorm.data.preprocessing import is_punctuation
from histnorm.data.tokenizer import SENTENCE_END
from histnorm.errors import HistnormError
from histnorm.formats.markup import Node, TreeFormat
from histnorm.formats.passages import OTHER_LANGUAGE, Decided, Passage, Segment
from histnorm.formats.pieces import Span
from histnorm.formats.reasons import Reason
from histnorm.formats.rewriting import TextEdit, by_segment
from histnorm.formats.sniffing import Root

TOKENS = ("mod", "tok_anno")  # the second is the name in the reference corpora's exports
FORMS = ("utf", "ascii", "trans")  # the first that a token has is read
TRANSCRIBED = ("dipl", "tok_dipl")
FOREIGN = {"lat": "la", "fm": OTHER_LANGUAGE}  # by the name of a shift tag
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
            table.rows += [(0, None)] * bool(SENTENCE_END.fullmatch(segment.text))
        if all(is_punctuation(source) for source, _ in table.pairs):
            raise HistnormError(f"{self.source.name}: no word has a normalization (norm)")
        return table

    def _read_segments(self) -> Iterator[Segment]:
        tokens = self.root.all("token")
        numbers = {token.get("id"): number for number, token in enumerate(tokens)}
        languages: dict[int, str] = {}
        for shift in (tag for tags in self.root.all("shifttags") for tag in tags.all(*FOREIGN)):
            ends = [numbers[name] for name in shift.get("range").split("..") if name in numbers]
            for number in range(ends[0], ends[-1] + 1) if ends else ():
                languages[number] = FOREIGN[shift.name]
        if not any(token.all(*TOKENS) for token in tokens):
            raise HistnormError(
                f"{self.source.name}: its words cannot be read, as no <token> has a <mod>"
            )
        lines = self._read_layout()
        page = line = ""
        for number, token in enumerate(tokens):
            starts = [lines.get(dipl.get("id")) for dipl in token.all(*TRANSCRIBED)]
            page, line = next(filter(None, starts[:1]), (page, line))
            for mod in token.all(*TOKENS):
                forms = map(mod.opening.attribute, FORMS)
                text = next((form for form in forms if form is not None), "")
                norm = mod.child("norm")
                given = norm.get("tag") if norm else ""
                pair = None if given in NO_VALUE else (text, given)
                keep = Reason.ALREADY_NORMALIZED if given else ""
                language = languages.get(number, "")
                if text:
                    yield Segment(text, mod, True, " ", language, keep, pair, page=page, line=line)
            page, line = next(filter(None, reversed(starts)), (page, line))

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
