"""All annotations of a project, and which of them are in force.

That does not depend on the order of their arrival, so two histories are merged by putting them
together.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from histnorm.review.annotations import Annotation, Observation


class Change(NamedTuple):
    """The annotations that came into force, and those that went out of it."""

    gained: list[Annotation]
    lost: list[Annotation]


class History:
    """`toggles` counts how often an annotation was undone or redone, so an odd count is undone.

    Of two counts for one annotation the higher is the later, whichever project it comes from.
    """

    def __init__(
        self, annotations: Iterable[Annotation] = (), toggles: Mapping[str, int] | None = None
    ) -> None:
        self.annotations: dict[str, Annotation] = {}
        self.arrival: dict[str, int] = {}  # how many annotations the project had before each
        self.transactions: dict[str, list[Annotation]] = defaultdict(list)
        self.toggles = dict(toggles or {})
        self.revision = 0  # grows with every change, and is 0 while there is no annotation
        self._successors: dict[str, list[str]] = defaultdict(list)
        self._observed: list[Annotation] = []
        for annotation in annotations:
            self._append(annotation)

    def is_undone(self, id: str) -> bool:
        return self.toggles.get(id, 0) % 2 == 1

    def find_successor(self, id: str) -> Annotation | None:
        """One that has replaced it. A link of the chain may be undone without breaking it."""
        later = _walk([id], lambda id: self._successors.get(id, ()))
        return next((self.annotations[id] for id in later if not self.is_undone(id)), None)

    def holds(self, id: str) -> bool:
        if id not in self.annotations or self.is_undone(id):
            return False
        return id not in self._successors or not self.find_successor(id)

    def in_force(self) -> list[Annotation]:
        return [annotation for id, annotation in self.annotations.items() if self.holds(id)]

    def observations(self) -> list[Observation]:
        standing = (each for each in self._observed if not self.is_undone(each.id))
        return [annotation.observation for annotation in standing if annotation.observation]

    def update(
        self, annotations: Iterable[Annotation] = (), toggles: Mapping[str, int] | None = None
    ) -> Change:
        new = [annotation for annotation in annotations if annotation.id not in self.annotations]
        toggles = toggles or {}
        touched = self._find_touched(new, toggles)
        before = set(filter(self.holds, touched))
        for annotation in new:
            self._append(annotation)
        for id, count in toggles.items():
            self.toggles[id] = max(count, self.toggles.get(id, 0))
            self.revision += 1
        after = set(filter(self.holds, touched))
        return Change(
            gained=[self.annotations[id] for id in touched if id in after and id not in before],
            lost=[self.annotations[id] for id in touched if id in before and id not in after],
        )

    def _find_touched(self, new: list[Annotation], toggled: Iterable[str]) -> list[str]:
        """The ids that may come into force or go out of it: these, and all that they replace."""
        direct = list(toggled)
        for annotation in new:
            direct += [annotation.id, *annotation.replaces]
        earlier = _walk(direct, self._get_predecessors)
        return list(dict.fromkeys([*direct, *earlier]))

    def _append(self, annotation: Annotation) -> None:
        self.arrival[annotation.id] = len(self.annotations)
        self.annotations[annotation.id] = annotation
        self.transactions[annotation.transaction].append(annotation)
        self.revision += 1
        if annotation.observation:
            self._observed.append(annotation)
        for id in annotation.replaces:
            self._successors[id].append(annotation.id)

    def _get_predecessors(self, id: str) -> Iterable[str]:
        return self.annotations[id].replaces if id in self.annotations else ()


def _walk(starts: Iterable[str], neighbours: Callable[[str], Iterable[str]]) -> Iterator[str]:
    """All that can be reached from the starts, in one step or more."""
    waiting = list(starts)
    seen = set()
    while waiting:
        for id in neighbours(waiting.pop()):
            if id not in seen:
                seen.add(id)
                waiting.append(id)
                yield id
