"""The encoder-decoder of both papers, in the six parts that tasks can share."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, embedding

from histnorm.nn.dropout import MaskLayout, Noise, dropout_masks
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
from histnorm.systems.seq2seq.batch import Batch, DecoderInput
from histnorm.systems.seq2seq.settings import Seq2SeqSettings
from histnorm.systems.seq2seq.vocabulary import TaskAlphabets


class Attention(nn.Module):
    """Part A: the attention of Bollmann et al. (2019, section 2; 2017, section 3.4).

    An encoder state gets the score  score · tanh(key(encoder state) + decoder state × query).
    `attentive_lstm` computes that in training, and `search` in decoding.
    """

    def __init__(self, width: int, random: np.random.Generator) -> None:
        super().__init__()
        self.key = Linear(width, width, random)
        self.query = uniform(random, glorot(width, width), width, width)
        self.score = uniform(random, glorot(width, 1), width)


class Prediction(nn.Module):
    """Part P: from state and context through a hidden layer (2019), or from the state (2017)."""

    def __init__(self, width: int, symbols: int, deep: bool, random: np.random.Generator) -> None:
        super().__init__()
        self.output = Linear(width, symbols, random)
        self.hidden = Linear(2 * width, width, random) if deep else None

    def forward(self, x: Tensor) -> Tensor:
        """[rows, state and context] → [rows, symbols]"""
        if self.hidden:
            return self.output(tanh(self.hidden(x)))
        width = len(self.output.weight)
        return self.output(x[:, :width])


class Masks(NamedTuple):
    """Dropout masks, with a row for each word."""

    source: Tensor  # [batch, directions, embedding]
    encoder: Tensor  # [batch, directions, hidden / directions]
    target: Tensor  # [batch, embedding]
    decoder: Tensor  # [batch, hidden], and as much again for a context


class EncoderDecoder(nn.Module):
    """Source embeddings, Encoder, Attention, Target embeddings, Decoder and Prediction layer.

    Each is a list with one module for each task, or a single one if the tasks share it. The parts
    and their letters are those of Bollmann et al. (2019, section 3.1). The 2017 paper's base model
    (its section 3.1) has no A, and its multi-task model (section 3.5) shares all but P.
    """

    def __init__(
        self, vocabularies: list[TaskAlphabets], settings: Seq2SeqSettings, seed: int
    ) -> None:
        super().__init__()
        self.vocabularies = vocabularies
        self.settings = settings
        embedding_size = settings.embedding_size
        width = settings.hidden_size
        self.attends = settings.attends
        fed_back = 2 * width if self.attends else width
        deep = settings.attention == "current"

        def part(
            letter: str, make: Callable[[TaskAlphabets, np.random.Generator], nn.Module]
        ) -> nn.ModuleList:
            owners = vocabularies[:1] if letter in settings.sharing else vocabularies
            return nn.ModuleList(
                make(symbols, random_stream(seed, f"{letter}{task}"))
                for task, symbols in enumerate(owners)
            )

        self.S = part("S", lambda task, random: Embedding(len(task.source), embedding_size, random))
        self.E = part(
            "E", lambda _, random: Encoder(embedding_size, width, settings.directions, random)
        )
        self.A = part("A", lambda _, random: Attention(width, random)) if self.attends else None
        self.T = part(
            "T", lambda task, random: Embedding(len(task.fed_back), embedding_size, random)
        )
        self.D = part(
            "D", lambda _, random: LstmWeights((), embedding_size, fed_back, width, random)
        )
        self.P = part("P", lambda task, random: Prediction(width, len(task.output), deep, random))

    def part(self, letter: str, task: int) -> Any:
        return getattr(self, letter)[0 if letter in self.settings.sharing else task]

    def forward(self, batch: Batch, masks: Masks) -> Tensor:
        """The loss, summed over symbols, words and tasks."""
        logits = self.logits(batch, self.embed(batch), masks)
        losses = [
            cross_entropy(scores, gold, reduction="sum")
            for scores, (_, gold) in zip(logits, batch.predictions, strict=True)
        ]
        return torch.stack(losses).sum()

    def embed(self, batch: Batch) -> list[Tensor]:
        """For each encoder, its packed source symbols' embeddings: [rows, embedding]."""
        table = _concatenate([part.weight for part in self.S])
        return [embedding(words.symbols, table) for words in batch.encoder_inputs]

    def logits(self, batch: Batch, embedded: list[Tensor], masks: Masks) -> list[Tensor]:
        """For each prediction layer, [target symbols, alphabet], word after word.

        The decoder is fed the right previous symbol at each step (teacher forcing).
        """
        encoded = [
            encoder(x, words, masks.source, masks.encoder)
            for encoder, x, words in zip(self.E, embedded, batch.encoder_inputs, strict=False)
        ]
        states = _concatenate([states for states, _ in encoded])  # [source rows, hidden]
        final = _concatenate([final for _, final in encoded], dim=1)  # h and c: [2, words, hidden]
        table = _concatenate([part.weight for part in self.T])
        decoded = [
            self._decode(task, words, embedding(words.symbols, table), states, final, masks)
            for task, words in enumerate(batch.decoder_inputs)
        ]
        outputs = _concatenate(decoded)  # [target rows, hidden], and as much again for a context
        return [
            prediction(outputs.index_select(0, rows))
            for prediction, (rows, _) in zip(self.P, batch.predictions, strict=False)
        ]

    def _decode(
        self, task: int, words: DecoderInput, x: Tensor, states: Tensor, final: Tensor, masks: Masks
    ) -> Tensor:
        """Parts D and A. `x` [rows, embedding] has the previous symbols. D starts from `final`."""
        decoder = self.part("D", task)
        x = x * masks.target.index_select(0, words.number_of_row)
        gates = affine(x, decoder.input, decoder.bias)  # [rows, 4 × hidden]
        initial = final.index_select(1, words.number_of_rank)
        mask = masks.decoder.index_select(0, words.number_of_rank)
        if not self.attends:
            h, _ = lstm(gates[None], decoder.recurrent[None], initial[:, None], mask[None], words)
            return h[0]
        attention = self.part("A", task)
        values = states.index_select(0, words.source_rows)  # [attended rows, hidden]
        return attentive_lstm(
            gates,
            decoder.recurrent,
            initial,
            mask,
            values,
            keys=attention.key(values),
            query=attention.query,
            score=attention.score,
            packing=words,
            memory=words.memory,
            attend_first=self.settings.attention == "previous",
        )

    def masks(self, words: int, noise: Noise = ()) -> Masks:
        return make_masks(self.settings, words, noise, like=self.part("S", 0).weight)


def dropout_layout(settings: Seq2SeqSettings) -> MaskLayout:
    directions = settings.directions
    embedding_size = settings.embedding_size
    width = settings.hidden_size
    on_states = settings.dropout if settings.state_dropout else 0.0
    return [
        ((directions, embedding_size), settings.dropout),
        ((directions, width // directions), on_states),
        ((embedding_size,), settings.dropout),
        ((width,), on_states),
        *([((width,), settings.dropout)] if settings.attends else []),  # the context is an input
    ]


def make_masks(
    settings: Seq2SeqSettings, words: int, noise: Noise | Sequence[Tensor], like: Tensor
) -> Masks:
    source, encoder, target, *decoder = dropout_masks(noise, words, dropout_layout(settings), like)
    return Masks(source, encoder, target, _concatenate(decoder, dim=1))


def _concatenate(tensors: list[Any], dim: int = 0) -> Tensor:
    return tensors[0] if len(tensors) == 1 else torch.cat(tensors, dim)
