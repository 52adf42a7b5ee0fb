"""The edit model: how likely a historical segment is for a modern one, and the reverse.

A segment is a run of up to MAX_EDITS aligned edits. An *option* is one historical segment h with
one modern segment m. Its probability is a relative frequency, smoothed towards the prior:

    P(h | m) = (count(h, m) + PSEUDO_COUNT · prior) / (count(m) + PSEUDO_COUNT) + FLOOR · prior

P(m | h) is the same with count(h). Copying a letter gets no floor.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from histnorm.data.alignment import Edit
from histnorm.fst.automata import END, Automaton, encode, ngram_model, require_offsets
from histnorm.fst.prior import COPY, START, Alignment, prior, prior_segments

MAX_EDITS = 4  # in a segment
JOINT_ORDER = 4  # of the n-gram model over single edits
PSEUDO_COUNT = 2.0  # how many observations the prior is worth
FLOOR = 0.5  # the part of the prior that no amount of data removes: another scribe may differ
SEARCH_MIX = (0.8, 0.2)  # of the costs in the two directions, for ordering a search
OPTIONS_PER_SEGMENT = 80
LONGEST_PRIOR_OUTPUT = 3  # ﬃ → ffi
FIRST_EDIT_ID = 0x10000  # above the symbols that an automaton treats as separators
UNSEEN_EDIT = FIRST_EDIT_ID - 1
CHANNEL, DIRECT, SEARCH = range(3)  # the columns of EditTable.costs

Option = tuple[str, str]


class EditTable(NamedTuple):
    """For each historical segment, its options from cheapest to dearest. Segment 0 is ""."""

    first: np.ndarray  # [segments + 1]
    costs: np.ndarray  # [options, 3]: -log P(h | m), -log P(m | h), and their mix
    output_first: np.ndarray  # [options + 1], into `outputs`
    outputs: np.ndarray
    edit_first: np.ndarray  # [options + 1], into `edits`
    edits: np.ndarray  # the ids of the option's single edits, for the joint model

    def followed_by(self, other: "EditTable") -> "EditTable":
        def offsets(mine: np.ndarray, theirs: np.ndarray) -> np.ndarray:
            return np.concatenate((mine, mine[-1] + theirs[1:]))

        return EditTable(
            offsets(self.first, other.first),
            np.concatenate((self.costs, other.costs)),
            offsets(self.output_first, other.output_first),
            np.concatenate((self.outputs, other.outputs)),
            offsets(self.edit_first, other.edit_first),
            np.concatenate((self.edits, other.edits)),
        )


class Lattices(NamedTuple):
    """All ways to cut some words into the table's segments."""

    first: np.ndarray  # [words + 1]: each word's rows, one for each position
    segments: np.ndarray  # [positions, MAX_EDITS + 1]: the segment of each length there, or -1


class _Counts:
    """The evidence for each option. Edits are written as strings of their ids."""

    def __init__(self, edit_ids: Mapping[Edit, int]) -> None:
        self.edit_ids = edit_ids
        self.options: dict[Option, list[Any]] = {}  # count, prior, edits
        self.historical: dict[str, float] = defaultdict(float)
        self.modern: dict[str, float] = defaultdict(float)

    def observe(self, alignments: Iterable[tuple[Alignment, float]]) -> None:
        runs: dict[str, float] = defaultdict(float)
        for alignment, weight in alignments:
            edits = START + self._written(alignment) + END
            for length in range(1, MAX_EDITS + 1):
                for start in range(len(edits) - length + 1):
                    runs[edits[start : start + length]] += weight
        read = {ord(START): START, 0: END} | {i: edit[0] for edit, i in self.edit_ids.items()}
        written = {ord(START): START, 0: END} | {i: edit[1] for edit, i in self.edit_ids.items()}
        for run, weight in runs.items():
            option = run.translate(read), run.translate(written)
            self.options.setdefault(option, [0.0, 0.0, run.strip(START + END)])[0] += weight
            first, last = ord(run[0]), ord(run[-1])
            # Count each place where a string stands once, whatever gaps lie around it.
            if read[first] and read[last]:
                self.historical[option[0]] += weight
            if written[first] and written[last]:
                self.modern[option[1]] += weight
            if len(run) == 1:
                self.historical[""] += weight
                self.modern[""] += weight

    def add_prior(self, segments: Iterable[str], modern_letters: str) -> None:
        for segment in segments:
            for edits, probability in prior(segment, modern_letters):
                option = segment, "".join([modern for _, modern in edits])
                ids = "" if segment in (START, END) else self._written(edits)
                self.options.setdefault(option, [0.0, 0.0, ids])[1] += probability

    def table(self) -> tuple[list[str], EditTable]:
        """The segments, and their options: smoothed, pruned and packed."""
        ids = {"": 0} if "" in (segment for segment, _ in self.options) else {}
        segment_of = np.array([ids.setdefault(segment, len(ids)) for segment, _ in self.options])
        costs = self._smoothed_costs()
        kept = _cheapest_options(segment_of, costs[:, SEARCH])
        listed = list(self.options.items())
        outputs = [listed[index][0][1].replace(START, "") for index in kept.tolist()]
        edits = [listed[index][1][2] for index in kept.tolist()]
        return list(ids), EditTable(
            np.searchsorted(segment_of[kept], np.arange(len(ids) + 1)),
            costs[kept],
            *_packed(outputs),
            *_packed(edits),
        )

    def _smoothed_costs(self) -> np.ndarray:
        counts, priors = np.array([entry[:2] for entry in self.options.values()]).T
        totals = [(self.modern.get(m, 0), self.historical.get(h, 0)) for h, m in self.options]
        smoothed = (counts + PSEUDO_COUNT * priors)[:, None] / (np.array(totals) + PSEUDO_COUNT)
        floor = FLOOR * np.where(priors < COPY, priors, 0)
        costs = -np.log(np.minimum(smoothed + floor[:, None], 1))
        return np.column_stack((costs, (costs * SEARCH_MIX).sum(1)))

    def _written(self, edits: Alignment) -> str:
        return "".join([chr(self.edit_ids.get(edit, UNSEEN_EDIT)) for edit in edits])


