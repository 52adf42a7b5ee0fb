"""Small trainings and searches on a device, held equal to the CPU's. A check raises if it fails."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import numpy as np
import torch

from histnorm.data.pairs import Pair
from histnorm.nn.loop import STACKING_DEVICES, train, train_epoch
from histnorm.nn.stack.scheduling import train_stacked
from histnorm.nn.training import Training
from histnorm.systems.base import Runtime, Task, TrainingData
from histnorm.systems.seq2seq import Seq2Seq
from histnorm.systems.seq2seq.network import Network
from histnorm.systems.seq2seq.search import SearchOptions
from histnorm.systems.seq2seq.settings import Seq2SeqSettings
from histnorm.systems.seq2seq.vocabulary import symbols_of
from histnorm.systems.tagger import Tagger
from histnorm.systems.tagger.settings import TaggerSettings

ATTENTIONS: Any = ("current", "previous", "none")
SHARINGS = ("SEADP", "", "SEDP", "AT")
LONG_WORD = "frauwe" * 6
WORDS: list[Any] = [("vnd", "und"), ("a", "aber"), ("czeychen", "z"), (LONG_WORD, "frau")]
PAIRS = [Pair(*pair) for pair in WORDS] * 25
DATA = TrainingData(
    [PAIRS],
    "de",
    [
        Task("g2p", "de", [Pair("zahn", "t͡s aː n"), Pair("ei", "aɪ̯")]),
        Task("lemmatization", "de", [Pair("häuser", "haus"), Pair("ging", "gehen")]),
    ],
)
# A batch has more words than a kernel takes at a time, and an epoch ends with a smaller one.
BRIEFLY: Any = {"epochs": 4, "batch_size": 70, "min_updates": 0}


def _start(settings: Any, runtime: Runtime) -> Training:
    kind = Tagger if isinstance(settings, TaggerSettings) else Seq2Seq
    return kind(settings, runtime=runtime).start_training(DATA)


def _start_many(device: str, all_settings: list[Any]) -> list[Training]:
    return [_start(settings, Runtime(seed, device)) for seed, settings in enumerate(all_settings)]


def _train_together(trainings: list[Training], slots: int) -> None:
    if trainings[0].device.type in STACKING_DEVICES:
        for _, failure in train_stacked(trainings, slots):
            if failure:
                raise AssertionError(f"the stack failed: {failure}")
    for training in trainings:
        train(training)


def _train_plainly(trainings: list[Training]) -> None:
    for training in trainings:
        while not training.finished:
            train_epoch(training)


def _compare_with_cpu(
    device: str, way: Callable[[list[Training]], None], all_settings: list[Any], tolerance: float
) -> None:
    found = _start_many(device, all_settings)
    way(found)
    expected = _start_many("cpu", [replace(s, precision="float32") for s in all_settings])
    _train_plainly(expected)
    np.testing.assert_allclose(_list_losses(found), _list_losses(expected), rtol=tolerance)


def _list_losses(trainings: list[Training]) -> list[float]:
    rows = [row for training in trainings for row in training.history]
    return [row[name] for row in rows for name in ("loss", "held_out_loss") if name in row]


def _list_small_models() -> list[Any]:
    small = BRIEFLY | {"hidden_size": 70, "precision": "float32"}
    networks = [
        Seq2SeqSettings(attention=attention, sharing=sharing, embedding_size=5, **small)
        for attention in ATTENTIONS
        for sharing in SHARINGS
    ]
    return [*networks, TaggerSettings(**small)]


def _list_full_models() -> list[Any]:
    return [Seq2SeqSettings(sharing=sharing, **BRIEFLY) for sharing in SHARINGS]


def a_stack_trains_as_the_cpu_does(device: str) -> None:
    _compare_with_cpu(device, partial(_train_together, slots=3), _list_small_models(), 1e-4)


def rounding_changes_little(device: str) -> None:
    precision = "bfloat16" if device == "cuda" else "auto"  # many CPUs lack bfloat16
    rounded = [replace(settings, precision=precision) for settings in _list_full_models()]
    _compare_with_cpu(device, partial(_train_together, slots=4), rounded, 0.05)


def the_plain_way_trains_as_the_cpu_does(device: str) -> None:
    _compare_with_cpu(device, _train_plainly, _list_small_models(), 1e-4)


def search_and_saliency_equal_the_cpus(device: str) -> None:
    sources = [source for source, _ in WORDS] + ["q?"]

    def outcome(device: str, attention: Any) -> tuple[list[str], list[float]]:
        settings = Seq2SeqSettings(embedding_size=5, hidden_size=8, attention=attention)
        network = Network(symbols_of([WORDS]), settings, Runtime(device=device))
        with torch.no_grad():
            for weight in network.model.double().parameters():
                weight.mul_(4)  # so that the outputs differ from word to word
        best = [results[0] for results in network.search(sources, SearchOptions())]
        saliency = network.saliency(WORDS)[2].ravel()
        return [text for text, _ in best], [*(score for _, score in best), *saliency]

    for attention in ATTENTIONS:
        texts, numbers = outcome(device, attention)
        expected_texts, expected_numbers = outcome("cpu", attention)
        np.testing.assert_equal(texts, expected_texts)
        np.testing.assert_allclose(numbers, expected_numbers, rtol=1e-6, atol=1e-12)


def a_resumed_training_equals_an_undisturbed_one(device: str) -> None:
    settings = _list_full_models()[0]
    with TemporaryDirectory() as folder, patch("histnorm.nn.training.CHECKPOINT_SECONDS", 0):
        runtime = Runtime(0, device, Path(folder, "checkpoint"))
        _train_together([_start(replace(settings, epochs=2), runtime)], slots=1)
        resumed = _start(settings, runtime)
        np.testing.assert_equal(len(resumed.history), 2)
        _train_together([resumed], slots=1)
    undisturbed = _start(settings, Runtime(0, device))
    _train_together([undisturbed], slots=1)
    _require_identical([resumed], [undisturbed])


def runs_that_share_the_card_equal_runs_alone(device: str) -> None:
    together = _start_many(device, _list_full_models())
    _train_together(together, slots=3)
    alone = _start_many(device, _list_full_models())
    _train_together(alone, slots=1)
    _require_identical(together, alone)


def _require_identical(found: list[Training], expected: list[Training]) -> None:
    states = [[training.state for training in trainings] for trainings in (found, expected)]
    torch.testing.assert_close(*states, rtol=0, atol=0)


CHECKS = (
    a_stack_trains_as_the_cpu_does,
    rounding_changes_little,
    the_plain_way_trains_as_the_cpu_does,
    search_and_saliency_equal_the_cpus,
    a_resumed_training_equals_an_undisturbed_one,
    runs_that_share_the_card_equal_runs_alone,
)
