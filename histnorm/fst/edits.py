"""The spelling model: how likely a historical segment is for a modern one, and the reverse."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from histnorm.data.alignment import Edit
from histnorm.fst.automata import END, encode, ngram_model
from histnorm.fst.beliefs import COPY, START, Alignment, beliefs

MAX_EDITS = 4  # in a segment
JOINT_ORDER = 4
SMOOTHING = 2.0  # how many observations the beliefs are worth
OPENNESS = 0.5  # the part of a belief that no amount of data removes: another scribe may differ
OPTIONS_PER_SEGMENT = 80
FIRST_EDIT_ID = 0x10000  # above the symbols that an automaton treats as separators


class EditTable(NamedTuple):
    """For each historical segment, its options from cheapest to dearest. Segment 0 is ""."""

    first: np.ndarray  # [segments + 1]
    costs: np.ndarray  # [options, 3]: -log P(historical | modern), the reverse, and for the search
    output_first: np.ndarray  # [options + 1], into `outputs`
    outputs: np.ndarray
    edit_first: np.ndarray  # [options + 1], into `edits`
    edits: np.ndarray  # the ids of the option's single edits, for the joint model


class Lattices(NamedTuple):
    first: np.ndarray  # [words + 1]: each word's rows, one for each position
    segments: np.ndarray  # [positions, MAX_EDITS + 1]: the segment of each length there, or -1


class EditModel:
    def __init__(self, alignments: Iterable[tuple[Alignment, float]], modern_letters: str) -> None:
        self.modern_letters = modern_letters
        self._counts: dict[Alignment, float] = defaultdict(float)
        self._edit_ids: dict[Edit, int] = {}
        sequences = []
        for alignment, weight in alignments:
            edits = ((START, START), *alignment, (END, END))
            for length in range(1, MAX_EDITS + 1):
                for start in range(len(edits) - length + 1):
                    self._counts[edits[start : start + length]] += weight
            sequences += [*map(self._edit_id, alignment), 0]
        self.joint = ngram_model(np.array(sequences, np.int64), JOINT_ORDER)
        self._letters: set[str] = set()

    def prepare(self, words: Sequence[str]) -> tuple[EditTable, Lattices]:
        """A letter's options depend on that letter alone, so no word affects another."""
        if not self._letters >= (letters := {START, END, *"".join(words)}):
            self._letters |= letters
            self._segment_ids, self._table = self._compile()
        find, rows, first = self._segment_ids.get, [], [0]
        for word in words:
            text = START + word + END
            rows += [
                find(text[at : at + length], -1) if at + length <= len(text) else -1
                for at in range(len(text))
                for length in range(MAX_EDITS + 1)
            ]
            first.append(first[-1] + len(text))
        return self._table, Lattices(
            np.array(first), np.array(rows, np.int32).reshape(-1, MAX_EDITS + 1)
        )

    def _edit_id(self, edit: Edit) -> int:
        return self._edit_ids.setdefault(edit, FIRST_EDIT_ID + len(self._edit_ids))

    def _compile(self) -> tuple[dict[str, int], EditTable]:
        options: dict[tuple[str, str], list] = {}  # count, belief, edits
        totals: list[dict[str, float]] = [defaultdict(float), defaultdict(float)]
        for field, entries in enumerate(
            (self._counts.items(), beliefs(sorted(self._letters), self.modern_letters))
        ):
            for edits, weight in entries:
                sides = "".join([edit[0] for edit in edits]), "".join([edit[1] for edit in edits])
                options.setdefault(sides, [0.0, 0.0, edits])[field] += weight
                # Count each place where a string stands once, whatever gaps lie around it.
                for side in (0, 1) if field == 0 else ():
                    if edits[0][side] and edits[-1][side]:
                        totals[side][sides[side]] += weight
                    if len(edits) == 1:
                        totals[side][""] += weight
        segment_ids = {"": 0}
        segment = np.array([segment_ids.setdefault(s, len(segment_ids)) for s, _ in options])
        counts, believed = np.array([entry[:2] for entry in options.values()]).T
        evidence = counts + SMOOTHING * believed
        places = np.array([(totals[1][t], totals[0][s]) for s, t in options]) + SMOOTHING
        floor = OPENNESS * np.where(believed < COPY, believed, 0)
        costs = -np.log(np.minimum(evidence[:, None] / places + floor[:, None], 1))
        costs = np.column_stack((costs, costs @ (0.8, 0.2)))
        order = np.lexsort((costs[:, 2], segment))
        order = order[
            np.arange(len(order)) - np.searchsorted(segment[order], segment[order])
            < OPTIONS_PER_SEGMENT
        ]
        listed = list(options.items())
        outputs = [listed[index][0][1].replace(START, "") for index in order]
        ids = [
            [self._edit_id(edit) for edit in listed[index][1][2] if edit[0] not in (START, END)]
            for index in order
        ]
        return segment_ids, EditTable(
            np.searchsorted(segment[order], np.arange(len(segment_ids) + 1)),
            costs[order],
            np.cumsum([0, *map(len, outputs)]),
            encode(["".join(outputs)]),
            np.cumsum([0, *map(len, ids)]),
            np.array([edit for edits in ids for edit in edits], np.int32),
        )
