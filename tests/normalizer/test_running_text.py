"""What counts as a word."""

import pytest

import histnorm
from histnorm.normalizer.training.pairs import TrainingPairs
from tests.helpers.documents import GERMAN, taught


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("vn(d) [v]nd [vnd] (Theil)vnd thun[1]", "un(d) [u]nd [und] (Teil)und tun[1]"),
        ("vn\u200cter Theil¹", "un\u200cter Teil¹"),
        ("Artz=\nney vn=\r\nter", "Arz=\nnei un=\r\nter"),
        ("Kraut-\nvnd Weingarten", "Kraut-\nund Weingarten"),
        ("vn-\n\fter", "un-\n\fter"),
        ("vn-\n\n— 12 —\nter", "un-\n\n— 12 —\nter"),
        ("vn-\n        ter\n\fter iſt", "un-\n        ter\n\fter ist"),
        ('vn-\n"ter vn-\n« ter', 'un-\n"ter un-\n« ter'),
        ("vn-\n15 ter vn-    20\nter", "un-\n15 ter un-    20\nter"),
        ("iﬅ ERſtlich", "ist Erstlich"),
        ("'vnd thun' ‘vnd thun’", "'und tun' ‘und tun’"),
        ("Aller\nHand & gehts", "Allerhand\n und geht es"),
        ("Er ſoll thun. Theil.", "Er ſoll tun. Teil."),
    ],
)
def test_words_are_found_among_marks(text, expected):
    assert taught(f"{GERMAN}|ist>ist").normalize(text) == expected


@pytest.mark.parametrize(
    ("pairs", "text", "expected"),
    [
        ("lou'd>loved", "lou'd lou’d Louʼd", "loved loved Loved"),
        ("o'er>o'ver", "o'er o’er", "o'ver o’ver"),
        ("vne>une|auoit>avait", "l'vne n’auoit", "l'une n’avait"),
        ("'tis>it is|y^e>the|yͭ>that|to-day>today", "'Tis yͭ y^e to-day", "It is that the today"),
        ("th'>the", "th'end", "the end"),
        ("ꝛc.>usw.|&>und|ſo>so", "& ꝛc. ſo", "und usw. so"),
        ("içün>için|ışıḳ>ışık", "İçün İÇÜN IŞIḲ", "İçin İÇİN IŞIK"),
        ("ἡμέρα>ημέρα", "Ἡμέρα ἩΜΈΡΑ", "Ημέρα ΗΜΕΡΑ"),
        ("Dr.>Doktor|XV>fünfzehn", "Dr. XV", "Doktor FÜNFZEHN"),
    ],
)
def test_what_was_taught_holds_in_running_text(pairs, text, expected):
    assert taught(pairs).normalize(text) == expected


@pytest.mark.parametrize(
    ("exceptions", "text", "expected"),
    [
        ({"lou'd": "loved"}, "lou'd lou’d Louʼd", "loved loved Loved"),
        ({"vne": "une"}, "l'vne", "l'une"),
        ({"'tis": "it is", "y^e": "the", "yͭ": "that"}, "'Tis yͭ y^e", "It is that the"),
        ({"th'": "the", "to-day": "today"}, "th'end to-day", "the end today"),
        ({"ꝛc.": "usw.", "&": "und"}, "& ꝛc.", "und usw."),
    ],
)
def test_an_exception_is_found_in_running_text(exceptions, text, expected):
    assert taught("a>b").normalize(text, exceptions=exceptions) == expected


@pytest.mark.parametrize(
    ("pairs", "text", "expected"),
    [
        ("sayd>said|my selfe>myself", "ſayd my ſelfe SAYD ſAYD", "said myself SAID SAID"),
        ("worde>word|so>so|ꝛc.>etc.", "woꝛde woꝛꝺe ſo ꝛc. ꝛd", "word word so etc. ꝛd"),
        ("ſe>se|sa>za|sob>zob", "ſe sa ſa", "se za sa"),
    ],
)
def test_a_shape_that_was_never_taught_is_read_as_its_letter(pairs, text, expected):
    pairs = [pair.split(">") for pair in pairs.split("|")] * 5
    assert histnorm.train(pairs, estimate=False).normalize(text) == expected


@pytest.mark.parametrize(
    ("pairs", "learned"),
    [
        ("ſayd>said|woꝛde>word|ſo>so", "sayd worde so"),
        ("ſe>se|sa>za|woꝛde>word", "ſe sa worde"),  # two letters, as in Slovene
        ("ſayd>ſaid|ſo>ſo", "ſayd ſo"),
    ],
)
def test_a_recipe_or_base_learns_a_new_shape_only_if_the_pairs_set_it_apart(pairs, learned):
    training = TrainingPairs([pair.split(">") for pair in pairs.split("|")], "", known_shapes="")
    assert [source for source, _ in training.sentences[0]] == learned.split()


def test_an_exception_holds_for_each_shape_of_its_letters():
    exceptions = {"sonne": "son", "it selfe": "itself"}
    assert taught("a>b").normalize("ſonne it ſelfe", exceptions=exceptions) == "son itself"


def test_a_new_hyphen_at_a_lines_end_is_not_doubled():
    assert taught("luymesme>lui-même").normalize("luy-\nmesme") == "lui-\nmême"


def test_a_new_apostrophe_is_not_doubled():
    assert taught("tis>'tis").normalize("‘tis, tis") == "‘tis, 'tis"


def test_braces_around_raised_letters_go_with_the_caret():
    word_forms = taught("vnd>und")._word_forms
    assert word_forms.write("w^{ch}", "which") == "which"
    assert word_forms.protection.by_shape("M^{r}", has_sign=True).reason == "abbreviation"
