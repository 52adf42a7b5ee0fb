"""What a program may expect of a Normalizer."""

import itertools
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import histnorm
from histnorm import HistnormError
from histnorm.systems.storage import stored_pairs
from tests.helpers.documents import taught
from tests.helpers.support import PAIRS, command, tsv


def test_a_normalizer_can_be_pickled_and_shared_by_threads(model):
    words = list(map("".join, itertools.product("vjt", "nhe", "dye", "ſr")))
    texts = [" ".join(words[start : start + 12]) for start in range(0, len(words), 3)]
    copy = pickle.loads(pickle.dumps(model))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)  # makes a rare overlap a certain one
    try:
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(copy.normalize, texts)) == list(map(model.normalize, texts))
    finally:
        sys.setswitchinterval(interval)


def test_an_answer_does_not_depend_on_the_rest_of_the_batch(model):
    sentence = "Der biſchof iſt jn dem thal"
    alone = model.tokens(sentence, alternatives=2)
    assert model.tokens(f"{sentence}\n\n{'jn thal vnd ' * 500}", alternatives=2)[:6] == alone


@pytest.mark.parametrize(
    "call",
    [
        lambda model: model.normalize(b"vnd"),
        lambda model: model.normalize("vnd", threshold=80),
        lambda model: model.normalize("vnd", exceptions=[("vnd", "und")]),
        lambda model: model.tokens("vnd", alternatives=-1),
        lambda model: model.normalize_words("vnd"),
        lambda model: model.normalize_words([1]),
        lambda model: model.save(None),
        lambda model: histnorm.load(3),
        lambda model: histnorm.train([("vnd",)]),
        lambda model: histnorm.read_pairs(__file__, columns=(0, 1)),
        lambda model: histnorm.evaluate([("a", "b")], "b"),
    ],
)
def test_a_wrong_argument_is_a_histnorm_error(german, call):
    with pytest.raises(HistnormError):
        call(german)


def test_a_model_without_its_word_lists_says_so_whenever_it_is_loaded(
    tmp_path, monkeypatch, caplog
):
    monkeypatch.setenv("HISTNORM_MIRROR", str(tmp_path))
    histnorm.train([("ſe", "se")], language="is", system="rules").save(tmp_path / "model")
    histnorm.load(tmp_path / "model")
    assert caplog.text.count("trained without the word lists for 'is'") == 2


def test_the_pairs_are_stored_only_on_request(tmp_path):
    (tmp_path / "p.tsv").write_text(tsv(PAIRS[:3]), encoding="utf-8")
    command("train", tmp_path / "p.tsv", "--system", "lookup", "--keep-pairs", "-o", tmp_path / "a")
    histnorm.load(tmp_path / "a").save(tmp_path / "again")
    taught("vnd>und").save(tmp_path / "without")
    assert stored_pairs(tmp_path / "again") == [PAIRS[:3]]
    assert not stored_pairs(tmp_path / "without")


def test_rows_of_a_dict_reader_are_not_taken_for_pairs():
    with pytest.raises(histnorm.HistnormError, match="each pair must be two strings"):
        histnorm.train([{"original": "vnd", "normalized": "und"}])


def test_a_folder_is_no_place_to_save_a_model(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(histnorm.HistnormError, match="no folder"):
        model.save(".")
