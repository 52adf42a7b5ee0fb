"""Small made-up data, and a working copy of the workflow that is quick to run."""

import contextlib
import io
import json
import math
import subprocess
import sys
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import pandas as pd
import yaml

from histnorm import cli
from histnorm.benchmark.config import load_options
from histnorm.benchmark.plan import Plan
from histnorm.benchmark.runner import execute
from histnorm.data.demo import synthetic_sentences
from histnorm.data.pairs import tokens

ROOT = Path(__file__).parents[2]
PAIRS = [
    tuple(pair.split(">"))
    for pair in (
        "vnd>und|vns>uns|vnter>unter|der>der|jn>in|jener>jener|biſchoͤfe>bischöfe|ſeyn>sein|"
        "theil>teil|thun>tun|bey>bei|gehts>geht es|zurecht wieß>zurechtwies|anfang>anfang|"
        "ſchoͤn>schön|frey>frei|iſt>ist|haus>haus|vnſer>unser|muth>mut|in>in|weg>weg|zwey>zwei"
    ).split("|")
]
LEXICON = [
    target for _, target in PAIRS
] + "unten drei tal teilen unsere könig rat freiheit".split()
TINY_NETWORK = {"hidden_size": 8, "epochs": 2, "min_updates": 0}
TINY = {
    "seq2seq": TINY_NETWORK | {"embedding_size": 4},
    "hybrid": TINY_NETWORK | {"embedding_size": 4},
    "tagger": TINY_NETWORK | {"layers": 2},
}


def command(*arguments, stdin=b""):
    """Run `histnorm` in this process."""
    out = io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True)
    err = io.StringIO()
    with (
        mock.patch.object(sys, "argv", ["histnorm", *map(str, arguments)]),
        mock.patch.object(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin))),
        mock.patch("histnorm.cli.terminal.SECONDS_BETWEEN_LINES", math.inf),  # for slow machines
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
    ):
        try:
            cli.main()
        except SystemExit as stop:
            code = stop.code
    message = f"{code}\n" if isinstance(code, str) else ""
    return SimpleNamespace(
        code=int(bool(code)), out=out.buffer.getvalue().decode(), err=err.getvalue() + message
    )


def left(target, *overrides):
    """What `histnorm cost` says."""
    return json.loads(command("cost", target, "--json", *(f"--config={o}" for o in overrides)).out)


def compile_tables(folder):
    """All LaTeX tables of a report, in a two-column paper."""
    inputs = "".join(rf"\input{{{path.name}}}\clearpage" for path in sorted(folder.glob("*.tex")))
    paper = r"\documentclass[twocolumn]{article}\usepackage{booktabs}\begin{document}"
    started = ["pdflatex", "-halt-on-error", "-jobname=paper", rf"{paper}{inputs}\end{{document}}"]
    done = subprocess.run(started, cwd=folder, capture_output=True, stdin=subprocess.DEVNULL)
    assert done.returncode == 0, done.stdout.decode(errors="replace")
    assert (folder / "paper.pdf").stat().st_size


def tsv(pairs):
    return "".join(f"{source}\t{target}\n" for source, target in pairs)


@cache
def read_synthetic(split):
    return tokens(synthetic_sentences(split))


