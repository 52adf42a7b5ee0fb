"""A block of an experiment gives a configuration for each track and each point of a sweep."""

import json
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from histnorm.benchmark import tracks
from histnorm.benchmark.experiments import SystemBlock, resolve_settings
from histnorm.benchmark.plugins import load_system_class


class Configuration(NamedTuple):
    """A system with all of its settings, and the resources that it may have."""

    block: SystemBlock
    settings: dict[str, Any]
    sweep: str  # the swept settings' values, as JSON
    track: str  # empty if the block names none
    allowed: frozenset[str]

    @property
    def system_class(self) -> Any:
        return load_system_class(self.block.system, self.block.command)


def expand_block(
    block: SystemBlock, overrides: Mapping[str, Any], note: Callable[[str], None]
) -> Iterator[Configuration]:
    """`overrides` are the settings from config.yaml. Raises ValueError for a slip in the block."""
    block.check()
    for point in block.expand_sweep():
        settings = resolve_settings(
            block.system, block.settings | point | dict(overrides), block.command
        )
        _check_sharing(block, settings, note)
        sweep = json.dumps({name: settings[name] for name in point}) if point else ""
        for track in [name for name in tracks.TRACKS if name in block.tracks] or [""]:
            allowed = _list_allowed_resources(block, track)
            if tracks.INITIAL_WEIGHTS not in allowed and _keeps_initial_weights(block, settings):
                switch = tracks.SWITCHES[tracks.INITIAL_WEIGHTS]
                note(
                    f"{block.system} has no setting '{switch}', so it is left out wherever it "
                    "would have to go without its initial weights"
                )
                continue
            switched_off = {
                switch: False
                for resource, switch in tracks.SWITCHES.items()
                if resource not in allowed and switch in settings
            }
            yield Configuration(block, settings | switched_off, sweep, track, allowed)


def _list_allowed_resources(block: SystemBlock, track: str) -> frozenset[str]:
    allowed = set(tracks.TRACKS[track].resources if track else tracks.OPEN)
    if block.unlabelled:
        allowed.add(tracks.UNLABELLED)
    if not block.modern:
        allowed.discard(tracks.MODERN_TEXT)
    return frozenset(allowed - set(block.without))


def _keeps_initial_weights(block: SystemBlock, settings: Mapping[str, Any]) -> bool:
    has_switch = tracks.SWITCHES[tracks.INITIAL_WEIGHTS] in settings
    return not has_switch and bool(load_system_class(block.system, block.command).fingerprint(""))


def _check_sharing(
    block: SystemBlock, settings: Mapping[str, Any], note: Callable[[str], None]
) -> None:
    if block.command or block.zero_shot or "sharing" not in settings:
        return
    if any(block.auxiliary) and not (any(block.sharing) or settings["sharing"]):
        raise ValueError(
            f"{block.system} has auxiliary tasks but no `sharing`, so it would learn nothing from "
            "them; add `sharing: SEADP`"
        )
    if any(block.sharing) and not any(block.auxiliary):
        note(f"{block.system} has `sharing` but no auxiliary task, so it is the single-task model")
