"""The character-level encoder-decoder as a system.

torch is imported inside the methods, so that planning runs does not pay for it.
"""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from histnorm.data.lexicon import Prefixes
from histnorm.data.pairs import Pair, tokens
from histnorm.errors import HistnormError
from histnorm.systems.base import MAIN_TASK, Candidate, Ranking, State, System, Task, TrainingData
from histnorm.systems.seq2seq.settings import Seq2SeqSettings

if TYPE_CHECKING:
    from histnorm.nn.training import Training

BEAM = 5


def training_size(total: int) -> int:
    """The last tenth of the tokens is held out."""
    return total - total // 10


class Seq2Seq(System):
    """The models of both papers, single-task, multi-task or zero-shot by their settings."""

    Settings = Seq2SeqSettings
    neural = True
    seeded = True
    uses_auxiliary = True
    # The last two send the words through an auxiliary task's branch.
    decodings = ("beam", "greedy", "filtered", "autoencoding", "lemmatization")
    seconds_per_1000_tokens = 120

    def learn(self, data: TrainingData) -> None:
        from histnorm.nn.loop import train

        train(self.start_training(data))

    def start_training(self, data: TrainingData) -> "Training":
        from histnorm.systems.seq2seq.network import Network
        from histnorm.systems.seq2seq.training import Seq2SeqTraining
        from histnorm.systems.seq2seq.vocabulary import symbols_of

        settings = self.settings
        pairs = tokens(data.sentences)
        self.language = data.language
        self.targets = sorted({pair.target for pair in pairs})
        cut = training_size(len(pairs)) if settings.patience else len(pairs)
        main = Task(MAIN_TASK, data.language, pairs[:cut])
        held_out = Task(MAIN_TASK, data.language, pairs[cut:])
        tasks = [main, *data.auxiliary] if settings.sharing or settings.samples_per_task else [main]
        examples = [self._make_examples(task) for task in tasks]
        if settings.samples_per_task:
            examples = [task for task in examples if task]
        if not examples or not all(examples):
            raise HistnormError("seq2seq needs word pairs to train on, and a task has none")
        self.tasks = [MAIN_TASK] if settings.samples_per_task else [task.name for task in tasks]
        joined = [[example for task in examples for example in task]]
        self.symbols = symbols_of(joined if settings.samples_per_task else examples)
        self.network = Network(self.symbols, settings, self.runtime)
        training = Seq2SeqTraining(self.network, examples, self._make_examples(held_out))
        self.history = training.history
        return training

    def rank_words(self, words: list[str], alternatives: int) -> list[Ranking]:
        from histnorm.nn.products import precision
        from histnorm.systems.seq2seq.search import SearchOptions

        inputs = [self._make_input(word) for word in words]
        beam = 1 if self.decoding == "greedy" else max(BEAM, alternatives)
        task = self.tasks.index(self.decoding) if self.decoding in self.tasks else 0
        lexicon = Prefixes(self.filter_words()) if self.decoding == "filtered" else None
        with precision(self.settings.prediction_precision):
            found = self.network.search(inputs, SearchOptions(beam, alternatives, task, lexicon))
            # Where the filter leaves no word, the unfiltered search answers.
            failed = [word for word, results in zip(inputs, found, strict=True) if not results]
            fallback = iter(self.network.search(failed, SearchOptions(beam, alternatives, task)))
        return [
            [Candidate(word, math.exp(score)) for word, score in results or next(fallback)]
            for results in found
        ]

    def filter_words(self) -> list[str]:
        return [*self.lexicon.word_list(), *self.targets]

    def log_probabilities(self, pairs: list[Pair]) -> np.ndarray:
        return self.network.log_probabilities([(self._make_input(s), t) for s, t in pairs])

    def probe(self, words: list[str]) -> dict[str, dict[str, np.ndarray]]:
        model = self.network.model
        vocabulary = self.network.vocabularies[0]
        embeddings = model.part("S", 0).weight.detach().cpu().numpy()
        output = model.part("P", 0).output.weight.detach().cpu().numpy().T
        inputs = [self._make_input(word) for word in words]
        outputs = [ranking[0].word for ranking in self.rank_words(words, 1)]
        saliency = self.network.saliency(list(zip(inputs, outputs, strict=True)))
        source, target = self.symbols[0]
        return {
            "embedding": {symbol: embeddings[vocabulary.source.ids[symbol]] for symbol in source},
            "output_weights": {symbol: output[vocabulary.output.ids[symbol]] for symbol in target},
            "encoding": dict(zip(words, self.network.encodings(inputs), strict=True)),
            "saliency": {f"{w}\t{o}": s for w, o, s in zip(words, outputs, saliency, strict=True)},
        }

    def state(self) -> State:
        from histnorm.nn.weights import export_weights

        names = ("language", "targets", "tasks", "symbols")
        return {name: getattr(self, name) for name in names} | export_weights(self.network.model)

    def restore(self, state: State) -> None:
        from histnorm.nn.weights import import_weights
        from histnorm.systems.seq2seq.network import Network

        self.language = state["language"]
        self.targets = state["targets"]
        self.tasks = state["tasks"]
        self.symbols = state["symbols"]
        self.network = Network(self.symbols, self.settings, self.runtime)
        import_weights(self.network.model, state)

    def _make_input(self, word: Sequence[str], task: Task | None = None) -> Sequence[str]:
        if not self.settings.samples_per_task:
            return word
        # The zero-shot model reads which language and task a word is of (2019, section 3.5).
        language = task.language if task else self.language
        name = task.name if task else MAIN_TASK
        return (f"<{language}>", f"<{name}>", *word)

    def _make_examples(self, task: Task) -> list[tuple[Sequence[str], Sequence[str]]]:
        examples = task.split_targets()
        limit = self.settings.max_length
        if limit:
            examples = [example for example in examples if max(map(len, example)) <= limit]
        if self.settings.samples_per_task:
            examples = [(self._make_input(source, task), target) for source, target in examples]
        return examples
