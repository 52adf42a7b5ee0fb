"""An encoder-decoder on a device: training it, scoring with it and looking inside it."""

from collections.abc import Iterator
from functools import partial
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
from histnorm.systems.seq2seq.search import Hypothesis, SearchOptions, forbid_symbols, search
from histnorm.systems.seq2seq.settings import Seq2SeqSettings
from histnorm.systems.seq2seq.vocabulary import Example, Symbols, vocabularies

SCORING_BATCH = 128


class Network:
    """`symbols` has the source and the target symbols of each task."""

    def __init__(
        self, symbols: list[list[list[str]]], settings: Seq2SeqSettings, runtime: Runtime
    ) -> None:
        self.settings = settings
        self.runtime = runtime
        self.device = resolve_device(runtime.device)
        self.vocabularies = vocabularies(symbols, settings.sharing)
        self.model = EncoderDecoder(self.vocabularies, settings, runtime.seed).to(self.device)

    def batch(self, tasks: list[list[Example]]) -> Batch:
        return Batch(tasks, self.vocabularies, self.settings.sharing, self.device)

    def fit(self, tasks: list[list[Example]], held_out: list[Example]) -> History:
        return train(
            self.model,
            partial(self.epoch, tasks),
            partial(self.validate, held_out) if held_out else None,
            self.settings,
            self.runtime,
        )

    def validate(self, examples: list[Example]) -> tuple[float, float]:
        """The accuracy of greedy decoding and the mean loss, from one teacher-forced pass."""
        log_probabilities, right = self._score(examples)
        return int(right.sum()) / len(examples), -float(log_probabilities.mean())

    def epoch(self, tasks: list[list[Example]], epoch: int) -> Iterator[Batch]:
        settings = self.settings
        seed = self.runtime.seed
        batches = balanced_batches(tasks[0], tasks[1:], settings, seed, epoch)
        count = settings.samples_per_task
        if count:  # the zero-shot model (2019, section 3.5) has all tasks in one list
            size = settings.auxiliary_batch_size
            drawn = [draw(task, count, epoch, seed, f"task {n}") for n, task in enumerate(tasks)]
            batches = (
                [[example for task in drawn for example in task[start : start + size]]]
                for start in range(0, count, size)
            )
        device, padded = training_layout(self.device)
        random = random_stream(seed, f"dropout {epoch}")
        for examples in batches:
            batch = Batch(examples, self.vocabularies, settings.sharing, device, padded)
            batch.noise = draw_noise(random, batch.size, self.model.dropout_layout(), device)
            yield batch

    def search(self, words: list[Symbols], options: SearchOptions) -> list[list[Hypothesis]]:
        """Decode each distinct word once."""
        distinct = list(dict.fromkeys(words))
        found = search(self.model, distinct, [output_limit(word) for word in distinct], options)
        results = dict(zip(distinct, found, strict=True))
        return [results[word] for word in words]

    def log_probabilities(self, examples: list[Example]) -> np.ndarray:
        return self._score(examples)[0]

    @one_thread()
    @torch.inference_mode()
    def _score(self, examples: list[Example]) -> tuple[np.ndarray, np.ndarray]:
        """Each target's log-probability, and whether greedy decoding would give it."""
        distinct = list(dict.fromkeys(examples))
        scores: dict[Example, float] = {}
        right: dict[Example, bool] = {}
        for start in range(0, len(distinct), SCORING_BATCH):
            chosen = distinct[start : start + SCORING_BATCH]
            batch = self.batch([chosen])
            logits, gold = self._teacher_forced(batch, self.model.embed(batch))
            by_symbol = -cross_entropy(logits, gold, reduction="none").cpu().numpy()
            lengths = [len(target) + 1 for _, target in chosen]  # with the end symbol
            firsts = list(accumulate(lengths[:-1], initial=0))
            scores.update(zip(chosen, np.add.reduceat(by_symbol, firsts), strict=True))

            # As long as it picks the target's symbols, a greedy search sees these very logits.
            steps = np.concatenate([np.arange(length) for length in lengths])
            limits = np.repeat([output_limit(source) for source, _ in chosen], lengths)
            allowed = logits.cpu().numpy()
            forbid_symbols(allowed, steps, limits)
            picked = allowed.argmax(1) == gold.cpu().numpy()
            right.update(zip(chosen, np.logical_and.reduceat(picked, firsts), strict=True))
        return np.array([scores[e] for e in examples]), np.array([right[e] for e in examples])

    def saliency(self, examples: list[Example]) -> list[np.ndarray]:
        """[output step, input step] for each example, end symbols included (2017, section 5.3).

        It is the length of the gradient of an output symbol's log-probability by an input symbol's
        embedding.
        """
        batch = self.batch([examples])
        embedded = self.model.embed(batch)
        scores = -cross_entropy(*self._teacher_forced(batch, embedded), reduction="none")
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
        batch = self.batch([[(word, "") for word in words]])
        masks = self.model.masks(len(words))
        x = self.model.embed(batch)[0]
        encoder = self.model.part("E", 0)
        _, (final_h, _) = encoder(x, batch.encoder_inputs[0], masks.source, masks.encoder)
        return final_h.cpu().numpy()

    def _teacher_forced(self, batch: Batch, embedded: list[Tensor]) -> tuple[Tensor, Tensor]:
        """The main task's logits [target symbols, alphabet] without dropout, and the right ones."""
        logits = self.model.logits(batch, embedded, self.model.masks(batch.size))[0]
        _, gold = batch.predictions[0]
        return logits, gold
