"""The encoder-decoder's settings. The defaults are those of Bollmann et al. (2019)."""

from dataclasses import dataclass
from typing import Literal

from histnorm.errors import require_positive
from histnorm.nn.schedule import Schedule

PARTS = "SEATDP"


@dataclass(frozen=True)
class Seq2SeqSettings(Schedule):
    """The model's shape, and what its tasks share."""

    sharing: str = ""  # the parts that all tasks share
    embedding_size: int = 60
    hidden_size: int = 300
    # "current" (2019) attends after each step, and predicts from state and context through a
    # hidden layer. "previous" (2017) attends before each step, and predicts from the state.
    # "none" also makes the encoder one-directional.
    attention: Literal["current", "previous", "none"] = "current"
    state_dropout: bool = True  # besides the dropout on inputs
    max_length: int = 0  # longer pairs are not trained on; 0: no limit of its own
    # Above 0, one model learns all tasks, told apart by language and task symbols, and an epoch
    # is this many samples of each.
    samples_per_task: int = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        require_positive(self, "embedding_size", "hidden_size")
        if self.hidden_size % 2:
            raise ValueError("hidden_size must be even, as two directions share it")
        if not set(self.sharing) <= set(PARTS):
            raise ValueError(f"sharing takes letters from {PARTS}, not '{self.sharing}'")

    @property
    def attends(self) -> bool:
        return self.attention != "none"

    @property
    def directions(self) -> int:
        """Of the encoder."""
        return 2 if self.attends else 1
