"""Historical spelling normalization. docs/python.md says what is public."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from histnorm.errors import HistnormError
from histnorm.version import __version__

if TYPE_CHECKING:
    from histnorm.evaluation.scoring import evaluate
    from histnorm.formats.training_files import read_pairs
    from histnorm.normalizer.model import Normalizer, Token
    from histnorm.normalizer.ready_made.loading import load
    from histnorm.normalizer.train import train
    from histnorm.systems.base import Candidate, System, TrainingData

__all__ = [
    "Candidate",
    "HistnormError",
    "Normalizer",
    "System",
    "Token",
    "TrainingData",
    "__version__",
    "evaluate",
    "load",
    "read_pairs",
    "train",
]

# Imported on first use: a GPU machine that only executes runs lacks what these need.
_MODULES = {
    "Candidate": "systems.base",
    "Normalizer": "normalizer.model",
    "System": "systems.base",
    "Token": "normalizer.model",
    "TrainingData": "systems.base",
    "evaluate": "evaluation.scoring",
    "load": "normalizer.ready_made.loading",
    "read_pairs": "formats.training_files",
    "train": "normalizer.train",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'histnorm' has no attribute '{name}'")
    return getattr(import_module(f"histnorm.{_MODULES[name]}"), name)
