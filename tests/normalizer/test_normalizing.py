import json
import logging
import unicodedata
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

import histnorm
from histnorm import HistnormError
from histnorm.systems.storage import MODEL_FORMAT
from tests.helpers.support import PAIRS


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Vnd VND vnd JEner Jener", "Und UND und Jener Jener"),
        ("  Biſchoͤfe,\tvnten!\r\n\r\n„drey“", "  Bischöfe,\tunten!\r\n\r\n„drei“"),
        ("1648 ¾ … λόγος vnd Москва 4to", "1648 ¾ … λόγος und Москва 4to"),
        (
            "vn-\nter vn⸗\r\nſer vn¬\n  ter vn\u00adter",
            "un-\nter un⸗\r\nser un¬\n  ter un\u00adter",
        ),
        ("Haus-\nTheil THE-\nIL", "Haus-\nTeil TE-\nIL"),
        ("Gehts? zurecht wieß", "Geht es? zurechtwies"),
        ("", ""),
    ],
)
def test_running_text(model, text, expected):
    assert model.normalize(text) == expected


def test_tokens_have_offsets_and_alternatives(model):
    text = "„Vnd“ vn-\nter 12"
    found = model.tokens(text, alternatives=2)
    assert [(t.original, t.normalized, t.start, t.end) for t in found] == [
        ("Vnd", "Und", 1, 4),
        ("vn-\nter", "unter", 6, 13),
        ("12", "12", 14, 16),
    ]
    assert len(found[0].alternatives) == 2 and found[0].confidence > found[0].alternatives[0][1]


@given(
    st.text(st.sampled_from("vndöÖſ ́ͤ-\n.1λ\0\x02'’ßİ") | st.characters(codec="utf-8"), max_size=30)
)
def test_any_text_keeps_what_is_between_its_words(model, text):
    found = model.tokens(text)
    output = model.normalize(text)
    end = 0
    for token in found:
        assert token.original == text[token.start : token.end] and token.normalized
        assert text[end : token.start] in output
        end = token.end
    assert output.endswith(text[end:]) and output.count("\n") == text.count("\n")


def test_composed_and_decomposed_give_the_same_answer(model):
    text = "Schön Biſchöfe könig vndé"
    assert model.normalize(unicodedata.normalize("NFD", text)) == model.normalize(text)


def test_unseen_characters_stay_and_are_reported(model, caplog):
    assert model.normalize_words(["vnǯd", "theilŋ"]) in (["unǯd", "teilŋ"], ["vnǯd", "teilŋ"])
    assert "U+01EF" in caplog.text


def test_a_long_token_passes_with_a_warning_and_a_long_line_is_whole(model, caplog):
    with caplog.at_level(logging.WARNING):
        assert model.normalize("vnd " * 25_000 + "vnd" * 30) == "und " * 25_000 + "vnd" * 30
    assert "longer than 64 characters" in caplog.text


def test_threshold_and_exceptions(model):
    assert model.normalize("vnd vnten", threshold=1) == "vnd vnten"
    exceptions = {"vnd": "sowie", "theil": "theil", "12": "zwölf", "bey der": "beider"}
    assert (
        model.normalize("Vnd Theil 12 bey der", threshold=1, exceptions=exceptions)
        == "Sowie Theil zwölf beider"
    )
    assert model.normalize_words(["(Vnd),", "vns."], exceptions=exceptions) == ["(Sowie),", "uns."]


def test_the_estimate_is_from_held_out_pairs():
    unrelated = [(f"{a}{b}x", f"{b}{a}{a}") for a in "abcdef" for b in "ghijk"]
    assert histnorm.train(unrelated, system="lookup").estimate == {
        "tokens": 30,
        "accuracy": 0,
        "lookup": 0,
        "unchanged": 0,
    }
    assert histnorm.train(PAIRS[:3]).estimate is None


def test_an_unreachable_word_list_leaves_wordfreq(tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("HISTNORM_MIRROR", str(tmp_path))
    assert histnorm.train([("ſe", "se")], language="sl").normalize("beſeda") == "beseda"
    assert "trained without the word lists" in caplog.text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "needs word pairs"),
        ({"pairs": PAIRS, "system": "norma"}, "unknown system 'norma'"),
        ({"pairs": PAIRS, "language": "german"}, "no built-in lexicon"),
        ({"pairs": "pairs.tsv"}, "read a file with read_pairs"),
        ({"pairs": PAIRS, "system": "lookup", "unlabelled": "vnd"}, "cannot learn from unlabelled"),
    ],
)
def test_bad_training_arguments(arguments, message):
    with pytest.raises(HistnormError, match=message):
        histnorm.train(**arguments)


def test_damaged_and_newer_models(model_file, tmp_path):
    content = model_file.read_bytes()
    path = tmp_path / "model"
    for damaged in (b"", content[:-50], content[:200] + b"xxxx" + content[204:]):
        path.write_bytes(damaged)
        with pytest.raises(HistnormError, match="damaged, or not a histnorm model"):
            histnorm.load(path)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("model.json", json.dumps({"format": MODEL_FORMAT + 1, "histnorm": "9.0"}))
    with pytest.raises(HistnormError, match="upgrade histnorm"):
        histnorm.load(path)


def test_the_public_names_exist():
    assert all(hasattr(histnorm, name) for name in histnorm.__all__)
