"""Collecting a model's vocabulary from its training data."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from histnorm.constants import LEAST_SHARE, WORD_PSEUDO_COUNT
from histnorm.data.lexicon import Lexicon
from histnorm.data.pairs import tokens
from histnorm.data.string_folding import fold_for_lookup
from histnorm.normalizer.training.pairs import TrainingPairs
from histnorm.normalizer.vocabulary import TrainingVocabulary, find_scripts, script
from histnorm.systems.base import TrainingData

ET = "ꝛ"  # at a word's start it stands for "et", which says nothing about the letter


def collect_vocabulary(
    pairs: TrainingPairs, data: TrainingData, lexicon: Lexicon
) -> TrainingVocabulary:
    labelled = tokens(data.sentences)
    unlabelled = {word for sentence in data.unlabelled for word in sentence}
    in_pairs = _count_characters(word for pair in labelled for word in pair)
    in_text = _count_characters(unlabelled)
    in_lexicon = Counter("".join(lexicon.words))
    characters = {
        *in_pairs,
        *(c for c, count in in_text.items() if count >= WORD_PSEUDO_COUNT),
        *(c for c, count in in_lexicon.items() if count > LEAST_SHARE * len(lexicon.words)),
    }
    # Unlabelled text cannot teach a script in which the lexicon has no words.
    scripts = find_scripts(in_pairs or in_lexicon or in_text)
    irregular = {s for s, _ in labelled if not (s.isalpha() and script(s[0]) in scripts)}
    has_changes = bool(pairs.changed) or any(source != target for source, target in labelled)
    return TrainingVocabulary(
        characters=sorted(characters),
        scripts=scripts,
        irregular=sorted(irregular),
        merges=sorted(pairs.merges),
        changed=sorted(pairs.changed),
        answers=pairs.answers,
        language=data.language,
        apostrophe=pairs.apostrophe,
        dotless=pairs.dotless,
        changes_words=has_changes or bool(unlabelled) or not labelled,
        checked=sorted(pairs.checked),
        unifies_apostrophes=pairs.unifies_apostrophes,
    )


def extend_vocabulary(
    base: TrainingVocabulary, pairs: TrainingPairs, data: TrainingData
) -> TrainingVocabulary:
    """What the new pairs say of a token replaces what was known of it."""
    new = collect_vocabulary(pairs, data, Lexicon())
    seen_again = {fold_for_lookup(source) for source, _ in tokens(pairs.plain)}

    def still_valid(old: Iterable[str]) -> list[str]:
        return [token for token in old if fold_for_lookup(token) not in seen_again]

    shows_apostrophe = any(pairs.apostrophe in target for _, target in tokens(pairs.plain))
    return replace(
        base,
        characters=sorted({*base.characters, *new.characters}),
        scripts=sorted({*base.scripts, *(new.scripts if data.sentences else ())}),
        irregular=sorted({*base.irregular, *new.irregular}),
        merges=sorted({*still_valid(base.merges), *new.merges}),
        changed=sorted({*still_valid(base.changed), *new.changed}),
        answers={token: base.answers[token] for token in still_valid(base.answers)} | new.answers,
        language=base.language or new.language,
        apostrophe=new.apostrophe if shows_apostrophe else base.apostrophe,
        changes_words=base.changes_words or new.changes_words,
        checked=sorted({*base.checked, *new.checked}),
        unifies_apostrophes=base.unifies_apostrophes or new.unifies_apostrophes,
    )


def _count_characters(words: Iterable[str]) -> Counter[str]:
    return Counter("".join(word.removeprefix(ET) for word in words))
