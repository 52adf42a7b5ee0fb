"""Training pairs from the normalizations that a TEI file has."""

from collections.abc import Iterable, Iterator

from histnorm.data.pairs import Pair, Sentence
from histnorm.data.spelling import GAP
from histnorm.data.tokenizer import SENTENCE_END
from histnorm.data.word_alignment import WHOLE_WORDS, align_words
from histnorm.formats.languages import is_other_language
from histnorm.formats.passages import Passage
from histnorm.formats.pieces import Span
from histnorm.formats.reasons import Reason
from histnorm.formats.regrouping import merge_spans

# Of the reasons to keep a word, those that leave it usable for training.
USABLE = ("", Reason.ALREADY_NORMALIZED, Reason.ABBREVIATION, Reason.NUMBER)


def extract_sentences(passages: Iterable[Passage]) -> list[Sentence]:
    """Words without a normalization count as unchanged, unless their whole text has none.

    So a `sourceDoc` beside the normalized `text` is left out. Of a text that has only expansions,
    they alone are learned.
    """
    texts: dict[str, list[Sentence]] = {}  # by the name of their element
    normalized = set()
    expansions: list[Sentence] = []
    for passage in passages:
        names = [element.name for element in passage.segments[0].place.element.lineage()]
        text = "sourceDoc" if "sourceDoc" in names else "text"
        if any(segment.pair for segment in passage.segments):
            normalized.add(text)
        sentences = texts.setdefault(text, [])
        for sentence in _extract_from_passage(passage):
            sentences.append([pair for pair, _ in sentence])
            expansions += ([pair] for pair, is_expansion in sentence if is_expansion)
    if not normalized:
        return expansions
    return [
        sentence for text in texts if text in normalized for sentence in texts[text] if sentence
    ]


def _extract_from_passage(passage: Passage) -> Iterator[list[tuple[Pair, bool]]]:
    """Each pair, and whether it is an expansion."""
    sentence: list[tuple[Pair, bool]] = []
    previous = 0
    for start, end in _find_spans(passage):
        if SENTENCE_END.search(passage.text, previous, start):
            yield sentence
            sentence = []
        previous = end
        segments = [segment for segment, _, _ in passage.parts(start, end)]
        usable = all(
            segment.keep in USABLE and not is_other_language(segment.language, passage.language)
            for segment in segments
        )
        original, normalized = passage.sides(start, end)
        is_expansion = original == normalized and any(s.abbreviation for s in segments)
        pair = Pair(passage.as_written(start, end) if is_expansion else original, normalized)
        near = passage.text[max(0, start - 1) : end + 1]
        if usable and passage.start <= start < passage.stop and GAP not in near + normalized:
            sentence += ((pair, is_expansion) for pair in _split_pair(pair) if all(pair))
    yield sentence


def _split_pair(pair: Pair) -> list[Pair]:
    """Words and marks that the editor dropped or added are no part of their neighbour."""
    has_new_mark = pair.source[-1:].isalnum() and pair.target.endswith(tuple(",.;:!?"))
    return align_words(*pair) if " " in pair.source or has_new_mark else [pair]


def _find_spans(passage: Passage) -> list[Span]:
    """Tokens, words and choices. Those that overlap are one."""
    spans = passage.given_spans() + passage.expanded_spans()
    for start, end, token in passage.stretches():
        if token:
            spans.append((start, end))
        else:
            spans += (
                (word.start, word.end) for word in WHOLE_WORDS.words(passage.text, start, end)
            )
    return merge_spans(spans)
