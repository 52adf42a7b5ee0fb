"""What all formats have in common: words go out, and decisions come back in the same order."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import NamedTuple, Protocol


class Decision(NamedTuple):
    normalized: str
    confidence: float
    alternatives: tuple[tuple[str, float], ...] = ()
    by_model: bool = False  # neither an exception nor passed through

    def columns(self, alternatives: int) -> list[str]:
        """The word; with alternatives, each of them and the word are followed by a confidence."""
        if not alternatives:
            return [self.normalized]
        ranked = [(self.normalized, self.confidence), *self.alternatives]
        cells = [cell for word, confidence in ranked for cell in (word, f"{confidence:.3f}")]
        return cells + [""] * (2 + 2 * alternatives - len(cells))


@dataclass(frozen=True)
class FormatOptions:
    encoding: str = "utf-8"
    column: str = ""
    key: str = "ModernForm"
    alternatives: int = 0
    merges: Collection[str] = frozenset()


class Document(Protocol):
    sentences: list[list[str]]

    def render(self, decisions: Iterable[Decision]) -> bytes: ...
