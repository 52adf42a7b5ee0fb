"""Normalizations that a PAGE or ALTO file has from earlier, each for a whole line or string.

One may have been corrected by hand, and must stay. Or the text was corrected after it was made, and
it must go. The file does not say which, so each word is compared with its earlier normalization.
"""

import logging
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator

from rapidfuzz.distance import Levenshtein

from histnorm.data.spelling import lookup_key, plain_letters
from histnorm.data.tokenizer import Word
from histnorm.data.word_alignment import align_tokens, atoms, phrase
from histnorm.formats.markup import Node
from histnorm.formats.passages import CARET, Decided, Decision, Passage, in_one_line
from histnorm.formats.reasons import Reason
from histnorm.formats.rewriting import rewritten

logger = logging.getLogger("histnorm")
Link = tuple[list[Word], list[Word]]  # words of the text, and those that stand for them


class EarlierNormalizations:
    """`stored` gives an element's, or None. A segment's place starts with its element."""

    def __init__(self, name: str, stored: Callable[[Node], str | None]) -> None:
        self.name = name
        self.stored = stored
        self.outdated: set[Node] = set()  # the elements whose normalization is to be made anew
        self._kept: list[str] = []
        self._dropped: list[str] = []

    def reconcile(self, decided: Iterable[Decided]) -> Iterator[Decided]:
        """The decisions, with the earlier normalizations that still fit in their place."""
        for passage, decisions in decided:
            earlier = self._earlier_text(passage)
            if earlier is None or earlier == rewritten(passage.text, decisions, 0, passage.stop):
                yield passage, decisions
            else:
                yield passage, list(self._reconciled(passage, decisions, earlier))
        if self._dropped:
            logger.warning(
                f"{self.name}: made anew, as the text has changed since: "
                f"{len(self._dropped):,} normalizations, such as {self._dropped[0]}"
            )
        if self._kept:
            logger.warning(
                f"{self.name}: kept {len(self._kept):,} normalizations that are not the model's, "
                f"such as {self._kept[0]}; delete one to have it made anew"
            )

    def _earlier_text(self, passage: Passage) -> str | None:
        """The passage as it was normalized, or None if no part of it was."""
        parts = []
        seen = set()
        for segment in passage.segments:
            stored = self.stored(segment.place[0]) if segment.place else None
            if stored is None:
                parts.append(segment.text)
            elif segment.place[0] not in seen:
                seen.add(segment.place[0])
                parts.append(stored)
            parts.append(segment.space)
        return "".join(parts) if seen else None

    def _reconciled(
        self, passage: Passage, decisions: list[Decision], earlier: str
    ) -> Iterator[Decision]:
        starts = [decision.start for decision in decisions]
        end = 0
        for words, stored_words in _links(passage.text, earlier, decisions):
            start = words[0].start if words else end
            end = words[-1].end if words else end
            if not passage.start <= start < passage.stop:
                continue
            own = decisions[bisect_left(starts, start) : bisect_left(starts, end)]
            original = phrase(words)
            stored = phrase(stored_words)
            fresh = in_one_line(rewritten(passage.text, own, start, end))
            # A word that the text has lost stood in the element before or after this place.
            near = (start, end) if words else (max(0, start - 1), min(end + 2, passage.stop))
            elements = self._with_stored(passage, *near)
            if fresh.replace(CARET, "") == stored.replace(CARET, "") or not elements:
                yield from own
            elif any(decision.checked for decision in own):
                self.outdated |= elements
                yield from own
            elif _fits(original, stored) or _fits(fresh, stored):
                self._kept.append(f"'{stored}' for '{original}'")
                if original and stored:
                    yield Decision(start, end, original, stored, 1.0, Reason.ALREADY_NORMALIZED)
            else:
                self._dropped.append(f"'{stored}' for '{original}'")
                self.outdated |= elements
                yield from own

    def _with_stored(self, passage: Passage, start: int, end: int) -> set[Node]:
        places = (segment.place for segment, _, _ in passage.parts(start, end))
        return {place[0] for place in places if place and self.stored(place[0]) is not None}


def _links(text: str, earlier: str, decisions: list[Decision]) -> list[Link]:
    """No link begins inside a decision."""
    inside = {at for decision in decisions for at in range(decision.start + 1, decision.end)}
    old = atoms(text)
    new = atoms(earlier)
    links: list[Link] = []
    for left, right in align_tokens([word.text for word in old], [word.text for word in new]):
        if not (links and old[left] and old[left][0].start in inside):
            links.append(([], []))
        links[-1][0].extend(old[left])
        links[-1][1].extend(new[right])
    return links


def _fits(original: str, normalized: str) -> bool:
    """Whether they can be one word: they differ in two letters at most, or in half of them."""
    old = _letters(original)
    new = _letters(normalized)
    if not old:
        return bool(original) or not new  # a sign may stand for any word
    return bool(new) and Levenshtein.distance(old, new) <= max(2, len(old) // 2, len(new) // 2)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, plain_letters(lookup_key(text))))
