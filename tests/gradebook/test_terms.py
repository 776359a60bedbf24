"""Random terms through the real commands: each exported grade is the model's, or is held."""

import shutil
import zipfile
from collections import Counter
from dataclasses import replace
from datetime import UTC, timedelta
from zoneinfo import ZoneInfo

import pytest
import time_machine
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from nbgrader.converters import Autograde

from a4.checks.pca import assignment as PCA
from a4.checks.ssc import assignment as SSC
from grading.gradebook.database import connect
from tests.collecting.helpers import Repo, files_in
from tests.gradebook.helpers import ADA, BOB, DEADLINE, IDS, NAMES, code, killed_at, report
from tests.gradebook.model import RESIT_CAP, RESIT_ENDS, RESIT_OPENS, HandIn, Student
from tests.grades import record_marks
from tests.marking.helpers import read_rows
from tests.nbgrader.helpers import query

ZONE = ZoneInfo("Europe/Amsterdam")
STUDENTS = st.sampled_from([ADA, BOB])
WORK = st.tuples(st.sampled_from([None, 0, 4, 8]), st.sampled_from([None, 0, 4.5, 9]))
HOURS = st.sampled_from([1, 5, 11, 26])
SSC_DEADLINE = DEADLINE - timedelta(days=10)
ROWS = ("grade", "comment", "submitted_notebook", "submitted_assignment")
RULES = f"""
[assignments.pca.resit]
opens = "{RESIT_OPENS}"
deadline = "{RESIT_ENDS}"
cap = {RESIT_CAP}
[assignments.ssc]
deadline = "{SSC_DEADLINE}"
weights = {{code = 0, report = 1}}
"""


