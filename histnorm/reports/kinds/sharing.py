"""Which parts to share (2019, Figures 1 and 2)."""

import pandas as pd

from histnorm.benchmark.labels import SINGLE_TASK
from histnorm.evaluation.significance import correlation
from histnorm.reports import published
from histnorm.reports.claims import format_interval, judge_claim
from histnorm.reports.kind import ReportKind, Tables
from histnorm.reports.page import ReportPage
from histnorm.reports.plots import add_legend, make_panels
from histnorm.reports.styles import BLACK, BLUE, ORANGE, SKY
from histnorm.reports.summaries import MEAN, average, keep_complete, size_name, summarize
from histnorm.systems.seq2seq.settings import PARTS


def draw(page: ReportPage, tables: Tables) -> None:
    summary = summarize(tables["metrics"].query("system == 'seq2seq'"))
    ranking = average(keep_complete(summary), MEAN).sort_values("accuracy", ascending=False)
    if ranking.label.nunique() < 2:
        page.add_accuracies(
            "accuracy",
            "Each way of sharing.",
            summarize(tables["metrics"]),
            ["dataset", "train_size"],
        )
        page.note_absent(
            "The ranking (Figures 1 and 2)", "it needs auxiliary data and two configurations"
        )
        return
    ranking["sharing"] = ranking.label.str.split().str[0].replace(SINGLE_TASK, "")
    ranking["parts"] = ranking.sharing.str.len()
    for size, own in ranking.groupby("train_size"):
        suffix = f"_{size_name(size)}" if ranking.train_size.nunique() > 1 else ""
        where = f"{own.members.iloc[0]} at {size_name(size)} tokens"
        _draw_ranking(page, own, suffix, where)
        _draw_quartiles(page, own, suffix, where)
        effects = pd.DataFrame([_measure_effect(own, part) for part in PARTS])
        caption = (
            "Points gained by sharing a part, over pairs of configurations that differ only in "
            f"it; {where}."
        )
        page.add_table(f"part_effects{suffix}", caption, effects)
        _judge_claims(page, own, where)
    page.add_accuracies("accuracy", "All configurations.", ranking, ["label"], "train_size")


def _draw_ranking(page: ReportPage, ranking: pd.DataFrame, suffix: str, where: str) -> None:
    figure, [axes] = make_panels(height=2.4, wide=True)
    colours = [{SINGLE_TASK: BLUE, "SEADP": ORANGE}.get(label, BLACK) for label in ranking.label]
    axes.errorbar(
        range(len(ranking)), ranking.accuracy, ranking.interval, fmt="none", color="grey", lw=0.6
    )
    areas = [12 if colour == BLACK else 45 for colour in colours]
    axes.scatter(range(len(ranking)), ranking.accuracy, areas, colours, zorder=3)
    axes.set_xticks(range(len(ranking)), ranking.label, rotation=90, size=6)
    axes.set(ylabel="accuracy (%)", xlabel="shared parts", xlim=(-1, len(ranking)))
    caption = (
        f"The configurations by accuracy (Figure 1); {where}. The large dots are the single-task "
        "model, and SEADP, the paper's best on English."
    )
    page.add_figure(f"ranking{suffix}", caption, figure, ranking)


def _draw_quartiles(page: ReportPage, ranking: pd.DataFrame, suffix: str, where: str) -> None:
    figure, [axes] = make_panels()
    for parts, own in ranking.groupby("parts"):
        if 0 < parts < len(PARTS):
            axes.boxplot(
                own.accuracy,
                positions=[parts],
                widths=0.6,
                patch_artist=True,
                boxprops={"facecolor": SKY},
                medianprops={"color": BLACK},
            )
        else:
            axes.axhline(
                own.accuracy.mean(),
                ls="--" if parts else ":",
                color=BLACK if parts else BLUE,
                label="all shared" if parts else SINGLE_TASK,
            )
    axes.set(xlabel="number of shared parts", ylabel="accuracy (%)")
    add_legend(figure)
    quartiles = ranking.groupby("parts").accuracy.describe().reset_index()
    page.add_figure(
        f"quartiles{suffix}",
        f"Quartiles by number of shared parts (Figure 2); {where}.",
        figure,
        quartiles,
    )


def _measure_effect(ranking: pd.DataFrame, part: str) -> dict[str, object]:
    accuracy = ranking.groupby("sharing").accuracy.mean()
    without_part = {name: name.replace(part, "") for name in accuracy.index if part in name}
    differences = [
        accuracy[name] - accuracy[other]
        for name, other in without_part.items()
        if other in accuracy
    ]
    gains = pd.Series(differences, dtype=float)
    return {
        "part": part,
        "mean_effect": gains.mean(),
        "standard_error": gains.sem(),
        "pairs": len(gains),
    }


def _judge_claims(page: ReportPage, ranking: pd.DataFrame, where: str) -> None:
    claim = "Sharing more helps"
    r, low, high = correlation(ranking.parts.to_numpy(), ranking.accuracy.to_numpy())
    if pd.notna(r):
        page.add_claim(
            claim,
            f"r of shared parts and accuracy; {where}",
            format_interval(r, low, high),
            "rises (Figure 2)",
            judge_claim(low, high),
        )
    single = ranking.accuracy[ranking.parts == 0].mean()
    better = int((ranking.accuracy > single).sum()) if pd.notna(single) else None
    statistics = {
        "configurations that beat single-task": better,
        "of the best ten, sharing four parts or more": int((ranking.parts.head(10) >= 4).sum()),
        "best accuracy": ranking.accuracy.max(),
        "worst accuracy": ranking.accuracy.min(),
    }
    for name, value in statistics.items():
        theirs = f"{published.read_statistic(name):g} (en, among 64)"
        page.add_claim(claim, f"{name}, among {len(ranking)}", value, theirs)


REPORT = ReportKind(draw)
