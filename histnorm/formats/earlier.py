"""Normalizations that a PAGE or ALTO file has from earlier, each for a whole line or string.

One may have been corrected by hand, and must stay. Or the text was corrected after it was made, and
it must go. The file does not say which, so each word is compared with its earlier normalization.
"""

import logging
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator

from rapidfuzz.distance import Levenshtein

from histnorm.data.string_folding import fold_for_lookup, strip_accents
from histnorm.data.tokenizer import Word
from histnorm.data.word_alignment import align_tokens, join_words, split_words_and_marks
from histnorm.formats.markup import Node
from histnorm.formats.passages import CARET, Decided, Decision, Passage, join_lines
from histnorm.formats.reasons import Reason
from histnorm.formats.rewriting import rewritten

logger = logging.getLogger("histnorm")
WordLink = tuple[list[Word], list[Word]]  # words of the text, and those that stand for them


class EarlierNormalizations:
    """`get_stored` gives an element's, or None. A segment's place starts with its element."""

    def __init__(self, name: str, get_stored: Callable[[Node], str | None]) -> None:
        self.name = name
        self.get_stored = get_stored
        self.outdated: set[Node] = set()  # the elements whose normalization is to be made anew
        self._kept: list[str] = []
        self._dropped: list[str] = []

    def reconcile(self, decided: Iterable[Decided]) -> Iterator[Decided]:
        """The decisions, with the earlier normalizations that still fit in their place."""
        for passage, decisions in decided:
            earlier = self._assemble_earlier_text(passage)
            if earlier is None or earlier == rewritten(passage.text, decisions, 0, passage.stop):
                yield passage, decisions
            else:
                yield passage, list(self._reconcile_passage(passage, decisions, earlier))
        if self._dropped:
            logger.warning(
                f"{self.name}: made anew, as they do not fit the text: "
                f"{len(self._dropped):,} normalizations, such as {self._dropped[0]}"
            )
        if self._kept:
            logger.warning(
                f"{self.name}: kept {len(self._kept):,} normalizations that are not the model's, "
                f"such as {self._kept[0]}; if the text was corrected since, delete them"
            )

    def _assemble_earlier_text(self, passage: Passage) -> str | None:
        """The passage as it was normalized, or None if no part of it was."""
        parts = []
        seen = set()
        for segment in passage.segments:
            stored = self.get_stored(segment.place[0]) if segment.place else None
            if stored is None:
                parts.append(segment.text)
            elif segment.place[0] not in seen:
                seen.add(segment.place[0])
                parts.append(stored)
            parts.append(segment.space)
        return "".join(parts) if seen else None

    def _reconcile_passage(
        self, passage: Passage, decisions: list[Decision], earlier: str
    ) -> Iterator[Decision]:
        starts = [decision.start for decision in decisions]
        end = 0
        for words, stored_words in _link_words(passage.text, earlier, decisions):
            start = words[0].start if words else end
            end = words[-1].end if words else end
            if not passage.start <= start < passage.stop:
                continue
            own = decisions[bisect_left(starts, start) : bisect_left(starts, end)]
            original = join_words(words)
            stored = join_words(stored_words)
            fresh = join_lines(rewritten(passage.text, own, start, end))
            # A word that the text has lost stood in the element before or after this place.
            near = (start, end) if words else (max(0, start - 1), min(end + 2, passage.stop))
            elements = self._find_normalized_elements(passage, *near)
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

    def _find_normalized_elements(self, passage: Passage, start: int, end: int) -> set[Node]:
        places = (segment.place for segment, _, _ in passage.parts(start, end))
        return {place[0] for place in places if place and self.get_stored(place[0]) is not None}


def _link_words(text: str, earlier: str, decisions: list[Decision]) -> list[WordLink]:
    """No link begins inside a decision."""
    inside = {at for decision in decisions for at in range(decision.start + 1, decision.end)}
    old = split_words_and_marks(text)
    new = split_words_and_marks(earlier)
    links: list[WordLink] = []
    for left, right in align_tokens([word.text for word in old], [word.text for word in new]):
        if not (links and old[left] and old[left][0].start in inside):
            links.append(([], []))
        links[-1][0].extend(old[left])
        links[-1][1].extend(new[right])
    return links


def _fits(original: str, normalized: str) -> bool:
    """Whether they can be one word: they differ in two letters at most, or in half of them."""
    old = _extract_letters(original)
    new = _extract_letters(normalized)
    if not old:
        return bool(original) or not new  # a sign may stand for any word
    return bool(new) and Levenshtein.distance(old, new) <= max(2, len(old) // 2, len(new) // 2)


def _extract_letters(text: str) -> str:
    return "".join(filter(str.isalnum, strip_accents(fold_for_lookup(text))))
