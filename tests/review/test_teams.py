"""Which reading holds when several people, tabs or sheets have answered."""

import random
from contextlib import suppress
from itertools import permutations
from pathlib import Path

import openpyxl
import pytest

from histnorm.errors import HistnormError
from histnorm.review import editing
from histnorm.review.card import find_span
from histnorm.review.history import History
from histnorm.review.index import AnnotationIndex
from histnorm.review.queue import CONFLICT, fill_queue
from histnorm.review.resolution import resolve
from histnorm.review.session import Session
from histnorm.review.text import WordRange
from tests.helpers.reviewing import TEXT


def offered(card):
    return {(offer["word"], offer["note"]) for offer in card["candidates"][:2]}


@pytest.mark.parametrize("how", ["click", "confirm", "all"])
@pytest.mark.parametrize("name", ["ben", "anna"])
def test_different_readings_are_a_conflict_whatever_the_scope(editor, how, name):
    anna = editor()
    ben = editor(project="ben", name=name)
    anna.decide("qwark", "käse", for_all=True)
    if how == "confirm":
        ben.confirm()
    else:
        ben.decide("qwark", "qwark", for_all=how == "all")
    anna.merge("ben")
    assert fill_queue(anna.session, 1) == [(anna.span("qwark").first, CONFLICT)]
    scope = ", for all places" * (how == "all")
    assert offered(anna.card("qwark")) == {
        ("käse", "anna, for all places"),
        ("qwark", name + scope),
    }

    anna.decide("qwark", "käse", for_all=True)
    assert ben.merge("anna").superseded
    assert not ben.conflicts()
    assert "Käse ist" in ben.export()
    assert "KÄSE" in ben.export()
    assert ben.history()[-1]["state"] == ("" if how == "confirm" else "replaced")


def test_a_colleague_s_answer_is_set_aside_only_to_settle_a_conflict(editor):
    anna = editor()
    anna.decide("qwark", "käse", for_all=True)
    anna.close()
    ben = editor(project="anna", name="ben")
    ben.decide("Qwark", "Topfen")
    assert ben.conflicts() == ["Qwark"]
    for answer in ("Topfen", "Schotten"):
        ben.decide("Qwark", answer)
        assert not ben.conflicts()
        assert f"käse ist frei, und der {answer}" in ben.export()


@pytest.mark.parametrize("for_all", [False, True])
@pytest.mark.parametrize("chosen", ["zusammen", "zu Samen"])
def test_a_conflict_over_a_merge_offers_each_reading_of_all_its_words(editor, for_all, chosen):
    anna = editor()
    ben = editor(project="ben")
    anna.decide("zu", "zu", for_all=for_all)
    anna.decide("ſamen", "Samen", for_all=for_all)
    ben.decide("zu", "zusammen", length=2)
    anna.merge("ben")
    assert anna.conflicts() == ["zu"]
    assert anna.card("ſamen") == anna.card("zu")
    assert {word for word, _ in offered(anna.card("ſamen"))} == {"zusammen", "zu Samen"}
    anna.decide("zu", chosen, length=2)
    assert not anna.conflicts()
    assert f"QWARK {chosen} tun" in anna.export()


def test_a_tab_that_has_not_seen_an_answer_makes_a_conflict_of_it(editor):
    anna = editor()
    anna.decide("qwark", "quark", seen=0)
    anna.decide("qwark", "käse", seen=0)
    assert anna.conflicts() == ["qwark"]
    assert not anna.session.index.checked.any()
    anna.decide("qwark", "käse", seen=2)
    assert not anna.conflicts()
    assert "käse" in anna.export()


def test_projects_on_different_versions_merge_and_a_settlement_travels_back(editor):
    anna = editor()
    ben = editor("Ein anfang.\n" + TEXT, project="ben")
    for each in (anna, ben):
        each.decide("thun", each.name)
        each.decide("frey", "frey")
    ben.decide("bey", "beim")
    anna.open({"a.txt": TEXT})
    assert [anna.merge("ben").new for _ in range(2)] == [3, 0]
    assert anna.conflicts() == ["thun"]
    anna.decide("thun", "tun")
    ben.open({"a.txt": TEXT})
    ben.merge("anna")
    assert not ben.conflicts()
    assert ben.export() == anna.export()
    assert " tun beim " in ben.export()


