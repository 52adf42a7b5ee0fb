"""The edit model: how likely a historical segment is for a modern one, and the reverse.

A segment is a run of aligned edits, or one side of a row of lore. An *option* is one historical
segment h with one modern segment m. Its probability is a relative frequency, smoothed towards the
prior and the lore:

    P(h | m) = (count(h, m) + pseudo-count · (prior + lore)) / (count(m) + pseudo-count)
               + floor · prior

P(m | h) is the same with count(h). Copying a letter gets no floor.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, repeat
from typing import Any, NamedTuple

import numpy as np

from histnorm.constants import (
    COMMON_EDIT,
    COPY,
    DIRECT_SHARE,
    EDIT_PSEUDO_COUNT,
    LIKELY_EDIT,
    PRIOR_FLOOR,
    SEGMENT_EDITS,
)
from histnorm.data.alignment import Edit
from histnorm.data.lore import END, START, Lore, Rules
from histnorm.fst.automata import Automaton, encode, ngram_model, require_offsets
from histnorm.fst.prior import Alignment, align_rules, prior, prior_segments

LONGEST_LIGATURE = 3  # ﬃ → ffi
FIRST_EDIT_ID = 0x10000  # above the symbols that an automaton treats as separators
UNSEEN_EDIT = FIRST_EDIT_ID - 1
# The columns of EditTable.costs. The last two owe nothing to the training pairs, and copy for free.
CHANNEL = 0  # -log P(h | m)
DIRECT = 1  # -log P(m | h)
SEARCH = 2  # their mix, or the lore's cost if that is lower
PRIOR = 3  # -log (prior + lore)
LORE = 4  # 1 for a row of the language's lore, and infinite for any other edit
COLUMNS = 5

Option = tuple[str, str]


class Example(NamedTuple):
    """An aligned pair. Its segments that change something count `emphasis` times more."""

    alignment: Alignment
    weight: float
    emphasis: float = 0.0


class EditTable(NamedTuple):
    """For each historical segment, its options from cheapest to dearest.

    Segment 0 is "", whose options are the insertions. A table that extends another lacks it.
    """

    first: np.ndarray  # [segments + 1]
    costs: np.ndarray  # [options, COLUMNS]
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


class Segmentations(NamedTuple):
    """All ways to cut some words into the table's segments."""

    first: np.ndarray  # [words + 1]: each word's rows, one for each position
    segments: np.ndarray  # [positions, lengths]: the segment of each length there, or -1


@dataclass(slots=True)
class _Evidence:
    edits: str  # their ids, as characters
    count: float = 0.0
    prior: float = 0.0
    lore: float = 0.0


