"""The one tokenizer, for training files, exceptions and input.

A pattern finds chains of letters and of whatever may stand inside a word. Each joint of a chain is
then judged by itself. Last, what the model knows as one token, such as `to-day`, is joined.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import regex

from histnorm.data.spelling import (
    APOSTROPHES,
    CLOSING,
    GAP_MARKS,
    HYPHENS,
    INVISIBLE,
    JOIN,
    LINE_END,
    OPENING,
    REMEMBERED_WORDS,
)
from histnorm.data.string_folding import fold_for_lookup


def any_of(characters: str) -> str:
    return f"[{regex.escape(characters)}]"


# Private-use characters are letters in medievalists' fonts. Unicode calls one apostrophe a letter.
LETTER = r"[[\p{L}\p{M}\p{Nd}\p{Nl}\p{Co}]--ʼ]"
HYPHEN = any_of(HYPHENS)
APOSTROPHE = any_of(APOSTROPHES)
BREAK_MARK = any_of(HYPHENS + "„")  # German scribes broke words with a low quotation mark
NEWLINE = rf"[^\S\r\n\f{LINE_END}]*+[\r\n\f{LINE_END}]\s*+"
PAGE_NUMBER = (
    rf"(?:[^\w\r\n]{{0,6}}(?:\p{{L}}{{1,4}}\. ?)?\d{{1,4}}[rv]?[^\w\r\n]{{0,6}}?{NEWLINE})"
)
# The foot of a page repeats the start of the next, perhaps after a signature.
CATCHWORD = (
    rf"(?:[^\r\n\f]{{1,12}}?[ \t]{{2,}})?(?P<catchword>{LETTER}++){HYPHEN}?{NEWLINE}"
    rf"{PAGE_NUMBER}?(?=(?P=catchword))"
)
RUNNING_HEAD = (
    rf"(?<=\f\s*)(?:\d++[^\r\n]{{1,60}}|[^\r\n]{{1,60}}\d|[^\p{{Ll}}\r\n]{{2,60}}){NEWLINE}"
)
NUMBER_IN_LEFT_MARGIN = r"(?:\d{1,4}[ \t]++(?=\p{Ll}))"
NUMBER_IN_RIGHT_MARGIN = r"(?:(?:\t|  )[ \t]*+\d{1,4})"
REPEATED_QUOTE = r"[„»«“\"] ?"  # old prints repeat it before each line of a quotation
# Transcribers note a new page where it begins, even inside a word: vn[12v]ter, vn{p. 4}ter.
PAGE_IN_WORD = r"[\[{|](?:\p{L}{1,4}\.? ?)?\d{1,4}[rv]?[\]}|](?=\p{Ll})"
# What interrupts a word without being part of it.
BREAK = regex.compile(
    # Markup says that the word goes on. The mark may be repeated before the second half.
    rf"[:„]\s*+(?:{JOIN}\s*+)++[:„]?(?=\p{{L}})"
    rf"|{HYPHEN}?\s*+(?:{JOIN}\s*+)++(?:{HYPHEN}(?=\p{{L}}))?"
    # vn[12v]ter
    rf"|{HYPHEN}?{PAGE_IN_WORD}"
    # A line ends, perhaps with its page. A colon is certain only if it is repeated.
    rf"|(?P<line>{BREAK_MARK}{NUMBER_IN_RIGHT_MARGIN}?{NEWLINE}"
    rf"(?:{CATCHWORD}|{PAGE_NUMBER}{{0,2}}(?:{RUNNING_HEAD})?){NUMBER_IN_LEFT_MARGIN}?"
    rf"(?:{HYPHEN}|{REPEATED_QUOTE})?|:{NEWLINE}:(?=\p{{L}}))"
    # The lines were run together: vn¬ ter, vn-|ter
    rf"|[¬\u00ad][ \t]++|{HYPHEN}?\|{{1,2}}"
    rf"|{any_of(INVISIBLE)}++",
    regex.V1,
)
# (?r) matches backwards from the end of the text.
OPEN_WORD = regex.compile(rf"(?r)(?:[\p{{L}}\p{{M}}](?:\s?{HYPHEN}|„)|{JOIN})\s*")
TAG = (
    r"</[A-Za-z][\w:-]*>|<[A-Za-z][\w:-]*(?:(?:\s+[\w:-]+=[^<>]{1,500})|\s*/)>"
    r"|<(?:[ibupl]|br|em|hi|lb|pb|su[bp]|div|note|span)>"
)
ADDRESS = regex.compile(
    r"(?i:[a-z]{2,10}://|www\.|(?:mailto|doi|urn):|\b[a-z]:\\)[^\s<>\"]++"
    r"|[\w.+-]{1,64}@[\w-]++(?:\.[\w-]++)++"
    r"|(?:[A-Za-z0-9-]{1,63}\.){1,4}(?:com|org|net|edu|gov|info|[a-z]{2})/[\w~][^\s<>\"]*+"
    rf"|&#?[A-Za-z0-9]{{2,10}};|{TAG}"
)
ADDRESS_HINT = re.compile(r"[@<]|:[/\\]|(?i:www\.|doi:|urn:)|\.[a-z]{2,4}/|&#?\w+;")
UNREADABLE = "…?*_.·"  # between letters, these stand for lost ones
INNER_MARK = any_of(OPENING + CLOSING + GAP_MARKS + APOSTROPHES + UNREADABLE + "^")
MARKS = rf"(?:(?!{TAG}|{PAGE_IN_WORD}){INNER_MARK}|:(?=\^))*+"
JOINT = rf"{MARKS}(?:(?:{BREAK.pattern}){MARKS})?"
# The lookahead spares most words the search for a joint.
CHAIN = rf"{LETTER}++(?:(?![ ,][^\s{JOIN}])(?P<joint>{JOINT}){LETTER}++)*+"

VOWEL = r"(?:[aeiouhyœæàâäéèêëíìîïóòôöùûü]|v(?![aeiou]))"
# l'ame and dell'anima are two words, but lou'd and o'er are one.
ELISION = regex.compile(
    rf"(?i)(?<=(?<!\w)(?:[^\W\daeouy]|th|\w*qu)){APOSTROPHE}{VOWEL}|{APOSTROPHE}{VOWEL}\w\w"
)
CLIPPED = regex.compile(r"(?i)t(?:is|w\w+)|em|[nst]")  # 'tis opens no quotation
QUOTATION_LENGTH = 400
QUOTE_AHEAD = regex.compile(rf"(?:(?!\s['‘]\w|\n\s*\n).)*?\S{APOSTROPHE}(?!\w)", regex.DOTALL)
QUOTE_BEHIND = regex.compile(
    rf"(?r)(?<!\w)['‘‚](?=\w)(?:(?!{APOSTROPHE}\W|\n\s*\n).)*?", regex.DOTALL
)
# "Wein- und Bierkeller". Words that also end other words count only before a second compound.
AFTER_SUSPENDED_HYPHEN = regex.compile(
    r"(?:[uv]nn?dt?|[uv]ñ|odd?er|[sſ]owie|bzw|(?<!d[ae]nn?\W+)noch|och|eller|og|és|vagy|eða)\b"
    r"|u\.|(?:and|or|en|of|et|ou|y|e|o|in|ali|als|wie|bis)\s+\w+-"
)
CATCHWORD_AHEAD = regex.compile(
    rf"(?<=[\r\n](?:[^\r\n]*  )?[ \t]*)(\w++){HYPHEN}?[ \t\r\n]*+\f\s*+{PAGE_NUMBER}?\1\w"
)
SENTENCE_END = re.compile(r"[.!?\u2029]|(?:\n|\r(?!\n))[ \t]*[\r\n]")
PHRASE_GAP = re.compile(r"[^\S\r\n]*(?:\r\n?|\n)?[^\S\r\n]*|[^\w\s]+ ?")


class Word(NamedTuple):
    """`text` is what stands from `start` to `end`, without the breaks."""

    start: int
    end: int
    text: str


class KnownToken(NamedTuple):
    """A token that is more than one plain word: the marks around it, and the words between."""

    before: str
    core: str
    after: str
    length: int


class Tokenizer:
    """Finds words, and the `known` tokens. Without `elisions`, l'ame stays in one piece.

    `key_of` is the same for all ways of writing a known token.
    """

    def __init__(
        self,
        known: Iterable[str] = (),
        elisions: bool = True,
        key_of: Callable[[str], str] = fold_for_lookup,
    ) -> None:
        self._elisions = elisions
        self._key_of = key_of
        self._by_first_word: dict[str, list[KnownToken]] = defaultdict(list)
        self._starting_with = lru_cache(REMEMBERED_WORDS)(self._find_by_first_word)
        signs = []  # known tokens without a letter, such as &
        keys = set(map(key_of, known)) - {""}
        for key in sorted(keys, key=lambda key: (-len(key), key)):
            words = _split_known(key)
            if not words:
                signs.append(regex.escape(key))
                continue
            first_word = words[0].text.strip("'")
            if first_word != key:
                start = words[0].start
                end = words[-1].end
                token = KnownToken(key[:start], key[start:end], key[end:], len(words))
                self._by_first_word[first_word].append(token)
        sign = rf"|(?<!{LETTER})(?:{'|'.join(signs)})(?!{LETTER})" if signs else ""
        self._pattern = regex.compile(CHAIN + sign, regex.V1)

    def words(self, text: str, start: int = 0, end: int | None = None) -> list[Word]:
        """The words of `text[start:end]`. A web address or a stray tag is one word."""
        end = len(text) if end is None else end
        words = []
        at = start
        if ADDRESS_HINT.search(text, start, end):
            for address in ADDRESS.finditer(text, start, end):
                words += self._find_plain_words(text, at, address.start())
                words.append(Word(address.start(), address.end(), address[0]))
                at = address.end()
        words += self._find_plain_words(text, at, end)
        return self._join_known(text, words, start, end) if self._by_first_word else words

    def _find_plain_words(self, text: str, start: int, end: int) -> list[Word]:
        words: list[Word] = []
        for found in self._pattern.finditer(text, start, end):
            if found.lastindex:
                words += self._cut_chain(text, found)
            else:
                words.append(Word(found.start(), found.end(), found[0]))
        if any(apostrophe in text[start:end] for apostrophe in APOSTROPHES):
            return [_take_in_apostrophes(text, word, start, end) for word in words]
        return words

    def _cut_chain(self, text: str, chain: regex.Match[str]) -> Iterator[Word]:
        """A chain is runs of letters with joints between them. Each joint may end a word."""
        joints = chain.spans("joint")
        run_starts = [chain.start(), *(end for _, end in joints)]
        run_ends = [*(start for start, _ in joints), chain.end()]
        word_start = chain.start()
        letters = text[word_start : run_ends[0]]
        for index, (start, end) in enumerate(joints):
            left = run_starts[index]
            right = text[end : run_ends[index + 1]]
            marks, at_line_end = _read_joint(text, start, end, end + len(right))
            goes_on = not at_line_end or _continues_word(text, left, start, end)
            if goes_on and self._is_inside_word(marks, text, left, start, right):
                letters += marks + right
            else:
                yield _take_in_brackets(text, Word(word_start, start, letters))
                word_start = end
                letters = right
        yield _take_in_brackets(text, Word(word_start, chain.end(), letters))

    def _is_inside_word(self, marks: str, text: str, left: int, at: int, right: str) -> bool:
        """Whether the marks at `at` belong to a word. The letters before them start at `left`."""
        if not marks or marks.lstrip(".:") == "^" or any(mark in GAP_MARKS for mark in marks):
            return True
        if any(mark in APOSTROPHES for mark in marks):
            return len(marks) == 1 and not (self._elisions and ELISION.match(text, at))
        last = text[at - 1]
        if right[0].isdecimal() != last.isdecimal():
            return False  # a footnote's number
        if right[0].isupper() and (not last.isupper() or marks == "."):
            return False
        if marks in ("(", ")"):
            return _parentheses_hold_letters(text, left, at, right)
        return not (marks[0] in CLOSING and marks[-1] in OPENING)

    def find_known(self, text: str, words: list[Word]) -> Iterator[tuple[int, int, Word]]:
        """Each run of words that spells a known token: its first index, its length, and the whole.

        Of those that start at one word, the longest comes first.
        """
        for index, word in enumerate(words if self._by_first_word else ()):
            for token in self._starting_with(word.text):
                run = words[index : index + token.length]
                whole = _match_known(text, run, token, self._key_of)
                if whole:
                    yield index, len(run), whole

    def _join_known(self, text: str, words: list[Word], start: int, end: int) -> list[Word]:
        joined = []
        done = 0  # words
        taken = start  # characters
        for index, length, whole in self.find_known(text, words):
            if index >= done and whole.start >= taken and whole.end <= end:
                joined += [word for word in words[done:index] if word.start >= taken]
                joined.append(whole)
                done = index + length
                taken = whole.end
        return joined + [word for word in words[done:] if word.start >= taken] if done else words

    def _find_by_first_word(self, word: str) -> list[KnownToken]:
        return self._by_first_word.get(self._key_of(word).strip("'"), [])


def _read_joint(text: str, start: int, end: int, limit: int) -> tuple[str, bool]:
    """Its marks without any break, and whether a line ends in it. `limit` ends the next letters."""
    found = BREAK.search(text, start, limit)
    if not found or found.start() >= end:
        return text[start:end], False
    return text[start : found.start()] + text[found.end() : end], bool(found["line"])


def _continues_word(text: str, left: int, hyphen: int, right: int) -> bool:
    """Whether a hyphen at a line's end divides one word. A capital shows a compound's next part."""
    before = text[left:hyphen]
    return (
        not (before[-1].isdecimal() or text[right].isdecimal())
        and (before.isupper() or not text[right].isupper())
        and not AFTER_SUSPENDED_HYPHEN.match(text, right)
        and not CATCHWORD_AHEAD.match(text, left)
    )


def _parentheses_hold_letters(text: str, left: int, at: int, right: str) -> bool:
    """vn(d) and (ver)ſtand have an editor's letters; (Theil)vnd lacks only a space."""
    if text[at] == "(":
        end = at + 1 + len(right)
        inner = text[end + 1 : end + 2].isalpha()
        return text[end : end + 1] == ")" and (inner or len(right) < 5 or at - left < 4)
    inner = left > 1 and text[left - 2].isalpha()
    return text[left - 1 : left] == "(" and (inner or at - left < 4 or len(right) < 3)


