"""How time and memory grow with the data, as whole processes on one thread, by CPU time."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple
from xml.sax.saxutils import escape

from histnorm.benchmark.config import load_options
from histnorm.benchmark.plan import Plan
from histnorm.benchmark.spec import Spec
from histnorm.files import MAX_LINE_LENGTH, write_bytes
from scripts.speed import ONE_THREAD, read_pairs

LAST_RELEASE = "eecbea4"  # 1.1.0
WORDS_IN_LINE = 10
LINES_IN_PARAGRAPH = 10
SAMPLE = 100_000  # tokens
MILLION = 1_000_000


class Cost(NamedTuple):
    """CPU seconds, and megabytes at the peak."""

    seconds: float
    memory: float


def measure(label: str, *arguments: object, code: Path = Path()) -> Cost:
    """`code` is the folder with the package to run."""
    process = subprocess.Popen(
        [sys.executable, "-m", *map(str, arguments)],
        env=ONE_THREAD,
        cwd=code,
        stdin=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{label}: failed")
    cost = Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
    print(f"{label:56}{cost.seconds:7.1f} s{cost.memory:7.0f} MB", flush=True)
    return cost


def run(
    results: Path, scratch: Path, system: str, dataset: str, size: int, one_epoch: bool = False
) -> None:
    """One run with its dev predictions. With `one_epoch`, it is SEADP with all tasks."""
    overrides = [
        f"results={results}",
        f"systems={system}",
        f"datasets={dataset}",
        f"sizes={size}",
        "chunks=0",
    ]
    overrides += ["settings={seq2seq: {epochs: 1, min_updates: 0}}"] * one_epoch
    plan = Plan(load_options(overrides))
    job: Spec = next(
        job
        for job in plan.specs_of("curves" if one_epoch else "comparison")
        if not job.run.variant and (job.run.settings.get("sharing") == "SEADP") == one_epoch
    )
    for name in job.inputs():
        write_bytes(scratch / name, plan.catalog.ensure_prepared(name).read_bytes())
    label = f"{system}{' SEADP, one epoch' * one_epoch}, {dataset}, {size:,} tokens"
    spec = scratch / "spec.json"
    write_bytes(spec, job.to_json().encode())
    measure(label, "histnorm.benchmark.execute", spec, "--results", scratch, "--device", "cpu")
    record = json.loads((scratch / job.run.folder / "record.json").read_bytes())
    print(f"   of which training {record['seconds']:.1f} s")


def write_document(words: list[str], suffix: str) -> bytes:
    lines = [words[at : at + WORDS_IN_LINE] for at in range(0, len(words), WORDS_IN_LINE)]
    if suffix == ".csv":
        rows = (f"{number},{word}\n" for number, word in enumerate(words))
        return ("id,word\n" + "".join(rows)).encode()
    if suffix == ".conllu":
        rest = "\t_" * 8 + "\n"
        sentences = ("".join(f"{n}\t{w}{rest}" for n, w in enumerate(line, 1)) for line in lines)
        return "\n".join([*sentences, ""]).encode()
    paragraphs = [
        "\n".join(map(" ".join, lines[at : at + LINES_IN_PARAGRAPH]))
        for at in range(0, len(lines), LINES_IN_PARAGRAPH)
    ]
    if suffix == ".txt":
        return "\n\n".join(paragraphs).encode()
    body = "".join(f"<p>{escape(paragraph)}</p>\n" for paragraph in paragraphs)
    return (
        f'<TEI xmlns="http://www.tei-c.org/ns/1.0"><text><body>{body}</body></text></TEI>'.encode()
    )


def check_out_release(scratch: Path) -> Path:
    folder = scratch / "released"
    folder.mkdir()
    archive = subprocess.check_output(["git", "archive", LAST_RELEASE, "histnorm"])
    subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
    return folder


def train_on_anselm(results: Path, scratch: Path, code: Path = Path()) -> list[str]:
    """Makes a model of the corpus's first 1,000 pairs, and returns all its words."""
    catalog = Plan(load_options([f"results={results}"])).catalog
    pairs = read_pairs(catalog, catalog.splits["de_a", "train"])
    write_bytes(scratch / "pairs.tsv", "".join(f"{s}\t{t}\n" for s, t in pairs[:1000]).encode())
    command = ["train", scratch / "pairs.tsv", "-o", scratch / f"model{code.name}", "--language=de"]
    measure("train, 1,000 pairs", "histnorm", *command, code=code)
    return [source for source, _ in pairs]


def normalize(scratch: Path, words: list[str], suffix: str, code: Path = Path()) -> Cost:
    path = scratch / f"in{suffix}"
    write_bytes(path, write_document(words, suffix))
    label = f"{suffix}, {len(words):,} tokens, {path.stat().st_size / 2**20:.1f} MB"
    command = ["normalize", scratch / f"model{code.name}", path, "-o", scratch / f"out{suffix}"]
    return measure(label, "histnorm", *command, code=code)


def compare_with_release(results: Path, scratch: Path) -> None:
    """On a million tokens: all of Anselm, repeated."""
    for name, code in {"The last release": check_out_release(scratch), "Now": Path()}.items():
        print(name)
        words = train_on_anselm(results, scratch, code)
        normalize(scratch, list(islice(cycle(words), MILLION)), ".txt", code)


def normalize_files(results: Path, scratch: Path) -> None:
    words = train_on_anselm(results, scratch)
    normalize(scratch, words[:1], ".txt")
    for suffix in (".txt", ".csv", ".conllu", ".xml"):
        once = normalize(scratch, words[:SAMPLE], suffix)
        tenfold = normalize(scratch, words[:SAMPLE] * 10, suffix)
        seconds, memory = (large / small for small, large in zip(once, tenfold, strict=True))
        print(f"   {seconds:.1f} times as long, {memory:.2f} times the memory")


def normalize_long_strings(results: Path, scratch: Path) -> None:
    """One JSON string, CSV cell or `pre` that is as long as a line may be."""
    words = train_on_anselm(results, scratch)
    model = scratch / "model"
    sample = " ".join(filter(str.isalpha, words[:SAMPLE])) + " "
    text = "".join(islice(cycle(sample), MAX_LINE_LENGTH - 100))
    files = {
        ".jsonl": json.dumps({"text": text}, ensure_ascii=False),
        ".csv": f"id,text\n1,{text}\n",
        ".html": f"<html><pre>{text}</pre></html>",
    }
    for suffix, content in files.items():
        path = scratch / f"long{suffix}"
        write_bytes(path, content.encode())
        label = f"{suffix}, one string of {len(text):,} characters"
        measure(label, "histnorm", "normalize", model, path, "-o", scratch / f"out{suffix}")


def benchmark_runs(results: Path, scratch: Path) -> None:
    for system in ("channel", "seq2seq"):
        run(results, scratch, system, "de_r", 1000)
    for size in (5000, 50_000):
        run(results, scratch, "channel", "hu", size)
        run(results, scratch, "seq2seq", "hu", size, one_epoch=True)


def main() -> None:
    # The first fills numba's cache.
    parts = {
        "files": normalize_files,
        "release": compare_with_release,
        "strings": normalize_long_strings,
        "runs": benchmark_runs,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--results", type=Path, default=Path("results"))
    parser.add_argument("--only", choices=parts)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for name in [options.only] if options.only else parts:
            parts[name](options.results, Path(folder))


if __name__ == "__main__":
    main()
