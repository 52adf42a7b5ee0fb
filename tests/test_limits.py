"""Large and damaged input, and downloads that fail."""

import hashlib
import http.server
import io
import os
import threading
import zipfile
from types import SimpleNamespace

import pytest

import histnorm
from histnorm import HistnormError, files
from histnorm.data import archives
from histnorm.data.downloads import DataFile, RateLimitError, UnreachableError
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
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("model.json", "[" * 200_000 + "]" * 200_000)
    (tmp_path / "model").write_bytes(buffer.getvalue())
    with pytest.raises(HistnormError, match="damaged"):
        histnorm.load(tmp_path / "model")


def test_progress_has_the_time_left(monkeypatch):
    clock, messages = iter([100, 110]), []
    monkeypatch.setattr(progress, "time", type("Clock", (), {"monotonic": lambda: next(clock)}))
    meter = progress.Meter(messages.append)
    meter.update("1 of 10", 0.1)
    meter.update("2 of 10", 0.2)
    assert messages == ["1 of 10", "2 of 10, about 80 s left"]


@pytest.fixture
def flaky(monkeypatch, tmp_path):
    """The statuses that a loopback server will answer with, the pauses made, and its file."""
    statuses, pauses = [], []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(status := statuses.pop(0))
            self.send_header("Retry-After", "7" if status == 429 else "0")
            self.end_headers()
            self.wfile.write(b"words")

    clock = SimpleNamespace(sleep=pauses.append)
    monkeypatch.setattr("urllib3.util.retry.time", clock)
    monkeypatch.setenv("HISTNORM_CACHE", str(tmp_path))
    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        url = f"http://127.0.0.1:{server.server_port}/list"
        yield statuses, pauses, DataFile(url, hashlib.sha256(b"words").hexdigest())
        server.shutdown()


def test_a_download_backs_off_and_honours_retry_after(flaky):
    statuses, pauses, file = flaky
    statuses += [404, 503, 503, 429, 200]
    with pytest.raises(UnreachableError, match="HTTP 404"):
        file.fetch()
    assert file.fetch().read_bytes() == b"words" and pauses == [1, 7]


def test_a_limit_on_downloads_is_not_taken_for_a_lack_of_internet(flaky, tmp_path):
    statuses, _, file = flaky
    statuses += [429] * 6
    with pytest.raises(RateLimitError, match=r"wait a while and repeat.*Finished files are kept"):
        file.fetch()
    assert not statuses and not list(tmp_path.iterdir())


def test_the_cache_can_be_shared_and_mends_itself(flaky):
    statuses, _, file = flaky
    statuses += [200, 200]
    before = os.umask(0o022)
    try:
        file.fetch().write_bytes(b"wor")
    finally:
        os.umask(before)
    assert file.fetch().read_bytes() == b"words" and file.fetch().stat().st_mode & 0o040
