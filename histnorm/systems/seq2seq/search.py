"""Batched beam search, with the lexical filter of Bollmann et al. (2017, section 3.3).

Greedy decoding is a beam of one.
"""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import embedding, embedding_bag

from histnorm.data.lexicon import Prefixes
from histnorm.nn.device import one_thread, upload
from histnorm.nn.packing import END, START, UNKNOWN, EncoderInput
from histnorm.nn.products import products_for
from histnorm.nn.steps import cell
from histnorm.systems.seq2seq.model import EncoderDecoder
from histnorm.systems.seq2seq.vocabulary import Symbols

# A CPU's batch stays in its cache. Each of a GPU's steps costs a wait, so it takes few of them.
HYPOTHESES_PER_BATCH = 512
HYPOTHESES_PER_GPU_BATCH = 16_384
Hypothesis = tuple[str, float]  # a word and its log-probability


@dataclass(frozen=True)
class SearchOptions:
    """How to decode. With a `lexicon`, only its words can come out."""

    beam: int = 5
    keep: int = 1  # results wanted for each word
    task: int = 0
    lexicon: Prefixes | None = None


@one_thread()
@torch.inference_mode()
def search(
    model: EncoderDecoder, words: list[Symbols], limits: list[int], options: SearchOptions
) -> list[list[Hypothesis]]:
    """The best outputs of at most `limits` symbols. Only a lexicon can leave a word with none."""
    order = sorted(range(len(words)), key=lambda index: len(words[index]))
    on_gpu = next(model.parameters()).is_cuda
    size = (HYPOTHESES_PER_GPU_BATCH if on_gpu else HYPOTHESES_PER_BATCH) // min(options.beam, 4)
    results: list[list[Hypothesis]] = [[] for _ in words]
    for start in range(0, len(order), size):
        chosen = order[start : start + size]
        decoder = _DecoderState(model, [words[index] for index in chosen], options.task)
        found = _search_batch(decoder, np.array([limits[index] for index in chosen]), options)
        for index, outputs in zip(chosen, found, strict=True):
            results[index] = outputs
    return results


def forbid_symbols(scores: np.ndarray, lengths: np.ndarray | int, limits: np.ndarray) -> None:
    """In `scores` [hypotheses, alphabet], rule out what cannot follow `lengths` output symbols."""
    scores[:, [START, UNKNOWN]] = -np.inf
    scores[np.broadcast_to(lengths, len(scores)) == 0, END] = -np.inf  # no word is empty
    scores[limits <= lengths, END + 1 :] = -np.inf


class _DecoderState:
    """The decoder's state for the living hypotheses of a batch."""

    def __init__(self, model: EncoderDecoder, words: list[Symbols], task: int) -> None:
        vocabulary = model.vocabularies[task]
        weights = model.part("D", task)
        self.symbols = vocabulary.output.symbols
        self.device = weights.bias.device
        self.products = products_for(len(words), weights.recurrent)
        self.recurrent = self.products.operand(weights.recurrent)
        self.prediction = model.part("P", task)
        self.attention = model.part("A", task) if model.attends else None
        fed_back = upload(np.array(vocabulary.fed_back.encode(self.symbols)), self.device)
        # The input product depends on the symbol alone: [alphabet, 4 × hidden]
        self.gates_of_symbol = model.part("T", task).weight[fed_back] @ weights.input + weights.bias

        sources = [[*vocabulary.source.encode(word), END] for word in words]
        packed = EncoderInput(sources, np.arange(len(words)), self.device)
        masks = model.masks(len(words))
        x = embedding(packed.symbols, model.part("S", task).weight)
        self.values, (h, self.c) = model.part("E", task)(x, packed, masks.source, masks.encoder)
        self.outputs = h
        if self.attention:
            lengths = np.array([len(source) for source in sources])
            real = np.arange(lengths.max()) < lengths[:, None]  # [words, positions]
            rows = np.zeros(real.shape, np.int64)
            rows[real] = packed.rows
            self.rows = upload(rows, self.device)
            self.padding = upload(~real, self.device)
            self.keys = self.attention.key(self.values).mul_(2)[self.rows]
            if model.settings.attention == "previous":
                self.outputs = self._append_context(h, torch.arange(len(h), device=self.device))

    def step(self, owner: np.ndarray, parent: np.ndarray, symbol: np.ndarray) -> Tensor:
        """Extend each `parent` by its `symbol`, and return the next symbol's log-probabilities."""
        # Siblings differ only in their symbol, so they share the largest product.
        distinct, sibling = (upload(a, self.device) for a in np.unique(parent, return_inverse=True))
        fed = self.outputs.index_select(0, distinct)
        products = self.products.product(fed, self.recurrent[: fed.shape[1]]).to(fed.dtype)
        gates = products if len(distinct) == len(parent) else products.index_select(0, sibling)
        gates += self.gates_of_symbol.index_select(0, upload(symbol, self.device))
        previous_c = self.c.index_select(0, upload(parent, self.device))
        self.c = torch.empty_like(previous_c)
        h = torch.empty_like(previous_c)
        cell(gates, previous_c, self.c, h)
        self.outputs = self._append_context(h, upload(owner, self.device))
        return self.prediction(self.outputs).log_softmax(1)

    def _append_context(self, h: Tensor, owner: Tensor) -> Tensor:
        if not self.attention:
            return h
        # [hypotheses, positions, hidden]
        hidden = self.keys.index_select(0, owner).add_((h @ self.attention.query)[:, None], alpha=2)
        scores = hidden.sigmoid_() @ (self.attention.score * 2)  # see `AttentionSteps`
        weights = scores.masked_fill_(self.padding[owner], -torch.inf).softmax(1)
        context = embedding_bag(
            self.rows[owner], self.values, mode="sum", per_sample_weights=weights
        )
        return torch.cat((h, context), 1)


