"""Notebook cells and their outputs as document nodes."""

import re
from collections.abc import Callable, Mapping
from functools import partial
from html import escape
from typing import Any

from lxml.html import HtmlElement

from a4kit.markup.html_tree import without_controls
from a4kit.markup.latex import Macros
from a4kit.markup.markdown import read_html, read_markdown
from a4kit.notebooks.file import Cell, printed_by, source_of
from a4kit.report.images import IMAGE_TYPES, Bundle, Images
from a4kit.report.nodes import Node, as_typed, element
from a4kit.report.prose import INTERACTIVE, Prose

MAX_OUTPUT_LINES = 500
MAX_OUTPUT_WIDTH = 5000
_NO_CONTENT = re.compile(r"<[^<>]*>|")  # such as <IPython.core.display.HTML object>
# Colab adds its "intrinsic" type to ordinary results, such as a string.
_PROGRAM = re.compile(r"application/(?!vnd\.google\.colaboratory\.intrinsic\b)")
_LATEX_BRACKETS = {r"\[": "$$", r"\]": "$$", r"\(": "$", r"\)": "$"}


class Cells:
    """Draws the cells of one answer, and notes what could not be drawn as the notebook shows it."""

    def __init__(self, images: Images, macros: Macros) -> None:
        self.images, self.macros = images, macros
        self.flaws: list[str] = []

    def draw(self, cell: Cell) -> Node:
        if cell["cell_type"] == "markdown":
            return self._prose(read_markdown, source_of(cell), cell.get("attachments") or {})
        code = source_of(cell).strip("\n")
        language = "python" if cell["cell_type"] == "code" else None
        outputs = [self._output(output) for output in cell.get("outputs", [])]
        return [as_typed(code, block=True, language=language) if code else "", *outputs]

    def _prose(
        self,
        read: Callable[[str, Macros], HtmlElement | None],
        text: str,
        attachments: Mapping[str, Bundle],
    ) -> Node:
        if (tree := read(text, self.macros)) is None:
            self.flaws.append("a cell is nested too deeply, so it is shown as typed")
            return as_typed(text, block=True)
        image = partial(self.images.from_link, attachments=attachments)
        return element("paragraph", Prose(image, self.flaws).content(tree))

    def _output(self, output: dict[str, Any]) -> Node:
        if (printed := printed_by(output)) is not None:
            return self._printed("\n".join(output.get("traceback", [])) or printed)
        data = output["data"]
        markup, markdown, latex, plain = (
            "".join(data.get(f"text/{kind}", "")) for kind in ("html", "markdown", "latex", "plain")
        )
        # HTML that folds and unfolds, such as an estimator's, reads better as its plain text.
        if re.search(r"<(input|details)\b", markup) and not _NO_CONTENT.fullmatch(plain):
            self.flaws.append("an output with parts to unfold is shown as its plain text")
            return self._printed(plain)
        is_program = "<script" in markup or any(map(_PROGRAM.match, data))
        needs_browser = is_program and "<table" not in markup  # Colab adds a script to its tables
        if any(kind in data for kind in IMAGE_TYPES) and (needs_browser or not (markup or latex)):
            return self.images.from_bundle(data, "figure")
        if needs_browser:
            self.flaws.append(INTERACTIVE)
            return [element("remark", "[interactive output]"), self._prose(read_html, markup, {})]
        if markup:
            return self._prose(read_html, markup, {})
        if latex and not markdown:
            latex = re.sub(r"\\.", lambda match: _LATEX_BRACKETS.get(match[0], match[0]), latex)
            return self._prose(read_html, escape(re.sub(r"\n\s*\n", "\n", latex)), {})
        return self._prose(read_markdown, markdown, {}) if markdown else self._printed(plain)

    def _printed(self, text: str) -> Node:
        # A progress bar rewrites its line after every carriage return.
        lines = [line.rstrip("\r").rpartition("\r")[2] for line in text.rstrip().split("\n")]
        kept = [line[:MAX_OUTPUT_WIDTH] for line in lines]
        if len(lines) > MAX_OUTPUT_LINES:
            half = MAX_OUTPUT_LINES // 2
            kept[half:-half] = [f"[{len(lines) - 2 * half} lines left out]"]
        if kept != lines:
            self.flaws.append("a very long output is shortened")
        return element("output", without_controls("\n".join(kept))) if any(kept) else ""
