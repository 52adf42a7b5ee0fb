"""Running a program as a system: it trains and predicts in one call."""

import subprocess
import sys
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import TextIO

from histnorm.benchmark.exchange import read_predictions, write_lexicon, write_tokens
from histnorm.benchmark.plugins import PLACEHOLDER, fill_placeholders
from histnorm.benchmark.slices import read_slice, read_training
from histnorm.benchmark.spec import DataSlice, Evaluation, Run
from histnorm.data.lexicon import Lexicon
from histnorm.data.pairs import Sentence, tokens
from histnorm.data.parquet import load_lexicon
from histnorm.errors import HistnormError
from histnorm.systems.base import Candidate

# Its input closes when this process ends, however that ends. It then kills its process group,
# which holds the command and all that the command has started.
GUARD = "read line; kill -s KILL 0"


def run_command(
    run: Run, evaluations: list[Evaluation], results: Path, work: Path, log: TextIO | None
) -> list[list[Candidate]]:
    """The predictions for each evaluation. `work` is an empty folder for the files."""
    texts = [read_slice(results, evaluation.source) for evaluation in evaluations]
    train = read_training(results, run)
    wanted = [sentence for text in texts for sentence in text]
    modern = DataSlice(run.modern) if run.modern else None

    def write_auxiliary() -> Path:
        (work / "auxiliary").mkdir()
        for task in run.auxiliary:
            write_pairs(work / "auxiliary" / f"{task.task}.tsv", read_slice(results, task))
        return work / "auxiliary"

    def read_lexicon() -> Lexicon:
        return load_lexicon(results / run.lexicon) if run.lexicon else Lexicon()

    def write_pairs(path: Path, sentences: list[Sentence], gaps: bool = False) -> Path:
        return write_tokens(path, sentences, answers=True, gaps=gaps)

    def write_words(path: Path, sentences: list[Sentence], gaps: bool = False) -> Path:
        return write_tokens(path, sentences, answers=False, gaps=gaps)

    # Only the files that the command has a placeholder for are written.
    makers: dict[str, Callable[[], Path]] = {
        "train": lambda: write_pairs(work / "train.tsv", train),
        "train_sentences": lambda: write_pairs(work / "train_sentences.tsv", train, gaps=True),
        "input": lambda: write_words(work / "input.txt", wanted),
        "input_sentences": lambda: write_words(work / "input_sentences.txt", wanted, gaps=True),
        "unlabelled": lambda: write_words(
            work / "unlabelled.txt", read_slice(results, run.unlabelled), gaps=True
        ),
        "modern": lambda: write_words(work / "modern.txt", read_slice(results, modern)),
        "lexicon": lambda: write_lexicon(work / "lexicon.tsv", read_lexicon()),
        "auxiliary": write_auxiliary,
    }
    output = work / "output.txt"
    values = run.settings | {
        "output": output,
        "work": work,
        "seed": run.seed,
        "language": run.language,
    }
    values |= {name: makers[name]() for name in makers.keys() & PLACEHOLDER.findall(run.command)}
    _call(fill_placeholders(run.command, values), run.system, log)
    if not output.exists():
        raise HistnormError(f"{run.system} wrote nothing to {{output}}{_point_to_log(log)}")
    try:
        found = iter(read_predictions(output, [word for word, _ in tokens(wanted)]))
    except HistnormError as error:
        raise HistnormError(f"{error}{_point_to_log(log)}") from error
    return [list(islice(found, len(tokens(text)))) for text in texts]


def _call(line: str, name: str, log: TextIO | None) -> None:
    stream = log or sys.stderr
    print(line, file=stream, flush=True)
    with subprocess.Popen(GUARD, shell=True, stdin=subprocess.PIPE, process_group=0) as guard:
        ended = subprocess.run(
            line,
            shell=True,
            stdin=subprocess.DEVNULL,
            stdout=log or 2,
            stderr=log,
            process_group=guard.pid,
        )
    if ended.returncode:
        raise HistnormError(f"{name} ended with status {ended.returncode}{_point_to_log(log)}")


def _point_to_log(log: TextIO | None) -> str:
    return f"; see {log.name}" if log else ""
