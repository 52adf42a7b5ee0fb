"""One editor's work on a project: what to decide next, and deciding it."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import NamedTuple

import numpy as np

from histnorm.data.spelling import system_form
from histnorm.errors import HistnormError
from histnorm.review.anchors import relocated
from histnorm.review.estimate import Estimate, estimate
from histnorm.review.rulings import Rulings
from histnorm.review.store import Store
from histnorm.review.text import Span, Suggestions, Text
from histnorm.review.verdicts import Change, Place, Trial, Verdict, clean_answer, new_verdict

CONFLICT, DOUBT, SPOT_CHECK = "conflict", "doubt", "spot check"
SPOT_CHECK_EVERY = 10
LINES = 6  # of context, for a word


class Item(NamedTuple):
    """A word in the queue, and why it is there."""

    word: int
    why: str


class Session:
    """Whatever changes the verdicts goes to the store first. Not safe for threads."""

    def __init__(self, store: Store, text: Text, suggestions: Suggestions, editor: str) -> None:
        self.store, self.editor, self.log = store, editor, store.log()
        self.revision = 0  # grows whenever a page would look different
        self.open(text, suggestions)

    def open(self, text: Text, suggestions: Suggestions) -> None:
        """Turn to a text, which may be a later version of the one that the verdicts were on."""
        letters = {document.name: text.letters(document) for document in text.documents}
        self.store.add(texts={d.version: letters[d.name] for d in text.documents})
        self.text, self.suggestions, self._letters = text, suggestions, letters
        self._named = {document.version: document for document in text.documents}
        self.rulings = Rulings(text, self._moved(self.log.in_force()))
        self._lots = np.random.default_rng(0).random(len(text))
        self.revision += 1

    def take(self, suggestions: Suggestions) -> None:
        self.suggestions = suggestions
        self.revision += 1

    def queue(self, length: int, skipped: Iterable[int] = ()) -> list[Item]:
        """Conflicts, then the words with the most expected errors. Now and then one is drawn at
        random, since the estimate must also hear of words that the model is sure of."""
        keys = self.text.keys
        passed = np.zeros(len(self.text.key_list), bool)
        passed[keys[list(skipped)]] = True
        items = [Item(w, CONFLICT) for w in self.rulings.conflicts() if not passed[keys[w]]]
        waiting = self.rulings.open & ~self.rulings.disputed & ~passed[keys]
        if len(self._trials()) % SPOT_CHECK_EVERY == SPOT_CHECK_EVERY - 1 and waiting.any():
            items.append(Item(int(np.where(waiting, self._lots, 1).argmin()), SPOT_CHECK))
        errors = np.bincount(keys, (1 + 1e-9 - self.suggestions.confidence) * waiting)
        for _ in range(length):
            if errors[key := int(errors.argmax())] > 0:
                errors[key], words = 0, self.text.with_key(key)
                items.append(Item(self._typical(words[waiting[words]]), DOUBT))
        return items[:length]

    def places(self, span: Span) -> np.ndarray:
        """The first word of each place that a verdict for all places, made here, would reach."""
        if span.stop - span.first == 1:
            firsts = self.text.with_key(self.text.keys[span.first])
            firsts = firsts[self.rulings.stand_alone(firsts)]
        else:
            firsts, _ = self.text.phrases(system_form(self.text.original(*span)))
            if span.first not in firsts:
                return np.array([span.first])
        return np.union1d(firsts[~self.rulings.in_place[firsts]], [span.first])

    def lines(self, span: Span) -> list[int]:
        """This place, and others from all over the text."""
        places = self.places(span)
        others = places[places != span.first]
        spread = np.linspace(0, len(others) - 1, min(len(others), LINES - 1)).round().astype(int)
        return [span.first, *others[spread].tolist()]

    def shown(self, word: int) -> str:
        return self.text.given.get(word) or self.rulings.answer(word) or self.suggestions.best(word)

    def estimate(self) -> Estimate | None:
        return estimate(self.suggestions.confidence[self.rulings.open], self._trials())

    def decide(
        self, span: Span, answer: str | None, for_all: bool, why: str = "", seen: int | None = None
    ) -> str:
        """Returns the act. `seen` is the length of the log when the editor last saw the word; a
        verdict that came later, from another tab, is not replaced but becomes a conflict."""
        if not (
            0 <= span.first < span.stop <= len(self.text) and self.text.is_open_to_change(span)
        ):
            raise HistnormError("these words cannot be decided as one")
        original, single = self.text.original(*span), span.stop - span.first == 1
        verdict = new_verdict(self.editor, original, clean_answer(answer, original))
        if for_all and (single or span.first in self.text.phrases(verdict.key[0])[0]):
            verdict = verdict._replace(guard=self.text.guard(span.first) if single else "")
            rivals = self.rulings.on_span(span) + self.rulings.on_key(verdict.key)
            merge = self.rulings.verdict(span.first)
            if merge and not merge.place and self.rulings.span(span.first) != span:
                rivals += self.rulings.on_key(merge.key)
        else:
            verdict = verdict._replace(place=self.text.place(span))
            rivals = self.rulings.on_span(span)
        known = len(self.log.verdicts) if seen is None else seen
        replaces = tuple(dict.fromkeys(v.id for v in rivals if self.log.numbers[v.id] < known))
        tried = why in (DOUBT, SPOT_CHECK) and self.rulings.open[span.first]
        trial = self._trial(span, verdict, why == SPOT_CHECK) if tried else None
        return self._record([verdict._replace(replaces=replaces, trial=trial)])

    def confirm(self, answers: Mapping[int, str | None]) -> str:
        """Take these words as the editor read them, each for its place, unless it has a verdict."""
        verdicts = []
        for word, answer in answers.items():
            if 0 <= word < len(self.text) and self.rulings.open[word] > self.rulings.disputed[word]:
                original, place = self.text.original(word), self.text.place(Span(word, word + 1))
                verdict = new_verdict(self.editor, original, clean_answer(answer, original))
                verdicts.append(verdict._replace(place=place))
        if not verdicts:
            raise HistnormError("no word here is unchecked")
        return self._record([verdict._replace(act=verdicts[0].act) for verdict in verdicts])

    def undo(self, act: str) -> None:
        if act not in self.log.acts:
            raise HistnormError("there is no such decision")
        self.store.add(withdrawn=[act])
        self._apply(self.log.withdraw(act))

    def _record(self, verdicts: list[Verdict]) -> str:
        self.store.add(verdicts)
        self._apply(self.log.add(verdicts))
        return verdicts[0].act

    def _apply(self, change: Change) -> None:
        self.rulings.update(self._moved(change.gained), change.lost)
        self.revision += 1

    def _moved(self, verdicts: list[Verdict]) -> list[Verdict]:
        """With their places in today's text, where those can be found. A renamed file is known by
        its content."""
        earlier, moved = cache(self.store.letters), []
        for verdict in verdicts:
            place = verdict.place
            if place and (
                now := self.text.by_name.get(place.document) or self._named.get(place.text)
            ):
                start: int | None = place.start
                if now.version != place.text:
                    start = relocated(earlier(place.text), self._letters[now.name], *place[2:])
                if start is not None:
                    place = Place(now.name, now.version, start, start + place.end - place.start)
            moved.append(verdict._replace(place=place))
        return moved

    def _trials(self) -> list[Trial]:
        return [v.trial for v in self.log.trials if v.trial and v.act not in self.log.withdrawn]

    def _trial(self, span: Span, verdict: Verdict, at_random: bool) -> Trial:
        places = np.array([span.first]) if verdict.place or at_random else self.places(span)
        choices, counts = np.unique(self.suggestions.choices[places, 0], return_counts=True)
        agreed = sum(
            count
            for choice, count in zip(choices.tolist(), counts.tolist(), strict=True)
            if system_form(self.suggestions.strings[choice]) == system_form(verdict.normalized)
        )
        confidence = float(self.suggestions.confidence[places].mean())
        return Trial(round(confidence, 4), round(agreed / len(places), 4), len(places), at_random)

    def _typical(self, words: np.ndarray) -> int:
        """The first of a word's places that has its commonest suggestion."""
        choices = self.suggestions.choices[words, 0]
        values, counts = np.unique(choices, return_counts=True)
        return int(words[(choices == values[counts.argmax()]).argmax()])
