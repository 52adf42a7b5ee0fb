"""How long a run takes, from measured rates. docs/cluster.md says where they were measured."""

import math
from typing import Any, NamedTuple

from histnorm.benchmark.plugins import load_system_class
from histnorm.benchmark.spec import EXTERNAL, Run


class Rate(NamedTuple):
    """Seconds on one core for all but the training of a network, scoring included."""

    fixed: float
    per_1000_tokens: float


RATES = {
    "identity": Rate(0.2, 0),
    "lookup": Rate(0.2, 0.01),
    "rules": Rate(4, 0.05),
    "smt": Rate(3, 0.15),
    "perceptron": Rate(1, 0.15),
    "channel": Rate(8, 0.6),
    "tagger": Rate(3, 0.2),
    "seq2seq": Rate(6, 0),
    "hybrid": Rate(30, 0.8),
}
SELF_TRAINING_SECONDS = 15
# Seconds to train on one word: on a core, at two widths with a line between them; and on a GPU.
CORE_RATES = {128: 0.8e-3, 300: 1.4e-3}
GPU_RATE = 0.06e-3
# Early stopping ends after about this many updates, plus this many epochs.
STOPPING_UPDATES = 1300
STOPPING_EPOCHS = 22


def estimate_seconds(run: Run, on_gpu: bool = False) -> float:
    """A system from another package gives its own `seconds_per_1000_tokens`."""
    if run.variant == EXTERNAL:
        return RATES["identity"].fixed
    if run.system not in RATES:
        system_class = load_system_class(run.system, run.command)
        return system_class.seconds_per_1000_tokens * max(1, run.size / 1000)
    rate = RATES[run.system]
    total = rate.fixed + rate.per_1000_tokens * run.size / 1000
    total += SELF_TRAINING_SECONDS * bool(run.unlabelled)
    if run.neural:
        total += _count_trained_words(run) * (
            GPU_RATE if on_gpu else _interpolate_core_rate(run.settings)
        )
    return total


def estimate_megabytes(run: Run, on_gpu: bool) -> int:
    return 1500 + 2000 * on_gpu + run.size // 50


def _count_trained_words(run: Run) -> float:
    settings = run.settings
    tasks = len(run.auxiliary)
    if settings.get("samples_per_task"):
        return settings["epochs"] * settings["samples_per_task"] * tasks
    per_epoch = math.ceil(run.size / settings["batch_size"])
    updates = per_epoch * settings["epochs"]
    if settings["patience"]:
        updates = min(updates, STOPPING_UPDATES + STOPPING_EPOCHS * per_epoch)
    return updates * (settings["batch_size"] + tasks * settings["auxiliary_batch_size"])


def _interpolate_core_rate(settings: dict[str, Any]) -> float:
    (narrow, fast), (wide, slow) = CORE_RATES.items()
    return fast + (slow - fast) * (settings["hidden_size"] - narrow) / (wide - narrow)
