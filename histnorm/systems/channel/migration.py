"""Opening the models of earlier releases. Their counts are kept, and their weights fitted anew."""

from __future__ import annotations

import random
from collections import Counter
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from histnorm.data.bigrams import Bigrams
from histnorm.data.lore import Lore
from histnorm.data.pairs import Pair, Sentence, tokens
from histnorm.systems.base import State, TrainingData
from histnorm.systems.channel.adaptation import learn_further
from histnorm.systems.channel.context import Context
from histnorm.systems.channel.corrections import Corrections
from histnorm.systems.channel.counts import Counts, is_dictionary, rows_to_pairs

if TYPE_CHECKING:
    from histnorm.systems.channel.model import Channel

FORMAT_1_PSEUDO_LABEL_WEIGHT = 0.3


def refit(channel: Channel, state: State, model_format: int) -> Channel:
    if model_format == 1:  # it has the training text itself
        text = [list(map(Pair._make, sentence)) for sentence in state["sentences"]]
        guesses = rows_to_pairs(state["guesses"])
        labels = {pair: weight / FORMAT_1_PSEUDO_LABEL_WEIGHT for pair, weight in guesses.items()}
        counts = Counts(Counter(tokens(text)), labels)
        return _fit(channel, counts, Context.count(text, channel.lexicon), text)
    pairs = rows_to_pairs(state["counts"]["pairs"])
    labels = rows_to_pairs(state["counts"]["pseudo_labels"])
    unlabelled = state["counts"]["unlabelled"]
    if "base" in state:
        base = refit(channel, state["base"], model_format)
        words = [[word] for word in Counter(unlabelled).elements()]
        return learn_further(base, TrainingData(_shuffle(pairs), unlabelled=words), channel.runtime)
    context = Context.restored(state["context"], channel.lexicon)
    context = replace(context, targets=_without_single_uses(context.targets))
    return _fit(channel, Counts(pairs, labels).add_unlabelled(unlabelled), context, _shuffle(pairs))


def _fit(channel: Channel, counts: Counts, context: Context, text: list[Sentence]) -> Channel:
    channel.start(channel.language_code, fair=False)
    channel.context = context
    counts = replace(counts, is_dictionary=is_dictionary(counts.pairs))
    channel.build(counts, Lore.of(channel.language_code))
    if counts.is_dictionary:
        channel.corrections = Corrections(counts.pairs)
    elif text:
        channel.fit_weights(text)
    return channel


def _shuffle(pairs: dict[Pair, int]) -> list[Sentence]:
    """The text's order is unknown, so each token stands alone."""
    text = [[pair] for pair in Counter(pairs).elements()]
    random.Random(0).shuffle(text)
    return text


def _without_single_uses(bigrams: Bigrams) -> Bigrams:
    """Format 2 has them, and its training text could be read from them."""
    recurs = np.flatnonzero(bigrams.counts > 1)
    return Bigrams(bigrams.keys[recurs], bigrams.counts[recurs], bigrams.common)
