"""Notebooks as the JSON that they are. (Importing nbformat alone can take a second.)"""

import json
from pathlib import Path
from typing import Any

from a4kit.errors import A4Error

Cell = dict[str, Any]

MAX_BYTES = 200 * 2**20


def read_notebook(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise A4Error(f"{path} is missing. If you renamed your notebook, give it this name again.")
    if path.stat().st_size > MAX_BYTES:
        raise A4Error(f"{path} is over {MAX_BYTES >> 20} MB. Clear its largest outputs, and save.")
    return parse_notebook(path.read_bytes(), path.name)


def parse_notebook(content: bytes, name: str) -> dict[str, Any]:
    try:
        notebook = json.loads(content)
        for cell in notebook["cells"]:
            if cell["cell_type"] not in ("markdown", "code", "raw"):
                raise ValueError(f"it has a cell of type {cell['cell_type']!r}")
            source_of(cell)
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        if b"\n<<<<<<< " in content:
            advice = "`git pull` left conflict markers in it. Run `a4 update` to mend it."
            raise A4Error(f"Cannot read {name}: {advice}") from None
        raise A4Error(f"Cannot read {name}: it is not a Jupyter notebook ({error}).") from None
    return notebook


def notebook_bytes(notebook: dict[str, Any]) -> bytes:
    """Lay the file out as Jupyter does, so that git sees only the lines that really changed."""
    return (json.dumps(notebook, indent=1, sort_keys=True, ensure_ascii=False) + "\n").encode()


def source_of(cell: Cell) -> str:
    return "".join(cell["source"])  # a string or a list of lines


def printed_by(output: dict[str, Any]) -> str | None:
    """The text of a stream or an error. Any other output has its content under "data"."""
    if output["output_type"] == "error":
        return f"{output['ename']}: {output['evalue']}"
    return "".join(output["text"]) if output["output_type"] == "stream" else None
