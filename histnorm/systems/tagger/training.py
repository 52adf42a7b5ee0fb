"""What a tagger is trained on."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from torch import Tensor

from histnorm.nn.batches import Minibatch, balanced_batches
from histnorm.nn.dropout import draw_noise
from histnorm.nn.layers import random_stream
from histnorm.nn.training import Training
from histnorm.systems.tagger.network import Example, TaggingModel, dropout_layout

if TYPE_CHECKING:
    from histnorm.nn.stack.architecture import Stackable


class TaggerTraining(Training):
    """`tasks` has the examples of the main task, and then those of each auxiliary one."""

    def __init__(self, model: TaggingModel, tasks: list[list[Example]]) -> None:
        settings = model.settings
        updates_per_epoch = math.ceil(len(tasks[0]) / settings.batch_size)
        epochs = max(settings.epochs, math.ceil(settings.min_updates / updates_per_epoch))
        super().__init__(model, replace(settings, epochs=epochs), model.runtime, held_out=None)
        self.model = model
        self.tasks = tasks

    def draw_batches(self, epoch: int) -> Iterator[Minibatch]:
        seed = self.runtime.seed
        random = random_stream(seed, f"dropout {epoch}")
        layout = dropout_layout(self.model.settings)
        for tasks in balanced_batches(self.tasks[0], self.tasks[1:], self.schedule, seed, epoch):
            yield Minibatch(tasks, draw_noise(random, sum(map(len, tasks)), layout))

    def compute_loss(self, batch: Minibatch) -> Tensor:
        return self.model(batch)

    def make_stackable(self) -> "Stackable":
        from histnorm.systems.tagger.stacked import make_stackable

        return make_stackable(self.model, self.precision)
