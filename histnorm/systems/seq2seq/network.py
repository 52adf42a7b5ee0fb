"""An encoder-decoder on a device: training it, scoring with it and looking inside it."""

from collections.abc import Iterator
from itertools import accumulate

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from histnorm.nn.device import one_thread, resolve_device, training_layout
from histnorm.nn.dropout import draw_noise
from histnorm.nn.layers import random_stream
from histnorm.nn.loop import History, balanced_batches, draw, train
from histnorm.systems.base import Runtime, output_limit
from histnorm.systems.seq2seq.batch import Batch
from histnorm.systems.seq2seq.model import EncoderDecoder
from histnorm.systems.seq2seq.search import Result, Search, search
from histnorm.systems.seq2seq.settings import Seq2SeqSettings
from histnorm.systems.seq2seq.vocabulary import Example, Symbols, vocabularies

SCORING_BATCH = 128


class Network:
    """`symbols` has the source and the target symbols of each task."""

    def __init__(
        self, symbols: list[list[list[str]]], settings: Seq2SeqSettings, runtime: Runtime
    ) -> None:
        self.settings, self.runtime = settings, runtime
        self.device = resolve_device(runtime.device)
        self.vocabularies = vocabularies(symbols, settings.sharing)
        self.model = EncoderDecoder(self.vocabularies, settings, runtime.seed).to(self.device)

    def batch(self, tasks: list[list[Example]]) -> Batch:
        return Batch(tasks, self.vocabularies, self.settings.sharing, self.device)

    def fit(self, tasks: list[list[Example]], held_out: list[Example]) -> History:
        def validate() -> tuple[float, float]:
            outputs = self.search([source for source, _ in held_out], Search(beam=1))
            right = sum(o[0][0] == target for o, (_, target) in zip(outputs, held_out, strict=True))
            return right / len(held_out), -float(self.log_probabilities(held_out).mean())

        return train(
            self.model,
            lambda epoch: self.epoch(tasks, epoch),
            validate if held_out else None,
            self.settings,
            self.runtime,
        )

    def epoch(self, tasks: list[list[Example]], epoch: int) -> Iterator[Batch]:
        settings, seed = self.settings, self.runtime.seed
        batches = balanced_batches(tasks[0], tasks[1:], settings, seed, epoch)
        if count := settings.samples_per_task:
            size = settings.auxiliary_batch_size
            drawn = [draw(task, count, epoch, seed, f"task {n}") for n, task in enumerate(tasks)]
            batches = (
                [[example for task in drawn for example in task[start : start + size]]]
                for start in range(0, count, size)
            )
        (device, padded), random = (
            training_layout(self.device),
            random_stream(seed, f"dropout {epoch}"),
        )
        for examples in batches:
            batch = Batch(examples, self.vocabularies, settings.sharing, device, padded)
            batch.noise = draw_noise(random, batch.size, self.model.dropout_layout(), device)
            yield batch

    def search(self, words: list[Symbols], options: Search) -> list[list[Result]]:
        """Decode each distinct word once."""
        distinct = list(dict.fromkeys(words))
        found = search(self.model, distinct, [output_limit(word) for word in distinct], options)
        results = dict(zip(distinct, found, strict=True))
        return [results[word] for word in words]

    @one_thread()
    @torch.inference_mode()
    def log_probabilities(self, examples: list[Example]) -> np.ndarray:
        distinct, scores = list(dict.fromkeys(examples)), dict[Example, float]()
        for start in range(0, len(distinct), SCORING_BATCH):
            chosen = distinct[start : start + SCORING_BATCH]
            batch = self.batch([chosen])
            by_symbol = self._symbol_scores(batch, self.model.embed(batch)).cpu().numpy()
            firsts = list(accumulate(map(len, batch.target_rows[:-1]), initial=0))
            scores.update(zip(chosen, np.add.reduceat(by_symbol, firsts), strict=True))
        return np.array([scores[example] for example in examples])

    def saliency(self, examples: list[Example]) -> list[np.ndarray]:
        """[output step, input step] for each example, end symbols included: the length of the
        gradient of the output symbol's log-probability by the input symbol's embedding."""
        batch = self.batch([examples])
        embedded = self.model.embed(batch)
        scores = self._symbol_scores(batch, embedded)
        steps = np.concatenate([np.arange(len(rows)) for rows in batch.target_rows])
        by_step = []
        for step in range(steps.max() + 1):
            chosen = scores[torch.from_numpy(steps == step)].sum()
            (gradient,) = torch.autograd.grad(chosen, embedded, retain_graph=True)
            by_step.append(gradient.norm(dim=1))
        lengths = torch.stack(by_step).cpu().numpy()
        rows = zip(batch.source_rows, batch.target_rows, strict=True)
        return [lengths[: len(target), source] for source, target in rows]

    @torch.inference_mode()
    def encodings(self, words: list[Symbols]) -> np.ndarray:
        """The encoder's final h for each word."""
        batch, masks = self.batch([[(word, "") for word in words]]), self.model.masks(len(words))
        x, encoder = self.model.embed(batch)[0], self.model.part("E", 0)
        return encoder(x, batch.readings[0], masks.source, masks.encoder)[1][0].cpu().numpy()

    def _symbol_scores(self, batch: Batch, embedded: list[Tensor]) -> Tensor:
        logits = self.model.logits(batch, embedded, self.model.masks(batch.size))[0]
        return -cross_entropy(logits, batch.predictions[0][1], reduction="none")
