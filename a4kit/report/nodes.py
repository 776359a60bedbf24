"""The document as plain data, which `report.typ` draws.

What a student wrote reaches Typst only as strings in this tree and never as Typst source, so no
character in an answer can act as a command.
"""

from typing import Any, TypeAlias

from a4kit.markup.html_tree import without_controls

Node: TypeAlias = str | list[Any] | dict[str, Any]  # text, a sequence of nodes, or an element


def element(kind: str, *parts: Node, **options: Any) -> Node:
    """Call the function `kind` of `report.typ` on the drawn `parts`, with `options` by name."""
    return {"kind": kind, "parts": parts, "options": options}


def as_typed(text: str, *, block: bool = False, language: str | None = None) -> Node:
    return element("code", without_controls(text), block=block, lang=language)
