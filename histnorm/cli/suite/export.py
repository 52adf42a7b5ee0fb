"""`histnorm export`"""

from pathlib import Path

from histnorm.cli.suite.arguments import Config, load_plan
from histnorm.cli.terminal import tell_of_kept


def export(target: str, folder: Path, config: Config = None) -> None:
    """Write a target's training chunks, words to normalize and resources, for your own tool."""
    from histnorm.benchmark.exporting import export_data

    tell_of_kept(export_data(load_plan(config), target, folder))
