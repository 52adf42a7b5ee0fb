"""Run prepared runs on this machine, without Snakemake. Finished ones are skipped."""

import argparse
import multiprocessing
import os
import sys
import traceback
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stderr
from functools import partial
from pathlib import Path

from histnorm.benchmark.spec import Job
from histnorm.errors import HistnormError, exit_on_bad_input
from histnorm.files import read_bytes

THREAD_LIMITS = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS")


def main() -> None:
    parser = argparse.ArgumentParser("python -m histnorm.benchmark.execute", description=__doc__)
    parser.add_argument("specs", nargs="+", type=Path, help="JSON files, folders of them, or -")
    parser.add_argument("--results", type=Path, default=Path("results"))
    parser.add_argument("--device", choices=("auto", "cpu", "cuda"), default="auto")
    parser.add_argument("--workers", type=int, default=os.cpu_count(), help="one thread each")
    arguments = parser.parse_args()
    # These are read when numpy and torch load, which is why the runner is imported late.
    os.environ.update(dict.fromkeys(THREAD_LIMITS, "1"))
    with exit_on_bad_input():
        if arguments.specs == [Path("-")]:
            from histnorm.benchmark.runner import execute

            execute(Job.from_json(sys.stdin.read(), "stdin"), arguments.results, arguments.device)
        else:
            paths = [
                p
                for s in arguments.specs
                for p in (sorted(s.rglob("*.json")) if s.is_dir() else [s])
            ]
            jobs = {job.marker: job for job in (Job.from_json(read_bytes(p), p) for p in paths)}
            _execute_all(list(jobs.values()), arguments)


def _execute_all(jobs: list[Job], arguments: argparse.Namespace) -> None:
    pending = [job for job in jobs if not (arguments.results / job.marker).exists()]
    print(f"{len(jobs) - len(pending)} of {len(jobs)} runs are finished", file=sys.stderr)
    attempt = partial(_attempt, results=arguments.results, device=arguments.device)
    failed = 0
    with ProcessPoolExecutor(
        max(1, arguments.workers), multiprocessing.get_context("spawn")
    ) as pool:
        for n, (job, fault) in enumerate(zip(pending, pool.map(attempt, pending), strict=True), 1):
            print(f"[{n}/{len(pending)}] {job.run.id} {fault}".strip(), file=sys.stderr)
            failed += bool(fault)
    if failed:
        raise HistnormError(f"{failed} runs failed; their logs are in {arguments.results / 'logs'}")


def _attempt(job: Job, results: Path, device: str) -> str:
    """Why the job failed, or ""."""
    from histnorm.benchmark.runner import execute

    log = results / "logs" / f"{job.marker.removesuffix('.json')}.log"
    log.parent.mkdir(parents=True, exist_ok=True)
    with log.open("w", encoding="utf-8") as stream, redirect_stderr(stream):
        try:
            execute(job, results, device)
        except Exception as error:  # one failed run must not hold up the others
            print(
                f"error: {error}" if isinstance(error, HistnormError) else traceback.format_exc(),
                file=stream,
            )
            return f"failed: {error}"
    return ""


if __name__ == "__main__":
    main()
