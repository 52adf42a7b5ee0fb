"""The table of what each system had besides its training pairs."""

from collections.abc import Mapping

import pandas as pd

from histnorm.reports.page import ReportPage


def draw_resources(page: ReportPage, metrics: pd.DataFrame, published: Mapping[str, str]) -> None:
    # A language may lack a resource, so the longest list stands for all datasets.
    ours = metrics.groupby("label", sort=False).resources.agg(lambda own: max(own, key=len))
    had = ours.to_dict() | dict(published)
    rows = pd.DataFrame({"system": list(had), "resources": [own or "none" for own in had.values()]})
    caption = (
        "What each system had besides its training pairs. The full lexicon is the word list "
        "together with all words of the frequency lists. Initial weights were fitted on other data."
    )
    page.add_table("resources", caption, rows)
