"""Work to be done elsewhere: specs for another machine, and exact tokens for another tool."""

from pathlib import Path

from histnorm.benchmark.plan import Plan
from histnorm.benchmark.runner import read_source
from histnorm.benchmark.spec import Source, Spec
from histnorm.files import write_bytes


def export_specs(plan: Plan, specs: list[Spec], folder: Path) -> None:
    for name in sorted({name for spec in specs for name in spec.inputs()}):
        plan.catalog.ready(name)
    folder.mkdir(parents=True, exist_ok=True)
    for stale in folder.glob("*/*.json"):
        stale.unlink()
    for spec in specs:
        write_bytes(folder / f"{spec.run.id}.json", spec.to_json().encode())


def export_data(plan: Plan, target: str, folder: Path) -> None:
    files: dict[str, Source] = {}
    for run, evaluation in plan.grid(target).cells.values():
        name = "-".join(
            filter(None, (evaluation.dataset, evaluation.source.text.replace("/", "_")))
        )
        files[f"{name}.{evaluation.split}.txt"] = evaluation.source
        if run.train:
            files[f"{name}-{run.size}-{run.chunk}.train.tsv"] = run.train
    for name, source in files.items():
        plan.catalog.ready(source.file)
        columns = 2 if name.endswith(".tsv") else 1  # the words to normalize come without answers
        sentences = read_source(plan.results, source)
        blocks = ("".join("\t".join(pair[:columns]) + "\n" for pair in s) for s in sentences)
        write_bytes(folder / name, "\n".join(blocks).encode())
