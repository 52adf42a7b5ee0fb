"""The command, its server and its page, in a real browser where there is one."""

import http.client
import json
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import pytest

import histnorm
from histnorm.data.pairs import tokens
from tests.support import command

MARKUP = "<img src=x onerror=alert(1)>"
TEXT = (
    (
        f"Vnd der qwark iſt frey, vnd der Qwark iſt ſchoͤn. {MARKUP}\n\n"
        "Zwey qwark zu ſamen thun bey vns, gehts der qwark.\n\n"
    )
    + "der weg iſt in der haus. " * 80
    + "Anfang vnd muth.\n"
)


class Review:
    """`histnorm review` as a process of its own."""

    def __init__(self, model_file, folder):
        self.source, self.project = folder / "a.txt", folder / "my project"
        self.source.write_text(TEXT, encoding="utf-8")
        self.arguments = ["review", model_file, self.source, "--project", self.project]
        self.start()

    def start(self):
        self.process = subprocess.Popen(
            [sys.executable, "-m", "histnorm", *self.arguments, "--no-browser"],
            stdout=subprocess.PIPE,
            text=True,
        )
        self.url = self.process.stdout.readline().strip()

    def stop(self, how=signal.SIGINT):
        """Its output ends only when the learner's process has ended too."""
        self.process.send_signal(how)
        self.process.communicate(timeout=60)
        return self.process.returncode

    def request(self, path, body=None, **headers):
        address = urlsplit(self.url)
        connection = http.client.HTTPConnection(address.netloc)
        path = path if path.startswith("/") else address.path + path
        connection.request("GET" if body is None else "POST", path, body, headers)
        return connection.getresponse().status


@pytest.fixture
def review(model_file, tmp_path):
    started = Review(model_file, tmp_path)
    yield started
    if started.process.returncode is None:
        started.stop()


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs a browser: install Debian's chromium")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


class Tab:
    def __init__(self, browser, url):
        self.page, self.faults = browser.new_page(), []
        self.page.set_default_timeout(60_000)
        self.page.on("pageerror", lambda error: self.faults.append(error))
        self.page.on("request", lambda r: r.url.startswith(url) or self.faults.append(r.url))
        self.page.goto(url)
        self.press()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.page.wait_for_selector("body[aria-busy=false]")
        self.page.wait_for_selector("body[aria-busy=false]")

    def click(self, word, nth=0):
        self.page.locator("#text").get_by_text(word, exact=True).nth(nth).click()
        self.press()

    def answer(self, text):
        self.press("t")
        self.page.keyboard.insert_text(text)
        self.press("Enter")

    def read(self, selector):
        return self.page.inner_text(selector)

    def wait_for(self, selector, text):
        self.page.locator(selector).filter(has_text=text).wait_for()


def test_an_editor_s_work_from_opening_to_export(browser, review):
    tab = Tab(browser, review.url)
    assert tab.read("#text").startswith("Und der qwark ist frei") and MARKUP in tab.read("#text")
    assert "Anfang" not in tab.read("#text") and tab.read("#checked").startswith("0% of")

    assert (tab.read("#word"), tab.read("#places")) == ("qwark", "All 4 places")
    assert tab.page.locator("#lines li").count() == 4
    tab.answer("quark")
    assert tab.read("#word") != "qwark" and "qwark" not in tab.read("#queue")
    tab.press("u")
    assert tab.read("#word") == "qwark" and not tab.page.locator("#text .checked").count()
    tab.answer("käse")

    tab.click("Und")
    assert tab.read("#reason") == "suggested by the model" and "%" in tab.read("#candidates")
    tab.press("k", "ArrowRight")
    tab.answer("<b>der</b> eine")
    tab.click("zu")
    tab.press("m")
    tab.answer("zusammen")
    assert tab.read("#text").startswith("Vnd <b>der</b> eine käse ist frei, und der Käse")
    assert not tab.page.locator("#text b, #text img").count()

    tab.press("d", *"zusam", "Enter")
    assert tab.read("#history .total") == "1 decision"
    tab.press("Enter")
    tab.answer("beisammen")
    tab.press("v")
    assert "zu ſamen" in tab.read("#text") and "beisammen" in tab.read("#text")

    tab.press("/", *"mut", "Enter", "Enter")
    assert tab.read("#word") == "muth" and "Anfang" in tab.read("#text")
    tab.wait_for("header:has(#activity:empty)", "checked")
    tab.press("PageUp", "PageDown", "c")
    assert tab.read("#said") == "Saved: page 2 is checked."
    assert not tab.page.locator("#text p:nth-child(even) [data-first]:not(.checked)").count()

    tab.press("x", "Tab", "Tab", "Tab", "Space", "Enter")
    assert tab.read("#said") == "Wrote 3 files."
    export = review.project / "export"
    written = (export / "documents/a.txt").read_text(encoding="utf-8")
    assert written.startswith("Vnd <b>der</b> eine käse") and "käse beisammen tun" in written
    assert ("Qwark", "Käse") in tokens(histnorm.read_pairs(export / "pairs.tsv"))
    assert histnorm.load(export / "model.histnorm").normalize("qwark") == "käse"
    assert review.source.read_text(encoding="utf-8") == TEXT
    assert not tab.faults and review.stop() == 0


def test_no_decision_is_lost_to_two_tabs_an_edit_or_kill_9(browser, review):
    first, second = Tab(browser, review.url), Tab(browser, review.url)
    first.answer("quark")
    second.answer("käse")
    first.wait_for("#estimate", "1 conflict")
    first.press("q", "2")
    first.click("und")
    first.answer("oder")
    first.page.close()

    review.source.write_text("Der newe anfang vnd muth.\n\n" + TEXT, encoding="utf-8")
    second.wait_for("#said", "was read again")
    second.click("Zwei")
    second.answer("Zwo")
    assert review.stop(signal.SIGKILL) == -signal.SIGKILL
    second.press("k")
    assert second.read("#said").startswith("Not saved") and "stopped" in second.read("#problem")

    review.start()
    text = Tab(browser, review.url).read("#text")
    assert "frei, oder der Käse" in text and "Zwo käse" in text and text.count("oder") == 1


def test_the_server_answers_only_its_own_page_and_the_command_exports_without_one(review):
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
    assert review.request("decide", stale) == review.request("undo", '{"act": "a"}') == 409
    assert "cannot be used" in command(*review.arguments, "--port", port).err
    review.stop()

    sheet = review.source.with_name("sheet.csv")
    sheet.write_text("original,normalized,checked\nqwark,quark,x\n")
    result = command(*review.arguments, "--merge", sheet, "--export", "--to", "table")
    table, *others = map(Path, result.out.splitlines())
    assert [path.name for path in others] == ["pairs.tsv", "sheet.xlsx", "model.histnorm"]
    rows = [line.split("\t") for line in table.read_text(encoding="utf-8").splitlines()]
    assert sum("yes" in row for row in rows) == 4 and "4 of" in result.err
