"""What a word's place suggests to the system."""

import pytest

from histnorm.formats.base import FormatOptions
from histnorm.formats.opening import open_document
from histnorm.normalizer.deciding import Policy
from histnorm.normalizer.pipeline import Pipeline
from histnorm.systems.text import Cue
from tests.helpers.documents import choice, source, tei


@pytest.mark.parametrize(
    ("speech", "expected"),
    [
        ("<speaker>Vnter</speaker>", Cue.CAPITAL),
        ("<speaker>Vnter.</speaker>", Cue.CAPITAL | Cue.CUT_SHORT),
        ("<speaker>Vnter:</speaker>", Cue.CAPITAL | Cue.CUT_SHORT),
        ("<l>Vnter.</l>", 0),
    ],
)
def test_a_speaker_may_be_a_name_and_may_be_cut_short(model, speech, expected):
    document = open_document(source("a.xml", tei(f"<sp>{speech}</sp>")), FormatOptions())
    (cues,) = Pipeline(model._word_forms, Policy()).prepare(document.passages()).text.cues
    assert cues & (Cue.CAPITAL | Cue.CUT_SHORT) == expected


def see(model, content, **policy):
    document = open_document(source("a.xml", tei(content)), FormatOptions())
    return Pipeline(model._word_forms, Policy(**policy)).prepare(document.passages()).text


def test_a_word_that_a_person_has_settled_stays_its_neighbours_context(model):
    plain = see(model, "vnd theil thun")
    assert plain.words == ["vnd", "theil", "thun"]
    assert see(model, "vnd theil thun", exceptions={"theil": "teil"}) == plain
    assert see(model, f"vnd {choice('theil', 'teil')} thun") == plain
