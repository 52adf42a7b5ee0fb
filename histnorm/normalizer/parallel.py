"""Many files: on all cores, past a bad one, and without doing one twice."""

import logging
import os
import sys
from collections import defaultdict
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import NamedTuple

from histnorm.errors import HistnormError
from histnorm.files import checksum
from histnorm.normalizer.documents import FileNormalizer
from histnorm.normalizer.progress import Meter
from histnorm.outputs import find_origin
from histnorm.processes import KILLED, run_in_parallel
from histnorm.runtime import Report, silent

MOST_WARNINGS = 10  # of each kind, in a whole folder
logger = logging.getLogger("histnorm")


class Job(NamedTuple):
    """`origin` stands for the input's content and the settings, or is "" if nothing can."""

    source: Path
    target: Path
    origin: str
    size: int


class Notice(NamedTuple):
    """A warning. Those from one place in the code are of one kind."""

    kind: str
    message: str


class Outcome(NamedTuple):
    """What became of one file."""

    written: bool = False
    fault: str = ""
    notices: Sequence[Notice] = ()


@dataclass
class Tally:
    """What became of all files. `kept` are outputs that are not histnorm's to replace."""

    written: int = 0
    finished_earlier: int = 0
    kept: list[Path] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        counts = [f"{self.written:,} written", f"{self.finished_earlier:,} finished earlier"]
        if self.kept:
            counts.append(f"{len(self.kept):,} kept")
        return ", ".join([*counts, f"{len(self.faults):,} failed"])


def write_all(
    normalizer: FileNormalizer, files: Sequence[tuple[Path, Path]], report: Report, jobs: int = 0
) -> Tally:
    settings = normalizer.signature()
    planned = [_job(source, target, settings) for source, target in files]
    left = [job for job in planned if not job.origin or find_origin(job.target) != job.origin]
    outcomes: dict[Job, Outcome] = {}
    meter = Meter(report)
    total = sum(job.size for job in left)
    done = 0
    with closing(_outcomes(normalizer, left, jobs)) as ended:
        for job, outcome in ended:
            outcomes[job] = outcome
            done += job.size
            if done < total:
                meter.update(f"{len(outcomes):,} of {len(left):,} files", done / total)
    tally = Tally(finished_earlier=len(files) - len(left))
    for job, outcome in sorted(outcomes.items()):
        if outcome.written:
            tally.written += 1
        elif outcome.fault:
            tally.faults.append(outcome.fault)
        else:
            tally.kept.append(job.target)
    _warn(notice for outcome in outcomes.values() for notice in outcome.notices)
    return tally


def _job(source: Path, target: Path, settings: str) -> Job:
    if os.path.isfile(source):
        with suppress(HistnormError):  # what cannot be read is reported when its turn comes
            origin = f"{settings} {checksum(source)} {target.suffix}" if settings else ""
            return Job(source, target, origin, 1 + source.stat().st_size)
    return Job(source, target, "", 1)


def _outcomes(
    normalizer: FileNormalizer, left: list[Job], jobs: int
) -> Generator[tuple[Job, Outcome], None, None]:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    processes = min(jobs or cores or 1, len(left) - 1)
    # A review sheet shows each word's first context, so its files come in their own order.
    if processes <= 1 or normalizer.review:
        for job in sorted(left):
            yield job, _write(normalizer, job)
        return
    *largest_first, smallest = sorted(left, key=lambda job: -job.size)
    yield smallest, _write(normalizer, smallest)  # which warms the model up for all workers
    # Forked workers share the model's memory, but torch does not survive a fork.
    forked = sys.platform == "linux" and "torch" not in sys.modules
    work = partial(_write, normalizer)
    for job, outcome in run_in_parallel(work, largest_first, processes, forked=forked):
        yield job, outcome or Outcome(fault=f"{job.source}: {KILLED}; repeat with fewer --jobs")


def _write(normalizer: FileNormalizer, job: Job, _: Report = silent) -> Outcome:
    with _collected_warnings() as records:
        try:
            outcome = Outcome(normalizer.write(job.source, job.target, origin=job.origin))
        except HistnormError as error:
            outcome = Outcome(fault=_about(job.source, str(error)))
        except OSError as error:
            outcome = Outcome(fault=f"{error.filename or job.target}: {error.strerror or error}")
        except Exception as error:  # whatever is wrong with one file must not hold up the rest
            outcome = Outcome(fault=f"{job.source}: {type(error).__name__}: {error}")
    notices = [
        Notice(f"{record.pathname}:{record.lineno}", _about(job.source, record.getMessage()))
        for record in records
    ]
    return outcome._replace(notices=notices)


def _warn(notices: Iterable[Notice]) -> None:
    """No kind crowds out another, and the rarest comes last, where it is seen."""
    by_kind = defaultdict(list)
    for kind, message in sorted(notices):
        by_kind[kind].append(message)
    for messages in sorted(by_kind.values(), key=len, reverse=True):
        for message in messages[:MOST_WARNINGS]:
            logger.warning(message)
        if len(messages) > MOST_WARNINGS:
            logger.warning(f"and {len(messages) - MOST_WARNINGS:,} more warnings of this kind")


@contextmanager
def _collected_warnings() -> Iterator[list[logging.LogRecord]]:
    collector = BufferingHandler(sys.maxsize)
    handlers = logger.handlers
    propagates = logger.propagate
    logger.handlers = [collector]
    logger.propagate = False
    try:
        yield collector.buffer
    finally:
        logger.handlers = handlers
        logger.propagate = propagates


def _about(source: Path, message: str) -> str:
    return message if message.startswith(str(source)) else f"{source}: {message}"
