"""All systems by track and number of labels, beside the published figures for the test splits."""

from typing import Any

import pandas as pd

from histnorm.benchmark.tracks import TRACKS, track_name
from histnorm.evaluation.metrics import error_reduction
from histnorm.files import short_hash
from histnorm.reports import published
from histnorm.reports.curve_plots import plot_curves
from histnorm.reports.kind import ReportKind, Tables
from histnorm.reports.outdated import is_among
from histnorm.reports.page import ReportPage
from histnorm.reports.resources import draw_resources
from histnorm.reports.summaries import CELL, MEAN, WHOLE, average, keep_on_all, summarize

KEY = (
    "Word accuracy on the {split} splits in per cent, as the mean over chunks and seeds. Error "
    "reduction is the per cent of the unchanged text's errors that are gone."
)
REDUCTION = "error red."


def draw(page: ReportPage, tables: Tables) -> None:
    metrics = tables["metrics"]
    ours = summarize(metrics, by=[*CELL, "track"])
    paper = published.read_test_accuracies(metrics.split.iloc[0])
    paper = paper.merge(ours[["dataset", "train_size"]].drop_duplicates())
    cells = pd.concat([ours, paper], ignore_index=True)
    cells["unchanged"] = cells.dataset.map(_score_unchanged_text(metrics))
    datasets = list(ours.dataset.unique())

    # Not every paper has every dataset, and a mean must be over the same ones for all systems.
    covered = paper.groupby("label", sort=False).dataset.agg(frozenset)
    for members in dict.fromkeys([frozenset(datasets), *covered]):
        name = "means" if len(members) == len(datasets) else f"means_of_{len(members)}"
        _draw_means(
            page, name, _average_over(cells, members), metrics[metrics.dataset.isin(members)]
        )
    means = _average_over(cells, frozenset(datasets))
    _draw_curves(page, means)
    for track in TRACKS:
        if (ours.track == track).any():
            own = pd.concat([cells, means], ignore_index=True).query("track == @track")
            _draw_track(page, track, own, datasets, metrics[metrics.track == track])
    _draw_ablation(page, metrics, means)
    draw_resources(page, metrics, dict(zip(paper.label, paper.resources, strict=True)))


def _keep_common_chunks(page: ReportPage, tables: Tables) -> pd.DataFrame:
    """The metrics of the chunks that every cell has finished. Chunks differ by several points."""
    metrics = tables["metrics"]
    is_chunked = metrics.train_size.between(1, WHOLE - 1)
    finished = metrics[is_chunked]
    if finished.empty:
        return metrics
    common = set(finished.chunk) - _find_unfinished_chunks(finished, tables.get("missing"))
    if not common:
        common = {finished.chunk.min()}
    left_out = sorted(set(finished.chunk) - common)
    if left_out:
        numbers = ", ".join(map(str, left_out))
        page.notes.append(f"The accuracies leave out chunk {numbers}, which some cells lack.")
    return metrics[~is_chunked | metrics.chunk.isin(common)]


def _find_unfinished_chunks(finished: pd.DataFrame, missing: pd.DataFrame | None) -> set[int]:
    """Those that a system lacks, at a dataset and size at which it has some other chunk."""
    place = ["dataset", "train_size"]
    chunks = pd.concat([finished, missing])[[*place, "chunk"]].drop_duplicates()
    systems = finished[[*place, "label"]].drop_duplicates()
    wanted = systems.merge(chunks)
    return set(wanted.chunk[~is_among(wanted, finished, [*place, "label", "chunk"])])


def make_signature(page: ReportPage, metrics: pd.DataFrame) -> str:
    """Two tables with the same signature can be compared, whichever systems they have."""

    def digest(*columns: str) -> str:
        return short_hash(sorted(set(metrics[list(columns)].itertuples(index=False, name=None))))

    datasets = set(metrics.dataset)
    preprocessed = datasets & page.preprocessed
    tracks = [track for track in TRACKS if (metrics.track == track).any()]
    parts = {
        "split": metrics.split.iloc[0],
        "datasets": len(datasets),
        "data": digest("training_file", "scored_file"),
        "preprocessing": {0: "none", len(datasets): "standard"}.get(len(preprocessed), "mixed"),
        "chunks": "+".join(map(str, sorted(metrics.chunk.unique()))),
        "track": "+".join(tracks),
        "resources": digest("dataset", "track_files"),
    }
    return "|".join(f"{name}:{value}" for name, value in parts.items())


def _score_unchanged_text(metrics: pd.DataFrame) -> pd.Series:
    tokens = metrics.pivot_table("tokens", "dataset", "subset", aggfunc="first")
    return 100 * tokens["identity"] / tokens["all"]


def _average_over(cells: pd.DataFrame, members: frozenset[str]) -> pd.DataFrame:
    """For each system and size that has all of these datasets."""
    rows = cells[cells.dataset.isin(members)]
    means = average(keep_on_all(rows, members), MEAN)
    means["track"] = means.label.map(dict(zip(rows.label, rows.track, strict=True)))
    means["source"] = means.label.map(dict(zip(rows.label, rows.source, strict=True)))
    means["unchanged"] = rows.groupby("dataset").unchanged.first().mean()
    return means.sort_values("track", key=lambda own: own.map(list(TRACKS).index), kind="stable")


def _add_reduction(cells: pd.DataFrame) -> pd.DataFrame:
    value = cells.accuracy.fillna(cells.published).astype(float)
    return cells.assign(value=value, error_reduction=error_reduction(value, cells.unchanged))


