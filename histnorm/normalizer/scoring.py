"""Scoring running text with a system that sees only bare words."""

from collections.abc import Mapping

from histnorm.data.abbreviations import Abbreviations
from histnorm.data.lore import Lore
from histnorm.systems.base import Candidate, Ranking, System
from histnorm.systems.text import Cue, Scores, Text

SPARE_CANDIDATES = 3  # in case protection does not admit the best ones


class WordScorer:
    """It cannot weigh a cue, so it leaves alone what may be an abbreviation.

    No spelling rule yields signs, merges and splits, so it looks up their `answers`.
    """

    lore = Lore()
    abbreviations = Abbreviations(lore, "")

    def __init__(
        self, system: System, answers: Mapping[str, Mapping[str, int]], alternatives: int
    ) -> None:
        self._system = system
        self._answers = answers
        self._wanted = 1 + alternatives + (0 if system.neural else SPARE_CANDIDATES)

    def score_text(self, text: Text) -> Scores:
        found = self._system.predict(text.sentences(), self._wanted)
        rankings = list(map(self._look_up, text.words, found))
        kept = {
            index: Cue.CUT_SHORT for index, cues in enumerate(text.cues) if cues & Cue.CUT_SHORT
        }
        for index in kept:
            rankings[index] = [Candidate(text.words[index], 1.0)]
        return Scores(rankings, rankings, {}, kept)

    def _look_up(self, word: str, ranking: Ranking) -> Ranking:
        counts = self._answers.get(word)
        if not counts or ranking[0].word in counts:
            return ranking
        return [Candidate(target, n / (sum(counts.values()) + 1)) for target, n in counts.items()]
