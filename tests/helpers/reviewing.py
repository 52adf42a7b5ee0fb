"""An editor at work without a browser, with the learner in this process."""

import sqlite3
from contextlib import closing
from pathlib import Path
from threading import Lock
from types import SimpleNamespace

from histnorm.review import editing, exporting, listings
from histnorm.review.card import describe_card, find_span
from histnorm.review.inputs import Input
from histnorm.review.learner import Learner
from histnorm.review.merging import merge
from histnorm.review.options import ModelOptions
from histnorm.review.project import Project
from histnorm.review.session import Session
from histnorm.review.text import WordRange
from tests.helpers.support import ROOT

TEXT = (
    "Vnd der qwark iſt frey, vnd der Qwark iſt ſchoͤn.\nZwey QWARK zu ſamen thun bey vns zu ſamen.\n"
)


def unpack_stored_project(folder, project_format):
    """Anna's work on TEXT, as a.txt. Release 1.1.0 wrote format 1."""
    Path(folder).mkdir()
    script = (ROOT / f"tests/stored/project-{project_format}.sql").read_text(encoding="utf-8")
    with closing(sqlite3.connect(f"{folder}/decisions.sqlite")) as database:
        database.executescript(script)


class Editor:
    def __init__(self, model, project, name, files, **options):
        self.project = Project(Path(project))
        self.name = name
        self.learner = Learner(model, **options)
        self.open(files)

    def open(self, files):
        """`files` are texts by name."""
        for name, text in files.items():
            Path(name).write_text(text, encoding="utf-8")
        self.files = {name: Input(Path(name)) for name in files}
        text, suggestions, _ = self.learner.read(self.files)
        self.session = Session(self.project, text, suggestions, self.name)
        self.session.take_text(*self.learner.cut_words(self.session.list_miscut()))

    def merge(self, other):
        merged = merge(self.project, Path(other))
        self.session = Session(self.project, self.session.text, self.session.suggestions, self.name)
        return merged

    def span(self, original, nth=0, length=1):
        text = self.session.text
        first = [word for word in range(len(text)) if text.original(word) == original][nth]
        return WordRange.of(first, length)

    def card(self, original, nth=0):
        return describe_card(self.session, find_span(self.session, self.span(original, nth).first))

    def decide(self, original, answer, nth=0, length=1, for_all=False, seen=None):
        prompt = editing.Prompt(self.span(original, nth, length), seen=seen)
        return editing.decide(self.session, prompt, answer, for_all)

    def confirm(self):
        shown = {word: self.session.shown(word) for word in range(len(self.session.text))}
        return editing.confirm(self.session, shown)

    def undo(self, *transaction):
        editing.undo(self.session, *transaction)

    def redo(self, *transaction):
        editing.redo(self.session, *transaction)

    def conflicts(self):
        return [self.session.text.original(word) for word in self.session.index.find_conflicts()]

    def history(self):
        return listings.list_decisions(self.session, "", 1000)["rows"]

    def relearn(self):
        self.session.take_suggestions(
            self.learner.relearn(list(self.session.index.annotations.values()))
        )

    def export(self, part="documents", to=""):
        """The documents' text, or else the path of the file."""
        service = SimpleNamespace(
            session=self.session,
            files=self.files,
            options=SimpleNamespace(model=ModelOptions(Path("model"))),
            lock=Lock(),
            read_changes=list,
        )
        paths = exporting.export(service, [part], to).written
        if part != "documents":
            return paths[0]
        return "".join(path.read_text(encoding="utf-8") for path in paths)

    def close(self):
        self.project.__exit__()
