"""Write the docs' tables of results from the reference: python -m scripts.result_tables

A table stands between `<!-- results: NAME -->` and `<!-- end -->`. A test holds them up to date.
The reference may be partly filled. A mean that lacks one of its datasets is then left blank.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from pathlib import Path

import pandas as pd

from histnorm.benchmark.shipped import REFERENCE, ROOT
from histnorm.benchmark.tracks import TRACKS, track_name
from histnorm.reports import published
from histnorm.reports.kinds.leaderboard import find_best_published, strip_track
from histnorm.reports.outdated import describe_outdated
from histnorm.reports.plain_tables import format_markdown_row
from histnorm.reports.stored import read_tables
from histnorm.reports.summaries import WHOLE, keep_steady_chunks, summarize

PAGES = ("README.md", "docs/results.md")
BLOCK = re.compile(r"(<!-- results: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
NINE = ["de_a", "de_r", "es", "hu", "is", "pt", "sl_b", "sl_g", "sv"]
SUPPLEMENTARY = ["fr", "en_plays", "de_dta"]
SELF_TRAINED = "channel (self-training)"
NO_RUNS = "The reference has no runs for this table."


@cache
def read_metrics(target: Path) -> pd.DataFrame:
    rows = read_tables(target, ["metrics"])["metrics"]
    return rows.assign(train_size=rows.train_size.mask(rows.whole, WHOLE))


@cache
def read_cells(target: Path, subset: str = "all") -> pd.DataFrame:
    return summarize(keep_steady_chunks(read_metrics(target)), subset)


def read_published_curves() -> pd.DataFrame:
    return published.read_curves("dev").rename(columns={"published": "accuracy"})


def average(cells: pd.DataFrame, label: str, size: int, datasets: list[str]) -> float | None:
    """None unless every one of the datasets has the cell."""
    own = cells[(cells.label == label) & (cells.train_size == size) & cells.dataset.isin(datasets)]
    return own.accuracy.mean() if own.accuracy.count() == len(datasets) else None


def find_best(
    cells: pd.DataFrame, labels: Iterable[str], size: int, datasets: list[str]
) -> float | None:
    means = [average(cells, label, size, datasets) for label in labels]
    return max(filter(None, means), default=None)


def format_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(map(format_markdown_row, [header, ["---"] * len(header), *rows]))


def format_size(size: int) -> str:
    return {0: "None", WHOLE: "All"}.get(size, f"{size:,}")


def format_score(ours: float | None, theirs: float | None = None) -> str:
    our_part = f"{ours:z.1f}" if pd.notna(ours) else ""
    their_part = f"[{theirs:.1f}]" if pd.notna(theirs) else ""
    return f"{our_part} {their_part}".strip()


def format_our_means(target: Path, label: str, sizes: list[int]) -> list[str]:
    return [format_score(average(read_cells(target), label, size, NINE)) for size in sizes]


def format_published_means(labels: list[str], sizes: list[int]) -> list[str]:
    """Of the best of these systems at each size."""
    cells = read_published_curves()
    return [format_score(None, find_best(cells, labels, size, NINE)) for size in sizes]


def add_warnings(table: str, target: Path, systems: Sequence[str] = ("channel",)) -> str:
    """Say under a table if the runs of these systems are no longer the package's."""
    tables = read_tables(target, ["metrics", "missing"])
    outdated = describe_outdated(tables["metrics"], tables.get("missing"))
    warnings = [outdated[system] for system in systems if system in outdated]
    return f"{table}\n\n*{' '.join(warnings)}*" if warnings else table


def tabulate_headline(reference: Path) -> str:
    """In each track, `channel` and the best published system, on the datasets that all have."""
    paths = (reference / "leaderboard" / "tables").glob("means*.parquet")
    tables = [pd.read_parquet(path) for path in paths]
    if not tables:
        return NO_RUNS
    means = min(tables, key=lambda table: len(table.members.iloc[0].split()))
    sizes = [0, 100, 1000, WHOLE]
    rows = []
    for track, (title, _) in TRACKS.items():
        in_track = means[means.track == track]
        ours = in_track[in_track.label == f"channel ({track_name(track)})"]
        our_means = dict(zip(ours.train_size, ours.accuracy, strict=True))
        their_means = find_best_published(means, track)
        rows.append([title, *(format_score(our_means.get(n), their_means.get(n)) for n in sizes)])
    caption = (
        f"Word accuracy of `channel` as the mean over {len(means.members.iloc[0].split())} test "
        "splits, with the best published figure in [brackets]."
    )
    table = format_table(["Labelled tokens", *map(format_size, sizes)], rows)
    return add_warnings(f"{caption}\n\n{table}", reference / "leaderboard")


