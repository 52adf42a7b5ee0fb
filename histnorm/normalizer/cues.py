"""What a word's case and the marks beside it suggest. The system weighs that with its letters."""

import re

import regex

from histnorm.data.tokenizer import SENTENCE_END, Word
from histnorm.formats.passages import Passage
from histnorm.formats.structure import SPEAKER
from histnorm.normalizer.truecasing import INSIDE_SENTENCE
from histnorm.systems.text import Cue

# Plain integers, since an enum's members are slow to combine.
STARTS_SENTENCE = Cue.STARTS_SENTENCE.value
BEFORE_MARK = Cue.BEFORE_MARK.value
CAPITAL = Cue.CAPITAL.value
ALL_CAPITALS = Cue.ALL_CAPITALS.value
IN_DOCUMENT = Cue.IN_DOCUMENT.value
MARK_AHEAD = re.compile(r"\s?[.,;:!?/]")
ACRONYM = regex.compile(r"(?<=\p{Ll}[ ,(]+)\p{Lu}{2,4}(?!\w|\W+\p{Lu}{2})")


def find_cues(text: str, word: Word, previous_end: int) -> int:
    start, end, letters = word
    cues = IN_DOCUMENT
    if text[previous_end:start] != " " and SENTENCE_END.search(text, previous_end, start):
        cues |= STARTS_SENTENCE
    if MARK_AHEAD.match(text, end):
        cues |= BEFORE_MARK
    if letters[0].isupper():
        if ACRONYM.match(text, start):
            cues |= ALL_CAPITALS
        elif INSIDE_SENTENCE.match(text, start):
            cues |= CAPITAL
    return cues


def find_speaker_cues(passage: Passage, word: Word) -> int:
    """In a play, a speaker is most often a name, and before . or : often one cut short."""
    if passage.segment_at(word.start).style.kind != SPEAKER:
        return 0
    is_before_stop = passage.text.startswith((".", ":"), word.end)
    return CAPITAL | Cue.CUT_SHORT if is_before_stop else CAPITAL
