"""Small trainings and searches on a device, held equal to the CPU's. A check raises if it fails."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from importlib import import_module
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import numpy as np
import torch

from histnorm.data.pairs import Pair
from histnorm.nn import loop
from histnorm.nn.adam import Adam
from histnorm.nn.device import take_own_stream
from histnorm.nn.dropout import draw_noise
from histnorm.nn.fast_path import WAYS, FastUpdate
from histnorm.nn.recurrence import use_steps
from histnorm.systems.base import Runtime, Task, TrainingData
from histnorm.systems.seq2seq import Seq2Seq
from histnorm.systems.seq2seq.batch import Batch
from histnorm.systems.seq2seq.network import Network
from histnorm.systems.seq2seq.search import SearchOptions
from histnorm.systems.seq2seq.settings import Seq2SeqSettings
from histnorm.systems.seq2seq.vocabulary import symbols_of
from histnorm.systems.tagger import Tagger

ATTENTIONS = ("current", "previous", "none")
LONG_WORD = "frauwe" * 6  # more rows than a kernel takes at a time
TASKS: list[list[Any]] = [
    [("vnd", "und"), ("a", "aber"), ("jn", "ihn"), ("czeychen", "z"), (LONG_WORD, "frau")],
    [("zahn", ("t͡s", "aː", "n")), ("ei", ("aɪ̯",))],
    [("häuser", "haus"), ("x", "xyz"), ("ging", "gehen")],
]
PAIRS = [Pair(*pair) for pair in TASKS[0] + TASKS[2]] * 5
DATA = TrainingData([PAIRS], "de", [Task("autoencoding", "de", PAIRS[:3])])


def _make_network(device: str, **settings: Any) -> Network:
    tiny = Seq2SeqSettings(embedding_size=5, hidden_size=8, precision="float32")
    return Network(symbols_of(TASKS), replace(tiny, **settings), Runtime(device=device))


def _compute_gradients(network: Network, padded: bool) -> list[torch.Tensor]:
    model = network.model.double()
    batch = Batch(TASKS, network.vocabularies, network.settings.sharing, network.device, padded)
    layout = model.dropout_layout()
    batch.noise = draw_noise(np.random.default_rng(0), batch.size, layout, network.device)
    loss = model(batch)
    return [loss, *torch.autograd.grad(loss, list(model.parameters()))]


def kernels_give_the_cpus_gradients(device: str) -> None:
    steps = import_module("histnorm.nn.kernels" if device == "cuda" else "histnorm.nn.steps")
    for attention, (sharing, width) in product(ATTENTIONS, [("", 8), ("SEADP", 300)]):
        settings = {"attention": attention, "sharing": sharing, "hidden_size": width}
        expected = _compute_gradients(_make_network("cpu", **settings), padded=False)
        with use_steps(steps):
            found = _compute_gradients(_make_network(device, **settings), padded=True)
        torch.testing.assert_close(found, expected, check_device=False)


def _train(network: Network, update: Callable[[Any], Any], epochs: int) -> None:
    for epoch in range(epochs):
        for batch in network.epoch(TASKS, epoch):
            update(batch)


def every_way_trains_as_the_cpu_does(device: str) -> None:
    def trained(device: str, attention: str, way: Any) -> np.ndarray:
        network = _make_network(device, sharing="SEADP", attention=attention, batch_size=2)
        update = loop.make_update(network.model, Adam(network.model.parameters(), 0.01, 5))
        if isinstance(update, FastUpdate):
            update.way = way
        _train(network, update, epochs=8)
        if isinstance(update, FastUpdate) and update.way != way:
            raise AssertionError(f"{way.name} had to be given up")
        return network.log_probabilities(TASKS[0])

    for attention in ATTENTIONS:
        expected = trained("cpu", attention, None)
        for way in WAYS:
            np.testing.assert_allclose(trained(device, attention, way), expected, atol=1e-2)


def replayed_updates_never_make_the_host_wait(device: str) -> None:
    network = _make_network(device, sharing="SEADP", batch_size=2)
    update = loop.make_update(network.model, Adam(network.model.parameters(), 0.01, 5))
    for _ in range(2):  # recording a graph and checking it may wait
        _train(network, update, epochs=2)
    if device == "cuda":
        torch.cuda.set_sync_debug_mode("error")
        try:
            _train(network, update, epochs=2)
        finally:
            torch.cuda.set_sync_debug_mode("default")


def search_and_saliency_equal_the_cpus(device: str) -> None:
    words: list[Any] = [source for source, _ in TASKS[0]] + ["q?"]

    def outcome(device: str, attention: str) -> tuple[list[str], list[float]]:
        network = _make_network(device, attention=attention)
        with torch.no_grad():
            for weight in network.model.double().parameters():
                weight.mul_(4)  # so that the outputs differ from word to word
        best = [results[0] for results in network.search(words, SearchOptions())]
        saliency = network.saliency(TASKS[0])[2].ravel()
        return [text for text, _ in best], [*(score for _, score in best), *saliency]

    for attention in ATTENTIONS:
        texts, numbers = outcome(device, attention)
        expected_texts, expected_numbers = outcome("cpu", attention)
        np.testing.assert_equal(texts, expected_texts)
        np.testing.assert_allclose(numbers, expected_numbers, rtol=1e-6, atol=1e-12)


def _train_system(kind: Any, settings: Any, runtime: Runtime) -> loop.History:
    system = kind(settings, runtime=runtime)
    system.fit(DATA)
    return system.history


def a_resumed_training_equals_an_undisturbed_one(device: str) -> None:
    systems: list[Any] = [(Seq2Seq, {"sharing": "SEADP"}), (Tagger, {})]
    for kind, own in systems:
        settings = kind.Settings(
            epochs=4, patience=0, min_updates=0, batch_size=10, hidden_size=16, **own
        )
        with TemporaryDirectory() as folder, patch.object(loop, "CHECKPOINT_SECONDS", 0):
            runtime = Runtime(0, device, Path(folder, "checkpoint"))
            _train_system(kind, replace(settings, epochs=2), runtime)
            resumed = _train_system(kind, settings, runtime)
        np.testing.assert_equal(resumed, _train_system(kind, settings, Runtime(0, device)))
        np.testing.assert_array_less(resumed[-1]["loss"], resumed[0]["loss"])


def runs_that_share_the_card_equal_runs_alone(device: str) -> None:
    settings = Seq2SeqSettings(epochs=2, patience=0, batch_size=10, hidden_size=16, sharing="SEADP")

    def history(seed: int) -> loop.History:
        take_own_stream(device)
        return _train_system(Seq2Seq, settings, Runtime(seed, device))

    with ThreadPoolExecutor(4) as threads:
        together = list(threads.map(history, range(4)))
    with ThreadPoolExecutor(1) as thread:
        alone = list(thread.map(history, range(4)))
    np.testing.assert_equal(together, alone)


CHECKS = (
    kernels_give_the_cpus_gradients,
    every_way_trains_as_the_cpu_does,
    replayed_updates_never_make_the_host_wait,
    search_and_saliency_equal_the_cpus,
    a_resumed_training_equals_an_undisturbed_one,
    runs_that_share_the_card_equal_runs_alone,
)
