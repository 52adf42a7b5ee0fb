"""Training one network to its end."""

import logging

import torch

from histnorm.nn.device import one_thread
from histnorm.nn.products import precision
from histnorm.nn.stack import PLAIN, STACKED
from histnorm.nn.stack.scheduling import train_stacked
from histnorm.nn.training import Training
from histnorm.nn.weights import copy_all

STACKING_DEVICES = {"cuda"}

logger = logging.getLogger("histnorm")


@one_thread()
def train(training: Training) -> None:
    """Make the epochs that are left, and leave the model with the weights of the best one.

    On a GPU, the network is a stack of one. If that fails, it goes on from its last epoch.
    """
    stacks = training.device.type in STACKING_DEVICES
    if stacks:
        [(_, failure)] = train_stacked([training], slots=1)
        if failure:
            message = f"{STACKED} cannot be used ({failure}); going on with {PLAIN}"
            logger.warning(message)
            training.runtime.report(message)
    while not training.finished:
        train_epoch(training, gpu_path=PLAIN if stacks else "")
    copy_all(training.best_weights, training.optimizer.weights)


def train_epoch(training: Training, gpu_path: str = "") -> None:
    """In plain PyTorch."""
    with precision(training.precision):
        batches = training.draw_batches(len(training.history))
        losses = [training.update(batch) for batch in batches]
        updates = training.optimizer.steps.item()
        held_out = training.held_out_after(updates)
        logits = held_out.compute_logits() if held_out else None
    training.end_epoch(updates, torch.stack(losses).mean().item(), logits, gpu_path)
    training.save_if_due()
