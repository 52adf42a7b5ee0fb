"""What is no spelling, or no whole word, stays."""

import pytest

from histnorm import Candidate
from tests.helpers.documents import GERMAN, body, taught, through


@pytest.fixture(scope="module")
def eager():
    """Like a poor model, it respells every word that reaches it."""
    model = taught(f"{GERMAN}|vil>viel|di>die")
    model._system.rank_words = lambda words, _: [[Candidate(f"z{w}z", 0.9)] for w in words]
    return model


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("XV. M.D.LXX. iiij XIVe", "numeral"),
        ("vjs viijd iiijd xxti ixd vth xlli iiijor", "numeral"),
        ("Dr. Hr. St. Bd. fol. z. B. G. H. w^t", "abbreviation"),
        (
            "https://example.org/vnd/theil.html www.example.org/thun jar@example.org C:\\vnd\\das",
            "address",
        ),
        ("[sic] (sic!)", "editor's remark"),
        ("1648 4to 12mo", "number"),
        ("Kr●uter Wur…el Bl•tter vn[...]", "damaged"),
        ("λόγος Москва", "other script"),
    ],
)
def test_what_is_no_spelling_stays(eager, text, reason):
    assert eager.normalize(f"das\n\n{text}") == f"zdasz\n\n{text}"
    tokens = eager.tokens(text)
    assert tokens and {token.reason for token in tokens} == {reason}


def test_old_words_made_of_numeral_letters_are_words():
    assert taught("di>die|vil>viel").normalize("di vil DI") == "die viel DI"
    protection = taught("vnd>und")._word_forms.protection
    assert protection.by_shape("vijd", has_sign=False).admits("vijd", "vid")
    assert protection.by_shape("js", has_sign=False) is None


def test_half_a_word_is_not_made_a_whole_one(eager):
    assert eager.normalize("Kraut- das -kraut") == "Kraut- zdasz -kraut"
    assert eager.normalize("D Er das\nO Kraut") == "D Er zdasz\nO Zkrautz"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Thar. Das,\nEud. Das", "Thar. Das,\nEud. Das"),
        ("Thar: Das,\nEud : Das", "Thar: Das,\nEud : Das"),
        ("_Thar._ Das,\n[Eud.] Das.\n15 Eud. Das", "_Thar._ Das,\n[Eud.] Das.\n15 Eud. Das"),
        ("Clowne: Das Thar: das", "Clown: Das There: das"),
        ("Clowne. Das. Iulio. Das", "Clown. Das. Julio. Das"),
        ("Das Thar. Das Eud.", "Das There. Das End."),
        ("Harraulde. Das", "Herald. Das"),
    ],
)
def test_a_short_word_that_is_a_whole_sentence_is_not_made_another_word(text, expected):
    model = taught("thar>there|clowne>clown|das>das|und>und")
    guesses = {"thar": "there", "clowne": "clown", "eud": "end", "iulio": "julio"}
    guesses["harraulde"] = "herald"
    model._system.rank_words = lambda words, _: [[Candidate(guesses.get(w, w), 0.9)] for w in words]
    assert model.normalize(text) == expected


def test_a_speaker_without_a_full_stop_is_not_made_another_word():
    model = taught("thar>there|iulio>julio")
    model._system.rank_words = lambda words, _: [[Candidate("end", 0.9)] for _ in words]
    play = body("<sp><speaker>Eud</speaker><p>Eud</p></sp>")
    assert through(model, "a.xml", play, to="text").decode().split() == ["Eud", "End"]


def test_a_short_word_before_a_page_number_is_an_abbreviation(eager):
    assert eager.normalize("das Mus. p. 228") == "zdasz Mus. p. 228"


def test_a_letter_in_brackets_after_a_word_stays():
    model = taught("theila>teile|vnd>und|bey>bei")
    assert model.normalize("Theil(a) vn(d) be[y]") == "Theil(a) un(d) be[i]"
