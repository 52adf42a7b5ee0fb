"""Learning further, from a base."""

import io
import pickle
import re
import sys
from functools import partial

import pytest
from typer.testing import CliRunner

import histnorm
from histnorm import HistnormError
from histnorm.cli import app
from histnorm.data.pairs import Pair, sources, tokens
from histnorm.normalizer.model import parts_of
from histnorm.systems.base import Runtime, TrainingData
from histnorm.systems.channel.adaptation import learn_further
from tests.helpers.training import DEV, LEXICON, TRAIN

RUNNING = "\n\n".join(map(" ".join, sources(DEV)))
OTHER_HAND = str.maketrans("tn", "ŧŋ")


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    words = tmp_path_factory.mktemp("base") / "words.tsv"
    rows = zip(LEXICON.words, LEXICON.frequencies, strict=True)
    words.write_text("".join(f"{word}\t{f * 1e8:.0f}\n" for word, f in rows) + "colour\t9000\n")
    colours = [[Pair(word, "color")] for word in ("coloure", "culler", "colour") * 3]
    return histnorm.train(TRAIN[:150] + colours, lexicon=words, estimate=False)


def accuracy(model, text):
    words = [word for sentence in sources(text) for word in sentence]
    return sum(map(str.__eq__, model.normalize_words(words), (t for _, t in tokens(text)))) / len(
        words
    )


def in_other_hand(text):
    return [[Pair(source.translate(OTHER_HAND), target) for source, target in s] for s in text]


def test_the_users_pairs_and_conventions_win(base, tmp_path):
    text = "culler colour haue the"
    before = "color color have the"
    assert base.normalize(text) == before
    model = histnorm.train([("colour", "colour"), ("haue", "hath")], base=base)
    assert model.normalize(text) == "colour colour hath the" and base.normalize(text) == before
    model.save(tmp_path / "model")
    for copy in (histnorm.load(tmp_path / "model"), pickle.loads(pickle.dumps(model))):
        assert copy.tokens(RUNNING[:500], alternatives=9) == model.tokens(
            RUNNING[:500], alternatives=9
        )
    further = histnorm.train([("vpon", "on")], base=tmp_path / "model")
    assert further.normalize(f"{text} vpon") == "colour colour hath the on"


def test_no_new_data_gives_the_answers_of_the_base(base):
    again = learn_further(parts_of(base).system, TrainingData([]), Runtime())
    assert again.predict(sources(DEV), 3) == parts_of(base).system.predict(sources(DEV), 3)


def test_one_slip_in_a_very_common_word_is_outweighed(base):
    def answer(times):
        model = histnorm.train([("the", "they")] * times, base=base, estimate=False)
        return model.normalize("the")

    assert answer(1) == "the" and answer(500) == "they"


def test_three_corrections_teach_their_pattern_and_nothing_else(base):
    pairs = [("making", "makes"), ("knowing", "knows"), ("walking", "walks")]
    others = "speaking taking thinking helping"
    for confirmed in ([], [p for p in tokens(TRAIN[:9]) if not p.target.endswith("ing")][:25]):
        model = histnorm.train(confirmed + pairs, base=base, estimate=False)
        assert model.normalize(f"{others} king") == "speaks takes thinks helps king"
        moved = {
            old.normalized
            for old, new in zip(base.tokens(RUNNING), model.tokens(RUNNING), strict=True)
            if old.normalized != new.normalized and old.confidence > 0.8
        }
        assert all(word.endswith("ing") for word in moved)
    assert histnorm.train(pairs[:1], base=base, estimate=False).normalize(others) == others


def test_a_convention_holds_in_a_text_that_is_otherwise_modern(base):
    pairs = [("making", "makes"), ("knowing", "knows"), ("walking", "walks")]
    model = histnorm.train(pairs, base=base, estimate=False)
    modern = " ".join(target for _, target in tokens(DEV)[:40] if not target.endswith("ing"))
    assert model.normalize(f"{modern} speaking") == f"{base.normalize(modern)} speaks"


