"""Files in memory, by their path with forward slashes: read from a folder or from a template."""

from collections.abc import Mapping
from pathlib import Path
from string import Template

from grading.files import write_atomically

Files = dict[str, bytes]

_TEMPLATES = Path(__file__).with_name("templates")


def read_tree(folder: Path, prefix: str) -> Files:
    """All files below `folder`, but for caches, checkpoints and whatever else is hidden."""
    files = {}
    for path in sorted(folder.rglob("*")):
        parts = path.relative_to(folder).parts
        if path.is_file() and not any(p.startswith(".") or p == "__pycache__" for p in parts):
            files["/".join((prefix, *parts))] = read_file(path)
    return files


def read_file(path: Path) -> bytes:
    """Text comes out the same from a Windows checkout. Like git, take a zero byte for binary."""
    content = path.read_bytes()
    return content if b"\0" in content else content.replace(b"\r\n", b"\n")


def write_tree(folder: Path, files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        write_atomically(folder / name, content)


def filled(template: str, fields: Mapping[str, object]) -> str:
    return Template(read_file(_TEMPLATES / f"{template}.in").decode()).safe_substitute(fields)
