"""The time loops of the LSTMs, with hand-written backward passes.

Only what depends on the previous step is inside a loop. Input products come in ready-made, and
each weight's gradient is one product for the whole batch. tests/helpers/reference.py has the same
mathematics in plain PyTorch, and the tests hold the two equal.

Rows are packed: see `Packing`. H is the width of the state, and d_x is the loss's gradient by x.
A single step is in `steps`.
"""

from typing import Any, NamedTuple

import torch
from torch import Tensor

from histnorm.nn import steps
from histnorm.nn.packing import Memory, Packing
from histnorm.nn.products import products_for


def lstm(
    gates: Tensor, weight: Tensor, initial: Tensor, mask: Tensor, packing: Packing
) -> tuple[Tensor, Tensor]:
    """Run K LSTMs side by side, such as two directions. Returns h and c, each [K, rows, H].

    gates    [K, rows, 4H]      the input products, which are overwritten
    weight   [K, H, 4H]         the recurrent weight
    initial  [2, K, words, H]   h and c
    mask     [K, words, H]      the dropout on h
    """
    return _Lstm.apply(gates, weight, initial, mask, packing)


def attentive_lstm(
    gates: Tensor,
    weight: Tensor,
    initial: Tensor,
    mask: Tensor,
    values: Tensor,
    keys: Tensor,
    query: Tensor,
    score: Tensor,
    packing: Packing,
    memory: Memory,
    attend_first: bool,
) -> Tensor:
    """Run an LSTM that is fed its previous h and context. Returns both, side by side: [rows, 2H].

    This is the decoder of Bollmann et al. (2019, section 2; 2017, section 3.4).

    gates         [rows, 4H]      the input products, which are overwritten
    weight        [2H, 4H]        the recurrent weight, for h and for the context
    initial       [2, words, H]   h and c
    mask          [words, 2H]     the dropout on h and on the context
    values, keys  [n, H]          the encoder's states and their projections, laid out by `memory`
    query         [H, H]          projects h
    score         [H]             turns tanh(key + projected h) into a number
    attend_first                  whether the first context comes from the initial h, or is zero
    """
    return _AttentiveLstm.apply(
        gates, weight, initial, mask, values, keys, query, score, packing, memory, attend_first
    )


def _by_step(packing: Packing, *packed: Tensor) -> list[tuple[Tensor, ...]]:
    """Each step's rows of each tensor. One split is far cheaper than a slice in every step."""
    parts = [tensor.split_with_sizes(packing.sizes, -2) for tensor in packed]
    return list(zip(*parts, strict=True))


def _running(rows: Tensor, size: int) -> Tensor:
    """The rows of the `size` words that have not ended yet."""
    return rows if rows.shape[-2] == size else rows.narrow(-2, 0, size)


def _writable(gradient: Tensor) -> Tensor:
    return gradient.clone(memory_format=torch.contiguous_format)


