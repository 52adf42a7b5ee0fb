"""Running text as a system may see it: its words, and what the page shows beside their letters."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple, Protocol, runtime_checkable

from histnorm.data.abbreviations import Abbreviations
from histnorm.data.lore import Lore
from histnorm.systems.base import Ranking, Sentences, distinct


class Cue(IntEnum):
    """Each is one bit. A cue makes something likely, never certain."""

    STARTS_PASSAGE = 1
    STARTS_SENTENCE = 2
    BEFORE_MARK = 4  # a comma, a full stop or their like follows
    IN_DOCUMENT = 8  # so it may be by anyone, unlike a benchmark's word
    CAPITAL = 16  # inside a sentence, so it may be a name
    ALL_CAPITALS = 32  # a short word among others in lower case, as in "the SE corner"
    CUT_SHORT = 64  # its shape and the full stop after it suggest an abbreviation or numeral


class Join(NamedTuple):
    """The tokens from `start` to `stop` may be this one word."""

    start: int
    stop: int
    word: str
    at_line_end: bool = False  # broken there without a hyphen; otherwise a phrase of the pairs


@dataclass
class Text:
    """`cues` has a number for each word."""

    words: list[str] = field(default_factory=list)
    cues: list[int] = field(default_factory=list)
    joins: list[Join] = field(default_factory=list)

    @classmethod
    def of(cls, sentences: Sentences) -> "Text":
        """Bare words, as a benchmark has them. Each sentence stands alone."""
        text = cls()
        for sentence in filter(None, sentences):
            text.words += sentence
            text.cues += [Cue.STARTS_PASSAGE | Cue.STARTS_SENTENCE] + [0] * (len(sentence) - 1)
        return text

    def list_types(self) -> list[str]:
        """The distinct words, with those that joins would make."""
        return distinct([*self.words, *(join.word for join in self.joins)])

    def sentences(self) -> list[list[str]]:
        found: list[list[str]] = []
        for word, cues in zip(self.words, self.cues, strict=True):
            if cues & Cue.STARTS_SENTENCE:
                found.append([])
            found[-1].append(word)
        return found


class Scores(NamedTuple):
    """In a ranking, the first candidate is the one to take."""

    rankings: Sequence[Ranking]  # for each word
    best: Sequence[Ranking]  # the same, but they may end after one candidate, which is quicker
    merges: Mapping[Join, Ranking]  # the joins that hold; they do not overlap
    kept: Mapping[int, Cue]  # the words that stay as they are because of a cue


@runtime_checkable
class TextScorer(Protocol):
    """A system that weighs cues and joins itself, and writes out abbreviations."""

    @property
    def lore(self) -> Lore: ...

    @property
    def abbreviations(self) -> Abbreviations: ...

    def score_text(self, text: Text) -> Scores: ...
