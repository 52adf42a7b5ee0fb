"""Context-sensitive rewrite rules, applied best first along the prefixes of a lexicon."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby

from histnorm.data.alignment import Edit
from histnorm.data.lexicon import Prefixes

BOUNDARY = "\0"
Place = tuple[str, str, str]  # the previous output character, the source, the next source character


def learn_rules(aligned: Iterable[tuple[list[Edit], int]]) -> dict[Place, dict[str, int]]:
    """How often each place was rewritten as each target."""
    rules: dict[Place, Counter[str]] = defaultdict(Counter)
    for edits, count in aligned:
        for place, target in _rules_in(edits):
            rules[place][target] += count
    return {place: dict(targets) for place, targets in rules.items()}


class RewriteRules:
    """Rewrites a word into the lexicon. A rule costs the inverse of its relative frequency."""

    def __init__(self, rules: dict[Place, dict[str, int]], lexicon: Prefixes) -> None:
        self.rules, self.lexicon = rules, lexicon
        counts = [count for targets in rules.values() for count in targets.values()]
        self.least_total = 2 * sum(counts) / max(1, len(counts))  # so that rare places are dear
        self.longest = max((len(source) for _, source, _ in rules), default=0)

    def rewrite(self, word: str) -> str:
        """The cheapest lexicon word that the rules reach, or ""."""
        done = set()
        # Gaps and characters alternate: `gap` says which of them comes next.
        queue = [(0.0, "", 0, True)]
        while queue:
            cost, output, at, gap = heapq.heappop(queue)
            if (output, at, gap) in done:
                continue
            done.add((output, at, gap))
            if gap or at < len(word):
                for step, read, target in self._steps(output, word[at:], gap):
                    heapq.heappush(queue, (cost + step, output + target, at + read, not gap))
            elif "" in self.lexicon.following(output):
                return output
        return ""

    def _steps(self, output: str, rest: str, gap: bool) -> Iterator[tuple[float, int, str]]:
        """The rules that keep the output a prefix of a word: cost, characters read, target."""
        before, text = output[-1:] or BOUNDARY, rest + BOUNDARY
        rules = [
            (read, *rule)
            for read in ([0] if gap else range(1, min(self.longest, len(rest)) + 1))
            for rule in self.rules.get((before, text[:read], text[read]), {}).items()
        ]
        total = max(self.least_total, sum(count for _, _, count in rules))
        for read, target, count in rules:
            if all(c in self.lexicon.following(output + target[:n]) for n, c in enumerate(target)):
                yield total / count * max(1, 2 * read - 1), read, target  # also its inner gaps


def _rules_in(edits: list[Edit]) -> Iterator[tuple[Place, str]]:
    """One rule for each unchanged character, each run of changed ones, and each gap."""
    steps: list[Edit] = [("", "")]
    for same, group in groupby(edits, lambda edit: edit[0] == edit[1]):
        run = list(group)
        for source, target in (
            run if same else [("".join(e[0] for e in run), "".join(e[1] for e in run))]
        ):
            if source:
                steps += [(source, target), ("", "")]
            else:
                steps[-1] = ("", target)
    output, rest = BOUNDARY, "".join(source for source, _ in steps) + BOUNDARY
    for source, target in steps:
        rest = rest[len(source) :]
        yield (output[-1], source, rest[0]), target
        output += target
