"""The encoder-decoder of both papers, in the six parts that tasks can share."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, embedding

from histnorm.nn.dropout import Layout, dropout_masks
from histnorm.nn.layers import (
    Embedding,
    Encoder,
    Linear,
    LstmWeights,
    glorot,
    random_stream,
    uniform,
)
from histnorm.nn.products import affine
from histnorm.nn.recurrence import attentive_lstm, lstm
from histnorm.nn.steps import tanh
from histnorm.systems.seq2seq.batch import Batch, Writing
from histnorm.systems.seq2seq.settings import Seq2SeqSettings
from histnorm.systems.seq2seq.vocabulary import Vocabulary


class Attention(nn.Module):
    """score · tanh(key(encoder state) + decoder state × query)"""

    def __init__(self, width: int, random: np.random.Generator) -> None:
        super().__init__()
        self.key = Linear(width, width, random)
        self.query = uniform(random, glorot(width, width), width, width)
        self.score = uniform(random, glorot(width, 1), width)


class Prediction(nn.Module):
    """From [state, context] through a hidden layer (2019), or from the state alone (2017)."""

    def __init__(self, width: int, symbols: int, deep: bool, random: np.random.Generator) -> None:
        super().__init__()
        self.output = Linear(width, symbols, random)
        self.hidden = Linear(2 * width, width, random) if deep else None

    def forward(self, x: Tensor) -> Tensor:
        return self.output(tanh(self.hidden(x)) if self.hidden else x[:, : len(self.output.weight)])


class Masks(NamedTuple):
    """Dropout masks, with a row for each word."""

    source: Tensor  # [batch, directions, embedding]
    encoder: Tensor  # [batch, directions, hidden / directions]
    target: Tensor  # [batch, embedding]
    decoder: Tensor  # [batch, hidden], and as much again for a context


class EncoderDecoder(nn.Module):
    """Source embeddings, Encoder, Attention, Target embeddings, Decoder and Prediction layer.

    Each is a list with one module for each task, or a single one if the tasks share it.
    """

    def __init__(
        self, vocabularies: list[Vocabulary], settings: Seq2SeqSettings, seed: int
    ) -> None:
        super().__init__()
        self.vocabularies, self.settings = vocabularies, settings
        narrow, wide = settings.embedding_size, settings.hidden_size
        self.attends = settings.attention != "none"
        self.directions = 2 if self.attends else 1
        fed_back = 2 * wide if self.attends else wide
        deep = settings.attention == "current"

        def part(
            letter: str, make: Callable[[Vocabulary, np.random.Generator], nn.Module]
        ) -> nn.ModuleList:
            owners = vocabularies[:1] if letter in settings.sharing else vocabularies
            return nn.ModuleList(
                make(symbols, random_stream(seed, f"{letter}{task}"))
                for task, symbols in enumerate(owners)
            )

        self.S = part("S", lambda task, random: Embedding(len(task.source), narrow, random))
        self.E = part("E", lambda _, random: Encoder(narrow, wide, self.directions, random))
        self.A = part("A", lambda _, random: Attention(wide, random)) if self.attends else None
        self.T = part("T", lambda task, random: Embedding(len(task.fed_back), narrow, random))
        self.D = part("D", lambda _, random: LstmWeights((), narrow, fed_back, wide, random))
        self.P = part("P", lambda task, random: Prediction(wide, len(task.output), deep, random))

    def part(self, letter: str, task: int) -> Any:
        return getattr(self, letter)[0 if letter in self.settings.sharing else task]

    def forward(self, batch: Batch, masks: Masks | None = None) -> Tensor:
        """The loss, summed over symbols, words and tasks."""
        logits = self.logits(batch, self.embed(batch), masks or self.masks(batch.size, batch.noise))
        losses = [
            cross_entropy(scores, gold, reduction="sum")
            for scores, (_, gold) in zip(logits, batch.predictions, strict=True)
        ]
        return torch.stack(losses).sum()

    def embed(self, batch: Batch) -> list[Tensor]:
        table = _joined([part.weight for part in self.S])
        return [embedding(words.symbols, table) for words in batch.readings]

    def logits(self, batch: Batch, embedded: list[Tensor], masks: Masks) -> list[Tensor]:
        """For each prediction layer, [symbols, alphabet], word after word."""
        encoded = [
            encoder(x, words, masks.source, masks.encoder)
            for encoder, x, words in zip(self.E, embedded, batch.readings, strict=False)
        ]
        states = _joined([states for states, _ in encoded])
        final = _joined([final for _, final in encoded], dim=1)
        table = _joined([part.weight for part in self.T])
        outputs = _joined(
            [
                self._decode(task, words, embedding(words.symbols, table), (states, final), masks)
                for task, words in enumerate(batch.writings)
            ]
        )
        return [
            prediction(outputs.index_select(0, rows))
            for prediction, (rows, _) in zip(self.P, batch.predictions, strict=False)
        ]

    def _decode(
        self, task: int, words: Writing, x: Tensor, encoded: tuple[Tensor, Tensor], masks: Masks
    ) -> Tensor:
        states, final = encoded
        decoder = self.part("D", task)
        x = x * masks.target.index_select(0, words.number_of_row)
        gates = affine(x, decoder.input, decoder.bias)
        initial = final.index_select(1, words.number_of_rank)
        mask = masks.decoder.index_select(0, words.number_of_rank)
        if not self.attends:
            h, _ = lstm(gates[None], decoder.recurrent[None], initial[:, None], mask[None], words)
            return h[0]
        attention = self.part("A", task)
        values = states.index_select(0, words.source_rows)
        return attentive_lstm(
            gates,
            decoder.recurrent,
            initial,
            mask,
            (values, attention.key(values), attention.query, attention.score),
            (words, words.memory, self.settings.attention == "previous"),
        )

    def masks(self, words: int, noise: Tensor | None = None) -> Masks:
        layout, like = self.dropout_layout(), self.part("S", 0).weight
        source, encoder, target, *decoder = dropout_masks(noise, words, layout, like)
        return Masks(source, encoder, target, _joined(decoder, dim=1))

    def dropout_layout(self) -> Layout:
        settings, directions = self.settings, self.directions
        narrow, wide = settings.embedding_size, settings.hidden_size
        on_states = settings.dropout if settings.state_dropout else 0.0
        return [
            ((directions, narrow), settings.dropout),
            ((directions, wide // directions), on_states),
            ((narrow,), settings.dropout),
            ((wide,), on_states),
            *([((wide,), settings.dropout)] if self.attends else []),  # the context is an input
        ]


def _joined(tensors: list[Any], dim: int = 0) -> Tensor:
    return tensors[0] if len(tensors) == 1 else torch.cat(tensors, dim)
