"""The rule that says which reading holds. It is a pure function of the annotations in force.

1. An editor's answer for one place goes before their own merge for all places, and that goes before
   their answer for a single word in all places.
2. It goes before a colleague's only if it was given to settle a conflict with that answer.
3. What is left must agree. Otherwise the words are in conflict, and the oldest answer is shown.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from histnorm.review.annotations import Annotation
from histnorm.review.text import WordRange


class Rank(NamedTuple):
    """The higher goes first. Fields are compared in this order."""

    is_for_one_place: bool
    length: int = 0  # of two merges for all places that overlap, the longer wins
    earliness: int = 0  # and then the one that starts first


class Claim(NamedTuple):
    """What an annotation makes of the words at one place."""

    span: WordRange
    reading: str
    annotation: Annotation

    @property
    def rank(self) -> Rank:
        if self.annotation.position:
            return Rank(is_for_one_place=True)
        return Rank(is_for_one_place=False, length=self.span.length, earliness=-self.span.first)

    def agrees_with(self, other: "Claim") -> bool:
        return self.span == other.span and self.reading == other.reading


class Resolution(NamedTuple):
    """A stretch of words and the claims that stand on it, the oldest first."""

    span: WordRange
    claims: list[Claim]

    @property
    def is_conflict(self) -> bool:
        return not all(self.claims[0].agrees_with(claim) for claim in self.claims[1:])

    @property
    def shown(self) -> list[Claim]:
        return drop_overlapping(self.claims)


def resolve(claims: Iterable[Claim]) -> list[Resolution]:
    """In text order. The order of the claims makes no difference."""
    resolutions = []
    for group in _group_overlapping(claims):
        standing: list[Claim] = []
        for claim in sorted(group.claims, key=lambda claim: claim.rank, reverse=True):
            if not any(_goes_before(stronger, claim) for stronger in standing):
                standing.append(claim)
        # Without a merge that gave way, the group may fall apart.
        for stretch in _group_overlapping(standing):
            stretch.claims.sort(key=_get_age)
            resolutions.append(stretch)
    return resolutions


def drop_overlapping(claims: Iterable[Claim]) -> list[Claim]:
    """Each claim that overlaps none of those taken before it."""
    taken: list[Claim] = []
    for claim in claims:
        if not any(claim.span.overlaps(earlier.span) for earlier in taken):
            taken.append(claim)
    return taken


def _goes_before(claim: Claim, other: Claim) -> bool:
    if claim.rank <= other.rank or not claim.span.overlaps(other.span):
        return False
    is_own = claim.annotation.author.is_same(other.annotation.author)
    return is_own or other.annotation.id in claim.annotation.overrules


def _group_overlapping(claims: Iterable[Claim]) -> Iterator[Resolution]:
    """Groups of claims that share words, directly or through others."""
    group: list[Claim] = []
    stop = 0
    for claim in sorted(claims, key=lambda claim: claim.span):
        if group and claim.span.first >= stop:
            yield Resolution(WordRange(group[0].span.first, stop), group)
            group = []
        group.append(claim)
        stop = max(stop, claim.span.stop)
    if group:
        yield Resolution(WordRange(group[0].span.first, stop), group)


def _get_age(claim: Claim) -> tuple[str, str, WordRange]:
    return claim.annotation.time, claim.annotation.id, claim.span
