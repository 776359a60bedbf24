"""Random terms against a small model: each exported grade is the model's, or else it is held."""

from contextlib import contextmanager, suppress
from datetime import UTC, timedelta
from math import ceil
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest
import time_machine
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    rule,
    run_state_machine_as_test,
)
from nbgrader.converters import Autograde

from grading.gradebook import database
from tests.collecting.helpers import Repo
from tests.gradebook.helpers import DEADLINE, IDS, NAMES, code, report

ZONE = ZoneInfo("Europe/Amsterdam")
STUDENTS = st.sampled_from(IDS[:2])
WORK = st.tuples(st.sampled_from([None, 0, 4, 8]), st.sampled_from([None, 0, 4.5, 9]))
HOURS = st.sampled_from([1, 5, 11, 26])


def best_grade(hand_ins, deadline):
    """`hand_ins` are (time, code's score, report's points), in order. None is a part left out."""
    best = 0
    for day in range(40):
        seen = [each for each in hand_ins if ceil((each[0] - deadline) / timedelta(days=1)) <= day]
        scores = [score for _, score, _ in seen if score is not None]
        points = [points for _, _, points in seen if points is not None]
        if scores and points:
            best = max(best, scores[-1] / 2 + points[-1] * 6 / 9 - day)
    return f"{best:.1f}"


class Killed(BaseException):
    pass


@contextmanager
def killed_at(step):
    """Stop the command at its `step`th rename or commit."""
    steps = iter(range(1, 10**6))

    def mortal(action):
        def act(*arguments):
            if next(steps) == step:
                raise Killed
            return action(*arguments)

        return act

    with pytest.MonkeyPatch.context() as patch, suppress(Killed):
        for owner, name in ((Path, "rename"), (Path, "replace"), (database, "user_name")):
            patch.setattr(owner, name, mortal(getattr(owner, name)))
        yield


class Terms(RuleBasedStateMachine):
    def __init__(self, term, clock):
        super().__init__()
        self.term, self.clock, self.now = term, clock, DEADLINE - timedelta(hours=8)
        self.hand_ins = {student: [] for student in IDS}
        self.extensions, self.repositories, self.serial = {}, {}, 0
        self.wait(0)
        term.use_exchange()

    def wait(self, hours):
        self.now += timedelta(hours=hours)
        self.clock.move_to(self.now.replace(tzinfo=ZONE).astimezone(UTC))

    def files(self, student, work, module="A4.py"):
        """Records the hand-in in the model too."""
        score, points = work if work != (None, None) else (8, 9)
        self.hand_ins[student].append((self.now, score, points))
        self.serial += 1
        files = {} if score is None else {module: code(score, self.serial)}
        return files | ({} if points is None else {"A4.pdf": report(points)})

    @rule(student=STUDENTS, work=WORK, hours=HOURS, step=st.integers(1, 12))
    def upload(self, student, work, hours, step):
        self.wait(hours)
        who, files = list(NAMES)[IDS.index(student)], self.files(student, work)
        source = self.term.upload(0, who, files=files, time=self.now)
        with killed_at(step):
            self.term.collect(source)
        self.term.collect(source)

    @rule(student=STUDENTS, work=WORK, hours=HOURS, is_undated_at_first=st.booleans())
    def folder(self, student, work, hours, is_undated_at_first):
        self.wait(hours)
        files = {f"{student}/{name}": data for name, data in self.files(student, work).items()}
        if is_undated_at_first:
            self.term.collect(self.term.zip(files, time=self.now.timetuple()[:6]))
            self.term.settle()
            self.each_grade_is_right_or_held()
        stamp = self.now.replace(tzinfo=ZONE).isoformat().encode()
        self.term.collect(self.term.zip(files | {f"{student}/timestamp.txt": stamp}))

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
        if in_nbgrader and (self.term.root / "autograded" / student / "pca").is_dir():
            self.term.autograde()
            with self.term.api().gradebook as gradebook:
                gradebook.grant_extension("pca", student, hours=hours)
                gradebook.update_or_create_student(student, first_name="Renamed")
        else:
            in_nbgrader = False
        self.extensions[student] = DEADLINE + timedelta(hours=hours), in_nbgrader
        typed = (
            f'extensions.{s} = "{t}"' for s, (t, there) in self.extensions.items() if not there
        )
        self.term.set_rules("\n".join(typed))

    def expected(self, student):
        return best_grade(self.hand_ins[student], self.extensions.get(student, [DEADLINE])[0])

    @invariant()
    def each_grade_is_right_or_held(self):
        for student, row in self.term.rows().items():
            assert row["grade"] in ("", self.expected(student)), row

    def teardown(self):
        """In the end, the advised commands settle every grade, and no report is marked twice."""
        self.wait(100)
        self.term.collect(self.term.upload(0, "Cy", code=8, report=9))
        self.term.settle()
        rows = self.term.rows()
        assert [rows[s]["grade"] for s in IDS[:2]] == [self.expected(s) for s in IDS[:2]], rows
        assert len(set(self.term.marked)) == len(self.term.marked)


def test_random_terms(new_term):
    chosen = settings(
        max_examples=12,
        stateful_step_count=10,
        derandomize=True,
        deadline=None,
        database=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    with time_machine.travel(DEADLINE) as clock:
        run_state_machine_as_test(lambda: Terms(new_term(), clock), settings=chosen)
