"""The network of the tagger that Bollmann et al. (2017, section 4) have as a baseline."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, embedding

from histnorm.nn.batches import Minibatch
from histnorm.nn.device import one_thread, resolve_device, upload
from histnorm.nn.dropout import MaskLayout, Noise, dropout_masks
from histnorm.nn.layers import Embedding, Encoder, Linear, random_stream
from histnorm.nn.packing import START, Alphabet, EncoderInput
from histnorm.nn.products import precision
from histnorm.systems.base import Runtime
from histnorm.systems.tagger.settings import TaggerSettings

Example = tuple[str, list[str]]  # a word, and a label for its start and for each character
WORDS_PER_BATCH = 512


def dropout_layout(settings: TaggerSettings) -> MaskLayout:
    """Only each layer's inputs have dropout."""
    return [((2, settings.hidden_size), settings.dropout)] * settings.layers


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

    def forward(self, batch: Minibatch) -> Tensor:
        """The loss, summed over characters, words and tasks."""
        words = self._pack([word for examples in batch.tasks for word, _ in examples])
        states = self._run_layers(words, batch.noise)
        gold = [self.encode_labels(task, examples) for task, examples in enumerate(batch.tasks)]
        rows = np.split(words.rows, np.cumsum([len(labels) for labels in gold])[:-1])
        losses = []
        for output, own_rows, labels in zip(self.outputs, rows, gold, strict=True):
            logits = output(states.index_select(0, upload(own_rows, self.device)))
            losses.append(cross_entropy(logits, upload(labels, self.device), reduction="sum"))
        return torch.stack(losses).sum()

    def encode_labels(self, task: int, examples: list[Example]) -> np.ndarray:
        return np.array([self.label_ids[task][label] for _, labels in examples for label in labels])

    @one_thread()
    @torch.inference_mode()
    def tag(self, words: list[str]) -> list[tuple[list[str], float]]:
        """Each word's best labels, and their probability."""
        tagged = []
        for start in range(0, len(words), WORDS_PER_BATCH):
            chosen = words[start : start + WORDS_PER_BATCH]
            packed = self._pack(chosen)
            with precision(self.settings.prediction_precision):
                logits = self.outputs[0](self._run_layers(packed))  # [rows, labels]
                best = logits.softmax(1).max(1)
            probabilities = best.values.cpu().numpy()
            labels = best.indices.cpu().numpy()
            for rows in np.split(packed.rows, np.cumsum([len(word) + 1 for word in chosen])[:-1]):
                word_labels = [self.labels[0][number] for number in labels[rows]]
                tagged.append((word_labels, float(probabilities[rows].prod())))
        return tagged

    def _pack(self, words: list[str]) -> EncoderInput:
        encoded = [[START, *self.alphabet.encode(word)] for word in words]
        return EncoderInput(encoded, np.arange(len(words)), self.device)

    def _run_layers(self, words: EncoderInput, noise: Noise = ()) -> Tensor:
        """The last layer's states [rows, width]."""
        x = embedding(words.symbols, self.embedding.weight)  # [rows, width]
        count = words.sizes[0]
        masks = dropout_masks(noise, count, dropout_layout(self.settings), x)  # [words, 2, width]
        whole_state = x.new_ones(count, 2, self.settings.hidden_size // 2)
        for layer, mask in zip(self.layers, masks, strict=True):
            x, _ = layer(x, words, mask, whole_state)
        return x
