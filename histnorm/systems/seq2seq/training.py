"""What an encoder-decoder is trained on, and how its held-out words are judged."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor

from histnorm.nn.batches import Minibatch, balanced_batches, draw
from histnorm.nn.dropout import draw_noise
from histnorm.nn.layers import random_stream
from histnorm.nn.training import Training
from histnorm.systems.base import output_limit
from histnorm.systems.seq2seq.model import dropout_layout
from histnorm.systems.seq2seq.network import Network, Targets
from histnorm.systems.seq2seq.search import forbid_symbols
from histnorm.systems.seq2seq.vocabulary import Example

if TYPE_CHECKING:
    from histnorm.nn.stack.architecture import Stackable


class HeldOutWords:
    """Gives the accuracy of greedy decoding and the mean loss, from one teacher-forced pass."""

    def __init__(self, network: Network, tokens: list[Example]) -> None:
        self.network = network
        self.examples: Sequence[Example] = list(dict.fromkeys(tokens))
        numbers = {example: number for number, example in enumerate(self.examples)}
        self.number_of_token = np.array([numbers[token] for token in tokens])
        self.targets = Targets(self.examples, network.vocabularies[0].output)
        lengths = self.targets.lengths
        self.steps = np.concatenate([np.arange(length) for length in lengths])
        self.limits = np.repeat([output_limit(source) for source, _ in self.examples], lengths)

    def compute_logits(self) -> Tensor:
        return torch.cat([logits for _, logits in self.network.teacher_force(self.examples)])

    def judge(self, logits: Tensor) -> tuple[float, float]:
        log_probabilities = self.targets.score(logits)[self.number_of_token]
        # As long as it picks the target's symbols, a greedy search sees these very logits.
        allowed = logits.numpy().copy()
        forbid_symbols(allowed, self.steps, self.limits)
        picked = allowed.argmax(1) == self.targets.symbols
        right = np.logical_and.reduceat(picked, self.targets.starts)[self.number_of_token]
        return float(right.mean()), -float(log_probabilities.mean())


class Seq2SeqTraining(Training):
    """`tasks` has the examples of the main task, and then those of each auxiliary one."""

    def __init__(
        self, network: Network, tasks: list[list[Example]], held_out: list[Example]
    ) -> None:
        words = HeldOutWords(network, held_out) if held_out else None
        super().__init__(network.model, network.settings, network.runtime, words)
        self.network = network
        self.tasks = tasks

    def draw_batches(self, epoch: int) -> Iterator[Minibatch]:
        random = random_stream(self.runtime.seed, f"dropout {epoch}")
        layout = dropout_layout(self.network.settings)
        for tasks in self._draw_examples(epoch):
            yield Minibatch(tasks, draw_noise(random, sum(map(len, tasks)), layout))

    def _draw_examples(self, epoch: int) -> Iterator[list[list[Example]]]:
        settings = self.network.settings
        seed = self.runtime.seed
        count = settings.samples_per_task
        if not count:
            return balanced_batches(self.tasks[0], self.tasks[1:], settings, seed, epoch)
        # The zero-shot model (2019, section 3.5) has all tasks in one list.
        size = settings.auxiliary_batch_size
        drawn = [draw(task, count, epoch, seed, f"task {n}") for n, task in enumerate(self.tasks)]
        return (
            [[example for task in drawn for example in task[start : start + size]]]
            for start in range(0, count, size)
        )

    def compute_loss(self, batch: Minibatch) -> Tensor:
        model = self.network.model
        words = self.network.batch(batch.tasks)
        return model(words, model.masks(words.size, batch.noise))

    def make_stackable(self) -> "Stackable":
        from histnorm.systems.seq2seq.stacked import make_stackable

        return make_stackable(self.network.model, self.precision)
