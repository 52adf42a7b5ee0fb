"""The model that a review starts from. It gives the same answers as `histnorm normalize`."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from histnorm.normalizer.deciding import Policy
from histnorm.normalizer.documents import FileNormalizer
from histnorm.normalizer.model import Normalizer
from histnorm.normalizer.ready_made.loading import load, names_language
from histnorm.normalizer.train import train
from histnorm.normalizer.training.adapting import adapt_to
from histnorm.review.inputs import Input
from histnorm.review.options import ModelOptions
from histnorm.runtime import Report


def load_first_model(options: ModelOptions, files: Iterable[Input], report: Report) -> Normalizer:
    """A language's model has seen no text, so it first learns from the files."""
    model = load(options.name, progress=report)
    if options.rules:
        model = train(base=model, rules=options.rules, progress=report)
    if names_language(options.name):
        for reading, paths in _group_by_options(files).items():
            worker = FileNormalizer(
                model, Policy(), reading.options(), reading.kind, reading.encoding
            )
            model = adapt_to(worker, paths, report).model
    return model


def _group_by_options(files: Iterable[Input]) -> dict[Input, list[Path]]:
    """Mostly there is one group, since one command has named them all."""
    groups = defaultdict(list)
    for file in files:
        groups[replace(file, path=Path())].append(file.path)
    return groups
