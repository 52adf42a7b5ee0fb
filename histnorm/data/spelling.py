"""The marks that occur in and around words, and the form in which a system sees a user's word."""

import re
import unicodedata
from collections.abc import Container
from functools import lru_cache

from histnorm.data.alignment import base_letter
from histnorm.data.lore import read_private_use
from histnorm.data.preprocessing import fold

# Unicode sets noncharacters aside for a program's own use. Readers put these in a passage's text.
JOIN = "\ufdd0"  # the word goes on, whatever space stands around this
GAP = "\ufdd1"  # something stands here that cannot be read
LINE_END = "\u2028"  # unlike two newlines, two of these end no paragraph
WORD_END = "\u200b"  # the zero-width space: a word ends here, though no space follows

APOSTROPHES = "'’ʼ‘´`"
HYPHENS = "-‐‑⸗⹀=¬\u00ad"
INVISIBLE = "\u00ad\u200c\u200d\u2060\ufeff"
OPENING = "([{<⟨〈〈⟦⸢⌈"
CLOSING = ")]}>⟩〉〉⟧⸣⌉"
# Squares, dots and lozenges stand for lost letters.
GAP_MARKS = f"●•∙◦○◌◯⚫⚪⬤◊◆◇□■▢▪▫▮▯◻◼◽◾⬛⬜⬝⬞☐∎█\ufffd{GAP}"
LIGATURES = {
    **dict(zip("ﬀﬁﬂﬃﬄﬅﬆĳĲ", "ff fi fl ffi ffl ſt st ij IJ".split(), strict=True)),
    **{armenian: unicodedata.normalize("NFKC", armenian) for armenian in "ﬓﬔﬕﬖﬗ"},
    **read_private_use(),
}
# Other shapes of a letter. At a word's start, r rotunda stands for "et".
SHAPES = dict(zip("ſꝛꝺꝼᵹꞃꞅꞇıȷɑɡ", "srdfgrstijag", strict=True))
SHAPE = re.compile(rf"(?!(?<![\w\u0300-\u036f])ꝛ)[{''.join(SHAPES)}]")
REMEMBERED_WORDS = 100_000
# In markup, a line's end may be the source's or only layout. It never ends a paragraph.
LAYOUT = str.maketrans({"\n": LINE_END, "\r": LINE_END, "\t": " "})
RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")

_LETTERS = str.maketrans(LIGATURES)
_SYSTEM = str.maketrans({**LIGATURES, **dict.fromkeys(APOSTROPHES, "'"), "İ": "i"})
_LOOSE = str.maketrans({**dict.fromkeys(HYPHENS, "-"), **dict.fromkeys(INVISIBLE), "ı": "i"})


def system_form(word: str, dotless: bool = False) -> str:
    """In lower case and NFC, with one apostrophe and no ligatures. With `dotless`, I becomes ı."""
    word = unicodedata.normalize("NFC", word).translate(_SYSTEM)
    return " ".join(fold(word.replace("I", "ı") if dotless else word).split())


@lru_cache(REMEMBERED_WORDS)
def lookup_key(word: str) -> str:
    """The same for all ways of typing a token."""
    return system_form(word).translate(_LOOSE)


def with_plain_shapes(word: str, known: Container[str]) -> str:
    """ſoꝛt → sort. A shape that is `known` stays: in some alphabets it is a letter of its own."""
    word = without_ligatures(word)
    return SHAPE.sub(lambda shape: shape[0] if shape[0] in known else SHAPES[shape[0]], word)


def without_ligatures(word: str) -> str:
    return word.translate(_LETTERS)


@lru_cache(REMEMBERED_WORDS)
def plain_letters(word: str) -> str:
    """ſchoͤn → schon."""
    return "".join(map(base_letter, word))
