"""Models that a release wrote keep the answers that they gave then.

Each folder has words.tsv, a text in a made-up language with its right answers. Half of its words
were not trained on. SYSTEM.tsv has what that release made of them, with confidences.
"""

from pathlib import Path

import pytest

import histnorm

MODELS = sorted(Path(__file__).with_name("stored").glob("*/models/*.histnorm"))


def test_each_system_of_the_first_release_is_pinned():
    assert sum(path.parts[-3] == "1.0.0" for path in MODELS) == 8


@pytest.mark.parametrize("path", MODELS, ids=lambda path: f"{path.parts[-3]}-{path.stem}")
def test_a_stored_model_gives_its_pinned_answers(path):
    model, text = histnorm.load(path), histnorm.read_pairs(path.with_name("words.tsv"))
    found = [token for s in text for token in model.tokens(" ".join(word for word, _ in s))]
    pinned = [line.split("\t") for line in path.with_suffix(".tsv").read_text("utf-8").splitlines()]
    assert [[token.original, token.normalized] for token in found] == [row[:2] for row in pinned]
    assert [token.confidence for token in found] == pytest.approx(
        [float(row[2]) for row in pinned], abs=1e-4
    )
