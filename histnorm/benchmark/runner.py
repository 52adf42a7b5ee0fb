"""Executing one run. Each finished step is kept, so a killed run goes on where it was."""

import platform
import sys
import time
from dataclasses import asdict
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from histnorm.benchmark.spec import (
    EXTERNAL,
    RUN_FORMAT,
    Evaluation,
    Run,
    Source,
    Spec,
    predictions_file,
    probe_file,
)
from histnorm.data.lexicon import Lexicon
from histnorm.data.pairs import Sentence, read_table, sentences_of, sources, tokens, write_table
from histnorm.errors import HistnormError
from histnorm.files import read_lines, write_json
from histnorm.registry import SYSTEMS
from histnorm.systems.base import Candidate, Runtime, System, Task, TrainingData, distinct
from histnorm.systems.storage import load_system, save_system
from histnorm.version import __version__


def execute(spec: Spec, results: Path, device: str, log: TextIO | None = None) -> None:
    run, folder = spec.run, results / spec.run.folder
    pending = [e for e in spec.evaluations if not (results / predictions_file(run, e)).exists()]
    report = partial(print, file=log or sys.stderr, flush=True)
    runtime = Runtime(run.seed, device, folder / "checkpoint.safetensors", report)
    system = None
    if not (folder / "record.json").exists():
        system = _train(run, results, runtime)
    elif pending and run.variant != EXTERNAL:
        system = load_system(folder / "model.histnorm", _lexicon(results, run.lexicon), runtime)[1]
    for evaluation in pending:
        _evaluate(run, system, evaluation, results)
    for leftover in (*folder.rglob(".*.partial"), folder / "checkpoint.safetensors"):
        leftover.unlink(missing_ok=True)
    names = [evaluation.name for evaluation in spec.evaluations]
    write_json(results / spec.marker, {"format": RUN_FORMAT, "evaluations": names})


def read_source(results: Path, source: Source | None) -> list[Sentence]:
    if source is None:
        return []
    table = read_table(results / source.file)
    if source.text:
        table = table.filter(pc.field("text") == source.text)
    if source.other_than:
        table = table.filter(pc.field("text") != source.other_than)
        table = table.take(np.random.default_rng(0).permutation(len(table)))
    return sentences_of(table.slice(source.start, source.size or None))


@lru_cache(maxsize=1)  # a worker's next run is often of the same language
def _lexicon(results: Path, name: str) -> Lexicon:
    return Lexicon.read(results / name) if name else Lexicon()


def _train(run: Run, results: Path, runtime: Runtime) -> System | None:
    folder, system, seconds = results / run.folder, None, None
    if run.variant != EXTERNAL:
        kind = SYSTEMS[run.system]
        if (kind.revision, kind.fingerprint(run.language)) != (run.revision, run.fingerprint):
            raise HistnormError(f"{run.id}: prepared for another revision of {run.system}")
        data = TrainingData(
            read_source(results, run.train),
            run.language,
            [Task(s.task, s.language, tokens(read_source(results, s))) for s in run.auxiliary],
            sources(read_source(results, run.unlabelled)),
            fair=True,
        )
        system = kind(kind.Settings(**run.settings), _lexicon(results, run.lexicon), runtime)
        started = time.perf_counter()
        system.fit(data)
        seconds = time.perf_counter() - started
        save_system(folder / "model.histnorm", run.system, system, {}, with_lexicon=False)
        write_json(folder / "history.json", {"format": RUN_FORMAT, "epochs": system.history})
    record = {"format": RUN_FORMAT, "id": run.id, **asdict(run), "seconds": seconds}
    write_json(folder / "record.json", record | _environment(system))
    return system


def _environment(system: System | None) -> dict[str, Any]:
    used = [name for name in ("numpy", "pyarrow", "torch", "numba") if sys.modules.get(name)]
    versions = {name: str(sys.modules[name].__version__) for name in used}
    device, precision = "cpu", ""
    if system and system.neural:
        from histnorm.nn.device import device_name, resolve_device, resolve_precision

        device = device_name(system.runtime.device)
        asked = getattr(system.settings, "precision", "")
        precision = resolve_precision(asked, resolve_device(system.runtime.device))
    return {
        "versions": {"histnorm": __version__, "python": platform.python_version(), **versions},
        "python": sys.executable,
        "device": device,
        "precision": precision,
        "machine": f"{platform.system()} {platform.machine()}",
    }


def _evaluate(run: Run, system: Any, evaluation: Evaluation, results: Path) -> None:
    sentences = read_source(results, evaluation.source)
    pairs = tokens(sentences)
    words = [pair.source for pair in pairs]
    known = {pair.source for pair in tokens(read_source(results, run.train))}
    columns: dict[str, Any] = {"source": words, "target": [pair.target for pair in pairs]}
    if system is None:
        best = _read_external(Path(run.settings["path"]), words)
    else:
        system.decoding = evaluation.decoding
        if evaluation.decoding == "filtered":
            system.lexicon = _lexicon(results, evaluation.lexicon)
            reachable = set(system.filter_words())
            columns["reachable"] = [pair.target in reachable for pair in pairs]
        best = [ranking[0] for ranking in system.predict(sources(sentences))]
    if evaluation.probe:
        rows = [
            {"kind": kind, "key": key, "values": values.ravel().tolist()}
            for kind, by_key in system.probe(distinct(words)).items()
            for key, values in by_key.items()
        ]
        write_table(results / probe_file(run, evaluation), pa.Table.from_pylist(rows))
    columns["prediction"] = [candidate.word for candidate in best]
    columns["confidence"] = np.array([candidate.confidence for candidate in best], np.float32)
    columns["known"] = [word in known for word in words]
    write_table(results / predictions_file(run, evaluation), pa.table(columns))


def _read_external(path: Path, words: list[str]) -> list[Candidate]:
    rows = [(n, line.split("\t")) for n, line in enumerate(read_lines(path), 1) if line.strip()]
    for (number, cells), word in zip(rows, words, strict=False):
        if len(cells) > 1 and cells[0] != word:
            raise HistnormError(f"{path}:{number}: expected the word '{word}', found '{cells[0]}'")
    if len(rows) != len(words):
        raise HistnormError(f"{path}: {len(rows)} predictions for {len(words)} tokens")
    return [Candidate(cells[:2][-1].strip(), float("nan")) for _, cells in rows]
