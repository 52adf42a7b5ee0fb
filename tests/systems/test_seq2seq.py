from itertools import combinations, product

import numpy as np
import pytest
import torch

from histnorm.data.lexicon import Prefixes
from histnorm.nn import products
from histnorm.nn.adam import Adam
from histnorm.nn.packing import END, UNKNOWN
from histnorm.systems.base import Runtime
from histnorm.systems.seq2seq.network import Network
from histnorm.systems.seq2seq.search import SearchOptions, search
from histnorm.systems.seq2seq.settings import PARTS, Seq2SeqSettings
from histnorm.systems.seq2seq.training import HeldOutWords
from tests.helpers import reference
from tests.helpers.networks import (
    ATTENTIONS,
    TASKS,
    assert_equal_to_the_reference,
    dropped,
    network,
)

WORDS = ["vnd", "a", "frauwefrauwe", "jn", "czeychen", "q?"]
SHARINGS = ["".join(parts) for n in range(7) for parts in combinations(PARTS, n)]


@pytest.mark.parametrize("attention", ATTENTIONS)
@pytest.mark.parametrize("sharing", ["", "SEADP", "SEATD", "SEATDP", "E", "AD", "TP", "SD", "A"])
def test_loss_and_gradients_equal_the_reference(sharing, attention):
    assert_equal_to_the_reference(TASKS, sharing, attention)


@pytest.mark.parametrize("attention", ATTENTIONS)
def test_bfloat16_gradients_are_close_to_the_exact_ones(attention, monkeypatch):
    monkeypatch.setattr(products, "LARGE_PRODUCT", 0)
    monkeypatch.setattr(products, "ROW_BLOCK", 4)
    built = network(sharing="SEADP", attention=attention, sharpen=2)
    found = []
    weights = list(built.model.float().parameters())
    masks = dropped(built.model, 10)
    for name in ("float32", "bfloat16"):
        with products.precision(name):
            loss = built.model(built.batch(TASKS), masks)
        found.append(torch.autograd.grad(loss, weights))
    for exact, rounded in zip(*found, strict=True):
        assert rounded.dtype == torch.float32
        assert 0 < (rounded - exact).norm() < 0.05 * exact.norm()


def test_dropout_has_its_rate_and_keeps_the_mean():
    model = network(dropout=0.3, state_dropout=False).model
    masks = dropped(model, 4000)
    for mask in (masks.source, masks.target, masks.decoder[:, 8:]):
        assert (mask == 0).double().mean() == pytest.approx(0.3, abs=0.01)
        assert mask.mean() == pytest.approx(1, abs=0.02)
    assert masks.encoder.eq(1).all() and masks.decoder[:, :8].eq(1).all()


@pytest.mark.parametrize("sharing", SHARINGS)
def test_a_configuration_shares_exactly_the_parts_it_names(sharing):
    built = network(sharing=sharing)
    named = dict(built.model.named_parameters())

    def reached(loss):
        gradients = torch.autograd.grad(loss, list(named.values()), allow_unused=True)
        return {n for n, g in zip(named, gradients, strict=True) if g is not None and g.any()}

    main = reached(built.model(built.batch(TASKS[:1]), built.model.masks(5)))
    for task in (1, 2):
        masks = built.model.masks(len(TASKS[task]))
        other = reached(reference.symbol_losses(built.model, task, TASKS[task], masks).sum())
        assert main & other == {name for name in named if name[0] in sharing}
    plain = reference.loss(built.model, TASKS, built.model.masks(10))
    torch.testing.assert_close(built.model(built.batch(TASKS), built.model.masks(10)), plain)


def test_the_default_model_has_the_papers_size():
    letters = [chr(code) for code in range(97, 137)]
    model = Network([[letters, letters]], Seq2SeqSettings(), Runtime()).model
    assert sum(weight.numel() for weight in model.parameters()) == pytest.approx(1.42e6, rel=0.01)


def test_models_start_alike_wherever_their_shapes_agree():
    base = network(TASKS[:1], attention="none").model
    multi_task = network(attention="none", sharing="SEATD").model
    attentive = network(TASKS[:1], attention="previous").model
    for name, weight in base.named_parameters():
        assert torch.equal(multi_task.get_parameter(name)[: len(weight)], weight)
        if attentive.get_parameter(name).shape == weight.shape:
            assert torch.equal(attentive.get_parameter(name), weight)


def test_the_optimizer_is_adam_with_clipping():
    ours = network(TASKS[:1])
    theirs = network(TASKS[:1])
    fused = Adam(ours.model.parameters(), 0.01, clip_norm=5)
    plain = torch.optim.Adam(theirs.model.parameters(), 0.01)
    for _ in range(4):
        fused.minimize(ours.model(ours.batch(TASKS[:1]), ours.model.masks(5)))
        plain.zero_grad()
        theirs.model(theirs.batch(TASKS[:1]), theirs.model.masks(5)).backward()
        assert torch.nn.utils.clip_grad_norm_(theirs.model.parameters(), 5) > 5
        plain.step()
    torch.testing.assert_close(ours.model.state_dict(), theirs.model.state_dict())


