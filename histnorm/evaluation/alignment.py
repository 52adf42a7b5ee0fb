"""Words to score, from sentences and running text."""

from collections.abc import Sequence

from histnorm.data.pairs import Pair
from histnorm.data.preprocessing import is_punctuation
from histnorm.data.tokenizer import Word
from histnorm.data.word_alignment import (
    align_tokens,
    align_words,
    join_words,
    split_words_and_marks,
)
from histnorm.errors import HistnormError

MOST_UNMATCHED = 0.2  # with more words missing or extra than this, it is another text


def word_pairs(original: str, gold: str) -> list[Pair]:
    """The words of a sentence and its right normalization. Punctuation is not scored."""
    return [pair for pair in align_words(original, gold) if not is_punctuation(pair.target)]


def predictions_for(gold: Sequence[Pair], text: str, checked: bool = True) -> list[str]:
    """What a text has in the place of each gold word.

    A missing word is "", words that were wrongly merged each get the whole, and an extra word
    counts against its neighbour.
    """
    # Each part of a gold word is aligned by itself, since the split may be what is wrong.
    parts = [
        (number, word.text)
        for number, pair in enumerate(gold)
        for word in split_words_and_marks(pair.target)
    ]
    # Marks count where the gold words have them, on either side: the & that should be a word.
    marks = {
        word.text for pair in set(gold) for side in pair for word in split_words_and_marks(side)
    }
    found = [
        word
        for word in split_words_and_marks(text)
        if not is_punctuation(word.text) or word.text in marks
    ]
    matched: list[list[Word]] = [[] for _ in gold]
    unmatched = 0
    owners = [0] * bool(gold)
    for ours, theirs in align_tokens([part for _, part in parts], [word.text for word in found]):
        if parts[ours] or not is_punctuation(join_words(found[theirs])):
            owners = sorted({number for number, _ in parts[ours]}) or owners[-1:]
            unmatched += not (parts[ours] and found[theirs])
            for number in owners:
                matched[number] += found[theirs]
    if checked and unmatched > MOST_UNMATCHED * len(parts) + 2:
        raise HistnormError(f"not the same text: {unmatched:,} words have no counterpart")
    return list(map(join_words, matched))
