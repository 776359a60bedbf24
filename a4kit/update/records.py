"""What an update and JupyterLab tell each other. It is kept in git's own folder."""

import json

from a4kit.basics.files import digest
from a4kit.workspace.git import Repository

_REPLACED, _OPENED = "a4-replaced.json", "a4-opened.json"


def replaced(repository: Repository) -> dict[str, str]:
    """For the digest of what an update wrote, the digest of what an editor had saved there."""
    return _read(repository, _REPLACED)


def note_replaced(repository: Repository, pairs: list[tuple[bytes, bytes]]) -> None:
    """`pairs` are (before, after). Several updates in a row count as one."""
    known = replaced(repository)
    new = {digest(after): known.get(digest(old), digest(old)) for old, after in pairs}
    _add(repository, _REPLACED, new)


def opened_at(repository: Repository, name: str) -> str | None:
    """The handout's commit whose corrections the file had when JupyterLab last opened it."""
    return _read(repository, _OPENED).get(name)


def note_opened(repository: Repository, name: str, version: str) -> None:
    _add(repository, _OPENED, {name: version})


def _read(repository: Repository, record: str) -> dict[str, str]:
    try:
        return json.loads((repository.own_folder() / record).read_bytes())
    except (OSError, ValueError):
        return {}


def _add(repository: Repository, record: str, entries: dict[str, str]) -> None:
    text = json.dumps(_read(repository, record) | entries)
    (repository.own_folder() / record).write_text(text, encoding="utf-8")