def tabulate_leaderboard(reference: Path) -> str:
    """In each track, our systems and the best published one, as means over all datasets."""
    path = reference / "leaderboard" / "tables" / "means.parquet"
    if not path.exists():
        return NO_RUNS
    means = pd.read_parquet(path)
    sizes = sorted(means.train_size.unique())
    rows = []
    for track, in_track in means.groupby("track", sort=False):
        title = track_name(str(track))
        for label, own in in_track.dropna(subset="accuracy").groupby("label", sort=False):
            scores = dict(zip(own.train_size, own.accuracy, strict=True))
            name = strip_track(str(label))
            rows.append([title, name, *(format_score(scores.get(size)) for size in sizes)])
        best = find_best_published(means, str(track))
        if len(best):
            cells = [format_score(None, best.get(size)) for size in sizes]
            rows.append([title, "the best published", *cells])
    table = format_table(["Track", "System", *map(format_size, sizes)], rows)
    signature = f"Signature: `{means.signature.iloc[0]}`"
    return add_warnings(f"{table}\n\n{signature}", reference / "leaderboard")


def tabulate_systems(reference: Path) -> str:
    target = reference / "comparison"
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
    # A large size leaves room for fewer chunks, so they are counted at the small ones.
    small_cells = read_cells(target).query("dataset in @NINE and 0 < train_size <= 1000")
    chunks = small_cells.groupby("label").chunks.min()
    rows = [
        [name, *format_our_means(target, label, sizes), str(chunks.get(label, ""))]
        for label, name in names.items()
    ]
    papers = {
        "Norma": ["Norma"],
        "cSMTiser with a language model": ["cSMTiser+LM"],
        "The better of two neural systems": ["NMT-1", "NMT-2"],
    }
    rows += [[name, *format_published_means(own, sizes), "10"] for name, own in papers.items()]
    header = ["Labelled tokens", *map(format_size, sizes), "Chunks"]
    return add_warnings(
        format_table(header, rows), target, ["channel", "smt", "rules", "perceptron"]
    )


def tabulate_ablation(reference: Path) -> str:
    path = reference / "comparison" / "tables" / "ablation.parquet"
    if not path.exists():
        return NO_RUNS
    cells = pd.read_parquet(path)
    cells["text"] = [f"{cell.points:+.1f} ({cell.datasets})" for cell in cells.itertuples()]
    texts = cells.pivot(index="label", columns="train_size", values="text").fillna("")
    rows = [[str(label), *row] for label, row in texts.iterrows()]
    table = format_table(["Labelled tokens", *map(format_size, texts.columns)], rows)
    return add_warnings(table, reference / "comparison")


def tabulate_supplementary(reference: Path) -> str:
    cells = read_cells(reference / "comparison")
    sizes = [100, 1000, 50_000, WHOLE]
    rows = []
    for dataset in SUPPLEMENTARY:
        row = [f"`{dataset}`", format_score(average(cells, "identity", 100, [dataset]))]
        for size in sizes:
            channel = format_score(average(cells, "channel", size, [dataset]))
            rival = format_score(find_best(cells, ["smt", "rules", "perceptron"], size, [dataset]))
            row.append(f"{channel or '–'} ({rival or '–'})")
        rows.append(row)
    table = format_table(["Labelled tokens", "Unchanged", *map(format_size, sizes)], rows)
    return add_warnings(table, reference / "comparison")


def tabulate_harm(reference: Path) -> str:
    kept = read_cells(reference / "comparison", "identity")
    changed = kept.assign(accuracy=100 - kept.accuracy)
    columns = [(SELF_TRAINED, 0), ("channel", 100), ("channel", 1000), ("channel", WHOLE)]
    rows = [
        [name, *(format_score(average(changed, label, size, datasets)) for label, size in columns)]
        for name, datasets in (("Nine datasets", NINE), ("Icelandic alone", ["is"]))
    ]
    table = format_table(["Labelled tokens", *(format_size(size) for _, size in columns)], rows)
    return add_warnings(table, reference / "comparison")


def tabulate_confidence(reference: Path) -> str:
    runs = read_metrics(reference / "comparison").query(
        "label == 'channel' and subset == 'all' and train_size == 1000"
    )
    columns = ["confident_share", "confident_accuracy", "calibration_error"]
    by_dataset = 100 * runs.groupby("dataset")[columns].mean()
    others = by_dataset.drop("is", errors="ignore")
    rows = []
    if len(others):
        ranges = [f"{others[name].min():.1f} to {others[name].max():.1f}" for name in columns]
        rows.append([f"{len(others)} datasets", *ranges])
    if "is" in by_dataset.index:
        rows.append(["Icelandic", *map(format_score, by_dataset.loc["is"])])
    header = ["", "Share of tokens", "Right", "Calibration error"]
    return add_warnings(format_table(header, rows), reference / "comparison") if rows else NO_RUNS


