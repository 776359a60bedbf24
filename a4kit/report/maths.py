"""LaTeX formulas as document nodes, by way of MathML."""

import re
import unicodedata
from xml.etree.ElementTree import Element

from a4kit.mathml import to_mathml
from a4kit.report.nodes import Node, element

_SCRIPTS = {
    "msub": "b",
    "msup": "t",
    "msubsup": "bt",
    "munder": "b",
    "mover": "t",
    "munderover": "bt",
}
_ACCENTS = {
    "^": "\u0302",
    "~": "\u0303",
    "¯": "\u0304",
    "˙": "\u0307",
    "¨": "\u0308",
    "→": "\u20d7",
}
_MARKS = {
    ("mover", "―"): "overline",
    ("munder", "―"): "underline",
    ("mover", "⏞"): "overbrace",
    ("munder", "⏟"): "underbrace",
}
_TAKE_LIMITS = {"min", "max", "lim", "sup", "inf", "argmin", "argmax"}
_CLOSING = {"(": ")", "[": "]", "{": "}", "|": "|", "‖": "‖"}
_GROUPS = {"math", "mrow", "mstyle", "mtd", "mpadded"}


def formula(latex: str, *, block: bool) -> Node | None:
    """Typeset `latex`, or return None if any part of it would be lost or garbled."""
    tree = to_mathml(latex, block=block)
    try:
        return None if tree is None else element("formula", _convert(tree), block=block)
    except ValueError:
        return None


def _convert(node: Element) -> Node:
    if node.tag in ("mi", "mn", "mo", "mtext"):
        return _styled(node, _token(node))
    if node.tag == "mtable":
        rows = [[_convert(cell) for cell in row] for row in node]
        aligns = [cell.get("columnalign", "center") for cell in max(node, key=len)]
        cells = [cell for row in rows for cell in row + [""] * (len(aligns) - len(row))]
        return element("matrix", *cells, aligns=aligns)

    parts = [_convert(child) for child in node]
    match node.tag:
        case tag if tag in _GROUPS:
            return _styled(node, _row(node, parts))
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
        case "mspace" if node.get("linebreak"):
            return element("line break")
        case "mspace" if width := re.fullmatch(r"(-?\d?\.?\d+)em", node.get("width", "")):
            return element("space", em=float(width[1]))
        case "mspace" | "mphantom":
            return ""
    raise ValueError(f"cannot draw {node.tag}")


def _text(node: Element) -> str:
    return node.text or ""


def _token(node: Element) -> Node:
    text = _text(node)
    if node.tag == "mtext" or not text:
        return text
    if len(text) == 1:
        return element("symbol", text)
    if node.tag == "mn" or unicodedata.category(text[0])[0] != "L":
        return text
    return element("operator", text, limits="".join(text.split()) in _TAKE_LIMITS)


def _styled(node: Element, drawn: Node) -> Node:
    variant = node.get("mathvariant", "")
    if variant in ("normal", "bold"):
        drawn = element("upright", drawn)
    return element("bold", drawn) if "bold" in variant else drawn


def _row(node: Element, parts: list[Node]) -> Node:
    """Join `parts`, and let brackets grow with `\\left`, a matrix or a binomial."""
    if len(node) and node[0].get("fence") == "true":
        return element("fenced", parts)
    row: list[Node] = []
    for index, (child, part) in enumerate(zip(node, parts, strict=True)):
        closes = index >= 2 and len(row) >= 2 and _CLOSING.get(_text(node[index - 2]))
        if closes == _text(child) and node[index - 1].tag in ("mtable", "mfrac"):
            row[-2:] = [element("fenced", [*row[-2:], part])]
        else:
            row.append(part)
    return row[0] if len(row) == 1 else row


def _scripts(node: Element, parts: list[Node]) -> Node:
    base, *scripts = parts
    places, mark = _SCRIPTS[node.tag], _text(node[1])
    if node.tag == "mover" and mark in _ACCENTS:
        return element("accent", base, _ACCENTS[mark])
    if (node.tag, mark) in _MARKS:
        return element(_MARKS[node.tag, mark], base)
    if places == "t" and mark and set(mark) <= set("′″‴"):
        return [base, mark]  # a prime is raised already
    if node.tag.startswith(("mover", "munder")):
        base = element("limits", base)
    return element("scripts", base, *scripts, places=list(places))
