"""What the model learns from an editor, and what it must not."""

from pathlib import Path

import pytest

import histnorm
from histnorm.data.pairs import tokens
from histnorm.review import editing, listings

PLACES = 120  # of "the" in the text
TEXT = "I gaue the book to the king and the queene.\n" * (PLACES // 3)
FIRST_LINE = "Now giue I the my blessing, and so farewell.\n"


@pytest.fixture(scope="module")
def english(tmp_path_factory):
    old = "i pray thee so i gaue the book and the king gaue the queene my blessing to the king"
    new = "i pray thee so i gave the book and the king gave the queen my blessing to the king"
    modern = tmp_path_factory.mktemp("english") / "modern.txt"
    # One word in forty is "the", which makes it a very common word.
    modern.write_text(f"{new}\n" * 20 + "and so now give i my blessing\n" * 400, encoding="utf-8")
    pairs = list(zip(old.split(), new.split(), strict=True))
    return histnorm.train(pairs * 3, modern=modern, estimate=False)


@pytest.fixture
def anna(editor, english):
    """She has read one "the" as "thee"."""
    anna = editor(FIRST_LINE + TEXT, model=english)
    anna.decide("the", "thee")
    return anna


def test_one_answer_on_the_page_does_not_spread(anna):
    anna.relearn()
    assert anna.export().split().count("thee") == 1
    assert anna.export().split().count("the") == PLACES


@pytest.mark.parametrize("answer", ["thee", "teh"])
def test_nor_does_it_with_a_model_that_has_seen_no_labels(editor, answer):
    modern = "i pray thee so i gave the book to the king and the queen\n" * 20
    Path("modern.txt").write_text(modern + "and so now give i my blessing\n" * 400)
    model = histnorm.train(unlabelled=TEXT, modern="modern.txt", estimate=False)
    anna = editor(FIRST_LINE + TEXT, model=model)
    anna.decide("the", answer)
    anna.relearn()
    assert anna.export().split().count("the") == PLACES


def test_nor_does_a_typing_error(editor, english):
    anna = editor(FIRST_LINE + TEXT, model=english)
    anna.decide("the", "teh")
    anna.relearn()
    assert anna.export().split().count("the") == PLACES


def test_one_exported_pair_does_not_spread(anna, english):
    pairs = histnorm.read_pairs(anna.export("pairs"))
    assert tokens(pairs) == [("the", "thee")]
    model = histnorm.train(pairs, base=english, estimate=False)
    assert model.normalize(TEXT).split().count("the") == PLACES


def test_one_answer_that_has_lost_its_place_does_not_spread(anna):
    anna.open({"a.txt": TEXT})
    assert [lost.normalized for lost in anna.session.list_lost()] == ["thee"]
    anna.relearn()
    assert anna.export().split().count("the") == PLACES
    assert tokens(histnorm.read_pairs(anna.export("pairs"))) == [("the", "thee")]


def test_an_answer_for_all_places_counts_for_each_of_them(anna, english):
    anna.decide("the", "thee", nth=1, for_all=True)
    pairs = histnorm.read_pairs(anna.export("pairs"))
    assert tokens(pairs) == [("the", "thee")] * (PLACES + 1)
    anna.relearn()
    for model in (anna.learner.model, histnorm.train(pairs, base=english, estimate=False)):
        assert model.normalize("the") == "thee"


def test_an_answer_that_keeps_recurring_spreads_in_the_end(anna):
    places = anna.session.text.find_words(("the", ""))
    editing.confirm(anna.session, dict.fromkeys(places[:-10].tolist(), "thee"))
    anna.relearn()
    assert "the" not in anna.export().split()


def test_a_refit_carries_a_lesson_to_other_words_and_leaves_answers_alone(editor):
    anna = editor("xaus xeg xei xeil xun xin. Xnfang vnd vnd.")
    for original in "xaus xeg xei xeil xun xin".split():
        anna.decide(original, f"k{original[1:]}")
    anna.decide("vnd", "vnd", nth=1)
    assert "Knfang" not in anna.export()
    anna.relearn()
    assert anna.export().startswith("kaus keg kei keil kun kin.")
    assert anna.export().endswith(" vnd.")
    assert "Knfang" in dict(anna.session.suggestions.candidates(anna.span("Xnfang").first))


def test_a_refit_lists_the_unchecked_words_that_it_changed(editor):
    anna = editor("qwark der qwark der qwark der Qwark vnd")
    anna.decide("qwark", "käse")
    anna.decide("qwark", "käse", nth=1)
    before = anna.export().split()
    anna.relearn()
    after = anna.export().split()
    changed = [(old, new) for old, new in zip(before, after, strict=True) if old != new]
    rows = listings.list_changes(anna.session, "", 50)["rows"]
    assert [(row["old"], row["new"]) for row in rows] == changed
    assert ("qwark", "käse") in changed


def test_each_decided_place_is_one_pair_even_if_it_is_lost_or_decided_twice(editor):
    anna = editor()
    ben = editor(project="ben")
    for each in (anna, ben):
        each.decide("frey", "froh")
        each.decide("bey", "beim")
        each.decide("thun", each.name)
    anna.decide("qwark", "quark", for_all=True)
    anna.merge("ben")
    text = Path("a.txt").read_text(encoding="utf-8")
    anna.open({"a.txt": text.replace("frey", "hie").replace("thun", "gehn")})
    pairs = tokens(histnorm.read_pairs(anna.export("pairs")))
    assert sorted(pair.target.lower() for pair in pairs) == ["beim", "froh", *["quark"] * 3]
