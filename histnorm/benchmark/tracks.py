"""Tracks: what a system may have besides its training pairs, so that like stands beside like."""

from collections.abc import Collection
from typing import NamedTuple

WORD_LIST = "word list"
FULL_LEXICON = "full lexicon"  # the word list, and the words of the frequency lists
FREQUENCIES = "word frequencies"
MODERN_TEXT = "modern text"
LORE = "lore"  # tables of old spellings
INITIAL_WEIGHTS = "initial weights"  # fitted on other data
UNLABELLED = "unlabelled text"
NOT_RECORDED = "not recorded"  # of predictions that were made elsewhere

# Resources that a system brings along, and the boolean setting by which it goes without each.
SWITCHES = {FREQUENCIES: "frequencies", LORE: "lore", INITIAL_WEIGHTS: "initial_weights"}
# These read nothing but the word list from a full lexicon.
WORD_LIST_SYSTEMS = ("rules", "smt")


class Track(NamedTuple):
    title: str
    resources: tuple[str, ...]


OPEN = (WORD_LIST, FULL_LEXICON, FREQUENCIES, MODERN_TEXT, LORE, INITIAL_WEIGHTS)
TRACKS = {  # each allows all that the one before it does
    "pairs": Track("The training pairs alone", ()),
    "word_list": Track("With a word list", (WORD_LIST,)),
    "open": Track("Open resources", OPEN),
    "unlabelled": Track("Open resources and unlabelled text", (*OPEN, UNLABELLED)),
}


def narrowest_track(resources: Collection[str]) -> str:
    """Anything that no track names, such as an auxiliary task, counts as an open resource."""
    if UNLABELLED in resources or NOT_RECORDED in resources:
        return "unlabelled"
    fitting = (name for name, track in TRACKS.items() if set(resources) <= set(track.resources))
    return next(fitting, "open")


def track_name(track: str) -> str:
    return track.replace("_", " ")
