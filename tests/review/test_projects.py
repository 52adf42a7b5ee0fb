"""Projects: what they remember, and how answers follow their files."""

import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from histnorm.review.inputs import Input, Inputs
from histnorm.review.options import ModelOptions, ReviewOptions
from histnorm.review.project import PROJECT_FORMAT, Project
from histnorm.review.relocation import relocate
from tests.helpers.documents import tei
from tests.helpers.reviewing import TEXT, unpack_stored_project
from tests.helpers.support import command

OTHER = "Der anfang iſt in der weg, vnd jener theil iſt vnter vns in der haus.\n"


def test_an_answer_follows_its_word_through_an_edit_and_is_kept_when_the_word_goes(editor):
    anna = editor()
    anna.decide("vnd", "UND!")
    anna.close()
    edited = editor("Der vnd der newe anfang.\r\n" + TEXT.replace(" der Q", "\nder  Q"))
    assert edited.export().count("UND!") == 1
    assert "frei, UND!\nder" in edited.export()
    edited.close()
    without = editor(TEXT.replace(", vnd der Qwark iſt", ""))
    assert "UND!" not in without.export()
    assert without.history()[0]["state"] == "lost"
    without.close()
    assert "frei, UND! der" in editor(file="renamed.txt").export()


@given(st.data())
def test_a_place_is_found_again_or_not_at_all(data):
    """Lines are deleted and added, and each holds the same word."""
    lines = [f"{n}{chr(97 + n) * (3 + 4 * n)}vnd{chr(65 + n) * (30 - 3 * n)}{n}" for n in range(9)]
    old = sorted(data.draw(st.sets(st.sampled_from(lines), min_size=1)))
    new = sorted(data.draw(st.sets(st.sampled_from(lines), min_size=1)))
    line = data.draw(st.sampled_from(old))
    start = "".join(old).index(line) + line.index("vnd")
    found = relocate("".join(old), "".join(new), start, start + 3)
    if line in new and (found is not None or old == new or 2 < int(line[0]) < 7):
        assert found == "".join(new).index(line) + line.index("vnd")
    else:
        assert found is None


def test_a_place_among_equal_lines_is_not_guessed():
    line = "ach vnd weh, ach vnd weh, so singt das lied. "
    assert relocate(line * 3, line * 4, 4, 7) is None
    assert relocate(line * 3, "Titel. " + line * 3, len(line) + 4, len(line) + 7) == len(line) + 11


def test_what_is_no_project_or_is_in_use_gets_one_line(editor, model_file):
    editor()
    for name in ("newer", "damaged", "empty"):
        Path(name).mkdir()
    Path("damaged/decisions.sqlite").write_text("no database " * 20)
    with closing(sqlite3.connect("newer/decisions.sqlite")) as database:
        database.execute(f"PRAGMA user_version = {PROJECT_FORMAT + 1}")
    for arguments, cause in {
        "a.txt --project anna": "already open",
        "a.txt --project newer": "upgrade histnorm",
        "a.txt --project damaged": "not a database",
        "a.txt --project a.txt": "a project is a folder",
        "b.txt --project new": "b.txt: no such file",
        "a.txt --project new --merge empty": "not a review project",
        "a.txt --project new --merge a.txt": "nor a sheet",
        "--project nowhere": "no such project",
        "--project empty": "does not know its model and files",
        "--project empty --encoding latin-1": "options for reading go with files",
        "a.txt --project new --to pdf": "unknown output",
    }.items():
        result = command("review", model_file, "--export", *arguments.split())
        assert result.code
        assert cause in result.err
        assert result.err.count("\n") == 1


@pytest.mark.parametrize("edit", ["", "Ein newer titel.\n"])
def test_renumbered_files_keep_their_answers(editor, edit):
    anna = editor({"1.txt": TEXT, "2.txt": OTHER})
    anna.decide("vnd", "eins")
    anna.decide("vnd", "zwei", nth=1)
    anna.open({"1.txt": "vnd so", "2.txt": edit + TEXT, "3.txt": edit + OTHER})
    assert "frei, eins der" in anna.export()
    assert "weg, zwei jener" in anna.export()
    assert not anna.session.index.unplaced


def test_an_edited_file_keeps_its_answers_beside_its_backup(editor):
    anna = editor()
    anna.decide("vnd", "oder")
    anna.open({"a.txt": TEXT + "Ende.", "backup.txt": TEXT})
    assert anna.history()[0]["where"].startswith("a.txt")


