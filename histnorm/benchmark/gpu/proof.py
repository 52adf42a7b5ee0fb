"""The three parts of the proof. Each prints what it finds, and returns what failed."""

import io
import json
import time
from functools import partial
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

import pyarrow.compute as pc

from histnorm.benchmark.gpu.checks import CHECKS
from histnorm.benchmark.gpu.rates import measure_plain_rate, measure_stacked_rate
from histnorm.benchmark.runner import execute
from histnorm.benchmark.spec import Spec, predictions_file
from histnorm.benchmark.stacking import execute_stacked
from histnorm.data.parquet import read_table
from histnorm.nn.stack import PLAIN
from histnorm.runtime import silent

STACK_SIZES = (1, 8, 24)
# Rounding sends a training elsewhere, as another seed does. Seeds of `auxiliary` have a standard
# deviation of about a point, and more with fewer tokens, so this is well beyond a mean's noise.
MOST_POINTS_APART = 2.5


def run_checks(device: str) -> list[str]:
    print("\nChecks against the CPU")
    failures = []
    for check in CHECKS:
        name = check.__name__.replace("_", " ")
        try:
            check(device)
            print(f"  ok      {name}", flush=True)
        except Exception as error:  # a compiler's or a driver's too
            print(f"  FAILED  {name}: {type(error).__name__}: {error}", flush=True)
            failures.append(name)
    return failures


def measure_rates(specs: list[Spec], results: Path, device: str) -> list[str]:
    print("\nUpdates per second")
    largest = max(spec.run.size for spec in specs)
    ways = {"one run, plain": measure_plain_rate}
    if device == "cuda":
        ways |= {f"a stack of {n}": partial(measure_stacked_rate, slots=n) for n in STACK_SIZES}
    for run in (spec.run for spec in specs if spec.run.size == largest):
        print(f"  {run.id}")
        for name, measure in ways.items():
            try:
                rate = measure(run, results, device)
            except Exception as error:
                print(f"    {name:16} FAILED: {type(error).__name__}: {error}")
                return [f"the rate of {name}"]
            print(f"    {name:16}{rate:8,.0f}", flush=True)
    return []


def reference_accuracies(folder: Path) -> dict[str, float]:
    metrics = read_table(folder / "metrics.parquet").filter(pc.field("subset") == "all")
    return {row["run_id"]: 100 * row["accuracy"] for row in metrics.to_pylist()}


def train_target(
    specs: list[Spec], results: Path, device: str, reference: dict[str, float], deadline: float
) -> list[str]:
    """In a folder of its own, so that no finished run is skipped or replaced."""
    print("\nAccuracy here, in the reference, and the seconds of training")
    failures = []
    differences = []
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "data").symlink_to((results / "data").resolve())
        execute_stacked(specs, folder, device, len(specs), silent)
        for spec in specs:
            if time.monotonic() > deadline:
                failures.append("the time limit")
                break
            execute(spec, folder, device, io.StringIO())  # does nothing, unless the stack failed
            table = read_table(folder / predictions_file(spec.run, spec.evaluations[0]))
            accuracy = 100 * pc.mean(pc.equal(table["prediction"], table["target"])).as_py()
            record = json.loads((folder / spec.run.folder / "record.json").read_bytes())
            expected = reference[spec.run.id]
            differences.append(accuracy - expected)
            numbers = f"{accuracy:6.2f} {expected:6.2f} {record['seconds']:6.1f}"
            print(f"  {numbers}  {spec.run.id}  {record['gpu_path']}", flush=True)
            if record["gpu_path"] == PLAIN:
                failures.append("the stack, which a run had to leave")
    if differences:
        print(f"  The mean difference is {mean(differences):+.2f} points.")
        if abs(mean(differences)) > MOST_POINTS_APART:
            failures.append("the accuracies")
    return list(dict.fromkeys(failures))
