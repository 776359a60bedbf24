import shutil
from itertools import count
from pathlib import Path

import pytest
from filelock import FileLock

from a4.checks.pca import assignment as PCA
from a4kit.errors import A4Error
from grading.course import Course
from grading.ledger.wording import clock
from tests.collecting.helpers import (
    Repo,
    code,
    collect,
    configure,
    entry,
    files_in,
    newest,
    pdf,
    snapshot,
    submitted,
    write,
)

LATER = entry(when="May 2, 2023 926 PM")


def test_a_rerun_touches_nothing(course, download, tmp_path):
    Repo(tmp_path / "class/s2000001").commit({"a4/reduction.py": code(3)})
    sources = [
        download({f"{entry()}/A4.py": code(1), f"{entry()}/x.txt": b"", "who.pdf": pdf()}),
        write(tmp_path / "class", {"s0765432/A4.py": code(2)}),
    ]
    assert len(collect(course, PCA, sources).changed) == 3
    before = snapshot(course.root)
    assert collect(course, PCA, sources).changed == []
    assert snapshot(course.root) == before


def test_a_fresh_copy_of_the_same_files_changes_no_submission(course, tmp_path):
    for copy in ("a", "b"):
        outcome = collect(course, PCA, [write(tmp_path / copy, {"s1234567/A4.py": code(1)})])
    assert outcome.changed == []


class Killed(BaseException):
    pass


def test_a_kill_at_any_step_loses_nothing(course, download, tmp_path, monkeypatch):
    collect(course, PCA, [download({f"{entry()}/A4.py": code(1), f"{entry()}/r.pdf": pdf()})])
    source = download({f"{LATER}/A4.py": code(2)})
    old, new = submitted(course), {"A4.py": code(2), "r.pdf": pdf()}
    steps_left = 0

    def mortal(move):
        def step(*arguments):
            nonlocal steps_left
            if (steps_left := steps_left - 1) == 0:
                raise Killed
            return move(*arguments)

        return step

    monkeypatch.setattr(Path, "rename", mortal(Path.rename))
    monkeypatch.setattr(Path, "replace", mortal(Path.replace))
    for fatal in count(1):
        copy = Course(shutil.copytree(course.root, tmp_path / str(fatal)))
        steps_left = fatal
        try:
            collect(copy, PCA, [source])
            break
        except Killed:
            assert submitted(copy) in (old, new, {})
        collect(copy, PCA, [source])
        assert submitted(copy) == new
        assert newest(copy).upload.clock == "platform"
    assert fatal > 3


def test_work_from_nbgraders_exchange_is_joined_and_not_overwritten(course, download):
    configure(course, deadline="2023-05-01 10:00")
    theirs = {"a4/reduction.py": code("exchange"), "submission_secret.txt": b"abc"}
    extra = {"timestamp.txt": b"2023-05-02 07:00:00.000000 UTC", "README.md": b"mine"}
    write(course.submitted("s1234567", "pca"), theirs | extra)
    collect(course, PCA, [download({f"{entry()}/A4.py": code(1), f"{entry()}/r.pdf": pdf()})])
    assert submitted(course) == theirs | {"r.pdf": pdf()}
    assert files_in(course.root / "unused/pca/s1234567") == {"README.md": b"mine"}
    assert (newest(course).days, clock(newest(course))) == (1, "timestamp.txt")


def test_an_instructors_edits_stay_until_newer_work_comes(course, download):
    configure(course)
    folder = course.submitted("s1234567", "pca")
    collect(course, PCA, [source := download({f"{entry()}/A4.py": code("typo")})])
    for edit in ({"A4.py": code("mended")}, {"r.pdf": pdf()}, {"A4.py": code("typo")}):
        write(folder, edit)
        expected = submitted(course)
        collect(course, PCA, [source])
        assert submitted(course) == expected
        assert newest(course).days == 0
    collect(course, PCA, [download({f"{entry(when='May 1, 2023 1126 PM')}/A4.py": code(2)})])
    assert submitted(course) == {"A4.py": code(2), "r.pdf": pdf()}


def test_two_runs_at_once_are_refused(course):
    with FileLock(course.state / "collect.lock"), pytest.raises(A4Error, match="is running"):
        collect(course, PCA)
