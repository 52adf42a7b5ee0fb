"""Tiny encoder-decoders in float64, and their comparison with the plain reference."""

import numpy as np
import torch

from histnorm.nn.dropout import draw_noise
from histnorm.systems.base import Runtime
from histnorm.systems.seq2seq.model import dropout_layout
from histnorm.systems.seq2seq.network import Network
from histnorm.systems.seq2seq.settings import Seq2SeqSettings
from histnorm.systems.seq2seq.vocabulary import symbols_of
from tests.helpers import reference

TASKS = [
    [("vnd", "und"), ("a", "aber"), ("frauwe", "frau"), ("jn", "ihn"), ("czeychen", "z")],
    [("zahn", ("t͡s", "aː", "n")), ("ei", ("aɪ̯",))],
    [("häuser", "haus"), ("x", "xyz"), ("ging", "gehen")],
]
ATTENTIONS = ["current", "previous", "none"]


def network(tasks=TASKS, device="cpu", sharpen=1, hidden_size=8, **settings):
    settings = Seq2SeqSettings(embedding_size=5, hidden_size=hidden_size, **settings)
    built = Network(symbols_of(tasks), settings, Runtime(device=device))
    with torch.no_grad():
        for weight in built.model.double().parameters():
            weight *= sharpen
    return built


def dropped(model, words):
    noise = draw_noise(np.random.default_rng(0), words, dropout_layout(model.settings))
    return model.masks(words, noise)


def assert_equal_to_the_reference(tasks, sharing, attention):
    built = network(tasks, sharing=sharing, attention=attention, sharpen=2)
    model = built.model
    batch = built.batch(tasks)
    masks = dropped(model, batch.size)
    assert (masks.decoder == 0).any()
    tuned = model(batch, masks)
    plain = reference.loss(model, tasks, masks)
    torch.testing.assert_close(tuned, plain, rtol=1e-12, atol=1e-12)
    weights = list(model.parameters())
    gradients = [torch.autograd.grad(loss, weights) for loss in (tuned, plain)]
    torch.testing.assert_close(*gradients, rtol=1e-10, atol=1e-11)
