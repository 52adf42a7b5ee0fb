"""The benchmark's data, and how it is prepared."""

from pathlib import Path

import pytest

from histnorm import HistnormError
from histnorm.benchmark.catalog import Catalog
from histnorm.benchmark.corpus import read_corpus
from histnorm.data.auxiliary import read_auxiliary
from histnorm.data.demo import synthetic_sentences
from histnorm.data.pairs import Pair, chunk_starts, tokens, window
from histnorm.data.preprocessing import preprocess
from tests.helpers.support import ROOT

DEV_SETS = {
    "de_a": (45996, 30.16),
    "de_r": (9712, 43.59),
    "es": (11650, 72.29),
    "hu": (16707, 17.81),
    "is": (6109, 47.77),
    "pt": (26749, 65.18),
    "sl_b": (5841, 39.84),
    "sl_g": (20879, 85.58),
    "sv": (2245, 59.24),
}


@pytest.mark.parametrize("name", DEV_SETS)
def test_dev_sets_are_the_papers(mirror, monkeypatch, name):
    monkeypatch.chdir(ROOT)
    dataset = Catalog(Path("results")).datasets[name]
    pairs = tokens(read_corpus(dataset, "dev").sentences)
    assert len(pairs) == DEV_SETS[name][0]
    assert 100 * sum(s == t for s, t in pairs) / len(pairs) == pytest.approx(
        DEV_SETS[name][1], abs=0.02
    )


def test_preprocessing():
    rows = [
        ("Vnd", "Und"),
        (".", "."),
        ("&", "et"),
        ("1648", "1648"),
        ("2", "zwei"),
        ("a\u0308", "Ä"),
    ]
    expected = [("vnd", "und"), None, None, ("0000", "0000"), ("2", "zwei"), ("ä", "ä")]
    assert [preprocess(Pair(*row)) for row in rows] == expected


def test_chunks_lie_end_to_end_or_overlap_evenly():
    assert chunk_starts(5000, 100) == list(range(0, 1000, 100))
    assert chunk_starts(190, 100) == list(range(0, 100, 10))
    assert chunk_starts(100, 100) == [0]
    assert chunk_starts(99, 100) == []
    assert window([[1, 2], [3, 4, 5], [6]], 1, 4) == [[2], [3, 4]]


def test_the_demo_is_seeded_and_lookup_does_not_solve_it():
    assert synthetic_sentences("dev") == synthetic_sentences("dev")
    table = dict(tokens(synthetic_sentences("train")))
    dev = tokens(synthetic_sentences("dev"))
    assert sum(table.get(source, source) == target for source, target in dev) < 0.9 * len(dev)


def test_auxiliary_files(tmp_path):
    (tmp_path / "lemmas").write_text("\nčas\tčása\tN;GEN\nbiti\tsem bil\tV\n", encoding="utf-8")
    assert read_auxiliary("lemmatization", "sl", [tmp_path / "lemmas"]) == [("časa", "čas")]
    (tmp_path / "g2p").write_text("Zahn\tt͡s aː n\nkaputt\n", encoding="utf-8")
    with pytest.raises(HistnormError, match="g2p:2: expected two columns"):
        read_auxiliary("g2p", "de", [tmp_path / "g2p"])
