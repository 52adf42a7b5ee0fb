"""Lists of modern words."""

import pytest

from histnorm.data import languages
from histnorm.data.word_lists import COUNT_SCALE, read_word_list
from tests.helpers.documents import source


def test_no_row_of_a_lexicon_vanishes_without_a_word(caplog):
    rows = "king\t125,000\nthing\t4e-05\nmay\tVERB\nlyre\t\nof course\t3\n"
    counts = {w: n / COUNT_SCALE for w, n in read_word_list(source("w.tsv", rows)).items()}
    assert counts == {"king": 125_000, "thing": 4e-05, "may": 0, "lyre": 0}
    assert "w.tsv:5: left out of the lexicon" in caplog.text


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("und\tNaN\ntun\t1.200\nder\t80\n", {"und": 0, "tun": 1200, "der": 80}),
        ("und\t2.500\ntun\t1.250\n", {"und": 2.5, "tun": 1.25}),
    ],
)
def test_a_lexicons_counts_are_read_as_the_whole_list_suggests(rows, expected):
    counts = read_word_list(source("w.tsv", rows))
    assert {word: count / COUNT_SCALE for word, count in counts.items()} == expected


def test_the_lexicon_gives_sharp_s_its_frequency_back(tmp_path, monkeypatch):
    monkeypatch.setattr(languages, "word_frequencies", lambda *_: {"gross": 0.5, "dass": 0.2})
    (tmp_path / "list").write_text("Groß\ndass\n§3\n", encoding="utf-8")
    lexicon = languages.build_lexicon("de", [tmp_path / "list"])
    assert dict(zip(lexicon.words, lexicon.frequencies, strict=True)) == pytest.approx(
        {"dass": 0.2, "gross": 0.01, "groß": 0.5}
    )
    assert lexicon.word_list() == ["dass", "groß"]


@pytest.mark.parametrize(
    "rows",
    [
        "pos,word,count\nNOUN,king,7\n",
        "original,normalized,frequency\nkynge,king,7\n",
        "lemma,source,count\nking,OED,7\n",
        "word length,word,freq_rank,freq_norm\n4,king,1,7\n",
        "word,rank,count\nking,1,7\n",
        "rank,word,per million\n1,king,7\n",
    ],
)
def test_a_header_says_which_columns_hold_the_word_and_its_count(rows):
    assert read_word_list(source("w.csv", rows)) == {"king": 7 * COUNT_SCALE}


@pytest.mark.parametrize("rows", ["king, queen, knave\n", "may\tVERB\nking\tqueen\n"])
def test_further_words_in_a_row_are_not_lost_in_silence(rows, caplog):
    assert "queen" not in read_word_list(source("w.txt", rows))
    assert "only the first word of each row goes into the lexicon, and not 'queen'" in caplog.text


def test_tags_and_counts_are_no_further_words(caplog):
    assert set(read_word_list(source("w.tsv", "may\tVERB\t3\nking\tNOUN\tNaN\n"))) == {
        "may",
        "king",
    }
    assert not caplog.text
