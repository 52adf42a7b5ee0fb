"""The model that a review starts from, its options, and a change of model in a project."""

from pathlib import Path

import pytest

from histnorm.formats.passages import Decision, Passage, Segment
from histnorm.formats.reasons import Reason
from histnorm.review import first_model
from histnorm.review.inputs import Input
from histnorm.review.options import ModelOptions
from histnorm.review.project import Project
from histnorm.review.text import ReviewText
from tests.helpers.documents import taught, tei
from tests.helpers.support import command

JOINING = "zu ſamen>zusammen|pag.>pagina|vnd>und"
APART = "ſamen>samen|vnd>und"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_command_starts_as_normalize_does_and_remembers_how(model_file):
    body = '<speaker>Vnd</speaker> hxus vñ <seg xml:lang="la">bey</seg>'
    Path("a.xml").write_text(tei(body).replace("<text>", '<text xml:lang="de">'), encoding="utf-8")
    Path("rules.tsv").write_text("x\ta\n")
    options = "a.xml --rules rules.tsv --keep-abbreviations --skip speaker --ignore-language-tags"
    expected = command("normalize", model_file, *options.split(), "--to", "text").out
    plain = command("normalize", model_file, "a.xml", "--to", "text").out
    assert not set(plain.split()) & set(expected.split())  # each option changes one word
    assert expected.split() == ["Vnd", "haus", "vñ", "bei"]

    for arguments in ([model_file, *options.split()], []):
        result = command("review", *arguments, "--project", "mine", "--export", "--to", "text")
        exported = Path(result.out.splitlines()[0])
        assert exported.read_text(encoding="utf-8") == expected
        exported.unlink()


def test_options_hold_until_they_are_forgotten(german):
    german.save("model")
    Path("a.html").write_text("<html><body><p>vnd</p><p class='old'>vnd</p></body></html>")

    def export(*options):
        arguments = "review model a.html --project mine --export --to text".split()
        exported = Path(command(*arguments, *options).out.splitlines()[0])
        with Project(Path("mine")) as project:
            return exported.read_text().split(), project.recall("keep abbreviations")

    assert export("--skip", ".old", "--keep-abbreviations") == (["und", "vnd"], True)
    assert export() == (["und", "vnd"], True)
    assert export("--only", "p") == (["und", "vnd"], True)
    assert export("--forget-options") == (["und", "und"], False)


def test_a_language_s_model_learns_from_each_file_as_it_is_to_be_read(model, monkeypatch):
    monkeypatch.setattr(first_model, "load", lambda *_, **__: model)  # a real one takes a minute
    Path("a.txt").write_bytes("köni köni".encode("latin-1"))
    Path("b.xml").write_text(tei("<speaker>muht muht</speaker> rath rath"), encoding="utf-8")
    files = [Input(Path("a.txt"), encoding="latin-1"), Input(Path("b.xml"), skip="speaker")]
    assert first_model.load_first_model(ModelOptions(Path("my-model")), files, print) is model
    adapted = first_model.load_first_model(ModelOptions(Path("de")), files, print)
    assert adapted._system.proposer.counts.unlabelled == {"köni": 2, "rath": 2}


@pytest.mark.parametrize(("first", "second"), [(JOINING, APART), (APART, JOINING)])
def test_decisions_outlast_a_model_that_cuts_words_otherwise(editor, first, second):
    text = "vnd zu ſamen, pag. 3 vnd so"
    before = editor(text, model=taught(first))
    before.confirm()
    expected = before.export()
    before.close()
    assert taught(second).normalize(text) != expected
    after = editor(text, model=taught(second))
    assert after.session.index.checked.all()
    assert after.export() == expected


def test_a_word_that_has_grown_in_the_source_is_not_cut_to_fit_a_decision(editor):
    start = "Der anfang iſt in der weg, vnd jener theil iſt "
    anna = editor(start + "frey")
    anna.decide("frey", "froh")
    anna.open({"a.txt": start + "freyheit"})
    assert anna.session.list_miscut()
    assert "froh" not in anna.export()
    assert anna.history()[0]["state"] == "lost"


def test_an_answer_for_an_abbreviation_holds_whether_or_not_it_is_kept(editor):
    anna = editor("der vñ weg vñ haus", keep_abbreviations=True)
    assert anna.card("vñ")["reason"] == "left alone: abbreviation"
    anna.decide("vñ", "oder", for_all=True)
    anna.close()
    assert editor("der vñ weg vñ haus").export() == "der oder weg oder haus"


def test_a_name_is_set_apart_only_from_the_same_word_in_lower_case():
    words = {"Ioue": Reason.NAME, "IOUE": Reason.MODEL, "Mary": Reason.NAME, "mary": Reason.MODEL}
    decisions = [
        Decision(5 * n, 5 * n + 4, word, word, 0.9, reason)
        for n, (word, reason) in enumerate(words.items())
    ]
    text = ReviewText({"a.txt": [(Passage([Segment(" ".join(words))]), decisions)]})
    assert text.keys.tolist() == [0, 0, 1, 2]
    assert text.make_key("Ioue", Reason.NAME) == text.key_of(1)
