"""A student's notebook, reduced to text and pictures so that it is safe to show."""

import base64
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import nbformat
from nbconvert.filters import strip_ansi

from a4kit.errors import A4Error

MAX_BYTES = 30_000_000
MAX_BLOCKS = 2000  # cells and outputs
MAX_CHARACTERS = 300_000
BLOCK_CHARACTERS = 20_000

# Inside <img>, even an SVG runs no script and loads nothing.
_PICTURES = ("image/png", "image/jpeg", "image/gif", "image/webp", "image/svg+xml")
_HEADING = re.compile(r"#+ Question (\d{1,3})\b")


@dataclass(frozen=True)
class Block:
    kind: str  # "markdown", "code", "text" or "picture"
    content: str  # for a picture, its data URI
    question: int | None = None  # the question that starts here


def read_blocks(path: Path) -> list[Block]:
    if path.stat().st_size > MAX_BYTES:
        raise A4Error(f"{path.name} is not shown: it is larger than {MAX_BYTES // 10**6} MB.")
    try:
        cells = nbformat.convert(nbformat.reader.reads(path.read_bytes()), 4).cells
        return list(_within_limits(block for cell in cells for block in _cell_blocks(cell)))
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


def _cell_blocks(cell: nbformat.NotebookNode) -> list[Block]:
    source = _shortened(cell.source)
    if cell.cell_type == "code":
        return [Block("code", source), *map(_output_block, cell.get("outputs", []))]
    heading = _HEADING.match(source)
    pasted = map(_bundle_block, cell.get("attachments", {}).values())
    return [Block("markdown", source, int(heading[1]) if heading else None), *pasted]


def _output_block(output: nbformat.NotebookNode) -> Block:
    if output.output_type == "stream":
        return _text_block(output.text)
    if output.output_type == "error":
        return _text_block(f"{output.ename}: {output.evalue}")
    return _bundle_block(output.data)


def _bundle_block(bundle: dict[str, str]) -> Block:
    for kind in _PICTURES:
        if data := bundle.get(kind):
            is_text = data.lstrip().startswith("<")  # as an SVG is stored
            content = data.encode(errors="replace") if is_text else base64.b64decode(data)
            return Block("picture", f"data:{kind};base64,{base64.b64encode(content).decode()}")
    return _text_block(bundle.get("text/plain", "[an output that is neither text nor a picture]"))


def _text_block(text: str) -> Block:
    return Block("text", strip_ansi(_shortened(text)))


def _shortened(text: str) -> str:
    # JSON can spell half a character, which no page can be sent with.
    kept = text[:BLOCK_CHARACTERS].encode(errors="replace").decode()
    return kept if len(text) <= BLOCK_CHARACTERS else f"{kept}\n..."
