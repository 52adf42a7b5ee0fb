"""The network of the tagger that Bollmann et al. (2017, section 4) have as a baseline."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, embedding

from histnorm.nn.device import one_thread, resolve_device, training_layout, upload
from histnorm.nn.dropout import MaskLayout, draw_noise, dropout_masks
from histnorm.nn.layers import Embedding, Encoder, Linear, random_stream
from histnorm.nn.loop import History, balanced_batches, train
from histnorm.nn.packing import IGNORED, START, Alphabet, EncoderInput, common_length, pad
from histnorm.nn.products import precision
from histnorm.systems.base import Runtime
from histnorm.systems.tagger.settings import TaggerSettings

Example = tuple[str, list[str]]  # a word, and a label for its start and for each character
WORDS_PER_BATCH = 512


class TaggingBatch(NamedTuple):
    """One update's words, task after task."""

    words: EncoderInput
    gold: list[tuple[Tensor, Tensor]]  # each task's packed rows and labels
    noise: Tensor | None = None  # for dropout, in training


class TaggingModel(nn.Module):
    """Stacked bi-LSTMs over packed characters [rows, width], and an output layer for each task."""

    def __init__(
        self,
        characters: list[str],
        labels: list[list[str]],
        settings: TaggerSettings,
        runtime: Runtime,
    ) -> None:
        super().__init__()
        self.settings = settings
        self.runtime = runtime
        self.device = resolve_device(runtime.device)
        self.alphabet = Alphabet(characters)
        self.labels = labels
        self.label_ids = [{label: index for index, label in enumerate(task)} for task in labels]
        random = random_stream(runtime.seed, "tagger")
        width = settings.hidden_size
        self.layers = nn.ModuleList(
            Encoder(width, width, 2, random) for _ in range(settings.layers)
        )
        self.embedding = Embedding(len(self.alphabet), width, random)
        self.outputs = nn.ModuleList(Linear(width, len(task), random) for task in labels)
        self.to(self.device)

    def forward(self, batch: TaggingBatch) -> Tensor:
        """The loss, summed over characters, words and tasks."""
        states = self._run_layers(batch.words, batch.noise)
        losses = [
            cross_entropy(output(states.index_select(0, rows)), labels, reduction="sum")
            for output, (rows, labels) in zip(self.outputs, batch.gold, strict=True)
        ]
        return torch.stack(losses).sum()

    def fit(self, tasks: list[list[Example]]) -> History:
        settings = self.settings
        seed = self.runtime.seed
        needed = math.ceil(settings.min_updates / math.ceil(len(tasks[0]) / settings.batch_size))

        def batches(epoch: int) -> Iterator[TaggingBatch]:
            device, padded = training_layout(self.device)
            random = random_stream(seed, f"dropout {epoch}")
            for examples in balanced_batches(tasks[0], tasks[1:], settings, seed, epoch):
                noise = draw_noise(random, sum(map(len, examples)), self._dropout_layout(), device)
                yield self.batch(examples, device, padded)._replace(noise=noise)

        schedule = replace(settings, epochs=max(settings.epochs, needed))
        return train(self, batches, None, schedule, self.runtime)

    @one_thread()
    @torch.inference_mode()
    def tag(self, words: list[str]) -> list[tuple[list[str], float]]:
        """Each word's best labels, and their probability."""
        tagged = []
        for start in range(0, len(words), WORDS_PER_BATCH):
            chosen = words[start : start + WORDS_PER_BATCH]
            packed = EncoderInput(self._encode(chosen), np.arange(len(chosen)), self.device)
            with precision(self.settings.prediction_precision):
                logits = self.outputs[0](self._run_layers(packed))  # [rows, labels]
                best = logits.softmax(1).max(1)
            probabilities = best.values.cpu().numpy()
            labels = best.indices.cpu().numpy()
            for rows in np.split(packed.rows, np.cumsum([len(word) + 1 for word in chosen])[:-1]):
                word_labels = [self.labels[0][number] for number in labels[rows]]
                tagged.append((word_labels, float(probabilities[rows].prod())))
        return tagged

    def batch(self, tasks: list[list[Example]], device: torch.device, padded: bool) -> TaggingBatch:
        words = self._encode([word for task in tasks for word, _ in task])
        steps = common_length(words) if padded else 0
        packed = EncoderInput(words, np.arange(len(words)), device, steps)
        gold = [
            np.concatenate(pad([[ids[x] for x in labels] for _, labels in task], steps, IGNORED))
            for ids, task in zip(self.label_ids, tasks, strict=True)
        ]
        rows = np.split(packed.rows, np.cumsum([len(labels) for labels in gold])[:-1])
        by_task = zip(rows, gold, strict=True)
        return TaggingBatch(packed, [(upload(r, device), upload(g, device)) for r, g in by_task])

    def _encode(self, words: list[str]) -> list[list[int]]:
        return [[START, *self.alphabet.encode(word)] for word in words]

    def _dropout_layout(self) -> MaskLayout:
        return [((2, self.settings.hidden_size), self.settings.dropout)] * len(self.layers)

    def _run_layers(self, words: EncoderInput, noise: Tensor | None = None) -> Tensor:
        """The last layer's states [rows, width]. Only each layer's inputs have dropout."""
        x = embedding(words.symbols, self.embedding.weight)  # [rows, width]
        count = words.sizes[0]
        masks = dropout_masks(noise, count, self._dropout_layout(), x)  # each [words, 2, width]
        whole_state = x.new_ones(count, 2, self.settings.hidden_size // 2)
        for layer, mask in zip(self.layers, masks, strict=True):
            x, _ = layer(x, words, mask, whole_state)
        return x
