"""Write models in today's format, with their answers, for test_stored_models.py to hold to.

python -m tests.helpers.pin_models FOLDER    # once for each new format or revision
"""

import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import histnorm
from histnorm.data.pairs import Pair, sources
from histnorm.systems.storage import stored_pairs
from tests.helpers.support import ROOT

FIRST = ROOT / "tests/stored/1.0.0/models"


def list_answers(model, text):
    sentences = (" ".join(word for word, _ in sentence) for sentence in text)
    return [(token.normalized, token.confidence) for s in sentences for token in model.tokens(s)]


def train_models(scratch):
    """Those whose state has changed since the last format that is pinned."""
    found = {"hybrid": histnorm.load(FIRST / "hybrid.histnorm")}
    pairs = stored_pairs(FIRST / "channel.histnorm")
    text = histnorm.read_pairs(FIRST / "words.tsv")
    running = "\n\n".join(map(" ".join, sources(text)))
    (scratch / "modern.txt").write_text("".join(f"{' '.join(t for _, t in s)}.\n" for s in pairs))
    # Three times the pairs are enough for it to tell hands apart.
    found["channel"] = histnorm.train(pairs * 3, modern=scratch / "modern.txt", estimate=False)
    taught = [[Pair(source, source) for source, _ in pairs[0]]]
    found["based"] = histnorm.train(taught, base=found["channel"], unlabelled=running)
    return found, text


if __name__ == "__main__":
    folder = Path(sys.argv[1]) / "models"
    folder.mkdir(parents=True)
    shutil.copy(FIRST / "words.tsv", folder)
    with TemporaryDirectory() as scratch:
        found, text = train_models(Path(scratch))
    for name, model in found.items():
        model.save(folder / f"{name}.histnorm")
        rows = zip(
            (word for s in sources(text) for word in s), list_answers(model, text), strict=True
        )
        lines = (f"{word}\t{answer}\t{confidence:.6f}\n" for word, (answer, confidence) in rows)
        (folder / f"{name}.tsv").write_text("".join(lines), "utf-8")