class _Trace(NamedTuple):
    """What a forward pass keeps for the way back. The first three are packed."""

    gates: Tensor  # [..., rows, 4H], after their activation functions
    c: Tensor  # [..., rows, H]
    fed: Tensor  # [..., rows, H or 2H], the recurrent input after dropout
    initial: Tensor
    mask: Tensor
    weight: Tensor  # as an operand of `products`
    products: Any  # for the product of one step
    batch_products: Any  # for the weights' gradients, which take all steps at once
    packing: Packing

    @classmethod
    def start(
        cls, gates: Tensor, weight: Tensor, initial: Tensor, mask: Tensor, packing: Packing
    ) -> "_Trace":
        *stack, fed_width, gate_width = weight.shape
        rows = gates.shape[-2]
        products = products_for(packing.sizes[0], weight)
        return cls(
            gates=gates.data,
            c=gates.new_empty(*stack, rows, gate_width // 4),
            fed=gates.new_empty(*stack, rows, fed_width),
            initial=initial.data,
            mask=mask,
            weight=products.operand(weight.data),
            products=products,
            batch_products=products_for(rows, weight),
            packing=packing,
        )

    def slopes(self) -> tuple[Tensor, list[tuple[Tensor, ...]]]:
        """The derivatives that do not depend on the loss, for all steps at once.

        Returns ∂c/∂gate (∂h/∂gate for the output gate), which `cell_backward` turns into the gates'
        gradient. Also returns each step's rows of that, of ∂h/∂c, and of the forget gate.
        """
        all_c = torch.cat((self.initial[1], self.c), -2)
        previous_c = all_c.index_select(-2, self.packing.previous)
        i, f, o, g = self.gates.chunk(4, -1)
        squashed = steps.tanh(self.c)
        slopes = torch.empty_like(self.gates)
        of_i, of_f, of_o, of_g = slopes.chunk(4, -1)
        torch.ops.aten.sigmoid_backward(g, i, grad_input=of_i)
        torch.ops.aten.sigmoid_backward(previous_c, f, grad_input=of_f)
        torch.ops.aten.sigmoid_backward(squashed, o, grad_input=of_o)
        torch.ops.aten.tanh_backward(i, g, grad_input=of_g)
        h_by_c = torch.ops.aten.tanh_backward(o, squashed)
        return slopes, _by_step(self.packing, slopes, h_by_c, f)

    def pass_back(self, d_gates: Tensor, d_previous: Tensor) -> None:
        """Add to the gradient of what was fed to one step, or of its first columns alone."""
        size = d_gates.shape[-2]
        columns = d_previous.shape[-1]
        weight = self.weight
        mask = _running(self.mask, size)
        if columns < mask.shape[-1]:
            weight = weight[:columns]
            mask = mask[:, :columns]
        _running(d_previous, size).addcmul_(self.products.product(d_gates, weight.mT), mask)


class _Lstm(torch.autograd.Function):
    """See `lstm`."""

    @staticmethod
    def forward(
        ctx: Any, gates: Tensor, weight: Tensor, initial: Tensor, mask: Tensor, packing: Packing
    ) -> tuple[Tensor, Tensor]:
        trace = _Trace.start(gates, weight, initial, mask, packing)
        ctx.trace = trace
        all_h = torch.empty_like(trace.c)
        previous_h, previous_c = trace.initial
        rows = _by_step(packing, trace.gates, trace.c, trace.fed, all_h)
        for size, (step_gates, c, fed, h) in zip(packing.sizes, rows, strict=True):
            mask = _running(mask, size)
            torch.mul(_running(previous_h, size), mask, out=fed)  # [K, size, H]
            trace.products.add_product(step_gates, fed, trace.weight)  # [K, size, 4H]
            steps.cell(step_gates, _running(previous_c, size), c, h)
            previous_h = h
            previous_c = c
        return all_h, trace.c.data

    @staticmethod
    def backward(ctx: Any, *d_outputs: Tensor) -> tuple[Tensor | None, ...]:
        trace = ctx.trace
        d_gates, slopes = trace.slopes()
        d_initial = trace.initial.new_zeros(trace.initial.shape)
        # Index t has the gradients of the h and c that step t starts from.
        d_states = [tuple(d_initial), *_by_step(trace.packing, *map(_writable, d_outputs))]
        for t, size in reversed(list(enumerate(trace.packing.sizes))):
            d_step_gates, h_by_c, forget = slopes[t]
            d_previous_h, d_previous_c = d_states[t]
            d_h, d_c = d_states[t + 1]
            steps.cell_backward(
                d_step_gates, h_by_c, forget, d_h, d_c, _running(d_previous_c, size)
            )
            trace.pass_back(d_step_gates, d_previous_h)
        d_weight = trace.batch_products.weight_gradient(trace.fed, d_gates)
        return d_gates, d_weight, d_initial, None, None


class _AttentiveLstm(torch.autograd.Function):
    """See `attentive_lstm`. A step's output is its h and its context, side by side."""

    @staticmethod
    def forward(
        ctx: Any,
        gates: Tensor,
        weight: Tensor,
        initial: Tensor,
        mask: Tensor,
        values: Tensor,
        keys: Tensor,
        query: Tensor,
        score: Tensor,
        packing: Packing,
        memory: Memory,
        attend_first: bool,
    ) -> Tensor:
        width = len(score)
        query = query.data
        trace = _Trace.start(gates, weight, initial, mask, packing)
        attention = steps.AttentionSteps(values.data, keys.data, score.data, memory)
        outputs = torch.empty_like(trace.fed)  # [rows, 2H]
        ctx.trace = trace
        ctx.attention = attention
        ctx.query = query
        ctx.all_h = outputs.data[:, :width]
        ctx.attend_first = attend_first

        first_h, previous_c = trace.initial
        previous = torch.cat((first_h, torch.zeros_like(first_h)), 1)  # [words, 2H]
        if attend_first:
            attention.forward(torch.mm(first_h, query), previous[:, width:])
        rows = _by_step(packing, trace.gates, trace.c, trace.fed, outputs, *outputs.chunk(2, 1))
        for t, (step_gates, c, fed, output, h, context) in enumerate(rows):
            size = packing.sizes[t]
            mask = _running(mask, size)
            torch.mul(_running(previous, size), mask, out=fed)  # [size, 2H]
            if t or attend_first:
                trace.products.add_product(step_gates, fed, trace.weight)  # [size, 4H]
            else:  # the first context is zero
                trace.products.add_product(step_gates, fed[:, :width], trace.weight[:width])
            steps.cell(step_gates, _running(previous_c, size), c, h)
            attention.forward(torch.mm(h, query), context)  # writes the context, [size, H]
            previous = output
            previous_c = c
        return outputs

    @staticmethod
    def backward(ctx: Any, *d_outputs: Tensor) -> tuple[Tensor | None, ...]:
        trace = ctx.trace
        width = len(ctx.query)
        d_gates, slopes = trace.slopes()
        d_first_output = torch.zeros_like(trace.mask)  # [words, 2H]
        d_first_c = torch.zeros_like(trace.initial[1])
        # Index t has the gradients of the output and the c that step t starts from.
        d_states = [
            (d_first_output, d_first_c),
            *_by_step(trace.packing, _writable(d_outputs[0]), torch.zeros_like(trace.c)),
        ]
        d_queries = []  # of each step's projected h, the last step first

        def gradient_of_h(d_output: Tensor) -> Tensor:
            """h acts on the loss directly, and through the context that it chose."""
            d_h, d_context = d_output.chunk(2, 1)
            d_queries.append(ctx.attention.backward(d_context))
            return d_h.addmm_(d_queries[-1], ctx.query.T)

        ctx.attention.start_backward()
        for t, size in reversed(list(enumerate(trace.packing.sizes))):
            d_step_gates, h_by_c, forget = slopes[t]
            d_previous, d_previous_c = d_states[t]
            d_output, d_c = d_states[t + 1]
            d_h = gradient_of_h(d_output)
            steps.cell_backward(
                d_step_gates, h_by_c, forget, d_h, d_c, _running(d_previous_c, size)
            )
            had_context = t or ctx.attend_first
            trace.pass_back(d_step_gates, d_previous if had_context else d_previous[:, :width])
        all_h = ctx.all_h
        if ctx.attend_first:
            gradient_of_h(d_first_output)
            all_h = torch.cat((trace.initial[0], all_h))

        d_weight = trace.batch_products.weight_gradient(trace.fed, d_gates)
        d_query = trace.batch_products.weight_gradient(all_h, torch.cat(d_queries[::-1]))
        d_initial = torch.stack((d_first_output[:, :width], d_first_c))
        d_values, d_keys, d_score = ctx.attention.gradients()
        d_tensors = d_gates, d_weight, d_initial, None, d_values, d_keys, d_query, d_score
        return *d_tensors, None, None, None
