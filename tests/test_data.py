import hashlib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

from histnorm import HistnormError
from histnorm.benchmark.catalog import Catalog
from histnorm.benchmark.corpus import read_corpus
from histnorm.data import languages
from histnorm.data.alignment import align, label_characters
from histnorm.data.auxiliary import read_auxiliary
from histnorm.data.demo import synthetic_sentences
from histnorm.data.downloads import HOST, DataFile
from histnorm.data.pairs import Pair, chunk_starts, tokens, window
from histnorm.data.preprocessing import preprocess
from histnorm.data.word_alignment import align_words
from histnorm.files import write_atomically
from tests.helpers.support import ROOT

WORDS = st.text("abcſ", min_size=1, max_size=8)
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


def test_the_demo_is_seeded_and_lookup_does_not_solve_it():
    assert synthetic_sentences("dev") == synthetic_sentences("dev")
    table, dev = dict(tokens(synthetic_sentences("train"))), tokens(synthetic_sentences("dev"))
    assert sum(table.get(source, source) == target for source, target in dev) < 0.9 * len(dev)


def test_a_download_is_checked_and_then_cached(server, monkeypatch):
    folder, url = server
    monkeypatch.setenv("HISTNORM_MIRROR", url)
    file = DataFile(f"{HOST}pairs.txt", hashlib.sha256(b"a\tb").hexdigest())
    with pytest.raises(HistnormError, match=r"pairs.txt: download failed \(HTTP 404\)"):
        file.fetch()
    (folder / "pairs.txt").write_bytes(b"a\t")
    for source in (url, str(folder)):
        monkeypatch.setenv("HISTNORM_MIRROR", source)
        with pytest.raises(HistnormError, match=r"pairs.txt: wrong checksum"):
            file.fetch()
    monkeypatch.setenv("HISTNORM_MIRROR", url)
    (folder / "pairs.txt").write_bytes(b"a\tb")
    file.fetch().write_bytes(b"damaged in the cache")
    file.fetch()
    (folder / "pairs.txt").unlink()
    assert file.fetch().read_bytes() == b"a\tb"


def test_an_interrupted_write_leaves_the_old_file(tmp_path):
    (tmp_path / "out").write_text("old")
    with pytest.raises(KeyboardInterrupt), write_atomically(tmp_path / "out") as scratch:
        scratch.write_text("half")
        raise KeyboardInterrupt
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_auxiliary_files(tmp_path):
    (tmp_path / "lemmas").write_text("\nčas\tčása\tN;GEN\nbiti\tsem bil\tV\n", encoding="utf-8")
    assert read_auxiliary("lemmatization", "sl", [tmp_path / "lemmas"]) == [("časa", "čas")]
    (tmp_path / "g2p").write_text("Zahn\tt͡s aː n\nkaputt\n", encoding="utf-8")
    with pytest.raises(HistnormError, match="g2p:2: expected two columns"):
        read_auxiliary("g2p", "de", [tmp_path / "g2p"])


def test_the_lexicon_gives_sharp_s_its_frequency_back(tmp_path, monkeypatch):
    monkeypatch.setattr(languages, "word_frequencies", lambda *_: {"gross": 0.5, "dass": 0.2})
    (tmp_path / "list").write_text("Groß\ndass\n§3\n", encoding="utf-8")
    lexicon = languages.build_lexicon("de", [tmp_path / "list"])
    assert dict(zip(lexicon.words, lexicon.frequencies, strict=True)) == pytest.approx(
        {"dass": 0.2, "gross": 0.01, "groß": 0.5}
    )
    assert lexicon.word_list() == ["dass", "groß"]
