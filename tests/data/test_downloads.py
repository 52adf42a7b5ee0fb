"""Downloads from a server on this machine."""

import hashlib
import http.server
import os
import threading
from types import SimpleNamespace

import pytest

from histnorm import HistnormError
from histnorm.data.downloads import HOST, DataFile, RateLimitError, UnreachableError


@pytest.fixture
def flaky(monkeypatch, tmp_path):
    """The statuses that a loopback server will answer with, the pauses made, and its file."""
    statuses = []
    pauses = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            status = statuses.pop(0)
            self.send_response(status)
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


def test_a_download_is_checked_and_then_cached(server, monkeypatch):
    folder, url = server
    monkeypatch.setenv("HISTNORM_MIRROR", url)
    file = DataFile(f"{HOST}pairs.txt", hashlib.sha256(b"a\tb").hexdigest())
    with pytest.raises(HistnormError, match=r"pairs.txt: download failed \(HTTP 404\)"):
        file.fetch()
    (folder / "pairs.txt").write_bytes(b"a\t")
    for source in (url, str(folder)):
        monkeypatch.setenv("HISTNORM_MIRROR", source)
        with pytest.raises(HistnormError, match=r"pairs.txt: wrong checksum"):
            file.fetch()
    monkeypatch.setenv("HISTNORM_MIRROR", url)
    (folder / "pairs.txt").write_bytes(b"a\tb")
    file.fetch().write_bytes(b"damaged in the cache")
    file.fetch()
    (folder / "pairs.txt").unlink()
    assert file.fetch().read_bytes() == b"a\tb"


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
