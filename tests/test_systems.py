import math
import random
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch

from histnorm import HistnormError
from histnorm.data.alignment import align
from histnorm.data.demo import synthetic_sentences
from histnorm.data.languages import word_frequencies
from histnorm.data.lexicon import Lexicon
from histnorm.data.pairs import Pair, sources, tokens
from histnorm.fst.automata import encode, ngram_model, total_costs, trie
from histnorm.nn import loop
from histnorm.nn.schedule import Schedule
from histnorm.registry import SYSTEMS
from histnorm.systems.base import Runtime, Task, TrainingData
from histnorm.systems.rules.distance import WeightedDistance
from histnorm.systems.storage import load_system, save_system
from histnorm.systems.tagger import TaggerSettings
from histnorm.systems.tagger.network import TaggingModel
from tests.support import TINY

TRAIN, DEV = synthetic_sentences("train"), synthetic_sentences("dev")
COPYING = Task("autoencoding", "en", [Pair(t, t) for _, t in tokens(TRAIN[200:])])
LEXICON = Lexicon.build(dict(list(word_frequencies("en").items())[:5000]))


def fitted(name, data=None, lexicon=LEXICON, runtime=None, **settings):
    kind = SYSTEMS[name]
    system = kind(kind.Settings(**TINY.get(name, {}) | settings), lexicon, runtime)
    system.fit(data or TrainingData(TRAIN[:30]))
    return system


def best(system, sentences):
    return [ranking[0].word for ranking in system.predict(sentences)]


def accuracy(system, sentences=DEV):
    return np.mean(
        [
            w == t
            for w, (_, t) in zip(best(system, sources(sentences)), tokens(sentences), strict=True)
        ]
    )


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


def test_seq2seq_learns_its_training_words():
    settings = {"hidden_size": 48, "embedding_size": 16, "learning_rate": 0.02, "patience": 0}
    assert (
        accuracy(fitted("seq2seq", TrainingData(TRAIN[:3]), epochs=100, **settings), TRAIN[:3])
        > 0.9
    )


def test_sharing_nothing_is_the_single_task_model_and_the_seed_matters():
    words, data = sources(DEV[:2]), TrainingData(TRAIN[:30], "en", [COPYING])
    single = fitted("seq2seq").predict(words)
    assert fitted("seq2seq", data).predict(words) == single
    assert fitted("seq2seq", data, sharing="E").predict(words) != single
    assert fitted("seq2seq", runtime=Runtime(seed=1)).predict(words) != single


def test_a_phoneme_is_one_symbol_and_held_out_words_add_none():
    pairs = [Pair("a", "b")] * 9 + [Pair("q", "r")]
    system = fitted(
        "seq2seq",
        TrainingData([pairs], "de", [Task("g2p", "de", [Pair("z", "t͡s aː")])]),
        sharing="P",
    )
    assert system.symbols == [[["a"], ["b"]], [["z"], ["aː", "t͡s"]]]


def test_batches_are_balanced_and_cycle_through_each_task():
    main, task = list(range(70)), list(range(100, 120))
    epochs = [list(loop.balanced_batches(main, [task], Schedule(), 0, e)) for e in (0, 1)]
    assert [[len(part) for part in batch] for batch in epochs[0]] == [[30, 10], [30, 10], [10, 10]]
    assert sorted(item for own, _ in epochs[1] for item in own) == main
    assert sorted(item for epoch in epochs for _, drawn in epoch for item in drawn) == sorted(
        task * 3
    )


def test_early_stopping_waits_breaks_ties_by_loss_and_restores_the_best():
    model, seen = torch.nn.Linear(1, 1, bias=False), []
    scores = iter([(0.5, 3.0), (0.5, 2.0), (0.4, 1.0), (0.5, 2.5), (0.9, 0.0)])

    def validate():
        seen.append(model.weight.item())
        return next(scores)

    schedule = Schedule(patience=2, min_updates=3)
    history = loop.train(model, lambda _: [torch.ones(1)], validate, schedule, Runtime())
    assert len(history) == 6
    assert model.weight.item() == seen[1] != seen[-1]


@pytest.mark.parametrize("name", ["seq2seq", "tagger"])
def test_an_interrupted_training_resumes_to_the_same_weights(name, tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    data, reports = TrainingData(TRAIN[:20], "en", [COPYING]), []
    settings = {"epochs": 4} | ({"sharing": "SEADP"} if name == "seq2seq" else {})

    def interrupt(message):
        if message.startswith("epoch 3"):
            raise KeyboardInterrupt

    runtime = Runtime(checkpoint=tmp_path / "checkpoint", report=interrupt)
    with pytest.raises(KeyboardInterrupt):
        fitted(name, data, runtime=runtime, **settings)
    resumed = fitted(name, data, runtime=replace(runtime, report=reports.append), **settings)
    assert [report[:7] for report in reports] == ["epoch 3", "epoch 4"]
    np.testing.assert_equal(resumed.state(), fitted(name, data, **settings).state())


def test_padding_changes_neither_the_taggers_loss_nor_its_gradients():
    tasks = [[("vnd", ["", "u", "n", "d"]), ("a", ["", "ab"])], [("dvvd", ["", "d", "w", "", "d"])]]
    labels = [sorted({label for _, own in task for label in own}) for task in tasks]
    model = TaggingModel(list("vnda"), labels, TaggerSettings(hidden_size=8), Runtime()).double()
    packed, padded = (
        [loss, *torch.autograd.grad(loss, list(model.parameters()))]
        for loss in (model(model.batch(tasks, model.device, flag)) for flag in (False, True))
    )
    torch.testing.assert_close(padded, packed)


def test_a_filtered_output_is_a_lexicon_word_or_else_the_unfiltered_one():
    system, words = fitted("seq2seq"), sources(DEV[:10])
    unfiltered = best(system, words)
    system.decoding = "filtered"
    assert set(best(system, words)) <= set(system.filter_words())
    assert not set(unfiltered) <= set(system.filter_words())
    system.lexicon, system.targets = Lexicon.build({"ζζ": 1}), []
    assert best(system, words) == unfiltered


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine without a GPU")
def test_asking_for_a_missing_gpu_is_a_clear_error():
    with pytest.raises(HistnormError, match="sees no GPU"):
        fitted("seq2seq", runtime=Runtime(device="cuda"))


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


def imported_by(code):
    code += "; import sys; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", code], text=True).split())


def test_planning_the_command_and_channel_do_not_import_torch(workspace):
    code = (
        "import histnorm, histnorm.cli, histnorm.benchmark.plan as p, histnorm.benchmark.config "
        "as c;"
        "p.Plan(c.load_options([])); histnorm.train([('vnd', 'und')]).normalize('vns')"
    )
    assert "torch" not in imported_by(code)


def test_a_neural_run_imports_only_what_a_gpu_machine_has(workspace):
    plan = workspace.plan("texts=M4", "sizes=30", "systems=[seq2seq,tagger]")
    jobs = plan.jobs_of("anselm")
    for name in {name for job in jobs for name in job.inputs()}:
        plan.catalog.ready(name)
    absent = "pandas pydantic numba rapidfuzz scipy sklearn yaml regex wordfreq pooch rich".split()
    for name in absent:
        workspace.write(f"{name}.py", "raise ImportError")
    code = (
        "from pathlib import Path;"
        "import histnorm.benchmark.execute; from histnorm.benchmark.runner import Job, execute;"
        "[execute(Job.from_json(s, ''), Path('results'), 'cpu') for s in "
        f"{[j.to_json() for j in jobs]}]"
    )
    assert "torch" in imported_by(code)
    assert all(plan.finished(job) for job in jobs)
