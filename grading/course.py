"""A course folder: nbgrader's layout, plus course.toml, the secret and all that was handed in."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from a4kit.errors import A4Error
from grading.material import BUNDLED, copy_around, is_copy
from grading.settings import named_material

_OWN_NAMES = (
    *("course.toml", "nbgrader_config.py", "gradebook.db", "gradebook.db-journal", "secret.txt"),
    *("source", "release", "submitted", "autograded", "handed_in", "unused", "unmatched", ".a4"),
    "marker_links",
)


@dataclass(frozen=True)
class Course:
    root: Path

    def __post_init__(self) -> None:
        object.__setattr__(self, "root", Path(self.root).resolve())

    @classmethod
    def around(cls) -> Self | None:
        """The course that the working directory lies in."""
        around = [cls(path) for path in (Path.cwd(), *Path.cwd().parents) if cls(path).exists()]
        for course in around:  # a student's folder could hold a course.toml of its own
            if not any(course.root.is_relative_to(other.root / "submitted") for other in around):
                return course
        return None

    @classmethod
    def here(cls) -> Self:
        """That course, which must exist."""
        if (course := cls.around()) is None:
            raise A4Error(
                f"{Path.cwd()} is not a course folder. Go to one, or make one with "
                "`a4-grade init DIR`."
            )
        return course

    @property
    def material(self) -> Path:
        """The lecturer's copy that course.toml names, or else the bundled course."""
        named = named_material(self.root)
        if named is not None and not is_copy(self.root / named):
            raise A4Error(
                f"course.toml: material is {named!r}, but {(self.root / named).resolve()} is not a "
                "copy of a course. If you moved it, give its new place."
            )
        return BUNDLED if named is None else (self.root / named).resolve()

    def exists(self) -> bool:
        return (self.root / "course.toml").is_file()

    @property
    def state(self) -> Path:
        """Locks and caches. Nothing in it is a fact."""
        return self.root / ".a4"

    @property
    def database(self) -> Path:
        return self.root / "gradebook.db"

    @property
    def file_store(self) -> Path:
        return self.root / "handed_in"

    @property
    def links(self) -> Path:
        return self.root / "marker_links"

    @property
    def secret_file(self) -> Path:
        return self.root / "secret.txt"

    @property
    def secret(self) -> bytes:
        """What the class's hidden inputs are drawn from."""
        path = self.secret_file
        try:
            return path.read_bytes()
        except OSError as error:
            raise A4Error(
                f"Cannot read the course's secret {path}: {error.strerror}. Restore it, or draw "
                "a new one with `a4-grade init .`; everyone is then graded again."
            ) from None

    def refuse_as_output(self, path: Path) -> None:
        """Raise if `path` is one of the course's own files, or lies in one of its folders."""
        if any(path.resolve().is_relative_to(self.root / name) for name in _OWN_NAMES):
            raise A4Error(f"{path} belongs to the course. Choose another name for the output.")

    def submitted(self, student: str, assignment_name: str) -> Path:
        return self.root.joinpath("submitted", student, assignment_name)

    def autograded(self, student: str, assignment_name: str) -> Path:
        return self.root / "autograded" / student / assignment_name

    def submitters(self, assignment_name: str) -> list[str]:
        """The ids of the students who have a folder for this assignment in submitted/."""
        folders = (self.root / "submitted").glob(f"[!.]*/{assignment_name}")
        return sorted(folder.parent.name for folder in folders)


def material_here() -> Path:
    """The material of the nearest course folder or copy around us. Elsewhere, the bundled one."""
    course, copy = Course.around(), copy_around()
    if course and not (copy and copy != course.root and copy.is_relative_to(course.root)):
        return course.material
    return BUNDLED if copy is None else copy
