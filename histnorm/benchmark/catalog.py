"""The prepared data files: their names, which say what they were made from, and their making."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from histnorm.benchmark.config import CONFIG, Datasets, ModernData
from histnorm.benchmark.corpus import SPLITS, files_of, read_corpus, text_ranges
from histnorm.benchmark.validation import load_yaml
from histnorm.data import demo, languages, modern
from histnorm.data.auxiliary import read_auxiliary
from histnorm.data.downloads import DataFile
from histnorm.data.lexicon import Lexicon
from histnorm.data.pairs import Pair, tokens
from histnorm.data.parquet import save_lexicon, write_sentences
from histnorm.errors import HistnormError
from histnorm.files import short_hash
from histnorm.registry import AUXILIARY_TASKS

REVISION = 1  # raise it when preparation changes its results
MODERN = "modern"  # in the name of a lexicon that has modern text
WORD_LIST = "word-list"  # in the name of one that has the word list alone
READING_OPTIONS = {"format", "split", "preprocess", "sentences", "columns", "encoding"}


class Catalog:
    """Names are relative to the results folder. "" stands for data that a dataset lacks."""

    def __init__(self, results: Path) -> None:
        config = load_yaml(Datasets, CONFIG / "datasets.yaml")
        self.results = results
        self._languages = config.languages
        self.declared = config.datasets
        self.absent: dict[str, str] = {}  # datasets that the user has yet to obtain, with a note
        for name, dataset in config.datasets.items():
            missing = _find_missing([*dataset.file, *dataset.train, *dataset.dev])
            if dataset.obtain and missing:
                self.absent[name] = f"{name} is left out: {missing[0]} is missing. {dataset.obtain}"
        self.datasets = {n: d for n, d in config.datasets.items() if n not in self.absent}
        self.errors: dict[str, str] = {}  # why a dataset cannot be used; others still can
        owners = [*config.languages.values(), *config.datasets.values()]
        own_tasks = [task for owner in owners for task in owner.auxiliary]
        self.tasks = list(dict.fromkeys([*AUXILIARY_TASKS, *own_tasks]))
        self._recipes: dict[str, Callable[[Path], None]] = {}
        self._tokens: dict[str, int] = {}
        self._text_tokens: dict[str, Counter[str]] = {}
        # The names of each dataset's files.
        self.splits: dict[tuple[str, str], str] = {}
        self.auxiliary: dict[tuple[str, str], str] = {}
        self.lexicons: dict[str, str] = {}
        self.word_lists: dict[str, str] = {}
        self.modern: dict[str, str] = {}
        self.modern_texts: dict[str, str] = {}
        for name in self.datasets:
            try:
                self._register_dataset(name)
            except HistnormError as error:
                self.errors[name] = str(error)

    def _register_dataset(self, name: str) -> None:
        self.splits |= {(name, split): self._register_split(name, split) for split in SPLITS}
        self.lexicons[name] = self._register_lexicon(name)
        self.word_lists[name] = self._register_word_list(name)
        self.modern[name] = self._register_modern_lexicon(name)
        self.modern_texts[name] = self._register_modern_text(name)
        self.auxiliary |= {
            (name, task): self._register_auxiliary(name, task) for task in self.tasks
        }

    def require_readable(self, name: str) -> None:
        if name in self.errors:
            raise HistnormError(self.errors[name])

    def explain_absent_test(self, name: str) -> str:
        """Empty if the dataset has a test split."""
        dataset = self.datasets[name]
        missing = _find_missing(dataset.test)
        if missing:
            return f"its test file {missing[0]} is missing"
        is_cut_from_file = dataset.file and dataset.split[SPLITS.index("test")]
        return (
            "" if dataset.synthetic or dataset.test or is_cut_from_file else "it has no test split"
        )

    def prepare(self, name: str) -> None:
        self._recipes[name](self.results / name)

    def ensure_prepared(self, name: str) -> Path:
        if _count_rows(self.results / name) is None:
            self.prepare(name)
        return self.results / name

    def train_tokens(self, name: str) -> int:
        if name not in self._tokens:
            self._tokens[name] = self._count_train_tokens(name)
        return self._tokens[name]

    def _count_train_tokens(self, name: str) -> int:
        dataset = self.datasets[name]
        if dataset.synthetic or dataset.train_tokens:
            return dataset.train_tokens or demo.TOKENS["train"]
        prepared = _count_rows(self.results / self.splits[name, "train"])
        return prepared or len(tokens(read_corpus(dataset, "train").sentences))

    def text_tokens(self, name: str) -> Mapping[str, int]:
        """The training tokens of each of the dataset's texts."""
        if name not in self._text_tokens:
            self._text_tokens[name] = self._count_text_tokens(name)
        return self._text_tokens[name]

    def _count_text_tokens(self, name: str) -> Counter[str]:
        dataset = self.datasets[name]
        if dataset.train_tokens and all(file.remote for file in dataset.train):
            # So that planning downloads nothing. The Anselm corpus has a token on every line.
            ranges = text_ranges(dataset.texts, "train")
            return Counter({text: len(lines) for text, lines in ranges.items()})
        corpus = read_corpus(dataset, "train")
        counts: Counter[str] = Counter()
        for text, sentence in zip(corpus.texts, corpus.sentences, strict=False):
            counts[text] += len(sentence)
        return counts

    def _register(self, stem: str, made_from: Any, recipe: Callable[[Path], None]) -> str:
        name = f"data/{stem}-{short_hash([REVISION, made_from])}.parquet"
        self._recipes[name] = recipe
        return name

    def _register_split(self, name: str, split: str) -> str:
        dataset = self.datasets[name]
        files = files_of(dataset, split)
        if split == "test" and self.explain_absent_test(name):
            return ""

        def recipe(path: Path) -> None:
            corpus = read_corpus(dataset, split)
            write_sentences(path, corpus.sentences, corpus.texts)

        made_from = [
            languages.wordfreq_version("en") if dataset.synthetic else _fingerprints(files),
            dataset.model_dump(include=READING_OPTIONS, exclude_defaults=True),
            {text: [r.start, r.stop] for text, r in text_ranges(dataset.texts, split).items()},
        ]
        return self._register(f"{name}/{split}", made_from, recipe)

    def _find_word_lists(self, name: str) -> list[DataFile]:
        dataset = self.datasets[name]
        own = dataset.lexicon or self._languages.get(dataset.language, ModernData()).lexicon
        return own or ([] if dataset.synthetic else languages.builtin_word_lists(dataset.language))

    def _register_lexicon(self, name: str) -> str:
        language = self.datasets[name].language
        files = self._find_word_lists(name)
        if not (files or languages.wordfreq_version(language)):
            return ""

        def recipe(path: Path) -> None:
            save_lexicon(path, languages.build_lexicon(language, [file.fetch() for file in files]))

        return self._register(
            f"languages/{language}/lexicon",
            [languages.wordfreq_version(language), _fingerprints(files)],
            recipe,
        )

    def _register_word_list(self, name: str) -> str:
        """The lexicon without its frequencies, and without the words that only those bring."""
        if not self.lexicons[name]:
            return ""
        language = self.datasets[name].language

        def recipe(path: Path) -> None:
            lexicon = languages.build_lexicon(
                language, [f.fetch() for f in self._find_word_lists(name)]
            )
            save_lexicon(path, Lexicon.build({}, lexicon.word_list()))

        return self._register(f"languages/{language}/{WORD_LIST}", self.lexicons[name], recipe)

    def _find_language_data(self, name: str) -> ModernData:
        dataset = self.datasets[name]
        if dataset.synthetic:
            return ModernData()
        return self._languages.get(dataset.language, ModernData())

    def _find_modern_texts(self, name: str) -> list[DataFile]:
        return self.datasets[name].modern or self._find_language_data(name).modern

    def has_local_modern_text(self, name: str) -> bool:
        return not all(file.remote for file in self._find_modern_texts(name))

    def _register_modern_text(self, name: str) -> str:
        """Its paragraphs, for outside tools."""
        texts = self._find_modern_texts(name)
        if not texts:
            return ""

        def recipe(path: Path) -> None:
            paragraphs = modern.read_paragraphs([file.fetch() for file in texts])
            write_sentences(path, [[Pair(paragraph, "") for paragraph in paragraphs]])

        stem = f"languages/{self.datasets[name].language}/text"
        return self._register(stem, [modern.REVISION, *_fingerprints(texts)], recipe)

    def _register_modern_lexicon(self, name: str) -> str:
        """The lexicon together with what modern text tells."""
        language = self.datasets[name].language
        lists = self._find_word_lists(name)
        texts = self._find_modern_texts(name)
        if not texts:
            return ""
        latin = languages.latin_texts(language) if any(file.remote for file in texts) else []

        def recipe(path: Path) -> None:
            lexicon = languages.build_lexicon(language, [file.fetch() for file in lists])
            paragraphs = modern.read_paragraphs([file.fetch() for file in texts])
            quoted = modern.read_latin([file.fetch() for file in latin])
            save_lexicon(path, modern.with_usage(lexicon, language, paragraphs, quoted))

        made_from = [self.lexicons[name], modern.REVISION, modern.forms_version()]
        return self._register(
            f"languages/{language}/{MODERN}", made_from + _fingerprints([*texts, *latin]), recipe
        )

    def _register_auxiliary(self, name: str, task: Any) -> str:
        dataset = self.datasets[name]
        language = dataset.language
        stem = f"languages/{language}/{task}"
        files = dataset.auxiliary.get(task) or self._find_language_data(name).auxiliary.get(task)
        if files:
            return self._register(
                stem, _fingerprints(files), partial(_write_auxiliary, task, language, files)
            )
        if task == "autoencoding" and self.lexicons[name]:
            version = languages.wordfreq_version(language)
            recipe = partial(
                _write_autoencoding, language, [] if version else self._find_word_lists(name)
            )
            return self._register(stem, [language, version or self.lexicons[name]], recipe)
        return ""


def _count_rows(path: Path) -> int | None:
    """None for a file that is missing or was cut short, and so has to be made again."""
    try:
        return pq.read_metadata(path).num_rows
    except (OSError, ValueError):
        return None


def _write_auxiliary(task: str, language: str, files: list[DataFile], path: Path) -> None:
    write_sentences(path, [read_auxiliary(task, language, [f.fetch() for f in files])])


def _write_autoencoding(language: str, word_lists: list[DataFile], path: Path) -> None:
    write_sentences(path, [languages.autoencoding_pairs(language, [f.fetch() for f in word_lists])])


def _fingerprints(files: Iterable[DataFile]) -> list[str]:
    return [file.fingerprint() for file in files]


def _find_missing(files: Iterable[DataFile]) -> list[str]:
    return [f.location for f in files if not (f.remote or Path(f.location).expanduser().exists())]
