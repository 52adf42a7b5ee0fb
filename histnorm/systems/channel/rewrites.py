"""Words that stand for other spellings: abbreviations, and the lore's rows for whole words.

Each spelling that a word may stand for is analysed as any word is. Their candidates are then mixed
by how probable each spelling is, so the lexicon checks what a sign proposes.
"""

import math
import re
from collections import Counter
from collections.abc import Mapping
from itertools import islice

import numpy as np

from histnorm.constants import COMMON_COST, COMMON_EDIT, LIKELY_EDIT
from histnorm.data.abbreviations import RAISED, Abbreviations, unify_signs
from histnorm.data.lore import END, START
from histnorm.data.string_folding import strip_accents
from histnorm.systems.base import Candidate, Ranking, distinct
from histnorm.systems.channel.candidates import NARROW, Proposer
from histnorm.systems.channel.ranker import Analysis


class Rewrites:
    """Proposes the other spellings of a word, and mixes their analyses."""

    def __init__(self, proposer: Proposer) -> None:
        self._language = proposer.language
        self._counts = proposer.counts
        alphabet = proposer.edits.modern_letters
        self.abbreviations = Abbreviations(proposer.lore, alphabet)
        self._whole_words: dict[str, list[str]] = {}
        for old, new in (rule for rule in proposer.lore.spellings if rule.is_whole_word):
            self._whole_words.setdefault(old.strip(START + END), []).append(new.strip(START + END))
        in_lore = "".join(rule.old for rule in proposer.lore.spellings)
        self._explained = {*alphabet, *in_lore, *self._counts.source_characters} - {"^"}

    def propose(self, word: str) -> list[str]:
        """The old spellings that the word may stand for."""
        spellings = list(filter(None, self._whole_words.get(word, ())))
        expansions = self.abbreviations.expand(word) if self.abbreviations.has_sign(word) else []
        return distinct([*spellings, *expansions])

    def has_others(self, word: str) -> bool:
        return word in self._whole_words or self.abbreviations.has_sign(word)

    def mix(self, word: str, spellings: list[str], analyses: Mapping[str, Analysis]) -> Analysis:
        own = analyses[word]
        is_seen = word in self._counts.sources
        if not (is_seen or self._explained.issuperset(word.replace("ſ", "s"))):
            # The edit model could only guess at the sign, or drop it. Raised letters may also
            # be an abbreviation that no table has, which then must stay.
            cost = COMMON_COST if "^" in word or RAISED.search(word) else own.verbatim_cost
            own = own._replace(ranking=[Candidate(word, 0.5)], cost=cost)
        seen = self._counts.sources.get(word, 0) / max(self._counts.tokens, 1)
        parts = [(max(math.exp(-own.cost), seen), own.ranking)]
        for analysis in map(analyses.__getitem__, spellings):
            parts.append((LIKELY_EDIT * math.exp(-analysis.cost), analysis.ranking))
        if self.abbreviations.has_sign(word) and not self._language.are_common(spellings).any():
            parts += self._find_contracted(word)
        total = sum(weight for weight, _ in parts)
        confidences: Counter[str] = Counter()
        for weight, ranking in parts:
            for candidate, confidence in ranking:
                confidences[candidate] += confidence * weight / total  # type: ignore[assignment]
        ranking = list(map(Candidate._make, confidences.most_common()))
        return own._replace(ranking=ranking, cost=-math.log(total))

    def _find_contracted(self, word: str) -> list[tuple[float, Ranking]]:
        """Common words that have the word's letters. Each further letter makes one less likely."""
        pattern = self.abbreviations.contraction_pattern(word)
        if not pattern:
            return []
        letters = sum(map(str.isalpha, unify_signs(word)))
        # Raised letters may be mere ornament, but a bar stands for at least one.
        shortest = letters + ("^" not in unify_signs(word))
        lines = self._language.commonest_by_initial.get(strip_accents(word[0]), "")
        matches = (match[0] for match in re.finditer(f"(?m)^{pattern}$", lines))
        found = list(islice((match for match in matches if len(match) >= shortest), NARROW))
        priors = [COMMON_EDIT * LIKELY_EDIT ** (len(match) - letters) for match in found]
        frequencies = np.exp(-self._language.word_costs(found))
        return [
            (prior * frequency, [Candidate(match, 1.0)])
            for match, prior, frequency in zip(found, priors, frequencies.tolist(), strict=True)
        ]