def _search_batch(
    decoder: _DecoderState, limits: np.ndarray, options: SearchOptions
) -> list[list[Hypothesis]]:
    finished: list[list[Hypothesis]] = [[] for _ in limits]
    # Scores only fall, so a hypothesis below the results that its word already has can go.
    floor = np.full(len(limits), -np.inf)
    # For each living hypothesis: its word, the hypothesis that it extends, and by which symbol.
    owner = np.arange(len(limits))
    parent = owner
    symbol = np.full(len(limits), START)
    score = np.zeros(len(limits))
    texts = [""] * len(limits)
    ids = {text: index for index, text in enumerate(decoder.symbols)} | {"": END}
    length = 0
    while len(owner):
        scores = decoder.step(owner, parent, symbol).cpu().numpy() + score[:, None]
        forbid_symbols(scores, length, limits[owner])
        if options.lexicon:
            allowed = np.zeros(scores.shape, bool)
            for row, text in enumerate(texts):
                allowed[row, [ids[c] for c in options.lexicon.following(text) if c in ids]] = True
            scores[~allowed] = -np.inf
        parent, symbol = _select_extensions(scores, owner, options.beam)
        owner = owner[parent]
        score = scores[parent, symbol]
        for row in np.flatnonzero((symbol == END) & (score > floor[owner])).tolist():
            results = finished[owner[row]]
            results.append((texts[parent[row]], float(score[row])))
            results.sort(key=lambda result: -result[1])
            if len(results) >= options.keep:
                del results[options.keep :]
                floor[owner[row]] = results[-1][1]
        alive = np.flatnonzero((symbol != END) & (score > floor[owner]))
        alive = alive[np.argsort(parent[alive], kind="stable")]
        owner = owner[alive]
        parent = parent[alive]
        symbol = symbol[alive]
        score = score[alive]
        texts = [texts[p] + decoder.symbols[s] for p, s in zip(parent, symbol, strict=True)]
        length += 1
    return finished


def _select_extensions(scores: np.ndarray, owner: np.ndarray, beam: int) -> tuple[np.ndarray, ...]:
    """Row and column of the `beam` best scores of each word. A word's rows are adjacent."""
    if beam == 1:
        return np.arange(len(scores)), scores.argmax(1)
    _, first, word = np.unique(owner, return_index=True, return_inverse=True)
    place = np.arange(len(owner)) - first[word]
    grid = np.full((len(first), place.max() + 1, scores.shape[1]), -np.inf)
    grid[word, place] = scores
    flat = grid.reshape(len(first), -1)
    best = np.argpartition(-flat, min(beam, flat.shape[1]) - 1, axis=1)[:, :beam]
    words, ranks = np.nonzero(np.take_along_axis(flat, best, 1) > -np.inf)
    places, symbols = np.divmod(best[words, ranks], scores.shape[1])
    return first[words] + places, symbols
