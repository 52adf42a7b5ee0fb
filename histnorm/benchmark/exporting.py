"""Work to be done elsewhere: specs for another machine, and exact tokens for another tool."""

from collections.abc import Iterator
from pathlib import Path

from histnorm.benchmark.catalog import Catalog
from histnorm.benchmark.exchange import format_lexicon, format_tokens
from histnorm.benchmark.plan import Plan
from histnorm.benchmark.slices import read_slice
from histnorm.benchmark.spec import DataSlice, Spec
from histnorm.data.parquet import load_lexicon
from histnorm.files import write_bytes
from histnorm.outputs import Outputs


def export_specs(plan: Plan, specs: list[Spec], folder: Path) -> None:
    for name in sorted({name for spec in specs for name in spec.inputs()}):
        plan.catalog.ensure_prepared(name)
    folder.mkdir(parents=True, exist_ok=True)
    for stale in folder.glob("*/*.json"):
        stale.unlink()
    for spec in specs:
        write_bytes(folder / f"{spec.run.id}.json", spec.to_json().encode())


def export_data(plan: Plan, target: str, folder: Path) -> list[Path]:
    """Returns the files that were kept, as somebody else's."""
    kept = []
    for name, content in _format_data_files(plan, target):
        if not Outputs().write(folder / name, [content]):
            kept.append(folder / name)
    return kept


def _format_data_files(plan: Plan, target: str) -> Iterator[tuple[str, bytes]]:
    files: dict[str, list[DataSlice]] = {}
    cells = plan.grid(target).cells.values()
    for run, evaluation, *_ in cells:
        text = evaluation.source.text.replace("/", "_")
        name = "-".join(filter(None, (evaluation.dataset, text)))
        files[f"{name}.{evaluation.split}.txt"] = [evaluation.source]
        if run.train:
            origin = name if run.group == evaluation.dataset else run.group
            files[f"{origin}-{run.size}-{run.chunk}.train.tsv"] = [run.train, *run.more_train]
    for dataset in dict.fromkeys(cell.evaluation.dataset for cell in cells):
        files |= _list_resources(plan.catalog, dataset)
        lexicon = plan.catalog.lexicons[dataset]
        if lexicon:
            yield (
                f"{dataset}.lexicon.tsv",
                format_lexicon(load_lexicon(plan.catalog.ensure_prepared(lexicon))),
            )
    for name, parts in files.items():
        for part in parts:
            plan.catalog.ensure_prepared(part.file)
        sentences = [sentence for part in parts for sentence in read_slice(plan.results, part)]
        yield name, format_tokens(sentences, answers=name.endswith(".tsv"), gaps=True)


def _list_resources(catalog: Catalog, dataset: str) -> dict[str, list[DataSlice]]:
    """The prepared tokens that any built-in system may have."""
    files = {f"{dataset}.{task}.tsv": catalog.auxiliary[dataset, task] for task in catalog.tasks}
    files[f"{dataset}.unlabelled.txt"] = catalog.splits[dataset, "train"]
    files[f"{dataset}.modern.txt"] = catalog.modern_texts[dataset]
    return {name: [DataSlice(file)] for name, file in files.items() if file}
