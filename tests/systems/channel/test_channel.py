import inspect
import itertools
import json
import random
import shutil
from collections import Counter

import numpy as np
import pytest

from histnorm import constants
from histnorm.data.bigrams import Bigrams, hash_words
from histnorm.data.lore import Lore, Rule
from histnorm.data.pairs import Pair, sources, tokens
from histnorm.systems.base import TrainingData
from histnorm.systems.channel import model
from histnorm.systems.channel.candidates import Proposals
from histnorm.systems.channel.counts import is_dictionary
from histnorm.systems.channel.language import learn_language
from histnorm.systems.channel.lattice import Lattice
from histnorm.systems.channel.ranker import LabelledWords
from histnorm.systems.channel.respelling import invent_pairs
from tests.helpers.training import DEV, LEXICON, TRAIN, accuracy, best, fitted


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
    listed = ambiguous.predict([index])
    alone = ambiguous.predict([[word] for word in index])
    shifts = np.array([a[0][1] - b[0][1] for a, b in zip(listed, alone, strict=True)])
    assert np.mean(abs(shifts[np.array(index) == "jn"]) < 0.05) > 0.85
    assert ambiguous.predict([["ſah", "jn", "an"]])[1][0][1] > alone[index.index("jn")][0][1] + 0.3


def test_a_token_depends_only_on_the_stated_window():
    system = fitted("channel", TrainingData(TRAIN))
    text = [s for s, _ in tokens(DEV)]
    whole = system.predict([text], 3)
    width = system.context_width
    for start in range(width, 800, 100):
        part = system.predict([text[start - width : start + 20 + width]], 3)
        for ours, theirs in zip(part[width:-width], whole[start : start + 20], strict=True):
            assert dict(ours) == pytest.approx(dict(theirs))


def test_pmi_follows_the_formula():
    bigrams = Bigrams.count([["ab", "cd", "ab", "cd"], ["cd", "ef"]])
    words = hash_words(["ab", "cd", "zz"])
    pmi = bigrams.pmi(words, np.array([0, 1, 0]), np.array([1, 1, 2]))["words"]
    assert np.exp(pmi) == pytest.approx([2.7 / (2 * 2 / 4 + 0.7), 0.7 / (2 * 2 / 4 + 0.7), 1])


def test_the_posteriors_are_the_marginals_over_all_paths():
    spans = [(0, 1), (0, 1), (1, 2), (1, 2), (2, 3), (1, 3), (0, 2), (3, 4), (4, 5), (4, 5)]
    start, stop = np.array(spans).T
    lattice = Lattice.connect(start, stop, np.array([True, False, False, False, True]))
    chance = np.random.default_rng(0)
    node_scores = chance.normal(size=len(spans))
    edge_scores = chance.normal(size=len(lattice.left))
    links = dict(zip(zip(lattice.left, lattice.right, strict=True), edge_scores, strict=True))
    marginals = np.zeros(len(spans))
    total = 0
    for length in range(3, 6):
        for path in itertools.permutations(range(len(spans)), length):
            if [0, *stop[list(path)]] == [*start[list(path)], 5]:
                edges = sum(links.get(edge, 0) for edge in itertools.pairwise(path))
                weight = np.exp(node_scores[list(path)].sum() + edges)
                marginals[list(path)] += weight
                total += weight
    found = lattice.posteriors(node_scores, edge_scores)
    assert found.nodes == pytest.approx(marginals / total)
    assert found.log_total == pytest.approx(np.log(total))
    assert 4 not in start[lattice.right]  # no edge leads into the second sentence


def test_other_start_weights_make_other_runs(workspace, monkeypatch):
    def ids():
        plan = workspace.plan("sizes=250", "systems=[lookup,channel]")
        return {job.run.system: job.run.id for job in plan.specs_of("demo")}

    before = ids()
    copied = shutil.copytree(model.INITIAL_WEIGHTS, workspace.folder / "weights")
    monkeypatch.setattr(model, "INITIAL_WEIGHTS", copied)
    (copied / "all.json").write_text("{}")
    assert ids() == before
    (copied / "without-en.json").write_text("{}")
    assert ids()["lookup"] == before["lookup"] and ids()["channel"] != before["channel"]


def test_self_training_learns_a_hand_without_labels():
    def in_other_hand(text):
        return [[Pair(source.replace("t", "ƭ"), target) for source, target in s] for s in text]

    data = TrainingData([], unlabelled=sources(in_other_hand(TRAIN)))
    trained = accuracy(fitted("channel", data), in_other_hand(DEV))
    untrained = accuracy(fitted("channel", data, self_training_rounds=0), in_other_hand(DEV))
    assert trained > max(0.9, untrained + 0.02)


def test_lore_proposes_what_no_pair_has_shown():
    def answer(*rules):
        return best(fitted("channel", TrainingData(TRAIN[:30], rules=rules)), [["zzat", "zzich"]])

    assert answer(Rule.parse("^zz", "wh")) == ["what", "which"] != answer()


def test_invented_words_are_modern_or_spelled_by_lore():
    language = learn_language(LEXICON, True)
    pairs = invent_pairs(language, Lore(spellings=(Rule.parse("^v", "u"), Rule("a", "e"))), 4000)
    changed = {pair for pair in pairs if pair.source != pair.target}
    assert Pair("vp", "up") in changed and pairs.total() == 4000
    assert all(len(source) == len(target) for source, target in changed)
    assert Pair("than", "then") not in changed  # that spelling is another word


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

    weights = {path.stem: json.loads(path.read_bytes()) for path in model.INITIAL_WEIGHTS.iterdir()}
    assert start(language="de", fair=True) == weights["without-de"]["hidden"]
    assert start(language="de") == start(language="nl", fair=True) == weights["all"]["hidden"]
    assert weights["without-de"] != weights["all"] and len(weights) == 11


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
    assert is_dictionary(Counter(pairs)) == expected


def test_a_change_must_be_twice_as_probable_as_no_change():
    words = sorted({source for source, _ in tokens(DEV)} | {t + "e" for _, t in tokens(DEV)})
    careful, bold = (fitted("channel", caution=c).rank_words(words, 9) for c in (True, False))
    spared = 0
    for word, ours, theirs in zip(words, careful, bold, strict=True):
        assert dict(ours) == dict(theirs)  # the probabilities stay calibrated
        stays = 2 * dict(ours)[word] >= theirs[0].confidence
        assert ours[0].word == (word if stays else theirs[0].word)
        spared += ours[0].word != theirs[0].word
    assert spared


def test_the_constants_are_few_and_each_says_how_it_was_chosen():
    lines = [line for line in inspect.getsource(constants).splitlines() if line[:2].isupper()]
    lines = [line for line in lines if " = " in line]
    assert 40 < len(lines) <= 50
    assert all(line.endswith(("[held out]", "[usual]", "[time]", "[policy]")) for line in lines)


def test_a_word_weighs_the_root_of_its_count_and_its_targets_keep_their_proportion():
    proposals = Proposals(["a", "b"], np.array([0, 2, 3]), ["a", "'a", "b"], {})
    words = LabelledWords({Pair("a", "a"): 99, Pair("a", "'a"): 1}, proposals)
    assert words.weigh_targets() == pytest.approx([9.9, 0.1, 0])
