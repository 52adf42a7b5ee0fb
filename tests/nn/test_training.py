import warnings
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from histnorm import HistnormError
from histnorm.data.lexicon import Lexicon
from histnorm.data.pairs import Pair, sources
from histnorm.nn import device, loop, products
from histnorm.nn.batches import balanced_batches
from histnorm.nn.schedule import Schedule
from histnorm.nn.training import Training
from histnorm.systems.base import Runtime, Task, TrainingData
from tests.helpers.training import COPYING, DEV, TRAIN, accuracy, best, fitted


def test_seq2seq_learns_its_training_words():
    settings = {"hidden_size": 48, "embedding_size": 16, "learning_rate": 0.02, "patience": 0}
    assert (
        accuracy(fitted("seq2seq", TrainingData(TRAIN[:3]), epochs=100, **settings), TRAIN[:3])
        > 0.9
    )


def test_sharing_nothing_is_the_single_task_model_and_the_seed_matters():
    words = sources(DEV[:2])
    data = TrainingData(TRAIN[:30], "en", [COPYING])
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
    main = list(range(70))
    task = list(range(100, 120))
    epochs = [list(balanced_batches(main, [task], Schedule(), 0, e)) for e in (0, 1)]
    assert [[len(part) for part in batch] for batch in epochs[0]] == [[30, 10], [30, 10], [10, 10]]
    assert sorted(item for own, _ in epochs[1] for item in own) == main
    assert sorted(item for epoch in epochs for _, drawn in epoch for item in drawn) == sorted(
        task * 3
    )


def train_line(model, updates_per_epoch, validate, schedule):
    class LineTraining(Training):
        make_stackable = None

        def draw_batches(self, epoch):
            return [torch.ones(1)] * updates_per_epoch

        def compute_loss(self, batch):
            return model(batch)

    held_out = SimpleNamespace(compute_logits=validate, judge=lambda scores: scores)
    training = LineTraining(model, schedule, Runtime(), held_out)
    loop.train(training)
    return training.history


def test_early_stopping_waits_breaks_ties_by_loss_and_restores_the_best():
    model = torch.nn.Linear(1, 1, bias=False)
    seen = []
    scores = iter([(0.5, 3.0), (0.5, 2.0), (0.4, 1.0), (0.5, 2.5), (0.9, 0.0)])

    def validate():
        seen.append(model.weight.item())
        return next(scores)

    schedule = Schedule(patience=2, patience_updates=0, min_updates=3)
    history = train_line(model, 1, validate, schedule)
    assert len(history) == 6
    assert model.weight.item() == seen[1] != seen[-1]


@pytest.mark.parametrize(("updates_per_epoch", "epochs"), [(1, 11), (4, 4), (10, 3)])
def test_patience_lasts_for_its_epochs_and_for_its_updates(updates_per_epoch, epochs):
    falling = ((1 / n, 0.0) for n in range(1, 100))
    schedule = Schedule(patience=2, patience_updates=10, min_updates=0)
    model = torch.nn.Linear(1, 1)
    history = train_line(model, updates_per_epoch, lambda: next(falling), schedule)
    assert len(history) == epochs


def test_training_takes_one_thread_and_gives_the_others_back(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS")
    seen = []
    torch.set_num_threads(2)
    try:
        fitted("seq2seq", runtime=Runtime(report=lambda _: seen.append(torch.get_num_threads())))
        assert (seen, torch.get_num_threads()) == ([1, 1], 2)
    finally:
        torch.set_num_threads(1)


def test_the_processor_chooses_the_precision_of_training_but_not_of_predictions(monkeypatch):
    monkeypatch.setattr(products, "LARGE_PRODUCT", 0)
    data = TrainingData(TRAIN[:5])
    words = sources(DEV[:1])
    trained = {}
    monkeypatch.setattr(torch.backends.mkldnn, "is_available", lambda: True)
    for native in (False, True):
        monkeypatch.setattr(torch.cpu, "get_capabilities", lambda n=native: {"avx512_bf16": n})
        trained[native] = fitted("seq2seq", data)
    assert trained[False].history == fitted("seq2seq", data, precision="float32").history
    rounded = fitted("seq2seq", data, precision="bfloat16")
    assert trained[False].history != trained[True].history == rounded.history
    assert trained[True].predict(words) != rounded.predict(words)
    rounded.settings = replace(rounded.settings, precision="float32")
    assert trained[True].predict(words) == rounded.predict(words)


def old_driver():
    warnings.warn("The NVIDIA driver on your system is too old. Please update", stacklevel=1)
    return False


def no_kernel(*arguments, **options):
    raise RuntimeError("CUDA error: no kernel image is available\nFor debugging, …")


@pytest.mark.parametrize(
    ("available", "cause"),
    [(old_driver, "driver on your system is too old"), (lambda: True, "image")],
)
def test_a_gpu_that_cannot_be_used_is_passed_over_with_the_reason(
    available, cause, monkeypatch, caplog
):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "0")
    monkeypatch.setattr(torch.backends.cuda, "is_built", lambda: True)
    monkeypatch.setattr(torch.cuda, "is_available", available)
    monkeypatch.setattr(torch, "ones", no_kernel)
    for cached in ("why_no_cuda", "_automatic_device"):
        monkeypatch.setattr(device, cached, getattr(device, cached).__wrapped__)
    assert device.resolve_device("auto").type == "cpu"
    assert "using the CPU" in caplog.text and cause in caplog.text
    with pytest.raises(HistnormError, match=cause):
        device.resolve_device("cuda")


@pytest.mark.parametrize("name", ["seq2seq", "tagger"])
def test_an_interrupted_training_resumes_to_the_same_weights(name, tmp_path, monkeypatch):
    monkeypatch.setattr("histnorm.nn.training.CHECKPOINT_SECONDS", 0)
    data = TrainingData(TRAIN[:20], "en", [COPYING])
    reports = []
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


def test_a_filtered_output_is_a_lexicon_word_or_else_the_unfiltered_one():
    system = fitted("seq2seq")
    words = sources(DEV[:10])
    unfiltered = best(system, words)
    system.decoding = "filtered"
    assert set(best(system, words)) <= set(system.filter_words())
    assert not set(unfiltered) <= set(system.filter_words())
    system.lexicon = Lexicon.build({"ζζ": 1})
    system.targets = []
    assert best(system, words) == unfiltered


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine without a GPU")
def test_asking_for_a_missing_gpu_is_a_clear_error():
    with pytest.raises(HistnormError, match="sees no GPU"):
        fitted("seq2seq", runtime=Runtime(device="cuda"))
