"""Character-level phrase-based translation: a reimplementation of the method of cSMTiser.

A monotone decoder lists a word's best translations, and a log-linear model with weights tuned on
held-out pairs chooses among them. It sees no word frequencies and no modern text.
"""

from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

import numpy as np

from histnorm.data.alignment import align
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

TARGET_ORDER, WORD_LIST_ORDER = 10, 7  # of the two character language models
SEARCH = Search(weight=0.4, width=12, margin=7.0, keep=8)
FOLDS, ENOUGH_HELD_OUT = 5, 2000  # fifths are held out until this many tokens have been
# All features are costs but the length, which offsets the language models' liking for short words.
START_WEIGHTS = {"channel": -0.4, "direct": -0.6, "targets": -0.3, "word_list": -0.3, "length": 0.8}
START_PSEUDO_COUNT = 10.0


@dataclass(frozen=True)
class _Decoder:
    """The phrase table, and the language models of the targets and of the word list."""

    phrases: EditModel
    targets: Automaton
    word_list: Automaton | None

    @classmethod
    def learn(cls, pairs: list[Pair], lexicon: Lexicon) -> "_Decoder":
        counts = Counter(pairs)
        alignments = map(tuple, align(list(counts), rounds=2))
        examples = list(map(Example, alignments, counts.values()))
        targets = ngram_model(encode([target for _, target in pairs]), TARGET_ORDER)
        return cls(EditModel.learn(examples, "", Lore()), targets, _word_list_model(lexicon))

    def translations(self, words: list[str]) -> tuple[list[str], np.ndarray, loglinear.Features]:
        """All words' translations, where each word's begin, and their features."""
        (table, lattices), found = self.phrases.prepare(words), [{word: None} for word in words]
        for model in filter(None, (self.targets, self.word_list)):
            symbols, counts = best_outputs(table, lattices, model, SEARCH)
            outputs = iter(decode(symbols))
            for listed, count in zip(found, counts.tolist(), strict=True):
                listed |= {o: None for o in islice(outputs, count) if o == o.strip()}
        texts, sizes = [text for listed in found for text in listed], list(map(len, found))
        symbols, owner = encode(texts), np.repeat(np.arange(len(words)), sizes)
        costs = spelling_costs(table, lattices, self.phrases.joint, owner, symbols)
        features = {
            "channel": costs[:, CHANNEL],
            "direct": costs[:, DIRECT],
            "targets": total_costs(self.targets, symbols),
            "word_list": total_costs(self.word_list or self.targets, symbols),
            "length": np.array(list(map(len, texts)), float),
        }
        return texts, np.cumsum([0, *sizes]), features

    def choices(self, held_out: list[Pair]) -> loglinear.Choices:
        words, counts = distinct(source for source, _ in held_out), Counter(held_out)
        texts, first, features = self.translations(words)
        options = map(Pair, np.repeat(np.array(words, object), np.diff(first)), texts)
        chosen = np.array([counts[option] for option in options], float)
        return loglinear.Choices(loglinear.matrix(features, START_WEIGHTS), first, chosen)


@lru_cache(maxsize=1)  # folds and runs share it
def _word_list_model(lexicon: Lexicon) -> Automaton | None:
    return ngram_model(encode(lexicon.word_list()), WORD_LIST_ORDER) if lexicon.words else None


class Smt(System):
    """The strongest published baseline from 1,000 tokens on."""

    uses_lexicon = True
    seconds_per_1000_tokens = 5

    def learn(self, data: TrainingData) -> None:
        if not (pairs := tokens(data.sentences)):
            raise HistnormError("smt needs word pairs to train on")
        parts, size = [], len(pairs) // FOLDS
        for start in range(0, min(FOLDS * size, ENOUGH_HELD_OUT), size or 1):
            held_out = pairs[start : start + min(size, ENOUGH_HELD_OUT)]
            rest = pairs[:start] + pairs[start + len(held_out) :]
            parts.append(_Decoder.learn(rest, self.lexicon).choices(held_out))
        self.weights = loglinear.fit(parts, START_WEIGHTS, START_PSEUDO_COUNT)
        self.decoder = _Decoder.learn(pairs, self.lexicon)

    def rank_words(self, words: list[str], alternatives: int) -> list[Ranking]:
        texts, first, features = self.decoder.translations(words)
        scores = loglinear.weighted_sum(features, self.weights)
        candidates = list(
            map(Candidate, texts, np.exp(loglinear.log_softmax(scores, first)).tolist())
        )
        lists = (candidates[span] for span in map(slice, first, first[1:]))
        return [sorted(listed, key=lambda candidate: -candidate.confidence) for listed in lists]

    def state(self) -> State:
        phrases, targets = self.decoder.phrases.state(), self.decoder.targets._asdict()
        return {"phrases": phrases, "targets": targets, "weights": self.weights}

    def tables(self) -> State:
        return {"word_list": self.decoder.word_list._asdict()} if self.decoder.word_list else {}

    def restore(self, state: State) -> None:
        stored, self.weights = state.get("word_list"), state["weights"]
        self.decoder = _Decoder(
            EditModel.restored(state["phrases"], Lore()),
            Automaton.restored(state["targets"]),
            Automaton.restored(stored) if stored else _word_list_model(self.lexicon),
        )
