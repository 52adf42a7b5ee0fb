"""Executing one run. Each finished step is kept, so a killed run goes on where it was."""

import platform
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import pyarrow as pa

from histnorm.benchmark.command import run_command
from histnorm.benchmark.exchange import read_predictions
from histnorm.benchmark.plugins import load_system_class
from histnorm.benchmark.slices import read_shared, read_slice, read_training
from histnorm.benchmark.spec import (
    EXTERNAL,
    RUN_FORMAT,
    Evaluation,
    Run,
    Spec,
    predictions_file,
    probe_file,
)
from histnorm.data.lexicon import Lexicon
from histnorm.data.pairs import sources, tokens
from histnorm.data.parquet import load_lexicon, write_table
from histnorm.errors import HistnormError
from histnorm.files import write_json
from histnorm.systems.base import Candidate, Runtime, System, Task, TrainingData, distinct
from histnorm.systems.storage import load_system, save_system
from histnorm.version import __version__

CHECKPOINT = "checkpoint.safetensors"


def execute(spec: Spec, results: Path, device: str, log: TextIO | None = None) -> None:
    run = spec.run
    with lock_folder(results / run.folder):
        pending = [e for e in spec.evaluations if not (results / predictions_file(run, e)).exists()]
        if run.command or run.variant == EXTERNAL:
            _execute_outside(run, pending, results, log)
        else:
            _execute_system(run, pending, results, make_runtime(run, results, device, log))
        mark_finished(spec, results)


@contextmanager
def lock_folder(folder: Path, wait: bool = True) -> Iterator[bool]:
    """A job for the dev split and one for the test split may want the same run at once.

    Yields false if the other has it, and we are not to wait.
    """
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / ".lock").open("w") as lock:
        is_free = True
        with suppress(ImportError, OSError):  # Windows, or a file system without locks
            import fcntl

            try:
                fcntl.flock(lock, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
            except BlockingIOError:
                is_free = False
        yield is_free


def open_log(spec: Spec, results: Path) -> TextIO:
    """It keeps what earlier attempts at the run wrote."""
    path = results / "logs" / f"{spec.marker.removesuffix('.json')}.log"
    path.parent.mkdir(parents=True, exist_ok=True)
    return path.open("a", encoding="utf-8")


def make_runtime(run: Run, results: Path, device: str, log: TextIO | None) -> Runtime:
    report = partial(print, file=log or sys.stderr, flush=True)
    return Runtime(run.seed, device, results / run.folder / CHECKPOINT, report)


def mark_finished(spec: Spec, results: Path) -> None:
    folder = results / spec.run.folder
    for leftover in (*folder.rglob(".*.partial"), folder / CHECKPOINT):
        leftover.unlink(missing_ok=True)
    names = [evaluation.name for evaluation in spec.evaluations]
    write_json(results / spec.marker, {"format": RUN_FORMAT, "evaluations": names})


def _execute_system(run: Run, pending: list[Evaluation], results: Path, runtime: Runtime) -> None:
    folder = results / run.folder
    if not (folder / "record.json").exists():
        system = make_system(run, results, runtime)
        data = read_data(run, results)
        started = time.perf_counter()
        system.fit(data)
        store_system(run, results, system, time.perf_counter() - started)
    elif pending:
        system = load_system(
            folder / "model.histnorm", _read_lexicon(results, run.lexicon), runtime
        )[1]
    for evaluation in pending:
        evaluate(run, system, evaluation, results)


def _execute_outside(
    run: Run, pending: list[Evaluation], results: Path, log: TextIO | None
) -> None:
    """A command's files stay if it fails, so that the line in its log can be tried by hand."""
    seconds = None
    work = results / run.folder / "work"
    if run.command and pending:
        shutil.rmtree(work, ignore_errors=True)
        work.mkdir(parents=True)
        started = time.perf_counter()
        found = run_command(run, pending, results, work.resolve(), log)
        seconds = time.perf_counter() - started
    else:
        texts = (tokens(read_slice(results, evaluation.source)) for evaluation in pending)
        found = [read_predictions(Path(run.settings["path"]), [w for w, _ in t]) for t in texts]
    if not (results / run.folder / "record.json").exists():
        _write_record(run, results, seconds, None)
    for evaluation, best in zip(pending, found, strict=True):
        _write_predictions(run, evaluation, results, best, {})
    shutil.rmtree(work, ignore_errors=True)


@lru_cache(maxsize=1)  # a worker's next run is often of the same language
def _read_lexicon(results: Path, name: str) -> Lexicon:
    return load_lexicon(results / name) if name else Lexicon()


def make_system(run: Run, results: Path, runtime: Runtime) -> System:
    system_class = load_system_class(run.system)
    same_start = run.fingerprint.startswith(system_class.fingerprint(run.language))
    if system_class.revision != run.revision or not same_start:
        raise HistnormError(f"{run.id}: prepared for another revision of {run.system}")
    settings = system_class.Settings(**run.settings)
    return system_class(settings, _read_lexicon(results, run.lexicon), runtime)


def read_data(run: Run, results: Path) -> TrainingData:
    return TrainingData(
        read_training(results, run),
        run.language,
        [Task(s.task, s.language, tokens(read_shared(results, s))) for s in run.auxiliary],
        sources(read_slice(results, run.unlabelled)),
        fair=True,
    )


def store_system(run: Run, results: Path, system: System, seconds: float) -> None:
    folder = results / run.folder
    save_system(folder / "model.histnorm", run.system, system, {}, with_lexicon=False)
    write_json(folder / "history.json", {"format": RUN_FORMAT, "epochs": system.history})
    _write_record(run, results, seconds, system)


def _write_record(run: Run, results: Path, seconds: float | None, system: System | None) -> None:
    record = {"format": RUN_FORMAT, "id": run.id, **asdict(run), "seconds": seconds}
    write_json(results / run.folder / "record.json", record | _describe_environment(system))


def _describe_environment(system: System | None) -> dict[str, Any]:
    used = [name for name in ("numpy", "pyarrow", "torch", "numba") if sys.modules.get(name)]
    versions = {name: str(sys.modules[name].__version__) for name in used}
    device = "cpu"
    precision = ""
    last_epoch = system.history[-1] if system and system.history else {}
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
        "gpu_path": last_epoch.get("gpu_path", ""),
        "machine": f"{platform.system()} {platform.machine()}",
    }


