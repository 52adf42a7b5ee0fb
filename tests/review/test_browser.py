"""The command, its server and its page, in a real browser where there is one."""

import http.client
import json
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import urlsplit

import pytest

import histnorm
from histnorm.benchmark.catalog import Catalog
from histnorm.benchmark.corpus import read_corpus
from histnorm.data.pairs import sources, tokens, window
from tests.helpers import reviewing
from tests.helpers.documents import tei
from tests.helpers.support import PAIRS, ROOT, command

MARKUP = "<img src=x onerror=alert(1)>"
TEXT = (
    f"Vnd der qwark iſt frey, vnd der Qwark iſt ſchoͤn. {MARKUP}\n\n"
    "Zwey qwark zu ſamen thun bey vns, gehts der qwark.\n\n"
    + "der weg iſt in der haus. " * 80
    + "Anfang vnd muth.\n"
)
LINES = "<l>der weg iſt in der haus</l>" * 40
PLAY = tei("").replace(
    "<p></p>",
    '<pb n="A2r"/><div><head>Der anfang</head><stage>Jener thun</stage><sp><speaker>Muth</speaker>'
    f'<l>Vnd ſchoͤn<note n="a">bey vns</note> iſt <hi rend="italic">frey</hi></l>{LINES}'
    '<pb n="A2v"/><l>zwey theil</l></sp></div>',
)


class Review:
    """`histnorm review` as a process of its own."""

    def __init__(self, model, folder, name, text, options):
        self.source = folder / "texts" / name
        self.project = folder / "my project"
        self.source.parent.mkdir()
        self.source.write_text(text, encoding="utf-8")
        self.start(model, self.source.parent, *options)

    def start(self, *arguments):
        arguments = ["review", *arguments, "--project", self.project, "--no-browser"]
        self.process = subprocess.Popen(
            [sys.executable, "-m", "histnorm", *arguments], stdout=subprocess.PIPE, text=True
        )
        self.url = self.process.stdout.readline().strip()

    def stop(self, how=signal.SIGINT):
        """Its output ends only when the learner's process has ended too."""
        if self.process.returncode is None:
            self.process.send_signal(how)
            self.process.communicate(timeout=60)
        return self.process.returncode

    def request(self, path, body=None, **headers):
        address = urlsplit(self.url)
        connection = http.client.HTTPConnection(address.netloc)
        path = path if path.startswith("/") else address.path + path
        connection.request("GET" if body is None else "POST", path, body, headers)
        return connection.getresponse().status


@pytest.fixture(scope="module")
def quick_model(tmp_path_factory):
    """It only looks words up, so a review with it starts at once and never refits."""
    path = tmp_path_factory.mktemp("quick") / "model"
    histnorm.train(PAIRS, system="lookup", estimate=False).save(path)
    return path


@pytest.fixture
def start(quick_model, tmp_path):
    with ExitStack() as stack:

        def start_review(text=TEXT, name="a.txt", model=quick_model, options=()):
            review = Review(model, tmp_path, name, text, options)
            stack.callback(review.stop)
            return review

        yield start_review


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if not chromium:
        pytest.skip("needs a browser: install Debian's chromium")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def open_tab(browser):
    tabs = []

    def open_new_tab(review):
        tabs.append(Tab(browser, review.url))
        return tabs[-1]

    yield open_new_tab
    for tab in tabs:
        tab.page.close()
        assert not tab.faults


