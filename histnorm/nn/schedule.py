"""The settings that the neural systems share. Importing them does not import torch."""

from dataclasses import dataclass

from histnorm.errors import require_positive


@dataclass(frozen=True)
class Schedule:
    dropout: float = 0.2
    learning_rate: float = 0.001
    clip_norm: float = 5.0  # 0: no clipping
    batch_size: int = 30
    auxiliary_batch_size: int = 10  # for each task
    epochs: int = 500  # at most
    patience: int = 5  # epochs without a better held-out score; 0: no early stopping
    min_updates: int = 300  # before held-out scores count

    def __post_init__(self) -> None:
        if not 0 <= self.dropout < 1:
            raise ValueError("dropout must be at least 0 and below 1")
        require_positive(self, "learning_rate", "batch_size", "auxiliary_batch_size", "epochs")
