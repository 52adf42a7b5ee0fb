"""The marks that occur in and around words."""

import re
import unicodedata
from pathlib import Path


def _read_private_use() -> dict[str, str]:
    """What the ligatures and letters of medievalists' fonts stand for."""
    lines = (Path(__file__).parent / "lore/private_use.tsv").read_text("utf-8").splitlines()
    rows = (line.split("\t") for line in lines if line and not line.startswith("#"))
    return {chr(int(code, 16)): letters for code, letters in rows}


# Unicode sets noncharacters aside for a program's own use. Readers put these in a passage's text.
JOIN = "\ufdd0"  # the word goes on, whatever space stands around this
GAP = "\ufdd1"  # something stands here that cannot be read
LINE_END = "\u2028"  # unlike two newlines, two of these end no paragraph
WORD_END = "\u200b"  # the zero-width space: a word ends here, though no space follows

APOSTROPHES = "'’ʼ‘´`"
HYPHENS = "-‐‑⸗⹀゠=¬\u00ad"
INVISIBLE = "\u00ad\u200c\u200d\u2060\ufeff"
OPENING = "([{<⟨〈〈⟦⸢⌈"
CLOSING = ")]}>⟩〉〉⟧⸣⌉"
# Squares, dots and lozenges stand for lost letters, whichever of Unicode's a transcriber chose.
GEOMETRIC_SHAPES = "".join(
    shape
    for shape in map(chr, [*range(0x25A0, 0x2600), *range(0x2B12, 0x2B30)])
    if re.search("SQUARE|RECTANGLE|CIRCLE|BULLET|DIAMOND|LOZENGE", unicodedata.name(shape))
)
GAP_MARKS = f"{GEOMETRIC_SHAPES}•∙⚫⚪☐☒⊠⊡∎█\ufffd{GAP}"
LIGATURES = {
    **dict(zip("ﬀﬁﬂﬃﬄﬅﬆĳĲ", "ff fi fl ffi ffl ſt st ij IJ".split(), strict=True)),
    **{armenian: unicodedata.normalize("NFKC", armenian) for armenian in "ﬓﬔﬕﬖﬗ"},
    **_read_private_use(),
}
# Other shapes of a letter.
SHAPES = dict(zip("ſꝛꝺꝼᵹꞃꞅꞇıȷɑɡ", "srdfgrstijag", strict=True))
REMEMBERED_WORDS = 100_000  # in any one cache; it bounds memory, and changes no answer
# In markup, a line's end may be the source's or only layout. It never ends a paragraph.
LAYOUT = str.maketrans({"\n": LINE_END, "\r": LINE_END, "\t": " "})
RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
