import itertools
import random

import numpy as np
import pytest

from histnorm.data.bigrams import Bigrams
from histnorm.data.pairs import Pair, sources, tokens
from histnorm.systems import channel
from histnorm.systems.base import Candidate, TrainingData
from histnorm.systems.channel.context import Lattice
from tests.training import DEV, TRAIN, accuracy, best, fitted


def test_channel_works_without_a_lexicon():
    assert accuracy(fitted("channel", lexicon=None)) > accuracy(fitted("lookup")) + 0.05


def test_a_word_seen_once_does_not_always_win():
    data = TrainingData([*TRAIN[:100], [Pair("thee", "thqq")]])
    assert best(fitted("channel", data), [["thee"]]) == ["the"]


@pytest.fixture(scope="module")
def ambiguous():
    """Only its neighbours tell whether "jn" is "ihn" or "in"."""
    phrases = [
        [("ſah", "sah"), ("jn", "ihn"), ("an", "an")],
        [("ging", "ging"), ("jn", "in"), ("das", "das")],
    ]
    chosen = random.Random(0).choices(phrases, k=100)
    return fitted("channel", TrainingData([[Pair(*pair) for pair in s] for s in chosen]), None)


def test_context_chooses_whatever_else_is_in_the_batch(ambiguous):
    sentences = [["ſah", "jn", "an"], ["ging", "jn", "das"]]
    assert best(ambiguous, sentences)[1::3] == ["ihn", "in"]
    index = random.Random(0).choices(["ſah", "jn", "an", "ging", "das", "ǯ"], k=500)
    assert ambiguous.predict([index, *sentences])[500:] == ambiguous.predict(sentences)


def test_the_order_of_an_unrelated_list_is_no_evidence(ambiguous):
    index = random.Random(0).choices(["ſah", "jn", "an", "ging", "das"], k=500)
    listed, alone = ambiguous.predict([index]), ambiguous.predict([[word] for word in index])
    assert np.mean([a[0].word == b[0].word for a, b in zip(listed, alone, strict=True)]) > 0.98


def test_a_token_depends_only_on_the_stated_window():
    system, text = fitted("channel", TrainingData(TRAIN[:60])), [s for s, _ in tokens(DEV)]
    whole, width = system.predict([text], 3), system.context_width
    for start in range(width, 900, 100):
        part = system.predict([text[start - width : start + 20 + width]], 3)
        assert part[width:-width] == whole[start : start + 20]


def test_pmi_follows_the_formula():
    bigrams = Bigrams.count([["ab", "cd", "ab", "cd"], ["cd", "ef"]])
    pmi = bigrams.pmi(["ab", "cd", "zz"], np.array([0, 1, 0]), np.array([1, 1, 2]))["words"]
    assert np.exp(pmi) == pytest.approx([2.7 / (2 * 2 / 4 + 0.7), 0.7 / (2 * 2 / 4 + 0.7), 1])


def test_the_posterior_is_the_marginal_over_whole_sentences():
    rankings = {w: [Candidate("a", p), Candidate("b", 1 - p)] for w, p in (("x", 0.6), ("y", 0.9))}
    sentence, bigrams = ["x", "y", "x", "x"], Bigrams.count([list("abababaab")])
    lattice = Lattice([sentence], rankings, bigrams)
    edges = zip(lattice.left, lattice.right, lattice.edge_features["words"], strict=True)
    links, marginals = {(a, b): np.exp(pmi) for a, b, pmi in edges}, np.zeros(8)
    for path in itertools.product((0, 1), (2, 3), (4, 5), (6, 7)):
        linked = np.prod([links[edge] for edge in itertools.pairwise(path)])
        marginals[list(path)] += linked * lattice.confidence[list(path)].prod()
    expected = marginals / marginals[:2].sum()
    assert lattice.posterior({"score": 1, "words": 1}) == pytest.approx(expected)


def test_other_start_weights_make_other_runs(workspace, monkeypatch):
    def ids():
        plan = workspace.plan("sizes=250", "systems=[lookup,channel]")
        return {job.run.system: job.run.id for job in plan.jobs_of("demo")}

    before = ids()
    workspace.write("priors.json", channel.PRIORS.read_text("utf-8").replace("0.1", "0.2"))
    monkeypatch.setattr(channel, "PRIORS", workspace.folder / "priors.json")
    assert ids()["lookup"] == before["lookup"] and ids()["channel"] != before["channel"]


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
