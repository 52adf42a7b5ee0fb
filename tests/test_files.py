"""Reading text, and writing files whole."""

import io

import pytest

from histnorm import HistnormError
from histnorm.files import InputFile, write_atomically


def test_an_interrupted_write_leaves_the_old_file(tmp_path):
    (tmp_path / "out").write_text("old")
    with pytest.raises(KeyboardInterrupt), write_atomically(tmp_path / "out") as scratch:
        scratch.write_text("half")
        raise KeyboardInterrupt
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("written", "stated", "read"),
    [("utf-8-sig", "cp1252", "utf-8"), ("utf-16", "", "utf-16-le"), ("cp1252", "cp1252", "cp1252")],
)
def test_a_byte_order_mark_goes_before_the_stated_encoding(written, stated, read):
    file = InputFile(io.BytesIO("süß\r\nvnd\rthun".encode(written)), stated)
    assert list(file.lines()) == ["süß\r\n", "vnd\r", "thun"]
    assert file.find_codec().name == read


def test_bytes_that_are_no_text_are_named_by_their_line():
    file = InputFile(io.BytesIO(b"vnd\n" * 100_000 + b"s\xfc\xdf"), name="a.txt")
    with pytest.raises(HistnormError, match=r"a\.txt:100001: not utf-8 text"):
        list(file.chunks())
