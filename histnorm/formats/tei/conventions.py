"""What an element means where that depends on its attributes or its neighbours.

TEI has several ways to say most things, and projects add their own.
"""

import re

from histnorm.formats.markup import Event
from histnorm.formats.tei import elements as tei

DECLARATION = re.compile(r"""xmlns(?::([\w.-]+))?\s*=\s*["']([^"']*)""")
MENOTA_NAMESPACE = re.compile(r"https?://www\.menota\.org/")
MARKS_BROKEN_WORD = re.compile(r"(?<![a-z])(?:in.?word|worddiv|hyphen)|^[-=]$", re.IGNORECASE)
MARKS_HYPHEN = re.compile("hyphen|trenn|shy", re.IGNORECASE)
REST_OF_AM_AND_EX = re.compile(r"(?s)(?:(?!am>).){0,200}am>\s*<(?:\w+:)?ex[\s>]")
AFTER_OPENING_MARK = re.compile(r"""[(\[„“‚‘«»"'](?:<[^</>]*>)*\Z""")
BEFORE_CLOSING_MARK = re.compile(r"""(?:</[^>]*>)*[)\].,;:!?“”‘’«»"']""")

NOTE_ID = re.compile(r"""<(?:[\w.-]+:)?note\s[^>]*?xml:id\s*=\s*["']([^"']+)""")
# The rest of a `ref` that holds no more than a note's mark, such as 12, [a] or *.
NOTE_MARK = re.compile(r"(?:<\w[^<>]*>)?([^\w<]{0,2}(?:\d{1,4}|\w)?[^\w<]{0,2})(?:</\w+>)?</ref>")
# These are searched for in a note's type. The first two also in its resp.
EDITORIAL = re.compile(r"\bed\b|edit|crit|textual|apparat", re.IGNORECASE)
OF_THE_SOURCE = re.compile(r"\baut(?:hor\w*|eur|ore?)?\b|origin|source|scrib", re.IGNORECASE)
BY_AUTHOR = re.compile(r"\baut(?:hor\w*|eur|ore?)?\b", re.IGNORECASE)
PLACED = re.compile(r"marg|foot|end|side|inline|interlin", re.IGNORECASE)


class Namespaces:
    """The prefixes of a file's elements, each with its colon."""

    def __init__(self, source: str) -> None:
        self.tei: set[str] = set()
        self.menota: set[str] = set()
        for name, address in set(DECLARATION.findall(source)):
            prefix = f"{name}:" if name else ""
            if address == tei.NAMESPACE:
                self.tei.add(prefix)
            elif prefix and MENOTA_NAMESPACE.match(address):
                self.menota.add(prefix)

    def name_in_tei(self, tag: Event) -> str:
        """TEI's name for the element, or "" if it is in a namespace that is not known."""
        prefix, colon, name = tag.value.rpartition(":")
        if name in tei.OPAQUE:
            return name
        if prefix + colon in self.menota:
            return tei.MENOTA.get(name, "seg")
        is_tei = prefix + colon in self.tei and tag.attribute("xmlns") in (None, tei.NAMESPACE)
        return name if is_tei else ""


def find_notes(source: str) -> dict[str, int]:
    """Where the notes start, by their xml:id."""
    return {found[1]: found.start() for found in NOTE_ID.finditer(source)}


def is_editors_note(note: Event) -> bool:
    """The source's own notes have a hand or a place on its pages. An editor's have a type."""
    kind = note.attribute("type") or ""
    responsible = note.attribute("resp") or ""
    if responsible:
        is_authors = OF_THE_SOURCE.search(responsible) or BY_AUTHOR.search(kind)
        return bool(EDITORIAL.search(responsible) or not is_authors)
    if OF_THE_SOURCE.search(kind) or note.attribute("hand"):
        return False
    has_place = note.attribute("place") or PLACED.search(kind)
    categories = f"{kind} {note.attribute('subtype') or ''} {note.attribute('ana') or ''}"
    return bool(EDITORIAL.search(categories) or (kind and not has_place))


def continues_word(tag: Event) -> bool:
    """Whether the element says that the word goes on after it."""
    name = tag.name
    if name == "g":
        return (tag.attribute("ref") or "").endswith(("EOLhyphen", "EOLunhyphen"))
    if name == "pc":
        return tag.attribute("force") == "weak"
    if name == "metamark":
        return bool(MARKS_HYPHEN.search(tag.attributes))
    stated = tag.attribute("break")
    if stated or name not in tei.LINE_ENDS:
        return stated == "no"
    return any(MARKS_BROKEN_WORD.search(tag.attribute(key) or "") for key in ("type", "rend"))


def stands_beside_ex(source: str, mark: Event) -> bool:
    """Whether an `am` is next to the letters that it stands for."""
    follows_ex = source.endswith(("/ex>", ":ex>"), 0, mark.start)
    return follows_ex or bool(REST_OF_AM_AND_EX.match(source, mark.end))


def touches_punctuation(source: str, tag: Event) -> bool:
    """Whether a bracket, a comma or the like stands just outside this start or end tag."""
    if tag.kind == "close":
        return bool(BEFORE_CLOSING_MARK.match(source, tag.end))
    return bool(AFTER_OPENING_MARK.search(source, tag.start - 80, tag.start))
