"""Learning curves, and the gain from multi-task learning by size (2019, Figures 4, 5 and 8)."""

import pandas as pd
from numpy.linalg import norm

from histnorm.benchmark.labels import ALL_TASKS, SINGLE_TASK
from histnorm.reports import published
from histnorm.reports.claims import NO, NOT_SETTLED, YES, format_interval, judge_claim
from histnorm.reports.curve_plots import CURVE_KEY, members_title, plot_curves
from histnorm.reports.kind import ReportKind, Tables
from histnorm.reports.page import ReportPage, cell_key
from histnorm.reports.resources import draw_resources
from histnorm.reports.summaries import (
    MEAN,
    MICRO,
    add_averages,
    add_error_reduction,
    average,
    average_curves,
    keep_steady_chunks,
    mean_interval,
    size_name,
    summarize,
)

SUBSETS = ("known", "unknown", "identity", "non_identity")
PAPER_TASKS = "autoencoding+g2p+lemmatization"
FEW_TOKENS = 1000  # as in the paper's other experiments


def draw(page: ReportPage, tables: Tables) -> None:
    metrics = keep_steady_chunks(tables["metrics"])
    paper = _read_comparable_figures(metrics)
    on = ["dataset", "label", "train_size"]
    split = metrics.split.iloc[0]
    summary = published.add_published(summarize(metrics), paper, on, split)
    nmt = published.read_curves(split).query("label == 'NMT-1'")
    nmt = nmt.merge(summary[["dataset", "train_size"]].drop_duplicates())
    cells = pd.concat([summary, nmt.astype({"published": float})], ignore_index=True)
    drawn = page.select_lines(cells)
    caption = f"Learning curves (as in Figure 4 of the 2019 paper). {CURVE_KEY}"
    if (drawn.label == "NMT-1").any():
        caption += " NMT-1 is the single-task model of Bollmann (2019), as the mean over chunks."
    page.add_figure(
        "learning_curves",
        caption,
        plot_curves(drawn, "dataset", "accuracy", page.dataset_name),
        drawn,
    )
    every_chunk = published.add_published(summarize(tables["metrics"]), paper, on, split)
    page.add_accuracies(
        "accuracy",
        f"Each system by the number of training tokens.{_explain_networks(metrics)}",
        add_averages(every_chunk.sort_values(["dataset", "train_size"], kind="stable")),
        ["dataset", "train_size"],
    )

    # In the paper's own experiment, the gain is that of one network over another.
    is_papers_experiment = page.baseline == SINGLE_TASK
    compared = (
        metrics[~metrics.system.isin(["identity", "lookup"])] if is_papers_experiment else metrics
    )
    _draw_error_reduction(page, summary[summary.label.isin(compared.label)])
    _draw_subsets(page, page.select_lines(compared))
    if is_papers_experiment:
        _judge_claims(page, metrics[metrics.system == "seq2seq"])
    draw_resources(page, metrics, {})


def _read_comparable_figures(metrics: pd.DataFrame) -> pd.DataFrame:
    """The paper's SEADP learned all three auxiliary tasks. One with other tasks is not its like."""
    paper = published.read_few_shot().replace({"label": {ALL_TASKS: "SEADP"}})
    multi_task = metrics[metrics.label == "SEADP"]
    with_other_tasks = multi_task.dataset[multi_task.auxiliary != PAPER_TASKS]
    is_unlike = (paper.label == "SEADP") & paper.dataset.isin(with_other_tasks)
    return paper[~is_unlike & (paper.label != "identity")]


def _explain_networks(metrics: pd.DataFrame) -> str:
    if not metrics.sharing.any():
        return ""
    return (
        " The networks are those of Bollmann et al. (2019). A multi-task one is named by the "
        "initials of the parts that its tasks share."
    )


def _draw_error_reduction(page: ReportPage, summary: pd.DataFrame) -> None:
    """Of micro-averages, as in the paper, and as the mean over datasets, as in the claims."""
    by_dataset = add_error_reduction(summary, page.baseline)
    micro = []
    plain = []
    for curve in average_curves(summary, MICRO):
        gains = add_error_reduction(curve, page.baseline)
        members = curve.members.iloc[0]
        if gains.empty:
            continue
        several = len(members.split()) > 1
        micro.append(gains.assign(panel=members_title(members) + ": micro-average" * several))
        if several:
            own = by_dataset[by_dataset.dataset.isin(members.split())]
            means = _average_reductions(own.merge(gains[["label", "train_size"]]))
            plain.append(means.assign(members=members, panel=f"{members_title(members)}: mean"))
    if not micro:
        page.note_absent(
            "Error reduction", f"it needs {page.baseline} and another system on all datasets"
        )
        return
    drawn = page.select_lines(pd.concat([*micro, *plain], ignore_index=True))
    caption = (
        f"Error reduction over {page.baseline} (as in Figure 5 of the 2019 paper). {CURVE_KEY}"
    )
    if plain:
        caption += (
            " The micro-average pools all tokens, as the paper does. The mean is over each "
            "dataset's own error reduction, and is the number in the table of claims."
        )
    figure = plot_curves(drawn, "panel", "error_reduction", str, across=2)
    page.add_figure("error_reduction", caption, figure, drawn)


