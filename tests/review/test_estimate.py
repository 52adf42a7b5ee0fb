"""The estimate of how many unchecked words are right."""

import numpy as np
import pytest

from histnorm.review.annotations import Observation
from histnorm.review.estimate import estimate_rest

CONFIDENCES = np.random.default_rng(0).beta(8, 1, 2000)


def spot_checks(accuracy, count, at_random=True):
    agreed = np.random.default_rng(1).random(count) < accuracy
    return [
        Observation(c, float(a), 1, at_random) for c, a in zip(CONFIDENCES, agreed, strict=False)
    ]


@pytest.mark.parametrize("accuracy", [0.6, 0.8, 0.93])
def test_spot_checks_lead_it_to_the_truth_and_narrow_its_interval(accuracy):
    before = estimate_rest(CONFIDENCES, [])
    after = estimate_rest(CONFIDENCES, spot_checks(accuracy, 1500))
    assert after.accuracy == pytest.approx(accuracy, abs=0.03)
    assert after.low < after.accuracy < after.high < after.low + before.high - before.low


def test_untested_confidence_is_not_believed_in_full():
    assert 0.75 < estimate_rest(CONFIDENCES, []).accuracy < CONFIDENCES.mean() - 0.01


def test_the_queues_words_count_less_than_random_ones():
    chosen = estimate_rest(CONFIDENCES, spot_checks(0.3, 50, at_random=False))
    drawn = estimate_rest(CONFIDENCES, spot_checks(0.3, 50, at_random=True))
    assert drawn.accuracy < chosen.accuracy < estimate_rest(CONFIDENCES, []).accuracy


@pytest.mark.parametrize("confidence", [0.0, 1.0])
def test_certainty_that_is_always_wrong_still_gives_a_share(confidence):
    observations = [Observation(confidence, 1 - confidence, 1, True)] * 3000
    found = estimate_rest(np.full(5, confidence), observations)
    assert 0 < found.low < found.high < 1
    assert abs(found.accuracy - (1 - confidence)) < 0.3
