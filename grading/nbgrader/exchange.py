"""What goes out through nbgrader's exchange, and what may come back in."""

import os
import stat
from pathlib import Path

from nbgrader.converters import BaseConverter
from nbgrader.exchange.default import ExchangeCollect
from nbgrader.utils import ignore_patterns

from a4kit.assignment import Assignment, assignments
from a4kit.files import MAX_DEPTH
from grading.course import Course
from grading.files import replace_folder
from grading.gradebook.database import open_gradebook
from grading.nbgrader.notebook import cover_notebook
from grading.nbgrader.setup import prepare_assignment


def generate_release(converter: BaseConverter, course: Course, assignment: Assignment) -> None:
    """`nbgrader generate_assignment`: the handout's files. Nothing in source/ is released."""
    from grading.authoring.handout import handout_files

    if not converter.no_database:
        with open_gradebook(course) as gradebook:
            prepare_assignment(course, gradebook, assignment)
    release = course.root / "release" / assignment.name
    if release.exists() and not converter.force:
        converter.log.info("Skipping existing assignment: %s (--force replaces it)", release)
        return
    other_lessons = tuple(f"notebooks/{n}.ipynb" for n in assignments() if n != assignment.name)
    files = handout_files() | {f"{assignment.name}.ipynb": cover_notebook(assignment)}
    left_out = (".github/", *other_lessons)
    replace_folder(release, {name: files[name] for name in files if not name.startswith(left_out)})
    converter.log.info("Wrote %s", release)


class CollectWithoutLinks(ExchangeCollect):
    """`nbgrader collect`, which would copy a link's target with the instructor's rights."""

    def do_copy(self, src: str, dest: str, log: object = None) -> None:
        folders = self.coursedir
        self._ignored = ignore_patterns(
            folders.ignore, folders.include, folders.max_file_size, self.log
        )
        self._room = 1000 * folders.max_dir_size
        Path(dest).mkdir()
        self._copy(None, Path(src), Path(dest), MAX_DEPTH)
        if folders.groupshared:
            for path in (Path(dest), *Path(dest).rglob("*")):
                path.chmod(path.stat().st_mode | (0o2770 if path.is_dir() else 0o660))

    def _copy(self, parent: int | None, source: Path, target: Path, depth: int) -> None:
        # The student still owns the source and could swap in a link after any check by name,
        # so each entry is opened relative to its open folder and judged once it is open.
        try:
            flags = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
            entry = os.open(source if parent is None else source.name, flags, dir_fd=parent)
        except OSError:
            self.log.warning("Left out %r: it is a link, or cannot be read", str(source))
            return
        try:
            status = os.fstat(entry)
            if stat.S_ISDIR(status.st_mode) and depth:
                target.mkdir(exist_ok=True)
                names = os.listdir(entry)  # noqa: PTH208 (a descriptor, not a path)
                for name in sorted(set(names) - set(self._ignored(str(source), names))):
                    self._copy(entry, source / name, target / name, depth - 1)
            elif stat.S_ISREG(status.st_mode) and status.st_size <= self._room:
                self._room -= status.st_size
                with open(entry, "rb", closefd=False) as file:
                    target.write_bytes(file.read(status.st_size))
            else:
                self.log.warning("Left out %r: too large, too deep, or not a file", str(source))
        finally:
            os.close(entry)
