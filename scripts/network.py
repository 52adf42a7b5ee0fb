"""Fitting the channel's hidden layer, which all corpora share."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch

from histnorm.systems.channel.ranker import LabelledWords
from histnorm.systems.loglinear import Weights, matrix

UNITS = 48
EPOCHS = 8
WORDS_PER_BATCH = 512
LEARNING_RATE = 0.015
WEIGHT_DECAY = 0.1


class Examples:
    """The words that have their right target among their candidates, in random order."""

    def __init__(self, parts: Sequence[LabelledWords], names: list[str]) -> None:
        features = np.concatenate([matrix(p.proposals.features, names).astype("f") for p in parts])
        chosen = np.concatenate([part.weigh_targets() for part in parts]).astype("f")
        sizes = np.concatenate([np.diff(part.proposals.first) for part in parts])
        starts = np.cumsum(sizes) - sizes
        words = np.random.default_rng(0).permutation(
            np.flatnonzero(np.add.reduceat(chosen, starts))
        )
        self.first = np.cumsum([0, *sizes[words]])
        self.owner = np.repeat(np.arange(len(words)), sizes[words])
        rows = np.arange(self.first[-1]) + (starts[words] - self.first[:-1])[self.owner]
        self.features = features[rows]
        self.chosen = chosen[rows]
        self.mean = self.features[:100_000].mean(0)
        self.scale = self.features[:100_000].std(0) + 1e-3
        self.features -= self.mean
        self.features /= self.scale

    def batches(self) -> Iterator[tuple[torch.Tensor, ...]]:
        """Features, each candidate's word, and how often it was right."""
        starts = self.first[::WORDS_PER_BATCH]
        for batch in torch.randperm(len(starts) - 1).tolist():
            rows = slice(starts[batch], starts[batch + 1])
            owner = self.owner[rows] - batch * WORDS_PER_BATCH
            yield tuple(map(torch.from_numpy, (self.features[rows], owner, self.chosen[rows])))


def fit_network(
    parts: Sequence[LabelledWords], names: list[str]
) -> tuple[Weights, dict[str, list[float]]]:
    """A Ranker's `word` and `hidden`: softmax by word of w · x + v · relu(W x + b)."""
    examples = Examples(parts, names)
    torch.manual_seed(0)
    hidden = torch.nn.Linear(len(names), UNITS)
    direct, output = (torch.zeros(size, requires_grad=True) for size in (len(names), UNITS))
    optimizer = torch.optim.AdamW([*hidden.parameters(), direct, output], weight_decay=WEIGHT_DECAY)
    steps = EPOCHS * (len(examples.first) // WORDS_PER_BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, LEARNING_RATE, steps + 1)
    for _ in range(EPOCHS):
        for features, owner, chosen in examples.batches():
            scores = features @ direct + hidden(features).relu() @ output
            totals = (
                torch.zeros(WORDS_PER_BATCH).double().index_add(0, owner, scores.double().exp())
            )
            loss = (chosen * (totals.log()[owner] - scores)).sum() / chosen.sum()
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            schedule.step()
    # The standardization goes into the weights.
    inner = hidden.weight.detach().numpy() / examples.scale
    bias = hidden.bias.detach().numpy() - inner @ examples.mean
    word = dict(zip(names, (direct.detach().numpy() / examples.scale).tolist(), strict=True))
    word |= {f"unit_{n}": weight for n, weight in enumerate(output.tolist())}
    return word, dict(zip(names, inner.T.tolist(), strict=True)) | {"bias": bias.tolist()}
