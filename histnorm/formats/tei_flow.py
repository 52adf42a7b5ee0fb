"""Reading TEI as a person reads the page: as streams of characters, across the markup."""

from dataclasses import dataclass, field

from histnorm.formats.markup import Event
from histnorm.formats.text import BREAK, JOIN

# Markup that can stand inside a word. Any other element ends the sentence.
INLINE = frozenset(
    "abbr add addName am anchor bibl c corr damage date emph ex expan forename g geogName hi m "
    "measure mentioned milestone name num orgName orig persName placeName ptr ref roleName rs "
    "seg settlement sic soCalled subst supplied surname term title unclear".split()
)
LINE_ENDS = frozenset({"lb", "pb", "cb"})
# These interrupt the text, which goes on after them.
ASIDES = frozenset({"note", "fw", "figure", "del"})
# Not the source's words, or dealt with by an editor. A word that touches one is left alone.
OPAQUE = frozenset("choice code desc figDesc foreign formula gap ident reg teiHeader".split())
SEPARATORS = frozenset({"pc", "space"})
OPAQUE_MARK, TOKEN_MARK, PARAGRAPH_MARK = "\U0010fffd", "\U0010fffc", "\u2029"


@dataclass
class Token:
    """A `w` element, or a `choice` that has a normalization."""

    original: str
    existing: str | None
    opening: Event


@dataclass
class Flow:
    characters: list[str] = field(default_factory=list)
    places: list[tuple[int, int, int]] = field(default_factory=list)  # event, start and end
    tokens: dict[int, Token] = field(default_factory=dict)  # by the index of their mark

    def add(self, text: str, index: int, event: Event) -> None:
        self.characters += text
        if event.kind == "text":
            self.places += [(index, at, at + 1) for at in range(event.start, event.end)]
        else:
            self.places += [(index, event.start, event.end)] * len(text)

    def add_line_end(self, index: int, event: Event) -> None:
        """A page break and a line break in a row are one."""
        last = next((c for c in reversed(self.characters) if c != " "), "")
        self.add(" " if last == "\n" else "\n", index, event)


def read_flows(events: list[Event]) -> list[Flow]:
    """The main text of all `text` elements, and then each aside."""
    ends, flows = closing_events(events), [Flow()]
    # Where lines are marked up, the file's own line ends are only layout.
    layout = str.maketrans(
        "\r\t\n", "   " if any(e.name == "lb" for e in events if e.kind == "open") else "  \n"
    )
    open_flows, depth, index = flows[:], 0, 0
    while index < len(events):
        event, flow = events[index], open_flows[-1]
        name, opens = event.name, event.kind == "open"
        if event.kind in ("open", "close") and name == "text":
            depth += 1 if opens else -1
        if not depth:
            index = ends[index] if opens and name == "teiHeader" else index
        elif event.kind in ("text", "reference"):
            flow.add(event.value.translate(layout), index, event)
        elif event.kind == "opaque":
            flow.add(OPAQUE_MARK, index, event)
        elif opens and (mark := _whole_element(events, index, ends, flow)):
            flow.add(mark, index, event)
            index = ends[index]
        elif event.kind == "other" or name in INLINE or (name in LINE_ENDS and not opens):
            pass
        elif name in LINE_ENDS or (name in ASIDES and opens):
            flow.add_line_end(index, event)
            if name in ASIDES:
                flows.append(Flow())
                open_flows.append(flows[-1])
        elif name in ASIDES:
            open_flows.pop()
        else:
            flow.add(PARAGRAPH_MARK, index, event)
        index += 1
    return flows


def closing_events(events: list[Event]) -> dict[int, int]:
    ends, waiting = {}, []
    for index, event in enumerate(events):
        if event.kind == "open":
            waiting.append(index)
        elif event.kind == "close":
            ends[waiting.pop()] = index
    return ends


def _joins(event: Event) -> bool:
    hyphen = event.name == "g" and (event.attribute("ref") or "").endswith(
        ("EOLhyphen", "EOLunhyphen")
    )
    return hyphen or event.attribute("break") == "no"


def _whole_element(events: list[Event], index: int, ends: dict[int, int], flow: Flow) -> str:
    """What stands for an element that is not read character by character; else ""."""
    event = events[index]
    if _joins(event):
        return JOIN
    if event.name in SEPARATORS:
        return " "
    if event.name in ("w", "choice") and (token := _token(events[index : ends[index] + 1])):
        flow.tokens[len(flow.characters) + 1] = token
        return f" {TOKEN_MARK} "
    unknown_glyph = event.name == "g" and ends[index] == index + 1
    return OPAQUE_MARK if event.name in OPAQUE or unknown_glyph else ""


def _token(events: list[Event]) -> Token | None:
    opening, original, given, inside = events[0], "", "", list[str]()
    for event in events[1:-1]:
        if event.kind == "close":
            inside.pop()
        elif event.kind == "open":
            inside.append(event.name)
            original += JOIN if _joins(event) or event.name in LINE_ENDS else ""
            original += OPAQUE_MARK if event.name == "gap" else ""
        elif event.kind == "opaque":
            original += OPAQUE_MARK
        elif event.kind != "other" and "reg" in inside:
            given += event.value
        elif (
            event.kind != "other"
            and not {*ASIDES, "desc"} & {*inside}
            and not _second_choice([opening.name, *inside])
        ):
            original += event.value
    original, existing = " ".join(BREAK.sub("", original).split()), " ".join(given.split()) or None
    if opening.name == "choice":
        return Token(original, existing, opening) if existing else None
    for attribute in ("norm", "reg"):
        if (value := opening.attribute(attribute)) is not None:
            return Token(original, value, opening)
    # A fragment of a word that goes on in another `w` cannot be normalized alone.
    partial = opening.attribute("part") in ("I", "M", "F", "Y")
    return Token(original + OPAQUE_MARK * partial, existing, opening)


def _second_choice(path: list[str]) -> bool:
    return "choice" in path and ("sic" in path or "abbr" in path)
