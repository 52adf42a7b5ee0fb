"""Word documents. Each change is a tracked change, so that the editor can accept or reject it."""

import io
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import count
from xml.sax.saxutils import escape

from histnorm.data.archives import open_archive, read_member, replace_members, report_damage
from histnorm.errors import HistnormError
from histnorm.files import InputFile
from histnorm.formats.base import Format, FormatOptions
from histnorm.formats.docx_text import DocxText
from histnorm.formats.markup import Markup, Node
from histnorm.formats.passages import Decided, Passage, keep_broken_words_together
from histnorm.formats.pieces import TextEdit
from histnorm.formats.rewriting import edits_in
from histnorm.formats.superscripts import insert_carets

KIND = "a Word document"
PARTS = ("document", "footnotes", "endnotes", "header", "footer")
PART = re.compile(rf"word/({'|'.join(PARTS)})\d*\.xml")
ID = re.compile(r':id="(\d{1,9})"')
STYLES = "word/styles.xml"
MAX_TEXT_BYTES = 200 << 20  # of XML; a thousand pages have about 20 MB
Change = tuple[TextEdit, str]  # with its author


class Docx(Format):
    """A passage is a paragraph. A segment's place is its part's name and its `w:t`."""

    name = "docx"
    suffixes = (".docx",)
    zipped = "word/"

    def __init__(self, source: InputFile, options: FormatOptions) -> None:
        super().__init__(source, options)
        with report_damage(source.name, KIND):
            self.archive = open_archive(source)
            found = filter(None, map(PART.fullmatch, self.archive.namelist()))
            names = [part[0] for part in sorted(found, key=lambda part: PARTS.index(part[1]))]
            if not names:
                raise HistnormError(f"{source.name}: damaged, or not {KIND}")
            if STYLES in self.archive.namelist():
                names.append(STYLES)
            if sum(self.archive.getinfo(name).file_size for name in names) > MAX_TEXT_BYTES:
                raise HistnormError(
                    f"{source.name}: too large: its text is past the limit of "
                    f"{MAX_TEXT_BYTES >> 20} MB of XML; divide the document"
                )
            contents = {name: io.BytesIO(read_member(self.archive, name)) for name in names}
        self.parts = {
            name: Markup(InputFile(content, name=f"{source.name}: {name}"))
            for name, content in contents.items()
        }
        styles = self.parts.pop(STYLES, None)
        self.text = DocxText(self.parts, styles.tree() if styles else None)

    def passages(self) -> Iterator[Passage]:
        return self.make_passages(keep_broken_words_together(insert_carets(self.text.segments())))

    def share_read(self) -> float:
        return self.text.share_read

    def write(self, decided: Iterable[Decided]) -> Iterator[bytes]:
        changes: dict[str, dict[Node, list[Change]]] = defaultdict(lambda: defaultdict(list))
        for segment, edit, decision in edits_in(decided):
            name, text = segment.place
            changes[name][text].append((edit, "Editor" if decision.checked else "histnorm"))
        taken = (number for part in self.parts.values() for number in ID.findall(part.text))
        ids = count(max(map(int, taken), default=0) + 1)
        members = {
            name: _revise_part(self.parts[name], texts, ids) for name, texts in changes.items()
        }
        with report_damage(self.source.name, KIND):
            yield from replace_members(self.archive, members)


def _revise_part(
    part: Markup, texts: dict[Node, list[Change]], ids: Iterator[int]
) -> Iterator[bytes]:
    in_order = sorted(texts, key=lambda text: text.opening.start)
    return part.apply_edits(
        edit for text in in_order for edit in _track_changes(part, text, texts[text], ids)
    )


def _track_changes(
    part: Markup, text: Node, changes: list[Change], ids: Iterator[int]
) -> Iterator[TextEdit]:
    """The run is cut at each change, and all its pieces keep its formatting."""
    w = text.prefix  # usually "w:"
    run = text.lineage()[1]
    properties = run.child("rPr")
    formatting = part.get_source(properties) if properties else ""

    def open_run() -> str:
        """A tracked change of the formatting needs an id of its own in each copy."""
        renumbered = re.sub(rf"(?<=\s{w}id=[\"'])-?\d+", lambda _: str(next(ids)), formatting)
        return part.get_source(run.opening) + renumbered

    def write_run(content: str, name: str = "t") -> str:
        element = f'<{w}{name} xml:space="preserve">{escape(content)}</{w}{name}>'
        return f"{open_run()}{element}</{w}r>" if content else ""

    def write_revision(name: str, author: str, content: str) -> str:
        attributes = f'{w}id="{next(ids)}" {w}author="{author}"'
        return f"<{w}{name} {attributes}>{content}</{w}{name}>" if content else ""

    content = [node for node in run.children if node is not properties]
    is_first = text is content[0]
    is_last = text is content[-1]
    after = (run if is_last else text).closing.end
    # The text is taken out, with the run's tags where nothing else needs them, and written anew.
    before = (run if is_first else text).opening.start
    yield TextEdit(before, after, "" if is_first else f"</{w}r>")
    at = 0
    for (start, end, new), author in changes:
        kept = write_run(text.text[at:start])
        deleted = write_revision("del", author, write_run(text.text[start:end], "delText"))
        inserted = write_revision("ins", author, write_run(new))
        yield TextEdit(after, after, kept + deleted + inserted)
        at = end
    yield TextEdit(after, after, write_run(text.text[at:]) + ("" if is_last else open_run()))
