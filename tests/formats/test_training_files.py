"""Training pairs from each kind of file."""

import pandas as pd
import pytest

from histnorm import HistnormError
from tests.helpers.documents import MENOTA, UND, choice, cora, pairs_in, tei, through, workbook

EXPECTED = [("vnd", "und"), ("nan", "null"), ("NA", "Na"), ("gehts", "geht es"), ('"', '"')]
TAGGED = "giue\tVB\nvnto\tIN\nthe\tDT\nkinge\tNN\n"


@pytest.mark.parametrize(
    "content",
    [
        'vnd\tund\nnan\tnull\nNA\tNa\ngehts\tgeht es\n"\t"\n',
        "\ufeffOriginal;Normalized\r\nvnd;und\r\n;\r\n"
        'nan;null\r\nNA ; Na\r\ngehts;geht es\r\n"""";""""\r\n',
        'My words\n\nvnd,und\nnan,null\nNA,Na\n"gehts","geht es"\n","\n',
        "List,,,\nid,Modern form,note,Historical\n"
        '1,und,"a,\nb",vnd\n2,null,,nan\n3,Na,,NA\n4,geht es,,gehts\n5,"""",,""""',
        '1\tvnd\tund\t\r2\tnan\tnull\tcheck\r3\tNA\tNa\t\r4\tgehts\tgeht es\t\r5\t"\t"\t\r',
        workbook(
            [["My words"], [], ["source", "target", "count"], *([*pair, 3] for pair in EXPECTED)]
        ),
    ],
    ids=range(6),
)
def test_pairs_as_people_save_them(tmp_path, content):
    assert pairs_in(tmp_path, "pairs.csv", content) == EXPECTED


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            "a\tb\nſüß\tsüß\n".replace("ſ", "s").encode("cp1252"),
            "p.tsv:2: not utf-8 text; .* encoding option",
        ),
        ("a\tb\n".encode("utf-16-le"), "p.tsv:1: not utf-8 text"),
        ("a\tb\nc\td\te\nf\tg\n", "p.tsv:2: expected 2 columns, found 3"),
        ("a\tb\tc\nd\te\tf\n", "p.tsv:1: 3 columns hold words"),
        ("vnd\nvns\n", "p.tsv:1: expected an original and a normalized word"),
        (b"PK\x03\x04broken", "not an xlsx workbook"),
        ("a " * 2000 + "\t" + "a " * 2000, "p.tsv:1: more than 1000 words"),
    ],
    ids=range(7),
)
def test_unclear_pairs_are_refused(tmp_path, content, message):
    with pytest.raises(HistnormError, match=message):
        pairs_in(tmp_path, "p.tsv", content)


def test_options_settle_what_is_unclear(tmp_path):
    assert pairs_in(tmp_path, "p.tsv", "süß\tsüss".encode("cp1252"), encoding="cp1252") == [
        ("süß", "süss")
    ]
    assert pairs_in(tmp_path, "p.tsv", "a\tb\tc\n", columns=["3", "1"]) == [("c", "a")]
    assert pairs_in(tmp_path, "p.tsv", "x\ty\na\tb\n", columns=["Y", "x"]) == [("b", "a")]


def test_pairs_from_tei_and_conllu(tmp_path):
    body = (
        f'der {choice("vnd", "und")} <w reg="bei">bey</w><pc>,</pc><w norm="tun">th<hi>un</hi></w>'
    )
    assert pairs_in(tmp_path, "a.xml", tei(body)) == [
        ("der", "der"),
        ("vnd", "und"),
        ("bey", "bei"),
        ("thun", "tun"),
    ]
    rows = "1\tvnd" + "\t_" * 7 + "\tA=b|Norm=und\n2\tder" + "\t_" * 8 + "\n"
    assert pairs_in(tmp_path, "a.conllu", rows, key="Norm") == [("vnd", "und"), ("der", "der")]
    with pytest.raises(HistnormError, match="no word has a normalization"):
        pairs_in(tmp_path, "a.conllu", rows)