def test_a_corrected_sheet_replaces_its_own_answer_and_no_other_sheet_s(editor):
    anna = editor()
    anna.decide("qwark", "quark", for_all=True)
    listed = {row[0] for row in openpyxl.load_workbook(anna.export("sheet")).active.values}
    assert "thun" in listed
    assert "qwark" not in listed
    for answer in ("machen", "wirken", "machen"):
        Path("s.csv").write_text(f"original;normalized;checked\nthun;{answer};x\nbey;falsch;\n")
        assert [anna.merge("s.csv").new for _ in range(2)] == [1, 0]
        assert not anna.conflicts()
        assert f" {answer} bei " in anna.export()
    Path("carl").mkdir()
    Path("carl/s.csv").write_text("original;normalized;checked\nthun;tuen;x\n")
    anna.merge("carl/s.csv")
    assert anna.conflicts() == ["thun"]


class Unsaved:
    """A project that keeps nothing on disk."""

    def __init__(self, name):
        self.settings = {"origin": name}
        self.recall = self.settings.get
        self.remember = self.settings.__setitem__
        self.read_history = History
        self.read_letters = self.add = lambda *_, **__: ""


def outcome(index):
    readings = [index.answer(word) for word in range(len(index.text))]
    flags = [array.tolist() for array in (index.firsts, index.disputed, index.in_place)]
    return readings, flags, index.find_conflicts()


def act_at_random(session, chance):
    """Returns the new transaction, if there is one."""
    first = chance.randrange(len(session.text) - 1)
    span = find_span(session, first)
    span = WordRange(span.first, min(span.stop + (chance.random() < 0.3), len(session.text)))
    seen = chance.choice([None, None, None, len(session.history.annotations) // 2])
    earlier = chance.choice([*session.history.transactions] or [""])
    kind = chance.random()
    with suppress(HistnormError):
        if kind < 0.65:
            prompt = editing.Prompt(span, seen=seen)
            answer = chance.choice(["a", "B", "a B", None])
            return editing.decide(session, prompt, answer, chance.random() < 0.5)
        if kind < 0.75:
            return editing.confirm(session, dict.fromkeys(range(first, first + 3), "a"))
        (editing.undo if kind < 0.9 else editing.redo)(session, earlier)
    return None


@pytest.mark.parametrize("seed", range(5))
def test_random_histories_merge_in_any_order_and_undo_exactly(editor, seed):
    model = editor("so So so vnd so so der SO vnd so").session
    text = model.text
    chance = random.Random(seed)
    for _ in range(12):
        team = [Session(Unsaved(name), text, model.suggestions, name) for name in "abc"]
        for _ in range(25):
            session, colleague = chance.sample(team, 2)
            if chance.random() < 0.2:
                session.record(colleague.history.annotations.values(), colleague.history.toggles)
            before = outcome(session.index)
            transaction = act_at_random(session, chance)
            after = outcome(session.index)
            assert after == outcome(AnnotationIndex(text, session.history.in_force()))
            if transaction:
                editing.undo(session, transaction)
                assert outcome(session.index) == before
                editing.redo(session, transaction)
                assert outcome(session.index) == after

        outcomes = []
        for order in permutations(team):
            merged = Session(Unsaved("d"), text, model.suggestions, "d")
            for each in order:
                merged.record(each.history.annotations.values(), each.history.toggles)
            outcomes.append(outcome(merged.index))
        assert all(found == outcomes[0] for found in outcomes)
        assert_index_follows_the_rule(merged.index, chance)
        assert_every_conflict_can_be_settled(merged, chance)


def assert_index_follows_the_rule(index, chance):
    claims = index.find_claims(WordRange(0, len(index.text)))
    chance.shuffle(claims)
    readings = [None] * len(index.text)
    disputed = []
    for resolution in resolve(claims):
        disputed += resolution.span.words if resolution.is_conflict else []
        for claim in resolution.shown:
            readings[slice(*claim.span)] = [claim.reading] * claim.span.length
    assert readings == outcome(index)[0]
    assert disputed == index.disputed.nonzero()[0].tolist()


def assert_every_conflict_can_be_settled(session, chance):
    for _ in range(2 * len(session.text)):
        for word in session.index.find_conflicts()[:1]:
            span = find_span(session, word)
            editing.decide(session, editing.Prompt(span), "z", chance.random() < 0.3)
            assert session.index.checked[slice(*span)].all()
            assert session.shown(word) == "z"
    assert not session.index.find_conflicts()


def test_a_colleague_of_the_same_name_is_not_overruled_unseen(editor):
    anna = editor()
    editor(project="namesake", name="anna").decide("Qwark", "Topfen")
    anna.merge("namesake")
    anna.decide("Qwark", "Käse")
    assert anna.conflicts() == ["Qwark"]
