"""Models that a release wrote keep the answers that they gave then.

Each folder has words.tsv, a text in a made-up language with its right answers. Half of its words
were not trained on. SYSTEM.tsv has what that release made of them, with confidences.
"""

import pytest

import histnorm
from histnorm.data.pairs import tokens
from histnorm.systems.storage import stored_pairs
from tests.helpers.pin_models import FIRST, list_answers
from tests.helpers.support import ROOT

MODELS = sorted((ROOT / "tests/stored").glob("*/models/*.histnorm"))
TRAINED_ON = set(tokens(stored_pairs(FIRST / "channel.histnorm")))
# Their weights are fitted anew from their counts, so an answer on a new word may differ.
REFITTED = {("1.0.0", "channel"), ("1.0.0", "hybrid")}
REFITTED |= {("format-2", name) for name in ("channel", "hybrid", "based")}


def test_each_system_is_pinned_in_each_format():
    assert sum(path.parts[-3] == "1.0.0" for path in MODELS) == 8
    assert sum(path.parts[-3] == "format-2" for path in MODELS) == 10
    assert sum(path.parts[-3] == "format-3" for path in MODELS) == 3  # the systems that changed


@pytest.mark.parametrize("path", MODELS, ids=lambda path: f"{path.parts[-3]}-{path.stem}")
def test_a_stored_model_gives_its_pinned_answers(path, tmp_path):
    text = histnorm.read_pairs(path.with_name("words.tsv"))
    found = list_answers(histnorm.load(path), text)
    pinned = [line.split("\t") for line in path.with_suffix(".tsv").read_text("utf-8").splitlines()]
    if (path.parts[-3], path.stem) in REFITTED:
        rows = zip(found, pinned, tokens(text), strict=True)
        lost = [pair for (word, _), (_, old, _), pair in rows if old == pair.target != word]
        assert len(lost) < 0.05 * len(found)
        assert not set(lost) & TRAINED_ON
    else:
        assert found == [(word, pytest.approx(float(p), abs=1e-4)) for _, word, p in pinned]
    histnorm.load(path).save(tmp_path / "again")
    assert list_answers(histnorm.load(tmp_path / "again"), text) == found
