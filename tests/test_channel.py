import itertools
import json
import random
import shutil
from collections import Counter

import numpy as np
import pytest

from histnorm.data.bigrams import Bigrams
from histnorm.data.lexicon import Lexicon
from histnorm.data.pairs import Pair, sources, tokens
from histnorm.systems import channel
from histnorm.systems.base import Candidate, TrainingData
from histnorm.systems.channel.context import Context, Lattice
from histnorm.systems.channel.counts import Counts
from histnorm.systems.channel.self_training import corroborated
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
    shifts = np.array([a[0][1] - b[0][1] for a, b in zip(listed, alone, strict=True)])
    assert np.mean(abs(shifts[np.array(index) == "jn"]) < 0.05) > 0.85
    assert ambiguous.predict([["ſah", "jn", "an"]])[1][0][1] > alone[index.index("jn")][0][1] + 0.3


def test_a_token_depends_only_on_the_stated_window():
    system, text = fitted("channel", TrainingData(TRAIN)), [s for s, _ in tokens(DEV)]
    whole, width = system.predict([text], 3), system.context_width
    for start in range(width, 800, 100):
        part = system.predict([text[start - width : start + 20 + width]], 3)
        assert part[width:-width] == whole[start : start + 20]


def test_pmi_follows_the_formula():
    bigrams = Bigrams.count([["ab", "cd", "ab", "cd"], ["cd", "ef"]])
    pmi = bigrams.pmi(["ab", "cd", "zz"], np.array([0, 1, 0]), np.array([1, 1, 2]))["words"]
    assert np.exp(pmi) == pytest.approx([2.7 / (2 * 2 / 4 + 0.7), 0.7 / (2 * 2 / 4 + 0.7), 1])


def test_the_posterior_is_the_marginal_over_whole_sentences():
    rankings = {w: [Candidate("a", p), Candidate("b", 1 - p)] for w, p in (("x", 0.6), ("y", 0.9))}
    sentence, bigrams = ["x", "y", "x", "x"], Bigrams.count([list("abababaab")])
    lattice = Lattice([sentence], rankings, Context.count([], bigrams))
    edges = zip(lattice.left, lattice.right, lattice.edge_features["modern_words"], strict=True)
    links, marginals = {(a, b): np.exp(pmi) for a, b, pmi in edges}, np.zeros(8)
    for path in itertools.product((0, 1), (2, 3), (4, 5), (6, 7)):
        linked = np.prod([links[edge] for edge in itertools.pairwise(path)])
        marginals[list(path)] += linked * lattice.confidence[list(path)].prod()
    expected = marginals / marginals[:2].sum()
    assert lattice.posterior({"score": 1, "modern_words": 1}) == pytest.approx(expected)


def test_other_start_weights_make_other_runs(workspace, monkeypatch):
    def ids():
        plan = workspace.plan("sizes=250", "systems=[lookup,channel]")
        return {job.run.system: job.run.id for job in plan.jobs_of("demo")}

    before = ids()
    monkeypatch.setattr(channel, "PRIORS", shutil.copytree(channel.PRIORS, workspace.folder / "p"))
    (channel.PRIORS / "all.json").write_text("{}")
    assert ids() == before
    (channel.PRIORS / "without-en.json").write_text("{}")
    assert ids()["lookup"] == before["lookup"] and ids()["channel"] != before["channel"]


def test_self_training_needs_no_labels():
    system = fitted("channel", TrainingData([], unlabelled=sources(TRAIN)))
    untrained = fitted(
        "channel", TrainingData([], unlabelled=sources(TRAIN)), self_training_rounds=0
    )
    assert accuracy(system) > max(0.93, accuracy(untrained))


def test_a_guess_about_a_modern_word_cannot_vouch_for_itself():
    lexicon = Lexicon.build(dict.fromkeys(["popish", "wee"], 1e-6))
    guesses = ["popish polish", "wee we", "keepe keep", "vs us"]
    labels = {Pair(*guess.split()): 0.5 for guess in guesses}
    assert list(corroborated(labels, [], lexicon)) == list(labels)[1:]
    assert corroborated(labels, [Pair("pamp", "lamp")], lexicon) == labels