def test_a_file_that_is_not_open_has_not_lost_its_answers(editor):
    anna = editor()
    anna.decide("vnd", "oder")
    anna.open({"b.txt": OTHER})
    assert not anna.session.list_lost()
    assert "oder" not in anna.export()
    assert anna.history()[0]["where"] == "in a.txt, which is not open"
    anna.open({"a.txt": TEXT})
    assert "frei, oder der" in anna.export()


def test_files_of_one_name_are_told_apart_whichever_is_open(tmp_path):
    volumes = [Input(tmp_path / name) for name in ("vol1", "vol2")]
    for volume in volumes:
        volume.path.mkdir()
        (volume.path / "1.txt").write_text("vnd")
    assert list(Inputs(volumes, volumes, tmp_path).list_files().files) == ["1.txt", "vol2/1.txt"]
    assert list(Inputs(volumes[1:], volumes, tmp_path).list_files().files) == ["vol2/1.txt"]


def test_a_project_remembers_each_input_with_its_options_and_can_be_moved(tmp_path):
    old = tmp_path / "old"
    old.mkdir()
    inputs = [Input(old / "a.tsv", "words"), Input(old / "b.xml", skip="speaker")]
    model = ModelOptions(Path("en-1600"), old / "rules.tsv", keep_abbreviations=True)
    (old / "rules.tsv").touch()
    with Project(old / "project") as project:
        for source, editor in zip(inputs, ["Anna", ""], strict=True):
            source.path.touch()
            ReviewOptions.recall(project, model, [source], editor).remember(project)
    new = old.rename(tmp_path / "new")
    with Project(new / "project") as project:
        options = ReviewOptions.recall(
            project, ModelOptions.recall(project, None, None, False), [], ""
        )
    assert (options.model, options.editor) == (replace(model, rules=new / "rules.tsv"), "Anna")
    assert options.inputs.today == [replace(each, path=new / each.path.name) for each in inputs]


def test_the_command_goes_on_past_what_is_no_source(editor, german, monkeypatch):
    german.save("model")
    Path("texts").mkdir()
    ben = editor(file="texts/a.txt", project="texts/from-ben")
    ben.decide("qwark", "käse")
    ben.export()
    Path("texts/broken.xml").write_text("<TEI><text>")
    options = "--project texts/mine --export --merge texts/from-ben".split()
    first = command("review", "model", "texts", *options)
    assert "broken.xml:1: " in first.err
    assert "left out" in first.err
    assert not first.code
    assert "1 of 19 words are checked." in first.err

    Path("texts/b.txt").write_text("vnd")
    Path("texts/mine/export/documents/a.txt").write_text("by hand")
    monkeypatch.chdir("texts")
    second = command("review", "--project", "mine", "--export")
    assert "1 of 20 words are checked; new files: 1." in second.err
    assert "a.txt: kept" in second.err
    exported = {path.name: path.read_text() for path in Path("mine/export/documents").iterdir()}
    assert exported == {"a.txt": "by hand", "b.txt": "und"}


@pytest.mark.parametrize("version", range(1, PROJECT_FORMAT + 1))
def test_a_stored_project_opens_and_merges_with_every_answer(editor, version):
    unpack_stored_project("old", version)
    shutil.copytree("old", "sent")
    sent = Path("sent/decisions.sqlite").read_bytes()
    ben = editor(project="ben")
    ben.merge("sent")
    anna = editor(project="old", name="anna")
    for each in (anna, ben):
        assert "frei, oder der Quark" in each.export()
        assert " zusammen tun " in each.export()
        assert [row["state"] for row in each.history()[-5:]] == ["undone", "", "", "", "replaced"]
        assert each.session.estimate_rest().observations == 1
        assert not each.conflicts()
    assert Path("sent/decisions.sqlite").read_bytes() == sent
    anna.decide("vnd", "und", for_all=True, nth=0)
    anna.redo(anna.history()[-5]["transaction"])
    assert not anna.conflicts()
    assert " zusammen machen " in anna.export()


def test_answers_outlast_new_punctuation_on_both_sides(editor):
    anna = editor(OTHER)
    anna.confirm()
    anna.open({"a.txt": OTHER.replace("weg, vnd jener", "weg; vnd, jener")})
    assert anna.session.index.checked.all()


def test_an_answer_in_text_that_is_now_left_alone_is_not_lost(editor):
    anna = editor(tei("<speaker>Vnd</speaker> vnd"), "a.xml")
    anna.confirm()
    text, suggestions, _ = anna.learner.read({"a.xml": Input(Path("a.xml"), skip="speaker")})
    anna.session.open(text, suggestions)
    assert text.locked.tolist() == [True, False]
    assert not anna.session.list_lost()
    assert "left alone" in anna.history()[0]["where"]
