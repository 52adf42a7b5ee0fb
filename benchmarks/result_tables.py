"""Write the docs' tables of results from the reference: python -m benchmarks.result_tables

A table stands between `<!-- results: NAME -->` and `<!-- end -->`. A test holds them up to date.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from typing import Any

import pandas as pd

from histnorm.benchmark.shipped import REFERENCE, ROOT
from histnorm.reports.plain_tables import format_markdown_row
from histnorm.reports.stored import read_tables
from histnorm.reports.summaries import WHOLE, keep_steady_chunks, summarize

PAGES = ("README.md", "docs/results.md")
BLOCK = re.compile(r"(<!-- results: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
NINE = ["de_a", "de_r", "es", "hu", "is", "pt", "sl_b", "sl_g", "sv"]
SUPPLEMENTARY = ["fr", "en_plays", "de_dta"]
SELF_TRAINED = "channel (self-training)"


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(map(format_markdown_row, [header, ["---"] * len(header), *rows]))


def size_heading(size: int) -> str:
    return {0: "None", WHOLE: "All"}.get(size, f"{size:,}")


def number(ours: Any, published: Any = None) -> str:
    parts = [f"{ours:z.1f}" if pd.notna(ours) else ""]
    parts.append(f"[{published:.1f}]" if pd.notna(published) else "")
    return " ".join(parts).strip()


def drawn(target: str, name: str) -> pd.DataFrame:
    return pd.read_parquet(REFERENCE / target / f"{name}.parquet")


@cache
def metrics(target: str) -> pd.DataFrame:
    rows = read_tables(REFERENCE / target, ["metrics"])["metrics"]
    return rows.assign(train_size=rows.train_size.mask(rows.whole, WHOLE))


@cache
def cells(target: str, subset: str = "all") -> pd.DataFrame:
    return summarize(keep_steady_chunks(metrics(target)), subset)


def mean(
    rows: pd.DataFrame, label: str, size: int, datasets: list[str], of: str = "accuracy"
) -> Any:
    """None unless every one of the datasets has the value."""
    own = rows[(rows.label == label) & (rows.train_size == size) & rows.dataset.isin(datasets)]
    return own[of].mean() if own[of].count() == len(datasets) else None


@cache
def published_curves() -> pd.DataFrame:
    rows = pd.read_csv(ROOT / "config/published/bollmann2019_curves.tsv", sep="\t")
    return rows.rename(columns={"system": "label"})


def our_row(name: str, target: str, label: str, sizes: list[int]) -> list[str]:
    return [name, *(number(mean(cells(target), label, size, NINE)) for size in sizes)]


def best_published_row(name: str, labels: list[str], sizes: list[int]) -> list[str]:
    row = [name]
    for size in sizes:
        means = [mean(published_curves(), label, size, NINE) for label in labels]
        row.append(number(None, max(filter(None, means), default=None)))
    return row


def headline() -> str:
    sizes = [0, 100, 1000, WHOLE]
    rows = [
        our_row("`channel`, the default", "comparison", "channel", sizes),
        our_row("`channel`, also given unlabelled text", "comparison", SELF_TRAINED, sizes),
        best_published_row(
            "The best system in Bollmann (2019), with a word list",
            list(published_curves().label.unique()),
            sizes,
        ),
        our_row("The 2019 single-task model", "curves", "single-task", sizes),
        our_row("The same with three auxiliary tasks", "curves", "SEADP", sizes),
    ]
    return table(["Labelled tokens", *map(size_heading, sizes)], rows)


def systems() -> str:
    sizes = [0, 100, 1000, 10_000, WHOLE]
    names = {
        "channel": "`channel`",
        SELF_TRAINED: "`channel`, also given unlabelled text",
        "smt": "`smt`, our reimplementation of cSMTiser",
        "rules": "`rules`, our reimplementation of Norma",
        "perceptron": "`perceptron`",
        "lookup": "`lookup`",
        "identity": "The text unchanged",
    }
    ours = cells("comparison").query("dataset in @NINE and train_size == 1000")
    chunks = ours.groupby("label").chunks.min()
    rows = [
        [*our_row(name, "comparison", label, sizes), str(chunks[label])]
        for label, name in names.items()
    ]
    papers = {
        "Norma": ["Norma"],
        "cSMTiser with a language model": ["cSMTiser+LM"],
        "The better of two neural systems": ["NMT-1", "NMT-2"],
    }
    rows += [[*best_published_row(name, own, sizes), "10"] for name, own in papers.items()]
    versions = ", ".join(
        sorted(metrics("comparison").query("system == 'channel'").version.unique())
    )
    header = ["Labelled tokens", *map(size_heading, sizes), "Chunks"]
    return f"{table(header, rows)}\n\nThe runs of `channel` were made with histnorm {versions}."


def ablation() -> str:
    points = drawn("comparison", "tables/ablation").pivot_table("points", "label", "train_size")
    rows = [[str(label), *(f"{value:+.1f}" for value in row)] for label, row in points.iterrows()]
    return table(["Labelled tokens", *map(size_heading, points.columns)], rows)


def supplementary() -> str:
    ours = cells("comparison")
    sizes = [100, 1000, 50_000, WHOLE]
    rows = []
    for dataset in SUPPLEMENTARY:
        row = [f"`{dataset}`", number(mean(ours, "identity", 100, [dataset]))]
        for size in sizes:
            others = [
                mean(ours, label, size, [dataset]) for label in ("smt", "rules", "perceptron")
            ]
            best = max(filter(None, others), default=None)
            row.append(f"{number(mean(ours, 'channel', size, [dataset]))} ({number(best)})")
        rows.append(row)
    return table(["Labelled tokens", "Unchanged", *map(size_heading, sizes)], rows)


def harm() -> str:
    unchanged = cells("comparison", "identity")
    changed = unchanged.assign(accuracy=100 - unchanged.accuracy)
    columns = [(SELF_TRAINED, 0), ("channel", 100), ("channel", 1000), ("channel", WHOLE)]
    rows = [
        [name, *(number(mean(changed, label, size, datasets)) for label, size in columns)]
        for name, datasets in (("Nine datasets", NINE), ("Icelandic alone", ["is"]))
    ]
    return table(["Labelled tokens", *(size_heading(size) for _, size in columns)], rows)


def confidence() -> str:
    values = drawn("comparison", "tables/calibration").query(
        "label == 'channel' and subset == 'all'"
    )
    columns = ["confident_share", "confident_accuracy", "calibration_error"]
    others = values[values.dataset != "is"]
    rows = [
        [
            f"{len(others)} datasets",
            *(f"{others[c].min():.1f} to {others[c].max():.1f}" for c in columns),
        ],
        ["Icelandic", *map(number, values.set_index("dataset").loc["is", columns])],
    ]
    return table(["", "Share of tokens", "Right", "Calibration error"], rows)


def leaderboard() -> str:
    folder = REFERENCE / "leaderboard" / "tables"
    if not folder.is_dir():
        return "The test splits have not been scored yet, so the reference has no leaderboard."
    parts = [path.read_text(encoding="utf-8").strip() for path in sorted(folder.glob("means*.md"))]
    return "\n\n".join(parts)


def auxiliary() -> str:
    values = drawn("auxiliary", "tables/table2a")
    labels = ["single-task", "autoencoding", "lemmatization", "g2p", "all tasks"]
    rows = []
    for kind in ("mean", "micro-average"):
        own = values[values.dataset == kind].set_index("label").loc[labels]
        rows.append([kind, *map(number, own.accuracy, own.published)])
    return table(["", *labels], rows)


def curves() -> str:
    ours = cells("curves")
    paper = published_curves().query("label == 'NMT-1' and dataset in @NINE")
    members = paper.groupby("train_size").dataset.agg(list).to_dict()
    rows = [
        [label, *(number(mean(ours, label, size, own)) for size, own in members.items())]
        for label in ("single-task", "SEADP", "SEDP", "SEATDP")
    ]
    theirs = (number(None, mean(paper, "NMT-1", size, own)) for size, own in members.items())
    rows.insert(1, ["NMT-1", *theirs])
    rows.append(["Datasets", *(str(len(own)) for own in members.values())])
    return table(["Training tokens", *map(size_heading, members)], rows)


def anselm() -> str:
    values = drawn("anselm", "tables/table1")
    rows = zip(values.label, map(number, values.accuracy, values.published), strict=True)
    return table(["System", "Accuracy"], rows)


def claims(*targets: str) -> str:
    rows = pd.concat(drawn(target, "tables/claims") for target in targets).query("holds != ''")
    rows["statistic"] = rows.statistic.str.replace(" ".join(NINE), "nine datasets")
    return table(["Claim", "Statistic", "Ours", "Paper", "Holds"], rows.to_numpy().tolist())


def coverage() -> str:
    rows = []
    for folder in sorted(REFERENCE.glob("*/")):
        tables = read_tables(folder, ["metrics", "missing"])
        runs = set(tables["metrics"].run_id)
        missing = set(tables["missing"].run_id) if "missing" in tables else set()
        rows.append([f"`{folder.name}`", f"{len(runs):,}", f"{len(missing):,}"])
    return table(["Target", "Runs in the reference", "Missing"], rows)


TABLES: dict[str, Callable[[], str]] = {
    "headline": headline,
    "leaderboard": leaderboard,
    "systems": systems,
    "comparison_claims": partial(claims, "comparison"),
    "ablation": ablation,
    "supplementary": supplementary,
    "harm": harm,
    "confidence": confidence,
    "auxiliary": auxiliary,
    "curves": curves,
    "claims_2019": partial(claims, "sharing", "auxiliary", "curves", "zero_shot"),
    "anselm": anselm,
    "claims_2017": partial(claims, "anselm"),
    "coverage": coverage,
}


def with_current_tables(text: str) -> str:
    return BLOCK.sub(lambda found: f"{found[1]}\n{TABLES[found[2]]()}\n\n{found[3]}", text)


def main() -> None:
    for name in PAGES:
        path = ROOT / name
        path.write_text(with_current_tables(path.read_text(encoding="utf-8")), encoding="utf-8")


if __name__ == "__main__":
    main()
