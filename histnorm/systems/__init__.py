"""The normalizers. A system's module is imported only when it is asked for."""

from importlib import import_module
from typing import TYPE_CHECKING

from histnorm.errors import HistnormError

if TYPE_CHECKING:
    from histnorm.systems.base import System

SYSTEMS = {
    "identity": "baselines.Identity",
    "lookup": "baselines.Lookup",
    "rules": "rules.Rules",
    "perceptron": "perceptron.Perceptron",
    "tagger": "tagger.Tagger",
    "seq2seq": "seq2seq.Seq2Seq",
    "channel": "channel.Channel",
    "hybrid": "hybrid.Hybrid",
}


def system_class(name: str) -> "type[System]":
    if name not in SYSTEMS:
        raise HistnormError(f"unknown system '{name}'; choose from {', '.join(SYSTEMS)}")
    module, _, attribute = SYSTEMS[name].rpartition(".")
    return getattr(import_module(f"histnorm.systems.{module}"), attribute)
