import math
import random

import numpy as np
import pytest

from histnorm.data.alignment import align
from histnorm.data.lexicon import Lexicon
from histnorm.data.pairs import Pair, sources, tokens
from histnorm.fst.automata import encode, ngram_model, total_costs, trie
from histnorm.registry import SYSTEMS
from histnorm.systems.base import TrainingData
from histnorm.systems.rules.distance import WeightedDistance
from histnorm.systems.storage import load_system, save_system
from tests.training import COPYING, DEV, TRAIN, accuracy, best, fitted


@pytest.mark.parametrize("name", SYSTEMS)
def test_every_system_keeps_the_contract(name, tmp_path):
    data = TrainingData([*TRAIN[:20], [Pair("x" * 65, "y")]], "en", [COPYING])
    system, words = fitted(name, data), [["vnto", "x" * 65, "ſ☃", "a b"], [], ["loue", "e" * 64]]
    rankings = system.predict(words, 3)
    assert len(rankings) == 6
    assert rankings[1][0].word == "x" * 65
    for ranking in rankings:
        confidences = [candidate.confidence for candidate in ranking]
        assert 1 <= len(ranking) <= 3 and all(candidate.word for candidate in ranking)
        assert (
            confidences == sorted(confidences, reverse=True) and 0 <= sum(confidences) <= 1 + 1e-6
        )
    assert fitted(name, data).predict(words, 3) == rankings
    save_system(tmp_path / "model", name, system, {}, with_lexicon=True)
    assert load_system(tmp_path / "model")[1].predict(words, 3) == rankings


@pytest.mark.parametrize(
    ("name", "settings", "least"),
    [
        ("rules", {}, 0.92),
        ("perceptron", {}, 0.88),
        ("channel", {}, 0.96),
        ("hybrid", {}, 0.96),
        ("tagger", {"hidden_size": 32, "epochs": 15, "learning_rate": 0.01}, 0.85),
    ],
)
def test_systems_generalize_beyond_lookup(name, settings, least):
    data = TrainingData(TRAIN[:60])
    assert accuracy(fitted(name, data, **settings)) >= least > accuracy(fitted("lookup", data))


def test_the_rules_chain():
    pairs = [Pair("vnd", "und"), Pair("vns", "uns"), Pair("dick", "oft"), Pair("kunb", "kunb")]
    system = fitted("rules", TrainingData([pairs]), Lexicon.build({}, ["unb", "haus"]))
    answers = [ranking[0] for ranking in system.predict([["dick", "vnb", "hauz", "qqqqqq"]])]
    assert answers == [("oft", 1), ("unb", 0.5), ("haus", 0.25), ("qqqqqq", 0)]


def test_levenshtein_weights_follow_the_formula():
    distance = WeightedDistance([(align([("va", "ua")])[0], 20)], trie(["ub"], np.zeros(1)))
    assert distance.edits["v"] == [(pytest.approx(-math.log(20.5 / (20 + 0.5 * 3)) / 7), "u")]
    assert (distance.closest("vb"), distance.closest("vbxx"), distance.closest("vbxxx")) == (
        "ub",
        "ub",
        "",
    )


def test_the_automata_are_probability_models():
    words = trie(["a", "ab", "b"], np.array([1.0, 2.0, 3.0]))
    assert total_costs(words, encode(["ab", "a", "ba", "a b"])).tolist() == [2, 1, np.inf, 6]
    model = ngram_model(encode(["abba", "ab", "b", "aab"] * 500), 3)
    everything = [format(n, "b")[1:].replace("0", "a").replace("1", "b") for n in range(1, 2**15)]
    assert 0.99 < np.exp(-total_costs(model, encode(everything))).sum() < 1


def test_channel_works_without_a_lexicon():
    assert accuracy(fitted("channel", lexicon=None)) > accuracy(fitted("lookup")) + 0.05


def test_a_word_seen_once_does_not_always_win():
    data = TrainingData([*TRAIN[:100], [Pair("thee", "thqq")]])
    assert best(fitted("channel", data), [["thee"]]) == ["the"]


def test_context_chooses_and_an_unrelated_list_is_unharmed():
    generator = random.Random(0)
    phrases = [
        [("ſah", "sah"), ("jn", "ihn"), ("an", "an")],
        [("ging", "ging"), ("jn", "in"), ("das", "das")],
    ]
    sentences = [[Pair(*pair) for pair in generator.choice(phrases)] for _ in range(100)]
    system = fitted("channel", TrainingData(sentences), None)
    assert best(system, [["ſah", "jn", "an"], ["ging", "jn", "das"]])[1::3] == ["ihn", "in"]
    shuffled = generator.choices(["ſah", "jn", "an", "ging", "das"], k=500)
    assert system.predict([shuffled]) == system.predict([[word] for word in shuffled])


def test_self_training_needs_no_labels():
    system = fitted("channel", TrainingData([], unlabelled=sources(TRAIN)))
    untrained = fitted(
        "channel", TrainingData([], unlabelled=sources(TRAIN)), self_training_rounds=0
    )
    assert accuracy(system) > max(0.93, accuracy(untrained))


def test_confident_predictions_are_right():
    rankings = fitted("channel").predict(sources(DEV))
    sure = [
        r[0].word == t
        for r, (_, t) in zip(rankings, tokens(DEV), strict=True)
        if r[0].confidence >= 0.9
    ]
    assert len(sure) > len(rankings) / 3 and np.mean(sure) > 0.97
