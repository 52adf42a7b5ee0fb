"""What the page can ask for. Each class is a request's fields, and `run` gives the answer."""

from abc import abstractmethod
from typing import Literal

from pydantic import BaseModel, NonNegativeInt

from histnorm.errors import HistnormError
from histnorm.formats.exports import OUTPUTS
from histnorm.outputs import describe_kept
from histnorm.review import editing, exporting, listings, pages, views
from histnorm.review.card import describe_card, find_span
from histnorm.review.queue import QueueItem, fill_queue
from histnorm.review.service import ReviewService
from histnorm.review.session import Session
from histnorm.review.text import WordRange
from histnorm.review.views import Json

QUEUE_LENGTH = 10
LISTS = {
    "search": listings.list_hits,
    "history": listings.list_decisions,
    "changes": listings.list_changes,
}


class Command(BaseModel):
    """`version` is that of the text in which the page counts its words."""

    version: str = ""

    def run(self, service: ReviewService) -> Json:
        with service.lock:
            answer = self.answer(service.session)
            status = {
                "revision": service.session.revision,
                "activity": service.activity,
                "problems": service.problems,
            }
        return answer | {"status": status}

    @abstractmethod
    def answer(self, session: Session) -> Json: ...


class View(Command):
    """A word's card and page: the given word's, the first on a page, or the next in the queue.

    `stop` takes in further words. Nothing is sent if the session is still at revision `unless`.
    """

    first: NonNegativeInt | None = None
    stop: NonNegativeInt = 0
    page: str | None = None
    skipped: list[NonNegativeInt] = []
    unless: int | None = None

    def answer(self, session: Session) -> Json:
        if self.unless == session.revision:
            return {}
        is_current = self.version == session.text.version
        skipped = [word for word in self.skipped if is_current and word < len(session.text)]
        queue = fill_queue(session, QUEUE_LENGTH, skipped)
        chosen = self._find_chosen_word(session)
        item = queue[0] if queue and chosen is None else QueueItem(chosen or 0, why="")
        span = find_span(session, item.word)
        longer = WordRange(span.first, self.stop)
        if is_current and span.stop < self.stop and session.text.can_decide(longer):
            span = WordRange(span.first, find_span(session, self.stop - 1).stop)
        return {
            "version": session.text.version,
            "project": session.project.folder.resolve().name,
            "new_files": session.new_files,
            "progress": views.describe_progress(session),
            "page": pages.typeset_page(session, span.first),
            "card": describe_card(session, span) | {"why": item.why},
            "queue": [_describe_queue_item(session, item) for item in queue],
        }

    def _find_chosen_word(self, session: Session) -> int | None:
        first = None if self.first is None else session.follow(self.first, self.version)
        if self.page is None:
            return first
        return pages.find_page(session.text, self.page, first or 0)


class Write(Command):
    """A word's number means nothing once the source has changed, so such a request is refused.

    The view to show `then` comes in the same answer, which saves a request and a frame.
    """

    then: View = View()

    def answer(self, session: Session) -> Json:
        if self.version != session.text.version:
            raise HistnormError("the source file has changed, so this was not saved; look again")
        disputed = session.index.disputed.copy()
        transaction = self.record(session)
        saved = listings.describe_transaction(session, session.history.transactions[transaction])
        saved["new_conflicts"] = int((session.index.disputed & ~disputed).sum())
        return {"saved": saved} | self.then.answer(session)

    @abstractmethod
    def record(self, session: Session) -> str: ...


class Answer(Write):
    first: NonNegativeInt
    stop: NonNegativeInt
    why: str = ""
    seen: int | None = None

    @property
    def prompt(self) -> editing.Prompt:
        return editing.Prompt(WordRange(self.first, self.stop), self.why, self.seen)


class Decide(Answer):
    """An answer for one word, or for several as one. None stands for unchanged."""

    normalized: str | None
    for_all: bool = False

    def record(self, session: Session) -> str:
        return editing.decide(session, self.prompt, self.normalized, self.for_all)


class Accept(Answer):
    """All places of a word, each as the model reads it. `readings` are those on the card."""

    readings: list[tuple[str, int]]

    def record(self, session: Session) -> str:
        return editing.accept(session, self.prompt, self.readings)


class Confirm(Write):
    """Unchecked words, as they were shown. None stands for unchanged."""

    answers: dict[int, str | None]

    def record(self, session: Session) -> str:
        return editing.confirm(session, self.answers)


class Undo(Command):
    """A transaction, or `only` one of its annotations."""

    transaction: str
    only: str = ""

    def answer(self, session: Session) -> Json:
        return listings.describe_transaction(
            session, editing.undo(session, self.transaction, self.only)
        )


class Redo(Undo):
    def answer(self, session: Session) -> Json:
        return listings.describe_transaction(
            session, editing.redo(session, self.transaction, self.only)
        )


class Find(Command):
    """The first rows of a list."""

    among: Literal["search", "history", "changes"]
    query: str = ""
    length: NonNegativeInt = 50

    def answer(self, session: Session) -> Json:
        return LISTS[self.among](session, self.query[: views.LONGEST_SHOWN], self.length)


class Export(BaseModel):
    """Write into the project's folder. Without `parts`, it only names the formats."""

    parts: list[Literal["documents", "pairs", "sheet", "model"]] = []
    to: str = ""

    def run(self, service: ReviewService) -> Json:
        if not self.parts:
            return {"formats": list(OUTPUTS)}
        written, kept = exporting.export(service, self.parts, self.to)
        return {
            "paths": [str(path.resolve()) for path in written],
            "kept": len(kept),
            "notices": describe_kept(kept),
        }


def _describe_queue_item(session: Session, item: QueueItem) -> Json:
    span = find_span(session, item.word)
    places = len(session.find_places(span))
    return views.describe_word(session, span) | {"why": item.why, "places": places}


COMMANDS: dict[str, type[Command | Export]] = {
    kind.__name__.lower(): kind
    for kind in (View, Decide, Accept, Confirm, Undo, Redo, Find, Export)
}
