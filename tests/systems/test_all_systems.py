import math
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from histnorm.constants import COST_RATIO
from histnorm.data.alignment import align
from histnorm.data.lexicon import Lexicon
from histnorm.data.pairs import Pair, sources
from histnorm.fst.automata import encode, ngram_model, total_costs, trie
from histnorm.registry import SYSTEMS
from histnorm.systems.base import Runtime, TrainingData
from histnorm.systems.rules.distance import WeightedDistance, learn_weights
from histnorm.systems.storage import load_system, save_system
from tests.helpers.training import COPYING, DEV, TRAIN, accuracy, fitted


@pytest.mark.parametrize("name", SYSTEMS)
def test_every_system_keeps_the_contract(name, tmp_path):
    data = TrainingData([*TRAIN[:20], [Pair("x" * 65, "y")]], "en", [COPYING])
    system = fitted(name, data)
    words = [["vnto", "x" * 65, "ſ☃", "a b"], [], ["loue", "e" * 64]]
    rankings = system.predict(words, 3)
    assert len(rankings) == 6
    assert rankings[1][0].word == "x" * 65
    for ranking in rankings:
        confidences = [candidate.confidence for candidate in ranking]
        assert 1 <= len(ranking) <= 3 and all(candidate.word for candidate in ranking)
        assert confidences[1:] == sorted(confidences[1:], reverse=True)
        # A cautious system may put the unchanged word before a likelier one.
        assert COST_RATIO * confidences[0] >= max(confidences)
        assert 0 <= sum(confidences) <= 1 + 1e-6
    assert fitted(name, data).predict(words, 3) == rankings
    for with_lexicon in (True, False):
        save_system(tmp_path / "model", name, system, {}, with_lexicon)
        assert load_system(tmp_path / "model", system.lexicon)[1].predict(words, 3) == rankings


@pytest.mark.parametrize("name", SYSTEMS)
def test_every_system_can_be_pickled_and_shared_by_threads(name):
    system = fitted(name, runtime=Runtime(report=lambda message: None))
    batches = [[[*sentence, f"a{chr(0xE0 + n)}"]] for n, sentence in enumerate(sources(DEV[:16]))]
    shared = pickle.loads(pickle.dumps(system))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            answers = list(pool.map(shared.predict, batches))
    finally:
        sys.setswitchinterval(interval)
    assert answers == list(map(system.predict, batches))
    assert pickle.loads(pickle.dumps(system)).predict(batches[0]) == answers[0]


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
    distance = WeightedDistance(
        learn_weights([(align([("va", "ua")])[0], 20)]), trie(["ub"], np.zeros(1))
    )
    assert distance.edits["v"] == [(pytest.approx(-math.log(20.5 / (20 + 0.5 * 3)) / 7), "u")]
    assert (
        distance.find_closest("vb"),
        distance.find_closest("vbxx"),
        distance.find_closest("vbxxx"),
    ) == (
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
