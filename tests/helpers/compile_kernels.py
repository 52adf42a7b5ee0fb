"""Compile the kernels of a stack's update for a card that need not be there, and run none.

This is a program, because a process in which Triton interprets cannot compile. It takes the card's
compute capability, and prints the bytes of shared memory that each kernel needs, as JSON.
"""

import json
import sys
from unittest.mock import Mock, patch

import triton
from triton.backends.compiler import GPUTarget

from histnorm.data.pairs import Pair
from histnorm.nn.stack.stack import Stack
from histnorm.systems.base import TrainingData
from histnorm.systems.seq2seq import Seq2Seq

SHARED_BYTES = {}


def get_compiling_launcher(kernel, grid):
    def compile_only(*arguments, **options):
        compiled = kernel.run(*arguments, grid=grid, warmup=True, **options)
        module = kernel.fn.__module__.removeprefix("histnorm.nn.stack.")
        name = f"{module}.{compiled.name}"
        SHARED_BYTES[name] = max(compiled.metadata.shared, SHARED_BYTES.get(name, 0))

    return compile_only


def make_update(precision):
    system = Seq2Seq(Seq2Seq.Settings(precision=precision, patience=0))
    training = system.start_training(TrainingData([[Pair("vnd", "und")]], "de"))
    network = training.make_stackable()
    stack = Stack(network.architecture, 1, training.device)
    slot = stack.add(network, training.optimizer)
    stack.update({slot: next(training.draw_batches(0))})


def main():
    card = Mock()
    card.get_current_target.return_value = GPUTarget("cuda", int(sys.argv[1]), warp_size=32)
    triton.runtime.driver.set_active(card)
    with (
        patch.object(triton.JITFunction, "__getitem__", get_compiling_launcher),
        patch("histnorm.nn.stack.graphs.Recorder"),
    ):
        for precision in ("float32", "bfloat16"):
            make_update(precision)
    print(json.dumps(SHARED_BYTES))


if __name__ == "__main__":
    main()
