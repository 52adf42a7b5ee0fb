"""What `scripts.speed` measures. Each runs in a process of its own, the peers in their own venv.

A contestant reads the name of a job from stdin, does it, and prints the CPU seconds that it took.
A job's name may end in a setting, after a slash.
"""

import json
import math
import resource
import sys
import time
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import Any

import torch

from scripts import peers
from scripts.peers import Jobs


def _networks(data: dict[str, Any]) -> dict[str, tuple[Any, Any]]:
    from histnorm.systems.base import Runtime
    from histnorm.systems.seq2seq.network import Network
    from histnorm.systems.seq2seq.settings import Seq2SeqSettings
    from histnorm.systems.seq2seq.vocabulary import symbols_of

    single = [[tuple(pair) for pair in data["train"]]]
    setups = {"train": (single, ""), "train SEADP": (single + data["auxiliary"], "SEADP")}
    return {
        job: (Network(symbols_of(tasks), Seq2SeqSettings(sharing=sharing), Runtime()), tasks)
        for job, (tasks, sharing) in setups.items()
    }


def ours(data: dict[str, Any]) -> Jobs:
    from histnorm.nn.products import precision
    from histnorm.systems.seq2seq.search import SearchOptions
    from histnorm.systems.seq2seq.training import Seq2SeqTraining

    def trainer(network: Any, tasks: Any) -> Callable[[], None]:
        training = Seq2SeqTraining(network, tasks, held_out=[])
        epochs = count()

        def epoch() -> None:
            for batch in training.draw_batches(next(epochs)):
                training.update(batch)

        return epoch

    networks = _networks(data)
    single = networks["train"][0]
    jobs: Jobs = {job: trainer(*setup) for job, setup in networks.items()} | {
        "greedy": lambda: single.search(data["words"], SearchOptions(beam=1)),
        "beam 5": lambda: single.search(data["words"], SearchOptions(beam=5)),
    }
    names = ["float32", *["bfloat16"] * data["bfloat16"]]
    return {f"{job}/{name}": precision(name)(work) for job, work in jobs.items() for name in names}


def plain(data: dict[str, Any]) -> Jobs:
    from histnorm.systems.seq2seq.training import Seq2SeqTraining
    from tests.helpers import reference

    def trainer(network: Any, tasks: Any) -> Callable[[], None]:
        model = network.model
        optimizer = torch.optim.Adam(network.model.parameters())
        draw_batches = Seq2SeqTraining(network, tasks, held_out=[]).draw_batches

        def epoch() -> None:
            for batch in draw_batches(0):
                optimizer.zero_grad()
                masks = model.masks(sum(map(len, batch.tasks)), batch.noise)
                reference.loss(model, batch.tasks, masks).backward()
                torch.nn.utils.clip_grad_norm_(model.parameters(), 5)
                optimizer.step()

        return epoch

    return {job: trainer(*setup) for job, setup in _networks(data).items()}


def floor(data: dict[str, Any]) -> Jobs:
    """Only our step's matrix products, recorded at their true shapes, and Adam."""
    from torch.utils._python_dispatch import TorchDispatchMode

    from histnorm.systems.seq2seq.training import Seq2SeqTraining

    network, tasks = _networks(data)["train"]
    training = Seq2SeqTraining(network, tasks, held_out=[])
    calls = []
    kept = {"mm", "addmm", "addmm_", "bmm", "baddbmm", "_fused_adam_"}
    operands: dict[Any, Any] = {}  # one for each shape, so that the floor stays in the cache

    class Recorder(TorchDispatchMode):
        def __torch_dispatch__(
            self, function: Any, _: Any, args: Any = (), kwargs: Any = None
        ) -> Any:
            if function.overloadpacket.__name__ in kept:
                keys = [
                    (n, a.shape, a.stride()) if torch.is_tensor(a) else (n, function)
                    for n, a in enumerate(args)
                ]
                shared = [operands.setdefault(key, a) for key, a in zip(keys, args, strict=True)]
                calls.append((function, shared, kwargs or {}))
            return function(*args, **(kwargs or {}))

    with Recorder():
        for batch in training.draw_batches(0):
            training.update(batch)

    @torch.no_grad()
    def replay() -> None:
        for function, args, kwargs in calls:
            function(*args, **kwargs)

    return {"train": replay}


CONTESTANTS = {
    "histnorm": ours,
    "plain": plain,
    "floor": floor,
    "Yoyodyne": peers.yoyodyne,
    "Joey NMT": peers.joey,
}


def main() -> None:
    torch.set_num_threads(1)
    torch.manual_seed(0)
    jobs = CONTESTANTS[sys.argv[1]](json.loads(Path(sys.argv[2]).read_text(encoding="utf-8")))
    print(json.dumps({"jobs": list(jobs), "start-up s": time.process_time()}), flush=True)
    for line in sys.stdin:
        started = time.process_time()
        try:
            jobs[line.strip()]()
        except RuntimeError as error:  # a peer may not run in some setting; it then has no figure
            print(f"{sys.argv[1]}, {line.strip()}: {error}", file=sys.stderr)
            started = math.nan
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(json.dumps({"seconds": time.process_time() - started, "peak MB": peak}), flush=True)


if __name__ == "__main__":
    main()
