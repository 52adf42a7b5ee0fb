"""What markup that is not read does to the words around it.

A *stand-in* is the character that takes the markup's place in the text. `JOIN` lets a word go on,
`LINE_END` ends a line, and `GAP` is something that cannot be read. An empty one leaves no trace.
"""

from histnorm.data.spelling import GAP, JOIN, LINE_END, WORD_END
from histnorm.formats.markup import Event
from histnorm.formats.tei import conventions
from histnorm.formats.tei import elements as tei
from histnorm.formats.tei.flow import Element


def find_stand_in(source: str, tag: Event, name: str, parent: Element) -> str | None:
    """For the element that `tag` opens, whose name in TEI is `name`. None if it is to be read."""
    flow = parent.flow
    if tag.attributes and conventions.continues_word(tag):
        return JOIN
    if name in tei.SILENT or name in tei.BOUND_TO_PARENT:
        return ""
    if name == "gb":  # a gathering begins with a page, which may have a mark of its own
        divides = tag.attribute("break") == "yes" or flow.ends_in_open_word()
        return LINE_END if divides else ""
    if name in tei.LINE_ENDS:
        if flow.in_word:
            return JOIN
        return " " if tag.attribute("break") == "yes" else LINE_END
    if name in tei.LOSSES and source.endswith("/>", 0, tag.end):
        return GAP
    if name == "am" and _is_expanded(source, tag, parent):
        return ""
    return GAP if not name or name in tei.OPAQUE else None


def _is_expanded(source: str, mark: Event, parent: Element) -> bool:
    """Whether the letters that a mark of abbreviation stands for are read in its place."""
    if parent.name == "choice":
        return False
    in_expansion = any(element.name == "expan" for element in parent.lineage())
    return in_expansion or conventions.stands_beside_ex(source, mark)


def choose_space_at_edge(source: str, tag: Event, name: str) -> str:
    """What parts a phrase from its neighbours. A bracket or a comma needs no space."""
    if name in ("l", "line"):
        return "\n" if tag.kind == "close" else LINE_END
    touches_mark = conventions.touches_punctuation(source, tag)
    return WORD_END if touches_mark and name != "space" else LINE_END


def may_break_word(source: str, milestone: Event, stated: str | None) -> bool:
    """Many editions mark a word that is broken only by setting no space around the `lb`."""
    before = source[milestone.start - 1]
    after = source[milestone.end]
    return stated == "maybe" or (before.isalpha() and after.isalpha())
