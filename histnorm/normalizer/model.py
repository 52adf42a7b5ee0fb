"""A trained model, ready for real text."""

import logging
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cache
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import regex

from histnorm.data.pairs import MAX_TOKEN_LENGTH
from histnorm.data.preprocessing import fold
from histnorm.data.word_alignment import LETTERS
from histnorm.errors import HistnormError
from histnorm.formats.document import Decision
from histnorm.formats.text import RunningText
from histnorm.normalizer.casing import with_case_of
from histnorm.normalizer.repertoire import Repertoire, keeps
from histnorm.systems.base import Ranking, Runtime, System
from histnorm.systems.storage import load_system, save_system

TOKENS_PER_BLOCK = 20_000
SPARE_CANDIDATES = 3  # in case the best ones lose an unseen character
CORE = regex.compile(rf"[{LETTERS}](?:.*[{LETTERS}])?", regex.DOTALL)
logger = logging.getLogger("histnorm")


class Token(NamedTuple):
    """`text[start:end]` is the original as it stands, with any line break inside it."""

    original: str
    normalized: str
    start: int
    end: int
    confidence: float
    alternatives: tuple[tuple[str, float], ...]


@dataclass(frozen=True)
class Policy:
    alternatives: int = 0
    threshold: float = 0.0
    exceptions: Mapping[str, str] = field(default_factory=dict)


class Normalizer:
    """Made by `histnorm.train` or `histnorm.load`.

    A word stays unchanged if the confidence is below `threshold`. `exceptions` always win.
    """

    def __init__(
        self, name: str, system: System, repertoire: Repertoire, estimate: dict[str, float] | None
    ) -> None:
        self.system, self.estimate = name, estimate
        self._system, self._repertoire = system, repertoire
        self._characters, self._irregular = set(repertoire.characters), set(repertoire.irregular)

    def normalize(
        self, text: str, *, threshold: float = 0.0, exceptions: Mapping[str, str] | None = None
    ) -> str:
        """The text with modern spellings, and its whitespace and punctuation as they were."""
        policy = Policy(0, threshold, exceptions or {})
        document = RunningText(text, self._merges(policy))
        return document.rewritten(self._decide(document.sentences, policy))

    def tokens(
        self,
        text: str,
        *,
        alternatives: int = 0,
        threshold: float = 0.0,
        exceptions: Mapping[str, str] | None = None,
    ) -> list[Token]:
        """The text's words, with character offsets and the next best `alternatives`."""
        policy = Policy(alternatives, threshold, exceptions or {})
        document = RunningText(text, self._merges(policy))
        return [
            Token(
                text[word.start : word.end],
                d.normalized,
                word.start,
                word.end,
                d.confidence,
                d.alternatives,
            )
            for word, d in zip(
                document.words, self._decide(document.sentences, policy), strict=True
            )
        ]

    def normalize_words(
        self,
        words: Iterable[str],
        *,
        threshold: float = 0.0,
        exceptions: Mapping[str, str] | None = None,
    ) -> list[str]:
        """One normalization for each token of a text that is already tokenized."""
        if isinstance(words, str):
            raise TypeError("normalize_words takes a list of words; for a string, use normalize")
        return [
            d.normalized
            for d in self._decide([list(words)], Policy(0, threshold, exceptions or {}))
        ]

    def save(self, path: str | PathLike[str]) -> None:
        notes = {"repertoire": asdict(self._repertoire), "estimate": self.estimate}
        save_system(Path(path), self.system, self._system, notes, with_lexicon=True)

    def _merges(self, policy: Policy) -> set[str]:
        return {
            *self._repertoire.merges,
            *(fold(word) for word in policy.exceptions if " " in word),
        }

    def _decide(self, sentences: Sequence[Sequence[str]], policy: Policy) -> Iterator[Decision]:
        exact = {unicodedata.normalize("NFC", word): to for word, to in policy.exceptions.items()}
        parts_of, unseen, too_long = cache(self._parts), set[str](), set[str]()
        wanted = 1 + policy.alternatives + (0 if self._system.neural else SPARE_CANDIDATES)

        def decide(token: str, ranking: Ranking) -> Decision:
            before, word, after = parts_of(token)
            for start, core, end in (("", before + word + after, ""), (before, word, after)):
                if core in exact:
                    return Decision(start + exact[core] + end, 1.0)
                if exact and fold(core) in exact:
                    to = exact[fold(core)]
                    return Decision(
                        start + (with_case_of(core, to) if to == fold(to) else to) + end, 1.0
                    )
            if not word:
                return Decision(before, 1.0)
            if len(word) > MAX_TOKEN_LENGTH:
                too_long.add(word)
                return Decision(before + word + after, 0.0)
            if new := set(fold(word)) - self._characters:
                unseen.update(new)
                ranking = [c for c in ranking if keeps(c.word, new)]
            cased = [
                (before + with_case_of(word, w) + after, p)
                for w, p in ranking[: 1 + policy.alternatives]
            ]
            if cased and cased[0][1] >= policy.threshold:
                return Decision(*cased[0], tuple(cased[1:]), True)
            own = next((p for w, p in ranking if w == fold(word)), 0.0)
            others = [c for c in cased if c[0] != before + word + after][: policy.alternatives]
            return Decision(before + word + after, own, tuple(others), True)

        for block in _blocks(sentences):
            words = [
                [fold(word) for token in sentence if (word := parts_of(token)[1])]
                for sentence in block
            ]
            rankings = iter(self._system.predict(words, wanted))
            for token in (token for sentence in block for token in sentence):
                yield decide(token, next(rankings) if parts_of(token)[1] else [])
        _warn(unseen, too_long)

    def _parts(self, token: str) -> tuple[str, str, str]:
        """The word in a token and the punctuation around it. No word: it all passes through."""
        token = unicodedata.normalize("NFC", token)
        if fold(token) in self._irregular and any(map(str.isalpha, token)):
            return "", token, ""
        core = CORE.search(token)
        if core and self._repertoire.is_word(core[0]):
            return token[: core.start()], core[0], token[core.end() :]
        return token, "", ""


def load(path: str | PathLike[str]) -> Normalizer:
    """Open a model file. Nothing in it is executed, and nothing is downloaded."""
    name, system, notes = load_system(Path(path), runtime=Runtime(device="auto"))
    if "repertoire" not in notes:
        raise HistnormError(
            f"{path}: the weights of a benchmark run; make a model with histnorm train"
        )
    return Normalizer(name, system, Repertoire(**notes["repertoire"]), notes["estimate"])


def _blocks(sentences: Sequence[Sequence[str]]) -> Iterator[list[Sequence[str]]]:
    """Bounded memory, however long the text or one of its sentences is."""
    block, size = [], 0
    for sentence in sentences:
        for start in range(0, len(sentence), TOKENS_PER_BLOCK):
            block.append(sentence[start : start + TOKENS_PER_BLOCK])
            if (size := size + len(block[-1])) >= TOKENS_PER_BLOCK:
                yield block
                block, size = [], 0
    yield block


def _warn(unseen: set[str], too_long: set[str]) -> None:
    if unseen:
        listed = " ".join(
            f"{c if c.isprintable() else ''} (U+{ord(c):04X})" for c in sorted(unseen)[:12]
        )
        logger.warning(f"the model has never seen {len(unseen)} of the text's characters: {listed}")
    if too_long:
        logger.warning(
            f"left unchanged, as longer than {MAX_TOKEN_LENGTH} characters: "
            f"{len(too_long)} tokens, such as {min(too_long)[:20]}…"
        )
