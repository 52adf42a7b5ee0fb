"""What holds in every format, for documents made of random paragraphs."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import histnorm
from histnorm.formats.base import FormatOptions
from histnorm.formats.opening import open_document
from histnorm.normalizer.deciding import Policy
from histnorm.normalizer.model import decide
from histnorm.registry import FORMATS
from tests.helpers import documents as d
from tests.helpers.format_kinds import KINDS
from tests.helpers.support import PAIRS

WORDS = "vnd Vnd ſeyn vn- ter Theil, gehts der zurecht wieß Dr. XV. & l'ame vn(d) 12 iſt. ſchoͤn"
LINES = st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=5).map(" ".join)
# A paragraph that ends in a hyphen would go on in the next.
PARAGRAPHS = st.lists(LINES, min_size=1, max_size=3).map(lambda lines: [*lines, *["der"] * 4])
DOCUMENTS = st.lists(PARAGRAPHS, min_size=2, max_size=3)


for_every_kind = pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)


@pytest.fixture(scope="module")
def identity():
    return histnorm.train(PAIRS, system="identity", estimate=False)


def opened(content):
    return d.members(content) if content.startswith(b"PK") else content


def content_of(kind, paragraphs):
    return d.source(kind.name, kind.build(paragraphs)).read()


def decisions(model, kind, paragraphs):
    source = d.source(kind.name, kind.build(paragraphs))
    passages = open_document(source, FormatOptions(), kind.format).passages()
    return [decision[2:6] for _, found in decide(model, passages, Policy()) for decision in found]


def test_every_format_is_tried():
    assert {*FORMATS.built_in} <= {*KINDS}


@for_every_kind
@settings(max_examples=10)
@given(DOCUMENTS)
def test_without_the_additions_it_is_the_input(model, kind, paragraphs):
    content = content_of(kind, [["vnd", *lines] for lines in paragraphs])
    output = d.through(model, kind.name, content, kind.format)
    assert kind.without_additions(output) == kind.without_additions(content)
    assert opened(output) != opened(content)


@for_every_kind
@settings(max_examples=10)
@given(DOCUMENTS)
def test_an_identity_model_changes_nothing(identity, kind, paragraphs):
    assert all(old == new for old, new, *_ in decisions(identity, kind, paragraphs))
    if not kind.adds_to_every_row:
        content = content_of(kind, paragraphs)
        assert opened(d.through(identity, kind.name, content)) == opened(content)


@pytest.mark.parametrize("name", [name for name in KINDS if name != "cora"])  # it has no paragraphs
@settings(max_examples=10)
@given(DOCUMENTS)
def test_cutting_at_a_paragraph_changes_no_decision(model, name, paragraphs):
    kind = KINDS[name]
    parts = decisions(model, kind, paragraphs[:1]) + decisions(model, kind, paragraphs[1:])
    assert parts and parts == decisions(model, kind, paragraphs)
