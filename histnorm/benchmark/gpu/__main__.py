"""Prove a GPU: checks against the CPU, training rates, and the networks of the target `quick`."""

import argparse
import os
import time
from pathlib import Path

from histnorm.benchmark import shipped
from histnorm.benchmark.execute import THREAD_LIMITS, read_specs
from histnorm.errors import HistnormError, exit_on_bad_input

TARGET = "quick"
LAST_START_SECONDS = 6.5 * 60  # no run starts later, so that the whole ends within eight minutes


def main() -> None:
    parser = argparse.ArgumentParser("python -m histnorm.benchmark.gpu", description=__doc__)
    parser.add_argument("--results", type=Path, default=Path("results"))
    parser.add_argument("--reference", type=Path, default=shipped.REFERENCE)
    parser.add_argument(
        "--device", choices=("cuda", "cpu"), default="cuda", help="cpu only tries this command"
    )
    arguments = parser.parse_args()
    os.environ.update(dict.fromkeys(THREAD_LIMITS, "1"))  # before numpy and torch load
    with exit_on_bad_input():
        prove(arguments.results, arguments.reference, arguments.device)


def prove(results: Path, reference: Path, device: str) -> None:
    deadline = time.monotonic() + LAST_START_SECONDS
    from histnorm.benchmark.gpu import proof
    from histnorm.nn.device import device_name

    folder = results / "specs" / TARGET
    if not folder.is_dir():
        raise HistnormError(
            f"{folder}: no such folder; run `histnorm prepare {TARGET}` where histnorm is "
            f"installed, and bring {results / 'specs'} and {results / 'data'} here"
        )
    expected = proof.reference_accuracies(reference / TARGET)
    specs = [s for s in read_specs(folder) if s.run.system == "seq2seq" and s.run.id in expected]
    if not specs:
        raise HistnormError(
            f"{folder}: the reference has none of its networks; prepare {TARGET} with the default "
            "config"
        )
    specs.sort(key=lambda spec: spec.run.size)
    print(f"Device: {device_name(device)}")
    failures = proof.run_checks(device)
    failures += proof.measure_rates(specs, results, device)
    failures += proof.train_target(specs, results, device, expected, deadline)
    if failures:
        raise HistnormError(f"not proved; what failed: {'; '.join(failures)}")
    print("\nThe GPU is proved." if device == "cuda" else "\nAll passed, but on no GPU.")


if __name__ == "__main__":
    main()
