"""MathML as document nodes, which `maths.typ` draws and breaks into lines."""

import re
import unicodedata
from itertools import compress, count, takewhile

from lxml.html import HtmlElement

from a4kit.report.nodes import Node, element

_SCRIPTS = {
    "msub": "b",
    "msup": "t",
    "msubsup": "bt",
    "munder": "b",
    "mover": "t",
    "munderover": "bt",
}
# The combining form of each accent that has a spacing form too.
_ACCENTS = dict(
    zip(
        "ˆ˜~¯˙¨ˇ˘´`˚→←↔",
        "\u0302\u0303\u0303\u0304\u0307\u0308\u030c\u0306\u0301\u0300\u030a\u20d7\u20d6\u20e1",
        strict=True,
    )
)
_MARKS = {
    ("mover", "\u0332"): "overline",
    ("munder", "\u0332"): "underline",
    ("mover", "⏞"): "overbrace",
    ("munder", "⏟"): "underbrace",
}
_NO_BRACKET = "\u2063"  # as in \right.
_BRACKETS = set("()[]{}|‖⟨⟩⌊⌋⌈⌉⟦⟧" + _NO_BRACKET)
_TEXT_STYLES = {"b": "bold", "i": "italic", "em": "italic", "code": "mono"}


def formula(tree: HtmlElement) -> Node:
    block = tree.get("display") == "block"
    return element("formula", body=_convert(tree), block=block, typed=tree.get("typed"))


def _convert(node: HtmlElement) -> Node:
    drawn = _plain(node)
    if colour := re.match(r"color:(#[0-9A-F]{6})", node.get("style", "")):
        drawn = element("colour", drawn, colour=colour[1])
    if node.get("displaystyle") and node.tag != "mtable":
        drawn = element(_size(node), drawn)
    return element("script", drawn) if _would_be_tiny(node) else drawn


def _would_be_tiny(node: HtmlElement) -> bool:
    """A script's script would be under 7 pt, and so would the index of a root."""
    around = takewhile(lambda each: each.get("displaystyle") != "true", node.iterancestors())
    is_index = node.getparent().tag == "mroot" and node.getprevious() is not None
    return is_index or (_shrinks(node) and any(map(_shrinks, around)))


def _shrinks(node: HtmlElement) -> bool:
    if (parent := node.getparent()) is None:
        return False
    is_script = parent.tag in _SCRIPTS and node is not parent[0] and not parent.get("accent")
    return is_script or parent.tag == "mfrac" or _size(node) == "script"


def _plain(node: HtmlElement) -> Node:
    if node.tag in ("mi", "mn", "mo"):
        return _token(node)
    if node.tag == "mtext":
        words: Node = re.findall(r"\S+\s*|\s+", node.text_content())  # a line can break between
        for style in node.iter(*_TEXT_STYLES):
            words = element(_TEXT_STYLES[style.tag], words)
        return words
    if node.tag == "mtable":
        return _matrix(node)

    parts = [_convert(child) for child in node]
    match node.tag:
        case tag if tag in _SCRIPTS:
            return _scripts(node, parts)
        case "mfrac":
            return element("stack" if node.get("linethickness") == "0" else "fraction", *parts)
        case "msqrt":
            return element("root", parts)
        case "mroot":
            return element("nth root", *parts)
        case "menclose" if node.get("notation") == "box":
            return element("boxed", parts)
        case "menclose":
            return element("cancelled", parts)
        case "mphantom":
            return element("phantom", parts)
        case "mspace":
            return _space(node.get("width") or node.get("style"))
    if len(node) > 1 and _grows(node[0]) and _grows(node[-1]):
        return element("fenced", parts[0], parts[1:-1], parts[-1])
    parts = list(filter(None, parts))
    return parts[0] if len(parts) == 1 else parts


def _token(node: HtmlElement) -> Node:
    text = node.text or ""
    if text == "\u2061":  # between a function and its argument
        return _space(node.get("lspace"))
    if text in ("", _NO_BRACKET):
        return ""
    if node.tag == "mn" or sum(unicodedata.category(each) != "Mn" for each in text) > 1:
        spaced = [_space(node.get("lspace")), text, _space(node.get("rspace"))]
        return spaced if node.tag == "mo" else text
    symbol = element("symbol", text)
    if size := node.get("minsize"):
        return element("big", symbol, em=float(size.removesuffix("em")))
    if node.get("stretchy") == "true" and node.get("lspace"):
        return element("middle", symbol)
    if node.get("lspace") == node.get("rspace") == "0" and text in "+−±∓∗×⋅/|‖,:":
        return element("unspaced", symbol)
    return element("upright", symbol) if node.get("mathvariant") == "normal" else symbol


def _space(length: str | None) -> Node:
    width = re.search(r"(-?[\d.]+)r?em", length or "")
    return element("space", em=float(width[1])) if width else ""


def _size(node: HtmlElement) -> str:
    if node.get("scriptlevel", "0") != "0":
        return "script"
    return "display" if node.get("displaystyle") == "true" else "inline"


def _grows(node: HtmlElement) -> bool:
    is_fixed = node.get("stretchy") == "false" or node.get("minsize")
    return node.tag == "mo" and node.text in _BRACKETS and not is_fixed


def _scripts(node: HtmlElement, parts: list[Node]) -> Node:
    base, *scripts = parts
    places, mark = _SCRIPTS[node.tag], node[1].text or ""
    if (node.tag, mark) in _MARKS:
        return element(_MARKS[node.tag, mark], base)
    if node.get("accent") and (mark in _ACCENTS or unicodedata.combining(mark[:1] or " ")):
        return element("accent", base, _ACCENTS.get(mark, mark))
    if places[-1] == "t" and (primes := node[-1].text) in ("′", "″", "‴"):
        scripts[-1] = element("primes", count="′″‴".index(primes) + 1)
    # The limits of a sum go beside it in running text, as Typst has them already.
    is_sum = (
        node[0].tag == "mo" and node[0].text in "∑∏∐⋃⋂⨁⨂⋁⋀" and not node[0].get("movablelimits")
    )
    if node.tag.startswith("ms"):
        base = element("beside", base)
    elif not is_sum:
        base = element("limits", base)
    return element("scripts", base, *scripts, places=list(places))


def _matrix(node: HtmlElement) -> Node:
    styles = [cell.get("style", "") for cell in max(node, key=len, default=[])]
    if not styles:
        return ""
    columns = [
        {
            "side": next((side for side in ("left", "right") if f"align: {side}" in style), None),
            "joined": "padding-left: 0;" in style,  # to the column before, as at the = of `align`
        }
        for style in styles
    ]
    rows = [[*map(_convert, row), *[""] * (len(columns) - len(row))] for row in node]
    frame = node.get("style", "")
    tops = ["border-top" in "".join(row.xpath("*/@style")) for row in node[1:]]
    hlines = ["border-top" in frame, *tops, "border-bottom" in frame]
    vlines = ["border-left" in frame, *("border-right" in style for style in styles)]
    rules = {"hline": list(compress(count(), hlines)), "vline": list(compress(count(), vlines))}
    return element("matrix", rows=rows, columns=columns, rules=rules, size=_size(node))
