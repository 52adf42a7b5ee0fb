"""Which spellings count as the same."""

import pytest

from histnorm.data.string_folding import (
    fold_case,
    fold_for_lookup,
    fold_for_system,
    strip_accents,
    unify_letter_shapes,
)


@pytest.mark.parametrize(
    ("fold", "expected"),
    [
        (fold_case, "l’aﬀaire¬ſchön"),
        (fold_for_system, "l'affaire¬ſchön"),
        (fold_for_lookup, "l'affaire-ſchön"),
        (strip_accents, "L’Affaire¬schon"),
    ],
)
def test_each_way_to_fold(fold, expected):
    assert fold("L’Aﬀaire¬ſcho\u0308n") == expected


def test_a_shape_stays_where_it_is_a_letter_or_a_sign():
    assert unify_letter_shapes("ſoꝛt ꝛc. kız", known="ı") == "sort ꝛc. kız"
