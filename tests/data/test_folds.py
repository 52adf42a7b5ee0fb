import pytest

from histnorm.data.folds import cut_folds, split_at_fold


@pytest.mark.parametrize("total", [1, 4, 100, 2501, 24_000, 300_000])
def test_held_out_stretches_lie_apart_and_are_enough(total):
    folds = cut_folds(total, enough=10_000, longest_stretch=500)
    held_out = [token for fold in folds for stretch in fold for token in stretch]
    assert len(set(held_out)) == len(held_out) >= min(total, 9500)
    assert max(held_out) < total


def test_stretches_are_dealt_out_in_turn_until_enough_is_held_out():
    assert cut_folds(100, enough=40, longest_stretch=10) == [
        [range(10), range(50, 60)],
        [range(10, 20), range(60, 70)],
    ]
    assert cut_folds(1000, enough=40, longest_stretch=40) == [[range(40)]]
    assert cut_folds(0, enough=40, longest_stretch=40) == []


def test_no_sentence_reaches_across_a_stretch():
    held_out, rest = split_at_fold([list("abcd"), list("efg")], [range(1, 2), range(3, 5)])
    assert held_out == [["b"], ["d"], ["e"]]
    assert rest == [["a"], ["c"], ["f", "g"]]
