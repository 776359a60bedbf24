"""Markdown as document nodes."""

import re
import unicodedata
from collections.abc import Callable, Iterable

from markdown_it.tree import SyntaxTreeNode

from a4kit.markdown import parse
from a4kit.report.maths import formula
from a4kit.report.nodes import Node, as_typed, element, printable

_WRAPPERS = {"em": "emphasis", "strong": "strong", "s": "struck", "blockquote": "quote"}
_HTML_WRAPPERS = {
    "b": "strong",
    "strong": "strong",
    "i": "emphasis",
    "em": "emphasis",
    "u": "underlined",
    "sub": "subscript",
    "sup": "superscript",
}
_IMG = re.compile(r"""<img\s(?:[^<>]*\s)?src\s*=\s*["']?((?<=")[^"]*|(?<=')[^']*|[^\s>]+)""", re.I)


class Markdown:
    """Converts one cell. `image(link, alt)` draws an image; `untypeset` lists failed formulas."""

    def __init__(self, image: Callable[[str, str], Node]) -> None:
        self.image = image
        self.untypeset: list[str] = []

    def convert(self, text: str) -> Node | None:
        """None if the text is nested too deeply."""
        tokens = parse(printable(text))
        return None if tokens is None else self._all(SyntaxTreeNode(tokens).children)

    def _all(self, nodes: Iterable[SyntaxTreeNode]) -> list[Node]:
        drawn: list[Node] = []
        opened: dict[str, int] = {}  # where each simple HTML tag that is still open stands
        for node in nodes:
            tag = node.content.strip("<>").lower() if node.type == "html_inline" else ""
            if tag.startswith("/") and tag[1:] in opened:
                start = opened[tag[1:]]
                drawn[start:] = [element(_HTML_WRAPPERS[tag[1:]], drawn[start + 1 :])]
                opened = {name: index for name, index in opened.items() if index < start}
                continue
            if tag in _HTML_WRAPPERS:
                opened[tag] = len(drawn)
            drawn.append(self._one(node))
        return drawn

    def _one(self, node: SyntaxTreeNode) -> Node:
        match node.type:
            case "text":
                return node.content
            case "formula":
                if drawn := formula(node.content, block=node.block):
                    return drawn
                self.untypeset.append(node.markup)
                return as_typed(node.markup, block=node.block)
            case "softbreak":
                return " "
            case "hardbreak":
                return element("line break")
            case "hr":
                return element("rule")
            case "code_inline":
                return as_typed(node.content)
            case "fence" | "code_block":
                language = node.info.split()[0] if node.info.strip() else None
                return as_typed(node.content.rstrip("\n"), block=True, language=language)
            case "image":
                return self.image(str(node.attrs["src"]), node.content)
            case "html_inline":
                return self._html(node.content)
            case "bullet_list":
                return element("bullets", *map(self._one, node.children))
            case "ordered_list":
                start = int(node.attrs.get("start", 1))
                return element("numbers", *map(self._one, node.children), start=start)
            case "table":
                rows = [row.children for section in node.children for row in section.children]
                styles = [str(cell.attrs.get("style", "left")) for cell in rows[0]]
                aligns = [style.removeprefix("text-align:") for style in styles]
                return element("table", *(self._one(c) for row in rows for c in row), aligns=aligns)

        body = self._all(node.children)
        match node.type:
            case "paragraph":
                text = "".join(each.content for each in node.walk() if each.type == "text")
                return element("paragraph", body, rtl=_reads_right_to_left(text))
            case "heading":
                return element("subheading", body)
            case "link" if re.match("https?://.", url := str(node.attrs["href"])):
                return element("link", body, url=url)
        return element(_WRAPPERS[node.type], body) if node.type in _WRAPPERS else body

    def _html(self, tag: str) -> Node:
        """Line breaks and images work as in the notebook. Any other tag is shown as typed."""
        if re.fullmatch(r"<br\s*/?>", tag, re.IGNORECASE):
            return element("line break")
        image = _IMG.match(tag)
        return self.image(image[1], "") if image else tag


def _reads_right_to_left(text: str) -> bool:
    directions = (unicodedata.bidirectional(character) for character in text)
    return next((d for d in directions if d in ("L", "R", "AL")), "L") != "L"