class Tab:
    def __init__(self, browser, url):
        self.faults = []
        self.page = browser.new_page(viewport={"width": 1280, "height": 600})
        self.page.set_default_timeout(60_000)
        self.page.on("pageerror", lambda error: self.faults.append(error))
        self.url = url
        self.page.on("request", self.note_foreign_request)
        self.page.goto(url)
        self.press()

    def note_foreign_request(self, request):
        if not request.url.startswith(self.url):
            self.faults.append(request.url)

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.page.wait_for_selector("body[aria-busy=false]")
        self.page.wait_for_selector("body[aria-busy=false]")

    def click(self, word, nth=0):
        self.page.locator("#text").get_by_text(word, exact=True).nth(nth).click()
        self.press()

    def type(self, text):
        self.page.keyboard.type(text)
        self.press("Enter")

    def read(self, selector):
        return self.page.inner_text(selector)

    def count(self, selector):
        return self.page.locator(selector).count()

    def in_view(self, selector):
        """How many of these elements can be seen whole."""
        return self.page.locator(selector).evaluate_all(
            """(elements) => new Promise((done) => {
              const observer = new IntersectionObserver((entries) =>
                done(entries.filter((entry) => entry.intersectionRatio > 0.99).length));
              elements.forEach((element) => observer.observe(element));
            })"""
        )

    def wait_for(self, selector, text):
        self.page.locator(selector).filter(has_text=text).first.wait_for()

    def wait_for_the_model(self):
        self.page.wait_for_selector("#activity:empty", state="attached")
        self.page.wait_for_timeout(600)  # an offer that has just changed is not taken


def test_an_editor_s_work_from_opening_to_export(start, open_tab, model_file):
    review = start(model=model_file)
    tab = open_tab(review)
    assert tab.read("#text").startswith("Und der qwark ist frei")
    assert MARKUP in tab.read("#text")
    assert "Anfang" not in tab.read("#text")
    assert tab.read("#checked").startswith("0% of")
    assert (tab.read("#word"), tab.read("#places")) == ("qwark", "All 4 places")
    assert tab.in_view("#queue li") > 3
    assert tab.count("#lines li") == 4

    tab.page.keyboard.type("c k u x 1 / ?")
    assert tab.read("#checked").startswith("0% of")
    assert not tab.read("#said")
    tab.press("Escape", "Escape")
    tab.type("Apostasy")
    assert tab.read("#said") == "Saved: qwark → Apostasy, 4 places."
    assert tab.in_view("#said")
    assert tab.read("#word") != "qwark"
    assert "qwark" not in tab.read("#queue")
    tab.press("Control+z")
    assert tab.read("#said") == "Undone: qwark → Apostasy, all places."
    assert tab.read("#word") == "qwark"
    assert not tab.count("#text .checked")
    tab.press("Control+y")
    assert tab.read("#said").startswith("Redone")
    assert tab.count("#text .checked") == 4
    tab.type("käse")

    tab.click("Und")
    assert tab.read("#reason") == "read by the model"
    assert "%" in tab.read("#candidates")
    tab.press("Control+k")
    tab.page.keyboard.press("ArrowRight")  # and on without waiting
    tab.type("<b>der</b> eine")
    tab.click("zu")
    tab.press("Control+p", "Control+m", "Escape")
    assert tab.read("#word") == "zu"
    assert tab.page.is_checked("#all")
    tab.press("Control+p", "Control+m")
    tab.type("zusammen")
    assert tab.read("#text").startswith("Vnd <b>der</b> eine käse ist frei")
    assert "Käse ist schön" in tab.read("#text")
    assert not tab.count("#text b, #text img")

    tab.press("Control+d")
    tab.type("zusam")
    assert tab.read("#history .total") == "1 decision"
    tab.press("Escape")
    tab.type("beisammen")
    tab.press("Control+b")
    assert "zu ſamen" in tab.read("#text")
    assert "beisammen" in tab.read("#text")

    tab.press("Control+s", "Tab", "Tab", "Tab", "Space", "Tab", "Tab", "Enter")
    assert tab.read("#said") == "Wrote 3 files."
    export = review.project / "export"
    written = (export / "documents/a.txt").read_text(encoding="utf-8")
    assert written.startswith("Vnd <b>der</b> eine käse")
    assert "käse beisammen tun" in written
    assert ("Qwark", "Käse") in tokens(histnorm.read_pairs(export / "pairs.tsv"))
    assert histnorm.load(export / "model.histnorm").normalize("qwark") == "käse"
    assert review.source.read_text(encoding="utf-8") == TEXT
    assert review.stop() == 0


