"""Modern running text as a resource, and the corpora beyond the papers'."""

from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from histnorm import HistnormError
from histnorm.benchmark.catalog import Catalog
from histnorm.benchmark.config import load_options
from histnorm.benchmark.corpus import read_corpus
from histnorm.benchmark.plan import Plan
from histnorm.data import modern
from histnorm.data.bigrams import hash_words
from histnorm.data.corpora import read_earlyprint, read_orthcorr
from histnorm.data.latin import choose_spellings
from histnorm.data.lexicon import Lexicon
from histnorm.data.pairs import Pair, sources, tokens
from histnorm.data.parquet import load_lexicon, save_lexicon
from histnorm.fst.automata import encode, starts_of, trie
from histnorm.fst.compounds import word_parts
from histnorm.systems.base import TrainingData
from histnorm.systems.storage import load_system, save_system
from tests.helpers.support import ROOT
from tests.helpers.training import LEXICON, TRAIN, best, fitted

TEXT = (
    "We sell the house, and then we sail the ship.\nThe ship will sail to London.\n"
    "They want to sell a house.\nIt was a wide sea.\n"
)
FORMS = {
    "xx": {"ships": "ship", "ship": "ship", "Dover": "Dover", "yawl": "yawl", "yawls": "yawl"},
}
LATIN = ["herba haec calida est et sicca unde dolorem tollit the a"]


@pytest.fixture
def counted(monkeypatch):
    def count(lexicon):
        return modern.with_usage(
            lexicon, "xx", modern.paragraphs_of(TEXT.splitlines() * 40, ""), LATIN
        )

    monkeypatch.setattr(modern, "read_full_forms", FORMS.get)
    return count


def test_text_and_dictionary_add_words_and_their_usage(counted, tmp_path):
    save_lexicon(tmp_path / "lexicon", counted(Lexicon.build({"house": 0.5}, ["harbour"])))
    lexicon = load_lexicon(tmp_path / "lexicon")
    words = lexicon.find(["house", "harbour", "ships", "london", "dover", "yawl", "the"])
    assert lexicon.find(["yawls"]) == -1 and lexicon.word_list() == ["harbour"]
    assert lexicon.frequencies[words].tolist() == [0.5, 0, 0, 0, 0, 0, 0]
    assert lexicon.usage.counts[words].tolist() == [80, 0, 0, 40, 0, 0, 120]
    assert lexicon.usage.lemma_frequencies[words[2]] == pytest.approx(2 / 27)
    np.testing.assert_equal(lexicon.usage.capitals[words], [0, np.nan, 0, 1, 1, 0, 0])
    neighbours = hash_words(["house", "and", "london", "they"]), np.array([0, 2]), np.array([1, 3])
    across_a_comma, across_lines = lexicon.usage.bigrams.pmi(*neighbours)["words"]
    assert across_a_comma > 0 >= across_lines


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("wrapped.txt", "\ufeffOne hy\xadphen’s\r\nend.”\r\nTwo\r\n\r\n"),
        (
            "novel.XML",
            '<TEI xmlns="x"><teiHeader><p>No</p></teiHeader><text><body><p>One hy<pb/>phen\'s'
            "<note>No</note>\n end.”</p><p><hi>Two</hi></p></body></text></TEI>",
        ),
    ],
)
def test_paragraphs_are_found(name, content, tmp_path):
    (tmp_path / name).write_bytes(content.encode())
    assert list(modern.read_paragraphs([tmp_path / name])) == ["One hyphen's end.”", "Two"]


@pytest.mark.parametrize(("name", "message"), [("a.txt", "no words"), ("a.xml", "well-formed")])
def test_a_file_without_text_is_refused(name, message, tmp_path):
    (tmp_path / name).write_text("12 34\n")
    with pytest.raises(HistnormError, match=f"{name}.*{message}"):
        list(modern.read_paragraphs([tmp_path / name]))


def test_modern_text_chooses_between_words_that_training_never_had(counted, tmp_path):
    system = fitted("channel", TrainingData(TRAIN[:30]), counted(Lexicon()))
    sentences = [
        ["we", "want", "to", "seil", "a", "house"],
        ["ship", "will", "seil", "to", "london"],
    ]
    first, second = (dict(system.predict([s], 5)[s.index("seil")]) for s in sentences)
    assert first["sell"] > 5 * first["sail"] and second["sail"] > 5 * second["sell"]
    save_system(tmp_path / "model", "channel", system, {}, with_lexicon=True)
    assert load_system(tmp_path / "model")[1].predict(sentences, 3) == system.predict(sentences, 3)


def test_a_compound_that_has_closed_is_no_evidence_for_two_words(monkeypatch):
    monkeypatch.setattr(modern, "read_full_forms", lambda language: {"today": "today"})
    words = Lexicon.build({"to": 0.02, "day": 1e-3, "today": 3e-4})
    text = ["not to-day but from day to day in the drawing-room"] * 2
    bigrams = modern.with_usage(words, "xx", text).usage.bigrams

    def find(*columns):
        return bigrams.find_phrases(*map(hash_words, columns))

    assert find(["not", "to", "drawing"], ["today", "day", "room"]).tolist() == [2, 2, 2]
    assert find(["day", "not"], ["to", "to"], ["day", "day"]).tolist() == [2, 0]


