"""Context-sensitive rewrite rules, applied best first along the prefixes of a lexicon."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby

from histnorm.data.alignment import Edit
from histnorm.data.lexicon import Prefixes

BOUNDARY = "\0"
Place = tuple[str, str, str]  # the previous output character, the source, the next source character


class RewriteRules:
    def __init__(self, aligned: Iterable[tuple[list[Edit], int]], lexicon: Prefixes) -> None:
        self.lexicon = lexicon
        self.rules: dict[Place, Counter[str]] = defaultdict(Counter)
        for edits, count in aligned:
            for place, target in _rules_in(edits):
                self.rules[place][target] += count
        counts = [count for targets in self.rules.values() for count in targets.values()]
        self.twice_the_mean = 2 * sum(counts) / max(1, len(counts))
        self.longest = max((len(source) for _, source, _ in self.rules), default=0)

    def rewrite(self, word: str) -> str:
        """The cheapest lexicon word that the rules reach, or ""."""
        text, done = word + BOUNDARY, set()
        # Gaps and characters alternate: `gap` says which of them comes next.
        queue = [(0.0, "", 0, True)]
        while queue:
            cost, output, at, gap = heapq.heappop(queue)
            if (output, at, gap) in done:
                continue
            done.add((output, at, gap))
            if at == len(word) and not gap:
                if "" in self.lexicon.following(output):
                    return output
                continue
            lengths = [0] if gap else range(1, min(self.longest, len(word) - at) + 1)
            places = [(output[-1:] or BOUNDARY, text[at : at + k], text[at + k]) for k in lengths]
            rules = [
                (len(p[1]), *rule)
                for p in places
                if p in self.rules
                for rule in self.rules[p].items()
            ]
            total = max(self.twice_the_mean, sum(count for _, _, count in rules))
            for k, target, count in rules:
                if all(
                    c in self.lexicon.following(output + target[:n]) for n, c in enumerate(target)
                ):
                    step = total / count * max(1, 2 * k - 1)
                    heapq.heappush(queue, (cost + step, output + target, at + k, not gap))
        return ""


def _rules_in(edits: list[Edit]) -> Iterator[tuple[Place, str]]:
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
