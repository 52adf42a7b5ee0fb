import pytest

from tests.helpers.documents import choice, pairs_in, tei, through

UND, TUN = choice("vnd", "und"), choice("thun", "tun")


@pytest.mark.parametrize(
    "word",
    [
        "vn<del>n</del>ter",
        "v<subst><del>e</del><add>n</add></subst>ter",
        "vn<surplus>n</surplus>ter",
        'vn<metamark>^</metamark>t<handShift new="#b"/>er',
        'vn<pc force="weak">-</pc><lb/>ter',
        "v<supplied>n</supplied><unclear>te</unclear>r",
        '<seg rend="decorInit">v</seg>nter',
        "vn<choice><sic>f</sic><corr>t</corr></choice>er",
    ],
)
def test_a_word_runs_through_markup(german, word):
    assert through(german, "a.xml", tei(word)).decode() == tei(choice(word, "unter"))


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (
            "<subst><del>vnd</del><add>thun</add></subst>",
            f"<subst><del>{UND}</del><add>{TUN}</add></subst>",
        ),
        (
            "vn<app><lem>t</lem><rdg>d</rdg></app>er",
            choice("vn", "un") + "<app><lem>t</lem><rdg>d</rdg></app>er",
        ),
        (
            'vn-<fw type="catch">ter</fw><pb/>ter',
            choice("vn", "un") + '-<fw type="catch">ter</fw><pb/>ter',
        ),
        ("vnd<note>thun</note> vnd", f"{UND}<note>{TUN}</note> {UND}"),
        (
            '<w>vn<pc force="weak">=</pc><lb/>ter</w>',
            '<w norm="unter">vn<pc force="weak">=</pc><lb/>ter</w>',
        ),
        (
            '<w part="I">vn</w> <w part="F">ter</w>',
            '<w part="I" norm="un">vn</w> <w part="F" norm="ter">ter</w>',
        ),
        ('<hi xml:lang="de-1901">vnd</hi>', f'<hi xml:lang="de-1901">{UND}</hi>'),
        ('<quote xml:lang="la">vnd <hi>vnd</hi></quote> <foreign>vnd</foreign>', None),
        ("<idno>vnd</idno> <c>vnd</c> <m>vnd</m>", None),
        ("<g>vnd</g>", choice("<g>vnd</g>", "und")),
        ('<egXML xmlns="urn:examples"><l>vnd</l></egXML> <email>vnd</email>', None),
        ('<w orig="jm">vnd</w>', None),
    ],
    ids=range(12),
)
def test_where_additions_go(german, body, expected):
    assert through(german, "a.xml", tei(body)).decode() == tei(expected or body)


def test_additions_can_be_signed(german):
    output = through(german, "a.xml", tei("vnd <w>thun</w>"), resp="#me").decode()
    assert '<reg resp="#me" cert="1.00">und' in output and '"tun" resp="#me" cert="1.00">' in output


def test_a_note_follows_its_paragraph_however_long(german):
    body = "vnd<note>thun</note>" + " das" * 30_000 + " vnd</p><p>iſt"
    assert through(german, "a.xml", tei(body), to="text").endswith(b"das und\n\ntun\n\nist\n")
    assert through(german, "a.xml", tei(body)).count(b"<choice>") == 4


def test_w_with_orig_gives_pairs(tmp_path):
    body = '<w orig="vnd">und</w> <w>das</w>'
    assert pairs_in(tmp_path, "a.xml", tei(body)) == [("vnd", "und"), ("das", "das")]