class _TableBuilder:
    """Gathers the evidence for each option."""

    def __init__(self, edit_ids: Mapping[Edit, int]) -> None:
        self.edit_ids = edit_ids
        self.options: dict[Option, _Evidence] = {}
        self.historical_totals: dict[str, float] = defaultdict(float)
        self.modern_totals: dict[str, float] = defaultdict(float)

    def observe(self, examples: Iterable[Example]) -> None:
        """Count each run of edits, and each of its two sides.

        An alignment becomes a string with one character for each edit. Then a slice is a run, and
        `translate` gives either side of it.
        """
        ends = {ord(START): START, ord(END): END}
        to_historical = ends | {number: edit[0] for edit, number in self.edit_ids.items()}
        to_modern = ends | {number: edit[1] for edit, number in self.edit_ids.items()}
        runs: dict[str, float] = defaultdict(float)
        for alignment, weight, emphasis in examples:
            edits = START + self._encode_edits(alignment) + END
            for length in range(1, SEGMENT_EDITS + 1):
                for start in range(len(edits) - length + 1):
                    run = edits[start : start + length]
                    runs[run] += weight
                    if emphasis and run.translate(to_historical) != run.translate(to_modern):
                        runs[run] += emphasis
        for run, weight in runs.items():
            historical = run.translate(to_historical)
            modern = run.translate(to_modern)
            self._evidence((historical, modern), run.strip(START + END)).count += weight
            # If its first or last edit is empty on a side, a shorter run has counted that side.
            if to_historical[ord(run[0])] and to_historical[ord(run[-1])]:
                self.historical_totals[historical] += weight
            if to_modern[ord(run[0])] and to_modern[ord(run[-1])]:
                self.modern_totals[modern] += weight
            # Each edit is one chance for an insertion or a deletion.
            if len(run) == 1:
                self.historical_totals[""] += weight
                self.modern_totals[""] += weight

    def add_prior(self, segments: Iterable[str], modern_letters: str, common: Rules) -> None:
        related = set(common)
        for segment in segments:
            for edits, probability in prior(segment, modern_letters, related):
                option = segment, "".join([modern for _, modern in edits])
                ids = "" if segment in (START, END) else self._encode_edits(edits)
                self._evidence(option, ids).prior += probability

    def add_lore(self, lore: Lore) -> None:
        for rule, edits in align_rules(lore.common).items():
            evidence = self._evidence(rule, self._encode_edits(edits))
            evidence.prior = max(evidence.prior, COMMON_EDIT)
        for rule, edits in align_rules(lore.spellings).items():
            self._evidence(rule, self._encode_edits(edits)).lore = LIKELY_EDIT

    def build(self) -> tuple[list[str], EditTable]:
        """The segments, and their options: smoothed, sorted and packed."""
        segments = [segment for segment, _ in self.options]
        empty_first = sorted(dict.fromkeys(segments), key=bool)
        ids = _number_items(empty_first)
        segment_of = np.array([ids[segment] for segment in segments])
        costs = self._costs()
        order = np.lexsort((costs[:, SEARCH], segment_of))
        listed = list(self.options.items())
        chosen = [listed[index] for index in order.tolist()]
        # END stays in an output, since it is the symbol that ends a word in an automaton.
        outputs = [modern.replace(START, "") for (_, modern), _ in chosen]
        return list(ids), EditTable(
            np.searchsorted(segment_of[order], np.arange(len(ids) + 1)),
            costs[order],
            *_pack(outputs),
            *_pack([evidence.edits for _, evidence in chosen]),
        )

    def _costs(self) -> np.ndarray:
        counts, priors, lore = np.array(
            [(e.count, e.prior, e.lore) for e in self.options.values()]
        ).T
        totals = np.array(
            [
                (self.modern_totals.get(m, 0), self.historical_totals.get(h, 0))
                for h, m in self.options
            ]
        )
        pseudo_counts = EDIT_PSEUDO_COUNT * (priors + lore)
        smoothed = (counts + pseudo_counts)[:, None] / (totals + EDIT_PSEUDO_COUNT)
        floor = PRIOR_FLOOR * np.where(priors < COPY, priors, 0)
        is_copy = np.array([_is_same_spelling(*option) for option in self.options])
        costs = np.empty((len(counts), COLUMNS))
        costs[:, [CHANNEL, DIRECT]] = -np.log(np.minimum(smoothed + floor[:, None], 1))
        mix = (costs[:, [CHANNEL, DIRECT]] * (1 - DIRECT_SHARE, DIRECT_SHARE)).sum(1)
        with np.errstate(divide="ignore"):
            costs[:, SEARCH] = np.minimum(mix, -np.log(PRIOR_FLOOR * lore))
            costs[:, PRIOR] = np.where(is_copy, 0, -np.log(np.maximum(priors, lore)))
        costs[:, LORE] = np.where(is_copy, 0, np.where(lore > 0, 1, np.inf))
        return costs

    def _evidence(self, option: Option, edits: str) -> _Evidence:
        if option not in self.options:
            self.options[option] = _Evidence(edits)
        return self.options[option]

    def _encode_edits(self, edits: Alignment) -> str:
        return "".join([chr(self.edit_ids.get(edit, UNSEEN_EDIT)) for edit in edits])


def _is_same_spelling(historical: str, modern: str) -> bool:
    if historical.isascii():
        return historical == modern
    return modern in (historical, unicodedata.normalize("NFKC", historical))


