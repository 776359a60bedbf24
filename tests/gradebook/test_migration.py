"""A course that the first release made, by running that release."""

import os
import shutil
import subprocess
import sys
from itertools import count

import pytest

from grading.course import Course
from tests.collecting.helpers import AFTER, BEFORE, Repo, files_in
from tests.gradebook.helpers import ADA, BOB, CY, ROSTER, Term, case_in, code, report, work
from tests.gradebook.test_terms import killed_at
from tests.marking.helpers import read_rows
from tests.nbgrader.helpers import query

DEE, EVE, FAY, GUS = (f"s100000{n}" for n in range(4, 8))
# The first release's loader skipped the loop, and gave this exercise 0.
MISREAD = b"""
STEPS = [{"axis": 0}]
for step in STEPS:
    step["axis"] = 1

def only_num(X, non_num_idx):
    return np.delete(X, non_num_idx, axis=STEPS[0]["axis"])
"""


@pytest.fixture(scope="module")
def old(release, tmp_path_factory):
    term = Term(Course(tmp_path_factory.mktemp("old") / "course"))
    term.root.mkdir()

    def run(*arguments):
        command = [sys.executable, "-m", *map(str, arguments)]
        environment = os.environ | {"PYTHONPATH": str(release)}
        done = subprocess.run(
            command, cwd=term.root, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    run("grading", "init", ".")
    term.set_rules()
    repo = Repo(term.root.parent / "repo")
    repo.commit({"a4/reduction.py": code(8), "A4.pdf": report(9)}, BEFORE)
    repo.commit({"a4/reduction.py": code(8, "later")}, AFTER)
    more = f"{DEE},Dee,,{repo.folder}\n{EVE},Eve,,\n{FAY},Fay,,\n{GUS},Gus,,/nowhere\n"
    run(
        "grading",
        "roster",
        term.file("roster.csv", ROSTER.replace("email", "email,repository") + more),
    )
    undated = {f"{who}/{n}": data for who in (EVE, "team") for n, data in work(8, 9).items()}
    sources = [
        term.upload(0, report=9, files={"A4.py": code(8) + MISREAD, "notes.txt": b"notes"}),
        term.upload(2, "Bob", code=4, report=9),
        term.upload(0, "Cy", code=8, report=9),
        term.zip(undated),
    ]
    said = run("grading", "collect", "pca", *sources)
    run("grading", "collect", "pca", "--assign", f"{case_in(said.partition('Unmatched')[2])}={FAY}")
    run("nbgrader", "autograde", "pca")
    header = ",".join(f"Q{number}" for number in range(1, 10))
    rows = "".join(f"{id_},1,1,1,1,1,0,1,1,2\n" for id_ in (ADA, BOB, CY, DEE, EVE))
    run("grading", "marks", "pca", "--import", term.file("own.csv", f"id,{header}\n{rows}"))
    run("grading", "marks", "pca", "--output", "sheet.csv", "--question", "1")
    (term.course.submitted(CY, "pca") / "A4.py").write_bytes(code(7))
    run("grading", "export", "pca", "--output", "grades.csv")
    assert (term.root / ".a4/roster.json").is_file()
    return term


def copy_of(old, folder):
    return Term(Course(shutil.copytree(old.root, folder)))


def without_notes(rows):
    return {row["student_id"]: row | {"notes": ""} for row in rows}


def test_it_exports_the_same_and_the_next_run_lists_what_changes(old, tmp_path):
    term, before = copy_of(old, tmp_path / "course"), read_rows(old.root / "grades.csv")
    assert [(row["grade"], row["status"]) for row in before] == [
        *[("9.5", "final"), ("6.0", "final"), ("", "stale"), ("8.0", "final")],
        *[("10.0", "final"), ("", "unmarked"), ("", "not collected")],
    ]
    assert without_notes(term.rows().values()) == without_notes(before)
    assert (files_in(term.course.state / "collect"), term.course.secret) == (
        {},
        (old.root / ".a4/secret").read_bytes(),
    )

    sheet = (term.root / "sheet.csv").read_text("utf-8-sig").replace(",,,pca", ",1,,pca")
    assert "1 marks" in term.run("marks", "pca", "--import", term.file("back.csv", sheet))
    log = term.autograde()
    assert "6 to grade" in log
    assert f"Score changed for {ADA}: 7 -> 8" in log
    assert log.count("Score changed") == 2

    term.collect()
    term.settle()
    grades = [row["grade"] for row in term.rows().values()]
    assert grades == ["10.0", "6.0", "9.5", "10.0", "10.0", "10.0", ""]
    assert files_in(term.root / "unused") == files_in(old.root / "unused")


def test_a_kill_at_any_step_of_the_upgrade_loses_nothing(old, tmp_path):
    expected = without_notes(read_rows(old.root / "grades.csv"))
    for step in count(1):
        term = copy_of(old, tmp_path / str(step))
        with killed_at(step):
            term.export()
        was_done = query(term.course, "PRAGMA user_version") == [(2,)]
        assert without_notes(term.rows().values()) == expected
        assert files_in(term.course.file_store) == files_in(old.root / ".a4/collect/files")
        if was_done:
            break
    assert step > 2


def test_scores_under_another_limit_stay_stale(old, tmp_path):
    term = copy_of(old, tmp_path / "course")
    term.set_rules(rules="[grading]\ncpu_seconds = 20")
    assert term.grade() == ("", "stale")


@pytest.mark.parametrize("command", [("init", "."), ("export", "pca", "--output", "new.csv")])
def test_a_copy_without_its_hidden_folder_is_refused(old, tmp_path, command):
    term = copy_of(old, tmp_path / "course")
    shutil.rmtree(term.course.state)
    assert "copy it from the original" in term.run(*command, code=1)
