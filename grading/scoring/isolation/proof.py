"""Never run a submission on faith: each worker first tries what must be open and what closed."""

import os
from collections.abc import Iterable, Iterator
from itertools import filterfalse, islice
from pathlib import Path

import numpy as np

import a4kit
from a4kit.material import PACKAGE, SOLUTIONS, material_root
from grading.material import BUNDLED
from grading.scoring.isolation.kernel import can_open


def private_files(courses: Iterable[Path]) -> Iterator[Path]:
    """The solutions, bundled and in use, and of each course its secret and a student's file."""
    for root in {BUNDLED, material_root()}:
        yield from (root / SOLUTIONS).glob("*.py")
    for course in courses:
        yield from course.glob("secret.txt")
        folders = os.walk(course / "submitted")
        files = (Path(folder, name) for folder, _, names in folders for name in names)
        yield from islice(filterfalse(os.path.islink, files), 1)


def prove_confinement(closed: list[str]) -> None:
    for path in (os.__file__, np.__file__, a4kit.__file__, f"{material_root()}/{PACKAGE}", "."):
        if not can_open(path):
            raise RuntimeError(f"{path} cannot be read, though students' code needs it")
    for path in (*closed, __file__, f"/proc/{os.getppid()}/stat"):
        if can_open(path):
            raise RuntimeError(f"{path} is still readable. Does one of the libraries link to it?")
