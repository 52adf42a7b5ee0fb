"""All that the lattice needs to know of a word, looked up once however often the word comes."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import count

import numpy as np

from histnorm.constants import LATTICE_SHARE, LEAST_SHARE
from histnorm.data.bigrams import hash_words
from histnorm.data.lexicon import Lexicon
from histnorm.systems.channel.candidates import plain
from histnorm.systems.channel.hands import Hands
from histnorm.systems.channel.latin import weigh_latin
from histnorm.systems.channel.lattice import spread
from histnorm.systems.channel.ranker import Analysis
from histnorm.systems.channel.tokens import Readings, Tokens, Types
from histnorm.systems.text import Text


@dataclass(frozen=True)
class TypeTable:
    """`numbers` has each word's place in `types`. A table never changes."""

    numbers: dict[str, int]
    types: Types
    readings: Readings

    @classmethod
    def lay_out(
        cls, analyses: Mapping[str, Analysis], hands: Hands, lexicon: Lexicon
    ) -> "TypeTable":
        words = list(analyses)
        rankings = [_choose_readings(word, analyses[word]) for word in words]
        targets = [target for ranking in rankings for target in ranking]
        confidences = np.array([share for ranking in rankings for share in ranking.values()])
        confidences = confidences.clip(LEAST_SHARE**4)
        sizes = np.fromiter(map(len, rankings), int)
        owner, rank = spread(sizes)
        masses = np.bincount(owner, confidences)
        costs = np.array([(a.cost, a.modern_cost, a.verbatim_cost) for a in analyses.values()])
        costs = costs.reshape(-1, 3)  # also if there is no word
        types = Types(
            analysis=np.fromiter(analyses.values(), object),
            cost=costs[:, 0],
            modern_cost=costs[:, 1],
            verbatim_cost=costs[:, 2],
            is_taught=np.array([analysis.is_taught for analysis in analyses.values()], bool),
            length=np.fromiter(map(len, words), int),
            size=sizes,
            best_rank=rank[np.lexsort((-confidences, owner))][rank == 0],
            mass=masses,
            latin=weigh_latin(words, costs[:, 0], lexicon),
            hand_row=hands.find_words(words),
        )
        lore_costs = [
            analysis.lore_costs.get(target, np.inf)
            for analysis, ranking in zip(analyses.values(), rankings, strict=True)
            for target in ranking
        ]
        readings = Readings(
            word=np.array(targets, object),
            share=confidences / masses[owner],
            lore_cost=np.array(lore_costs),
            entry=lexicon.find(targets),
            hashes=hash_words(targets),
            hand_row=hands.find_pairs([words[index] for index in owner.tolist()], targets),
        )
        return cls(dict(zip(words, count())), types, readings)

    def add(self, other: "TypeTable") -> "TypeTable":
        """The other table has none of this one's words."""
        return TypeTable(
            self.numbers | dict(zip(other.numbers, count(len(self.numbers)))),
            Types._make(map(np.concatenate, zip(self.types, other.types, strict=True))),
            Readings._make(map(np.concatenate, zip(self.readings, other.readings, strict=True))),
        )

    def find_analysis(self, word: str) -> Analysis:
        return self.types.analysis[self.numbers[word]]

    def make_tokens(self, text: Text) -> Tokens:
        words = text.list_types()
        rows = np.fromiter(map(self.numbers.get, words), int)
        first = np.cumsum(self.types.size) - self.types.size
        owner, rank = spread(self.types.size[rows])
        reading_rows = first[rows][owner] + rank
        return Tokens(
            text,
            dict(zip(words, count())),
            Types._make(column[rows] for column in self.types),
            Readings._make(column[reading_rows] for column in self.readings),
        )


def _choose_readings(word: str, analysis: Analysis) -> dict[str, float]:
    same = plain(word)
    least = LATTICE_SHARE * analysis.ranking[0].confidence
    return {same: 0.0} | {c: p for c, p in analysis.ranking if p >= least or c == same}
