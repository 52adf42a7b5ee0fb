"""Reading and writing Word documents."""

import re

from lxml import etree

from tests.helpers import documents as d
from tests.helpers.documents import docx, members, run, through


def revisions(output, part="document"):
    tree = etree.fromstring(members(output)[f"word/{part}.xml"])
    return [(node.tag[-3:], "".join(node.itertext())) for node in tree.iter("{*}del", "{*}ins")]


def test_word_gets_tracked_changes_in_the_runs_own_formatting(german):
    body = f'<w:p><w:bookmarkStart w:id="7"/>{run("das vnd der Th", "<w:i/>")}{run("eil")}</w:p>'
    output = through(german, "stdin", docx(body, footnotes=f"<w:p>{run('thun')}</w:p>"))
    assert revisions(output) == [("del", "vnd"), ("ins", "und"), ("del", "Th"), ("ins", "T")]
    assert revisions(output, "footnotes") == [("del", "thun"), ("ins", "tun")]
    tree = etree.fromstring(members(output)["word/document.xml"])
    assert [bool(r.findall(".//{*}i")) for r in tree.iter("{*}r")] == [True] * 6 + [False]
    assert tree.xpath("//@*[local-name()='id']") == ["7", "8", "9", "10", "11"]
    assert members(output)["word/media/image1.png"] == b"\x89vnd"
    assert members(through(german, "a.docx", output)) == members(output)


def test_word_reads_what_a_reader_sees(german):
    paragraphs = [
        "<w:r><w:t>vnd</w:t><w:tab/><w:t>vn</w:t><w:softHyphen/><w:t>ter</w:t></w:r>",
        f"<w:hyperlink>{run('thun vn-')}</w:hyperlink>",
        run("ter ") + run("vnd ", '<w:lang w:val="la-Latn"/>') + run("vnd", '<w:lang w:val="en"/>'),
        "<w:del><w:r><w:delText>vnd</w:delText></w:r></w:del><w:r><w:instrText>vnd</w:instrText></w:r>",
    ]
    document = docx("".join(f"<w:p>{paragraph}</w:p>" for paragraph in paragraphs))
    assert through(german, "a.docx", document, to="text") == b"und unter\n\ntun unter vnd und\n"
    assert revisions(through(german, "a.docx", document))[2:4] == [("del", "vn"), ("ins", "un")]


def test_each_copy_of_a_tracked_format_has_its_own_id(german):
    change = '<w:rPrChange w:id="3"><w:rPr/></w:rPrChange>'
    output = through(german, "a.docx", d.docx(f"<w:p>{d.run('das vnd der', change)}</w:p>"))
    ids = re.findall(rb'w:id="(\d+)"', d.members(output)["word/document.xml"])
    assert len(ids) == len(set(ids)) == 6
