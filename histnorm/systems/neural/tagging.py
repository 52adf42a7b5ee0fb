"""The tagger's network."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, embedding

from histnorm.systems.base import Runtime
from histnorm.systems.neural.device import resolve_device, upload
from histnorm.systems.neural.layers import Embedding, Encoder, Linear, dropout_masks, random_stream
from histnorm.systems.neural.packing import START, Alphabet, Reading
from histnorm.systems.neural.training import History, balanced_batches, train
from histnorm.systems.tagger import TaggerSettings

Example = tuple[str, list[str]]  # a word, and a label for its start and for each character
WORDS_PER_BATCH = 512


class Batch(NamedTuple):
    words: Reading
    gold: list[tuple[Tensor, Tensor]]  # each task's packed rows and labels


class TaggingModel(nn.Module):
    def __init__(
        self,
        characters: list[str],
        labels: list[list[str]],
        settings: TaggerSettings,
        runtime: Runtime,
    ) -> None:
        super().__init__()
        self.settings, self.runtime, self.device = settings, runtime, resolve_device(runtime.device)
        self.alphabet, self.labels = Alphabet(characters), labels
        self.label_ids = [{label: index for index, label in enumerate(task)} for task in labels]
        random, width = random_stream(runtime.seed, "tagger"), settings.hidden_size
        self.layers = nn.ModuleList(
            Encoder(width, width, 2, random) for _ in range(settings.layers)
        )
        self.embedding = Embedding(len(self.alphabet), width, random)
        self.outputs = nn.ModuleList(Linear(width, len(task), random) for task in labels)
        self.to(self.device).eval()

    def forward(self, batch: Batch) -> Tensor:
        states = self._states(batch.words)
        losses = [
            cross_entropy(output(states.index_select(0, rows)), labels, reduction="sum")
            for output, (rows, labels) in zip(self.outputs, batch.gold, strict=True)
        ]
        return torch.stack(losses).sum()

    def fit(self, tasks: list[list[Example]]) -> History:
        settings, seed = self.settings, self.runtime.seed
        needed = math.ceil(settings.min_updates / math.ceil(len(tasks[0]) / settings.batch_size))

        def batches(epoch: int) -> list[Batch]:
            return list(
                map(self._batch, balanced_batches(tasks[0], tasks[1:], settings, seed, epoch))
            )

        schedule = replace(settings, epochs=max(settings.epochs, needed))
        return train(self, batches, None, schedule, self.runtime)

    @torch.inference_mode()
    def tag(self, words: list[str]) -> list[tuple[list[str], float]]:
        """Each word's best labels, and their probability."""
        tagged = []
        for start in range(0, len(words), WORDS_PER_BATCH):
            chosen = words[start : start + WORDS_PER_BATCH]
            reading = self._reading(chosen)
            best = self.outputs[0](self._states(reading)).softmax(1).max(1)
            probabilities, labels = best.values.cpu().numpy(), best.indices.cpu().numpy()
            for rows in np.split(reading.rows, np.cumsum([len(word) + 1 for word in chosen])[:-1]):
                tagged.append(
                    ([self.labels[0][i] for i in labels[rows]], float(probabilities[rows].prod()))
                )
        return tagged

    def _reading(self, words: list[str]) -> Reading:
        encoded = [[START, *self.alphabet.encode(word)] for word in words]
        return Reading(encoded, np.arange(len(words)), self.device)

    def _batch(self, tasks: list[list[Example]]) -> Batch:
        reading = self._reading([word for task in tasks for word, _ in task])
        gold = [
            np.array([ids[label] for _, labels in task for label in labels])
            for ids, task in zip(self.label_ids, tasks, strict=True)
        ]
        rows = np.split(reading.rows, np.cumsum([len(labels) for labels in gold])[:-1])
        return Batch(
            reading,
            [
                (upload(r, self.device), upload(g, self.device))
                for r, g in zip(rows, gold, strict=True)
            ],
        )

    def _states(self, words: Reading) -> Tensor:
        x = embedding(words.symbols, self.embedding.weight)
        count, width = words.sizes[0], self.settings.hidden_size
        rate = self.settings.dropout if self.training else 0.0
        for layer in self.layers:
            masks = dropout_masks((count, 2, width), rate, x), x.new_ones(count, 2, width // 2)
            x, _ = layer(x, words, *masks)
        return x
