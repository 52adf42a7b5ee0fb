"""Starting from a model, modern text of one's own, and capitals."""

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
from histnorm.data import modern
from histnorm.data.lexicon import Lexicon
from histnorm.data.pairs import Pair, sources, tokens
from histnorm.normalizer.model import parts_of
from histnorm.normalizer.truecasing import Truecaser
from histnorm.systems.base import Runtime, TrainingData
from histnorm.systems.channel.adaptation import learn_further
from tests.helpers.training import DEV, LEXICON, TRAIN

RUNNING = "\n\n".join(map(" ".join, sources(DEV)))
OTHER_HAND = str.maketrans("tn", "þñ")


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
    text, before = "culler colour haue the", "color color have the"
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
        return model.normalize("in the world")

    assert answer(1) == "in the world" and answer(500) == "in they world"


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


def test_one_taught_word_leaves_the_others_as_the_base_has_them(base):
    model = histnorm.train([("haue", "hath")] * 3000, base=base, estimate=False)
    before, after = (each.tokens(RUNNING) for each in (base, model))
    moved = {
        old.original
        for old, new in zip(before, after, strict=True)
        if old.normalized != new.normalized and old.confidence > 0.6
    }
    assert moved <= {"haue"} and model.normalize("haue") == "hath"


def test_pairs_and_text_in_other_shapes_teach_a_base_the_same(base):
    shaped = partial(re.sub, r"(?<=o)r|s(?=\w)", lambda found: {"r": "ꝛ", "s": "ſ"}[found[0]])
    pairs, text = in_other_hand(DEV[:5]), RUNNING[:2000]
    plain = histnorm.train(pairs, base=base, unlabelled=text, estimate=False)
    pairs = [[Pair(shaped(source), target) for source, target in s] for s in pairs]
    model = histnorm.train(pairs, base=base, unlabelled=shaped(text), estimate=False)
    assert shaped(text) != text and model.normalize(shaped(text)) == plain.normalize(text)


def test_a_few_pairs_and_a_base_beat_either_alone(base):
    pairs, text = in_other_hand(TRAIN[200:210]), in_other_hand(DEV[:40])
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


MODERN = "Da wie ist das Kraut und die Wurzel gut, und der Saft ist in Wien bei Maria.\n" * 12
OLD, NEW = "da ist Das kraut Und die wurzel Gut", "da ist das Kraut und die Wurzel gut"


@pytest.fixture
def trained(tmp_path, monkeypatch):
    def train(old, new, **options):
        pairs = [list(zip(old.split(), new.split(), strict=True))] * 6
        return histnorm.train(pairs, modern=tmp_path / "modern.txt", estimate=False, **options)

    (tmp_path / "modern.txt").write_text(MODERN)
    monkeypatch.setenv("HISTNORM_CACHE", str(tmp_path / "cache"))
    return train


def test_modern_text_is_counted_once_and_again_if_that_was_damaged(trained, tmp_path, monkeypatch):
    counted, count = [], modern.with_usage
    monkeypatch.setattr(modern, "with_usage", lambda *given: counted.append(1) or count(*given))
    assert [trained("vnd", "und").normalize("vvurzel") for _ in range(2)] == ["wurzel"] * 2
    assert len(counted) == 1
    next(tmp_path.glob("cache/lexicons/*")).write_text("damaged")
    assert trained("vnd", "und").normalize("vvurzel") == "wurzel" and len(counted) == 2


def test_pairs_that_modernize_capitals_turn_that_on(trained, tmp_path):
    text = "Und der saft ist Bei maria, Der wurzelsaft ist GUT. Die Maria Gut ist\nIn wien"
    modern = "Und der Saft ist bei Maria, der Wurzelsaft ist GUT. Die Maria Gut ist\nIn Wien"
    trained(OLD, NEW).save(tmp_path / "model")
    assert histnorm.load(tmp_path / "model").normalize(text) == modern
    assert trained(OLD, OLD, capitals=True).normalize(text) == modern
    for model in (trained(OLD, NEW, capitals=False), trained(OLD, OLD), trained(OLD, OLD.lower())):
        assert model.normalize(text) == text


def test_a_rare_adjective_gains_no_capital_from_the_noun_made_of_it(monkeypatch):
    forms = {word: word for word in ("betagt", "Betagte", "Sedisvakanz")}
    monkeypatch.setattr(
        modern, "read_full_forms", lambda language: forms if language == "de" else {}
    )
    capitals = Truecaser(modern.with_usage(Lexicon(), "de", [MODERN]))
    assert capitals.log_odds("betagte") == 0 and capitals.log_odds("sedisvakanz") > 5


def test_a_capital_is_chosen_in_context(trained, tmp_path):
    nouns = "Da ist die Pflege gut, und die Wurzel ist da, sagte ich.\n" * 150
    (tmp_path / "modern.txt").write_text(nouns + "Das ist gut, pflege ich zu sagen.\n" * 5)
    model = trained("da ist die pflege gut", "da ist die Pflege gut", capitals=True)
    assert model.normalize("ist die pflege gut, pflege ich") == "ist die Pflege gut, pflege ich"


def test_a_name_is_told_from_its_namesake_by_its_capital(trained):
    model = trained("ja wien ist gut", "ja wie ist gut")
    assert model.normalize("ja wien ist in Wien") == "ja wie ist in Wien"


def test_apostrophes_get_one_shape_only_if_the_pairs_give_them_one():
    for target, expected in (("l’une", "l’une d’un"), ("l'une", "l'une d’un")):
        model = histnorm.train([("l'vne", target), ("d’vn", "d’un")] * 10, system="lookup")
        assert model.normalize("l'vne d’vn") == expected
