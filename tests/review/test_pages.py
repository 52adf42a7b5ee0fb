"""The text in pages, as the source has them."""

from itertools import pairwise

import pytest

from histnorm.errors import HistnormError
from histnorm.review import pages
from histnorm.review.pagination import LONGEST_PAGE
from histnorm.review.views import describe_in_context
from tests.helpers.documents import tei
from tests.helpers.reviewing import TEXT

SENTENCE = "der weg iſt in der haus. "


def all_pages(session):
    found = [pages.typeset_page(session, 0)]
    while found[-1]["next"] is not None:
        found.append(pages.typeset_page(session, found[-1]["next"]))
    return found


def parts_of(holders):
    for holder in holders:
        for part in (part for line in holder["lines"] for part in line):
            is_note = isinstance(part, dict) and "lines" in part
            yield from ["{", *parts_of([part]), "}"] if is_note else [part]


def shown(page):
    parts = parts_of(page["blocks"])
    return "".join(part if isinstance(part, str) else part["original"] for part in parts)


def words(page):
    return [part["first"] for part in parts_of(page["blocks"]) if isinstance(part, dict)]


def test_screens_are_short_and_make_up_a_text_without_pages(editor):
    text = f"„{TEXT}“ (ein) wor-\nt.\n\n" * 60
    found = all_pages(editor(text).session)
    assert len(found) == found[0]["pages"] > 3
    assert max(len(words(page)) for page in found) <= LONGEST_PAGE
    assert "".join("".join(map(shown, found)).split()) == "".join(text.replace("-\n", "").split())


def test_a_hyphen_between_two_words_is_shown_at_the_end_of_a_line(editor):
    anna = editor({"a.xml": tei("der Wein-<lb/>und Bier-<lb/>Keller iſt ge-<lb/>nug frey")})
    (page,) = all_pages(anna.session)
    assert shown(page).split() == "der Wein- und Bier- Keller iſt genug frey".split()
    context = describe_in_context(anna.session, anna.span("frey"))
    assert context["left"] == "der Wein- und Bier- Keller iſt genug "


def test_each_word_is_on_one_page_and_a_note_is_on_that_of_its_anchor(editor):
    body = (
        f'<pb n="1"/><fw>Titel</fw>vnd<note>bey vns</note>, {SENTENCE * 100}an<lb break="no"/>'
        f'<pb n="2"/>fang <note>{SENTENCE * 40}</note> zwey<pb n="3"/><pb n="4"/>muth'
    )
    session = editor({"a.xml": tei(body), "b.xml": tei('<pb n="2"/>frey')}).session
    found = all_pages(session)
    assert sorted(word for page in found for word in words(page)) == list(range(len(session.text)))
    for page in found:
        assert {pages.typeset_page(session, word)["number"] for word in words(page)[::25]} == {
            page["number"]
        }
    for page, following in pairwise(found):
        assert following["last_before"] == words(page)[-1]
    assert [(page["label"], page["part"]) for page in found[:3]] == [("1", 1), ("1", 2), ("1", 3)]
    assert "vnd{bey vns}, der" in shown(found[0])
    assert shown(found[2]).strip().endswith("anfang")

    last = len(session.text) - 1
    assert pages.name_place(session.text, last) == "b.xml, p. 2"
    assert pages.find_page(session.text, "2", last) == last
    assert session.text.original(pages.find_page(session.text, " 4", last)) == "muth"
    with pytest.raises(HistnormError, match="no page '7'"):
        pages.find_page(session.text, "7", 0)


def test_a_format_s_own_tokens_are_set_as_running_text(editor):
    body = "<head>§. <w>Vnd</w></head><p><w>der</w>\n<pc>,</pc>\n<w>weg</w>\n<pc>.</pc></p>"
    (page,) = all_pages(editor(tei("").replace("<p></p>", body), "a.xml").session)
    assert page["headings"] == [{"original": "§. Vnd", "normalized": "§. Und"}]
    assert shown(page).strip().endswith("der, weg.")
    assert len(page["blocks"][1]["lines"]) == 1
