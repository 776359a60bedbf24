"""A student's side of things: real git, and the `a4` that is in their own folder."""

import os
import subprocess
import sys

import nbformat
from nbformat.v4 import new_markdown_cell, new_output

from a4.checks.pca import assignment as PCA
from grading.reference import solution_path

NOTEBOOK = "notebooks/pca.ipynb"
MODULE = "a4/reduction.py"
STUB_LINE = "    raise NotImplementedError  # replace this line with your code\n"


def git(folder, *arguments, check=True):
    identity = ["-c", "user.name=Student", "-c", "user.email=student@example.org"]
    done = subprocess.run(
        ["git", *identity, *arguments], cwd=folder, capture_output=True, text=True
    )
    assert not (check and done.returncode), done.stdout + done.stderr
    return done.stdout.strip()


def commit(folder, message="Work"):
    git(folder, "add", "--all")
    git(folder, "commit", "-m", message)


def python(folder, *arguments, **environment):
    """Run Python in `folder`, whose own packages come before the installed ones."""
    return subprocess.run(
        [sys.executable, *arguments],
        cwd=folder,
        env={**os.environ, **environment},
        capture_output=True,
        encoding="utf-8",
    )


def read(path):
    return path.read_text(encoding="utf-8")


def replace(path, old, new):
    assert old in read(path)
    path.write_text(read(path).replace(old, new, 1), encoding="utf-8")


def solve(folder):
    (folder / MODULE).write_bytes(solution_path(PCA).read_bytes())


def run_and_answer(folder):
    """Leave the notebook as Jupyter would after every cell was run and every question answered."""
    notebook = nbformat.read(folder / NOTEBOOK, 4)
    for count, cell in enumerate(notebook.cells):
        if cell.metadata.a4.role == "answer":
            mark = "# " if cell.cell_type == "code" else ""
            cell.source = f"{mark}My answer to {cell.metadata.a4.question}, naïvely."
        if cell.cell_type == "code":
            cell.execution_count = count
            cell.outputs = [new_output("stream", text=f"output {count}\n")]
    first_answer = [cell.id for cell in notebook.cells].index("pca-answer-1-text")
    notebook.cells.insert(first_answer + 1, new_markdown_cell("An afterthought."))
    nbformat.write(notebook, folder / NOTEBOOK)
