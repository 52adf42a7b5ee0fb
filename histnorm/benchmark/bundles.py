"""Jobs: bundles of runs, sized for a scheduler.

A bundle's members depend on the config alone, not on what has finished, because each cluster job
plans again and must find its own bundle. How runs are bundled changes no run.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from histnorm.benchmark import cost
from histnorm.benchmark.experiments import JobResources
from histnorm.benchmark.plan import Plan, SpecKey
from histnorm.benchmark.spec import STACKS_PER_GPU, Spec
from histnorm.files import short_hash, write_bytes

# A job's time limit allows for starting, and for a slower machine than the measured ones.
START_MINUTES = 10
TIME_MARGIN = 2
MEGABYTES_PER_FURTHER_RUN = 50  # in a stack
BundleKey = tuple[str, tuple[str, ...], JobResources | None]  # a bundle's fields but its specs


@dataclass(frozen=True)
class Bundle:
    """Runs that the same targets want, so that no target waits for another's."""

    kind: str  # short, plain or neural: each has a rule
    targets: tuple[str, ...]
    needs: JobResources | None  # of each run, if its entry says
    specs: list[Spec]

    @cached_property
    def name(self) -> str:
        digest = short_hash([spec.marker for spec in self.specs])
        return f"{self.kind}-{self.targets[0]}-{digest}"


class Bundles:
    """A plan's bundles, and what each needs for the runs that it has left."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.options = plan.options
        self.by_name = {bundle.name: bundle for bundle in self._make_bundles()}
        self.spec_folder = plan.results / "jobs" / f"specs-{short_hash(list(self.by_name))}"

    def left_for(self, targets: Iterable[str]) -> list[str]:
        wanted = set(targets)
        names = [name for name, bundle in self.by_name.items() if wanted & set(bundle.targets)]
        return [name for name in names if self.pending(name)]

    def pending(self, name: str) -> list[Spec]:
        return [spec for spec in self.by_name[name].specs if not self.plan.finished(spec)]

    def clear_markers(self, target: str) -> list[Path]:
        """Delete the markers of the target's unfinished jobs, and return their paths.

        A job writes its marker last. One is left over where finished runs were deleted.
        """
        self.plan.announce(target)
        paths = [self.plan.results / "jobs" / f"{name}.done" for name in self.left_for([target])]
        for path in paths:
            path.unlink(missing_ok=True)
        return paths

    def inputs(self, name: str) -> list[Path]:
        """A finished run needs no data, so its folder counts as done wherever it is copied."""
        files = {file for spec in self.pending(name) for file in spec.inputs()}
        return [self.plan.results / file for file in sorted(files)]

    def write_specs(self) -> None:
        for name, bundle in self.by_name.items():
            lines = "".join(f"{spec.to_json()}\n" for spec in bundle.specs)
            write_bytes(self.spec_folder / f"{name}.jsonl", lines.encode())

    def gpus(self, name: str) -> int:
        return self._count_gpus(self.by_name[name].specs[0])

    def threads(self, name: str) -> int:
        return (self.by_name[name].needs or JobResources()).threads or 1

    def together(self, name: str) -> int:
        bundle = self.by_name[name]
        if bundle.needs or not self.gpus(name):
            return 1
        return min(self.options.runs_per_gpu, len(bundle.specs))

    def processes(self, name: str) -> int:
        """On a cluster, where jobs run side by side, only a GPU's stacks need more than one."""
        return min(STACKS_PER_GPU, self.together(name))

    def minutes(self, name: str, attempt: int) -> int:
        estimate = sum(map(self._estimate_seconds, self.pending(name))) / 60
        return math.ceil(START_MINUTES + TIME_MARGIN * estimate) * 2 ** (attempt - 1)

    def megabytes(self, name: str, attempt: int) -> int:
        bundle = self.by_name[name]
        asked = bundle.needs.mem_mb if bundle.needs else 0
        largest = asked or max(
            cost.estimate_megabytes(s.run, bool(self._count_gpus(s))) for s in bundle.specs
        )
        further_runs = MEGABYTES_PER_FURTHER_RUN * (self.together(name) - 1)
        return (largest * self.processes(name) + further_runs) * attempt

    def cost(self, targets: list[str]) -> dict[str, float]:
        """`cpu_hours` is all of it on one core, and `gpu_hours` the networks on a GPU instead."""
        names = self.left_for(targets)
        specs = [spec for name in names for spec in self.pending(name)]
        return {
            "runs": len(specs),
            "jobs": len(names),
            "in_reference": len(set().union(*map(self.plan.runs_in_reference, targets))),
            "cpu_hours": round(
                sum(self._estimate_seconds(spec, with_gpu=False) for spec in specs) / 3600, 3
            ),
            "gpu_hours": round(
                sum(map(self._estimate_seconds, filter(self._count_gpus, specs))) / 3600, 3
            ),
        }

    def _count_gpus(self, spec: Spec) -> int:
        needs = self.plan.needs.get(spec.run.id)
        asked = needs.gpu if needs and "gpu" in needs.model_fields_set else spec.run.neural
        return int(asked) * (self.options.device != "cpu")

    def _estimate_seconds(self, spec: Spec, with_gpu: bool = True) -> float:
        needs = self.plan.needs.get(spec.run.id)
        if needs and needs.runtime:
            return 60 * needs.runtime
        return cost.estimate_seconds(spec.run, with_gpu and bool(self._count_gpus(spec)))

    def _choose_rule(self, spec: Spec) -> str:
        if 0 < self._estimate_seconds(spec, with_gpu=False) <= self.options.local_seconds:
            return "short"
        return "neural" if spec.run.neural or self._count_gpus(spec) else "plain"

    def _make_bundles(self) -> Iterator[Bundle]:
        wanted_by: dict[SpecKey, list[str]] = defaultdict(list)
        for target, keys in self.plan.spec_keys.items():
            for spec_key in keys:
                wanted_by[spec_key].append(target)
        groups: dict[BundleKey, list[Spec]] = defaultdict(list)
        for spec_key, spec in self.plan.specs.items():
            targets = tuple(wanted_by[spec_key])
            groups[self._choose_rule(spec), targets, self.plan.needs.get(spec.run.id)].append(spec)
        for key, specs in groups.items():
            # A dataset's runs share a lexicon, and long runs first let several cores end together.
            specs.sort(key=lambda spec: (spec.run.group, -self._estimate_seconds(spec)))
            yield from (Bundle(*key, part) for part in self._cut(specs))

    def _cut(self, specs: list[Spec]) -> Iterator[list[Spec]]:
        part: list[Spec] = []
        length = 0.0
        for spec in specs:
            if part and length + self._estimate_seconds(spec) > 60 * self.options.job_minutes:
                yield part
                part = []
                length = 0.0
            part.append(spec)
            length += self._estimate_seconds(spec)
        yield part
