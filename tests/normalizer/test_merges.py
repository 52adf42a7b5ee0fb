"""Whether some words are one is decided in the lattice, with everything else."""

import pytest

import histnorm
from histnorm.formats.passages import PRINTED_LINE_END, Passage, Segment
from histnorm.normalizer.deciding import Policy
from histnorm.normalizer.model import decide

MODERN = (
    "We came here today and we go from day to day.\n" * 9
    + "It is today that I go myself.\nHe is here today.\nWe saw the garden and the men.\n" * 60
)
PAIRS = [
    [("we", "we"), ("came", "came"), ("to day", "today"), ("and", "and"), ("goe", "go")],
    [("i", "i"), ("goe", "go"), ("my selfe", "myself"), ("to", "to"), ("the", "the")],
]


@pytest.fixture(scope="module")
def merging(tmp_path_factory):
    path = tmp_path_factory.mktemp("modern") / "modern.txt"
    path.write_text(MODERN)
    return histnorm.train(PAIRS * 3, modern=path, estimate=False)


def test_a_phrase_is_merged_unless_its_neighbours_speak_against_it(merging):
    assert (
        merging.normalize("He is here to day. I goe my\nselfe.")
        == "He is here today. I go myself.\n"
    )
    assert merging.normalize("we goe from day to day") == "we go from day to day"


def test_a_merge_has_a_confidence_that_the_threshold_applies_to(merging):
    (token,) = merging.tokens("my selfe")
    assert 0.7 < token.confidence < 1 and merging.normalize("my selfe", threshold=1) == "my selfe"


def test_a_word_broken_without_a_hyphen_is_joined_and_two_words_are_not(merging):
    lines = Segment("we saw the gar"), PRINTED_LINE_END, Segment("den and the"), PRINTED_LINE_END
    ((_, decisions),) = decide(merging, [Passage([*lines, Segment("men")])], Policy())
    assert [d.normalized for d in decisions] == "we saw the garden and the men".split()


def test_the_estimate_counts_what_protection_and_merging_do():
    pairs = [[("vnd", "und"), ("zu", "zu"), ("dem", "dem"), (f"{n}te", f"{n}.")] for n in range(50)]
    estimate = histnorm.train(pairs, system="lookup").estimate
    assert estimate == {"tokens": 200, "accuracy": 0.75, "lookup": 0.75, "unchanged": 0.5}


def test_one_pair_each_teaches_a_split_and_a_merge():
    pairs = [("gehts", "geht es"), ("vnd", "und"), ("er", "er"), ("aller Hand", "allerhand")]
    model = histnorm.train(pairs, estimate=False)
    assert model.normalize("er vnd aller Hand gehts") == "er und allerhand geht es"
