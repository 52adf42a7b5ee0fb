"""Abbreviations, the user's own rules, and a language code as a model."""

import re
import unicodedata

import pytest

import histnorm
from histnorm import HistnormError
from histnorm.data import languages, lore, modern
from histnorm.data.abbreviations import Abbreviations
from histnorm.data.lore import Lore, Rule
from histnorm.data.rule_files import read_rules
from histnorm.normalizer.model import parts_of
from histnorm.normalizer.ready_made.language_models import list_languages
from tests.helpers.support import command
from tests.helpers.training import TRAIN


@pytest.fixture(scope="module", autouse=True)
def small_lexicons(tmp_path_factory):
    """The commonest words, and no download."""
    frequencies = languages.word_frequencies
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HISTNORM_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setattr(languages, "word_frequencies", lambda code, _=0: frequencies(code, 5e-6))
        patch.setattr(languages, "builtin_word_lists", lambda code: [])
        patch.setattr(languages, "builtin_texts", lambda code: [])
        patch.setattr(modern, "read_full_forms", lambda code: {})
        yield


@pytest.fixture(scope="module")
def english():
    return histnorm.train(TRAIN[:60], language="en", estimate=False)


@pytest.mark.parametrize("path", sorted(lore.FOLDER.glob("*/*.tsv")), ids=lambda p: p.name)
def test_a_table_has_rows_that_change_something_and_says_who_wrote_it(path):
    text = path.read_text("utf-8")
    rows = [line.split("\t") for line in text.splitlines() if line and line[0] != "#"]
    rules = [Rule.parse(old, new) for old, new in rows]
    assert len(set(rules)) == len(rules) and all(old != new for old, new in rules)
    assert "Model-written" in text and unicodedata.is_normalized("NFC", text)
    assert path.stem in (*list_languages(), "common")


@pytest.mark.parametrize(
    ("language", "word", "expansion"),
    [
        ("en", "y^e", "the"),
        ("en", "yᵉ", "the"),
        ("en", "yͤ", "the"),
        ("en", "w:^ch", "which"),
        ("fr", "cõmẽt", "comment"),
        ("fr", "cōmēt", "comment"),
        ("fr", "qͥ", "qui"),
        ("fr", "noꝰ", "nous"),
        ("es", "nr̃a", "nuestra"),
        ("la", "ꝯtra", "contra"),
        ("la", "eoꝝ", "eorum"),
        ("pt", "cõversão", "conversão"),
    ],
)
def test_a_sign_proposes_its_expansions(language, word, expansion):
    abbreviations = Abbreviations(Lore.of(language), "ãõ" if language == "pt" else "")
    assert abbreviations.has_sign(word) and expansion in abbreviations.expand(word)


def test_a_small_letter_over_a_vowel_is_no_abbreviation():
    assert not Abbreviations(Lore.of("de"), "").has_sign("uͤber")


def test_abbreviations_are_written_out_unless_they_are_to_be_kept(english):
    text = "They ꝓtect hȳ & y^e childrē w^th M^r Smith in the XV^th yeare"
    expanded = "They protect him and the children with M^r Smith in the XV^th year"
    assert english.normalize(text) == expanded
    assert english.normalize(text, keep_abbreviations=True) == text.replace("yeare", "year")
    reasons = [token.reason for token in english.tokens("ꝓtect M^r yeare")]
    assert reasons == ["abbreviation expanded", "abbreviation", "model"]


def test_raised_letters_that_nothing_explains_stay(english):
    assert english.normalize("the Zq^x of L^d") == "the Zq^x of L^d"


def test_the_users_pairs_win_over_a_sign(english):
    model = histnorm.train([("&", "&"), ("hȳ", "hymn")], base=english)
    assert model.normalize("hȳ & childrē") == "hymn & children"


def test_tei_tells_an_expansion_from_a_respelling(english, tmp_path):
    english.save(tmp_path / "model")
    body = "<text><body><p>childrē ꝓmyse</p></body></text>"
    (tmp_path / "a.xml").write_text(f'<TEI xmlns="http://www.tei-c.org/ns/1.0">{body}</TEI>')
    found = command("normalize", tmp_path / "model", tmp_path / "a.xml").out
    assert "<abbr>childrē</abbr><expan>children</expan>" in found
    assert "<orig>ꝓmyse</orig><reg>promise</reg>" in found


