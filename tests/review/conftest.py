import pytest

from tests.helpers.reviewing import TEXT, Editor


@pytest.fixture
def editor(model, tmp_path, monkeypatch):
    """Opens a review project in a scratch folder, by default on one file."""
    monkeypatch.chdir(tmp_path)
    opened = []

    def open_project(text=TEXT, file="a.txt", project="anna", name=None, model=model, **options):
        files = text if isinstance(text, dict) else {file: text}
        opened.append(Editor(model, project, name or project, files, **options))
        return opened[-1]

    yield open_project
    for each in opened:
        each.close()
