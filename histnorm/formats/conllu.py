"""CoNLL-U. A changed word gets its normalization in MISC; all else stays byte for byte."""

import re
import unicodedata
from collections.abc import Iterable

from histnorm.data.pairs import Pair, Sentence
from histnorm.errors import HistnormError
from histnorm.files import decode
from histnorm.formats.document import Decision, FormatOptions

FORM, MISC = 1, 9


class Conllu:
    def __init__(self, content: bytes, name: str, options: FormatOptions) -> None:
        if not re.fullmatch(r"[^\s|=]+", options.key):
            raise HistnormError(f"'{options.key}' cannot be a key in MISC")
        self.options = options
        # Lines and their ends, by turns.
        self.parts = re.split(r"(\r\n?|\n)", decode(content, name, options.encoding))
        # For each sentence, fields by their index in `parts`.
        self.rows: list[dict[int, list[str]]] = [{}]
        for index in range(0, len(self.parts), 2):
            line = self.parts[index].removeprefix("\ufeff")
            if not line.strip():
                self.rows.append({})
            elif not line.startswith("#"):
                fields = self.parts[index].split("\t")
                if len(fields) != MISC + 1:
                    raise HistnormError(
                        f"{name}:{index // 2 + 1}: expected 10 columns, found {len(fields)}"
                    )
                if "." not in fields[0]:  # an empty node has no spelling
                    self.rows[-1][index] = fields
        self.sentences = [[fields[FORM] for fields in rows.values()] for rows in self.rows]

    def pairs(self) -> list[Sentence]:
        """Words without the key count as unchanged. None has it: there are no pairs."""
        given = [
            [(fields[FORM], self._existing(fields)) for fields in rows.values()]
            for rows in self.rows
        ]
        if not any(existing for sentence in given for _, existing in sentence):
            return []
        return [[Pair(form, existing or form) for form, existing in s] for s in given if s]

    def render(self, decisions: Iterable[Decision]) -> bytes:
        parts, key = list(self.parts), self.options.key
        rows = [row for rows in self.rows for row in rows.items()]
        for (index, fields), decision in zip(rows, decisions, strict=True):
            added = {}
            if decision.normalized != unicodedata.normalize("NFC", fields[FORM]):
                added[key] = decision.normalized
            if self.options.alternatives and decision.by_model:
                added[f"{key}Confidence"] = f"{decision.confidence:.3f}"
                added[f"{key}Alternatives"] = ",".join(
                    f"{w}:{p:.3f}" for w, p in decision.alternatives
                )
            kept = [] if fields[MISC] in ("_", "") else fields[MISC].split("|")
            taken = {item.partition("=")[0] for item in kept}
            new = [f"{k}={_escaped(v)}" for k, v in added.items() if v and not {k, key} & taken]
            if new:
                parts[index] = "\t".join([*fields[:MISC], "|".join(kept + new)])
        return "".join(parts).encode()

    def _existing(self, fields: list[str]) -> str:
        items = (item.partition("=") for item in fields[MISC].split("|"))
        return next((value for key, _, value in items if key == self.options.key), "").replace(
            r"\p", "|"
        )


def _escaped(value: str) -> str:
    return value.replace("|", r"\p")
