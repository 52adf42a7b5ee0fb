"""The tagger of `network`, for many runs at once on a GPU. The tests hold the two equal."""

from dataclasses import dataclass
from functools import partial

from torch import Tensor, nn

from histnorm.nn.dropout import dropout_masks
from histnorm.nn.packing import SPECIAL_SYMBOLS, START
from histnorm.nn.stack.adam import Weights
from histnorm.nn.stack.architecture import (
    SYMBOL_BLOCK,
    TASK_BLOCK,
    Architecture,
    Stackable,
    round_up,
)
from histnorm.nn.stack.layers import affine, embed, encode
from histnorm.nn.stack.layout import Batch, Encoded
from histnorm.runtime import Runtime
from histnorm.systems.tagger.network import Example, TaggingModel, dropout_layout
from histnorm.systems.tagger.settings import TaggerSettings


@dataclass(frozen=True)
class StackedTagger(Architecture):
    """Its parts are the Source embeddings, the Encoder's layers, and the Prediction layer."""

    settings: TaggerSettings
    source_parts = "SE"
    target_parts = "P"

    def make_parts(self) -> dict[str, nn.Module]:
        labels = [str(number) for number in range(self.symbols)]
        characters = labels[len(SPECIAL_SYMBOLS) :]
        model = TaggingModel(characters, [labels], self.settings, Runtime())
        return {letter: modules[0] for letter, modules in _list_parts(model).items()}

    def compute_logits(self, weights: Weights, batch: Batch) -> Tensor:
        words = batch.source
        count = len(words.starts)
        x = embed(words.symbols, weights["S"]["weight"], words.routes["S"])
        masks = dropout_masks(batch.noise, count, dropout_layout(self.settings), like=x)
        whole_state = x.new_ones(count, 2, self.settings.hidden_size // 2)
        for number, mask in enumerate(masks):
            names = "input", "recurrent", "bias"
            layer = {name: weights["E"][f"{number}.{name}"] for name in names}
            x = encode(x, layer, words, words.routes["E"], mask, whole_state).outputs
        return affine(x, weights["P"]["weight"], weights["P"]["bias"], batch.target.routes["P"])


def make_stackable(model: TaggingModel, precision: str) -> Stackable:
    sizes = [len(labels) for labels in model.labels]
    architecture = StackedTagger(
        settings=model.settings,
        precision=precision,
        symbols=round_up([len(model.alphabet), *sizes], SYMBOL_BLOCK),
        tasks=round_up([len(sizes)], TASK_BLOCK),
    )
    encoders = [partial(_encode_examples, model, task) for task in range(len(sizes))]
    return Stackable(architecture, _list_parts(model), encoders, sizes)


def _encode_examples(model: TaggingModel, task: int, examples: list[Example]) -> Encoded:
    """A tagger is fed no symbols back, so any will do."""
    symbols = model.alphabet.encode_joined((word for word, _ in examples), START)
    lengths = [len(labels) for _, labels in examples]
    return Encoded(symbols, lengths, symbols, model.encode_labels(task, examples), lengths)


def _list_parts(model: TaggingModel) -> dict[str, list[nn.Module]]:
    return {"S": [model.embedding], "E": [model.layers], "P": list(model.outputs)}
