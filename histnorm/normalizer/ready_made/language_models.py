"""A language code as a model: the language's lexicon and lore, and no labelled text."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from histnorm.data import languages, lore, modern
from histnorm.data.credits import Credit, credit_lexicon
from histnorm.files import short_hash
from histnorm.normalizer.ready_made.recipes import cached_model

# Those that docs/models.md has a figure for, on an edition or on the benchmark's corpora.
MEASURED = frozenset("de en es fr hu is la nl pt sl sv".split())


@cache
def list_languages() -> list[str]:
    return sorted({*languages.list_wordfreq_languages(), *modern.list_dictionary_languages()})


@dataclass(frozen=True)
class LanguageModel:
    """`name` is the code."""

    name: str

    @property
    def path(self) -> Path:
        """Named by what it is made from, so that new lore or a new library builds it anew."""
        from histnorm.systems.channel import Channel

        libraries = [languages.wordfreq_version(self.name), modern.forms_version()]
        ours = [Channel.revision, Channel.fingerprint(""), lore.Lore.of(self.name), modern.REVISION]
        return cached_model(self.name, short_hash([libraries, repr(ours)]))

    def credits(self) -> list[Credit]:
        return credit_lexicon(self.name)

    def caution(self) -> str:
        is_free = all(credit.commercial_use for credit in self.credits())
        return (
            f"the model '{self.name}' has seen no labels, only a modern lexicon"
            + (" and a table of old spellings" if lore.has_table(self.name) else "")
            + ("" if self.name in MEASURED else ", and its accuracy is unmeasured")
            + "; check its answers"
            + ("" if is_free else ". It is for non-commercial use only")
        )

    def description(self) -> dict[str, Any]:
        credits = self.credits()
        return {
            "name": self.name,
            "language": self.name,
            "lore": lore.has_table(self.name),
            "measured": self.name in MEASURED,
            "commercial_use": all(credit.commercial_use for credit in credits),
            "sources": [credit._asdict() for credit in credits],
        }
