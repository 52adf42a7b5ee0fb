"""What a word's place suggests to the system."""

import pytest

from histnorm.formats.base import FormatOptions
from histnorm.formats.opening import open_document
from histnorm.normalizer.deciding import Policy
from histnorm.normalizer.pipeline import Pipeline
from histnorm.systems.text import Cue
from tests.helpers.documents import source, tei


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
