"""A model does not give away its training text."""

import itertools
import random
import zipfile

import pytest

import histnorm
from histnorm.data.bigrams import hash_words
from histnorm.normalizer.model import parts_of

CHANCE = random.Random(0)
WORDS = ["".join(CHANCE.choices("abcdefghiklmnoprstu", k=7)) for _ in range(300)]
SENTENCES = [CHANCE.sample(WORDS, 8) for _ in range(20)]
PAIRS = [[(word.replace("u", "v"), word) for word in s] for s in [*SENTENCES, *[WORDS[:3]] * 9]]


def probe(bigrams):
    """The neighbours that someone finds who looks up all pairs of the model's words."""
    left, right = map(list, zip(*itertools.product(WORDS, repeat=2), strict=True))
    found = bigrams.find_phrases(hash_words(left), hash_words(right)) > 0
    return set(itertools.compress(zip(left, right, strict=True), found))


@pytest.mark.parametrize("kind", ["pairs", "base", "modern text"])
def test_only_sequences_that_recur_can_be_found(kind, model, tmp_path):
    (tmp_path / "modern").write_text("".join(f"{' '.join(t for _, t in s)}.\n" for s in PAIRS))
    options = {"base": {"base": model}, "modern text": {"modern": tmp_path / "modern"}}
    histnorm.train(PAIRS, estimate=False, **options.get(kind, {})).save(tmp_path / "model")
    context = parts_of(histnorm.load(tmp_path / "model")).system.context
    found = probe(context.modern if kind == "modern text" else context.targets)
    once = {pair for sentence in SENTENCES for pair in itertools.pairwise(sentence)}
    assert set(itertools.pairwise(WORDS[:3])) <= found and len(found & once) <= 1  # by chance


def test_a_word_that_unlabelled_text_has_once_is_not_stored(model, tmp_path):
    text = " ".join(WORDS[:50] + WORDS[:5])
    histnorm.train(base=model, unlabelled=text).save(tmp_path / "model")
    stored = zipfile.ZipFile(tmp_path / "model").read("model.json").decode()
    assert [word for word in WORDS[:50] if word in stored] == WORDS[:5]
