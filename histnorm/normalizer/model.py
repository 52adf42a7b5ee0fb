"""A trained model, ready for real text."""

import logging
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from histnorm.data.arguments import as_path, require, strings
from histnorm.data.pairs import Sentence
from histnorm.errors import HistnormError
from histnorm.formats.passages import Decided, Passage
from histnorm.formats.rewriting import by_segment
from histnorm.formats.text import paragraphs, rewrite
from histnorm.formats.words import token_passages
from histnorm.normalizer.capitals import CapitalRules, Capitals
from histnorm.normalizer.deciding import SPARE_CANDIDATES, Decider, Policy
from histnorm.normalizer.repertoire import Repertoire
from histnorm.normalizer.strangeness import warn_if_strange
from histnorm.normalizer.vocabulary import Vocabulary
from histnorm.systems.base import Ranking, Runtime, Sentences, System
from histnorm.systems.storage import load_system, save_system, stored_pairs

logger = logging.getLogger("histnorm")


class _TokenFields(NamedTuple):
    original: str
    normalized: str
    start: int
    end: int
    confidence: float
    alternatives: tuple[tuple[str, float], ...]


class Token(_TokenFields):
    """`text[start:end]` is the original as it stands, with any line break inside it.

    `reason` is no part of the tuple, so that programs may go on unpacking six fields.
    """

    reason = ""


class Parts(NamedTuple):
    """What a Normalizer is made of."""

    name: str
    system: System
    repertoire: Repertoire
    estimate: dict[str, float] | None
    caveat: str
    pairs: Sequence[Sentence]
    capitals: CapitalRules


class Normalizer:
    """Made by `histnorm.train` or `histnorm.load`. It can be pickled, and shared by threads.

    A word stays unchanged if the confidence is below `threshold`. `exceptions` always win.
    """

    def __init__(
        self,
        name: str,
        system: System,
        repertoire: Repertoire,
        estimate: dict[str, float] | None,
        caveat: str = "",
        pairs: Sequence[Sentence] = (),
        capitals: CapitalRules | None = None,
    ) -> None:
        self.system, self.estimate = name, estimate
        self._system, self._repertoire, self._caveat = system, repertoire, caveat
        self._pairs, self._capitals = pairs, Capitals(system.lexicon, capitals)
        self._file: Path | None = None  # that it was loaded from
        self._vocabulary = Vocabulary(repertoire, repertoire.changes_words and name != "identity")
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return Normalizer, tuple(parts_of(self))

    def normalize(
        self, text: str, *, threshold: float = 0.0, exceptions: Mapping[str, str] | None = None
    ) -> str:
        """The text with modern spellings, and its whitespace and punctuation as they were."""
        return "".join(rewrite(decide(self, _passages(text), _policy(0, threshold, exceptions))))

    def tokens(
        self,
        text: str,
        *,
        alternatives: int = 0,
        threshold: float = 0.0,
        exceptions: Mapping[str, str] | None = None,
    ) -> list[Token]:
        """The text's words, with character offsets and the next best `alternatives`."""
        found, policy = [], _policy(alternatives, threshold, exceptions)
        for passage, decisions in decide(self, _passages(text), policy):
            for d in decisions:
                start, end = (passage.segments[0].place + at for at in (d.start, d.end))
                token = Token(
                    text[start:end], d.normalized, start, end, d.confidence, d.alternatives
                )
                token.reason = d.reason
                found.append(token)
        return found

    def normalize_words(
        self,
        words: Iterable[str],
        *,
        threshold: float = 0.0,
        exceptions: Mapping[str, str] | None = None,
    ) -> list[str]:
        """One normalization for each token of a text that is already tokenized."""
        require(not isinstance(words, str), "words", "a list; for a string, use normalize", words)
        passages = token_passages(strings(words, "words"))
        decided = decide(self, passages, _policy(0, threshold, exceptions))
        return [decision.normalized for passage in decided for _, decision in by_segment(*passage)]

    def save(self, path: str | PathLike[str]) -> None:
        notes = {
            "repertoire": asdict(self._repertoire),
            "estimate": self.estimate,
            "caveat": self._caveat,
            "keeps_pairs": bool(self._pairs),
            "capitals": asdict(self._capitals.rules),
        }
        save_system(as_path(path), self.system, self._system, notes, True, self._pairs)

    def _predict(self, sentences: Sentences, alternatives: int) -> list[Ranking]:
        with self._lock:  # a system need not be safe for threads
            return self._system.predict(sentences, alternatives)


def load(path: str | PathLike[str]) -> Normalizer:
    """Open a model file. Nothing in it is executed, and nothing is downloaded."""
    name, system, notes = load_system(as_path(path), runtime=Runtime(device="auto"))
    if "repertoire" not in notes:
        raise HistnormError(
            f"{path}: the weights of a benchmark run; make a model with histnorm train"
        )
    try:
        repertoire, caveat = Repertoire(**notes["repertoire"]), notes.get("caveat", "")
        pairs = stored_pairs(as_path(path)) if notes.get("keeps_pairs") else ()
        capitals = CapitalRules(**notes.get("capitals", {}))
        model = Normalizer(name, system, repertoire, notes["estimate"], caveat, pairs, capitals)
    except (AttributeError, KeyError, TypeError) as error:
        raise HistnormError(f"{path}: damaged, or not a histnorm model") from error
    if caveat:
        logger.warning(f"{path}: {caveat}")
    model._file = as_path(path)
    return model


def decide(model: Normalizer, passages: Iterable[Passage], policy: Policy) -> Iterator[Decided]:
    """Each passage with the decisions on its words. Like what follows, it is not public."""
    system = model._system
    spare = 0 if system.neural else SPARE_CANDIDATES
    decider = Decider(
        model._vocabulary, model._predict, policy, spare, system.lexicon, model._capitals
    )
    yield from decider.decide(passages)
    warn_if_strange(system, decider.sample, model._repertoire.language)


def file_of(model: Normalizer) -> Path | None:
    return model._file


def parts_of(model: Normalizer) -> Parts:
    further = model.estimate, model._caveat, model._pairs, model._capitals.rules
    return Parts(model.system, model._system, model._repertoire, *further)


def checked_words(model: Normalizer) -> list[str]:
    """Those that it learned from the checked rows of review sheets."""
    return model._repertoire.checked


def _passages(text: str) -> Iterator[Passage]:
    require(isinstance(text, str), "the text", "a string", text)
    return paragraphs([text])


def _policy(alternatives: int, threshold: float, exceptions: Mapping[str, str] | None) -> Policy:
    return Policy(alternatives, threshold, {} if exceptions is None else exceptions)
