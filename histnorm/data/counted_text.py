"""Counting modern running text: its words, their capitals, and what stands beside them."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
import regex

from histnorm.constants import WORD_PSEUDO_COUNT
from histnorm.data.bigrams import Bigrams
from histnorm.data.string_folding import fold_case

WORD = regex.compile(r"[\p{L}\p{M}]+(?:'[\p{L}\p{M}]+)*")
TOKEN = regex.compile(rf"{WORD.pattern}|[^\w ]")
PARAGRAPH_END = "\n"
CLAUSE_ENDS = frozenset(".,;:!?")


class CountedText:
    """Each array has a value for each token. Punctuation marks are tokens too."""

    def __init__(self, public: Sequence[str], private: Sequence[str]) -> None:
        self._tokens = {PARAGRAPH_END: 0}
        public_ids = self._number_tokens(public)
        self._public_length = len(public_ids)
        self._token_ids = np.concatenate((public_ids, self._number_tokens(private)))
        words = {"": 0}  # which stands for every mark
        folded = (fold_case(token) if WORD.match(token) else "" for token in self._tokens)
        word_of_token = np.array([words.setdefault(word, len(words)) for word in folded])
        self._word_ids = word_of_token[self._token_ids]
        self._words = list(words)
        self._is_word = self._word_ids > 0
        self._after_comma = np.roll(self._are(",".__eq__), 1)
        # At the start of a sentence, a capital says nothing of the word.
        inside = np.roll(self._is_word, 1) | (self._after_comma & np.roll(self._is_word, 2))
        self.in_lower_case = inside & self._are(str.islower)
        self.capitalized = inside & self._are(is_capitalized)

    def count_words(self, chosen: np.ndarray | None = None) -> dict[str, int]:
        ids = self._word_ids if chosen is None else self._word_ids[chosen]
        counts = zip(self._words, np.bincount(ids).tolist(), strict=False)
        return {word: count for word, count in counts if word and count}

    def count_bigrams(self) -> Bigrams:
        """Across punctuation, but not across paragraphs."""
        kept = self._is_word | (self._token_ids == 0)
        private_start = int(kept[: self._public_length].sum())
        return Bigrams.count_ids(self._words, self._word_ids[kept], private_start)

    def neighbour_log_odds(self) -> list[dict[str, float]]:
        """The columns of `Usage.neighbours`."""
        cased = self.in_lower_case | self.capitalized
        return [
            self._log_odds(np.roll(self._are(CLAUSE_ENDS.__contains__), -1), self._is_word),
            self._log_odds(np.roll(self.capitalized, -1), np.roll(cased, -1) & self._is_word),
            self._log_odds(np.roll(self.capitalized, 1), np.roll(cased, 1) & self._is_word),
        ]

    def capital_after_comma(self) -> float:
        capitals = self.capitalized
        others = self.in_lower_case
        usual = (capitals.sum() + 1) / (others.sum() + 1)
        here = (capitals[self._after_comma].sum() + usual) / (others[self._after_comma].sum() + 1)
        return float(np.log(here / usual))

    def _log_odds(self, event: np.ndarray, cases: np.ndarray) -> dict[str, float]:
        """For each word, the log-odds of the event at its places, less those at any place."""
        usual = (event[cases].sum() + 1) / (cases.sum() + 2)
        ids = self._word_ids[cases]
        times = np.bincount(ids, event[cases], len(self._words))
        places = np.bincount(ids, minlength=len(self._words))
        shares = (times + WORD_PSEUDO_COUNT * usual) / (places + WORD_PSEUDO_COUNT)
        log_odds = np.log(shares / (1 - shares)) - np.log(usual / (1 - usual))
        return dict(zip(self._words, log_odds.tolist(), strict=True))

    def _number_tokens(self, paragraphs: Iterable[str]) -> np.ndarray:
        found = (token for text in paragraphs for token in TOKEN.findall(text + PARAGRAPH_END))
        ids = self._tokens
        return np.fromiter((ids.setdefault(token, len(ids)) for token in found), int)

    def _are(self, test: Callable[[str], bool]) -> np.ndarray:
        return np.array(list(map(test, self._tokens)))[self._token_ids]


def is_capitalized(word: str) -> bool:
    return word[0].isupper() and not word[1:].isupper()