def _average_reductions(by_dataset: pd.DataFrame) -> pd.DataFrame:
    means = by_dataset.groupby(["label", "train_size"], sort=False).agg(
        error_reduction=("error_reduction", "mean"),
        error_reduction_interval=("error_reduction_interval", lambda own: norm(own) / len(own)),
    )
    return means.reset_index().assign(dataset=MEAN)


def _draw_subsets(page: ReportPage, metrics: pd.DataFrame) -> None:
    datasets = summarize(metrics)[["dataset", "text", "label", "train_size"]]
    for number, curve in enumerate(average_curves(summarize(metrics), MICRO)):
        members = curve.members.iloc[0]
        cells = datasets[datasets.dataset.isin(members.split())].merge(
            curve[["label", "train_size"]]
        )
        subsets = pd.concat(
            average(summarize(metrics, subset).merge(cells), MICRO).assign(subset=subset)
            for subset in SUBSETS
        )
        figure = plot_curves(
            subsets, "subset", "accuracy", lambda s: f"{s.replace('_', '-')} tokens", 2
        )
        caption = (
            "Micro-averages by kind of token (as in Figure 8 of the 2019 paper), "
            f"over {', '.join(members.split())}."
        )
        page.add_figure("subsets" + "_furthest" * number, caption, figure, subsets)


def _judge_claims(page: ReportPage, networks: pd.DataFrame) -> None:
    """Each multi-task model by itself, since a mean of several would change its members."""
    cells = summarize(networks).label.value_counts().drop(SINGLE_TASK, errors="ignore")
    if cells.empty:
        return
    with_single_task = {
        str(model): networks[networks.label.isin([SINGLE_TASK, model])] for model in cells.index
    }
    for model, both in with_single_task.items():
        _judge_size_claim(page, summarize(both), model)
    for model, both in with_single_task.items():
        _judge_harm_claim(page, summarize(both), model)
    fullest = str(cells.idxmax())
    _judge_identity_claim(page, with_single_task[fullest], fullest)


def _tabulate_gains(summary: pd.DataFrame, value: str) -> pd.DataFrame:
    """[dataset, size]: the multi-task model's `value` against the single-task one."""
    rows = add_error_reduction(summary, SINGLE_TASK)
    rows["points"] = rows.accuracy - rows.accuracy_baseline
    return rows.pivot_table(value, "dataset", "train_size")


def _judge_size_claim(page: ReportPage, summary: pd.DataFrame, model: str) -> None:
    """As far as all datasets reach, and as far as any does. Both ends have the same members."""
    gains = _tabulate_gains(summary, "error_reduction")
    if gains.shape[1] < 2:
        return
    small = gains.columns.min()
    shared = gains.dropna(axis="columns").columns
    for large in sorted({*shared[-1:], gains.columns.max()} - {small}):
        ends = gains[[small, large]].dropna()
        if len(ends):
            fall = mean_interval(ends[small] - ends[large])
            page.add_claim(
                "The gain fades with size",
                f"fall in {model}'s error reduction from {size_name(small)} to {size_name(large)} "
                f"tokens, mean of {' '.join(ends.index)}",
                f"{ends[small].mean():.1f} → {ends[large].mean():.1f}: {format_interval(*fall)}",
                "falls (Figure 5)",
                judge_claim(fall.low, fall.high),
            )


def _judge_harm_claim(page: ReportPage, summary: pd.DataFrame, model: str) -> None:
    """The paper says that it happens in some cases, so one significant loss is enough."""
    gains = add_error_reduction(summary[summary.train_size > FEW_TOKENS], SINGLE_TASK)
    largest = gains.sort_values("train_size").drop_duplicates("dataset", keep="last")
    if largest.empty:
        return
    lower = largest[largest.accuracy < largest.accuracy_baseline]
    significant = sum(page.tested.get(cell_key(cell), False) for cell in lower.to_dict("records"))
    if significant:
        holds = YES
    elif lower.empty:
        holds = NO
    else:
        holds = NOT_SETTLED
    page.add_claim(
        "With much data, it can do harm",
        f"datasets on which {model} is below {SINGLE_TASK}, each at its largest size",
        f"{len(lower)} of {len(largest)}, significantly on {significant}",
        "some (Figure 4)",
        holds,
    )


def _judge_identity_claim(page: ReportPage, metrics: pd.DataFrame, model: str) -> None:
    same = _tabulate_gains(summarize(metrics, "identity"), "points").mean(axis=1)
    other = _tabulate_gains(summarize(metrics, "non_identity"), "points").mean(axis=1)
    if (same - other).notna().any():
        lead, low, high = mean_interval(same - other)
        page.add_claim(
            "The gain comes from identity mappings",
            f"points that {model} gains on identity / other tokens, and the difference; all sizes",
            f"{same.mean():.1f} / {other.mean():.1f}: {format_interval(lead, low, high)}",
            "mostly identity (Figure 8)",
            judge_claim(low, high),
        )


REPORT = ReportKind(draw)
