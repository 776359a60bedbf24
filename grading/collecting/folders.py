"""Writing folders whole, so that a kill leaves no half of one."""

import shutil
from pathlib import Path
from tempfile import mkdtemp

from grading.collecting.entries import Refused, folder_entries
from grading.collecting.ledger import Contents, FileStore, digest_of


def contents_of(folder: Path) -> Contents:
    found = {}
    for entry in folder_entries(folder) if folder.is_dir() else ():
        try:
            found[entry.path] = digest_of(entry.read())
        except Refused:
            found[entry.path] = ""
    return found


def replace_folder(folder: Path, contents: Contents, store: FileStore, scratch: Path) -> None:
    """Make `folder` hold exactly `contents`. With none, remove it."""
    workshop = Path(mkdtemp(dir=scratch))
    for path, digest in contents.items():
        # A file and a folder of one name can come from different hand-ins.
        clash = any(str(parent) in contents for parent in Path(path).parents)
        target = workshop / "new" / (path.replace("/", "_")[-200:] if clash else path)
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(store.get(digest))
    if folder.exists() or folder.is_symlink():
        folder.rename(workshop / "old")
    if contents:
        folder.parent.mkdir(parents=True, exist_ok=True)
        (workshop / "new").rename(folder)
    elif folder.parent.is_dir() and not any(folder.parent.iterdir()):
        folder.parent.rmdir()
    shutil.rmtree(workshop)
