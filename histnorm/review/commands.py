"""What the page can ask for. Each class is a request's fields, and `run` gives the answer."""

from abc import abstractmethod
from typing import Literal

from pydantic import BaseModel, NonNegativeInt

from histnorm.errors import HistnormError
from histnorm.formats.exports import OUTPUTS
from histnorm.outputs import kept_notices
from histnorm.review import exporting, finding, pages, views
from histnorm.review.desk import Desk
from histnorm.review.session import Session
from histnorm.review.text import Span
from histnorm.review.views import Json

QUEUE_LENGTH = 8


class Command(BaseModel):
    """`version` is that of the text in which the page counts its words."""

    version: str = ""

    def run(self, desk: Desk) -> Json:
        with desk.lock:
            return self.answer(desk.session) | {"status": _status(desk)}

    def answer(self, session: Session) -> Json:
        return {}


class View(Command):
    """A word's card and page: the given word's, the first on a page, or the next in the queue."""

    first: NonNegativeInt | None = None
    stop: NonNegativeInt = 0
    page: int | None = None
    skipped: list[NonNegativeInt] = []

    def answer(self, session: Session) -> Json:
        text, current = session.text, self.version == session.text.version
        skipped = [word for word in self.skipped if current and word < len(text)]
        queue = views.queue(session, QUEUE_LENGTH, skipped)
        first = self.first if self.page is None else pages.page_start(text, self.page)
        head: Json = queue[0] if queue else {"first": 0, "why": ""}
        chosen = current and first is not None
        span = session.rulings.span(min(first or 0, len(text) - 1) if chosen else head["first"])
        if chosen and span.stop < self.stop and text.is_open_to_change(Span(span.first, self.stop)):
            span = Span(span.first, session.rulings.span(self.stop - 1).stop)
        return {
            "version": text.version,
            "project": session.store.folder.resolve().name,
            "progress": views.progress(session),
            "page": pages.page(session, span.first),
            "card": views.card(session, span) | {"why": "" if chosen else head["why"]},
            "queue": queue,
        }


class Verdicts(Command):
    """A word's number means nothing once the source has changed, so such a request is refused.

    The view to show `then` comes in the same answer, which saves a request and a frame.
    """

    then: View = View()

    def answer(self, session: Session) -> Json:
        if self.version != session.text.version:
            raise HistnormError("the source file has changed, so this was not saved; look again")
        return {"act": self.record(session)} | self.then.answer(session)

    @abstractmethod
    def record(self, session: Session) -> str: ...


class Decide(Verdicts):
    """An answer for one word, or for several as one. None stands for unchanged."""

    first: NonNegativeInt
    stop: NonNegativeInt
    normalized: str | None
    for_all: bool = False
    why: str = ""
    seen: int | None = None

    def record(self, session: Session) -> str:
        span = Span(self.first, self.stop)
        return session.decide(span, self.normalized, self.for_all, self.why, self.seen)


class Confirm(Verdicts):
    """The unchecked words of a page, as they were shown. None stands for unchanged."""

    answers: dict[int, str | None]

    def record(self, session: Session) -> str:
        return session.confirm(self.answers)


class Undo(Command):
    """Withdraw an act."""

    act: str

    def answer(self, session: Session) -> Json:
        session.undo(self.act)
        return {}


class Find(Command):
    """A part of the search results, or of the past decisions."""

    among: Literal["text", "history"]
    query: str = ""
    start: NonNegativeInt = 0

    def answer(self, session: Session) -> Json:
        rows = finding.search if self.among == "text" else finding.history
        return rows(session, self.query[: views.LONGEST_SHOWN], self.start)


class Export(Command):
    """Write into the project's folder. Without `parts`, it only names the formats."""

    parts: list[Literal["documents", "pairs", "sheet", "model"]] = []
    to: str = ""

    def run(self, desk: Desk) -> Json:
        written, kept = exporting.export(desk, self.parts, self.to) if self.parts else ([], [])
        return {
            "formats": list(OUTPUTS),
            "paths": [str(path.resolve()) for path in written],
            "kept": len(kept),
            "notices": kept_notices(kept),
        }


def _status(desk: Desk) -> Json:
    return {
        "revision": desk.session.revision,
        "activity": desk.activity,
        "problem": desk.problem,
    }


COMMANDS: dict[str, type[Command]] = {
    "status": Command,
    **{kind.__name__.lower(): kind for kind in (View, Decide, Confirm, Undo, Find, Export)},
}
