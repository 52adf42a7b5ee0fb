"""Large and damaged input."""

import zipfile

import pytest

import histnorm
from histnorm import HistnormError, files
from histnorm.data import archives
from histnorm.formats.base import FormatOptions
from histnorm.normalizer import progress
from histnorm.normalizer.deciding import Policy
from histnorm.normalizer.documents import FileNormalizer
from tests.helpers.documents import docx, run, source, tei, through, workbook

ENTITIES = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("a.txt", "vnd das " * 20 + "\n"),
        ("a.conllu", "1\tvnd" + "\t_" * 8 + "\n\n"),
        ("a.jsonl", '{"text": "vnd das"}\n'),
    ],
    ids=range(3),
)
def test_output_starts_before_the_input_is_read(german, name, line):
    large = source(name, line * (3_000_000 // len(line)))
    chunks = FileNormalizer(german, Policy(), FormatOptions()).normalize(large)
    assert b"und" in next(filter(None, chunks)) and large.position < large.size / 2


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.xml", tei("<hi>" * 300 + "</hi>" * 300), "nested deeper than the limit"),
        ("a.xml", f'<!DOCTYPE TEI [<!ENTITY e0 "vnd">{ENTITIES}]>{tei("&e9;")}', "entities expand"),
        ("a.jsonl", '{"text": ' + "[" * 100_000, "a.jsonl:1: not a JSON object"),
        ("a.tsv", "vnd\n" + "x" * 600_000, "a.tsv:2: the line is longer than the limit"),
        ("a.docx", docx(f"<w:p>{run('x' * 10**6)}</w:p>"), "too large"),
        ("a.xlsx", workbook([["x" * 30_000, n] for n in range(2)]), "too large"),
    ],
    ids=range(6),
)
def test_input_past_a_limit_is_refused(german, monkeypatch, name, content, message):
    monkeypatch.setattr(files, "MAX_LINE_LENGTH", 500_000)
    monkeypatch.setattr(archives, "MAX_UNPACKED_BYTES", 30_000)
    with pytest.raises(HistnormError, match=message):
        through(german, name, content)


def test_a_model_of_deeply_nested_json_is_called_damaged(tmp_path):
    with zipfile.ZipFile(tmp_path / "model", "w") as archive:
        archive.writestr("model.json", "[" * 200_000 + "]" * 200_000)
    with pytest.raises(HistnormError, match="damaged"):
        histnorm.load(tmp_path / "model")


def test_progress_has_the_time_left(monkeypatch):
    clock = iter([100, 110])
    messages = []
    monkeypatch.setattr(progress, "time", type("Clock", (), {"monotonic": lambda: next(clock)}))
    meter = progress.Meter(messages.append)
    meter.update("1 of 10", 0.1)
    meter.update("2 of 10", 0.2)
    assert messages == ["1 of 10", "2 of 10, about 80 s left"]