def _take_in_brackets(text: str, word: Word) -> Word:
    """[v]nd and vn(d) take in the bracket that pairs with one inside them."""
    start, end, letters = word
    brackets = [mark for mark in letters if mark in OPENING + CLOSING]
    if brackets and start and (text[start - 1], brackets[0]) in zip(OPENING, CLOSING, strict=True):
        start -= 1
        letters = text[start] + letters
    if brackets and (brackets[-1], text[end : end + 1]) in zip(OPENING, CLOSING, strict=True):
        letters += text[end]
        end += 1
    return Word(start, end, letters)


def _take_in_apostrophes(text: str, word: Word, low: int, high: int) -> Word:
    """An apostrophe at a word's edge is part of it, unless it is one of two quotation marks."""
    start, end, letters = word
    if start > low and text[start - 1] in "'’ʼ" and _is_clipped_at_start(text, word, low):
        start -= 1
        letters = text[start] + letters
    if end < high and text[end] in APOSTROPHES and _is_clipped_at_end(text, end):
        letters += text[end]
        end += 1
    return word if letters is word.text else Word(start, end, letters)


def _is_clipped_at_start(text: str, word: Word, low: int) -> bool:
    """As in 'tis. The text that is being read starts at `low`."""
    start, end, letters = word
    before = text[start - 2] if start > low + 1 else " "
    if not (before.isspace() or before in OPENING + '"“'):
        return False
    if CLIPPED.fullmatch(letters):
        return True
    return not QUOTE_AHEAD.match(text, start, end + QUOTATION_LENGTH)


