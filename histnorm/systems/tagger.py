"""A deep bi-LSTM that labels each character with its output (Bollmann and Søgaard 2016)."""

from dataclasses import dataclass

from histnorm.data.alignment import label_characters
from histnorm.data.pairs import tokens
from histnorm.errors import HistnormError
from histnorm.systems.base import Candidate, Ranking, State, System, TrainingData, distinct
from histnorm.systems.schedule import Schedule, require_positive


@dataclass(frozen=True)
class TaggerSettings(Schedule):
    dropout: float = 0.2
    learning_rate: float = 0.003
    batch_size: int = 50
    auxiliary_batch_size: int = 50
    epochs: int = 20
    patience: int = 0
    min_updates: int = 500  # small training sets get more epochs to reach it
    layers: int = 3
    hidden_size: int = 128

    def __post_init__(self) -> None:
        super().__post_init__()
        require_positive(self, "layers", "hidden_size")
        if self.patience or self.hidden_size % 2:
            raise ValueError("the tagger needs patience 0 and an even hidden_size")


class Tagger(System):
    """Auxiliary tasks share all but the output layer."""

    Settings = TaggerSettings
    neural = True
    seeded = True
    uses_auxiliary = True
    seconds_per_1000_tokens = 30

    def learn(self, data: TrainingData) -> None:
        from histnorm.systems.neural.tagging import TaggingModel

        if not data.sentences:
            raise HistnormError("tagger needs word pairs to train on")
        tasks = []
        for name, pairs in [
            ("", tokens(data.sentences)),
            *((t.name, t.pairs) for t in data.auxiliary),
        ]:
            types = list(dict.fromkeys(pairs))
            aligned = label_characters([(s, t.split() if name == "g2p" else t) for s, t in types])
            labels = dict(zip(types, aligned, strict=True))
            tasks.append([(pair.source, labels[pair]) for pair in pairs])
        self.characters = distinct(c for task in tasks for word, _ in task for c in word)
        self.labels = [distinct(x for _, labels in task for x in labels) for task in tasks]
        self.model = TaggingModel(self.characters, self.labels, self.settings, self.runtime)
        self.history = self.model.fit(tasks)

    def rank_words(self, words: list[str], alternatives: int) -> list[Ranking]:
        seen, rankings = set(self.characters), []
        for word, (labels, confidence) in zip(words, self.model.tag(words), strict=True):
            copied = (out if c in seen else c for c, out in zip(word, labels[1:], strict=True))
            rankings.append([Candidate((labels[0] + "".join(copied)).strip() or word, confidence)])
        return rankings

    def state(self) -> State:
        from histnorm.systems.neural.weights import export_weights

        return {"characters": self.characters, "labels": self.labels} | export_weights(self.model)

    def restore(self, state: State) -> None:
        from histnorm.systems.neural.tagging import TaggingModel
        from histnorm.systems.neural.weights import import_weights

        self.characters, self.labels = state["characters"], state["labels"]
        self.model = TaggingModel(self.characters, self.labels, self.settings, self.runtime)
        import_weights(self.model, state)
