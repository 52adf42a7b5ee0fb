"""The encoder-decoder as a textbook would have it: padded batches, one task at a time, autograd.

It reads the weights of an `EncoderDecoder`, and is what the tuned code is held equal to.
"""

import torch
from torch.nn.functional import cross_entropy

from histnorm.nn.packing import END, START, UNKNOWN
from histnorm.systems.seq2seq.model import Masks


def padded(words):
    longest = max(map(len, words))
    ids = torch.tensor([word + [END] * (longest - len(word)) for word in words])
    return ids, torch.arange(longest) < torch.tensor([len(word) for word in words])[:, None]


def lstm_step(gates, c):
    i, f, o, g = gates.chunk(4, 1)
    c = f.sigmoid() * c + i.sigmoid() * g.tanh()
    return o.sigmoid() * c.tanh(), c


def encode(encoder, x, real, masks):
    states = []
    final_h = []
    final_c = []
    for way in range(len(encoder.bias)):
        h = c = torch.zeros_like(masks.encoder[:, way])
        inputs = encoder.input[way]
        recurrent = encoder.recurrent[way]
        bias = encoder.bias[way]
        outputs = [None] * x.shape[1]
        for t in reversed(range(x.shape[1])) if way else range(x.shape[1]):
            gates = (x[:, t] * masks.source[:, way]) @ inputs + bias
            new_h, new_c = lstm_step(gates + (h * masks.encoder[:, way]) @ recurrent, c)
            h = torch.where(real[:, t, None], new_h, h)
            c = torch.where(real[:, t, None], new_c, c)
            outputs[t] = h
        states.append(torch.stack(outputs, 1))
        final_h.append(h)
        final_c.append(c)
    return torch.cat(states, 2), torch.cat(final_h, 1), torch.cat(final_c, 1)


class Decoder:
    def __init__(self, model, task, words, masks, shift=0):
        self.model = model
        self.task = task
        self.masks = masks
        alphabet = model.vocabularies[task].source
        ids, self.real = padded([[*alphabet.encode(word), END] for word in words])
        x = model.part("S", task).weight[ids] + shift
        self.states, self.h, self.c = encode(model.part("E", task), x, self.real, masks)
        if model.attends:
            self.keys = model.part("A", task).key(self.states.flatten(0, 1)).view_as(self.states)
            first = model.settings.attention == "previous"
            self.context = self.attend() if first else torch.zeros_like(self.h)

    def attend(self):
        attention = self.model.part("A", self.task)
        scores = torch.tanh(self.keys + (self.h @ attention.query)[:, None]) @ attention.score
        weights = scores.masked_fill(~self.real, -torch.inf).softmax(1)
        return torch.bmm(weights[:, None], self.states)[:, 0]

    def step(self, previous):
        model = self.model
        decoder = self.model.part("D", self.task)
        x = model.part("T", self.task).weight[previous] * self.masks.target
        fed = torch.cat((self.h, self.context), 1) if model.attends else self.h
        gates = x @ decoder.input + (fed * self.masks.decoder) @ decoder.recurrent + decoder.bias
        self.h, self.c = lstm_step(gates, self.c)
        if model.attends:
            self.context = self.attend()
        prediction = model.part("P", self.task)
        if model.settings.attention == "current":
            return prediction.output(prediction.hidden(torch.cat((self.h, self.context), 1)).tanh())
        return prediction.output(self.h)


def symbol_losses(model, task, examples, masks, shift=0):
    """[words, steps]. `shift` is added to the source embeddings."""
    vocabulary = model.vocabularies[task]
    decoder = Decoder(model, task, [source for source, _ in examples], masks, shift)
    previous, real = padded([[START, *vocabulary.fed_back.encode(t)] for _, t in examples])
    gold, _ = padded([[*vocabulary.output.encode(t), END] for _, t in examples])
    logits = torch.stack([decoder.step(column) for column in previous.T], 2)
    return cross_entropy(logits, gold, reduction="none") * real


def loss(model, tasks, masks):
    total = 0
    start = 0
    for task, examples in enumerate(tasks):
        own = Masks(*(mask[start : start + len(examples)] for mask in masks))
        total = total + symbol_losses(model, task, examples, own).sum()
        start += len(examples)
    return total


@torch.no_grad()
def greedy(model, words):
    vocabulary = model.vocabularies[0]
    decoder = Decoder(model, 0, words, model.masks(len(words)))
    symbols = vocabulary.output.symbols
    fed_back = torch.tensor(vocabulary.fed_back.encode(symbols))
    outputs = [""] * len(words)
    running = set(range(len(words)))
    best = torch.full((len(words),), START)
    while running:
        logits = decoder.step(fed_back[best])
        logits[:, [START, UNKNOWN] if outputs[0] else [START, UNKNOWN, END]] = -torch.inf
        best = logits.argmax(1)
        for index, symbol in enumerate(best.tolist()):
            if symbol == END or len(outputs[index]) == 2 * len(words[index]) + 10:
                running.discard(index)
            if index in running:
                outputs[index] += symbols[symbol]
    return outputs
