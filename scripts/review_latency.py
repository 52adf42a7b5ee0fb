"""How long a decision takes to show in Chromium, on a long text and while the model is refitted."""

import argparse
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from playwright.sync_api import Page, sync_playwright

import histnorm
from histnorm.benchmark.catalog import Catalog
from histnorm.data.pairs import sources, window
from scripts.held_out import training_split

# From the key press to the frame after the next word and its page were drawn.
TIMED_DECISION = """async () => {
  const started = performance.now();
  document.querySelector("#answer").dispatchEvent(
    new KeyboardEvent("keydown", { key: "Enter", bubbles: true }));
  await new Promise((done) => new MutationObserver((_, observer) => {
    if (document.body.ariaBusy === "false") done(observer.disconnect());
  }).observe(document.body, { attributes: true }));
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return [performance.now() - started, document.querySelectorAll("#text [data-first]").length,
    document.querySelector("#activity").textContent, document.querySelector("#said").textContent];
}"""


def measure(page: Page, decisions: int, pause: float) -> None:
    times: list[float] = []
    most_words = 0
    learning = 0
    while len(times) < decisions:
        milliseconds, words, activity, said = page.evaluate(TIMED_DECISION)
        if "just changed" in said:  # a refit has changed the offer, so it is to be read again
            time.sleep(1)
            continue
        if not said.startswith("Saved"):
            sys.exit(f"a decision failed: {said}")
        times.append(milliseconds)
        most_words = max(most_words, words)
        learning += activity.startswith("learning")
        time.sleep(pause)
    median, high, longest = np.percentile(times, [50, 95, 100])
    print(f"{decisions} decisions, {learning} of them while the model was behind")
    print(f"median {median:.0f} ms, 95th percentile {high:.0f} ms, longest {longest:.0f} ms")
    print(f"at most {most_words} words of the text were in the page")
    started = time.monotonic()
    page.wait_for_selector("#activity:empty", state="attached", timeout=0)
    print(f"the model had learned all of them {time.monotonic() - started:.0f} s after the last")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--results", type=Path, default=Path("results"))
    parser.add_argument("--tokens", type=int, default=200_000)
    parser.add_argument("--decisions", type=int, default=100)
    parser.add_argument("--pause", type=float, default=0.3, help="seconds between decisions")
    options = parser.parse_args()
    sentences = training_split(Catalog(options.results), "de_a")
    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        folder = Path(name)
        model = histnorm.train(window(sentences, 0, 1000), language="de", estimate=False)
        model.save(folder / "model")
        lines = map(" ".join, sources(window(sentences, 1000, 1000 + options.tokens)))
        (folder / "text.txt").write_text("\n".join(lines), encoding="utf-8")
        command = [sys.executable, "-m", "histnorm", "review", "--no-browser", "--project", name]
        command += [str(folder / "model"), str(folder / "text.txt")]
        started = time.monotonic()
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                assert server.stdout
                url = server.stdout.readline().strip()
                print(f"opened in {time.monotonic() - started:.0f} s")
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                page = browser.new_page(viewport={"width": 1366, "height": 768})
                page.goto(url)
                page.wait_for_selector("body[aria-busy=false]")
                measure(page, options.decisions, options.pause)
            finally:
                server.send_signal(signal.SIGINT)


if __name__ == "__main__":
    main()
