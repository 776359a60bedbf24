"""Files in memory, by their path with forward slashes: read from a folder or from a template."""

import io
import stat
import zipfile
from collections.abc import Container, Mapping
from pathlib import Path
from string import Template

from a4kit.basics.files import walk
from grading.files import write_atomically

Files = dict[str, bytes]

_TEMPLATES = Path(__file__).with_name("templates")


def read_tree(folder: Path, prefix: str) -> Files:
    """All files below `folder`, but for caches, checkpoints and whatever else is hidden."""
    paths = (path for path, entry in walk(folder) if entry.is_file()) if folder.is_dir() else ()
    return {f"{prefix}/{path}": read_file(folder / path) for path in paths}


def read_file(path: Path) -> bytes:
    """Text comes out the same from a Windows checkout. Like git, take a zero byte for binary."""
    content = path.read_bytes()
    return content if b"\0" in content else content.replace(b"\r\n", b"\n")


def write_tree(folder: Path, files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        write_atomically(folder / name, content)


def zipped(files: Files, executable: Container[str] = (), comment: bytes = b"") -> bytes:
    """It has no dates, so the same files give the same bytes."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.comment = comment
        for name, data in sorted(files.items()):
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3  # Unix, or the modes of a zip from Windows would be ignored
            entry.external_attr = (stat.S_IFREG | (0o755 if name in executable else 0o644)) << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return content.getvalue()


def filled(template: str, fields: Mapping[str, object]) -> str:
    return Template(read_file(_TEMPLATES / f"{template}.in").decode()).safe_substitute(fields)