def _cheapest_options(segment_of: np.ndarray, costs: np.ndarray) -> np.ndarray:
    order = np.lexsort((costs, segment_of))
    rank = np.arange(len(order)) - np.searchsorted(segment_of[order], segment_of[order])
    return order[rank < OPTIONS_PER_SEGMENT]


def _packed(strings: list[str]) -> tuple[np.ndarray, np.ndarray]:
    return np.cumsum([0, *map(len, strings)]), encode(["".join(strings)])[:-1]


@dataclass(frozen=True)
class EditModel:
    """The table of options, and a joint n-gram model over single edits. It never changes."""

    segments: dict[str, int]
    table: EditTable
    joint: Automaton
    # For the letters that only a later text brings:
    letters: frozenset[str]
    modern_letters: str
    modern_counts: dict[str, float]
    edit_ids: dict[Edit, int]

    @classmethod
    def learn(cls, alignments: list[tuple[Alignment, float]], modern_letters: str) -> "EditModel":
        """From weighted alignments. The prior may write any of `modern_letters`."""
        edits = dict.fromkeys(edit for alignment, _ in alignments for edit in alignment)
        edit_ids = {edit: FIRST_EDIT_ID + number for number, edit in enumerate(edits)}
        letters = frozenset(START + END + modern_letters + "".join(source for source, _ in edits))
        counts = _Counts(edit_ids)
        counts.observe(alignments)
        counts.add_prior(prior_segments(letters), modern_letters)
        segments, table = counts.table()
        sequences = [i for alignment, _ in alignments for i in (*map(edit_ids.get, alignment), 0)]
        return cls(
            _numbered(segments),
            table,
            ngram_model(np.array(sequences, np.int64), JOINT_ORDER),
            letters,
            modern_letters,
            {m: n for m, n in counts.modern.items() if len(m) <= LONGEST_PRIOR_OUTPUT},
            edit_ids,
        )

    def prepare(self, words: Sequence[str]) -> tuple[EditTable, Lattices]:
        """A segment's options depend on that segment alone, so no word affects another."""
        segments, table = self.segments, self.table
        if new := set("".join(words)) - self.letters:
            added, options = self._options_for(new)
            segments = segments | _numbered(added, len(segments))
            table = table.followed_by(options)
        find, rows, first = segments.get, [], [0]
        for word in words:
            text = START + word + END
            rows += [
                find(text[at : at + length], -1) if at + length <= len(text) else -1
                for at in range(len(text))
                for length in range(MAX_EDITS + 1)
            ]
            first.append(first[-1] + len(text))
        return table, Lattices(np.array(first), np.array(rows, np.int32).reshape(-1, MAX_EDITS + 1))

    def _options_for(self, new_letters: set[str]) -> tuple[list[str], EditTable]:
        counts = _Counts(self.edit_ids)
        counts.modern = self.modern_counts
        segments = prior_segments(self.letters | new_letters)
        counts.add_prior([s for s in segments if new_letters & set(s)], self.modern_letters)
        return counts.table()

    def state(self) -> dict[str, Any]:
        return {
            "segments": list(self.segments),
            "table": self.table._asdict(),
            "joint": self.joint._asdict(),
            "letters": sorted(self.letters),
            "modern_letters": self.modern_letters,
            "modern_counts": self.modern_counts,
            "edits": list(self.edit_ids),
        }

    @classmethod
    def restored(cls, state: dict[str, Any]) -> "EditModel":
        table = EditTable(**state["table"])
        require_offsets(table.first, len(state["segments"]), len(table.costs))
        require_offsets(table.output_first, len(table.costs), len(table.outputs))
        require_offsets(table.edit_first, len(table.costs), len(table.edits))
        return cls(
            _numbered(state["segments"]),
            table,
            Automaton.restored(state["joint"]),
            frozenset(state["letters"]),
            state["modern_letters"],
            state["modern_counts"],
            _numbered(map(tuple, state["edits"]), FIRST_EDIT_ID),
        )


def _numbered(items: Iterable[Any], start: int = 0) -> dict[Any, int]:
    return {item: number for number, item in enumerate(items, start)}
