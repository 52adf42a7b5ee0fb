"""A deep bi-LSTM that labels each character with its output (Bollmann and Søgaard 2016)."""

from typing import TYPE_CHECKING

from histnorm.data.alignment import label_characters
from histnorm.data.pairs import tokens
from histnorm.errors import HistnormError
from histnorm.systems.base import (
    MAIN_TASK,
    Candidate,
    Ranking,
    State,
    System,
    Task,
    TrainingData,
    distinct,
)
from histnorm.systems.tagger.settings import TaggerSettings

if TYPE_CHECKING:
    from histnorm.nn.training import Training


class Tagger(System):
    """Auxiliary tasks share all but the output layer."""

    Settings = TaggerSettings
    neural = True
    seeded = True
    uses_auxiliary = True
    seconds_per_1000_tokens = 30

    def learn(self, data: TrainingData) -> None:
        from histnorm.nn.loop import train

        train(self.start_training(data))

    def start_training(self, data: TrainingData) -> "Training":
        from histnorm.systems.tagger.network import TaggingModel
        from histnorm.systems.tagger.training import TaggerTraining

        if not data.sentences:
            raise HistnormError("tagger needs word pairs to train on")
        tasks = []
        for task in [Task(MAIN_TASK, data.language, tokens(data.sentences)), *data.auxiliary]:
            types = list(dict.fromkeys(task.pairs))
            aligned = label_characters([(s, task.symbols(t)) for s, t in types])
            labels = dict(zip(types, aligned, strict=True))
            tasks.append([(pair.source, labels[pair]) for pair in task.pairs])
        self.characters = distinct(c for task in tasks for word, _ in task for c in word)
        self.labels = [distinct(x for _, labels in task for x in labels) for task in tasks]
        self.model = TaggingModel(self.characters, self.labels, self.settings, self.runtime)
        training = TaggerTraining(self.model, tasks)
        self.history = training.history
        return training

    def rank_words(self, words: list[str], alternatives: int) -> list[Ranking]:
        seen = set(self.characters)
        rankings = []
        for word, (labels, confidence) in zip(words, self.model.tag(words), strict=True):
            copied = (out if c in seen else c for c, out in zip(word, labels[1:], strict=True))
            rankings.append([Candidate((labels[0] + "".join(copied)).strip() or word, confidence)])
        return rankings

    def state(self) -> State:
        from histnorm.nn.weights import export_weights

        return {"characters": self.characters, "labels": self.labels} | export_weights(self.model)

    def restore(self, state: State) -> None:
        from histnorm.nn.weights import import_weights
        from histnorm.systems.tagger.network import TaggingModel

        self.characters = state["characters"]
        self.labels = state["labels"]
        self.model = TaggingModel(self.characters, self.labels, self.settings, self.runtime)
        import_weights(self.model, state)