class Terms(RuleBasedStateMachine):
    def __init__(self, term, clock, played):
        super().__init__()
        self.term, self.clock, self.now = term, clock, DEADLINE - timedelta(hours=8)
        self.played, self.patch = played, pytest.MonkeyPatch()
        self.extensions, self.repositories, self.serial = {}, {}, 0
        self.entered, self.ssc, self.has_other_points = set(), {}, False
        self.wait(0)
        term.use_exchange()

    @initialize(is_team=st.booleans(), slip_days=st.sampled_from([0, 2]))
    def begin(self, is_team, slip_days):
        self.students = {id_: Student(slip_days=slip_days) for id_ in (ADA, BOB)}
        self.late, self.is_team = f"[late]\nslip_days = {slip_days}", is_team
        self.term.set_rules(RULES, self.late)
        if is_team:
            self.played["team"] += 1
            self.students[BOB].hand_ins = self.students[ADA].hand_ins
            self.term.run("roster", self.term.file("teams.csv", f"id,team\n{ADA},T\n{BOB},T\n"))

    def team_of(self, student):
        return [ADA, BOB] if self.is_team else [student]

    def wait(self, hours):
        self.now += timedelta(hours=hours)
        self.clock.move_to(self.now.replace(tzinfo=ZONE).astimezone(UTC))

    def files(self, student, work, module="A4.py"):
        """Records the hand-in in the model too."""
        score, points = work if work != (None, None) else (8, 9)
        self.students[student].hand_ins.append(HandIn(self.now, score, points))
        self.played["resit" if self.now >= RESIT_OPENS else "hand-in"] += 1
        self.serial += 1
        files = {} if score is None else {module: code(score, self.serial)}
        return files | ({} if points is None else {"A4.pdf": report(points)})

    def download(self, student, files, time):
        return self.term.upload(0, list(NAMES)[IDS.index(student)], files=files, time=time)

    @rule(student=STUDENTS, work=WORK, hours=HOURS, step=st.integers(1, 40))
    def upload(self, student, work, hours, step):
        self.wait(hours)
        source = self.download(student, self.files(student, work), self.now)
        with killed_at(step):
            self.term.collect(source)
        self.term.collect(source)

    @rule(student=STUDENTS, work=WORK, hours=HOURS, is_entered=st.booleans())
    def folder(self, student, work, hours, is_entered):
        """It has no time at first. Then the teacher enters one, or it comes again with its own."""
        self.wait(hours)
        files = {f"{student}/{name}": data for name, data in self.files(student, work).items()}
        source, time = self.term.zip(files, time=self.now.timetuple()[:6]), self.now
        self.term.collect(source)
        self.term.settle()
        self.each_grade_is_right_or_held()
        if is_entered and time < RESIT_OPENS and student not in self.entered:
            self.entered.update(self.team_of(student))
            self.played["entered time"] += 1
            rows = "".join(f"{id_},{time}\n" for id_ in self.team_of(student))
            self.term.run("times", "pca", self.term.file("times.csv", "id,handed_in\n" + rows))
        else:
            stamp = time.replace(tzinfo=ZONE).isoformat().encode()
            files[f"{student}/timestamp.txt"] = stamp
            self.term.collect(self.term.zip(files, time=time.timetuple()[:6]))

    @rule(student=STUDENTS, works=st.lists(st.tuples(WORK, HOURS), min_size=1, max_size=3))
    def push(self, student, works):
        if student not in self.repositories:
            self.repositories[student] = Repo(self.term.root.parent / "repos" / student)
            listed = self.term.file("more.csv", f"id,repository\n{student},repos/{student}\n")
            self.term.run("roster", listed)
        for work, hours in works:
            self.wait(hours)
            files = self.files(student, work, "a4/reduction.py")
            self.repositories[student].commit(files, f"{self.now:%Y-%m-%dT%H:%M}+02:00")
        self.term.collect()
        for hand_in in self.students[student].hand_ins[-len(works) :]:
            hand_in.seen = self.now

    @rule(student=STUDENTS, works=st.lists(st.tuples(WORK, HOURS), min_size=1, max_size=2))
    def exchange(self, student, works):
        for work, hours in works:
            self.wait(hours)
            time = self.now.replace(tzinfo=ZONE).astimezone(UTC)
            self.term.submit(student, time, self.files(student, work))
        assert self.term.api().collect("pca")["success"]

    @rule(step=st.integers(1, 25), force=st.booleans())
    def autograde(self, step, force):
        api = self.term.api(assignment_id="pca")
        if self.term.course.submitters("pca"):
            with killed_at(step):
                Autograde(api.coursedir, parent=api, force=force).start()

    @rule()
    def mark(self):
        self.term.autograde()
        self.term.mark()

    @rule(student=STUDENTS, hours=st.sampled_from([3, 24, 40]), in_nbgrader=st.booleans())
    def extend(self, student, hours, in_nbgrader):
        in_nbgrader = in_nbgrader and bool(self.students[student].hand_ins)
        if in_nbgrader:
            with self.term.api().gradebook as gradebook:
                gradebook.grant_extension("pca", student, hours=hours)
        self.students[student].deadline = DEADLINE + timedelta(hours=hours)
        self.extensions[student] = None if in_nbgrader else self.students[student].deadline
        typed = "".join(
            f'extensions.{s} = "{time}"\n' for s, time in self.extensions.items() if time
        )
        self.term.set_rules(typed + RULES, self.late)

    @precondition(lambda self: DEADLINE < self.now < RESIT_OPENS)
    @rule(student=STUDENTS, work=WORK, hours=HOURS)
    def resit(self, student, work, hours):
        self.now = RESIT_ENDS - timedelta(hours=12)
        self.upload(student, work, hours, step=0)

    @rule(student=STUDENTS, grade=st.sampled_from([None, 3, 7]))
    def ruling(self, student, grade):
        if grade:
            self.played["ruling"] += 1
            self.term.run("rule", "pca", student, grade, "--reason", "The board")
        elif self.students[student].ruling:
            self.term.run("rule", "pca", student, "--undo")
        self.students[student].ruling = grade

    @precondition(lambda self: any(each.hand_ins for each in self.students.values()))
    @rule()
    def feedback(self):
        self.term.settle()
        if not any(row["grade"] for row in self.term.rows().values()):
            return
        self.term.run("feedback", "pca", "--format", "plain", "--output", "pages.zip")
        pages = "".join(zipfile.ZipFile(self.term.root / "pages.zip").namelist())
        for id_ in (id_ for id_ in self.students if id_ in pages):
            self.played["feedback"] += 1
            self.students[id_].feedback.append(self.now)

    @precondition(lambda self: self.term.marked and not self.has_other_points)
    @rule()
    def change_points(self):
        """A report is worth the same share as before, once it has been marked again."""
        questions = [replace(q, points=q.points * (1 + (q.number == 2))) for q in PCA.questions]
        self.patch.setitem(vars(PCA), "questions", tuple(questions))
        self.played["points"] += 1
        self.has_other_points = True
        self.term.marked.clear()

    @rule(student=STUDENTS, days=st.integers(0, 3))
    def other_assignment(self, student, days):
        """Its deadline was the earlier one, so it has first call on the slip days."""
        if student not in self.ssc:
            self.played["other assignment"] += 1
            self.hand_in_ssc(student, days)
            for id_ in self.team_of(student):
                used = min(days, self.students[id_].slip_days)
                self.students[id_].slip_days -= used
                self.ssc[id_] = f"{10 - days + used:.1f}"

    def hand_in_ssc(self, student, days):
        time = SSC_DEADLINE + timedelta(days=days, hours=-3)
        self.term.run(
            "collect", "ssc", self.download(student, {"SSC.pdf": report(9)}, time), "--no-git"
        )
        full = {q.number: (q.points * (not q.bonus), "") for q in SSC.questions}
        record_marks(self.term.course, SSC, {student: full})

    @invariant()
    def each_grade_is_right_or_held(self):
        rows = self.term.rows()
        for id_, student in self.students.items():
            assert rows[id_]["grade"] in ("", student.grade()), rows[id_]

    @invariant()
    def all_can_be_rebuilt_from_the_facts(self):
        def everything():
            grades = self.term.rows(), self.ssc_grades()
            rows = [sorted(query(self.term.course, f"SELECT * FROM {t}"), key=str) for t in ROWS]
            return (
                grades,
                rows,
                [files_in(self.term.root / name) for name in ("submitted", "unused")],
            )

        before = everything()
        for name in ("submitted", "unused"):
            shutil.rmtree(self.term.root / name, ignore_errors=True)
        with connect(self.term.course, write=True) as db:
            for table in (*ROWS, "a4_shown"):
                db.execute(f"DELETE FROM {table}")
        assert everything() == before

    def ssc_grades(self):
        if self.ssc:
            self.term.run("export", "ssc", "--output", "ssc.csv")
        rows = read_rows(self.term.root / "ssc.csv") if self.ssc else ()
        return {row["student_id"]: row["grade"] for row in rows if row["student_id"] in self.ssc}

    def finish(self):
        """The advised commands settle every grade, and no report is marked twice."""
        self.wait(100)
        self.term.collect(self.term.upload(0, "Cy", code=8, report=9))
        self.hand_in_ssc(IDS[2], 0)
        for _ in range(5):
            self.term.settle()
            for id_, row in self.term.rows().items():
                if "could beat the ruling" in row["notes"]:
                    self.term.follow(row["notes"], "rule")
                    self.students[id_].ruling = None
                elif "teammate's code scores higher" in row["notes"]:
                    self.term.follow(row["notes"], "collect pca --count")  # the newest
                    break
        rows = self.term.rows()
        for id_, student in self.students.items():
            assert rows[id_]["grade"] == student.grade(), rows[id_]["notes"]
        assert self.ssc_grades() == self.ssc
        assert len(set(self.term.marked)) == len(self.term.marked)

    def teardown(self):
        try:
            if self.serial:
                self.finish()
        finally:
            self.patch.undo()


def test_random_terms(new_term):
    played = Counter()
    chosen = settings(
        max_examples=16,
        stateful_step_count=12,
        derandomize=True,
        deadline=None,
        database=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    with time_machine.travel(DEADLINE) as clock:
        run_state_machine_as_test(lambda: Terms(new_term(), clock, played), settings=chosen)
    assert len(played) == 8, played