def _pack(strings: list[str]) -> tuple[np.ndarray, np.ndarray]:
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
    common_lore: Rules

    @classmethod
    def learn(cls, examples: list[Example], modern_letters: str, lore: Lore) -> "EditModel":
        """The prior may write any of `modern_letters`."""
        edits = dict.fromkeys(edit for example in examples for edit in example.alignment)
        edit_ids = _number_items(edits, FIRST_EDIT_ID)
        old_sides = [*edits, *align_rules(lore.common), *align_rules(lore.spellings)]
        letters = frozenset(START + END + modern_letters + "".join(old for old, _ in old_sides))
        builder = _TableBuilder(edit_ids)
        builder.observe(examples)
        builder.add_prior(prior_segments(letters), modern_letters, lore.common)
        builder.add_lore(lore)
        segments, table = builder.build()
        # An n-gram model has whole counts. Each example counts once, or more often for emphasis.
        sequences: list[int] = []
        for example in examples:
            repeats = 1 + int(np.sqrt(example.emphasis))
            sequences += [*(edit_ids[edit] for edit in example.alignment), ord(END)] * repeats
        return cls(
            _number_items(segments),
            table,
            ngram_model(np.array(sequences, np.int64), SEGMENT_EDITS),
            letters,
            modern_letters,
            {m: n for m, n in builder.modern_totals.items() if len(m) <= LONGEST_LIGATURE},
            edit_ids,
            lore.common,
        )

    def prepare(self, words: Sequence[str]) -> tuple[EditTable, Segmentations]:
        """A segment's options depend on that segment alone, so no word affects another."""
        segments = self.segments
        table = self.table
        new_letters = set("".join(words)) - self.letters
        if new_letters:
            added, options = self._options_for(new_letters)
            segments = segments | _number_items(added, len(segments))
            table = table.followed_by(options)
        return table, _cut(words, segments, self._prefixes)

    @cached_property
    def _prefixes(self) -> frozenset[str]:
        """What the longer segments start with."""
        return frozenset(s[:length] for s in self.segments for length in range(2, len(s)))

    def _options_for(self, new_letters: set[str]) -> tuple[list[str], EditTable]:
        builder = _TableBuilder(self.edit_ids)
        builder.modern_totals = self.modern_counts
        segments = [s for s in prior_segments(self.letters | new_letters) if new_letters & set(s)]
        builder.add_prior(segments, self.modern_letters, self.common_lore)
        return builder.build()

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
    def restored(cls, state: dict[str, Any], lore: Lore) -> "EditModel":
        table = EditTable(**state["table"])
        require_offsets(table.first, len(state["segments"]), len(table.costs))
        require_offsets(table.output_first, len(table.costs), len(table.outputs))
        require_offsets(table.edit_first, len(table.costs), len(table.edits))
        missing = COLUMNS - table.costs.shape[1]  # format 2 lacks the last ones
        costs = np.pad(table.costs, ((0, 0), (0, missing)), constant_values=np.inf)
        return cls(
            _number_items(state["segments"]),
            table._replace(costs=costs),
            Automaton.restored(state["joint"]),
            frozenset(state["letters"]),
            state["modern_letters"],
            state["modern_counts"],
            _number_items(map(tuple, state["edits"]), FIRST_EDIT_ID),
            lore.common,
        )


def _cut(words: Sequence[str], segments: Mapping[str, int], prefixes: Set[str]) -> Segmentations:
    texts = [START + word + END for word in words]
    text = "".join(texts)  # no segment has END before START, so none reaches into the next word
    columns = [np.full(len(text), segments.get("", -1), np.int32)]
    starts: Sequence[int] = range(len(text))
    while starts:
        length = len(columns)
        pieces = [text[at : at + length] for at in starts]
        columns.append(np.full(len(text), -1, np.int32))
        columns[length][starts] = list(map(segments.get, pieces, repeat(-1)))
        if length == 1:  # any one symbol may start a longer segment
            goes_on = [piece != END for piece in pieces]
        else:
            goes_on = [piece in prefixes for piece in pieces]
        starts = list(compress(starts, goes_on))
    return Segmentations(np.cumsum([0, *map(len, texts)]), np.stack(columns, 1))


def _number_items(items: Iterable[Any], start: int = 0) -> dict[Any, int]:
    return {item: number for number, item in enumerate(items, start)}
