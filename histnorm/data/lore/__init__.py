"""Spelling lore: tables of old correspondences, and of signs of abbreviation.

A row is `old TAB new`, where ^ and $ mark a word's ends. Lore only proposes. The lexicon and the
sentence decide.
"""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from histnorm.data.string_folding import fold_case

FOLDER = Path(__file__).parent
# Inside a rule, these stand for ^ and $. In a word, ^ is the mark of raised letters.
START = "\x02"
END = "\0"
TABLE_ALIASES = {"nb": "no", "nn": "no"}


class Rule(NamedTuple):
    """Both sides have the same marks for a word's ends."""

    old: str
    new: str

    @classmethod
    def parse(cls, old: str, new: str) -> "Rule":
        start = START if old.startswith("^") else ""
        end = END if old.endswith("$") else ""
        sides = (side.removeprefix("^").removesuffix("$") for side in (old, new))
        return cls(*(start + fold_case(side).replace("’", "'") + end for side in sides))

    @property
    def is_whole_word(self) -> bool:
        return self.old.startswith(START) and self.old.endswith(END)


Rules = tuple[Rule, ...]


@dataclass(frozen=True)
class Lore:
    """`common` spellings are those of any language. `spellings` are of this one, or the user's."""

    common: Rules = ()
    spellings: Rules = ()
    abbreviations: Rules = ()

    @classmethod
    def of(cls, language: str) -> "Lore":
        """A language's own rows for a sign replace the common ones."""
        language = TABLE_ALIASES.get(language, language)
        own_signs = _read_table("abbreviations", language)
        replaced = {rule.old for rule in own_signs}
        common_signs = [r for r in _read_table("abbreviations", "common") if r.old not in replaced]
        return cls(
            common=_read_table("spellings", "common"),
            spellings=_read_table("spellings", language),
            abbreviations=(*common_signs, *own_signs),
        )

    def add_spellings(self, rules: Iterable[Rule]) -> "Lore":
        return replace(self, spellings=tuple(dict.fromkeys([*self.spellings, *rules])))

    def characters(self) -> set[str]:
        """Those of which some row says what they stand for."""
        spelled = "".join(rule.old for rule in (*self.common, *self.spellings))
        return {*spelled, *unicodedata.normalize("NFD", "".join(r.old for r in self.abbreviations))}

    @classmethod
    def restored(cls, state: dict[str, Any]) -> "Lore":
        return cls(**{name: tuple(map(Rule._make, rows)) for name, rows in state.items()})


def has_table(language: str) -> bool:
    return bool(Lore.of(language).spellings)


@cache
def _read_table(kind: str, language: str) -> Rules:
    paths = {path.stem: path for path in (FOLDER / kind).glob("*.tsv")}
    return (
        tuple(Rule.parse(*row) for row in _read_rows(paths[language])) if language in paths else ()
    )


def _read_rows(path: Path) -> list[list[str]]:
    lines = path.read_text("utf-8").splitlines()
    return [line.split("\t") for line in lines if line and not line.startswith("#")]
