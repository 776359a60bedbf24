"""A student's notebook, reduced to text and pictures so that it is safe to show."""

import base64
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Any

from click import unstyle

from a4kit.assignment import Assignment
from a4kit.errors import A4Error
from a4kit.markup.latex import Macros
from a4kit.markup.markdown import macros_in
from a4kit.notebooks.cells import identify
from a4kit.notebooks.file import Cell, printed_by, read_notebook, source_of
from a4kit.runner.submission.exercise_cells import EDITION

MAX_BYTES = 30_000_000
MAX_BLOCKS = 2000  # cells and outputs
MAX_CHARACTERS = 300_000
BLOCK_CHARACTERS = 20_000

# Inside <img>, even an SVG runs no script and loads nothing.
_PICTURES = ("image/png", "image/jpeg", "image/gif", "image/webp", "image/svg+xml")
# Colab pastes a picture into the text itself.
_IN_THE_TEXT = re.compile(r"!\[[^\]]{0,999}\]\(data:(image/[\w+]+);base64,([\w+/=]+)[^)]{0,99}\)")


@dataclass(frozen=True)
class Block:
    kind: str  # "markdown", "code", "text" or "picture"
    content: str  # for a picture, its data URI
    question: int | None = None  # the question that starts here
    macros: Macros = field(default_factory=Macros)  # of the whole notebook


def read_blocks(path: Path, assignment: Assignment) -> list[Block]:
    if path.stat().st_size > MAX_BYTES:
        raise A4Error(f"{path.name} is not shown: it is larger than {MAX_BYTES // 10**6} MB.")
    try:
        cells = read_notebook(path)["cells"]
        starts = (identity.starts for identity in identify(cells, assignment))
        blocks = list(_within_limits(chain.from_iterable(map(_cell_blocks, cells, starts))))
        macros = macros_in(block.content for block in blocks if block.kind == "markdown")
        return [replace(block, macros=macros) for block in blocks]
    except Exception as error:  # any part of the JSON may have any shape
        raise A4Error(f"{path.name} is not shown: it is not a valid notebook.") from error


def _within_limits(blocks: Iterable[Block]) -> Iterator[Block]:
    characters = 0
    for count, block in enumerate(blocks):
        characters += 0 if block.kind == "picture" else len(block.content)
        if count >= MAX_BLOCKS or characters > MAX_CHARACTERS:
            yield Block("text", "The rest of this notebook is too long to show.")
            return
        yield block


def _cell_blocks(cell: Cell, question: int | None) -> list[Block]:
    source = source_of(cell)
    if cell["cell_type"] == "code":
        code = source.partition("\n")[0] if EDITION in source else source  # not the packed course
        return [Block("code", _shortened(code)), *map(_output_block, cell.get("outputs", []))]
    bundles = [{kind: data} for kind, data in _IN_THE_TEXT.findall(source)]
    pasted = map(_bundle_block, [*bundles, *cell.get("attachments", {}).values()])
    return [Block("markdown", _shortened(_IN_THE_TEXT.sub("", source)), question), *pasted]


def _output_block(output: dict[str, Any]) -> Block:
    printed = printed_by(output)
    return _bundle_block(output["data"]) if printed is None else _text_block(printed)


def _bundle_block(bundle: dict[str, Any]) -> Block:
    for kind in _PICTURES:
        if data := "".join(bundle.get(kind, "")):
            is_text = data.lstrip().startswith("<")  # as an SVG is stored
            content = data.encode(errors="replace") if is_text else base64.b64decode(data)
            return Block("picture", f"data:{kind};base64,{base64.b64encode(content).decode()}")
    plain = bundle.get("text/plain", "[an output that is neither text nor a picture]")
    return _text_block("".join(plain))


def _text_block(text: str) -> Block:
    return Block("text", unstyle(_shortened(text)))


def _shortened(text: str) -> str:
    # JSON can hold a lone surrogate, which cannot be encoded when the page is sent.
    kept = text[:BLOCK_CHARACTERS].encode(errors="replace").decode()
    return kept if len(text) <= BLOCK_CHARACTERS else f"{kept}\n..."
