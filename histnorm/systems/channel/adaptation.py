"""Learning further: the same model, with the base as its prior and the user's data as evidence.

The weights stay. The user's pairs join the counts, and what the base got wrong in them counts
heavily. So no new data gives the base's answers, and a little changes only what it bears on.
"""

from __future__ import annotations

from collections import Counter
from copy import copy
from dataclasses import replace
from typing import TYPE_CHECKING

from histnorm.constants import BASE_WORDS, PSEUDO_LABEL_WEIGHT
from histnorm.data.pairs import Pair, tokens
from histnorm.systems.base import Runtime, TrainingData, distinct, without_long_words
from histnorm.systems.channel.corrections import Corrections
from histnorm.systems.channel.counts import Counts
from histnorm.systems.channel.unfamiliar import measure_unseen_share

if TYPE_CHECKING:
    from histnorm.systems.channel.model import Channel


def learn_further(base: Channel, data: TrainingData, runtime: Runtime) -> Channel:
    """`base` stays as it is. What it was taught on top of its own base is joined with the new."""
    data = without_long_words(data)
    channel = copy(base)
    channel.runtime = runtime
    counts = base.proposer.counts
    pairs = Counter(tokens(data.sentences))
    if pairs:
        counts = _add_pairs(channel, pairs)
        channel.context = base.context.add(data.sentences)
    counts = counts.add_unlabelled(Counter(word for s in data.unlabelled for word in s))
    channel.build(counts, base.lore.add_spellings(data.rules))
    for labels in channel.guess_in_rounds(data.unlabelled, counts):
        channel.build(_add_pseudo_labels(base, counts, labels), channel.lore)
    return channel


def _add_pairs(channel: Channel, pairs: Counter[Pair]) -> Counts:
    """Sets the channel's corrections, and returns its counts with the pairs."""
    counts = channel.proposer.counts
    earlier = channel.corrections
    analyses = channel.analyse_uncorrected(distinct(source for source, _ in pairs), {})
    answers = {word: analysis.ranking[0].word for word, analysis in analyses.items()}
    all_pairs = pairs + Counter(earlier.pairs)
    of_base = Counts(Counter(counts.pairs) - Counter(earlier.pairs))
    channel.corrections = Corrections.learn(
        all_pairs, answers | dict(earlier.answers), of_base, channel.proposer.language
    )
    weight = _weight_of_new(counts, len(all_pairs))
    emphasis = {}
    for (source, target), count in pairs.items():
        surprise = 1 - dict(analyses[source].ranking).get(target, 0)
        belief = count / (count + channel.corrections.pseudo_counts[source])
        emphasis[Pair(source, target)] = round(weight * surprise**2 * belief**2, 3)
    emphasis |= counts.emphasis
    return replace(counts, pairs=Counter(counts.pairs) + pairs, emphasis=emphasis)


def _add_pseudo_labels(base: Channel, counts: Counts, labels: dict[Pair, float]) -> Counts:
    """They count for more, the less familiar the new text is to the base."""
    words = Counter(source for source, _ in labels)
    unfamiliar = measure_unseen_share(words | Counter(counts.unlabelled), base.proposer)
    weight = unfamiliar * PSEUDO_LABEL_WEIGHT * _weight_of_new(base.proposer.counts, len(labels))
    emphasis = {pair: round(weight * posterior, 3) for pair, posterior in labels.items()}
    return replace(
        counts,
        pseudo_labels={**counts.pseudo_labels, **labels},
        emphasis={**counts.emphasis, **emphasis},
    )


def _weight_of_new(base: Counts, new_words: int) -> float:
    """Many new words together weigh as much as the whole base."""
    return (len(base.pairs) + len(base.pseudo_labels)) / (new_words + BASE_WORDS)
