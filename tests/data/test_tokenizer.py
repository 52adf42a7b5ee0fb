"""Where words start and end."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from histnorm.data.spelling import GAP, JOIN
from histnorm.data.tokenizer import BREAK, PLAIN, Tokenizer

PIECES = ["vn", "Ter", "ſ", "oͤ", "12", " ", "\n", "-", "⸗", "'", "(", ")", "[", "]", ".", "^", JOIN]


def words(text, tokenizer=PLAIN):
    return [word.text for word in tokenizer.words(text)]


@pytest.mark.parametrize(
    "text",
    [
        "vn-\nter",
        "vn⸗ \r\n  ter",
        "vn=\n=ter",
        "vn„\n„ter",
        "vn:\n:ter",
        "vn¬ ter",
        "vn|ter",
        "vn\u00adter",
        "vn[12v]ter",
        "vn-\n\n— 12 —\nter",
        "vn-\n   ter\n\fter",
        f"vn {JOIN} ter",
        f"vn={JOIN}=ter",
        f"vn:{JOIN}ter",
    ],
)
def test_a_broken_word_is_one_and_has_the_place_of_both_halves(text):
    assert PLAIN.words(text) == [(0, len(text), "vnter")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Wein-\nvnd Bier", ["Wein", "vnd", "Bier"]),
        ("Nord-\nSee", ["Nord", "See"]),
        ("12-\n14", ["12", "14"]),
        ("ſprach:\nder", ["ſprach", "der"]),
        ("to-day", ["to", "day"]),
        ("thun.Der", ["thun", "Der"]),
        ("thun[1] (Theil)vnd", ["thun", "1", "Theil", "vnd"]),
    ],
)
def test_neighbours_stay_apart(text, expected):
    assert words(text) == expected


@pytest.mark.parametrize(
    "word",
    [
        *("vn(d)", "[v]nd", "ver⟨ſt⟩and", "Kr●uter", "Kr⬚uter", f"Kr{GAP}uter", "Kr..uter"),
        *("y^e", "w.^th", "ſchoͤn", "i\ueada", "lou'd", "o’er", "'tis"),
        *("https://example.org/vnd?a=b", "vnd@example.org", "&amp;"),
    ],
)
def test_marks_inside_a_word_belong_to_it(word):
    assert words(f"der {word} iſt") == ["der", word, "iſt"]


def test_an_apostrophe_is_part_of_a_word_unless_it_quotes():
    assert words("'vnd thun' th' olde") == ["vnd", "thun", "th'", "olde"]
    assert words("l'ame dell'anima") == ["l'", "ame", "dell'", "anima"]
    assert words("l'ame", Tokenizer(elisions=False)) == ["l'ame"]


def test_a_known_token_is_found_however_it_is_typed():
    tokenizer = Tokenizer(["to-day", "aller hand", "&", "&c."])
    assert words("To‐day & Aller\nHand &c. to day", tokenizer) == [
        *("To‐day", "&", "Aller Hand", "&c.", "to", "day")
    ]
    assert words("aller\n\nhand", tokenizer) == ["aller", "hand"]


def test_only_the_given_stretch_is_read():
    assert PLAIN.words("vnd thun iſt", 2, 6) == [(2, 3, "d"), (4, 6, "th")]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_words_are_in_order_and_spell_what_stands_at_their_places(text):
    end = 0
    for word in PLAIN.words(text):
        assert end <= word.start < word.end
        assert BREAK.sub("", text[word.start : word.end]) == word.text
        end = word.end
