"""Many files: on all cores, past a bad one, and without doing one twice."""

import json
import logging
import multiprocessing
import os
import signal
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, suppress
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import NamedTuple

from histnorm.data.downloads import cache_folder
from histnorm.errors import HistnormError
from histnorm.files import checksum, short_hash
from histnorm.normalizer.documents import FileNormalizer
from histnorm.normalizer.progress import Meter
from histnorm.runtime import Report

JOURNAL_FORMAT = 1
MOST_WARNINGS = 10  # of a whole folder
logger = logging.getLogger("histnorm")
_normalizer: FileNormalizer  # in a worker process


class Outcome(NamedTuple):
    """What became of one file. `entry` is its line for the journal."""

    source: Path
    entry: str
    fault: str
    warnings: list[str]


class Journal:
    """Which outputs are finished, by the settings and by the content of input and output.

    It lies in the cache, so that the output folder holds nothing but results.
    """

    def __init__(self, folder: Path, settings: str) -> None:
        self.path = cache_folder() / "finished" / f"{short_hash(str(folder.resolve()))}.jsonl"
        self.settings, self.entries = settings, set[str]()
        with suppress(OSError):  # without a journal, all is done again
            self.entries = set(self.path.read_text("ascii", "replace").splitlines())

    def has(self, source: Path, target: Path) -> bool:
        with suppress(HistnormError):
            there = self.settings and self.entries and source.is_file() and target.is_file()
            return bool(there) and _entry(self.settings, source, target) in self.entries
        return False

    def add(self, entry: str) -> None:
        if entry and entry not in self.entries:
            with suppress(OSError):
                self.path.parent.mkdir(parents=True, exist_ok=True)
                with self.path.open("a", encoding="ascii") as file:
                    file.write(f"{entry}\n")


def write_all(
    normalizer: FileNormalizer,
    files: Sequence[tuple[Path, Path]],
    folder: Path,
    report: Report,
    jobs: int = 0,
) -> tuple[list[str], int]:
    """The faults, one for each file that has no output; and how many were finished before."""
    journal = Journal(folder, normalizer.signature())
    left = {source: target for source, target in files if not journal.has(source, target)}
    sizes = {source: 1 + (source.stat().st_size if source.is_file() else 0) for source in left}
    work = sorted(left.items(), key=lambda item: -sizes[item[0]])
    meter, done, total = Meter(report), 0, sum(sizes.values())
    faults, warnings = dict[Path, str](), list[str]()
    for count, outcome in enumerate(_outcomes(normalizer, work, journal.settings, jobs), 1):
        journal.add(outcome.entry)
        faults |= {outcome.source: outcome.fault} if outcome.fault else {}
        warnings += outcome.warnings
        done += sizes[outcome.source]
        if done < total:
            meter.update(f"{count:,} of {len(work):,} files", done / total)
    for warning in sorted(warnings)[:MOST_WARNINGS]:
        logger.warning(warning)
    if warnings[MOST_WARNINGS:]:
        logger.warning(f"and {len(warnings) - MOST_WARNINGS:,} more warnings")
    return [faults[source] for source in sorted(faults)], len(files) - len(left)


def _outcomes(
    normalizer: FileNormalizer, work: list[tuple[Path, Path]], settings: str, jobs: int
) -> Iterator[Outcome]:
    """`work` has the largest files first. The smallest is done here, to warm the model up."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    jobs = 1 if normalizer.review else min(jobs or cores or 1, len(work) - 1)
    # A review sheet shows each word's first context, so its files come in their own order.
    for source, target in work[-1:] if jobs > 1 else sorted(work):
        yield _write(normalizer, source, target, settings)
    if jobs <= 1:
        return
    # Forked workers share the model's memory, but torch does not survive a fork.
    forks = sys.platform == "linux" and "torch" not in sys.modules
    context = multiprocessing.get_context("fork" if forks else "spawn")
    pool = ProcessPoolExecutor(jobs, context, _start_worker, (normalizer,))
    try:
        futures = [pool.submit(_write_in_worker, *file, settings) for file in work[:-1]]
        yield from (future.result() for future in as_completed(futures))
    except BrokenProcessPool as error:
        raise HistnormError(
            "a worker process was ended, perhaps for lack of memory; "
            "repeat the command with fewer --jobs, and it goes on from here"
        ) from error
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(normalizer: FileNormalizer) -> None:
    global _normalizer
    _normalizer = normalizer
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _write_in_worker(source: Path, target: Path, settings: str) -> Outcome:
    """Ctrl-C ends the work on a file. A worker that waits is ended by the pool, in silence."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        return _write(_normalizer, source, target, settings)
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)


def _write(normalizer: FileNormalizer, source: Path, target: Path, settings: str) -> Outcome:
    entry = fault = ""
    with _collected_warnings() as records:
        try:
            normalizer.write(source, target)
            entry = _entry(settings, source, target) if settings and source.is_file() else ""
        except HistnormError as error:
            fault = _about(source, str(error))
        except Exception as error:  # whatever is wrong with one file must not hold up the rest
            fault = f"{source}: {type(error).__name__}: {error}"
    return Outcome(source, entry, fault, [_about(source, r.getMessage()) for r in records])


@contextmanager
def _collected_warnings() -> Iterator[list[logging.LogRecord]]:
    collector, before = BufferingHandler(sys.maxsize), (logger.handlers, logger.propagate)
    logger.handlers, logger.propagate = [collector], False
    try:
        yield collector.buffer
    finally:
        logger.handlers, logger.propagate = before


def _about(source: Path, message: str) -> str:
    return message if message.startswith(str(source)) else f"{source}: {message}"


def _entry(settings: str, source: Path, target: Path) -> str:
    files = {"input": checksum(source), "output": checksum(target), "name": target.name}
    return json.dumps({"format": JOURNAL_FORMAT, "settings": settings, **files})
