"""A user's lexicon: the built-in word lists and modern text, and their own."""

import hashlib
import logging
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from histnorm.data import languages, modern
from histnorm.data.downloads import DataFile, UnreachableError
from histnorm.data.lexicon import Lexicon
from histnorm.data.parquet import load_lexicon, save_lexicon
from histnorm.errors import HistnormError
from histnorm.files import InputFile, cache_folder, short_hash
from histnorm.normalizer.progress import download
from histnorm.runtime import Report

logger = logging.getLogger("histnorm")


@dataclass(frozen=True)
class LexiconSources:
    """Built-in files, and the user's own word list and paragraphs of modern text."""

    language: str
    lists: Sequence[DataFile]
    texts: Sequence[DataFile]
    own_list: Path | None = None
    own_text: Sequence[str] = ()
    with_usage: bool = True  # what the texts and the dictionary of full forms add

    @classmethod
    def built_in(cls, language: str) -> "LexiconSources":
        lists = languages.builtin_word_lists(language)
        return cls(language, lists, languages.builtin_texts(language))

    @property
    def latin(self) -> list[DataFile]:
        return languages.latin_texts(self.language) if self.texts else []

    @property
    def has_dictionary(self) -> bool:
        return self.language in modern.list_dictionary_languages()

    def lexicon(self, report: Report) -> Lexicon:
        """Modern text is counted once, and the result kept in the cache."""
        with ExitStack() as stack:
            own = [stack.enter_context(InputFile(self.own_list))] if self.own_list else []
            if not (self.with_usage and (self.texts or self.own_text or self.has_dictionary)):
                return self._words(own, report)
            path = cache_folder() / "lexicons" / f"{self._key(own)}.parquet"
            with suppress(HistnormError):  # a damaged one is made again
                return load_lexicon(path)
            words = self._words(own, report)
        read = modern.read_latin if self.language == "la" else modern.read_paragraphs
        texts = read(download(self.texts, "modern text", report))
        latin = modern.read_latin(download(self.latin, "Latin text", report))
        report("counting modern text, which is done only once")
        lexicon = modern.with_usage(words, self.language, texts, latin, self.own_text)
        with suppress(OSError):
            save_lexicon(path, lexicon)
        return lexicon

    def best_lexicon(self, report: Report) -> tuple[Lexicon, str]:
        """What can be had from here, and what a user of the model must know if that is not all."""
        try:
            return self.lexicon(report), ""
        except UnreachableError as error:
            fault = error
        try:
            lacking = "modern text"
            lexicon = replace(self, texts=()).lexicon(report)
        except UnreachableError:
            lacking = "word lists"
            lexicon = replace(self, texts=(), lists=()).lexicon(report)
        caveat = (
            f"trained without the {lacking} for '{self.language}', so it is less accurate; "
            "train it again where downloads work"
        )
        logger.warning(f"{fault}. The model is {caveat}")
        return lexicon, caveat

    def _words(self, own: list[InputFile], report: Report) -> Lexicon:
        lists: list[Any] = [*download(self.lists, "word lists", report), *own]
        report("reading the lexicon")
        return languages.build_lexicon(self.language, lists)

    def _key(self, own: list[InputFile]) -> str:
        contents = [*(source.read() for source in own), "\n".join(self.own_text).encode()]
        versions = [
            modern.REVISION,
            modern.forms_version(),
            languages.wordfreq_version(self.language),
        ]
        files = [file.sha256 for file in (*self.lists, *self.texts, *self.latin)]
        digests = [hashlib.sha256(content).hexdigest() for content in contents]
        return short_hash([self.language, versions, files, digests])