def test_a_play_is_read_searched_and_confirmed_as_a_book(start, open_tab):
    tab = open_tab(start(PLAY, "play.xml"))
    tab.page.fill("#page", "a2r")
    tab.press("Enter", "Escape")
    assert tab.read("#heading") == "Der anfang"
    assert tab.read("[data-kind=speaker]") == "Mut"
    assert tab.count("[data-kind=verse] p") == 41
    assert tab.read("[data-emphasis=italic]") == "frei"
    assert tab.read("[data-kind=verse] p .aside").strip() == "abei uns"
    assert tab.page.evaluate("document.fonts.load('1em Book', 'uͤ').then((faces) => faces.length)")

    shown = tab.in_view("#text [data-first]")
    tab.press("Control+Enter")
    assert tab.count("#text .checked") == shown < 120
    assert "more to read" in tab.read("#said")
    assert tab.in_view("#text [aria-current]")
    assert tab.read("#reason") == "read by the model"

    tab.press("Control+f")
    tab.type("der haus")
    assert tab.read("#search .total") == "40 places"
    assert "p. A2r" in tab.read("#search li")
    tab.press(*["F3"] * 20)
    scrolled = tab.page.evaluate("document.querySelector('#search').scrollTop")
    tab.type("dem")
    assert tab.page.evaluate("document.querySelector('#search').scrollTop") == scrolled > 0
    assert tab.count("#search li:nth-child(21) [aria-current]")

    tab.press("Control+f")
    tab.type("bei uns")
    tab.press("Escape", "ArrowLeft", "Control+f", "Enter")  # its only hit again
    assert tab.read("#word") == "bey"
    tab.type("der haus")
    tab.click("haus", 39)
    tab.press("PageDown", "ArrowRight", "Control+b", "Control+p")
    tab.page.reload()
    tab.press()
    assert (tab.page.input_value("#page"), tab.read("#word")) == ("A2v", "theil")
    assert tab.read("#mode") == "Side by side"
    assert tab.page.is_checked("#all")
    assert tab.read("#search .total") == "40 places"
    assert tab.read("#heading") == "Der anfang"
    tab.press("Control+d")
    assert "p. A2r" in tab.read("#history li")


def test_no_decision_is_lost_to_two_tabs_an_edit_or_kill_9(start, open_tab):
    review = start()
    first = open_tab(review)
    second = open_tab(review)
    second.press("Control+d", "Escape")
    second.page.keyboard.type("käse")
    first.type("quark")
    second.wait_for("#reason", "decided for all places")
    second.wait_for("#history li", "quark")
    second.press("Enter")
    assert "fell into conflict" in second.read("#said")
    first.wait_for("#disputes", "1 conflict")
    first.press("Control+g")
    first.page.locator("#candidates li").filter(has_text="käse").click()
    first.press()
    first.click("und")
    first.type("oder")

    second.click("Zwei")
    review.source.write_text("Der newe anfang vnd muth.\n\n" + TEXT, encoding="utf-8")
    second.wait_for("#said", "was read again")
    review.source.with_name("b.txt").write_text("vnd")
    review.source.with_name("c.xml").write_text("<TEI><text>")
    second.wait_for("#said", "New: b.txt")
    second.wait_for("#problems", "c.xml:1")
    second.type("Zwo")
    assert review.stop(signal.SIGKILL) == -signal.SIGKILL
    second.type("Zween")
    assert second.read("#said").startswith("Not saved")
    assert "stopped" in second.read("#problems")
    assert second.page.input_value("#answer") == "Zween"

    review.start()
    tab = open_tab(review)
    tab.page.fill("#page", "1")
    tab.press("Enter")
    assert "frei, oder der Käse" in tab.read("#text")
    assert "Zwo käse" in tab.read("#text")


def test_a_project_of_1_1_0_takes_in_a_colleague_s_work(start, open_tab, editor):
    reviewing.unpack_stored_project("my project", 1)
    ben = editor(reviewing.TEXT + "Ein newer anfang.", project="ben")
    ben.decide("Qwark", "Topfen")  # Anna has quark for all places
    ben.decide("zu", "zu")  # and has merged this with the next word
    ben.decide("newer", "neuer")  # which her text lacks
    tab = open_tab(start(reviewing.TEXT, options=["--merge", "ben", "--editor", "anna"]))
    assert tab.read("#disputes") == "2 conflicts, 1 decision without a place"
    assert "frei, oder der Quark" in tab.read("#text")
    offers = tab.page.locator("#candidates li").all_inner_texts()
    assert [offer.split() for offer in offers[:2]] == [
        ["Quark", "anna,", "for", "all", "places"],
        ["Topfen", "ben"],
    ]

    tab.press("ArrowDown", "Enter")
    assert tab.read("#word") == "zu ſamen"
    tab.press("Enter")
    assert "der quark ist frei, oder der Topfen" in tab.read("#text")
    assert "QUARK zusammen tun" in tab.read("#text")
    checked = tab.count("#text .checked")

    tab.press("Control+d")
    assert "replaced by anna" in tab.read("#history")
    tab.page.locator("#history .lost").get_by_text("Undo").click()
    tab.press()
    assert tab.read("#said") == "Undone: newer → neuer, its place in a.txt is not found."
    assert tab.count("#text .checked") == checked
    assert not tab.read("#disputes")


