"""These need a GPU, and only torch and pytest: `pytest --noconftest tests/test_cuda.py`."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
import torch

from histnorm.data.pairs import Pair
from histnorm.nn import loop, recurrence, steps
from histnorm.nn.adam import Adam
from histnorm.nn.device import take_own_stream
from histnorm.systems.base import Runtime, Task, TrainingData
from histnorm.systems.seq2seq import Seq2Seq
from histnorm.systems.seq2seq.batch import Batch
from histnorm.systems.seq2seq.model import Masks
from histnorm.systems.seq2seq.search import Search
from histnorm.systems.tagger import Tagger
from tests import reference
from tests.test_seq2seq_model import ATTENTIONS, TASKS, WORDS, dropped, network

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
LONG = [[*TASKS[0], ("frauwe" * 6, "frau")], *TASKS[1:]]  # more rows than a kernel takes at a time
PAIRS = [Pair(*pair) for pair in [*LONG[0], *TASKS[2]]] * 5
DATA = TrainingData([PAIRS], "de", [Task("autoencoding", "de", PAIRS[:3])])


@pytest.fixture(params=["Triton", "PyTorch"])
def either_steps(request, monkeypatch):
    if request.param == "PyTorch":
        monkeypatch.setattr(recurrence, "steps_on", lambda _: steps)


@pytest.mark.parametrize("padded", [False, True])
@pytest.mark.parametrize("attention", ATTENTIONS)
@pytest.mark.parametrize(("sharing", "width"), [("", 8), ("SEADP", 300)])
def test_loss_and_gradients_equal_the_reference(sharing, width, attention, padded):
    cpu, gpu = (
        network(LONG, device, 2, width, sharing=sharing, attention=attention)
        for device in ("cpu", "cuda")
    )
    batch = Batch(LONG, gpu.vocabularies, sharing, gpu.device, padded)
    masks = dropped(cpu.model, batch.size)
    tuned = gpu.model(batch, Masks(*(mask.cuda() for mask in masks)))
    plain = reference.loss(cpu.model, LONG, masks)
    found, expected = (
        [loss, *torch.autograd.grad(loss, list(built.model.parameters()))]
        for loss, built in ((tuned, gpu), (plain, cpu))
    )
    torch.testing.assert_close(found, expected, check_device=False)


@pytest.mark.usefixtures("either_steps")
@pytest.mark.parametrize("attention", ATTENTIONS)
def test_replayed_updates_equal_the_cpus_and_never_wait(attention):
    cpu, gpu = (
        network(LONG, d, sharing="SEADP", attention=attention, batch_size=2)
        for d in ("cpu", "cuda")
    )
    for built in (cpu, gpu):
        optimizer = Adam(built.model.float().parameters(), 0.01, 5)
        update = loop.updater(built.model, optimizer)
        for mode in ("default", "error"):  # recording may wait
            torch.cuda.set_sync_debug_mode(mode)
            try:
                for epoch in range(4):
                    for batch in built.epoch(LONG, epoch):
                        update(batch)
            finally:
                torch.cuda.set_sync_debug_mode("default")
    scores = [built.log_probabilities(TASKS[0]) for built in (cpu, gpu)]
    assert scores[1] == pytest.approx(scores[0], abs=1e-2)


@pytest.mark.parametrize("attention", ATTENTIONS)
def test_search_and_saliency_equal_the_cpus(attention):
    cpu, gpu = (network(device=d, sharpen=4, attention=attention) for d in ("cpu", "cuda"))
    expected = [[(w, pytest.approx(score))] for [(w, score)] in cpu.search(WORDS, Search())]
    assert gpu.search(WORDS, Search()) == expected
    assert gpu.saliency(TASKS[0])[2] == pytest.approx(cpu.saliency(TASKS[0])[2])


@pytest.mark.parametrize(("kind", "options"), [(Seq2Seq, {"sharing": "SEADP"}), (Tagger, {})])
def test_a_resumed_training_equals_an_undisturbed_one(kind, options, tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    settings = kind.Settings(epochs=6, patience=0, min_updates=0, batch_size=4, **options)

    def trained(epochs, checkpoint):
        system = kind(replace(settings, epochs=epochs), runtime=Runtime(0, "cuda", checkpoint))
        system.fit(DATA)
        return system.history

    trained(3, tmp_path / "checkpoint")
    history = trained(6, tmp_path / "checkpoint")
    assert history == trained(6, None)
    assert history[-1]["loss"] < history[0]["loss"] / 2


def test_runs_that_share_the_card_equal_runs_alone():
    settings = Seq2Seq.Settings(epochs=4, patience=0, batch_size=4, sharing="SEADP")

    def history(seed):
        take_own_stream("cuda")
        system = Seq2Seq(settings, runtime=Runtime(seed, "cuda"))
        system.fit(DATA)
        return system.history

    with ThreadPoolExecutor(4) as together, ThreadPoolExecutor(1) as alone:
        assert list(together.map(history, range(4))) == list(alone.map(history, range(4)))