def test_pairs_from_cora_leave_out_what_is_not_annotated(tmp_path, caplog):
    split = '<mod utf="ſol"><norm tag="sollst"/></mod><mod utf="tu"><norm tag="du"/></mod>'
    document = cora(split, '<mod utf="vnd"/>', '<tok_anno utf="jn"><norm tag="ihn"/></tok_anno>')
    assert pairs_in(tmp_path, "a.xml", document) == [("ſol", "sollst"), ("tu", "du"), ("jn", "ihn")]
    assert "left out 1 pairs: no norm" in caplog.text


@pytest.mark.parametrize(("to", "name"), [("jsonl", "a.jsonl"), ("vertical", "a.vrt")])
def test_pairs_from_tokens(german, tmp_path, to, name):
    output = through(german, "a.txt", "Vnd & gehts", to=to)
    assert pairs_in(tmp_path, name, output) == [("Vnd", "Und"), ("&", "und"), ("gehts", "geht es")]


def test_training_from_a_choice_around_a_line(tmp_path):
    line = choice("ie uous ayme, bien. l'ame", "je vous aime, bien! l'âme")
    source = "<sourceDoc><surface><line>ie uous</line></surface></sourceDoc><text>"
    pairs = pairs_in(tmp_path, "a.xml", tei(line).replace("<text>", source))
    words = [pair for pair in pairs if pair.source[0].isalpha()]
    assert words == [
        *(("ie", "je"), ("uous", "vous"), ("ayme", "aime")),
        *(("bien", "bien"), ("l'ame", "l'âme")),
    ]


def test_training_from_menota_and_teitok(tmp_path):
    words = f'<w {MENOTA}><me:dipl>oc</me:dipl><me:norm>og</me:norm></w> <tok nform="a">b</tok>'
    assert pairs_in(tmp_path, "a.xml", tei(words)) == [("oc", "og"), ("b", "a")]


def test_a_dataset_may_be_tei(workspace):
    workspace.write("a.xml", tei(f"{UND} das"))
    workspace.add_dataset(mine={"language": "xa", "train": "a.xml", "dev": "a.xml"})
    plan = workspace.execute("comparison", "datasets=mine", "systems=lookup", "sizes=all")
    (predictions,) = plan.results.glob("runs/*/*/predictions/*.parquet")
    assert {"vnd", "und", "das"} <= {*pd.read_parquet(predictions).astype(str).to_numpy().flat}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.vrt", f"<s>\n{TAGGED}</s>\n"),
        ("a.tsv", TAGGED),
        ("a.csv", "verb,giue\nnoun,kinge\nverb,haue\nnoun,booke\n"),
        ("a.tsv", "giue\tvvi\n,\t,\nhaue\tvvi\nshee\tpns\nhee\tpns\n"),
        ("a.tsv", "word\tlemma\ngiues\tgive\nkinges\tking\n"),
        ("a.tsv", f"token\tPOS\n{TAGGED}"),
    ],
)
def test_annotations_are_not_learned_as_normalizations(tmp_path, name, content):
    with pytest.raises(HistnormError, match=rf"{name}:\d: .*spellings.* columns option"):
        pairs_in(tmp_path, name, content)
    assert pairs_in(tmp_path, name, content, columns=[1, 2])


@pytest.mark.parametrize(
    "content",
    [
        "слово\tslovo\nбогъ\tbog\nдень\tden\n",
        "&\tand\n⁊\tand\nye\tthe\nyt\tthat\nwch\twhich\n",
        "vnd\tUND\nthun\tTUN\nbey\tBEI\n",
        f"original\tnormalized\n{TAGGED}",
    ],
)
def test_spellings_that_look_different_are_still_spellings(tmp_path, content):
    assert len(pairs_in(tmp_path, "a.tsv", content)) >= 3