def _cite_sources(cells: pd.DataFrame) -> str:
    sources = " and ".join(cells.source.dropna().unique())
    return f" Rows in [brackets] are published, by {sources}." if sources else ""


def _draw_means(page: ReportPage, name: str, means: pd.DataFrame, metrics: pd.DataFrame) -> None:
    if means.empty:
        page.note_absent("A table of means", "no system has run on all of its datasets")
        return
    means = _add_reduction(means).assign(signature=make_signature(page, metrics))
    texts = [f"{cell.value:.1f} ({cell.error_reduction:z.0f})" for cell in means.itertuples()]
    named = means.assign(
        text=texts, track=means.track.map(track_name), label=means.label.map(strip_track)
    )
    shown = named.pivot_table("text", ["track", "label"], "train_size", aggfunc="first", sort=False)
    members = ", ".join(map(page.dataset_name, means.members.iloc[0].split()))
    caption = (
        f"Plain means over {members}. The columns are numbers of labelled tokens, and the error "
        f"reduction stands in parentheses. {KEY.format(split=page.split)}{_cite_sources(means)} "
        f"Unchanged, the text has {means.unchanged.iloc[0]:.1f}. "
        f"Signature: {means.signature.iloc[0]}"
    )
    shown = shown.sort_index(axis="columns").reset_index()
    page.add_table(
        name, caption, means.drop(columns="value"), shown, keys=2, printed=name == "means"
    )


def _draw_track(
    page: ReportPage, track: str, cells: pd.DataFrame, datasets: list[str], metrics: pd.DataFrame
) -> None:
    """A row for each size and system, and a column for each dataset."""
    cells = _add_reduction(cells).assign(signature=make_signature(page, metrics))
    cells = cells.sort_values("train_size", kind="stable")
    rivals = cells.groupby(["dataset", "train_size"]).value
    is_best = (cells.value == rivals.transform("max")) & (rivals.transform("count") > 1)
    keys = ["train_size", "label"]
    columns = [*keys, MEAN, REDUCTION, *datasets]
    # A star for a difference from a system in another table would read as a win in this one.
    has_marks = (cells.label == page.baseline).any()

    unchanged = cells.groupby("dataset").unchanged.first()
    rows: dict[Any, dict[str, str]] = {}  # by size and label
    rows[0, "unchanged"] = {name: f"{value:.1f}" for name, value in unchanged.items()}
    bold = []
    cell: Any
    for cell, leads in zip(cells.to_dict("records"), is_best, strict=True):
        key = cell["train_size"], cell["label"]
        row = rows.setdefault(key, {})
        row[cell["dataset"]] = f"{cell['value']:.1f}" + (page.mark(cell) if has_marks else "")
        if cell["dataset"] == MEAN:
            row[REDUCTION] = f"{cell['error_reduction']:z.1f}"
        if leads:
            bold.append((list(rows).index(key), columns.index(cell["dataset"])))
    shown = pd.DataFrame(
        [
            {"train_size": size, "label": strip_track(label)} | row
            for (size, label), row in rows.items()
        ],
        columns=columns,
    )
    marks = page.explain_marks(cells) if has_marks else " Differences are not marked here."
    caption = (
        f"{TRACKS[track].title}. {KEY.format(split=page.split)}{_cite_sources(cells)} "
        f"The best is bold.{marks} Signature: {cells.signature.iloc[0]}"
    )
    page.add_table(track, caption, cells.drop(columns="value"), shown, len(keys), bold)


def strip_track(label: str) -> str:
    """Without the track, where a table or a panel is of one track."""
    for track in map(track_name, TRACKS):
        label = label.replace(f" ({track})", "").replace(f"({track}, ", "(")
    return label


def find_best_published(means: pd.DataFrame, track: str) -> pd.Series:
    """By size. A system of a narrower track may enter this one too."""
    admitted = list(TRACKS)[: list(TRACKS).index(track) + 1]
    return means[means.track.isin(admitted)].groupby("train_size").published.max().dropna()


def _draw_curves(page: ReportPage, means: pd.DataFrame) -> None:
    ours = page.select_lines(means.dropna(subset="accuracy"))
    if ours.empty:
        return
    best = [
        find_best_published(means, track).reset_index().assign(track=track, label="best")
        for track in means.track.unique()
    ]
    drawn = pd.concat([ours.assign(label=ours.label.map(strip_track)), *best])
    figure = plot_curves(drawn, "track", "accuracy", lambda track: TRACKS[track].title, across=2)
    for axes in figure.axes[1:]:
        axes.sharey(figure.axes[0])
    figure.axes[0].autoscale(axis="y")
    caption = "The means over all datasets, by track. Bars are 95% intervals over chunks and seeds."
    page.add_figure("means", caption, figure, drawn)


def _draw_ablation(page: ReportPage, metrics: pd.DataFrame, means: pd.DataFrame) -> None:
    """Each variant against the same system in the same track."""
    systems = metrics.drop_duplicates("label")[["label", "system", "variant"]]
    rows = means.merge(systems)
    pairs = rows[rows.variant != ""].merge(
        rows[rows.variant == ""], on=["system", "track", "train_size"], suffixes=("", "_default")
    )
    if len(pairs):
        table = pairs[["label", "train_size"]].assign(
            variant=pairs.accuracy,
            default=pairs.accuracy_default,
            points=pairs.accuracy - pairs.accuracy_default,
        )
        caption = "Means of each variant and of the same system with all that its track allows."
        page.add_table("ablation", caption, table.sort_values(["label", "train_size"]), keys=2)


REPORT = ReportKind(draw, baseline="channel (open)", select=_keep_common_chunks)
