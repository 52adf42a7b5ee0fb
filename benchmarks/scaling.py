"""How time and memory grow with the data, as whole processes on one thread."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

from benchmarks.speed import ONE_THREAD, read_pairs
from histnorm.benchmark.config import load_options
from histnorm.benchmark.plan import Plan
from histnorm.benchmark.spec import Spec
from histnorm.files import write_bytes


def measure(label: str, stdin: str, *arguments: object) -> None:
    started = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, "-m", *map(str, arguments)],
        env=ONE_THREAD,
        stdin=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    )
    assert process.stdin
    with process.stdin:
        process.stdin.write(stdin.encode())
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{label}: failed")
    print(
        f"{label:46}{time.perf_counter() - started:7.1f} s{usage.ru_maxrss / 1024:7.0f} MB",
        end="",
        flush=True,
    )


def run(
    results: Path, scratch: Path, system: str, dataset: str, size: int, one_epoch: bool = False
) -> None:
    """One run with its dev predictions. With `one_epoch`, it is SEADP with all tasks."""
    overrides = [
        f"results={results}",
        f"systems={system}",
        f"datasets={dataset}",
        f"sizes={size}",
        "chunks=0",
    ]
    overrides += ["settings={seq2seq: {epochs: 1, min_updates: 0}}"] * one_epoch
    plan = Plan(load_options(overrides))
    job: Spec = next(
        job
        for job in plan.jobs_of("curves" if one_epoch else "comparison")
        if not job.run.variant and (job.run.settings.get("sharing") == "SEADP") == one_epoch
    )
    for name in job.inputs():
        write_bytes(scratch / name, plan.catalog.ready(name).read_bytes())
    label = f"{system}{' SEADP, one epoch' * one_epoch}, {dataset}, {size:,} tokens"
    measure(
        label,
        job.to_json(),
        "histnorm.benchmark.execute",
        "-",
        "--results",
        scratch,
        "--device",
        "cpu",
    )
    record = json.loads((scratch / job.run.folder / "record.json").read_bytes())
    print(f"   of which training {record['seconds']:.1f} s")


def normalize_text(results: Path, scratch: Path) -> None:
    """Anselm's 234,000 training tokens, repeated to make up the million."""
    catalog = Plan(load_options([f"results={results}"])).catalog
    pairs = read_pairs(catalog, catalog.splits["de_a", "train"])
    write_bytes(scratch / "pairs.tsv", "".join(f"{s}\t{t}\n" for s, t in pairs[:1000]).encode())
    model = scratch / "model"
    measure(
        "histnorm train, de_a, 1,000 pairs",
        "",
        "histnorm",
        "train",
        scratch / "pairs.tsv",
        "-o",
        model,
        "--language",
        "de",
    )
    for size in (100_000, 1_000_000):
        print()
        text = " ".join(source for source, _ in islice(cycle(pairs), size))
        measure(
            f"histnorm normalize, {size:,} tokens",
            text,
            "histnorm",
            "normalize",
            model,
            "-o",
            scratch / "out",
        )
    print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--results", type=Path, default=Path("results"))
    results = parser.parse_args().results
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        normalize_text(results, scratch)  # first, so that numba's cache is filled
        for system in ("channel", "seq2seq"):
            run(results, scratch, system, "de_r", 1000)
        for size in (5000, 50_000):
            run(results, scratch, "channel", "hu", size)
            run(results, scratch, "seq2seq", "hu", size, one_epoch=True)


if __name__ == "__main__":
    main()
