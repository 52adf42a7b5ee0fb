"""The published figures, from config/published."""

import pandas as pd

from histnorm.benchmark import shipped
from histnorm.benchmark.config import CONFIG
from histnorm.reports.summaries import WHOLE

PAPER_SIZE = 1000  # of the 2019 paper's Table 2
TEST_RESOURCES = {  # by track
    "pairs": "",
    "word_list": "word list, for its language model",
    "unlabelled": "modern text, unlabelled text, and 500 more labelled tokens for development",
}


def _read(name: str) -> pd.DataFrame:
    path = CONFIG / "published" / name
    if not path.exists():  # a working copy from before this table
        path = shipped.ROOT / path
    return pd.read_csv(path, sep="\t", keep_default_na=False, na_values=[""])


def read_test_accuracies(split: str) -> pd.DataFrame:
    """Of Bollmann (2019) and of Makarov and Clematide (2020), each in the track that it fits."""
    rows = _read("test_accuracies.tsv").query("system != 'identity'")
    figures = pd.DataFrame(
        {
            "dataset": rows.dataset,
            "label": "[" + rows.system.str.replace(" with lookup", "+lookup") + "]",
            "source": rows.source.str.partition(",")[0],
            "track": rows.track,
            "train_size": rows.labels.replace("all", str(WHOLE)).astype(int),
            "published": rows.accuracy,
            "resources": rows.track.map(TEST_RESOURCES),
        }
    )
    return figures if split == "test" else figures.iloc[:0]


def read_few_shot() -> pd.DataFrame:
    """Tables 2a and 3 of the 2019 paper."""
    rows = _read("few_shot2019.tsv").melt(
        ["dataset", "tokens"], var_name="label", value_name="published"
    )
    return rows.assign(train_size=PAPER_SIZE)


def read_curves(split: str) -> pd.DataFrame:
    """Four systems of Bollmann (2019), each the mean over up to ten chunks."""
    figures = _for_split(_read("bollmann2019_curves.tsv"), split)
    return figures.rename(columns={"system": "label", "accuracy": "published"})


def read_anselm() -> pd.DataFrame:
    """Tables 3 and 4 of the 2017 paper. The text "mean" is Table 1."""
    return _read("anselm2017.tsv").melt(
        ["text", "region", "tokens"], var_name="label", value_name="published"
    )


def read_statistic(name: str) -> float:
    """A figure from one of the papers' running text; not a number if they give none."""
    return _read("statistics.tsv").set_index("statistic").value.get(name, float("nan"))


def add_published(
    summary: pd.DataFrame, figures: pd.DataFrame, on: list[str], split: str
) -> pd.DataFrame:
    """Add the column `published`."""
    return summary.merge(_for_split(figures, split)[[*on, "published"]], "left", on)


def _for_split(figures: pd.DataFrame, split: str) -> pd.DataFrame:
    """These papers give their figures for the dev splits."""
    return figures if split == "dev" else figures.iloc[:0]
