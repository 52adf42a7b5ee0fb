import numpy as np
import pytest

from histnorm.evaluation.significance import compare, holm


def test_one_frequent_word_convinces_mcnemar_but_not_the_bootstrap():
    types = np.array([0] * 50 + list(range(1, 451)))
    worse = (types != 0)[None, None]
    all_right = np.ones((1, 1, 500), bool)
    result = compare(all_right, worse, types)
    assert result.difference == 10 and result.p_mcnemar < 1e-10 and result.p > 0.1
    assert compare(all_right, worse, np.arange(500)).p < 1e-10
    assert compare(all_right, all_right, types) == (0, 0, 0, 1, 1)


def test_the_bootstrap_counts_the_spread_over_seeds():
    half = np.arange(1000) < 500
    first = np.array([[np.ones(1000, bool), half, np.arange(1000) < 300]])
    assert compare(first, np.array([[half] * 3]), np.arange(1000)).low < 0


def test_holm():
    assert holm(np.array([0.04, 0.01, 0.03, 0.5])) == pytest.approx([0.09, 0.04, 0.09, 0.5])
