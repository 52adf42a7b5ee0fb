"""The encoder-decoder of `model`, for many runs at once on a GPU. The tests hold the two equal."""

from dataclasses import dataclass, replace
from functools import partial

from torch import Tensor, nn

from histnorm.nn.packing import END, SPECIAL_SYMBOLS, START, Alphabet
from histnorm.nn.stack.adam import Weights
from histnorm.nn.stack.architecture import (
    SYMBOL_BLOCK,
    TASK_BLOCK,
    Architecture,
    Stackable,
    round_up,
)
from histnorm.nn.stack.layers import Attended, affine, embed, encode, repeat_by_row, run_lstm
from histnorm.nn.stack.layout import Batch, Encoded, Route
from histnorm.systems.seq2seq.model import EncoderDecoder, make_masks
from histnorm.systems.seq2seq.settings import Seq2SeqSettings
from histnorm.systems.seq2seq.vocabulary import Example, TaskAlphabets


@dataclass(frozen=True)
class StackedEncoderDecoder(Architecture):
    """What the tasks share is no part of it: that is in the routes of each batch."""

    settings: Seq2SeqSettings
    source_parts = "SEA"
    target_parts = "ATDP"

    def make_parts(self) -> dict[str, nn.Module]:
        alphabet = Alphabet(map(str, range(self.symbols - len(SPECIAL_SYMBOLS))))
        model = EncoderDecoder([TaskAlphabets(alphabet, alphabet, alphabet)], self.settings, seed=0)
        return {letter: modules[0] for letter, modules in _list_parts(model).items()}

    def compute_logits(self, weights: Weights, batch: Batch) -> Tensor:
        source = batch.source
        target = batch.target
        x = embed(source.symbols, weights["S"]["weight"], source.routes["S"])
        masks = make_masks(self.settings, len(source.starts), batch.noise, like=x)
        encoded = encode(x, weights["E"], source, source.routes["E"], masks.source, masks.encoder)

        x = embed(target.symbols, weights["T"]["weight"], target.routes["T"])
        x = x * masks.target.index_select(0, target.word_of_row)
        decoder = weights["D"]
        route = target.routes["D"]
        gates = affine(x, decoder["input"], decoder["bias"], route)
        attended = self._attend(weights, encoded.outputs, batch) if self.settings.attends else None
        decoded = run_lstm(
            gates.unsqueeze(0),  # the decoder has one direction
            encoded.final_h.unsqueeze(0),
            encoded.final_c.unsqueeze(0),
            masks.decoder.unsqueeze(0),
            decoder["recurrent"],
            target,
            route,
            attended,
        )
        return self._predict(weights, decoded.outputs.squeeze(0), target.routes["P"])

    def _attend(self, weights: Weights, values: Tensor, batch: Batch) -> Attended:
        own = weights["A"]
        route = batch.target.routes["A"]
        return Attended(
            values=values,
            keys=affine(values, own["key.weight"], own["key.bias"], batch.source.routes["A"]),
            score=repeat_by_row(own["score"], len(batch.gold), route),
            query=own["query"],
            source=batch.source,
            route=route,
            first=self.settings.attention == "previous",
        )

    def _predict(self, weights: Weights, x: Tensor, route: Route) -> Tensor:
        own = weights["P"]
        if self.settings.attention == "current":
            x = affine(x, own["hidden.weight"], own["hidden.bias"], route).tanh()
        elif self.settings.attends:
            x = x[:, : self.settings.hidden_size]
        return affine(x, own["output.weight"], own["output.bias"], route)


def make_stackable(model: EncoderDecoder, precision: str) -> Stackable:
    tasks = model.vocabularies
    architecture = StackedEncoderDecoder(
        settings=replace(model.settings, sharing=""),
        precision=precision,
        symbols=round_up((len(alphabet) for task in tasks for alphabet in task), SYMBOL_BLOCK),
        tasks=round_up([len(tasks)], TASK_BLOCK),
    )
    encoders = [partial(_encode_examples, task) for task in tasks]
    return Stackable(architecture, _list_parts(model), encoders, [len(t.output) for t in tasks])


def _encode_examples(alphabets: TaskAlphabets, examples: list[Example]) -> Encoded:
    sources, targets = zip(*examples, strict=True)
    return Encoded(
        source=alphabets.source.encode_joined(sources, END),
        source_lengths=[len(word) + 1 for word in sources],
        fed_back=alphabets.fed_back.encode_joined(targets, START),
        gold=alphabets.output.encode_joined(targets, END),
        target_lengths=[len(word) + 1 for word in targets],
    )


def _list_parts(model: EncoderDecoder) -> dict[str, list[nn.Module]]:
    return {letter: list(part.children()) for letter, part in model.named_children()}
