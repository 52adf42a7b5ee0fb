"""Keeping stacks filled: a run that ends hands its slot to the next one.

A run's own tensors always hold the end of its last epoch. So whatever fails in a stack, each of its
runs can go on from there in another way.
"""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from torch import Tensor

from histnorm.nn.batches import Minibatch
from histnorm.nn.device import why_no_triton
from histnorm.nn.stack import STACKED
from histnorm.nn.stack.agreement import require_agreement
from histnorm.nn.training import Training
from histnorm.nn.weights import copy_all

if TYPE_CHECKING:
    from histnorm.nn.stack.architecture import Architecture, Stackable
    from histnorm.nn.stack.stack import Stack

Outcome = tuple[Training, str]  # and why its stack failed, or else ""


class EpochEnd(NamedTuple):
    """What `Training.end_epoch` is told about the run in a slot."""

    slot: int
    updates: float
    loss: float
    logits: Tensor | None


class Member:
    """A run in a stack, and how far it has come in its epoch."""

    def __init__(self, training: Training) -> None:
        self.training = training
        self.checked = False
        self.start_epoch()

    def start_epoch(self) -> None:
        self.updates_in_epoch = 0
        self.batches = self.training.draw_batches(len(self.training.history))
        self.next_batch: Minibatch | None = next(self.batches)

    def take_batch(self) -> Minibatch:
        batch = self.next_batch
        assert batch
        self.next_batch = next(self.batches, None)
        self.updates_in_epoch += 1
        return batch


class StackTrainer:
    """The runs in one stack. Their epochs need not end together."""

    def __init__(self, stack: "Stack") -> None:
        self.stack = stack
        self.members: dict[int, Member] = {}

    def add(self, training: Training, network: "Stackable") -> None:
        self.members[self.stack.add(network, training.optimizer)] = Member(training)

    def advance(self) -> list[Outcome]:
        """Make one update for each run. Returns those that leave the stack."""
        try:
            self._update()
            ends = self._measure_ended_epochs()
        except Exception as error:  # compilers and drivers raise many kinds
            outcomes = [(member.training, _describe(error)) for member in self.members.values()]
            self.members.clear()
            return outcomes
        trainings = [self._end_epoch(end) for end in ends]
        return [(training, "") for training in trainings if training.finished]

    def _update(self) -> None:
        batches = {slot: member.take_batch() for slot, member in self.members.items()}
        self.stack.update(batches)
        for slot, member in self.members.items():
            if not member.checked:
                loss = self.stack.loss_sums[slot].item()
                tensors = self.stack.slots[slot].tensors
                require_agreement(member.training, batches[slot], tensors, loss)
                member.checked = True

    def _measure_ended_epochs(self) -> list[EpochEnd]:
        ended = {slot: member for slot, member in self.members.items() if not member.next_batch}
        if not ended:
            return []  # without waiting for the GPU
        updates = self.stack.steps.tolist()
        losses = self.stack.loss_sums.tolist()
        held_out = {slot: m.training.held_out_after(updates[slot]) for slot, m in ended.items()}
        examples = {slot: list(words.examples) for slot, words in held_out.items() if words}
        logits = self.stack.compute_logits(examples)
        return [
            EpochEnd(slot, updates[slot], losses[slot] / member.updates_in_epoch, logits.get(slot))
            for slot, member in ended.items()
        ]

    def _end_epoch(self, end: EpochEnd) -> Training:
        member = self.members[end.slot]
        training = member.training
        self.stack.loss_sums[end.slot].zero_()
        copy_all(self.stack.slots[end.slot].tensors, training.optimizer.tensors())
        training.end_epoch(end.updates, end.loss, end.logits, STACKED)
        training.save_if_due(runs_on_device=len(self.members))
        if training.finished:
            del self.members[end.slot]
            del self.stack.slots[end.slot]
        else:
            member.start_epoch()
        return training


def train_stacked(trainings: Iterable[Training], slots: int) -> Iterator[Outcome]:
    """Train up to `slots` at once, in order. Yields each when it has finished or its stack failed.

    Each architecture has a stack of its own, and they take turns.
    """
    waiting = iter(trainings)
    trainers: dict[Architecture, StackTrainer] = {}
    while True:
        while sum(len(trainer.members) for trainer in trainers.values()) < slots:
            training = next(waiting, None)
            if not training:
                break
            failure = "" if training.finished else _join(training, trainers, slots)
            if failure or training.finished:
                yield training, failure
        trainers = {key: trainer for key, trainer in trainers.items() if trainer.members}
        if not trainers:
            return
        for architecture, trainer in list(trainers.items()):
            outcomes = trainer.advance()
            if any(failure for _, failure in outcomes):
                del trainers[architecture]
            yield from outcomes


def _join(training: Training, trainers: dict["Architecture", StackTrainer], slots: int) -> str:
    """Returns why the run could not join a stack, or else ""."""
    reason = why_no_triton()
    if reason:
        return reason
    try:
        from histnorm.nn.stack.stack import Stack

        network = training.make_stackable()
        architecture = network.architecture
        if architecture not in trainers:
            trainers[architecture] = StackTrainer(Stack(architecture, slots, training.device))
        trainers[architecture].add(training, network)
    except Exception as error:  # such as too little memory
        return _describe(error)
    return ""


def _describe(error: Exception) -> str:
    return str(error).strip().partition("\n")[0] or type(error).__name__
