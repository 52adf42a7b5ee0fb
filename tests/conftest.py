import functools
import http.server
import os
import threading

import pytest

os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from hypothesis import settings

import histnorm
from tests.helpers.documents import GERMAN, taught
from tests.helpers.support import LEXICON, PAIRS, Workspace

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def private_cache(tmp_path_factory):
    os.environ["HISTNORM_CACHE"] = str(tmp_path_factory.mktemp("cache"))
    mirror = os.environ.get("HISTNORM_MIRROR")
    if mirror:
        os.environ["HISTNORM_MIRROR"] = mirror if "://" in mirror else os.path.realpath(mirror)


@pytest.fixture
def mirror():
    if not os.environ.get("HISTNORM_MIRROR"):
        pytest.skip("needs the real data: set HISTNORM_MIRROR")


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    space = Workspace(tmp_path / "work space")
    monkeypatch.chdir(space.folder)
    return space


@pytest.fixture
def unrendered(monkeypatch):
    """Rendering is most of a report's time. The figures are still built, with their numbers."""
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", lambda *arguments, **options: None)


@pytest.fixture
def server(tmp_path):
    """A folder, and the loopback URL that serves it."""
    folder = tmp_path / "served"
    folder.mkdir()
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as httpd:
        threading.Thread(target=httpd.serve_forever, args=(0.01,)).start()
        yield folder, f"http://127.0.0.1:{httpd.server_port}"
        httpd.shutdown()


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    lexicon = tmp_path_factory.mktemp("lexicon") / "words.txt"
    lexicon.write_text("\n".join(LEXICON), encoding="utf-8")
    return histnorm.train(PAIRS * 3, lexicon=lexicon)


@pytest.fixture(scope="session")
def german():
    """Quick and certain. It would spoil the halves of vn-ter if it took them for words."""
    return taught(GERMAN, language="de")


@pytest.fixture(scope="session")
def model_file(model, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "model.histnorm"
    model.save(path)
    return path
