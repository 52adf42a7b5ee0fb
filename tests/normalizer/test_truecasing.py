"""Modern text of one's own, and the capitals and names that it shows."""

import pytest

import histnorm
from histnorm.data import modern
from histnorm.data.lexicon import Lexicon
from histnorm.normalizer.truecasing import Truecaser

MODERN = "Da wie ist das Kraut und die Wurzel gut, und der Saft ist in Wien bei Maria.\n" * 12
OLD = "da ist Das kraut Und die wurzel Gut"
NEW = "da ist das Kraut und die Wurzel gut"


@pytest.fixture
def trained(tmp_path, monkeypatch):
    def train(old, new, **options):
        pairs = [list(zip(old.split(), new.split(), strict=True))] * 6
        return histnorm.train(pairs, modern=tmp_path / "modern.txt", estimate=False, **options)

    (tmp_path / "modern.txt").write_text(MODERN)
    monkeypatch.setenv("HISTNORM_CACHE", str(tmp_path / "cache"))
    return train


def test_modern_text_is_counted_once_and_again_if_that_was_damaged(trained, tmp_path, monkeypatch):
    counted = []
    count = modern.with_usage
    monkeypatch.setattr(modern, "with_usage", lambda *given: counted.append(1) or count(*given))
    assert [trained("vnd", "und").normalize("vvurzel") for _ in range(2)] == ["wurzel"] * 2
    assert len(counted) == 1
    next(tmp_path.glob("cache/lexicons/*")).write_text("damaged")
    assert trained("vnd", "und").normalize("vvurzel") == "wurzel" and len(counted) == 2


def test_pairs_that_modernize_capitals_turn_that_on(trained, tmp_path):
    text = "Und der saft ist Bei maria, Der wurzelsaft ist GUT. Die Maria Gut ist\nIn wien"
    modern = "Und der Saft ist bei Maria, der Wurzelsaft ist GUT. Die Maria Gut ist\nIn Wien"
    trained(OLD, NEW).save(tmp_path / "model")
    assert histnorm.load(tmp_path / "model").normalize(text) == modern
    assert trained(OLD, OLD, capitals=True).normalize(text) == modern
    for model in (trained(OLD, NEW, capitals=False), trained(OLD, OLD), trained(OLD, OLD.lower())):
        assert model.normalize(text) == text


def test_a_part_of_a_compound_keeps_its_case(trained):
    text = "da ist Gut-Kraut und gut-kraut"
    assert trained(OLD, NEW).normalize(f"{text}, Gut kraut") == f"{text}, gut Kraut"


def test_a_rare_adjective_gains_no_capital_from_the_noun_made_of_it(monkeypatch):
    forms = {word: word for word in ("betagt", "Betagte", "Sedisvakanz")}
    monkeypatch.setattr(
        modern, "read_full_forms", lambda language: forms if language == "de" else {}
    )
    capitals = Truecaser(modern.with_usage(Lexicon(), "de", [MODERN]))
    assert capitals.log_odds("betagte") == 0 and capitals.log_odds("sedisvakanz") > 5


def test_a_capital_is_chosen_in_context(trained, tmp_path):
    nouns = "Da ist die Pflege gut, und die Wurzel ist da, sagte ich.\n" * 150
    (tmp_path / "modern.txt").write_text(nouns + "Das ist gut, pflege ich zu sagen.\n" * 5)
    model = trained("da ist die pflege gut", "da ist die Pflege gut", capitals=True)
    assert model.normalize("ist die pflege gut, pflege ich") == "ist die Pflege gut, pflege ich"


def test_a_name_is_told_from_its_namesake_by_its_capital(trained):
    model = trained("ja wien ist gut", "ja wie ist gut")
    assert model.normalize("ja wien ist in Wien") == "ja wie ist in Wien"


def test_apostrophes_get_one_shape_only_if_the_pairs_give_them_one():
    for target, expected in (("l’une", "l’une d’un"), ("l'une", "l'une d’un")):
        model = histnorm.train([("l'vne", target), ("d’vn", "d’un")] * 10, system="lookup")
        assert model.normalize("l'vne d’vn") == expected