@pytest.mark.parametrize("attention", ATTENTIONS)
@pytest.mark.parametrize("keep", [1, 4])
def test_a_wide_beam_agrees_with_exhaustive_search(attention, keep):
    built = network([[("abc", "xyz")]], attention=attention, sharpen=4)
    outputs = ["".join(word) for n in range(1, 5) for word in product("xyz", repeat=n)]
    words = ["a", "cab", "bb"]
    found = search(built.model, words, [4] * 3, SearchOptions(beam=len(outputs), keep=keep))
    for word, results in zip(words, found, strict=True):
        examples = [(word, o) for o in outputs]
        masks = built.model.masks(len(outputs))
        scores = -reference.symbol_losses(built.model, 0, examples, masks).sum(1).detach()
        best = scores.argsort(descending=True)[:keep]
        assert [text for text, _ in results] == [outputs[index] for index in best]
        assert [score for _, score in results] == pytest.approx(scores[best].tolist())
        assert built.log_probabilities(examples) == pytest.approx(scores.numpy())


@pytest.mark.parametrize("attention", ATTENTIONS)
@pytest.mark.parametrize("sharing", ["SEATD", "SEADP"])
def test_greedy_decoding_equals_the_reference(attention, sharing):
    built = network([TASKS[0], TASKS[2]], attention=attention, sharing=sharing, sharpen=4)
    found = built.search(WORDS, SearchOptions(beam=1))
    assert [results[0][0] for results in found] == reference.greedy(built.model, WORDS)


def validate(built, examples):
    words = HeldOutWords(built, examples)
    return words.judge(words.compute_logits())


@pytest.mark.parametrize("attention", ATTENTIONS)
@pytest.mark.parametrize("sharing", ["SEATD", "SEADP"])
@pytest.mark.parametrize("end_bias", [-30, 0, 30])  # always too long, of any length, one symbol
def test_validation_finds_what_a_greedy_search_finds(attention, sharing, end_bias):
    built = network([TASKS[0], TASKS[2]], attention=attention, sharing=sharing, sharpen=4)
    with torch.no_grad():
        built.model.part("P", 0).output.bias[END] += end_bias
        built.model.part("P", 0).output.bias[UNKNOWN] += 30  # the best, but never an output
    for word, [(output, _)] in zip(WORDS, built.search(WORDS, SearchOptions(beam=1)), strict=True):
        assert validate(built, [(word, output)])[0] == 1
        wrong = [output + "a", output + output[-1], output[:-1] + "ß", output[:-1] or "uu"]
        assert validate(built, [(word, target) for target in wrong])[0] == 0
    examples = [(word, output), (word, output), (word, wrong[0]), ("ß", "ß")]
    assert validate(built, examples) == (0.5, -built.log_probabilities(examples).mean())


@pytest.mark.parametrize("beam", [1, 5])
def test_a_prediction_does_not_depend_on_its_batch(beam):
    built = network(sharpen=4)
    for word, [(text, score)] in zip(WORDS, built.search(WORDS, SearchOptions(beam)), strict=True):
        assert built.search([word], SearchOptions(beam)) == [[(text, pytest.approx(score))]]


def test_the_filter_finds_the_best_lexicon_word():
    built = network(sharpen=3)
    lexicon = ["und", "uhr", "au", "auf", "ñ"]
    found = built.search(WORDS, SearchOptions(lexicon=Prefixes(lexicon)))
    for word, [(text, _)] in zip(WORDS, found, strict=True):
        assert text == lexicon[built.log_probabilities([(word, t) for t in lexicon[:4]]).argmax()]


@pytest.mark.parametrize("attention", ["previous", "none"])
def test_saliency_agrees_with_finite_differences(attention):
    built = network(attention=attention, sharpen=2)
    example = TASKS[0][0]
    masks = built.model.masks(1)
    slopes = np.zeros((4, 4, 5))  # output step, input step, embedding dimension
    for position, dimension in product(range(4), range(5)):
        shift = torch.zeros(1, 4, 5, dtype=torch.float64)
        shift[0, position, dimension] = 1e-6
        up, down = (
            reference.symbol_losses(built.model, 0, [example], masks, s)[0] for s in (shift, -shift)
        )
        slopes[:, position, dimension] = (up - down).detach() / 2e-6
    assert built.saliency(TASKS[0])[0] == pytest.approx(np.linalg.norm(slopes, axis=2), abs=1e-7)


@pytest.mark.parametrize("attention", ATTENTIONS)
def test_a_training_step_needs_nothing_from_the_host(attention):
    """The meta device has no values: reading one, or mixing in a CPU tensor, raises."""
    built = network(device="meta", sharing="SEADP", attention=attention)
    weights = list(built.model.parameters())
    gradients = torch.autograd.grad(built.model(built.batch(TASKS), built.model.masks(10)), weights)
    assert [(g.device.type, g.shape) for g in gradients] == [("meta", w.shape) for w in weights]
