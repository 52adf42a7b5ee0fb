"""A token on each line, in the first column if there are tabs."""

from collections.abc import Iterable

from histnorm.files import decode, split_lines
from histnorm.formats.document import Decision, FormatOptions


class WordList:
    def __init__(self, content: bytes, name: str, options: FormatOptions) -> None:
        self.options = options
        lines = split_lines(decode(content, name, options.encoding))
        self.words = [line.split("\t")[0].strip() for line in lines]
        self.sentences: list[list[str]] = [[]]
        for word in self.words:
            if word:
                self.sentences[-1].append(word)
            else:
                self.sentences.append([])

    def render(self, decisions: Iterable[Decision]) -> bytes:
        lines, filled = [""] * len(self.words), [n for n, word in enumerate(self.words) if word]
        for number, decision in zip(filled, decisions, strict=True):
            lines[number] = "\t".join(
                [self.words[number], *decision.columns(self.options.alternatives)]
            )
        return "".join(f"{line}\n" for line in lines).encode()
