"""One update's words as index tensors, grouped so that a shared part runs once for all tasks."""

from itertools import accumulate

import numpy as np
import torch

from histnorm.nn.device import upload
from histnorm.nn.packing import END, START, EncoderInput, Memory, Packing
from histnorm.systems.seq2seq.vocabulary import Example, TaskAlphabets


class DecoderInput(Packing):
    """The target words that pass through one decoder, and the encoder rows that they attend to."""

    def __init__(
        self,
        words: list[list[int]],
        numbers: np.ndarray,
        source_rows: list[np.ndarray],  # of each word of the batch
        device: torch.device,
    ) -> None:
        super().__init__([len(word) for word in words], device)
        self.symbols = upload(self.pack(words), device)
        self.number_of_row = upload(numbers[self.word_of_row], device)
        self.number_of_rank = upload(numbers[self.order], device)
        attended = [source_rows[number] for number in numbers[self.order]]
        self.source_rows = upload(np.concatenate(attended), device)
        self.memory = Memory.of(np.array([len(rows) for rows in attended]), device)


class Batch:
    """Words are numbered task after task. Unshared embedding tables count as one, end to end."""

    def __init__(
        self,
        tasks: list[list[Example]],
        vocabularies: list[TaskAlphabets],
        sharing: str,
        device: torch.device,
    ) -> None:
        sources, fed_back, gold = _encode_examples(tasks, vocabularies, sharing)
        self.size = len(sources)
        bounds = list(accumulate(map(len, tasks), initial=0))

        def groups(parts: str) -> list[slice]:
            """The words that pass through these parts together: all of them, or each task's."""
            if set(parts) <= set(sharing):
                return [slice(0, self.size)]
            return list(map(slice, bounds, bounds[1:]))

        numbers = np.arange(self.size)
        self.encoder_inputs = [EncoderInput(sources[g], numbers[g], device) for g in groups("E")]
        self.source_rows = _rows_by_word(self.encoder_inputs, sources)
        self.decoder_inputs = [
            DecoderInput(fed_back[g], numbers[g], self.source_rows, device) for g in groups("AD")
        ]
        self.target_rows = _rows_by_word(self.decoder_inputs, fed_back)
        # For each prediction layer: the decoder's rows that it reads, and their right symbols.
        self.predictions = [
            (
                upload(np.concatenate(self.target_rows[g]), device),
                upload(np.array([symbol for word in gold[g] for symbol in word]), device),
            )
            for g in groups("P")
        ]


def _encode_examples(
    tasks: list[list[Example]], vocabularies: list[TaskAlphabets], sharing: str
) -> tuple[list[list[int]], list[list[int]], list[list[int]]]:
    """For each word: what the encoder reads, what the decoder is fed, and what it must predict."""
    sources = []
    fed_back = []
    gold = []
    # Where the task's own embeddings start, once all tables are joined.
    source_offset = 0
    target_offset = 0
    for examples, vocabulary in zip(tasks, vocabularies, strict=False):
        for source, target in examples:
            sources.append([source_offset + i for i in (*vocabulary.source.encode(source), END)])
            previous = [START, *vocabulary.fed_back.encode(target)]
            fed_back.append([target_offset + i for i in previous])
            gold.append([*vocabulary.output.encode(target), END])
        if "S" not in sharing:
            source_offset += len(vocabulary.source)
        if "T" not in sharing:
            target_offset += len(vocabulary.fed_back)
    return sources, fed_back, gold


def _rows_by_word(
    packings: list[EncoderInput] | list[DecoderInput], words: list[list[int]]
) -> list[np.ndarray]:
    """Where each word's symbols are, once the groups' packed rows are joined."""
    bases = accumulate((len(packing.rows) for packing in packings), initial=0)
    rows = np.concatenate([p.rows + base for p, base in zip(packings, bases, strict=False)])
    ends = list(accumulate(map(len, words), initial=0))
    return [rows[span] for span in map(slice, ends, ends[1:])]
