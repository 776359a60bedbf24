"""What an assignment is. Each is declared once, in the course's `a4/checks/<name>/__init__.py`."""

import json
import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib import import_module
from pathlib import Path
from typing import Any

from a4kit.errors import A4Error
from a4kit.exercise import Exercise
from a4kit.material import PACKAGE, explained, material_root


@dataclass(frozen=True)
class Question:
    """One question of a report, as the lesson's master declares it. A person marks the answer."""

    number: int
    title: str
    points: float = 1
    bonus: bool = False
    plots: int = 0

    @property
    def name(self) -> str:
        return f"question_{self.number}"

    @property
    def heading(self) -> str:
        worth = "" if self.points == 1 else f" ({self.points:g} points)"
        return f"Question {self.number}{' (bonus)' if self.bonus else worth}: {self.title}"


@dataclass(frozen=True, eq=False)
class Library:
    """A package that answers may use. Students install it, and the grader must have it."""

    name: str  # as it is imported
    requirements: tuple[str, ...]  # as pip installs it
    brings: tuple[str, ...] = ()  # other names that can be imported once it is installed
    # Slow modules, to import once for all checks. Each may have a function that uses it once.
    warm: Mapping[str, Callable[[Any], object] | None] = field(default_factory=dict)
    signs: tuple[str, ...] = ()  # names in a student's code that load those without an import
    environment: Mapping[str, str] = field(default_factory=dict)  # for students' code
    fonts: str = ""  # a folder of fonts within the package, for the report


@dataclass(frozen=True)
class Advice:
    """What to say about a mistake that any exercise of the assignment can have."""

    mistake: str
    text: str
    error: str = ""  # a regular expression for an exception or a difference that shows it
    uses: tuple[str, ...] = ()  # and names that the student's function must then have in it


@dataclass(frozen=True, eq=False)
class Assignment:
    name: str
    number: int  # its place in the course
    title: str
    module: str  # students write a4/<module>.py
    stem: str  # a hand-in may be the single file <stem>.py; the report is <stem>_<student>.pdf
    libraries: tuple[Library, ...] = ()  # NumPy and Python's own need no mention
    closed: tuple[str, ...] = ()  # modules of a4/ that no answer may import
    files: tuple[str, ...] = ()  # patterns for the course's other files that go with this one
    advice: tuple[Advice, ...] = ()
    cpu_seconds: float = 10  # for one function's public cases, and as much again for loading

    def __reduce__(self) -> tuple[Any, ...]:
        return find_assignment, (self.name,)  # another process has its own

    @property
    def checks_path(self) -> str:
        """The folder of its checks, within the handout."""
        return f"{PACKAGE}/checks/{self.name}"

    @property
    def folder(self) -> Path:
        return material_root() / self.checks_path

    @property
    def file(self) -> str:
        """The student's module, within the handout."""
        return f"{PACKAGE}/{self.module}.py"

    @property
    def notebook(self) -> str:
        """The lesson, within the handout."""
        return f"notebooks/{self.name}.ipynb"

    @property
    def questions_file(self) -> Path:
        return self.folder / "records" / "questions.json"

    @property
    def starters_file(self) -> Path:
        return self.folder / "records" / "starter-code.json"

    @property
    def earlier_starters_file(self) -> Path:
        """Students may still have those. It has a line for each edition, and never goes out."""
        return self.folder / "records" / "earlier-starter-code.jsonl"

    @cached_property
    def starters(self) -> list[dict[str, str]]:
        """For each edition, the stubs that were handed out with some code in them, by name."""
        now, earlier = self.starters_file, self.earlier_starters_file
        texts = earlier.read_bytes().splitlines() if earlier.is_file() else []
        return [*map(json.loads, [*texts, now.read_bytes()] if now.is_file() else texts)]

    @cached_property
    def questions_record(self) -> dict[str, Any]:
        """What `a4-grade build` read in the lesson's master, which students do not get."""
        try:
            return json.loads(self.questions_file.read_bytes())
        except (OSError, ValueError):
            raise A4Error(
                f"{self.questions_file} is missing or damaged. "
                "The course's author makes it with `a4-grade build`."
            ) from None

    @cached_property
    def questions(self) -> tuple[Question, ...]:
        """In order. An assignment with none has no report."""
        return tuple(Question(**fields) for fields in self.questions_record["questions"])

    @cached_property
    def exercises(self) -> tuple[Exercise, ...]:
        """In order. Each module in the folder defines one, unless its name starts with `_`."""
        names = (module.name for module in pkgutil.iter_modules([str(self.folder)]))
        found = {n: _declared(f"{self.name}.{n}", "exercise") for n in names if n[0] != "_"}
        for name, exercise in found.items():
            exercise.assignment = self.name
            exercise.file = f"{self.checks_path}/{name}.py"
        return tuple(sorted(found.values(), key=lambda exercise: exercise.number))

    @property
    def functions(self) -> list[str]:
        """All that students write, classes included."""
        return [name for exercise in self.exercises for name in exercise.functions]

    def methods_of(self, name: str) -> list[str]:
        """Those that students write, if this is a class."""
        return [m for each in self.exercises if name in each.functions for m in each.methods]


@cache
def assignments() -> dict[str, Assignment]:
    """The course's assignments by name, in order."""
    modules = pkgutil.iter_modules([str(material_root() / PACKAGE / "checks")])
    found = {m.name: _declared(m.name, "assignment") for m in modules if m.ispkg}
    if not found:
        raise A4Error(f"The course in {material_root()} has no assignment.")
    for name, assignment in found.items():
        if assignment.name != name:
            raise A4Error(f"a4/checks/{name} declares {assignment.name!r}. Give both one name.")
    return dict(sorted(found.items(), key=lambda pair: pair[1].number))


def find_assignment(name: str | None = None) -> Assignment:
    """The assignment of this name or, with none, the course's first."""
    try:
        return assignments()[name.lower()] if name else next(iter(assignments().values()))
    except KeyError:
        choices = " or ".join(assignments())
        raise A4Error(f"There is no assignment {name!r}. Choose {choices}.") from None


def course_libraries() -> list[Library]:
    """Students have one environment for the whole course, so every answer may use all of these."""
    return list({each.name: each for a in assignments().values() for each in a.libraries}.values())


def _declared(module: str, kind: str) -> Any:
    place = f"{PACKAGE}/checks/{module.replace('.', '/')}"
    with explained(place):
        declared = getattr(import_module(f"{PACKAGE}.checks.{module}"), kind, None)
    if declared is None:
        raise A4Error(f"{place} must define `{kind}`.")
    return declared
