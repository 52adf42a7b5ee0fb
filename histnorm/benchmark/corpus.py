"""Reading one split of a dataset as its config entry describes it."""

import csv
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from histnorm.benchmark.config import Dataset
from histnorm.data.corpora import READERS
from histnorm.data.demo import synthetic_sentences
from histnorm.data.downloads import DataFile
from histnorm.data.pair_tables import PairTable, holds_sentences, read_pair_table, split_into_words
from histnorm.data.pairs import Sentence, tokens, window
from histnorm.data.preprocessing import preprocess
from histnorm.data.sheets import Sheet
from histnorm.data.tag_columns import refuse_tags
from histnorm.errors import HistnormError
from histnorm.files import InputFile, read_lines

TABLE_SUFFIXES = ("", ".txt", ".tsv", ".csv", ".xlsx")
SPLITS = ("train", "dev", "test")


@dataclass
class Corpus:
    sentences: list[Sentence] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)  # for each sentence, or none
    dropped: Counter[str] = field(default_factory=Counter)


def files_of(dataset: Dataset, split: str) -> list[DataFile]:
    return dataset.file or getattr(dataset, split)


def text_ranges(path: Path | None, split: str) -> dict[str, range]:
    """Each text's lines in the split's file, counted from 0."""
    ranges = {}
    for line, row in enumerate(csv.DictReader(read_lines(path) if path else [], delimiter="\t"), 2):
        try:
            ranges[row["text"]] = range(int(row[f"{split}_start"]), int(row[f"{split}_end"]))
        except (KeyError, TypeError, ValueError) as error:
            raise HistnormError(
                f"{path}:{line}: expected text, {split}_start, {split}_end"
            ) from error
    return ranges


def read_corpus(dataset: Dataset, split: str) -> Corpus:
    if dataset.synthetic:
        return Corpus(synthetic_sentences(split))
    files = files_of(dataset, split)
    corpus = _read_files(dataset, files, text_ranges(dataset.texts, split))
    total = len(tokens(corpus.sentences))
    if dataset.file:
        index = SPLITS.index(split)
        start, stop = (total * sum(dataset.split[:end]) // 100 for end in (index, index + 1))
        corpus.sentences = window(corpus.sentences, start, stop)
        corpus.texts = []
        total = stop - start
    if not total:
        raise HistnormError(f"{files[0].location}: no tokens are left for the {split} split")
    if split == "train" and dataset.train_tokens not in (None, total):
        raise HistnormError(
            f"{files[0].location}: {total} training tokens, but train_tokens is "
            f"{dataset.train_tokens}"
        )
    return corpus


def _read_files(dataset: Dataset, files: list[DataFile], ranges: dict[str, range]) -> Corpus:
    tables = _read_tables(dataset, [file.fetch() for file in files])
    text_of_line = {line + 1: text for text, lines in ranges.items() for line in lines}
    corpus = Corpus()
    for table in tables:
        corpus.dropped += table.dropped
        in_sentence = False
        for line, pair in table.rows:
            text = text_of_line.get(line, "")
            if pair is None:
                in_sentence = False
                continue
            kept = preprocess(pair) if dataset.preprocess else pair
            if not kept:
                corpus.dropped["punctuation"] += 1
                continue
            if not in_sentence or text != corpus.texts[-1]:
                corpus.sentences.append([])
                corpus.texts.append(text)
            corpus.sentences[-1].append(kept)
            in_sentence = True
    return corpus


def _read_tables(dataset: Dataset, paths: list[Path]) -> list[PairTable]:
    if dataset.format in READERS:
        sentences = (sentence for path in paths for sentence in READERS[dataset.format](path))
        return [PairTable("", [(0, pair) for sentence in sentences for pair in (*sentence, None)])]
    tables = []
    for path in paths:
        tables.append(_read_table(dataset, path))
        if not dataset.columns:
            refuse_tags(tables[-1])
    pairs = [pair for table in tables for pair in table.pairs]
    if holds_sentences(pairs) if dataset.sentences is None else dataset.sentences:
        return [split_into_words(table) for table in tables]
    return tables


def _read_table(dataset: Dataset, path: Path) -> PairTable:
    """Of any file that `histnorm train` reads."""
    if path.suffix.lower() not in TABLE_SUFFIXES:
        from histnorm.formats.base import FormatOptions
        from histnorm.formats.opening import detect_format

        with InputFile(path, dataset.encoding) as source:
            kind = detect_format(source)
            if kind.name not in ("text", "table"):
                return kind(source, FormatOptions(columns=tuple(dataset.columns))).pairs()
    with InputFile(path, dataset.encoding) as source:
        return read_pair_table(Sheet(source), dataset.columns, dataset.drop_malformed)
