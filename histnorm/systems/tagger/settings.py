"""The tagger's settings."""

from dataclasses import dataclass

from histnorm.errors import require_positive
from histnorm.nn.schedule import Schedule


@dataclass(frozen=True)
class TaggerSettings(Schedule):
    """It trains for a fixed number of epochs, and holds nothing out."""

    dropout: float = 0.2
    learning_rate: float = 0.003
    batch_size: int = 50
    auxiliary_batch_size: int = 50
    epochs: int = 20
    patience: int = 0
    min_updates: int = 500  # small training sets get more epochs to reach it
    layers: int = 3
    hidden_size: int = 128

    def __post_init__(self) -> None:
        super().__post_init__()
        require_positive(self, "layers", "hidden_size")
        if self.patience or self.hidden_size % 2:
            raise ValueError("the tagger needs patience 0 and an even hidden_size")
