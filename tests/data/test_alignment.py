"""Aligning characters and words."""

from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

from histnorm.data.alignment import align, label_characters
from histnorm.data.word_alignment import align_words

WORDS = st.text("abcſ", min_size=1, max_size=8)


@given(st.lists(st.tuples(WORDS, WORDS), min_size=1, max_size=6))
def test_alignments_are_optimal_and_spell_both_words(pairs):
    for (source, target), edits, labels in zip(
        pairs, align(pairs), label_characters(pairs), strict=True
    ):
        assert tuple(map("".join, zip(*edits, strict=True))) == (source, target)
        assert sum(a != b for a, b in edits) == Levenshtein.distance(source, target)
        assert ("".join(labels), len(labels)) == (target, len(source) + 1)


def test_sentences_are_aligned_with_splits_and_merges():
    pairs = align_words(
        "Il a long temps\u00a0eſté parceque l’vn & moy.",
        "Il a longtemps été parce que l’un et moi.",
    )
    assert [pair for pair in pairs if pair.source != pair.target] == [
        ("long temps", "longtemps"),
        ("eſté", "été"),
        ("parceque", "parce que"),
        ("l’vn", "l’un"),
        ("&", "et"),
        ("moy", "moi"),
    ]
