"""Word lists, CoNLL-U, CorA-XML, JSON Lines and the vertical format."""

import json
import re

import conllu
import pytest
from hypothesis import given
from hypothesis import strategies as st

from histnorm import HistnormError
from tests.helpers.documents import cora, through


def test_words_line_for_line(model):
    assert (
        through(model, "-", "Vnd\tgold\r\n\r\n,\r\ngehts", "words")
        == b"Vnd\tUnd\n\n,\t,\ngehts\tgeht es\n"
    )
    cells = through(model, "-", "vnd\n", "words", alternatives=2).decode().rstrip("\n").split("\t")
    assert len(cells) == 7 and float(cells[2]) > float(cells[4])


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["Vnd", "gehts", "der", "_", "vn|d", "#"]),
            st.sampled_from(["_", "SpaceAfter=No"]),
        ),
        min_size=1,
    ),
    st.sampled_from(["\n", "\r\n"]),
)
def test_conllu_without_the_additions_is_the_input(model, rows, ending):
    lines = [
        "# text = vnd",
        *(f"{n}\t{form}" + "\t_" * 7 + f"\t{misc}" for n, (form, misc) in enumerate(rows, 1)),
    ]
    source = ending.join([*lines, "", ""])
    output = through(model, "a.conllu", source).decode()
    assert (
        re.sub(r"\tModernForm=[^\r\n|]*", "\t_", re.sub(r"\|ModernForm=[^\r\n|]*", "", output))
        == source
    )
    for token in conllu.parse(output)[0].filter(form="Vnd"):
        assert token["misc"]["ModernForm"] == "Und"


def test_cora_gets_a_norm_where_there_is_none(german):
    mods = ['<mod utf="thun" ascii="x"/>', '<mod utf="vnd"><norm tag="sowie"/></mod>']
    mods += ['<mod utf="/"/><mod utf="" trans="(.)"/>', '<mod utf="vnd"/>']
    output = through(german, "a.xml", cora(*mods, shifts='<lat range="t3..t4"/>')).decode()
    mods[0] = '<mod utf="thun" ascii="x"><norm tag="tun"/></mod>'
    assert output == cora(*mods, shifts='<lat range="t3..t4"/>')


def test_json_lines_get_a_field_and_keep_the_rest(german, caplog):
    lines = (
        '{"vnd":1.50, "text": "vnd\\n\\u017feyn \\ud800" }\r\n\n{"text": null}\n{"text": ["Vnd"]}'
    )
    assert through(german, "stdin", lines).decode() == lines.replace(
        '800" }', '800", "normalized": "und\\nsein \\ud800" }'
    ).replace("]}", '], "normalized": ["Und"]}')
    assert "stdin:3: left as they are" in caplog.text


def test_the_field_is_chosen_or_clear(german):
    nested = json.dumps({"id": "vnd", "page": {"content": "thun"}})
    assert json.loads(through(german, "a.jsonl", nested))["normalized"] == "tun"
    line = json.dumps({"title": "Theil", "body": "vnd", "page": {"words": "thun"}})
    for field, expected in {"title": "Teil", "page.words": "tun"}.items():
        assert json.loads(through(german, "a.jsonl", line, column=field))["normalized"] == expected
    with pytest.raises(HistnormError, match=r"a.jsonl:1: which field.*--field from title, body"):
        through(german, "a.jsonl", line)
    with pytest.raises(HistnormError, match="no field 'txt'"):
        through(german, "a.jsonl", line, column="txt")
    with pytest.raises(HistnormError, match=r"a.jsonl:2: not a JSON object"):
        through(german, "a.jsonl", '{"text": "vnd"}\n{"text": \n')


def test_vertical_gets_a_column(german):
    lines = ['<text id="vnd">', "<s>", "Vnd\tKON", "&amp;\tKON", "<g/>", "<", '<q lang="Latin">']
    lines += ["vnd\tFM", "</q>", "thun\tV", "</s>", "</text>", ""]
    expected = dict(zip((2, 3, 5, 7, 9), ("Und", "und", "\t&lt;", "vnd", "tun"), strict=True))
    assert through(german, "stdin", "\r\n".join(lines)).decode().split("\r\n") == [
        f"{line}\t{expected[n]}" if n in expected else line for n, line in enumerate(lines)
    ]
