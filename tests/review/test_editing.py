"""One editor's work: answers, the queue, undo, search and export."""

import json
from pathlib import Path

import pytest
from lxml import etree

import histnorm
from histnorm.errors import HistnormError
from histnorm.review import editing, listings
from histnorm.review.annotations import Author, annotate
from histnorm.review.inputs import Input
from histnorm.review.queue import DOUBT, SPOT_CHECK, fill_queue
from histnorm.review.text import WordRange
from tests.helpers.documents import tei
from tests.helpers.reviewing import TEXT


def test_with_no_answer_the_export_is_what_normalize_gives(editor, model):
    text = "Vnſer bi-\nſchoͤfe & 12 th'ander,\r\n\r\n" + TEXT * 1300  # longer than one window
    assert editor(text).export() == model.normalize(text).replace("\r\n", "\n")


def test_an_answer_for_all_follows_the_case_and_yields_to_one_for_a_place(editor):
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
    assert annotate(Author("anna"), original, answer).answer_for(word) == expected


def test_splits_merges_and_their_undoing(editor):
    anna = editor()
    before = anna.export()
    transactions = [
        anna.decide("thun", " tu  es "),
        anna.decide("zu", "zusammen", length=2, for_all=True),
        anna.decide("zu", "zu", nth=1),
    ]
    assert "zusammen tu es bei uns zu " in anna.export()
    anna.undo(transactions.pop())
    assert anna.export().endswith("zusammen tu es bei uns zusammen.\n")
    assert ("zu ſamen", "zusammen") in histnorm.read_pairs(anna.export("pairs"))[0]
    for transaction in transactions:
        anna.undo(transaction)
    assert anna.export() == before


def test_a_merge_for_all_places_passes_over_another_language_only(editor):
    anna = editor(tei("I le vnd I le <foreign>vnd I le</foreign>"), "a.xml")
    assert anna.card("I", nth=1)["reason"] == "left alone: numeral"
    anna.decide("I", "I'll", nth=1, length=2, for_all=True)
    assert anna.export(to="text").split() == ["I'll", "und", "I'll", "vnd", "I", "le"]


def test_undoing_a_change_brings_back_the_earlier_answer_also_after_a_restart(editor):
    anna = editor()
    anna.decide("qwark", "quark", for_all=True)
    anna.undo(anna.decide("qwark", "käse", for_all=True))
    anna.close()
    assert "QUARK" in editor().export()


@pytest.mark.parametrize("answer", ["", " \t", "a\0b", "a\ufdd0", "\ud800", "x" * 201])
def test_an_answer_that_no_format_can_hold_is_refused(editor, answer):
    anna = editor()
    with pytest.raises(HistnormError, match="an answer"):
        anna.decide("qwark", answer)
    assert not anna.project.read_history().annotations


def test_the_queue_asks_for_each_word_once_and_the_costliest_first(editor):
    session = editor().session
    asked = []
    errors = 1 - session.suggestions.confidence
    while not session.index.checked.all():
        ((word, why),) = fill_queue(session, 1)
        asked.append((session.text.original(word).lower(), why))
        if len(asked) == 1:
            by_key = [errors[session.text.keys == key].sum() for key in session.text.keys]
            assert by_key[word] == max(by_key)
        editing.decide(session, editing.Prompt(WordRange.of(word), why), session.shown(word), True)
    assert len(asked) == len(dict(asked)) == 12
    assert {why for _, why in asked} == {DOUBT, SPOT_CHECK}
    assert session.estimate_rest() is None


def test_tei_gets_checked_words_marked_and_keeps_what_it_has(editor):
    body = (
        "zu <hi>ſamen</hi> vnd <foreign xml:lang='la'>vnd</foreign> "
        "<choice><orig>vnd</orig><reg>Und</reg></choice> bey"
    )
    anna = editor(tei(body), "a.xml")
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
    anna.files["a.txt"] = Input(Path("a.txt").rename("anna/export/documents/a.txt"))
    with pytest.raises(HistnormError, match="also reads"):
        anna.export()


