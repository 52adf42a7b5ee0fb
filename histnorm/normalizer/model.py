"""A trained model, ready for real text."""

import logging
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from histnorm.data.arguments import as_path, as_strings, require
from histnorm.data.pairs import Sentence
from histnorm.errors import HistnormError
from histnorm.formats.languages import watch_language_tags
from histnorm.formats.passages import Decided, Passage
from histnorm.formats.regrouping import by_segment
from histnorm.formats.text import rewrite, split_paragraphs
from histnorm.formats.words import make_token_passages
from histnorm.normalizer.deciding import Policy
from histnorm.normalizer.pipeline import Pipeline
from histnorm.normalizer.scoring import WordScorer
from histnorm.normalizer.truecasing import CapitalRules, Truecaser
from histnorm.normalizer.unfamiliar import warn_if_unfamiliar
from histnorm.normalizer.vocabulary import TrainingVocabulary
from histnorm.normalizer.word_forms import WordForms
from histnorm.systems.base import Runtime, System
from histnorm.systems.storage import load_system, save_system, stored_pairs
from histnorm.systems.text import Scores, Text, TextScorer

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
    vocabulary: TrainingVocabulary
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
        vocabulary: TrainingVocabulary,
        estimate: dict[str, float] | None,
        caveat: str = "",
        pairs: Sequence[Sentence] = (),
        capitals: CapitalRules | None = None,
    ) -> None:
        self.system = name
        self.estimate = estimate
        self._system = system
        self._vocabulary = vocabulary
        self._caveat = caveat
        self._pairs = pairs
        self._truecaser = Truecaser(system.lexicon, capitals)
        self._file: Path | None = None  # that it was loaded from
        changes_words = vocabulary.changes_words and name != "identity"
        scorer = self._scorer(0) if changes_words else WordScorer
        self._word_forms = WordForms(vocabulary, changes_words, scorer.lore, scorer.abbreviations)
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return Normalizer, tuple(parts_of(self))

    def normalize(
        self,
        text: str,
        *,
        threshold: float = 0.0,
        exceptions: Mapping[str, str] | None = None,
        keep_abbreviations: bool = False,
    ) -> str:
        """The text with modern spellings, and its whitespace and punctuation as they were."""
        policy = _policy(0, threshold, exceptions, keep_abbreviations)
        return "".join(rewrite(decide(self, _passages(text), policy)))

    def tokens(
        self,
        text: str,
        *,
        alternatives: int = 0,
        threshold: float = 0.0,
        exceptions: Mapping[str, str] | None = None,
        keep_abbreviations: bool = False,
    ) -> list[Token]:
        """The text's words, with character offsets and the next best `alternatives`."""
        policy = _policy(alternatives, threshold, exceptions, keep_abbreviations)
        found = []
        for passage, decisions in decide(self, _passages(text), policy):
            for d in decisions:
                start = passage.segments[0].place + d.start
                end = passage.segments[0].place + d.end
                token = Token(
                    text[start:end], d.normalized, start, end, d.confidence, d.alternatives
                )
                token.reason = str(d.reason)
                found.append(token)
        return found

    def normalize_words(
        self,
        words: Iterable[str],
        *,
        threshold: float = 0.0,
        exceptions: Mapping[str, str] | None = None,
        keep_abbreviations: bool = False,
    ) -> list[str]:
        """One normalization for each token of a text that is already tokenized."""
        require(not isinstance(words, str), "words", "a list; for a string, use normalize", words)
        passages = make_token_passages(as_strings(words, "words"))
        decided = decide(self, passages, _policy(0, threshold, exceptions, keep_abbreviations))
        return [decision.normalized for passage in decided for _, decision in by_segment(*passage)]

    def save(self, path: str | PathLike[str]) -> None:
        require(not as_path(path).is_dir(), "the path", "a file's, and no folder's", path)
        notes = {
            "repertoire": asdict(self._vocabulary),
            "estimate": self.estimate,
            "caveat": self._caveat,
            "keeps_pairs": bool(self._pairs),
            "capitals": asdict(self._truecaser.rules),
        }
        save_system(as_path(path), self.system, self._system, notes, True, self._pairs)

    def _scorer(self, alternatives: int) -> TextScorer:
        if isinstance(self._system, TextScorer):
            return self._system
        answers = self._vocabulary.answers if self.system != "identity" else {}
        return WordScorer(self._system, answers, alternatives)


def load(path: str | PathLike[str]) -> Normalizer:
    """Open a model file. Nothing in it is executed, and nothing is downloaded."""
    name, system, notes = load_system(as_path(path), runtime=Runtime(device="auto"))
    if "repertoire" not in notes:
        raise HistnormError(
            f"{path}: the weights of a benchmark run; make a model with histnorm train"
        )
    try:
        vocabulary = TrainingVocabulary(**notes["repertoire"])
        caveat = notes.get("caveat", "")
        pairs = stored_pairs(as_path(path)) if notes.get("keeps_pairs") else ()
        capitals = CapitalRules.restored(notes.get("capitals", {}))
        model = Normalizer(name, system, vocabulary, notes["estimate"], caveat, pairs, capitals)
    except (AttributeError, KeyError, TypeError) as error:
        raise HistnormError(f"{path}: damaged, or not a histnorm model") from error
    if caveat:
        logger.warning(f"{path}: {caveat}")
    model._file = as_path(path)
    return model


def decide(
    model: Normalizer, passages: Iterable[Passage], policy: Policy, warn: bool = True
) -> Iterator[Decided]:
    """Each passage with the decisions on its words. Like what follows, it is not public."""
    scorer = model._scorer(policy.alternatives)

    def score(text: Text) -> Scores:
        with model._lock:  # a system need not be safe for threads
            return scorer.score_text(text)

    pipeline = Pipeline(model._word_forms, policy)
    decided = pipeline.run(passages, score, model._truecaser)
    yield from watch_language_tags(decided) if warn else decided
    if warn:
        pipeline.warn()
        warn_if_unfamiliar(model._system, pipeline.first_words, model._vocabulary.language)


def file_of(model: Normalizer) -> Path | None:
    return model._file


def parts_of(model: Normalizer) -> Parts:
    return Parts(
        model.system,
        model._system,
        model._vocabulary,
        model.estimate,
        model._caveat,
        model._pairs,
        model._truecaser.rules,
    )


def checked_words(model: Normalizer) -> list[str]:
    """Those that it learned from the checked rows of review sheets."""
    return model._vocabulary.checked


def _passages(text: str) -> Iterator[Passage]:
    require(isinstance(text, str), "the text", "a string", text)
    return split_paragraphs([text])


def _policy(
    alternatives: int,
    threshold: float,
    exceptions: Mapping[str, str] | None,
    keep_abbreviations: bool,
) -> Policy:
    return Policy(
        alternatives, threshold, {} if exceptions is None else exceptions, keep_abbreviations
    )
