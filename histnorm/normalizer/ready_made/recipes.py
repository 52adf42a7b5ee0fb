"""The recipes of the ready-made models."""

from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from tomllib import loads
from typing import Any

from histnorm.data.credits import Credit, credit_lexicon
from histnorm.errors import HistnormError
from histnorm.files import cache_folder


@dataclass(frozen=True)
class Recipe:
    """An entry of recipes.toml, which explains the fields."""

    name: str
    version: int
    period: str
    texts: str
    conventions: str
    accuracy: float
    unchanged: float
    measured_on: str
    licence: str
    commercial_use: bool
    cite: str
    files: list[str]
    format: str
    capitals: bool
    dictionary: str = ""
    kept: list[str] = field(default_factory=list)

    @property
    def language(self) -> str:
        return self.name.partition("-")[0]

    @property
    def path(self) -> Path:
        return cached_model(self.name, self.version)

    def credits(self) -> list[Credit]:
        corpus = Credit("pairs", self.cite, self.licence, self.commercial_use)
        return [corpus, *credit_lexicon(self.language)]

    def description(self) -> dict[str, Any]:
        shown = "version period texts conventions accuracy unchanged measured_on licence".split()
        return {
            "name": self.name,
            "language": self.language,
            **{key: getattr(self, key) for key in (*shown, "commercial_use", "cite")},
            "sources": [credit._asdict() for credit in self.credits()],
            "built": self.path.is_file(),
        }


@cache
def recipes() -> dict[str, Recipe]:
    entries = loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    return {name: Recipe(name, **entry) for name, entry in entries.items()}


def recipe_named(name: str) -> Recipe:
    if name.lower() in recipes():
        return recipes()[name.lower()]
    alike = [n for n, r in recipes().items() if name.lower().partition("-")[0] == r.language]
    raise HistnormError(
        f"{name}: no such file or ready-made model; there is {', '.join(alike or recipes())}"
    )


def cached_model(name: str, version: int | str) -> Path:
    return cache_folder() / "models" / f"{name}@{version}.histnorm"
