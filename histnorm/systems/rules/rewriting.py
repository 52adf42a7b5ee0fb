"""Context-sensitive rewrite rules, applied best first along the prefixes of a lexicon."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby

from histnorm.data.alignment import Edit
from histnorm.data.lexicon import Prefixes

BOUNDARY = "\0"
# Where a rule applies: the previous output character, the source, and the next source character.
LeftSide = tuple[str, str, str]


def learn_rules(aligned: Iterable[tuple[list[Edit], int]]) -> dict[LeftSide, dict[str, int]]:
    """How often each left side was rewritten as each target."""
    rules: dict[LeftSide, Counter[str]] = defaultdict(Counter)
    for edits, count in aligned:
        for left_side, target in _extract_rules(edits):
            rules[left_side][target] += count
    return {left_side: dict(targets) for left_side, targets in rules.items()}


class RewriteRules:
    """Rewrites a word into the lexicon. A rule costs the inverse of its relative frequency."""

    def __init__(self, rules: dict[LeftSide, dict[str, int]], lexicon: Prefixes) -> None:
        self.rules = rules
        self.lexicon = lexicon
        counts = [count for targets in rules.values() for count in targets.values()]
        self.least_total = 2 * sum(counts) / max(1, len(counts))  # so that rare rules are dear
        self.longest = max((len(source) for _, source, _ in rules), default=0)

    def rewrite(self, word: str) -> str:
        """The cheapest lexicon word that the rules reach, or ""."""
        visited = set()
        # The gaps between characters, where rules insert, alternate with the characters.
        queue = [(0.0, "", 0, True)]
        while queue:
            cost, output, position, in_gap = heapq.heappop(queue)
            if (output, position, in_gap) in visited:
                continue
            visited.add((output, position, in_gap))
            if in_gap or position < len(word):
                for rule_cost, read, target in self._find_rules(output, word[position:], in_gap):
                    successor = cost + rule_cost, output + target, position + read, not in_gap
                    heapq.heappush(queue, successor)
            elif "" in self.lexicon.following(output):
                return output
        return ""

    def _find_rules(self, output: str, rest: str, in_gap: bool) -> Iterator[tuple[float, int, str]]:
        """The rules that keep the output a prefix of a word: cost, characters read, target."""
        before = output[-1:] or BOUNDARY
        text = rest + BOUNDARY
        lengths = [0] if in_gap else range(1, min(self.longest, len(rest)) + 1)
        rules = [
            (read, target, count)
            for read in lengths
            for target, count in self.rules.get((before, text[:read], text[read]), {}).items()
        ]
        total = max(self.least_total, sum(count for _, _, count in rules))
        for read, target, count in rules:
            if all(c in self.lexicon.following(output + target[:n]) for n, c in enumerate(target)):
                covered = max(1, 2 * read - 1)  # its characters, and the gaps between them
                yield total / count * covered, read, target


def _extract_rules(edits: list[Edit]) -> Iterator[tuple[LeftSide, str]]:
    """One rule for each unchanged character, each run of changed ones, and each gap."""
    empty_gap = ("", "")
    rewrites: list[Edit] = [empty_gap]
    for source, target in _join_changes(edits):
        if source:
            rewrites += [(source, target), empty_gap]
        else:  # an insertion fills the gap
            rewrites[-1] = ("", target)
    output = BOUNDARY
    rest = "".join(source for source, _ in rewrites) + BOUNDARY
    for source, target in rewrites:
        rest = rest[len(source) :]
        yield (output[-1], source, rest[0]), target
        output += target


def _join_changes(edits: list[Edit]) -> Iterator[Edit]:
    """Adjacent edits that change something become one."""
    for is_copy, group in groupby(edits, lambda edit: edit[0] == edit[1]):
        if is_copy:
            yield from group
        else:
            sources, targets = zip(*group, strict=True)
            yield "".join(sources), "".join(targets)
