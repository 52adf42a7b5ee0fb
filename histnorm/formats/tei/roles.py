"""Whose words an element holds: the source's, another witness's, or the modern editor's."""

from histnorm.formats.reasons import READ_ONLY, Reason
from histnorm.formats.selection import Selection
from histnorm.formats.tei import conventions
from histnorm.formats.tei import elements as tei
from histnorm.formats.tei.flow import Element


def find_reason_to_keep(element: Element, parent: Element) -> str:
    """Why the element's words are not to be normalized. Empty if they are."""
    name = element.name
    if name in ("note", "noteGrp"):
        is_editors = conventions.is_editors_note(element.opening)
    elif name == "mtok":
        is_editors = element.opening.attribute("nform") is not None
    else:
        is_editors = name == "listWit" or (name in tei.VERBATIM and parent.name != "choice")
    if is_editors:
        return Reason.EDITORS_MARKUP
    if name in tei.PROTECTED and parent.name != "expan" and parent.keep not in READ_ONLY:
        return tei.PROTECTED[name]
    return parent.keep


def rename_by_role(element: Element, parent: Element, selection: Selection | None) -> None:
    """An apparatus's first reading is its `lem`. A deletion that was restored is plain text."""
    if element.name in ("lem", "rdg"):
        app = next((outer for outer in element.lineage() if outer.name == "app"), parent)
        is_text = not app.has_lemma and _is_wanted(element, app, selection)
        element.name = "lem" if is_text else "rdg"
        app.has_lemma |= is_text
    elif element.name == "del" and parent.name == "restore":
        element.name = "seg"


def _is_wanted(reading: Element, app: Element, selection: Selection | None) -> bool:
    """The user's selectors can choose another witness. To skip the whole `app` chooses none."""
    if not selection:
        return True
    own_reason = selection.reason_to_keep(reading.opening.start, reading.opening.end)
    outer_reason = selection.reason_to_keep(app.opening.start, app.opening.end)
    return not own_reason or own_reason == outer_reason == Reason.SKIPPED
