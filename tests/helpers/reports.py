"""Made-up measurements for the tests of reports."""

import pandas as pd


def make_metrics(rows):
    """Each row has a dataset, a label, a size, a seed and an accuracy."""
    runs = pd.DataFrame(rows, columns=["dataset", "label", "train_size", "seed", "accuracy"])
    runs = runs.assign(text="", chunk=0, tokens=100, cer=0, lcs=0, seconds=0)
    return pd.concat(runs.assign(subset=name) for name in ("all", "identity", "non_identity"))
