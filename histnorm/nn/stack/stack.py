"""Networks of one architecture as one model, with a slot for each."""

from itertools import count
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from histnorm.nn.adam import Adam
from histnorm.nn.batches import Minibatch
from histnorm.nn.dropout import Noise
from histnorm.nn.stack.adam import StackedAdam, Weight, Weights
from histnorm.nn.stack.architecture import Architecture, Stackable
from histnorm.nn.stack.graphs import Graphs, upload_batch
from histnorm.nn.stack.layout import Batch, Group, lay_out
from histnorm.nn.weights import copy_all

SCORING_BATCH = 256  # words of each run


class Slot(NamedTuple):
    """One run's place."""

    network: Stackable
    copies: list[dict[str, int]]  # for each task, the copy that it uses of each part
    tensors: list[Tensor]  # views of the stack's, in the order of `Adam.tensors`


class Stack:
    """A run's update is the same to the last bit, whatever the other slots hold."""

    def __init__(self, architecture: Architecture, slots: int, device: torch.device) -> None:
        self.architecture = architecture
        self.device = device
        self.slots: dict[int, Slot] = {}
        copies = slots * architecture.tasks
        self.weights: Weights = {
            part: {
                name: Weight((copies, *weight.shape), architecture.precision, device)
                for name, weight in module.named_parameters()
            }
            for part, module in architecture.make_parts().items()
        }
        self.steps = torch.zeros(slots, device=device)
        self.loss_sums = torch.zeros(slots, dtype=torch.float64, device=device)
        self.optimizer = StackedAdam(
            self.weights, architecture.settings, self.steps, architecture.tasks
        )
        self.graphs = Graphs(device)

    def add(self, network: Stackable, optimizer: Adam) -> int:
        """Copy the run's weights and its optimizer's state into a free slot, and return that."""
        number = next(number for number in count() if number not in self.slots)
        first = number * self.architecture.tasks
        own_copies = slice(first, first + self.architecture.tasks)
        copies = [
            {part: first + min(task, len(modules) - 1) for part, modules in network.parts.items()}
            for task in range(len(network.encoders))
        ]
        tensors = [*self._find_views(network, optimizer, first), self.steps[number]]
        for _, weight in self.optimizer.weights:
            weight.clear(own_copies)
        copy_all(optimizer.tensors(), tensors)
        for _, weight in self.optimizer.weights:
            weight.refresh_operand(own_copies)
        self.slots[number] = Slot(network, copies, tensors)
        return number

    def _find_views(self, network: Stackable, optimizer: Adam, first: int) -> list[Tensor]:
        """The run's weights, then its means, then its squares, without their padding."""
        views: dict[Tensor, tuple[Tensor, Tensor, Tensor]] = {}
        for part, modules in network.parts.items():
            for copy, module in enumerate(modules, first):
                for name, own in module.named_parameters():
                    weight = self.weights[part][name]
                    at: Any = copy, *map(slice, own.shape)
                    views[own] = weight.values.data[at], weight.means[at], weight.squares[at]
        return [views[own][kind] for kind in range(3) for own in optimizer.weights]

    def update(self, batches: dict[int, Minibatch]) -> None:
        """Train each of these slots on its batch, and add the loss to its `loss_sums`."""
        tasks = {slot: batch.tasks for slot, batch in batches.items()}
        noise = [batch.noise for batch in batches.values()]
        self.graphs.run(self._update, self._lay_out(tasks, noise))

    def _update(self, batch: Batch) -> None:
        logits = self.architecture.compute_logits(self.weights, batch)
        rows, symbols = (torch.arange(size, device=self.device) for size in logits.shape)
        logits = logits.masked_fill(symbols >= batch.output_sizes[:, None], -torch.inf)
        losses = cross_entropy(logits, batch.gold, reduction="none")  # [rows]
        starts, stops = batch.rows_of_slot[: len(self.steps)].unbind(1)
        routes = batch.source.routes | batch.target.routes
        self.optimizer.minimize(losses, routes, active=starts < stops)
        own_rows = (starts[:, None] <= rows) & (rows < stops[:, None])  # [slots, rows]
        self.loss_sums += losses.detach().where(own_rows, 0).sum(1, dtype=torch.float64)

    @torch.no_grad()
    def compute_logits(self, examples: dict[int, list[Any]]) -> dict[int, Tensor]:
        """For each slot's examples of its main task, without dropout. They come to the host."""
        pieces: dict[int, list[Tensor]] = {slot: [] for slot in examples}
        sizes = {slot: self.slots[slot].network.output_sizes[0] for slot in examples}
        for start in range(0, max(map(len, examples.values()), default=0), SCORING_BATCH):
            chosen = {
                slot: [own[start : start + SCORING_BATCH]]
                for slot, own in examples.items()
                if start < len(own)
            }
            batch = self._lay_out(chosen, noise=[])
            padded = self.architecture.compute_logits(
                self.weights, upload_batch(batch, self.device)
            )
            logits = padded[:, : max(sizes.values())].cpu()
            for slot in chosen:
                pieces[slot].append(logits[slice(*batch.rows_of_slot[slot]), : sizes[slot]])
        return {slot: torch.cat(own) for slot, own in pieces.items()}

    def _lay_out(self, tasks: dict[int, list[list[Any]]], noise: list[Noise]) -> Batch:
        groups = []
        for number, own in tasks.items():
            network, copies, _ = self.slots[number]
            for task, examples in enumerate(own):
                encoded = network.encoders[task](examples)
                groups.append(Group(encoded, number, copies[task], network.output_sizes[task]))
        parts = self.architecture.source_parts, self.architecture.target_parts
        return lay_out(groups, noise, len(self.steps), *parts)
