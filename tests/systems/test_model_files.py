"""The model file, and the cache of compiled code."""

import json
import os
import subprocess
import sys
import zipfile

import numpy as np
import pytest

from histnorm import HistnormError
from histnorm.data.pairs import sources
from histnorm.fst.automata import Automaton, encode, ngram_model
from histnorm.systems.baselines import Lookup
from histnorm.systems.storage import load_system, save_system, stored_pairs
from tests.helpers.support import ROOT
from tests.helpers.training import DEV, TRAIN, fitted

FIRST_RELEASE = ROOT / "tests/stored/1.0.0/models"


def saved(path, name, **options):
    system = fitted(name)
    save_system(path, name, system, {}, **{"with_lexicon": True} | options)
    return system


@pytest.mark.parametrize("name", ["channel", "rules"])
def test_loading_refits_nothing(name, tmp_path, monkeypatch):
    expected = saved(tmp_path / "model", name).predict(sources(DEV), 3)
    for learning in (
        "systems.channel.model.align",
        "systems.channel.language.ngram_model",
        "systems.channel.candidates.ngram_model",
        "fst.edits.ngram_model",
        "systems.rules.align",
    ):
        monkeypatch.setattr(f"histnorm.{learning}", None)
    assert load_system(tmp_path / "model")[1].predict(sources(DEV), 3) == expected


def test_the_running_text_is_kept_only_on_request(tmp_path):
    saved(tmp_path / "model", "channel")
    state = json.loads(zipfile.ZipFile(tmp_path / "model").read("model.json"))["state"]
    pairs = state["counts"]["pairs"]
    assert pairs == sorted(pairs) and stored_pairs(tmp_path / "model") == []
    saved(tmp_path / "model", "lookup", pairs=TRAIN[:30])
    assert stored_pairs(tmp_path / "model") == TRAIN[:30]


@pytest.mark.parametrize(("name", "size"), [("channel", 720), ("rules", 720), ("perceptron", 0)])
def test_the_pairs_in_format_1_are_found(name, size):
    assert sum(map(len, stored_pairs(FIRST_RELEASE / f"{name}.histnorm"))) == size


def test_an_older_revision_is_migrated_and_a_newer_one_refused(tmp_path, monkeypatch):
    saved(tmp_path / "first", "lookup")
    monkeypatch.setattr(Lookup, "revision", 2)
    monkeypatch.setattr(Lookup, "migrate", lambda self, state, *old: setattr(self, "old", old))
    assert load_system(tmp_path / "first")[1].old == (3, 1)
    saved(tmp_path / "second", "lookup")
    monkeypatch.undo()
    with pytest.raises(HistnormError, match="revision 2 of lookup"):
        load_system(tmp_path / "second")


@pytest.mark.parametrize(
    ("content", "method", "message"),
    [
        (lambda: b" " * 10**8, zipfile.ZIP_DEFLATED, "unpacks to 95 MB"),
        (lambda: b"[" * 200_000 + b"]" * 200_000, zipfile.ZIP_DEFLATED, "damaged"),
        (lambda: b'{"format": 4, "histnorm": "9"}', zipfile.ZIP_DEFLATED, "upgrade"),
        (lambda: b'{"format": 4, "histnorm": "9"}', zipfile.ZIP_BZIP2, "damaged"),
    ],
)
def test_oversized_and_strange_files_are_refused(content, method, message, tmp_path):
    with zipfile.ZipFile(tmp_path / "model", "w", method, compresslevel=1) as archive:
        archive.writestr("model.json", content())
    with pytest.raises(HistnormError, match=message):
        load_system(tmp_path / "model")


@pytest.mark.parametrize("field", ["first", "arcs", "backoff"])
def test_an_automaton_that_points_outside_itself_is_refused(field):
    fields = ngram_model(encode(["ab", "b"]), 2)._asdict()
    assert Automaton.restored(fields).start == fields["start"]
    with pytest.raises(ValueError):
        Automaton.restored(fields | {field: np.full_like(fields[field], 99)})


def test_compiled_code_follows_an_inlined_file_and_survives_damage(tmp_path):
    head = "from histnorm.fst.compiled import compiled, inlined\n"
    (tmp_path / "loop.py").write_text(
        f"{head}from helper import value\n@compiled\ndef run(): return value()\n"
    )

    def answer(value):
        (tmp_path / "helper.py").write_text(f"{head}@inlined\ndef value(): return {value}\n")
        code = f"import sys; sys.path.append({str(tmp_path)!r}); import loop; print(loop.run())"
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        return int(subprocess.check_output([sys.executable, "-Bc", code], env=environment))

    assert [answer(1), answer(2)] == [1, 2]
    files = list((tmp_path / "cache").rglob("*.nb?"))
    for file in files:
        os.truncate(file, 40)
    assert answer(2) == 2 and any(file.stat().st_size > 40 for file in files)
