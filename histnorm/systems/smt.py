"""Character-level phrase-based translation: a reimplementation of the method of cSMTiser.

A monotone decoder lists a word's best translations, and a log-linear model with weights tuned on
held-out pairs chooses among them. It sees no word frequencies and no modern text.
"""

from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np

from histnorm.constants import FOLDS
from histnorm.data.alignment import align
from histnorm.data.folds import cut_folds, split_at_fold
from histnorm.data.lexicon import Lexicon
from histnorm.data.lore import Lore
from histnorm.data.pairs import Pair, tokens
from histnorm.errors import HistnormError
from histnorm.fst.automata import Automaton, decode, encode, ngram_model, total_costs
from histnorm.fst.edits import CHANNEL, DIRECT, EditModel, Example
from histnorm.fst.search import Search, best_outputs
from histnorm.fst.spelling import spelling_costs
from histnorm.systems import loglinear
from histnorm.systems.base import Candidate, Ranking, State, System, TrainingData, distinct

# The orders of the two character language models.
TARGET_ORDER = 10
WORD_LIST_ORDER = 7
SEARCH = Search(weight=0.4, width=12, margin=7.0, keep=8)
ENOUGH_HELD_OUT = 2000  # tokens, for tuning the weights
# All features are costs but the length, which offsets the language models' liking for short words.
START_WEIGHTS = {"channel": -0.4, "direct": -0.6, "targets": -0.3, "word_list": -0.3, "length": 0.8}
START_PSEUDO_COUNT = 10.0


class _NBest(NamedTuple):
    """The best translations of several words. Word i has those from first[i] to first[i + 1]."""

    translations: list[str]
    first: np.ndarray
    features: loglinear.Features


@dataclass(frozen=True)
class _PhraseDecoder:
    """The phrase table, and the language models of the targets and of the word list."""

    phrases: EditModel
    targets: Automaton
    word_list: Automaton | None

    @classmethod
    def learn(cls, pairs: list[Pair], lexicon: Lexicon) -> "_PhraseDecoder":
        counts = Counter(pairs)
        alignments = map(tuple, align(list(counts), rounds=2))
        examples = list(map(Example, alignments, counts.values()))
        targets = ngram_model(encode([target for _, target in pairs]), TARGET_ORDER)
        return cls(EditModel.learn(examples, "", Lore()), targets, _learn_word_list_model(lexicon))

    def translate(self, words: list[str]) -> _NBest:
        """Each language model guides a search of its own. The word itself is always in its list."""
        table, lattices = self.phrases.prepare(words)
        by_word = [[word] for word in words]
        for model in filter(None, (self.targets, self.word_list)):
            symbols, counts = best_outputs(table, lattices, model, SEARCH)
            outputs = iter(decode(symbols))
            for found, count in zip(by_word, counts.tolist(), strict=True):
                found += [output for output in islice(outputs, count) if output == output.strip()]
        by_word = [list(dict.fromkeys(found)) for found in by_word]
        sizes = list(map(len, by_word))

        translations = [translation for found in by_word for translation in found]
        symbols = encode(translations)
        word_numbers = np.repeat(np.arange(len(words)), sizes)
        costs = spelling_costs(table, lattices, self.phrases.joint, word_numbers, symbols)
        features = {
            "channel": costs[:, CHANNEL],
            "direct": costs[:, DIRECT],
            "targets": total_costs(self.targets, symbols),
            "word_list": total_costs(self.word_list or self.targets, symbols),
            "length": np.array(list(map(len, translations)), float),
        }
        return _NBest(translations, np.cumsum([0, *sizes]), features)

    def label_translations(self, held_out: list[Pair]) -> loglinear.Choices:
        """The held-out words' translations, and how often each was the right one."""
        words = distinct(source for source, _ in held_out)
        translations, first, features = self.translate(words)
        sources = np.repeat(np.array(words, object), np.diff(first))
        counts = Counter(held_out)
        chosen = np.array([counts[pair] for pair in map(Pair, sources, translations)], float)
        return loglinear.Choices(loglinear.matrix(features, START_WEIGHTS), first, chosen)


@lru_cache(maxsize=1)  # folds and runs share it
def _learn_word_list_model(lexicon: Lexicon) -> Automaton | None:
    return ngram_model(encode(lexicon.word_list()), WORD_LIST_ORDER) if lexicon.words else None


class Smt(System):
    """The strongest published baseline from 1,000 tokens on."""

    uses_lexicon = True
    seconds_per_1000_tokens = 5

    def learn(self, data: TrainingData) -> None:
        pairs = tokens(data.sentences)
        if not pairs:
            raise HistnormError("smt needs word pairs to train on")
        choices = []
        folds = cut_folds(len(pairs), ENOUGH_HELD_OUT, longest_stretch=ENOUGH_HELD_OUT)
        for fold in folds if len(pairs) >= FOLDS else []:
            held_out, rest = split_at_fold(data.sentences, fold)
            decoder = _PhraseDecoder.learn(tokens(rest), self.lexicon)
            choices.append(decoder.label_translations(tokens(held_out)))
        self.weights = loglinear.fit(choices, START_WEIGHTS, START_PSEUDO_COUNT)
        self.decoder = _PhraseDecoder.learn(pairs, self.lexicon)

    def rank_words(self, words: list[str], alternatives: int) -> list[Ranking]:
        translations, first, features = self.decoder.translate(words)
        scores = loglinear.weighted_sum(features, self.weights)
        probabilities = np.exp(loglinear.log_softmax(scores, first))
        candidates = list(map(Candidate, translations, probabilities.tolist()))
        return [
            sorted(candidates[start:stop], key=lambda candidate: -candidate.confidence)
            for start, stop in pairwise(first)
        ]

    def state(self) -> State:
        return {
            "phrases": self.decoder.phrases.state(),
            "targets": self.decoder.targets._asdict(),
            "weights": self.weights,
        }

    def tables(self) -> State:
        return {"word_list": self.decoder.word_list._asdict()} if self.decoder.word_list else {}

    def restore(self, state: State) -> None:
        self.weights = state["weights"]
        stored = state.get("word_list")
        self.decoder = _PhraseDecoder(
            EditModel.restored(state["phrases"], Lore()),
            Automaton.restored(state["targets"]),
            Automaton.restored(stored) if stored else _learn_word_list_model(self.lexicon),
        )
