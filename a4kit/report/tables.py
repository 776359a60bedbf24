"""Tables as document nodes. `tables.typ` breaks one that is wider than the page."""

import re
from collections.abc import Callable
from itertools import product, takewhile
from typing import Any

from lxml.html import HtmlElement

from a4kit.report.maths import formula
from a4kit.report.nodes import Node, as_typed, element

MAX_ROWS = 500
MAX_SPAN = 500
MAX_HEAD = 6  # rows that are repeated on every page
LONG_WORD = 39  # `report.typ` lets a longer one break anywhere


def table(tree: HtmlElement, content: Callable[[HtmlElement], Node], flaws: list[str]) -> Node:
    """`content` draws what is in an element. The cells are taken out of `tree`."""
    rows = [row.xpath("th | td") for row in tree.xpath("tr | *[not(self::table)]/tr")]
    rows = list(filter(None, rows))
    shown = rows[:MAX_ROWS]
    if shown != rows:
        flaws.append(f"only the first {MAX_ROWS} rows of a table are shown")

    cells: list[dict[str, Any]] = []
    taken: set[tuple[int, int]] = set()
    for y, row in enumerate(shown):
        x = 0
        for cell in row:
            while (x, y) in taken:
                x += 1
            end = x + _span(cell, "colspan")
            across = range(x, next((at for at in range(x, end) if (at, y) in taken), end))
            down = range(y, min(y + _span(cell, "rowspan"), len(shown)))
            taken.update(product(across, down))
            place = {"x": x, "y": y, "colspan": len(across), "rowspan": len(down)}
            look = {"side": cell.get("align"), "fill": cell.attrib.pop("background", None)}
            words, body = _widest_words(cell), content(cell)
            body = element("strong", body) if cell.tag == "th" else body
            cells.append({**place, **look, "body": body, "words": words})

    head = len(list(takewhile(lambda row: all(map(_is_heading, row)), shown[:-1])))
    if head > MAX_HEAD or any(cell["y"] < head < cell["y"] + cell["rowspan"] for cell in cells):
        head = 0
    keys = max((len(list(takewhile(_is_heading, row))) for row in shown[head:]), default=0)
    for cell in (cell for row in rows for cell in row):
        cell.drop_tree()
    rest = content(tree) if tree.xpath("normalize-space() or .//img") else ""  # such as a caption
    return [rest, element("table", cells=cells, head=head, keys=keys) if cells else ""]


def _is_heading(cell: HtmlElement) -> bool:
    return cell.tag == "th" or cell.getparent().getparent().tag == "thead"


def _span(cell: HtmlElement, name: str) -> int:
    number = re.fullmatch(r"[1-9][0-9]{0,8}", cell.get(name, ""))
    return min(int(number[0]), MAX_SPAN) if number else 1


def _widest_words(cell: HtmlElement) -> list[Node]:
    """What a line cannot be broken in, and so what the column must have room for."""
    longest = sorted(" ".join(cell.xpath(".//text()[not(ancestor::math)]")).split(), key=len)[-3:]
    is_code = cell.xpath(".//code")
    starts = (word[:LONG_WORD] for word in longest)
    words = [as_typed(start) if is_code else element("strong", start) for start in starts]
    return [*words, *map(formula, cell.iter("math"))]
