"""Which row of a sheet is its header, and what the names in it mean."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from histnorm.data.sheets import Row
from histnorm.data.string_folding import strip_accents
from histnorm.data.workbooks import ROWS_ABOVE_HEADER

ALIKE = 0.5  # two spellings of one word share at least this much, on average
NEARLY_SAME = 0.7  # two names of columns, such as "old form" and "new form", share less
NAME_PART = re.compile(r"[^\W_]+")
# The roles of a column
SOURCE = "source"
TARGET = "target"
OTHER = "other"
# A header's first matching line gives its role, so "Early Modern" is a source and "Modern form" a
# target. Of two columns in one role, that of the earlier line is taken.
NAMES = [
    (role, frozenset(names.split()))
    for role, names in (
        (
            SOURCE,
            "original orig originale originalform historical historic hist historisch diplomatic "
            "dipl transcription ancien old alt early middle raw unnormalized unnormalised",
        ),
        (
            TARGET,
            "normalized normalised normalization normalisation norm modern modernized modernised "
            "reg regularized regularised normalisiert normalisierung moderne normalisé moderno",
        ),
        (TARGET, "target trg tgt new correct corrected correction standard gold output ziel neu"),
        (SOURCE, "word words token tokens form wordform wort wortform mot spelling variant input"),
        (SOURCE, "text texte texto sentence satz"),
        (SOURCE, "source src quelle"),
        (
            OTHER,
            "id n no nr number count freq frequency author autor title titel note notes comment "
            "page line date year lemma pos tag context confidence alternatives predicted file "
            "type ids lemmas lemmata lemme lema lexeme headword stem tags upos xpos postag wortart "
            "msd morph feats ner gloss translation speaker rank",
        ),
    )
]


class HeaderName(NamedTuple):
    """What a header cell says. `exact` if it has no word besides the known ones."""

    role: str
    rank: int
    exact: bool


def find_header(rows: Sequence[Row]) -> Row | None:
    """A row of names, with only a title above it. A pair such as `forme, form` is none."""
    likely = None  # it may yet turn out to be a title
    for index, row in enumerate(rows[: ROWS_ABOVE_HEADER + 1]):
        names = [classify_name(cell) for cell in row.cells]
        exact = {name.role for name in names if name.exact}
        if exact >= {SOURCE, TARGET}:
            return row
        if _reads_as_pair(row, names):
            break
        widest = row.filled > max((above.filled for above in rows[:index]), default=0)
        if len(exact) > 1 or (widest and _reads_as_header(row, names, rows[index + 1 :])):
            likely = likely or row
    return likely


def classify_name(cell: str) -> HeaderName:
    words = split_name(cell)
    if len(words) > 3:  # perhaps with a remark: Modern (checked in May)
        words = split_name(cell.partition("(")[0])
    exact = all(map(_is_known, words))
    if len(words) > 1 and words[-1] in NAMES[-1][1] and words[-1] != "line":  # "word count"
        return HeaderName(OTHER, len(NAMES), exact)
    for rank, (role, names) in enumerate(NAMES if len(words) <= 3 else []):
        if names.intersection(words):
            return HeaderName(role, rank, exact)
    return HeaderName("", len(NAMES), False)


def split_name(cell: str) -> list[str]:
    """Its words in lower case. ModernForm has two, since both are known; OldShelfmark has one."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", cell[:100])
    parts = NAME_PART.findall(spaced.casefold())
    return parts if all(map(_is_known, parts)) else NAME_PART.findall(cell[:100].casefold())


def _is_known(word: str) -> bool:
    return any(word in names for _, names in NAMES)


def find_columns_named(row: Row, name: str) -> list[int]:
    """Columns of exactly this name, or else those with a name like "Modern spelling"."""
    name = name.strip().casefold()
    cells = [cell.strip().casefold() for cell in row.cells]
    return [column for column, cell in enumerate(cells) if cell == name] or [
        column
        for column, cell in enumerate(cells)
        if name in split_name(cell) and len(split_name(cell)) < 3
    ]


def find_columns_in_role(header: Row, role: str) -> list[int]:
    return [column for column, cell in enumerate(header.cells) if classify_name(cell).role == role]


def has_known_name(row: Row) -> bool:
    return any(classify_name(cell).role for cell in row.cells)


def names_normalization(cell: str) -> bool:
    name = classify_name(cell)
    return name.role == TARGET and name.exact


def names_original(cell: str) -> bool:
    """As "old" and "diplomatic" do. A "word" or a "text" may be in any spelling."""
    return classify_name(cell).rank == 0


def find_old_and_new(row: Row) -> list[int]:
    """The two columns, if the row is a header that names just one of each."""
    names = list(map(classify_name, row.cells))
    columns = []
    for role in (SOURCE, TARGET):
        found = [column for column, name in enumerate(names) if name.exact and name.role == role]
        if len(found) != 1:
            return []
        columns += found
    return columns


def measure_likeness(left: str, right: str) -> float:
    return Levenshtein.normalized_similarity(
        *(strip_accents(cell[:200].strip().lower()) for cell in (left, right))
    )


def _reads_as_pair(row: Row, names: list[HeaderName]) -> bool:
    """Two names can be alike too, as "Modern English" and "Early Modern English" are."""
    words = [cell for cell in row.cells if any(map(str.isalpha, cell))]
    if len(words) != 2:
        return False
    if {SOURCE, TARGET} <= {name.role for name in names}:
        are_single_words = all(len(split_name(word)) == 1 for word in words)
        return are_single_words and measure_likeness(*words) >= NEARLY_SAME
    old, new = (re.sub("[aeiouy]", "", word.strip().lower()) for word in words)
    differ_in_vowels = len(old) > 1 and old == new  # erlie, early
    return differ_in_vowels or measure_likeness(*words) >= ALIKE


def _reads_as_header(row: Row, names: list[HeaderName], below: Sequence[Row]) -> bool:
    known = [cell.strip() for cell, name in zip(row.cells, names, strict=True) if name.exact]
    # A name of three letters, such as old or new, is too likely to be a word of the text.
    has_long_name = any(len(cell) > 3 for cell in known)
    if row.filled == 1:
        is_title = 2 * sum(other.filled > 1 for other in below) > len(below)
        names_source = any(name.exact and name.role == SOURCE for name in names)
        return names_source and has_long_name and not is_title
    if has_long_name or len(known) > 1 or "id" in map(str.lower, known):
        return True
    if {SOURCE, TARGET} <= {name.role for name in names}:
        return True
    # A word above a column of numbers is that column's name.
    return len(below) > 1 and any(
        cell.strip().isalpha() and all(other.cell(column).isdecimal() for other in below)
        for column, cell in enumerate(row.cells)
    )