def test_latin_gets_one_spelling():
    counts = Counter({"ciuitas": 9, "civitas": 1, "vt": 5, "ut": 2, "iam": 3, "jam": 4, "uua": 1})
    spellings = choose_spellings(counts)
    assert [spellings[word] for word in ("ciuitas", "vt", "jam")] == ["civitas", "ut", "iam"]


def test_a_run_of_latin_stays_and_the_words_around_it_do_not(counted):
    system = fitted("channel", TrainingData(TRAIN[:30]), counted(LEXICON))
    sentence = "vnder the herba haec calida eſt et ſicca vnde dolorem tollit vpon a".split()
    expected = "under the herba haec calida est et sicca vnde dolorem tollit upon a".split()
    in_a_run = system.predict([sentence])
    alone = system.predict([[word] for word in sentence])
    assert [ranking[0].word for ranking in in_a_run] == expected
    assert min(r[0].confidence for r in in_a_run[3:10]) > 0.9 > 0.7 > min(r[0][1] for r in alone)


def test_words_that_the_pairs_always_change_are_not_latin(counted):
    taught = [Pair("herba", "herb"), Pair("calida", "called"), Pair("sicca", "sick")]
    system = fitted("channel", TrainingData(TRAIN[:30] + [taught] * 3), counted(LEXICON))
    assert best(system, sources([taught * 2])) == ["herb", "called", "sick"] * 2


def test_compounds_and_stems_are_found():
    words = trie(["boot", "haus", "hausb", "oot"], np.array([1.0, 2.0, 4.0, 8.0]))
    symbols = encode(["hausboot", "hause", "haus"])
    assert word_parts(words, symbols, starts_of(symbols)).tolist() == [
        [3, 5],
        [np.inf, 4],
        [np.inf, 0],
    ]


def test_the_workflow_prepares_modern_text_and_names_runs_by_it(workspace, monkeypatch):
    def runs():
        plan = workspace.plan("datasets=one", "sizes=30", "systems=[rules,channel]")
        return plan, {
            (job.run.system, job.run.variant): job.run for job in plan.specs_of("comparison")
        }

    monkeypatch.setattr(modern, "read_full_forms", lambda language: {})
    before = runs()[1]
    workspace.write("modern.txt", TEXT)
    workspace.add_dataset(one=workspace.datasets["one"] | {"modern": "modern.txt"})
    plan, after = runs()
    assert (
        load_lexicon(plan.catalog.ensure_prepared(after["channel", ""].lexicon)).usage.counts.sum()
        == 27
    )
    assert [key for key in before if before[key].id == after[key].id] == [
        ("rules", ""),
        ("channel", "no modern text"),
        ("channel", "no frequencies or text"),
    ]
    workspace.write("modern.txt", TEXT * 2)
    assert runs()[1]["channel", ""].id != after["channel", ""].id


def test_only_the_comparison_has_the_supplementary_datasets(monkeypatch):
    monkeypatch.chdir(ROOT)
    plan = Plan(load_options(["sizes=1000", "chunks=0"]))
    further = {"fr", "en_plays", "de_dta"}
    for target in ("auxiliary", "curves", "zero_shot", "comparison"):
        files = {name.split("/")[1] for job in plan.specs_of(target) for name in job.inputs()}
        assert files & further == (further if target == "comparison" else set())


def test_earlyprint_pairs(tmp_path):
    (tmp_path / "play.xml").write_text(
        '<TEI xmlns="http://www.tei-c.org/ns/1.0"><text><w reg="here" join="right">heere</w>'
        '<w join="left">\'s</w><w orig="x">a</w><pc unit="sentence">.</pc>'
        '<w reg="Love">Lo<hi>ue</hi></w></text></TEI>'
    )
    expected = [[("heere's", "here's"), ("a", "a")], [("Loue", "Love")]]
    assert read_earlyprint(tmp_path / "play.xml") == expected


def test_orthcorr_pairs(tmp_path):
    path = tmp_path / "text"
    head = "# global.columns = ID FORM X OrthCorr\n"
    path.write_text(f"{head}1\tiſts\t_\tist_es\n2\tda\t_\t_\n\n# id\n1\t#\t_\t_\n", "utf-8")
    assert read_orthcorr(path) == [[Pair("iſts", "ist es"), Pair("da", "da")], [Pair("#", "#")]]
    path.write_text(f"{head}1\tda\n")
    with pytest.raises(HistnormError, match="text:2: expected 4 columns"):
        read_orthcorr(path)


@pytest.mark.parametrize(("name", "size"), [("en_plays", 51359), ("de_dta", 73526)])
def test_the_further_corpora_are_split_by_whole_texts(mirror, monkeypatch, name, size):
    monkeypatch.chdir(ROOT)
    dataset = Catalog(Path("results")).datasets[name]
    files = [*dataset.train, *dataset.dev, *dataset.test]
    assert len(set(files)) == len(files) and dataset.automatic_labels
    assert len(tokens(read_corpus(dataset, "dev").sentences)) == size
