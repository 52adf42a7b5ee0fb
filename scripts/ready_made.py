"""Score the ready-made models on their corpora's dev splits, which they never saw.

python -m scripts.ready_made accuracy [NAME...]
python -m scripts.ready_made transfer    # --adapt and --base, on another corpus of the language
python -m scripts.ready_made freemnorm   # as running text, scored as in Bawden et al. (2022)
"""

import argparse
import re
import time
from itertools import permutations

import histnorm
from histnorm.data.languages import pinned_group
from histnorm.data.pairs import Sentence, sources, tokens, window
from histnorm.data.preprocessing import is_punctuation
from histnorm.data.word_alignment import align_tokens
from histnorm.files import read_lines
from histnorm.normalizer.ready_made.building import corpus
from histnorm.normalizer.ready_made.recipes import recipes
from histnorm.runtime import silent
from scripts.held_out import trial

TAUGHT_PAIRS = 100
SCORED_TOKENS = 6000


def text_of(name: str, split: str) -> list[Sentence]:
    return corpus(recipes()[name], split, silent)


def scores(model: histnorm.Normalizer, text: list[Sentence]) -> dict[str, float]:
    """Percentages of the words. `harm` is of those that needed no change."""
    given = [word for sentence in sources(text) for word in (*sentence, "")]
    found = (new for old, new in zip(given, model.normalize_words(given), strict=True) if old)
    rows = [
        [word.replace("’", "'") for word in (*pair, new)]
        for pair, new in zip(tokens(text), found, strict=True)
        if not any(map(is_punctuation, pair))
    ]
    folded = [[word.lower() for word in row] for row in rows]
    outcomes = {
        "accuracy": [right == new for _, right, new in folded],
        "unchanged": [right == old for old, right, _ in folded],
        "harm": [new != old for old, right, new in folded if old == right],
        "with_case": [right == new for _, right, new in rows],
    }
    return {name: round(100 * sum(hits) / len(hits), 2) for name, hits in outcomes.items()}


def accuracy(names: list[str], split: str) -> None:
    for name in names:
        started = time.process_time()
        built = recipes()[name].path.exists()
        model = histnorm.load(name)
        seconds = "cached" if built else f"built in {time.process_time() - started:.0f} s"
        print(name, scores(model, text_of(name, "dev")), seconds, flush=True)


def transfer(names: list[str], split: str) -> None:
    """The pairs are the first of the training split. With `split` train, other passages of it are
    scored, which is for choosing constants."""
    for base, other in [*permutations(names, 2), *zip(names, names, strict=True)]:
        language = recipes()[base].language
        if language != recipes()[other].language or (base == other and split == "train"):
            continue
        pairs, text = trial(text_of(other, "train"), TAUGHT_PAIRS, 0)[1:3]
        if split == "dev":
            whole = text_of(other, "dev")
            step = max(len(tokens(whole)), SCORED_TOKENS) // 6
            text = [s for n in range(6) for s in window(whole, n * step, n * step + 1000)]
        model = histnorm.load(base)
        running = "\n\n".join(map(" ".join, sources(text)))
        models = {"base": model, "adapted": histnorm.train(base=model, unlabelled=running)}
        if base != other:
            models["pairs"] = histnorm.train(pairs, language=language, estimate=False)
            models["both"] = histnorm.train(pairs, base=model, estimate=False)
        found = {kind: scores(each, text)["accuracy"] for kind, each in models.items()}
        print(base, "on the corpus of", other, found, flush=True)


def freemnorm(names: list[str], split: str) -> None:
    lines = (line for f in pinned_group("freemnorm.dev") for line in read_lines(f.fetch()))
    rows = [line.split("\t") for line in lines if line.count("\t") == 1]
    originals, right = ([row[side] for row in rows] for side in (0, 1))
    print("unchanged", symmetrized_accuracy(originals, right))
    trained = histnorm.train(text_of("fr-1650", "train"), language="fr", estimate=False)
    for name, model in {"fr-1650": histnorm.load("fr-1650"), "trained": trained}.items():
        found = model.normalize("\n\n".join(originals)).split("\n\n")
        print(name, symmetrized_accuracy(found, right))


def symmetrized_accuracy(found: list[str], right: list[str]) -> float:
    """The mean of each side's share of tokens that the other side has in their place."""
    equal = 0
    totals = [0, 0]
    for texts in zip(found, right, strict=True):
        ours, theirs = map(_tokenized, texts)
        equal += sum(len(ours[a]) for a, b in align_tokens(ours, theirs) if ours[a] == theirs[b])
        totals = [totals[0] + len(ours), totals[1] + len(theirs)]
    return round(50 * sum(equal / total for total in totals), 2)


def _tokenized(text: str) -> list[str]:
    """Cut before punctuation, where a run of one mark counts once, and after an apostrophe."""
    apart = re.sub(r"""([,.;?!:)("…-])\1*""", r" \1", text)
    return re.sub(r"""(?<=['"’])""", " ", apart).split()


def main() -> None:
    studies = {"accuracy": accuracy, "transfer": transfer, "freemnorm": freemnorm}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=studies)
    parser.add_argument("names", nargs="*", default=list(recipes()))
    parser.add_argument("--split", choices=("train", "dev"), default="dev")
    arguments = parser.parse_args()
    studies[arguments.study](arguments.names, arguments.split)


if __name__ == "__main__":
    main()
