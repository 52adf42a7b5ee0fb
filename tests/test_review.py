"""The session behind the page: verdicts, their places, the store, merging and export."""

import json
import sqlite3
from contextlib import ExitStack, closing
from pathlib import Path
from threading import Lock
from types import SimpleNamespace

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

import histnorm
from histnorm.errors import HistnormError
from histnorm.review import exporting, finding, pages, views
from histnorm.review.anchors import relocated
from histnorm.review.inputs import Inputs
from histnorm.review.learner import Learner
from histnorm.review.merging import merge
from histnorm.review.rulings import Rulings
from histnorm.review.session import CONFLICT, DOUBT, SPOT_CHECK, Session
from histnorm.review.sheet import checked_rows
from histnorm.review.store import Store
from histnorm.review.text import Span
from histnorm.review.verdicts import Log, new_verdict
from tests.support import ROOT, command

TEXT = (
    "Vnd der qwark iſt frey, vnd der Qwark iſt ſchoͤn.\nZwey QWARK zu ſamen thun bey vns zu ſamen.\n"
)
TEI = '<TEI xmlns="http://www.tei-c.org/ns/1.0"><text><body>{}</body></text></TEI>'


class Editor:
    """A session on one file, with the learner in this process."""

    def __init__(self, model, store, name):
        self.inputs = Inputs({name: Path(name)})
        self.learner = Learner(model, self.inputs)
        self.session = Session(store, *self.learner.read(), store.folder.name)

    def span(self, original, nth=0, length=1):
        text = self.session.text
        first = [word for word in range(len(text)) if text.original(word) == original][nth]
        return Span(first, first + length)

    def decide(self, original, answer, nth=0, length=1, for_all=False, **more):
        return self.session.decide(self.span(original, nth, length), answer, for_all, **more)

    def relearn(self):
        self.session.take(self.learner.relearn(self.session.rulings.in_force()))

    def export(self, part="documents", to=""):
        desk = SimpleNamespace(
            session=self.session, inputs=self.inputs, model=None, lock=Lock(), read_changes=list
        )
        (path,) = exporting.export(desk, [part], to).written
        return path.read_text(encoding="utf-8") if part == "documents" else path

    def close(self):
        self.session.store.__exit__()


