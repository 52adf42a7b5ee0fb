"""The settings that the neural systems share. Importing them does not import torch."""

from dataclasses import dataclass
from typing import Literal

from histnorm.errors import require_positive


@dataclass(frozen=True)
class Schedule:
    """How a network is trained, and when it stops."""

    dropout: float = 0.2
    learning_rate: float = 0.001
    clip_norm: float = 5.0  # 0: no clipping
    batch_size: int = 30
    auxiliary_batch_size: int = 10  # for each task
    epochs: int = 500  # at most
    patience: int = 5  # epochs without a better held-out score; 0: no early stopping
    patience_updates: int = 750  # and at least this many updates, as small sets have short epochs
    min_updates: int = 300  # before held-out scores count
    # Of the large matrix products. With "auto", the processor decides for training, and
    # predictions are made in float32, so that a stored model answers alike everywhere.
    precision: Literal["auto", "float32", "bfloat16"] = "auto"

    def __post_init__(self) -> None:
        if not 0 <= self.dropout < 1:
            raise ValueError("dropout must be at least 0 and below 1")
        require_positive(self, "learning_rate", "batch_size", "auxiliary_batch_size", "epochs")
        if not self.patience:  # it has no effect then, and so must not change the run's id
            object.__setattr__(self, "patience_updates", 0)

    @property
    def prediction_precision(self) -> str:
        return "float32" if self.precision == "auto" else self.precision
