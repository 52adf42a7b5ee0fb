"""The editor's answers as pairs to learn from. Each place that was decided counts once.

Nothing is held back. Whether one answer is a fact about one place, or about the word, is for the
model to say: see `systems/channel/corrections.py`.
"""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from histnorm.data.pairs import Pair, Sentence
from histnorm.review.annotations import Annotation
from histnorm.review.index import AnnotationIndex


def collect_sentences(index: AnnotationIndex) -> list[Sentence]:
    """Runs of checked words, in text order. An answer for no word of this text comes alone."""
    text = index.text
    is_first = index.firsts == np.arange(len(text))  # of a merge, or a word by itself
    words = np.flatnonzero(index.checked & is_first)
    sentences: list[Sentence] = []
    stop = None
    for word in words.tolist():
        if word != stop or text.starts_sentence(word):
            sentences.append([])
        span = index.span(word)
        sentences[-1].append(Pair(text.original(*span), index.strings[index.answers[word]]))
        stop = span.stop
    return sentences + [[pair] for pair in _collect_unplaced_pairs(index)]


def _collect_unplaced_pairs(index: AnnotationIndex) -> Iterator[Pair]:
    """Two editors' answers for one place make one pair, or none if they differ."""
    rivals: dict[object, list[Annotation]] = defaultdict(list)
    for annotation in index.annotations.values():
        if annotation.id in index.unplaced:
            rivals[annotation.position].append(annotation)
        elif not annotation.position and index.find_first_word(annotation) is None:
            rivals[annotation.key].append(annotation)
    for first, *others in rivals.values():
        if all(other.answer_for(first.original) == first.normalized for other in others):
            yield Pair(first.original, first.normalized)
