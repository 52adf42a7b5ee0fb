import numpy as np
import pytest

from histnorm.evaluation.metrics import calibration, score


def test_metrics():
    scores = score(
        ["vnd", "in", "jn", "a"],
        ["und", "in", "ihn", "a"],
        ["und", "in", "in", "xyz"],
        np.array([1, 0, 1, 0], bool),
    )
    assert {name: (s["tokens"], s["correct"]) for name, s in scores.items()} == dict.fromkeys(
        scores, (2, 1)
    ) | {"all": (4, 2)}
    assert scores["all"]["cer"] == pytest.approx((1 / 3 + 3) / 4)
    assert (scores["known"]["cer"], scores["identity"]["cer"]) == pytest.approx((1 / 6, 1.5))
    measured = calibration(np.array([1.0, 0.9, 0.25, 0.25]), np.array([1, 0, 1, 0], bool))
    assert list(measured.values()) == pytest.approx([(0.9 + 0.5) / 4, 0.5, 0.5])
