"""Reading and writing folders that show stored files. No link is followed, and no work is lost."""

from contextlib import suppress
from pathlib import Path

from a4kit.basics.files import digest, read_start, walk
from grading.files import write_atomically
from grading.gradebook.store import FileStore
from grading.reading.entries import MAX_FILE

Contents = dict[str, str]  # digests by path. What cannot be read has none


def contents_of(folder: Path) -> Contents:
    if folder.is_symlink() or folder.parent.is_symlink() or folder.is_file():
        return {"": ""}
    found = {}
    try:
        for path, _ in walk(folder) if folder.is_dir() else ():
            found[path] = ""
            with suppress(OSError):
                data = read_start(folder / path, MAX_FILE + 1)
                found[path] = "" if data is None or len(data) > MAX_FILE else digest(data)
    except OSError:
        return {"": ""}
    return found


def write_folder(folder: Path, present: Contents, wanted: Contents, store: FileStore) -> None:
    """File by file, so that hidden files and all else that we do not know stay as they are."""
    foreign = {path for path, known_as in present.items() if not (known_as and store.has(known_as))}
    if "" in foreign:
        return
    for path in present.keys() - wanted.keys() - foreign:
        (folder / path).unlink(missing_ok=True)
        with suppress(OSError):
            for parent in (folder / path).parents[: path.count("/") + 2]:
                parent.rmdir()
    for path, known_as in wanted.items():
        above = {parent.as_posix() for parent in Path(path).parents}
        is_blocked = path in foreign or not above.isdisjoint(foreign | wanted.keys())
        if present.get(path) != known_as and not is_blocked:
            write_atomically(folder / path, store.get(known_as))
