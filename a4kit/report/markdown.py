"""Markdown, as Jupyter shows it, as document nodes."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from uuid import uuid4

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from a4kit.report.maths import MAX_LENGTH, formula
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
_PARSER = MarkdownIt("commonmark", {"maxNesting": 1000})  # past its limit, it drops the text
_PARSER.enable(["table", "strikethrough"]).disable("html_block")

# Like Jupyter, take formulas out first and leave a ticket, since their *, | and - are no Markdown.
_STAMP = uuid4().hex  # nothing that a student types looks like a ticket
_TICKET = re.compile(rf"@{_STAMP}(\d+)@")
_LATEX = rf"(?:\\.|(?!\n[ \t]*\n)[^\\]){{1,{MAX_LENGTH}}}?"  # ends with its paragraph at the latest
_FORMULA = re.compile(
    rf"""
    (?P<code> ^[ ]*(?P<fence>```|~~~)[^`\n]*\n.*?(?:^[ ]*(?P=fence)|\Z)
            | (?<!`)(?P<ticks>`++)[^\n]*?(?<!`)(?P=ticks)(?!`) )
    | \$\$ (?P<display>{_LATEX}) \$\$   | \\\\\[ (?P<display2>{_LATEX}) \\\\\]
    | \$ (?P<inline>{_LATEX}) \$        | \\\\\( (?P<inline2>{_LATEX}) \\\\\)
    | (?P<display3> \\begin\{{(?P<name>[a-zA-Z]+\*?)\}} {_LATEX} \\end\{{(?P=name)\}} )
    | (?P<escape> \\[$`\\] )
    """,
    re.VERBOSE | re.MULTILINE | re.DOTALL,
)


class Markdown:
    """Converts one cell. `image(link, alt)` draws an image; `untypeset` lists failed formulas."""

    def __init__(self, image: Callable[[str, str], Node]) -> None:
        self.image = image
        self.untypeset: list[str] = []
        self._taken: list[re.Match[str]] = []

    def convert(self, text: str) -> Node:
        tokens = _PARSER.parse(_FORMULA.sub(self._take_out, printable(text)))
        return self._all(SyntaxTreeNode(tokens).children)

    def _take_out(self, match: re.Match[str]) -> str:
        if match.lastgroup in ("code", "escape"):
            return match[0]
        self._taken.append(match)
        return f"@{_STAMP}{len(self._taken) - 1}@"

    def _put_back(self, text: object) -> str:
        return _TICKET.sub(lambda ticket: self._taken[int(ticket[1])][0], str(text))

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
                pieces = _TICKET.split(node.content)  # text, a ticket's number, text, ...
                return [self._maths(piece) if i % 2 else piece for i, piece in enumerate(pieces)]
            case "softbreak":
                return " "
            case "hardbreak":
                return element("line break")
            case "hr":
                return element("rule")
            case "code_inline":
                return as_typed(self._put_back(node.content))
            case "fence" | "code_block":
                language = node.info.split()[0] if node.info.strip() else None
                code = self._put_back(node.content).rstrip("\n")
                return as_typed(code, block=True, language=language)
            case "image":
                return self.image(self._put_back(node.attrs["src"]), self._put_back(node.content))
            case "html_inline":
                return self._html(self._put_back(node.content))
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
                text = _TICKET.sub("", node.children[0].content)
                return element("paragraph", body, rtl=_reads_right_to_left(text))
            case "heading":
                return element("subheading", body)
            case "link" if re.match("https?://.", url := self._put_back(node.attrs["href"])):
                return element("link", body, url=url)
        return element(_WRAPPERS[node.type], body) if node.type in _WRAPPERS else body

    def _maths(self, number: str) -> Node:
        match = self._taken[int(number)]
        kind = str(match.lastgroup)
        block = kind.startswith("display")
        if drawn := formula(match[kind], block=block):
            return drawn
        self.untypeset.append(match[0])
        return as_typed(match[0], block=block)

    def _html(self, tag: str) -> Node:
        """Line breaks and images work as in the notebook. Any other tag is shown as typed."""
        if re.fullmatch(r"<br\s*/?>", tag, re.IGNORECASE):
            return element("line break")
        image = _IMG.match(tag)
        return self.image(image[1], "") if image else tag


def _reads_right_to_left(text: str) -> bool:
    directions = (unicodedata.bidirectional(character) for character in text)
    return next((d for d in directions if d in ("L", "R", "AL")), "L") != "L"
