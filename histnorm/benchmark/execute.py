"""Run prepared runs on this machine, without Snakemake. Finished ones are skipped."""

import argparse
import os
import sys
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from histnorm.benchmark.spec import MOST_TOGETHER, RUNS_PER_GPU, Spec
from histnorm.benchmark.workers import Workers
from histnorm.errors import HistnormError, exit_on_bad_input
from histnorm.files import read_bytes
from histnorm.processes import clean_up_when_terminated

THREAD_LIMITS = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS")


def main() -> None:
    arguments = _make_parser().parse_args()
    # These are read when numpy and torch load, which is why the runner is imported late.
    os.environ.update(dict.fromkeys(THREAD_LIMITS, str(max(1, arguments.threads))))
    clean_up_when_terminated()
    with exit_on_bad_input():
        specs = {spec.marker: spec for path in arguments.specs for spec in read_specs(path)}
        processes = max(1, arguments.workers)
        workers = Workers(arguments.results, arguments.device, processes, arguments.together)
        _execute_all(list(specs.values()), workers)


def _make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python -m histnorm.benchmark.execute", description=__doc__)
    parser.add_argument("specs", nargs="+", type=Path, help="spec files, or folders of them")
    parser.add_argument("--results", type=Path, default=Path("results"))
    parser.add_argument("--device", choices=("auto", "cpu", "cuda"), default="auto")
    parser.add_argument("--workers", type=int, default=os.cpu_count(), help="processes")
    parser.add_argument("--threads", type=int, default=1, help="that each run may compute with")
    parser.add_argument(
        "--together",
        type=int,
        default=RUNS_PER_GPU,
        choices=range(1, MOST_TOGETHER + 1),
        metavar="N",
        help="networks that a GPU trains at once",
    )
    return parser


def read_specs(path: Path) -> Iterator[Spec]:
    """A .jsonl file is a bundle, with a spec on each line."""
    for file in sorted(path.rglob("*.json")) if path.is_dir() else [path]:
        content = read_bytes(file)
        for text in content.splitlines() if file.suffix == ".jsonl" else [content]:
            yield Spec.from_json(text, file)


def _execute_all(specs: list[Spec], workers: Workers) -> None:
    pending = _select_unfinished(specs, workers.results)
    print(f"{len(specs) - len(pending)} of {len(specs)} runs are finished", file=sys.stderr)
    numbers = count(1)

    def announce(outcome: str) -> None:
        print(f"[{next(numbers)}/{len(pending)}] {outcome}", file=sys.stderr)

    workers.execute_stacked(pending, announce)
    failed = 0
    for spec, failure in workers.execute(_select_unfinished(pending, workers.results)):
        announce(f"{spec.run.id} failed: {failure}" if failure else spec.run.id)
        failed += bool(failure)
    if failed:
        raise HistnormError(f"{failed} runs failed; their logs are in {workers.results / 'logs'}")


def _select_unfinished(specs: list[Spec], results: Path) -> list[Spec]:
    return [spec for spec in specs if not (results / spec.marker).exists()]


if __name__ == "__main__":
    main()
