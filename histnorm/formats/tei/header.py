"""What a TEI header says about reading the text."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from histnorm.formats.markup import Event, Node, build_tree


@dataclass
class Header:
    """`renditions` and `glyphs` are by the pointers that the text uses, such as "#sup"."""

    title: str = ""
    language: str = ""
    renditions: dict[str, str] = field(default_factory=dict)
    glyphs: dict[str, str] = field(default_factory=dict)

    def read(self, events: Iterable[Event]) -> None:
        """Of a corpus, the first title and language count."""
        header = build_tree(events)
        for node in header.below("title", "language", "rendition", "char", "glyph"):
            pointer = f"#{node.get('xml:id')}"
            if node.name == "title":
                self.title = self.title or " ".join(node.text.split())
            elif node.name == "language":
                self.language = self.language or node.get("ident")
            elif node.name == "rendition":
                self.renditions[pointer] = node.text
            else:
                self.glyphs[pointer] = _read_letters(node)


def _read_letters(glyph: Node) -> str:
    mappings = (node for node in glyph.all("mapping") if node.get("type").upper() != "PUA")
    texts = (mapping.text.strip() for mapping in mappings)
    return next((text for text in texts if text and not text.startswith("U+")), "")