def _is_clipped_at_end(text: str, end: int) -> bool:
    """As in th' and l'."""
    if text[end + 1 : end + 2].isalpha():
        return True
    return not QUOTE_BEHIND.match(text, max(0, end - QUOTATION_LENGTH), end)


def _match_known(
    text: str, words: list[Word], token: KnownToken, key_of: Callable[[str], str]
) -> Word | None:
    """The words as one, if they spell the known token. A line may end between them."""
    core = words[0].text
    for previous, word in pairwise(words):
        gap = text[previous.end : word.start]
        if not PHRASE_GAP.fullmatch(gap):
            return None
        core += (" " if gap.isspace() else gap) + word.text
    # Either side may have taken an apostrophe at its edge for a quotation mark.
    wanted = token.before + token.core + token.after
    key = key_of(core)
    if key not in wanted or key.strip("'") != token.core.strip("'"):
        return None
    before, _, after = wanted.partition(key)
    start = words[0].start - len(before)
    end = words[-1].end + len(after)
    whole = text[max(0, start) : words[0].start] + core + text[words[-1].end : end]
    return Word(start, end, whole) if key_of(whole) == wanted else None


@lru_cache(REMEMBERED_WORDS)
def _split_known(key: str) -> list[Word]:
    return [Word(0, len(key), key)] if key.isalpha() else PLAIN.words(key)


PLAIN = Tokenizer()
