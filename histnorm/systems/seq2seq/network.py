"""An encoder-decoder on a device: searching and scoring with it, and looking inside it."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from histnorm.nn.device import one_thread, resolve_device
from histnorm.nn.packing import END, Alphabet
from histnorm.systems.base import Runtime, output_limit
from histnorm.systems.seq2seq.batch import Batch
from histnorm.systems.seq2seq.model import EncoderDecoder
from histnorm.systems.seq2seq.search import Hypothesis, SearchOptions, search
from histnorm.systems.seq2seq.settings import Seq2SeqSettings
from histnorm.systems.seq2seq.vocabulary import Example, Symbols, vocabularies

SCORING_BATCH = 128


class Targets:
    """The target words of some examples, one after the other, each with its end symbol."""

    def __init__(self, examples: Sequence[Example], alphabet: Alphabet) -> None:
        self.symbols = alphabet.encode_joined((target for _, target in examples), END)
        self.lengths = np.array([len(target) + 1 for _, target in examples])
        self.starts = np.cumsum(self.lengths) - self.lengths

    def score(self, logits: Tensor) -> np.ndarray:
        """Each word's log-probability."""
        by_symbol = -cross_entropy(logits, torch.from_numpy(self.symbols), reduction="none")
        return np.add.reduceat(by_symbol.numpy(), self.starts)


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

    def search(self, words: list[Symbols], options: SearchOptions) -> list[list[Hypothesis]]:
        """Decode each distinct word once."""
        distinct = list(dict.fromkeys(words))
        found = search(self.model, distinct, [output_limit(word) for word in distinct], options)
        results = dict(zip(distinct, found, strict=True))
        return [results[word] for word in words]

    @one_thread()
    def log_probabilities(self, examples: list[Example]) -> np.ndarray:
        scores: dict[Example, float] = {}
        for chosen, logits in self.teacher_force(list(dict.fromkeys(examples))):
            targets = Targets(chosen, self.vocabularies[0].output)
            scores.update(zip(chosen, targets.score(logits), strict=True))
        return np.array([scores[example] for example in examples])

    @torch.inference_mode()
    def teacher_force(self, examples: Sequence[Example]) -> Iterator[tuple[list[Example], Tensor]]:
        """Yields a batch of the examples at a time, with its logits on the host."""
        for start in range(0, len(examples), SCORING_BATCH):
            chosen = list(examples[start : start + SCORING_BATCH])
            batch = self.batch([chosen])
            logits, _ = self._teacher_forced(batch, self.model.embed(batch))
            yield chosen, logits.cpu()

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
