"""Systems trained on the synthetic corpus."""

import numpy as np

from histnorm.data.demo import synthetic_sentences
from histnorm.data.languages import word_frequencies
from histnorm.data.lexicon import Lexicon
from histnorm.data.pairs import Pair, sources, tokens
from histnorm.registry import SYSTEMS
from histnorm.systems.base import Task, TrainingData
from tests.helpers.support import TINY

TRAIN = synthetic_sentences("train")
DEV = synthetic_sentences("dev")
COPYING = Task("autoencoding", "en", [Pair(t, t) for _, t in tokens(TRAIN[200:])])
LEXICON = Lexicon.build(dict(list(word_frequencies("en").items())[:5000]))


def fitted(name, data=None, lexicon=LEXICON, runtime=None, **settings):
    kind = SYSTEMS[name]
    system = kind(kind.Settings(**TINY.get(name, {}) | settings), lexicon, runtime)
    system.fit(data or TrainingData(TRAIN[:30]))
    return system


def best(system, sentences):
    return [ranking[0].word for ranking in system.predict(sentences)]


def accuracy(system, sentences=DEV):
    return np.mean(
        [
            w == t
            for w, (_, t) in zip(best(system, sources(sentences)), tokens(sentences), strict=True)
        ]
    )