def test_a_real_model_keeps_its_readings_and_shows_what_it_learns(
    mirror, start, open_tab, tmp_path, monkeypatch
):
    monkeypatch.chdir(ROOT)
    sentences = read_corpus(Catalog(tmp_path).datasets["de_r"], "train").sentences
    histnorm.train(window(sentences, 0, 1500), estimate=False).save(tmp_path / "model")
    text = "\n".join(map(" ".join, sources(window(sentences, 1500, 3000))))
    review = start("Der qwark, ein qwark vnd qwark.\n" + text, model=tmp_path / "model")
    tab = open_tab(review)
    for _ in range(30):
        if "each place as shown" in tab.read("#candidates"):
            break
        tab.press("Control+j")
    readings = tab.page.locator("#lines button > :last-child").all_inner_texts()
    tab.press("Enter", "Control+z", "Control+y")
    assert tab.page.locator("#lines button > :last-child").first.inner_text() == readings[0]
    assert len(set(readings)) > 1
    assert "more, all places" in tab.read("#said")

    tab.page.fill("#page", "1")
    tab.press("Enter", "ArrowRight", "Escape")
    tab.wait_for_the_model()
    tab.click("qwark")
    tab.type("topfen")
    tab.press("Shift+ArrowDown")
    tab.type("topfen")
    tab.press("Shift+ArrowDown")
    tab.wait_for("#candidates [aria-selected=true]", "topfen")
    tab.wait_for_the_model()
    assert tab.read("#relearned").startswith("The model changed")
    tab.press("Control+u", "Escape", "Enter")
    assert tab.read("#said") == "Saved: qwark → topfen, this place."
    assert "was qwark" in tab.read("#changes")


def test_the_server_answers_only_its_own_page_and_the_command_exports(start, model_file):
    review = start(model=model_file)
    port = urlsplit(review.url).port
    stale = json.dumps({"version": "old", "first": 0, "stop": 1, "normalized": "x"})
    assert review.url.startswith("http://127.0.0.1:")
    assert review.request("") == review.request("view", "{}", Host=f"localhost:{port}") == 200
    assert review.request("/wrong/") == review.request("/wrong/view", "{}") == 403
    assert review.request("", Host=f"example.org:{port}") == 403
    assert review.request("view", "{}", Origin="http://example.org") == 403
    assert review.request("view", "{}", Origin=f"http://127.0.0.1:{port + 1}") == 403
    assert review.request("../a.txt") == review.request("decisions.sqlite") == 404
    assert review.request("view", "[") == review.request("view", '{"first": -1}') == 400
    assert review.request("view", "{}", **{"Content-Length": "2000000"}) == 413
    assert review.request("decide", stale) == review.request("undo", '{"transaction": "a"}') == 409
    assert "cannot be used" in command("review", "--project", review.project, "--port", port).err
    review.stop()

    sheet = review.project / "sheet.csv"
    sheet.write_text("original,normalized,checked\nqwark,quark,x\n")
    options = "--project", review.project, "--merge", sheet, "--export", "--to", "table"
    result = command("review", *options)
    table, *others = map(Path, result.out.splitlines())
    assert [path.name for path in others] == ["pairs.tsv", "sheet.xlsx", "model.histnorm"]
    rows = [line.split("\t") for line in table.read_text(encoding="utf-8").splitlines()]
    assert sum("yes" in row for row in rows) == 4
    assert "4 of" in result.err
