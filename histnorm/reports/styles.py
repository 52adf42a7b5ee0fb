"""How a system is drawn. It looks the same in all reports, and like no other in its figure."""

from collections.abc import Iterable
from itertools import cycle
from typing import Any

import seaborn as sns

from histnorm.benchmark.labels import ALL_TASKS, SINGLE_TASK

# Okabe and Ito's colour-blind safe palette, and then some of Tol's.
BLACK = "#000000"
GREY = "#888888"
ORANGE = "#E69F00"
SKY = "#56B4E9"
GREEN = "#009E73"
BLUE = "#0072B2"
RED = "#D55E00"
PINK = "#CC79A7"
SAND = "#999933"
INDIGO = "#332288"
WINE = "#882255"
BROWN = "#663300"
FOREST = "#225522"
PURPLE = "#AA33CC"
COLOURS = (PURPLE, SKY, WINE, FOREST, PINK, BROWN, ORANGE, INDIGO, GREEN, SAND, BLUE, RED, GREY)
MARKERS = "^>pX<d*hPv"
PUBLISHED = ", published"  # ends the name of a series from a paper
USUAL_LOOKS = {
    "identity": (GREY, "|"),
    "lookup": (BLACK, "x"),
    "rules": (SAND, "v"),
    "perceptron": (PINK, "P"),
    "smt": (GREEN, "h"),
    "tagger": (SKY, "<"),
    SINGLE_TASK: (BLUE, "o"),
    "SEADP": (ORANGE, "s"),
    "SEATDP": (INDIGO, "^"),
    "SEDP": (PINK, "v"),
    ALL_TASKS: (ORANGE, "s"),
    "autoencoding": (SKY, "^"),
    "lemmatization": (PINK, "D"),
    "g2p": (INDIGO, "v"),
    "zero-shot": (WINE, "o"),
    "channel": (RED, "D"),
    "channel (self-training)": (WINE, "d"),
    "hybrid": (INDIGO, "*"),
    "Norma" + PUBLISHED: (BROWN, "v"),
    "cSMTiser+LM" + PUBLISHED: (INDIGO, "h"),
    "NMT-1" + PUBLISHED: (GREEN, "o"),
    "NMT-2" + PUBLISHED: (PURPLE, "^"),
    SINGLE_TASK + PUBLISHED: (SKY, "o"),
    "SEADP" + PUBLISHED: (BROWN, "s"),
    "best" + PUBLISHED: (INDIGO, "*"),
}


def choose_styles(series: Iterable[str]) -> dict[str, dict[str, Any]]:
    """For the series of one figure. One whose usual colour is taken gets a spare one."""
    names = list(dict.fromkeys(series))
    colours: dict[str, str] = {}
    for name in names:
        if name in USUAL_LOOKS and USUAL_LOOKS[name][0] not in colours.values():
            colours[name] = USUAL_LOOKS[name][0]
    others = [name for name in names if name not in colours]
    spare = [colour for colour in COLOURS if colour not in colours.values()]
    spare += sns.color_palette("husl", max(1, len(others) - len(spare))).as_hex()
    colours.update(zip(others, spare, strict=False))

    markers = {name: USUAL_LOOKS[name][1] for name in names if name in USUAL_LOOKS}
    spare_markers = cycle([marker for marker in MARKERS if marker not in markers.values()] or "+")
    return {
        name: {"color": colours[name], "marker": markers.get(name) or next(spare_markers)}
        for name in names
    }