def suggest(anna, original, readings):
    """As if the model read the word's places in these ways."""
    suggestions = anna.session.suggestions
    for nth, reading in enumerate(readings):
        suggestions.choices[anna.span(original, nth).first, 0] = suggestions.strings.number(reading)


@pytest.mark.parametrize("other", ["than", "Then"])
def test_accepting_a_word_leaves_each_place_its_own_reading(editor, other):
    anna = editor("der then weg. " * 12)
    suggest(anna, "then", ["then"] * 9 + [other] * 3)
    before = anna.export()
    card = anna.card("then")
    assert card["readings"] == [("then", 9), (other, 3)]
    assert [line["normalized"] for line in card["lines"]].count(other) == 3
    prompt = editing.Prompt(anna.span("then"), DOUBT)
    with pytest.raises(HistnormError, match="just changed"):
        editing.accept(anna.session, prompt, [("then", 12)])
    transaction = editing.accept(anna.session, prompt, card["readings"])
    assert anna.export() == before
    assert anna.session.index.checked.sum() == 12
    anna.undo(transaction)
    assert not anna.session.index.checked.any()


def test_undo_can_be_redone_but_not_over_a_later_answer(editor):
    anna = editor()
    first = anna.decide("qwark", "quark", for_all=True)
    anna.undo(first)
    assert anna.history()[0]["state"] == "undone"
    anna.redo(first)
    assert "QUARK" in anna.export()
    anna.undo(first)
    anna.decide("qwark", "käse", for_all=True)
    with pytest.raises(HistnormError, match="decided again"):
        anna.redo(first)


def test_an_answer_that_was_replaced_is_not_undone(editor):
    anna = editor()
    anna.decide("qwark", "quark")
    second = anna.decide("qwark", "topfen")
    anna.decide("qwark", "käse")
    with pytest.raises(HistnormError, match="has replaced"):
        anna.undo(second)
    # A colleague may have undone it before they heard of the third.
    anna.session.record(toggles={second: 1})
    assert not anna.conflicts()
    assert "der käse" in anna.export()


def test_a_lost_word_is_undone_apart_from_its_page(editor):
    anna = editor()
    anna.confirm()
    anna.open({"a.txt": TEXT.replace("ſchoͤn", "gut")})
    checked = anna.session.index.checked.sum()
    lost, *_, page = anna.history()
    assert (lost["state"], lost["others"]) == ("lost", 0)
    assert page["others"] + 1 == checked > 10
    anna.undo(lost["transaction"], lost["only"])
    assert anna.session.index.checked.sum() == checked
    anna.undo(page["transaction"])
    anna.redo(page["transaction"])
    assert anna.session.index.checked.sum() == checked
    assert not anna.session.history.holds(lost["only"])


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("SCHON", ["ſchoͤn"]),
        ("käse", ["qwark", "Qwark", "QWARK"]),
        ("zu samen", ["zu ſamen"] * 2),
        ("frey, vnd", ["frey, vnd"]),
        ("frei und der Käse", ["frey, vnd der Qwark"]),
        ("„frei,", ["frey"]),
        ("tu es bei", ["thun bey"]),
        ("beisammen", ["zu ſamen"]),
        ("Prob-Stück", ["Prob-Stuͤck"]),
        ("anfang &", ["anfang &"]),
        ("un", ["Vnd", "vnd", "thun", "vns"]),
        ("", []),
        ("(", []),
    ],
)
def test_search_finds_what_is_shown_in_either_spelling(editor, query, found):
    anna = editor(TEXT + "Prob-Stuͤck an-\nfang &")
    anna.decide("qwark", "käse", for_all=True)
    anna.decide("thun", "tu es")
    anna.decide("zu", "beisammen", nth=1, length=2)
    assert [row["original"] for row in listings.list_hits(anna.session, query, 50)["rows"]] == found