def evaluate(run: Run, system: Any, evaluation: Evaluation, results: Path) -> None:
    sentences = read_shared(results, evaluation.source)
    extra = {}
    system.decoding = evaluation.decoding
    if evaluation.decoding == "filtered":
        system.lexicon = _read_lexicon(results, evaluation.lexicon)
        reachable = set(system.filter_words())
        extra["reachable"] = [pair.target in reachable for pair in tokens(sentences)]
    best = [ranking[0] for ranking in system.predict(sources(sentences))]
    if evaluation.probe:
        rows = [
            {"kind": kind, "key": key, "values": values.ravel().tolist()}
            for kind, by_key in system.probe(distinct(w for w, _ in tokens(sentences))).items()
            for key, values in by_key.items()
        ]
        write_table(results / probe_file(run, evaluation), pa.Table.from_pylist(rows))
    _write_predictions(run, evaluation, results, best, extra)


def _write_predictions(
    run: Run, evaluation: Evaluation, results: Path, best: list[Candidate], extra: dict[str, Any]
) -> None:
    pairs = tokens(read_shared(results, evaluation.source))
    known = {pair.source for pair in tokens(read_training(results, run))}
    columns = {
        "source": [pair.source for pair in pairs],
        "target": [pair.target for pair in pairs],
        **extra,
        "prediction": [candidate.word for candidate in best],
        "confidence": np.array([candidate.confidence for candidate in best], np.float32),
        "known": [pair.source in known for pair in pairs],
    }
    write_table(results / predictions_file(run, evaluation), pa.table(columns))