def test_a_taught_word_changes_in_a_text_that_is_otherwise_modern(base):
    model = histnorm.train([("walking", "waking")], base=base, estimate=False)
    modern = " ".join(target for _, target in tokens(DEV)[:60] if target != "walking")
    assert model.normalize(f"{modern} walking").endswith(" waking")


def test_misreadings_that_happen_to_be_alike_make_no_convention(base):
    """Each changes "ea", but not in the same way."""
    pairs = [("meat", "met"), ("beat", "boat"), ("seat", "suit"), ("deal", "dull")]
    model = histnorm.train(pairs, base=base, estimate=False)
    others = "read lead heat real"
    assert model.normalize(others) == base.normalize(others) == others


def test_pairs_on_top_of_a_base_do_not_make_it_surer_of_other_words(base):
    model = histnorm.train([("haue", "have")] * 3000, base=base, estimate=False)
    before, after = (parts_of(each).system.proposer.circumstances for each in (base, model))
    assert after == before


def test_one_taught_word_leaves_the_others_as_the_base_has_them(base):
    model = histnorm.train([("haue", "hath")] * 3000, base=base, estimate=False)
    before, after = (each.tokens(RUNNING) for each in (base, model))
    moved = {
        old.original
        for old, new in zip(before, after, strict=True)
        if old.normalized != new.normalized and old.confidence > 0.8
    }
    assert moved <= {"haue"} and model.normalize("haue") == "hath"


def test_pairs_and_text_in_other_shapes_teach_a_base_the_same(base):
    shaped = partial(re.sub, r"(?<=o)r|s(?=\w)", lambda found: {"r": "ꝛ", "s": "ſ"}[found[0]])
    pairs = in_other_hand(DEV[:5])
    text = RUNNING[:2000]
    plain = histnorm.train(pairs, base=base, unlabelled=text, estimate=False)
    pairs = [[Pair(shaped(source), target) for source, target in s] for s in pairs]
    model = histnorm.train(pairs, base=base, unlabelled=shaped(text), estimate=False)
    assert shaped(text) != text and model.normalize(shaped(text)) == plain.normalize(text)


def test_a_few_pairs_and_a_base_beat_either_alone(base):
    pairs = in_other_hand(TRAIN[200:210])
    text = in_other_hand(DEV[:40])
    alone, both = (histnorm.train(pairs, estimate=False, base=b) for b in (None, base))
    assert accuracy(both, text) > max(accuracy(base, text), accuracy(alone, text)) + 0.05


def test_adapting_learns_another_hand_from_the_input(base, tmp_path, monkeypatch):
    text = [[Pair(source.replace("c", "k"), target) for source, target in s] for s in DEV]
    running = "\n\n".join(map(" ".join, sources(text)))
    base.save(tmp_path / "base")
    monkeypatch.setattr(sys, "stdin", io.StringIO())
    result = CliRunner().invoke(app, ["normalize", str(tmp_path / "base"), "--adapt"], running)
    right = sum(map(str.__eq__, result.stdout.split(), (target for _, target in tokens(text))))
    assert right / len(tokens(text)) > accuracy(base, text)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"lexicon": "words.txt"}, "brings its own"),
        ({"pairs": []}, "needs word pairs"),
        ({"base": "absent"}, "absent: No such file"),
        ({"base": None, "modern": "a.txt", "system": "rules"}, "cannot use modern text"),
        ({"capitals": "yes"}, "true or false"),
    ],
)
def test_what_cannot_be_combined_is_refused(base, arguments, message):
    with pytest.raises(HistnormError, match=message):
        histnorm.train(**{"pairs": [("a", "b")], "base": base} | arguments)


def test_only_a_channel_can_be_a_base():
    with pytest.raises(HistnormError, match="this is lookup"):
        histnorm.train([("a", "b")], base=histnorm.train([("a", "c")], system="lookup"))


def test_one_line_says_that_the_input_is_strange(base, caplog):
    base.normalize(RUNNING)
    assert "another language" not in caplog.text
    base.normalize("Nel mezzo del cammin di nostra vita mi ritrovai per una selva oscura. " * 4)
    assert caplog.text.count("another language") == 1
