"""Put corrections back into a file that was saved over them.

An editor that was open during an update still holds the old version, with the newest work in it.
Which version that is can be read from the text, so this works for every editor.
"""

from contextlib import suppress

from a4kit.errors import A4Error
from a4kit.notebooks.cells import id_of
from a4kit.notebooks.file import parse_notebook, source_of
from a4kit.update.files import merge_file
from a4kit.update.records import note_opened, opened_at
from a4kit.workspace.folder import MANIFEST
from a4kit.workspace.git import Repository


def versions_in(repository: Repository, commit: str = "HEAD") -> list[str]:
    """The handout's own commits, newest first. Only they change the manifest."""
    return repository.output("rev-list", "--topo-order", commit, "--", MANIFEST).decode().split()


def with_corrections(repository: Repository, name: str, mine: bytes) -> bytes:
    """`mine`, with the corrections that it lacks although the repository has taken them."""
    versions = versions_in(repository)
    if (seen := opened_at(repository, name)) in versions:
        versions = versions[: versions.index(seen) + 1]
    newest, *older = dict.fromkeys(repository.contents(name, versions) or [None])
    if newest is None or not any(older):
        return mine
    base = newest
    with suppress(A4Error):  # a damaged notebook has to stay as it is
        lines = _lines(name, mine)
        for version in filter(None, older):
            if _is_from_before(lines, _lines(name, version), _lines(name, base)):
                base = version
    return mine if base is newest else merge_file(name, base, mine, newest)[0] or mine


def note_corrections_seen(repository: Repository, name: str) -> None:
    """JupyterLab has opened this file. Whatever the student undoes in it from now on is meant."""
    content, versions = (repository.root / name).read_bytes(), versions_in(repository)
    if versions and with_corrections(repository, name, content) == content:
        note_opened(repository, name, versions[0])


def _is_from_before(mine: set[str], old: set[str], new: set[str]) -> bool:
    """Whether it has more lines that the correction removed than lines that it added.

    A correction that mostly adds leaves only one clue: none of its lines is there.
    """
    removed, added = old - new, new - old
    if mine & (removed | added):
        return len(mine & removed) > len(mine & added)
    return len(added) > len(removed)


def _lines(name: str, content: bytes) -> set[str]:
    if not name.endswith(".ipynb"):
        return set(content.decode(errors="replace").splitlines())
    cells = parse_notebook(content, name)["cells"]
    return {line for cell in cells for line in (str(id_of(cell)), *source_of(cell).splitlines())}