def test_private_use_ligatures_are_read_as_their_letters(english):
    assert english.normalize("a\ueec5 po\ueba7ble thi\U000f0000") == "act possible thi\U000f0000"


def test_a_mark_that_nothing_explains_is_not_dropped(english):
    assert english.normalize("thǿ hǒuse") == "thǿ hǒuse"


def test_a_tilde_of_the_modern_spelling_stays():
    assert histnorm.load("pt").normalize("não tẽpo irmã") == "não tempo irmã"


def test_a_language_code_is_a_model_that_is_built_once():
    first = command("normalize", "it", stdin=b"Egli haueua vna casa sopra la riua.")
    assert first.out == "Egli aveva una casa sopra la riva."
    (path,) = (histnorm.files.cache_folder() / "models").glob("it@*.histnorm")
    built = path.stat().st_mtime_ns
    assert histnorm.load("IT").normalize("vna") == "una" and path.stat().st_mtime_ns == built


def test_a_language_model_says_that_it_has_seen_no_labels(caplog):
    assert histnorm.load("ru").normalize("хлѣбъ и міръ") == "хлеб и мир"
    assert len(re.findall("no labels.*unmeasured", caplog.text)) == 1


def test_the_list_of_models_has_the_languages():
    listed = command("models").out.rpartition("A language code")[2].split()
    assert {"it", "la", "et", "ga", "ru", "no"} <= set(listed)


def test_a_lexicon_in_another_script_is_named():
    result = command("normalize", "sr", stdin="Ово је био стари град".encode())
    assert result.out == "Ово је био стари град"
    with pytest.raises(HistnormError, match="Latin script, but the text is in Cyrillic"):
        histnorm.train(language="sr", unlabelled="Ово је био стари град")


@pytest.mark.parametrize(
    "content",
    [
        "^zz\twh\ne$\t\n",
        "\ufeffMy rules\r\n\r\nOld;New\r\n^ZZ;^wh\r\ne$;$\r\n",
        "# a comment\n^zz,wh\n\ne$,\n",
    ],
)
def test_rules_are_read_as_people_type_them(content, tmp_path):
    (tmp_path / "rules.txt").write_bytes(content.encode())
    assert read_rules(tmp_path / "rules.txt") == (Rule.parse("^zz", "wh"), Rule.parse("e$", ""))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no rules"),
        ("a\tb\nc\n", ":2: expected old TAB new"),
        ("a\tb\n[aeiou]+\tx\n", ":2: a rule"),
        ("Rules,\na,b\n", ":1: this is no rule"),
    ],
)
def test_a_bad_rule_is_named_with_its_line(content, message, tmp_path):
    (tmp_path / "rules.tsv").write_text(content)
    with pytest.raises(HistnormError, match=message):
        read_rules(tmp_path / "rules.tsv")


def test_a_rule_proposes_and_the_lexicon_decides(english, tmp_path):
    english.save(tmp_path / "model")
    (tmp_path / "rules.tsv").write_text("^zz\twh\n")
    options = "normalize", tmp_path / "model", "--rules", tmp_path / "rules.tsv"
    assert command(*options, stdin=b"Zzen and zzat").out == "When and what"
    histnorm.train(base=english, rules=tmp_path / "rules.tsv").save(tmp_path / "kept")
    assert histnorm.load(tmp_path / "kept").normalize("zzich") == "which"


def test_another_text_may_mean_a_word_as_the_lore_reads_it():
    """In these letters, vp is a short form. In a print it is up."""
    letters = [[pair for pair in s if pair.target != "up"] for s in TRAIN[:400]]
    letters[::40] = [[("the", "the"), ("vp", "viceroy")]] * 8
    model = histnorm.train(list(filter(None, letters)), language="en", estimate=False)
    in_corpus = dict(parts_of(model).system.predict([["vp"]], 5)[0])
    (token,) = model.tokens("vp", alternatives=5)
    in_document = {token.normalized: token.confidence, **dict(token.alternatives)}
    odds = [found["up"] / found["viceroy"] for found in (in_corpus, in_document)]
    assert odds[1] > 1.5 * odds[0]
