"""Scoring one's own predictions with the benchmark's metrics and tests."""

import math
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from histnorm.data.arguments import as_list, as_strings
from histnorm.data.pair_tables import holds_sentences
from histnorm.data.pairs import Pair, tokens
from histnorm.data.string_folding import fold_case
from histnorm.errors import HistnormError
from histnorm.evaluation.alignment import predictions_for, word_pairs
from histnorm.evaluation.error_analysis import (
    KINDS,
    LENGTHS,
    confusions,
    count_errors,
    disagreements,
    score_changes,
)
from histnorm.evaluation.metrics import score
from histnorm.evaluation.significance import compare
from histnorm.version import __version__


def evaluate(
    gold: Iterable[Sequence[str]],
    predicted: Iterable[str],
    *,
    known: Iterable[str] | None = None,
    against: Iterable[str] | None = None,
    ignore_case: bool = False,
) -> dict[str, Any]:
    """Score a prediction for each (original, normalized) pair of `gold`.

    Pairs of sentences are scored by their words. `known` are the originals that training saw, and
    `against` is another system's predictions.
    """
    rows = [as_strings(row, "each gold pair") for row in as_list(gold, "gold")]
    if not rows:
        raise HistnormError("there are no gold pairs to score against")
    if min(map(len, rows)) < 2:
        raise HistnormError("each gold pair must have an original and a normalization")
    pairs = [Pair(*row[:2]) for row in rows]
    sentences = [word_pairs(*pair) for pair in pairs] if holds_sentences(pairs) else []
    pairs = tokens(sentences) or pairs

    def comparable(words: Iterable[str]) -> list[str]:
        return [fold_case(w) if ignore_case else unicodedata.normalize("NFC", w) for w in words]

    def by_word(predictions: Iterable[str], name: str) -> list[str]:
        given = as_strings(predictions, name)
        if len(given) != len(rows):
            raise HistnormError(f"{len(given)} predictions for {len(rows)} gold pairs")
        aligned = (
            predictions_for(s, text, False) for s, text in zip(sentences, given, strict=False)
        )
        return comparable([word for words in aligned for word in words] or given)

    sources = comparable(pair.source for pair in pairs)
    targets = comparable(pair.target for pair in pairs)
    outputs = by_word(predicted, "predicted")
    seen = set(map(fold_case, [] if known is None else as_strings(known, "known")))
    is_known = None if known is None else np.array([fold_case(word) in seen for word in sources])
    subsets = {
        name: {key: None if math.isnan(v) else v for key, v in values.items() if key != "lcs"}
        for name, values in score(sources, targets, outputs, is_known).items()
    }
    result: dict[str, Any] = {**subsets.pop("all"), **subsets}
    counts = count_errors(sources, targets, outputs)
    result["errors"] = confusions(sources, targets, outputs)
    result["kinds"] = {kind: counts[kind] for kind in KINDS}
    result["changes"] = score_changes(counts)
    result["lengths"] = {
        band: {what: counts[f"{band}_{what}"] for what in ("tokens", "errors")} for band in LENGTHS
    }
    if against is not None:
        others = by_word(against, "against")
        result["disagreements"] = disagreements(sources, targets, outputs, others)
        result["against"] = _compare_outputs(sources, targets, outputs, others)
    return result | {"signature": signature(ignore_case, aligned=bool(sentences))}


def _compare_outputs(
    sources: list[str], targets: list[str], outputs: list[str], others: list[str]
) -> dict[str, float]:
    """As shares, like all that `evaluate` returns, where `compare` has points."""
    ours = np.array(list(map(str.__eq__, targets, outputs)))
    theirs = np.array(list(map(str.__eq__, targets, others)))
    numbers = {word: number for number, word in enumerate(dict.fromkeys(map(fold_case, sources)))}
    types = np.array([numbers[fold_case(word)] for word in sources])
    found = compare(ours[None, None], theirs[None, None], types)._asdict()  # one chunk, one seed
    for name in ("difference", "low", "high"):
        found[name] /= 100
    return {"accuracy": float(theirs.mean()), **found}


def signature(ignore_case: bool, aligned: bool) -> str:
    """Scores can be compared if this is the same."""
    case = "ignored" if ignore_case else "kept"
    words = "aligned" if aligned else "given"
    return f"case:{case}|words:{words}|version:{__version__}"


def format_scores(result: dict[str, Any]) -> str:
    """What `evaluate` returned, as a table for a terminal."""
    lines = [f"{'':14}{'tokens':>9}{'accuracy':>10}{'CER':>8}"]
    for name in ("all", "known", "unknown", "identity", "non_identity"):
        row = result if name == "all" else result.get(name)
        if row and row["tokens"]:
            lines.append(f"{name:14}{row['tokens']:9,}{row['accuracy']:10.2%}{row['cer']:8.4f}")
    lines += _format_analysis(result) if "kinds" in result else []
    other = result.get("against")
    if other:
        lines += [
            f"\nThe other system has {other['accuracy']:.2%}. "
            f"The difference is {100 * other['difference']:+.2f} points "
            f"(95% interval {100 * other['low']:+.2f} to {100 * other['high']:+.2f}).",
            f"p = {other['p']:.3g} by a paired bootstrap over word types; "
            f"{other['p_mcnemar']:.3g} by McNemar's test, which overstates significance.",
        ]
    if result["errors"]:
        lines.append("\nCommonest errors:")
        for e in result["errors"]:
            change = " → ".join(filter(None, [e["original"], e["predicted"] or "nothing"]))
            lines.append(f"{e['count']:6,}  {change}, not {e['gold']}")
    if result.get("disagreements"):
        lines.append("\nWhere the two most often differ (this one / the other):")
        for e in result["disagreements"]:
            both = " → ".join(filter(None, [e["original"], f"{e['predicted']} / {e['other']}"]))
            lines.append(f"{e['count']:6,}  {both}; right is {e['gold']}")
    return "\n".join([*lines, "", result["signature"]])


def _format_analysis(result: dict[str, Any]) -> list[str]:
    lines = [
        f"{band + ' words':14}{row['tokens']:9,}{1 - row['errors'] / row['tokens']:10.2%}"
        for band, row in result["lengths"].items()
        if row["tokens"]
    ]
    scores = [
        f"{name} {value:.2%}" for name, value in result["changes"].items() if value is not None
    ]
    kinds = [f"{n:,} {kind.replace('_', ' ')}" for kind, n in result["kinds"].items() if n]
    parts = {"\nChanges": scores, "Errors": kinds}
    return lines + [f"{title}: {', '.join(values)}." for title, values in parts.items() if values]
