"""What numerals and abbreviations look like."""

import regex

from histnorm.data.string_folding import fold_for_lookup

# Old prints write iiii for iv, end a run of i in j, and may have u for v after x.
ROMAN = regex.compile(
    r"(?i)(?=.)(?:m{0,4}|c+iↄ+)(?:iↄ+)?(?:cm|cd|d?c{0,4})(?:xc|xl|l?x{0,4})"
    r"(?:[ij][xv]|(?:v|(?<=x)u)?(?:i{0,3}[ij])?)"
)
ROMAN_ORDINAL = regex.compile(
    r"(?:[IVXL]{2,}|I(?=er|st|re)|X(?=e$))"
    r"(?:er?|re|[èe]?me|th|st|nd|rd|te[nrs]?|[oa])"
)
# Accounts and dates add a coin or an ending: vjs, viijd, xxti, ixth, iiijor.
ROMAN_WITH_ENDING = regex.compile(
    r"(?:c*l?x+[lc]?v?i*j?|c*l?v?ii+j?|vi?j|ij|ix)"  # from two on; vis and lis are words
    r"(?:s|d|li?|tie?|th|or)"
    r"|v(?:d|li|th)"  # vs is a word
)
LIKE_A_WORD = regex.compile(r"(?i)[mdlc]+i[vxj]?|.|vij?")  # di, mix, vi
LIKE_A_WORD_WITH_ENDING = regex.compile(r"v?ij[sdl]|vd|vth")  # Swedish vijd and vth, Dutch ijs
ONE_LETTER = regex.compile(r"\p{LC}\p{M}*")
CONSONANTS = regex.compile(r"(?i)[bcdfghklmnpqrstxzſꝛ]{2,}")
CUT_SHORT = regex.compile(r"\w+(?:[bdgkt]|ch|ff|ss|ſſ)l")  # Königl., ordentl.
TITLES = frozenset("dr hr mr mrs ms messrs mme mlle mgr sr sra st ste".split())
# Common in scholars' Latin and in the languages of Europe. Those without a vowel need no entry.
ABBREVIATIONS = TITLES | frozenset(
    "abt anm apr art aug aufl ausg ave bzw cap capt cent cf chap cit col comp dec dez dergl doct "
    "dom ed edit edw ep epist esq etc evtl exc feb febr fig fol gen geo hon hrsg ib ibid id jan "
    "joh jr jun kap lat lib lic lieut loc mag mons no nov num obs oct okt op pag par pp prof rev "
    "sec sect sen sept seq sig tab tho tit tom usf usw ver vers vgl vid viz vol wm".split()
)


def is_abbreviation(word: str) -> bool:
    """Given that a full stop follows."""
    key = fold_for_lookup(word)
    return is_one_letter(key) or key in ABBREVIATIONS or bool(CONSONANTS.fullmatch(key))


def is_numeral(word: str) -> bool:
    """Wherever it stands."""
    if ROMAN_ORDINAL.fullmatch(word) or ROMAN_WITH_ENDING.fullmatch(word):
        return True
    return bool(ROMAN.fullmatch(word)) and not LIKE_A_WORD.fullmatch(word)


def is_one_letter(word: str) -> bool:
    """Of an alphabet with capitals. In other scripts, one sign is often a whole word."""
    return bool(ONE_LETTER.fullmatch(word))
