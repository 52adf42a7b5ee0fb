"""Training a model on a corpus builder's pairs and texts."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import chain
from os import PathLike

from histnorm.data import languages
from histnorm.data.arguments import as_list, as_path, require, require_count
from histnorm.data.lexicon import Lexicon
from histnorm.data.modern import paragraphs_of
from histnorm.data.pairs import MAX_TOKEN_LENGTH, tokens
from histnorm.data.rule_files import read_rules
from histnorm.data.spelling import SHAPES
from histnorm.data.string_folding import fold_for_system, unify_letter_shapes
from histnorm.errors import HistnormError
from histnorm.formats.text import split_paragraphs
from histnorm.normalizer.documents import reading_text
from histnorm.normalizer.model import Normalizer, Parts, parts_of
from histnorm.normalizer.ready_made.language_models import list_languages
from histnorm.normalizer.ready_made.loading import load
from histnorm.normalizer.training.fitting import Trainer, cut_sentences
from histnorm.normalizer.training.lexicons import LexiconSources
from histnorm.normalizer.training.pairs import TrainingPairs
from histnorm.normalizer.training.vocabulary import collect_vocabulary, extend_vocabulary
from histnorm.normalizer.vocabulary import find_scripts
from histnorm.registry import SYSTEMS
from histnorm.runtime import silent
from histnorm.systems.base import Task, TrainingData

File = str | PathLike[str]
logger = logging.getLogger("histnorm")


def train(
    pairs: Iterable[Sequence[str]] | Iterable[Iterable[Sequence[str]]] = (),
    *,
    language: str | None = "",
    system: str = "channel",
    lexicon: File | None = None,
    unlabelled: str = "",
    seed: int = 0,
    estimate: bool = True,
    progress: Callable[[str], None] | None = None,
    keep_pairs: bool = False,
    modern: File | Iterable[File] | None = None,
    capitals: bool | None = None,
    base: Normalizer | File | None = None,
    rules: File | None = None,
) -> Normalizer:
    """`pairs` are (original, normalized) words in text order, or sentences of such pairs.

    `lexicon` is a file of modern words, `modern` are files of modern running text, and `unlabelled`
    is historical running text. With `keep_pairs` the model holds the pairs in their order, from
    which the text can be read. `capitals` says whether words get their modern capitals; by default
    the pairs tell. `base` is a model, its file or a ready-made name, to start from. `rules` is a
    table of old and new spellings, which propose.
    """
    language = language or ""
    unlabelled = unlabelled or ""
    for name, value in {"language": language, "system": system, "unlabelled": unlabelled}.items():
        require(isinstance(value, str), name, "a string", value)
    require(progress is None or callable(progress), "progress", "a function", progress)
    require(capitals is None or isinstance(capitals, bool), "capitals", "true or false", capitals)
    require_count(seed, "the seed")
    kind = SYSTEMS[system]
    report = progress or silent
    language = language.lower()
    texts = [modern] if isinstance(modern, str | PathLike) else as_list(modern or (), "modern")
    if unlabelled and not kind.uses_unlabelled:
        raise HistnormError(f"{system} cannot learn from unlabelled text; use channel")
    if texts and not kind.uses_modern_text:
        raise HistnormError(f"{system} cannot use modern text; use channel")
    if rules and system not in ("channel", "hybrid"):
        raise HistnormError(f"{system} cannot use rules of spelling; use channel")
    own_rules = read_rules(as_path(rules, "the rules")) if rules else ()
    start = None
    if base is not None:
        if lexicon or texts or system != "channel":
            raise HistnormError("a base brings its own system, lexicon and modern text")
        start = parts_of(base if isinstance(base, Normalizer) else load(base, progress=report))
        language = _language_of(start, language)
    labelled = TrainingPairs(pairs, language, start.vocabulary.characters if start else SHAPES)
    if labelled.too_long:
        logger.warning(
            f"not trained on, as longer than {MAX_TOKEN_LENGTH} characters: "
            f"{labelled.too_long} pairs"
        )
    running = _cut_unlabelled(unlabelled, labelled, language, start) if unlabelled else []
    has_lexicon = language or lexicon or texts or start
    if not (labelled.sentences or ((running or own_rules) and has_lexicon)):
        raise HistnormError(
            "training needs word pairs, or else unlabelled text and a language or lexicon"
        )
    data = TrainingData(labelled.sentences, language, [], running, rules=own_rules)
    trainer = Trainer(labelled, data, report, seed, estimate, capitals, keep_pairs)
    if start:
        _check_script(start.system.lexicon, data)
        return trainer.train_further(start)
    if not kind.uses_lexicon:
        return trainer.train(system, Lexicon())
    sources = _lexicon_sources(language, lexicon, texts)
    words, caveat = replace(sources, with_usage=kind.uses_modern_text).best_lexicon(report)
    _check_script(words, data)
    if kind.uses_auxiliary and languages.wordfreq_version(language):
        copies = languages.autoencoding_pairs(language, [])
        data.auxiliary.append(Task("autoencoding", language, copies))
    return trainer.train(system, words, caveat)


def _check_script(lexicon: Lexicon, data: TrainingData) -> None:
    """Pairs can teach without a lexicon. Unlabelled text cannot."""
    words = [target for _, target in tokens(data.sentences)] or chain(*data.unlabelled)
    ours = find_scripts(Counter("".join(lexicon.words[:: len(lexicon.words) // 10_000 + 1])))
    theirs = find_scripts(Counter("".join(words)))
    if ours and theirs and not set(ours) & set(theirs):
        message = (
            f"the lexicon's words are in the {ours[0].title()} script, but the text is in "
            f"{theirs[0].title()}; give a lexicon in that script"
        )
        if not data.sentences:
            raise HistnormError(message)
        logger.warning(message)


def _language_of(base: Parts, asked: str) -> str:
    own = base.vocabulary.language
    if asked and own and asked != own:
        raise HistnormError(f"the base is a model of the language '{own}', not '{asked}'")
    return own or asked


def _cut_unlabelled(
    text: str, labelled: TrainingPairs, language: str, base: Parts | None
) -> list[list[str]]:
    # Text alone teaches no shape but ſ, which may be a letter of its own, and none to a base.
    seen = "".join(source for source, _ in tokens(labelled.sentences))
    shapes = labelled.shapes if base else {"ſ", *seen}
    words = unify_letter_shapes(fold_for_system(text, labelled.dotless), shapes).split()
    data = TrainingData(labelled.sentences, language, unlabelled=[words])
    vocabulary = collect_vocabulary(labelled, data, Lexicon())
    if base:
        vocabulary = replace(
            extend_vocabulary(base.vocabulary, labelled, data), scripts=vocabulary.scripts
        )
    return cut_sentences(split_paragraphs([text]), vocabulary)


def _lexicon_sources(language: str, own_list: File | None, texts: list[File]) -> LexiconSources:
    if language and not (own_list or texts or language in list_languages()):
        raise HistnormError(
            f"there is no built-in lexicon for the language '{language}'; use a code such as de "
            "or en, give a lexicon of your own, or leave the language out"
        )
    own_text = []
    for path in (as_path(file, "modern text") for file in texts):
        own_text += paragraphs_of(reading_text(path, "", language).splitlines(), path)
    words = as_path(own_list, "the lexicon") if own_list else None
    return replace(LexiconSources.built_in(language), own_list=words, own_text=own_text)
