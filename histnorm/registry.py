"""Parts by name: those that are built in, and those that other packages offer as entry points.

A part's module is imported only when the part is asked for.
"""

import sys
from collections.abc import Iterator, Mapping
from functools import cache, cached_property
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from histnorm.errors import HistnormError

_resolve = cache(resolve_name)  # planning asks for a system tens of thousands of times


class Registry(Mapping[str, Any]):
    """Names stand for `module:attribute`. An entry point cannot replace a built-in part."""

    def __init__(self, kind: str, group: str, **built_in: str) -> None:
        self.kind = kind
        self.group = group
        self.built_in = built_in

    def include(self, path: str) -> None:
        """Trust a `module:attribute` from the user's own config, as a name for itself."""
        if str(Path.cwd()) not in sys.path:
            sys.path.append(str(Path.cwd()))
        self._paths[path] = path

    def __getitem__(self, name: str) -> Any:
        if name in self.built_in:
            return _resolve(self.built_in[name])
        if name not in self:
            raise HistnormError(f"unknown {self.kind} '{name}'; choose from {', '.join(self)}")
        try:
            return _resolve(self._paths[name])
        except Exception as error:  # another package's code can fail in any way
            raise HistnormError(
                f"the {self.kind} '{name}' cannot be loaded from {self._paths[name]}: {error}"
            ) from error

    def get(self, name: str, default: Any = None) -> Any:
        return self[name] if name in self else default  # noqa: SIM401

    def __contains__(self, name: object) -> bool:
        return name in self.built_in or name in self._paths

    def __iter__(self) -> Iterator[str]:
        return iter(self._paths)

    def __len__(self) -> int:
        return len(self._paths)

    @cached_property
    def _paths(self) -> dict[str, str]:
        from importlib.metadata import entry_points

        offered = sorted((point.name, point.value) for point in entry_points(group=self.group))
        return self.built_in | {name: path for name, path in offered if name not in self.built_in}


SYSTEMS = Registry(
    "system",
    "histnorm.systems",
    identity="histnorm.systems.baselines:Identity",
    lookup="histnorm.systems.baselines:Lookup",
    rules="histnorm.systems.rules:Rules",
    perceptron="histnorm.systems.perceptron:Perceptron",
    smt="histnorm.systems.smt:Smt",
    tagger="histnorm.systems.tagger:Tagger",
    seq2seq="histnorm.systems.seq2seq:Seq2Seq",
    channel="histnorm.systems.channel:Channel",
    hybrid="histnorm.systems.hybrid:Hybrid",
)
FORMATS = Registry(
    "format",
    "histnorm.formats",
    text="histnorm.formats.text:PlainText",
    words="histnorm.formats.words:WordList",
    table="histnorm.formats.tables:TableFormat",
    conllu="histnorm.formats.conllu:Conllu",
    tei="histnorm.formats.tei:Tei",
    page="histnorm.formats.page:PageXml",
    alto="histnorm.formats.alto:Alto",
    cora="histnorm.formats.cora:Cora",
    html="histnorm.formats.html:Html",
    hocr="histnorm.formats.html:Hocr",
    docx="histnorm.formats.docx:Docx",
    jsonl="histnorm.formats.jsonl:JsonLines",
    vertical="histnorm.formats.vertical:Vertical",
)
AUXILIARY_TASKS = Registry(
    "auxiliary task",
    "histnorm.auxiliary_tasks",
    autoencoding="histnorm.data.auxiliary:AUTOENCODING",
    g2p="histnorm.data.auxiliary:G2P",
    lemmatization="histnorm.data.auxiliary:LEMMATIZATION",
)
REPORTS = Registry(
    "report",
    "histnorm.reports",
    curves="histnorm.reports.kinds.curves:REPORT",
    sharing="histnorm.reports.kinds.sharing:REPORT",
    auxiliary="histnorm.reports.kinds.auxiliary:REPORT",
    zero_shot="histnorm.reports.kinds.zero_shot:REPORT",
    anselm="histnorm.reports.kinds.anselm:REPORT",
    comparison="histnorm.reports.kinds.comparison:REPORT",
    leaderboard="histnorm.reports.kinds.leaderboard:REPORT",
)