class Workspace:
    """Four datasets in three made-up languages. `one` is made of two texts."""

    def __init__(self, folder):
        self.folder = folder
        command("init", folder)
        train = read_synthetic("train")
        dev = read_synthetic("dev")
        modern = sorted({target for _, target in train[2000:]})
        self.write("words.txt", "\n".join(modern))
        self.write("copies.txt", " ".join(modern[:200]))  # by default 50,000, which takes time
        self.write("g2p.tsv", tsv((word, " ".join(word.upper())) for word in modern[:60]))
        self.write("lemmas.tsv", tsv((word, word + "s") for word in modern[:60]))
        self.write(
            "texts.tsv",
            "text\ttrain_start\ttrain_end\tdev_start\tdev_end\ttest_start\ttest_end\nM4\t0\t70\t0\t40\t0\t0\nN4\t70\t150\t40\t80\t0\t0\n",
        )
        resources = {
            "lexicon": "words.txt",
            "auxiliary": {
                "autoencoding": "copies.txt",
                "g2p": "g2p.tsv",
                "lemmatization": "lemmas.tsv",
            },
        }
        self.datasets = {}
        for n, (name, language) in enumerate(
            zip(("one", "two", "three", "four"), ("xa", "xa", "xb", "xc"), strict=True)
        ):
            self.write(f"{name}.train.tsv", tsv(train[150 * n : 150 * (n + 1)]))
            self.write(f"{name}.dev.tsv", tsv(dev[80 * n : 80 * (n + 1)]))
            self.datasets[name] = {
                "language": language,
                "train": f"{name}.train.tsv",
                "dev": f"{name}.dev.tsv",
                **resources,
            }
        self.datasets["one"]["texts"] = "texts.tsv"
        self.datasets |= {"demo": {"language": "en", "synthetic": True}}
        self.add_dataset()
        self.configure(settings=TINY, device="cpu", sizes=[30, 60], chunks=[0])
        experiments = (folder / "config/experiments.yaml").read_text(encoding="utf-8")
        for old, new in {
            "[de_r]": "[one]",
            "[sv]": "[one]",
            "[de_a]": "[one]",
            "per_task: 1000": "per_task: 8",
            "100, 1000]": "30]",
            "seeds: [0, 1, 2]": "seeds: 0",
        }.items():
            experiments = experiments.replace(old, new)
        self.write("config/experiments.yaml", experiments)

    def write(self, name, text):
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_text(text, encoding="utf-8")

    def add_dataset(self, **entries):
        self.datasets |= entries
        self.write(
            "config/datasets.yaml", yaml.safe_dump({"datasets": self.datasets}, sort_keys=False)
        )

    def add_experiment(self, name, **entry):
        old = (self.folder / "config/experiments.yaml").read_text(encoding="utf-8")
        self.write(
            "config/experiments.yaml", f"{old}  {name}: {json.dumps({'title': name} | entry)}\n"
        )

    def merge(self, target, *overrides):
        """Into the reference results. Returns what the command said."""
        result = command("reference", target, "--merge", *(f"--config={o}" for o in overrides))
        assert result.code == 0, result.err
        return result.err

    def configure(self, **options):
        old = yaml.safe_load((self.folder / "config/config.yaml").read_text(encoding="utf-8"))
        self.write("config/config.yaml", yaml.safe_dump(old | options))

    def plan(self, *overrides):
        return Plan(load_options(overrides))

    def execute(self, target, *overrides):
        """The runs, in this process, which spares each of them the start of Python."""
        plan = self.plan(*overrides)
        for spec in plan.specs_of(target):
            for name in spec.inputs():
                plan.catalog.ensure_prepared(name)
            execute(spec, plan.results, "cpu")
        return plan

    def report(self, target, *overrides):
        result = command("report", target, *(["--config", *overrides] if overrides else []))
        assert result.code == 0, result.err
        return (self.folder / "results" / target / "report.html").read_text(encoding="utf-8")

    def snakemake(self, *arguments, fails=False):
        arguments = [sys.executable, "-m", "snakemake", "--cores", "2", *arguments]
        result = subprocess.run(arguments, cwd=self.folder, capture_output=True, text=True)
        assert bool(result.returncode) == fails, result.stderr
        return result.stdout + result.stderr

    def table(self, name, results="results"):
        return pd.read_parquet(self.folder / results / f"{name}.parquet")

    def predictions(self, results="results"):
        runs = self.folder / results / "runs"
        return {p.relative_to(runs): p.read_bytes() for p in runs.glob("*/*/predictions/*.parquet")}

    def files(self, target, kind):
        return {path.stem for path in (self.folder / "results" / target).glob(f"*/*.{kind}")}


def write(name, text):
    Path(name).parent.mkdir(exist_ok=True, parents=True)
    Path(name).write_text(text, encoding="utf-8")