@pytest.fixture
def editor(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with ExitStack() as stack:

        def open_project(text=TEXT, name="a.txt", project="anna"):
            Path(name).write_text(text, encoding="utf-8")
            return Editor(model, stack.enter_context(Store(Path(project))), name)

        yield open_project


def test_with_no_verdict_the_export_is_what_normalize_gives(editor, model):
    text = "Vnſer bi-\nſchoͤfe & 12 th'ander,\r\n\r\n" + TEXT * 1300  # longer than one window
    assert editor(text).export() == model.normalize(text).replace("\r\n", "\n")


def test_a_verdict_for_all_follows_the_case_and_yields_to_one_for_a_place(editor):
    anna = editor()
    anna.decide("Qwark", "Käse")
    anna.decide("qwark", "quark", for_all=True)
    anna.decide("Zwey", "Zwo", for_all=True)
    assert [w for w in anna.export().split() if w[0] in "qQKZ"] == ["quark", "Käse", "Zwo", "QUARK"]


@pytest.mark.parametrize(
    ("original", "answer", "word", "expected"),
    [
        ("Vnd", "Und", "vnd", "und"),
        ("VND", "UND", "Vnd", "Und"),
        ("hauß", "Haus", "hauß", "Haus"),
        ("lundon", "London", "LUNDON", "LONDON"),
        ("JEsus", "JEsus", "Jesus", "Jesus"),
    ],
)
def test_the_case_of_an_answer_for_all(original, answer, word, expected):
    assert new_verdict("anna", original, answer).answer_for(word) == expected


def test_splits_merges_and_their_undoing(editor):
    anna = editor()
    before = anna.export()
    acts = [
        anna.decide("thun", " tu  es "),
        anna.decide("zu", "zusammen", length=2, for_all=True),
        anna.decide("zu", "zu", nth=1),
    ]
    assert "zusammen tu es bei uns zu " in anna.export()
    anna.session.undo(acts.pop())
    assert anna.export().endswith("zusammen tu es bei uns zusammen.\n")
    assert ("zu ſamen", "zusammen") in histnorm.read_pairs(anna.export("pairs"))[0]
    for act in acts:
        anna.session.undo(act)
    assert anna.export() == before


def test_undoing_a_change_brings_back_the_earlier_verdict_also_after_a_restart(editor):
    anna = editor()
    anna.decide("qwark", "quark", for_all=True)
    anna.session.undo(anna.decide("qwark", "käse", for_all=True))
    anna.close()
    assert "QUARK" in editor().export()


@pytest.mark.parametrize("answer", ["", " \t", "a\0b", "a\ufdd0", "\ud800", "x" * 201])
def test_an_answer_that_no_format_can_hold_is_refused(editor, answer):
    anna = editor()
    with pytest.raises(HistnormError, match="an answer"):
        anna.decide("qwark", answer)
    assert not anna.session.store.log().verdicts


def test_the_queue_asks_for_each_word_once_and_the_costliest_first(editor):
    session, asked = editor().session, []
    errors = 1 - session.suggestions.confidence
    while queue := session.queue(1):
        word, why = queue[0]
        asked.append((session.text.original(word).lower(), why))
        if len(asked) == 1:
            by_key = [errors[session.text.keys == key].sum() for key in session.text.keys]
            assert by_key[word] == max(by_key)
        session.decide(Span(word, word + 1), session.shown(word), True, why)
    assert len(asked) == len(dict(asked)) == 12
    assert {why for _, why in asked} == {DOUBT, SPOT_CHECK}
    assert session.rulings.checked.all() and session.estimate() is None


def test_a_refit_carries_a_lesson_to_other_words_and_leaves_verdicts_alone(editor):
    anna = editor("xaus xeg xei xeil xun xin. Xnfang vnd vnd.")
    for original in "xaus xeg xei xeil xun xin".split():
        anna.decide(original, f"k{original[1:]}")
    anna.decide("vnd", "vnd", nth=1)
    assert "Knfang" not in anna.export()
    anna.relearn()
    assert anna.export().startswith("kaus keg kei keil kun kin.")
    assert anna.export().endswith(" vnd.")
    assert "Knfang" in dict(anna.session.suggestions.candidates(anna.span("Xnfang").first))


@pytest.mark.parametrize("answer", ["oder", "vnd", "unt"])
def test_an_answer_for_one_place_does_not_overturn_a_sure_word_until_it_recurs(editor, answer):
    anna = editor("der weg vnd der haus. " * 12)
    for answered, expected in [(1, 1), (2, 2), (3, 12)]:
        anna.decide("vnd", answer, nth=answered - 1)
        anna.relearn()
        assert anna.export().split().count(answer) == expected
    assert anna.export("pairs").read_text(encoding="utf-8").count(f"vnd\t{answer}") == 3


def test_a_verdict_follows_its_word_through_an_edit_and_is_kept_when_the_word_goes(editor):
    anna = editor()
    anna.decide("vnd", "UND!")
    anna.close()
    edited = editor("Der vnd der newe anfang.\r\n" + TEXT.replace(" der Q", "\nder  Q"))
    assert edited.export().count("UND!") == 1 and "frei, UND!\nder" in edited.export()
    edited.close()
    without = editor(TEXT.replace(", vnd der Qwark iſt", ""))
    assert "UND!" not in without.export()
    assert finding.history(without.session, "", 0)["rows"][0]["state"] == "unplaced"
    without.close()
    assert "frei, UND! der" in editor(name="renamed.txt").export()


@given(st.data())
def test_a_place_is_found_again_or_not_at_all(data):
    """Lines are deleted and added, and each holds the same word."""
    lines = [f"{n}{chr(97 + n) * (3 + 4 * n)}vnd{chr(65 + n) * (30 - 3 * n)}{n}" for n in range(9)]
    old = sorted(data.draw(st.sets(st.sampled_from(lines), min_size=1)))
    new = sorted(data.draw(st.sets(st.sampled_from(lines), min_size=1)))
    line = data.draw(st.sampled_from(old))
    start = "".join(old).index(line) + line.index("vnd")
    found = relocated("".join(old), "".join(new), start, start + 3)
    if line in new and (found is not None or old == new or 2 < int(line[0]) < 7):
        assert found == "".join(new).index(line) + line.index("vnd")
    else:
        assert found is None


def test_a_place_among_equal_lines_is_not_guessed():
    line = "ach vnd weh, ach vnd weh, so singt das lied. "
    assert relocated(line * 3, line * 4, 4, 7) is None
    assert relocated(line * 3, "Titel. " + line * 3, len(line) + 4, len(line) + 7) == len(line) + 11


def test_rulings_kept_up_step_by_step_equal_those_laid_out_anew(editor):
    text = editor("so so so vnd so so der so").session.text
    step = st.tuples(st.integers(0, 6), st.integers(1, 2), st.sampled_from("ab"), st.booleans())

    @given(st.lists(step | st.integers(0, 9), max_size=12))
    def check(steps):
        log, rulings = Log(), Rulings(text, [])
        for step in steps:
            if isinstance(step, tuple):
                first, length, answer, for_all = step
                span = Span(first, first + length)
                verdict = new_verdict("anna", text.original(*span), answer)
                rulings.update(
                    *log.add([verdict._replace(place=None if for_all else text.place(span))])
                )
            elif step < len(log.verdicts):
                rulings.update(*log.withdraw(log.verdicts[step].act))
        anew = Rulings(text, log.in_force())
        for word in range(len(text)):
            assert rulings.verdict(word) == anew.verdict(word)
            assert word in range(*rulings.span(word)) and rulings.span(word) == anew.span(word)
            assert rulings.checked[word] == anew.checked[word]

    check()


def test_a_tab_that_has_not_seen_a_verdict_makes_a_conflict_of_it(editor):
    anna = editor()
    anna.decide("qwark", "quark", seen=0)
    anna.decide("qwark", "käse", seen=0)
    assert anna.session.queue(1) == [(2, CONFLICT)] and not anna.session.rulings.sentences()
    anna.decide("qwark", "käse", seen=2)
    assert not anna.session.rulings.conflicts() and "käse" in anna.export()


def test_merged_projects_show_their_conflicts_and_a_resolution_travels_back(editor):
    anna, ben = editor(), editor("Ein anfang.\n" + TEXT, project="ben")
    for own, answer in ((anna, "quark"), (ben, "käse")):
        own.decide("qwark", answer, for_all=True)
        own.decide("thun", f"{answer}n")
        own.decide("frey", "frey")
    ben.decide("bey", "beim")
    assert [merge(anna.session.store, Path("ben")) for _ in range(2)] == [4, 0]
    anna.close()
    anna = editor()
    assert anna.session.rulings.conflicts() == [anna.span(word).first for word in ("qwark", "thun")]
    offered = views.card(anna.session, anna.span("qwark"))["candidates"][:2]
    assert [(c["word"], c["note"]) for c in offered] == [("quark", "anna"), ("käse", "ben")]
    anna.decide("qwark", "topfen", for_all=True)
    anna.decide("thun", "tun")
    merge(ben.session.store, Path("anna"))
    ben.close()
    ben = editor(project="ben")
    assert not ben.session.rulings.conflicts() and ben.export() == anna.export()
    assert "TOPFEN" in ben.export() and " tun beim " in ben.export()


def test_the_sheet_has_only_open_words_and_comes_back_into_the_project(editor):
    anna = editor()
    anna.decide("qwark", "quark", for_all=True)
    offered = {row[0] for row in openpyxl.load_workbook(anna.export("sheet")).active.values}
    assert "thun" in offered and "qwark" not in offered
    Path("s.csv").write_text("original;normalized;checked\nthun;machen;x\nbey;falsch;\n")
    assert checked_rows(Path("s.csv")) == {"thun": "machen"}
    assert [merge(anna.session.store, Path("s.csv")) for _ in range(2)] == [1, 0]
    anna.close()
    assert " machen bei " in editor().export()


def test_tei_gets_checked_words_marked_and_keeps_what_it_has(editor):
    body = (
        "<p>zu <hi>ſamen</hi> vnd <foreign xml:lang='la'>vnd</foreign> "
        "<choice><orig>vnd</orig><reg>Und</reg></choice> bey</p>"
    )
    anna = editor(TEI.format(body), "a.xml")
    anna.decide("zu", "zusammen", length=2)
    anna.decide("vnd", "<&>", for_all=True)
    with pytest.raises(HistnormError):
        anna.decide("vnd", "oder", nth=2)
    regs = etree.fromstring(anna.export().encode()).iter("{*}reg")
    assert [(reg.text, reg.get("cert")) for reg in regs] == [
        ("zusammen", "high"),
        ("<&>", "high"),
        ("Und", None),
        ("bei", None),
    ]
    reasons = [json.loads(line)["reason"] for line in anna.export(to="jsonl").splitlines()]
    assert reasons.count("checked") == 2


def test_a_format_s_own_tokens_are_marked_but_not_merged(editor):
    rows = "".join(f"{n}\t{word}" + "\t_" * 8 + "\n" for n, word in enumerate(["zu", "ſamen"], 1))
    anna = editor(rows + "\n", "a.conllu")
    with pytest.raises(HistnormError, match="as one"):
        anna.decide("zu", "zusammen", length=2)
    anna.decide("zu", "zu")
    assert anna.export().splitlines()[0].endswith("\tModernFormChecked=Yes")


def test_an_export_is_refused_if_it_would_misplace_or_overwrite(editor):
    anna = editor()
    Path("a.txt").write_text("Der " + TEXT, encoding="utf-8")
    with pytest.raises(HistnormError, match="has just changed"):
        anna.export()
    assert not Path("anna/export/documents").exists()
    Path("anna/export/documents").mkdir(parents=True)
    anna.inputs.files["a.txt"] = Path("a.txt").rename("anna/export/documents/a.txt")
    with pytest.raises(HistnormError, match="also reads"):
        anna.export()


def test_the_pages_are_short_and_make_up_the_text(editor):
    text = f"„{TEXT}“ (ein) wor-\nt.\n\n" * 60
    session, word, shown = editor(text).session, 0, []
    while word is not None:
        page = pages.page(session, word)
        parts = [part for lines in page["paragraphs"] for line in lines for part in line]
        assert sum(isinstance(part, dict) for part in parts) <= 375
        shown += (part if isinstance(part, str) else part["original"] for part in parts)
        word = page["next"]
    assert page["number"] == page["pages"] > 3
    assert "".join("".join(shown).split()) == "".join(text.replace("-\n", "").split())


@pytest.mark.parametrize(
    ("query", "found"), [("SCHON", 1), ("käse", 3), ("zu samen", 2), ("un", 4), ("", 0), ("(", 0)]
)
def test_search_finds_originals_and_normalizations(editor, query, found):
    anna = editor()
    anna.decide("qwark", "käse", for_all=True)
    assert finding.search(anna.session, query, 0)["total"] == found


def test_a_project_of_format_1_opens(editor):
    Path("old").mkdir()
    with closing(sqlite3.connect("old/decisions.sqlite")) as database:
        database.executescript((ROOT / "tests/stored/project-1.sql").read_text(encoding="utf-8"))
    old = editor(project="old")
    assert "frei, oder der Quark" in old.export() and " zusammen tun " in old.export()
    assert old.session.estimate().trials == 1


def test_what_is_no_project_or_is_in_use_gets_one_line(editor, model_file):
    editor()
    for name in ("newer", "damaged", "empty"):
        Path(name).mkdir()
    Path("damaged/decisions.sqlite").write_text("no database " * 20)
    with closing(sqlite3.connect("newer/decisions.sqlite")) as database:
        database.execute("PRAGMA user_version = 2")
    for arguments, cause in {
        "a.txt --project anna": "already open",
        "a.txt --project newer": "upgrade histnorm",
        "a.txt --project damaged": "not a database",
        "a.txt --project a.txt": "a project is a folder",
        "b.txt --project new": "b.txt: no such file",
        "a.txt --project new --merge empty": "not a review project",
        "a.txt --project new --merge a.txt": "nor a sheet",
        "a.txt --project new --to pdf": "unknown output",
    }.items():
        result = command("review", model_file, "--export", *arguments.split())
        assert result.code and cause in result.err and result.err.count("\n") == 1
