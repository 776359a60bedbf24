"""The tree of a Markdown text, or of an output's HTML, as document nodes."""

import re
import unicodedata
from collections.abc import Callable

from lxml.html import HtmlElement

from a4kit.report.maths import formula
from a4kit.report.nodes import Node, as_typed, element
from a4kit.report.tables import table

INTERACTIVE = "an interactive or embedded part cannot go on paper; paste a picture of it"
_WRAPPERS = {
    "em": "emphasis",
    "strong": "strong",
    "s": "struck",
    "u": "underlined",
    "sub": "subscript",
    "sup": "superscript",
    "blockquote": "quote",
    "li": "bullets",  # one outside a list
    **{f"h{level}": "subheading" for level in range(1, 7)},
}


class Prose:
    """`image(link, alt)` draws an image. What cannot be drawn is added to `flaws`."""

    def __init__(self, image: Callable[[str, str], Node], flaws: list[str]) -> None:
        self.image, self.flaws = image, flaws

    def content(self, tree: HtmlElement) -> Node:
        drawn = _words(tree.text)
        for child in tree:
            drawn += [self._one(child), *_words(child.tail)]
        body = drawn[0] if len(drawn) == 1 else drawn
        if (colour := tree.get("color")) or tree.get("background"):
            return element("coloured", body, colour=colour, background=tree.get("background"))
        return body

    def _one(self, tree: HtmlElement) -> Node:
        match tree.tag:
            case "math":
                return formula(tree)
            case "code" | "pre" if not tree.xpath(".//table | .//img"):
                if typed := tree.get("typed"):
                    self.flaws.append(f"this formula is shown as typed: {typed}")
                for line_break in tree.iter("br"):
                    line_break.text = "\n"
                language = "".join(tree.xpath("code/@class")).removeprefix("language-") or None
                code = tree.text_content().rstrip("\n")
                return as_typed(code, block=tree.tag == "pre", language=language)
            case "br":
                return element("line break")
            case "hr":
                return element("rule")
            case "img":
                return self.image(tree.get("src", ""), tree.get("alt", ""))
            case "object":
                self.flaws.append(INTERACTIVE)
                return [element("remark", "[embedded part]"), self.content(tree)]
            case "table":
                return table(tree, self.content, self.flaws)
            case "ul" | "ol" if _has_only_items(tree):
                items = map(self.content, tree)
                if tree.tag == "ul":
                    return element("bullets", *items)
                start = re.fullmatch(r"[0-9]{1,9}", tree.get("start", ""))
                return element("numbers", *items, start=int(start[0]) if start else 1)

        body = self.content(tree)
        match tree.tag:
            case "p" | "caption" | "tr" | "td" | "th":
                rtl = _reads_right_to_left(tree.text_content())
                return element("paragraph", body, rtl=rtl, side=tree.get("align"))
            case "a" if re.match("https?://.{1,2000}$", url := tree.get("href", "")):
                return element("link", body, url=url)
        return element(_WRAPPERS[tree.tag], body) if tree.tag in _WRAPPERS else body


def _words(text: str | None) -> list[Node]:
    """Typst drops a space at the edge of a block only if it is an element of its own."""
    pieces = re.split(r"(^ | $)", re.sub(r"[ \t\n]+", " ", text or ""))
    return [element("gap") if piece == " " else piece for piece in pieces if piece]


def _has_only_items(tree: HtmlElement) -> bool:
    return not tree.xpath("*[not(self::li)] | text()[normalize-space()]")


def _reads_right_to_left(text: str) -> bool:
    directions = (unicodedata.bidirectional(character) for character in text)
    return next((d for d in directions if d in ("L", "R", "AL")), "L") != "L"
