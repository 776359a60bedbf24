"""Every file that students get."""

import ast
import hashlib
import json
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from string import Template

from a4kit.assignment import assignments
from a4kit.errors import A4Error
from a4kit.material import material_root
from a4kit.notebook_file import Cell, notebook_bytes, read_notebook
from a4kit.update.pairing import id_of, successors
from a4kit.workspace import MANIFEST
from grading.authoring.handout.environment import environment_fields
from grading.authoring.lessons import student_notebook
from grading.material import exercise_tests_folder
from grading.reference import stub_source

MANIFEST_VERSION = 1

_TEMPLATES = {
    "README.md": "README.md",
    "pyproject.toml": "pyproject.toml.in",
    "environment.yml": "environment.yml.in",
    ".gitignore": "gitignore",
    ".gitattributes": "gitattributes",
    ".github/workflows/check.yml": "check.yml",
}


def handout_files(url: str | None = None, onto: Path | None = None) -> dict[str, bytes]:
    """Map each path in the handout to its content.

    `a4 update` looks for corrections at `url`. `onto` is the handout that is being corrected.
    """
    stubs = {a.file: stub_source(a) for a in assignments().values()}
    # The stubs in a4/ are never read: an instructor may have tried an answer in them.
    files = {name: path for name, path in _tree(material_root() / "a4", "a4") if name not in stubs}
    files.update(_tree(exercise_tests_folder(), "tests"))
    contents = {name: _read(path) for name, path in files.items()}
    for module, stub in stubs.items():
        _refuse_copies(module, stub, contents)
        contents[module] = stub.encode()

    for assignment in assignments().values():
        name, notebook = assignment.notebook, student_notebook(assignment)
        if onto and (onto / name).is_file():
            _keep_ids(read_notebook(onto / name)["cells"], notebook.cells)
        for cell in notebook.cells:
            cell.source = cell.source.splitlines(keepends=True)
        contents[name] = notebook_bytes(notebook)

    fields = environment_fields()
    for name, template in _TEMPLATES.items():
        text = _read(Path(__file__).with_name("templates") / template).decode()
        contents[name] = Template(text).safe_substitute(fields).encode()

    digests = {name: digest(content) for name, content in sorted(contents.items())}
    manifest = {"version": MANIFEST_VERSION, "url": url, "files": digests}
    contents[MANIFEST] = (json.dumps(manifest, indent=1) + "\n").encode()
    return dict(sorted(contents.items()))


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def _keep_ids(old: list[Cell], new: list[Cell]) -> None:
    """A changed id would conflict in `git pull`: its line is next to one that running changes."""
    inherited = {j: id_of(old[i]) for i, j in successors(old, new).items() if id_of(old[i])}
    taken = set(inherited.values())
    for position, cell in enumerate(new):
        choices = (cell["id"] if n == 1 else f"{cell['id']}-{n}" for n in count(1))
        cell["id"] = inherited.get(position) or next(c for c in choices if c not in taken)
        taken.add(cell["id"])


def _tree(folder: Path, prefix: str) -> Iterator[tuple[str, Path]]:
    """All files below `folder`, but for caches, checkpoints and whatever else is hidden."""
    for path in folder.rglob("*"):
        parts = path.relative_to(folder).parts
        if path.is_file() and not any(p.startswith(".") or p == "__pycache__" for p in parts):
            yield "/".join((prefix, *parts)), path


def _read(path: Path) -> bytes:
    """Text comes out the same from a Windows checkout. Like git, take a zero byte for binary."""
    content = path.read_bytes()
    return content if b"\0" in content else content.replace(b"\r\n", b"\n")


def _refuse_copies(module: str, stub: str, contents: dict[str, bytes]) -> None:
    """A backup such as mine.py may hold answers. Its docstrings betray it."""
    functions = [node for node in ast.parse(stub).body if isinstance(node, ast.FunctionDef)]
    summaries = [text.splitlines()[0] for text in map(ast.get_docstring, functions) if text]
    stem = module.removesuffix(".py")
    for name, content in contents.items():
        if name.startswith(stem) or any(summary.encode() in content for summary in summaries):
            raise A4Error(
                f"{name} looks like a copy of {module}, so it may hold answers. "
                "Move it elsewhere, and try again."
            )