def test_of_a_known_words_readings_the_one_with_more_new_letters_needs_more_evidence():
    def odds(caution):
        data = TrainingData([*TRAIN[:30], [Pair("vil", "viel"), Pair("vil", "viele")]])
        confidences = dict(fitted("channel", data, caution=caution).rank_words(["vil"], 30)[0])
        return confidences["viel"] / confidences["viele"]

    assert odds(True) == pytest.approx(1.4 * odds(False))


def test_confident_predictions_are_right():
    rankings = fitted("channel").predict(sources(DEV))
    sure = [
        r[0].word == t
        for r, (_, t) in zip(rankings, tokens(DEV), strict=True)
        if r[0].confidence >= 0.9
    ]
    assert len(sure) > len(rankings) / 3 and np.mean(sure) > 0.97


def test_a_benchmark_starts_from_weights_that_never_saw_its_language():
    def start(**data):
        return fitted("channel", TrainingData([], unlabelled=[["vnto"]], **data)).ranker.hidden

    weights = {path.stem: json.loads(path.read_bytes()) for path in channel.PRIORS.iterdir()}
    assert start(language="de", fair=True) == weights["without-de"]["hidden"]
    assert start(language="de") == start(language="nl", fair=True) == weights["all"]["hidden"]
    assert weights["without-de"] != weights["all"] and len(weights) == 10


@pytest.mark.parametrize("total", [1, 4, 100, 2501, 24_000, 300_000])
def test_held_out_stretches_lie_apart_and_are_enough(total):
    folds = channel._held_out_stretches(total)
    held_out = [token for fold in folds for start, stop in fold for token in range(start, stop)]
    assert len(set(held_out)) == len(held_out) >= min(total, 9500) and max(held_out) < total


def test_a_words_target_follows_the_hand_of_the_text_around_it():
    def passage(marks, target, length):
        pairs = [*(Pair(mark, "and") for mark in marks), Pair("nu", target), Pair("the", "the")]
        return random.Random(length).choices(pairs, k=length)

    hands = [(["ok", "oc"], "now"), (["und", "vnd"], "new")]
    system = fitted("channel", TrainingData([passage(*hands[n % 2], 1200 + n) for n in range(4)]))
    for marks, target in hands:
        text = [source for source, _ in passage(marks, target, 40)] + ["the", "nu", "the"]
        assert best(system, [text])[-2] == target


def test_a_list_of_changed_words_does_not_teach_that_words_change():
    stems = "book king old self world land hand mind word thing year work".split()
    entries = [Pair(stem + "e", stem) for stem in stems] + [Pair("wee", "we"), Pair("bee", "be")]
    system = fitted("channel", TrainingData([entries]))
    words = ["note", "made", "wine", "huge", "care", "wee", "bee", "childe"]
    assert best(system, [words]) == [*words[:5], "we", "be", "child"]


@pytest.mark.parametrize(
    ("pairs", "expected"),
    [
        (tokens(TRAIN)[:100], False),
        (tokens(TRAIN)[:12], False),
        (list(set(tokens(TRAIN))), True),
        ([pair for pair in tokens(TRAIN) if pair.source != pair.target], True),
        ([], False),
    ],
)
def test_a_dictionary_is_told_from_running_text(pairs, expected):
    assert Counts(Counter(pairs), {}, {}).is_dictionary == expected


def test_caution_doubles_the_odds_of_leaving_a_word_alone():
    def odds(caution):
        system = fitted("channel", lexicon=Lexicon.build({"cold": 1e-3}), caution=caution)
        confidences = dict(system.rank_words(["colde"], 30)[0])
        return confidences["colde"] / confidences["cold"]

    assert odds(True) == pytest.approx(2 * odds(False))