def tabulate_auxiliary(reference: Path) -> str:
    cells = pd.read_parquet(reference / "auxiliary" / "tables" / "table2a.parquet")
    labels = ["single-task", "autoencoding", "lemmatization", "g2p", "all tasks"]
    rows = []
    for kind in ("mean", "micro-average"):
        own = cells[cells.dataset == kind].set_index("label").loc[labels]
        rows.append([kind, *map(format_score, own.accuracy, own.published)])
    return format_table(["", *labels], rows)


def tabulate_curves(reference: Path) -> str:
    ours = read_cells(reference / "curves")
    paper = read_published_curves().query("label == 'NMT-1' and dataset in @NINE")
    members = paper.groupby("train_size").dataset.agg(list).to_dict()  # the datasets of each size
    rows = [
        [label, *(format_score(average(ours, label, size, own)) for size, own in members.items())]
        for label in ("single-task", "SEADP", "SEDP", "SEATDP")
    ]
    theirs = [average(paper, "NMT-1", size, own) for size, own in members.items()]
    rows.insert(1, ["NMT-1", *(format_score(None, mean) for mean in theirs)])
    rows.append(["Datasets", *(str(len(own)) for own in members.values())])
    return format_table(["Training tokens", *map(format_size, members)], rows)


def tabulate_anselm(reference: Path) -> str:
    cells = pd.read_parquet(reference / "anselm" / "tables" / "table1.parquet")
    scores = map(format_score, cells.accuracy, cells.published)
    return format_table(["System", "Accuracy"], zip(cells.label, scores, strict=True))


def tabulate_claims(targets: Sequence[str], reference: Path) -> str:
    paths = [reference / target / "tables" / "claims.parquet" for target in targets]
    tables = [pd.read_parquet(path) for path in paths if path.exists()]
    if not tables:
        return NO_RUNS
    rows = pd.concat(tables).query("holds != ''")
    rows["statistic"] = rows.statistic.str.replace(" ".join(NINE), "nine datasets")
    return format_table(["Claim", "Statistic", "Ours", "Paper", "Holds"], rows.to_numpy().tolist())


def tabulate_comparison_claims(reference: Path) -> str:
    table = tabulate_claims(["comparison"], reference)
    named = [system for system in ("channel", "hybrid") if system in table]
    return add_warnings(table, reference / "comparison", named)


def tabulate_coverage(reference: Path) -> str:
    """The two targets that a new system stands in have a row for each system."""
    rows = []
    for target in sorted(reference.glob("*/")):
        tables = read_tables(target, ["metrics", "outcomes", "missing"])
        finished = tables["metrics"].drop_duplicates("run_id")
        missing = tables.get("missing", finished.iloc[:0]).drop_duplicates("run_id")
        recorded = tables["outcomes"].run_id if "outcomes" in tables else []
        with_tokens = finished[finished.run_id.isin(recorded)]
        parts = [finished, with_tokens, missing]
        if target.name in ("comparison", "leaderboard"):
            for system in sorted({*finished.system, *missing.system}):
                counts = [f"{(runs.system == system).sum():,}" for runs in parts]
                rows.append([f"`{target.name}`: `{system}`", *counts])
        else:
            rows.append([f"`{target.name}`", *(f"{len(runs):,}" for runs in parts)])
    return format_table(["Target", "Runs", "With a record of each token", "Missing"], rows)


TABLES: dict[str, Callable[[Path], str]] = {
    "headline": tabulate_headline,
    "leaderboard": tabulate_leaderboard,
    "systems": tabulate_systems,
    "comparison_claims": tabulate_comparison_claims,
    "ablation": tabulate_ablation,
    "supplementary": tabulate_supplementary,
    "harm": tabulate_harm,
    "confidence": tabulate_confidence,
    "auxiliary": tabulate_auxiliary,
    "curves": tabulate_curves,
    "claims_2019": partial(tabulate_claims, ["sharing", "auxiliary", "curves", "zero_shot"]),
    "anselm": tabulate_anselm,
    "claims_2017": partial(tabulate_claims, ["anselm"]),
    "coverage": tabulate_coverage,
}


def update_tables(text: str) -> str:
    def update(block: re.Match[str]) -> str:
        opening, name, closing = block.groups()
        return f"{opening}\n{TABLES[name](REFERENCE)}\n\n{closing}"

    return BLOCK.sub(update, text)


def main() -> None:
    for name in PAGES:
        path = ROOT / name
        path.write_text(update_tables(path.read_text(encoding="utf-8")), encoding="utf-8")


if __name__ == "__main__":
    main()
