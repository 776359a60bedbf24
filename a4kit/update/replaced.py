"""Which content an update replaced by which, for a JupyterLab that has the file open."""

import json
from pathlib import Path

from a4kit.files import digest
from a4kit.git import Repository


def replaced(repository: Repository) -> dict[str, str]:
    """For the digest of what an update wrote, the digest of what an editor had saved there."""
    try:
        return json.loads(_record(repository).read_bytes())
    except (OSError, ValueError):
        return {}


def note_replaced(repository: Repository, pairs: list[tuple[bytes, bytes]]) -> None:
    """`pairs` are (before, after). Several updates in a row count as one."""
    known = replaced(repository)
    known |= {digest(after): known.get(digest(old), digest(old)) for old, after in pairs}
    _record(repository).write_text(json.dumps(known), encoding="utf-8")


def _record(repository: Repository) -> Path:
    return repository.own_folder() / "a4-replaced.json"
