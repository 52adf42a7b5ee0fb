"""Training a model on a corpus builder's pairs and texts."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from os import PathLike

from histnorm.data import languages
from histnorm.data.arguments import as_path, listed, require, require_count
from histnorm.data.lexicon import Lexicon
from histnorm.data.modern import paragraphs_of
from histnorm.data.pairs import tokens
from histnorm.data.spelling import SHAPES, system_form, with_plain_shapes
from histnorm.errors import HistnormError
from histnorm.formats.text import paragraphs
from histnorm.normalizer import recipes
from histnorm.normalizer.documents import reading_text
from histnorm.normalizer.fitting import Fitting, running_text
from histnorm.normalizer.lessons import Lessons
from histnorm.normalizer.lexicons import LexiconSources
from histnorm.normalizer.model import Normalizer, Parts, parts_of
from histnorm.normalizer.repertoire import Repertoire
from histnorm.registry import SYSTEMS
from histnorm.runtime import silent
from histnorm.systems.base import Task, TrainingData

File = str | PathLike[str]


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
) -> Normalizer:
    """`pairs` are (original, normalized) words in text order, or sentences of such pairs.

    `lexicon` is a file of modern words, `modern` are files of modern running text, and `unlabelled`
    is historical running text. With `keep_pairs` the model holds the pairs in their order, from
    which the text can be read. `capitals` says whether words get their modern capitals; by default
    the pairs tell. `base` is a model, its file or a ready-made name, to start from.
    """
    language, unlabelled = language or "", unlabelled or ""
    for name, value in {"language": language, "system": system, "unlabelled": unlabelled}.items():
        require(isinstance(value, str), name, "a string", value)
    require(progress is None or callable(progress), "progress", "a function", progress)
    require(capitals is None or isinstance(capitals, bool), "capitals", "true or false", capitals)
    require_count(seed, "the seed")
    kind, report, language = SYSTEMS[system], progress or silent, language.lower()
    texts = [modern] if isinstance(modern, str | PathLike) else listed(modern or (), "modern")
    if unlabelled and not kind.uses_unlabelled:
        raise HistnormError(f"{system} cannot learn from unlabelled text; use channel")
    if texts and not kind.uses_modern_text:
        raise HistnormError(f"{system} cannot use modern text; use channel")
    start = None
    if base is not None:
        if lexicon or texts or system != "channel":
            raise HistnormError("a base brings its own system, lexicon and modern text")
        start = parts_of(
            base if isinstance(base, Normalizer) else recipes.load(base, progress=report)
        )
        language = _language_of(start, language)
    lessons = Lessons(pairs, language, start.repertoire.characters if start else SHAPES)
    running = _running_text(unlabelled, lessons, start) if unlabelled else []
    if not lessons.sentences and not (running and (language or lexicon or texts or start)):
        raise HistnormError(
            "training needs word pairs, or else unlabelled text and a language or lexicon"
        )
    data = TrainingData(lessons.sentences, language, [], running)
    fitting = Fitting(lessons, data, report, seed, estimate, capitals, keep_pairs)
    if start:
        return fitting.on_top_of(start)
    if not kind.uses_lexicon:
        return fitting.anew(system, Lexicon())
    sources = _lexicon_sources(language, lexicon, texts)
    sources = sources if kind.uses_modern_text else replace(sources, texts=())
    words, caveat = sources.best_lexicon(report)
    if kind.uses_auxiliary and languages.wordfreq_version(language):
        copies = languages.autoencoding_pairs(language, [])
        data.auxiliary.append(Task("autoencoding", language, copies))
    return fitting.anew(system, words, caveat)


def _language_of(base: Parts, asked: str) -> str:
    own = base.repertoire.language
    if asked and own and asked != own:
        raise HistnormError(f"the base is a model of the language '{own}', not '{asked}'")
    return own or asked


def _running_text(text: str, lessons: Lessons, base: Parts | None) -> list[list[str]]:
    # Text alone teaches no shape but ſ, which may be a letter of its own, and none to a base.
    taught = "".join(source for source, _ in tokens(lessons.sentences))
    shapes = lessons.shapes if base else {"ſ", *taught}
    plain = with_plain_shapes(system_form(text, lessons.dotless), shapes)
    letters = TrainingData(lessons.sentences, unlabelled=[[plain]])
    if base:
        return running_text(paragraphs([text]), base.repertoire.with_more(lessons, letters))
    return running_text(paragraphs([text]), Repertoire.of(lessons, letters, Lexicon()))


def _lexicon_sources(language: str, own_list: File | None, texts: list[File]) -> LexiconSources:
    if language and not (own_list or texts or languages.wordfreq_version(language)):
        raise HistnormError(
            f"there is no built-in lexicon for the language '{language}'; use a code such as de "
            "or en, give a lexicon of your own, or leave the language out"
        )
    own_text = []
    for path in (as_path(file, "modern text") for file in texts):
        own_text += paragraphs_of(reading_text(path, "", language).splitlines(), path)
    words = as_path(own_list, "the lexicon") if own_list else None
    return replace(LexiconSources.built_in(language), own_list=words, own_text=own_text)
