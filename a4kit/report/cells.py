"""Notebook cells and their outputs as document nodes."""

import re
from collections.abc import Mapping
from functools import partial
from typing import Any

import lxml.html

from a4kit.notebook_file import Cell, printed_by, source_of
from a4kit.report.images import IMAGE_TYPES, Bundle, Images
from a4kit.report.markdown import Markdown
from a4kit.report.nodes import Node, as_typed, element, printable

MAX_OUTPUT_LINES = 120
MAX_OUTPUT_WIDTH = 1000
# What a cell's last plotting call returns, such as <Legend at 0x7f5e>.
_PLOT_HANDLE = re.compile(r"\[?<([\w.]+ at 0x|Axes\w*:|BarContainer )|Text\(-?\d")


class Cells:
    """Draws the cells of one answer, and notes what could not be drawn as the notebook shows it."""

    def __init__(self, images: Images) -> None:
        self.images = images
        self.flaws: list[str] = []

    def draw(self, cell: Cell) -> Node:
        if cell["cell_type"] != "code":
            return self._markdown(source_of(cell), cell.get("attachments") or {})
        code = source_of(cell).strip("\n")
        outputs = [self._output(output) for output in cell.get("outputs", [])]
        return [as_typed(code, block=True, language="python") if code else "", *outputs]

    def _markdown(self, text: str, attachments: Mapping[str, Bundle]) -> Node:
        markdown = Markdown(partial(self.images.from_link, attachments=attachments))
        try:
            drawn = markdown.convert(text)
        except RecursionError:  # emphasis can nest without limit
            drawn = None
        if drawn is None:
            self.flaws.append("a cell is nested too deeply, so it is shown as typed")
            return as_typed(text, block=True)
        self.flaws += [f"this formula is shown as typed: {typed}" for typed in markdown.untypeset]
        return drawn

    def _output(self, output: dict[str, Any]) -> Node:
        if (printed := printed_by(output)) is not None:
            return "" if output.get("name") == "stderr" else self._printed(printed)
        data = output["data"]
        if any(kind in data for kind in IMAGE_TYPES):
            return self.images.from_bundle(data, "figure")
        for kind in ("text/markdown", "text/latex"):
            if kind in data:
                return self._markdown("".join(data[kind]), {})
        markup, plain = ("".join(data.get(kind, "")) for kind in ("text/html", "text/plain"))
        page = lxml.html.fromstring(f"<div>{printable(markup)}</div>")
        if table := _table(page):
            return table
        if any(kind.startswith("application/vnd.") for kind in data):
            self.flaws.append("an interactive output cannot go on paper; draw it as a still plot")
            return element("remark", "[interactive output]")
        if _PLOT_HANDLE.match(plain):
            return ""
        if markup and plain.startswith("<"):  # such as <IPython.core.display.HTML object>
            plain = "".join(page.xpath("//text()[not(ancestor::script or ancestor::style)]"))
        return self._printed(plain)

    def _printed(self, text: str) -> Node:
        # A progress bar rewrites its line after every carriage return.
        lines = [line.rstrip("\r").rpartition("\r")[2] for line in text.rstrip().split("\n")]
        kept = [line[:MAX_OUTPUT_WIDTH] for line in lines]
        if len(lines) > MAX_OUTPUT_LINES:
            half = MAX_OUTPUT_LINES // 2
            kept[half:-half] = [f"[{len(lines) - 2 * half} lines left out]"]
        if kept != lines:
            self.flaws.append("a very long output is shortened")
        return element("output", printable("\n".join(kept))) if any(kept) else ""


def _table(page: lxml.html.HtmlElement) -> Node | None:
    """A data frame's table. One with merged cells reads better as its plain text."""
    if len(page.xpath("//table")) != 1 or page.xpath("//*[@rowspan or @colspan] | //details"):
        return None
    rows = [
        [cell.text_content().strip() for cell in row.iter("th", "td")] for row in page.iter("tr")
    ]
    columns = max(map(len, rows), default=0)
    if not columns or len(rows) > MAX_OUTPUT_LINES:
        return None
    cells = [cell for row in rows for cell in row + [""] * (columns - len(row))]
    return element("data frame", *cells, aligns=["right"] * columns)
