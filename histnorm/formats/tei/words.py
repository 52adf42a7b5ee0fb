"""Elements that are read as a whole: tokens, choices, and letters with markup of their own."""

from collections.abc import Iterator

from histnorm.data.spelling import GAP, HYPHENS
from histnorm.data.word_alignment import align_tokens, join_words, split_words_and_marks
from histnorm.formats.passages import CARET, Segment
from histnorm.formats.tei import elements as tei
from histnorm.formats.tei.flow import Element, Flow, Place, choose_reason

DELETED = "--"  # in TEITOK's attributes


def make_token(element: Element, place: Place, orig_is_source: bool) -> Segment:
    """A `w` or a `tok`."""
    tag = element.opening
    flow = element.flow
    text = flow.text()
    abbreviation = flow.abbreviation()
    if element.name == "tok":
        text = (tag.attribute("form") or text).replace(DELETED, "")
        expansion = tag.attribute("fform")
        if expansion and expansion not in (text, DELETED):
            abbreviation = text
            text = expansion
        normalized = tag.attribute("nform")
        pair = None if normalized is None else (text, normalized.replace(DELETED, ""))
    else:
        pair = _read_given_pair(element, text, orig_is_source)
    is_fragment = tag.attribute("part") in ("I", "M", "F", "Y") or GAP in text
    return Segment(
        text,
        place._replace(tags=((tag, text),)),
        token=True,
        space=" " if element.name == "w" else "",
        language=element.language,
        keep=choose_reason(element.keep, bool(pair), is_fragment),
        pair=pair,
        style=element.style,
        page=element.page,
        line=element.line,
        abbreviation=abbreviation,
        raised=flow.list_raised(),
    )


def _read_given_pair(element: Element, text: str, orig_is_source: bool) -> tuple[str, str] | None:
    tag = element.opening
    given = (tag.attribute("norm"), tag.attribute("reg"), element.flow.normalization())
    normalized = next((value for value in given if value is not None), None)
    original = tag.attribute("orig")
    if original is not None and orig_is_source and normalized in (None, text):
        return original, text
    return None if normalized is None and original is None else (text, normalized or text)


def choose_reading(element: Element, keeps_abbreviations: bool = False) -> tuple[str, Flow]:
    """The name and the text of the child that is read, or else the element's own."""
    readings = element.readings
    if not readings:
        return element.name, element.flow
    preferred = [*tei.EXPANSIONS.values()] if keeps_abbreviations else []
    for name in (*preferred, *tei.READINGS, *readings):
        if name in readings and name not in tei.NORMALIZATIONS:
            return name, readings[name]
    return element.name, element.flow


def collect_segments(element: Element, place: Place, name: str, flow: Flow) -> list[Segment]:
    """A choice, or letters whose element may not hold one, as segments that cannot be cut.

    `name` and `flow` are those of its reading.
    """
    text = flow.text()
    if not text and name in tei.LETTERS and flow.segments:  # <c> </c>
        text = " "
    short = element.readings.get(tei.EXPANSIONS.get(name, ""))
    regular = next(filter(None, map(element.readings.get, tei.NORMALIZATIONS)), None)
    normalized = regular.text() if regular else flow.normalization()
    if not normalized and "me:norm" in element.readings:  # a level that is still to be filled in
        normalized = None
    pair = None if normalized is None else (text, normalized)
    if pair and not pair[1] and text in set(HYPHENS):  # a hyphen at a line's end is dropped anyway
        pair = None
        normalized = None
    if pair and name == element.name and not text:  # the normalization is all there is
        pair = pair[1], pair[1]
    keep = element.keep or tei.PROTECTED.get(name, "")
    segment = Segment(
        text or normalized or "",
        place,
        language=element.language,
        keep=choose_reason(keep, bool(pair), is_fragment=False),
        pair=pair,
        style=element.style,
        page=element.page,
        line=element.line,
        abbreviation=short.text() if short else flow.abbreviation(),
        raised=(short.list_raised() if short else ()) + flow.list_raised(),
    )
    is_phrase = pair and " " in pair[0] and " " in pair[1]
    return list(_split_choice(segment, *pair)) if pair and is_phrase else [segment]


def _split_choice(whole: Segment, original: str, normalized: str) -> Iterator[Segment]:
    """A choice around a whole line. What the editor has added goes with the word before it."""
    old = split_words_and_marks(original)
    new = split_words_and_marks(normalized)
    links: list[tuple[slice, slice]] = []
    for left, right in align_tokens([word.text for word in old], [word.text for word in new]):
        if links and not (old[left] and old[links[-1][0]]):
            earlier_left, earlier_right = links.pop()
            left = slice(earlier_left.start, left.stop)
            right = slice(earlier_right.start, right.stop)
        links.append((left, right))
    for left, right in links:
        pair = join_words(old[left]), join_words(new[right])
        is_mark = pair[0] == pair[1] and not any(map(str.isalnum, pair[0]))
        yield whole._replace(
            text=pair[0],
            space=" " if original.startswith(" ", old[left][-1].end) else "",
            pair=None if is_mark else pair,
            abbreviation="",
            raised=whole.raised if CARET in pair[0] else (),
        )
