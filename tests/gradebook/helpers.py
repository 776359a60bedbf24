"""A term of a small simulated class, run through the commands that its teacher would give."""

import json
import re
import shlex
import sys
from contextlib import chdir, contextmanager, suppress
from datetime import datetime, timedelta
from itertools import count
from pathlib import Path

import pytest
from jupyter_core.application import NoStart
from nbgrader.apps import NbGraderAPI, NbGraderApp
from nbgrader.converters import Autograde
from nbgrader.coursedir import CourseDirectory
from nbgrader.utils import capture_log
from traitlets.config.loader import PyFileConfigLoader

from a4.checks.pca import assignment as PCA
from grading.demo.download import SimulatedUpload
from grading.gradebook import facts
from tests.collecting.helpers import zipped
from tests.grades import record_marks, standings_by_id
from tests.marking.helpers import a4_grade, read_rows, set_rules
from tests.nbgrader.helpers import REFERENCE

ADA, BOB, CY = IDS = ("s1000001", "s1000002", "s1000003")
NAMES = {"Ada": "Ada Voorbeeld", "Bob": "Bob Berg", "Cy": "Cy Smit"}
ROSTER = "student_id,name,email\n" + "".join(
    f"{id_},{name},{first.lower()}@example.org\n"
    for id_, (first, name) in zip(IDS, NAMES.items(), strict=True)
)
DEADLINE = datetime(2023, 5, 1, 23, 59)
_SERIAL = count()


def code(score, remark=""):
    """A module that earns `score` of 8."""
    names = (name for exercise in PCA.exercises[score:] for name in exercise.functions)
    broken = (f"def {name}(*arguments, **options):\n    return 'wrong'\n" for name in names)
    return "\n\n".join([REFERENCE, *broken, f"# {remark}\n"]).encode()


def report(points):
    """A report that a marker finds worth `points` of 9. Each is unlike any other."""
    return f"%PDF-1.7 worth {points} number {next(_SERIAL)}".encode()


def work(code_score=None, points=None):
    files = {} if code_score is None else {"A4.py": code(code_score)}
    return files | ({} if points is None else {"report.pdf": report(points)})


class Term:
    def __init__(self, course):
        self.course, self.root = course, course.root
        self.marked = []  # the reports that a marker has had to read

    def run(self, *arguments, code=0):
        return a4_grade(self.root, *arguments, code=code)

    def set_rules(self, pca="", rules="", deadline=f"{DEADLINE:%Y-%m-%d %H:%M}"):
        set_rules(self.course, rules, pca, deadline)

    def file(self, name, content, encoding="utf-8"):
        path = self.root.parent / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(
            content.encode(encoding, "replace") if isinstance(content, str) else content
        )
        return path

    def zip(self, files, **options):
        return self.file(f"{next(_SERIAL)}.zip", zipped(files, **options))

    def upload(self, days_late, who="Ada", code=None, report=None, files=None, time=None):
        """A Brightspace download with one entry, from three hours before the end of that day."""
        time = time or DEADLINE + timedelta(days=days_late, hours=-3)
        folder = SimulatedUpload(41001 + list(NAMES).index(who), NAMES[who], time, {}).folder
        files = work(code, report) | (files or {})
        return self.zip({f"{folder}/{name}": content for name, content in files.items()})

    def collect(self, *arguments, code=0):
        return self.run("collect", "pca", *arguments, code=code)

    def follow(self, advice, start):
        """Run the last command in `advice` that starts so."""
        return self.run(*shlex.split(re.findall(rf"`a4-grade ({start}[^`]*)`", advice)[-1]))

    def api(self, **settings):
        config = PyFileConfigLoader(str(self.root / "nbgrader_config.py")).load_config()
        return NbGraderAPI(CourseDirectory(config=config, **settings), config=config)

    def autograde(self):
        api = self.api(assignment_id="pca")
        outcome = capture_log(Autograde(api.coursedir, parent=api))
        assert outcome["success"] or "no submission" in outcome["log"], outcome
        return outcome["log"]

    def nbgrader(self, *arguments, folder=None):
        """nbgrader's command line, in this process."""
        app, path = NbGraderApp.instance(), list(sys.path)
        try:
            with chdir(folder or self.root), suppress(NoStart):
                app.initialize(list(arguments))
                app.start()
        finally:
            app.reset()
            sys.path[:] = path

    def use_exchange(self):
        """Returns a student's home folder."""
        places = {name: str(self.root.parent / name) for name in ("root", "cache")}
        settings = "".join(f"c.Exchange.{key} = {path!r}\n" for key, path in places.items())
        (self.root.parent / "root").mkdir()
        with (self.root / "nbgrader_config.py").open("a") as config:
            config.write(settings)
        own = f"{settings}c.CourseDirectory.course_id = 'a4'"
        return self.file("home/nbgrader_config.py", own).parent

    def submit(self, student, time, files):
        """As `nbgrader submit` leaves it in the exchange. `time` is in UTC."""
        stamp = f"{time:%Y-%m-%d %H:%M:%S.%f} UTC"
        extra = {"timestamp.txt": stamp, "submission_secret.txt": f"secret{next(_SERIAL)}"}
        for name, content in (files | extra).items():
            self.file(f"root/a4/inbound/{student}+pca+{stamp}+x/{name}", content)

    def mark(self):
        """Give each report that waits in Formgrader what it is worth."""
        marked = set()  # a team's report comes once
        for student, each in standings_by_id(self.course, PCA).items():
            waits = each.lead.report and each.marks["question_2"].score is None
            if waits and marked.isdisjoint(
                (id_, each.lead.report.content) for id_ in each.partners
            ):
                marked.add((student, each.lead.report.content))
                path = self.course.submitted(student, "pca") / each.lead.report.file.path
                self.marked.append(path.read_bytes())
                worth = re.search(rb"worth (\S+)", self.marked[-1])
                share = float(worth[1]) / 9 if worth else 0
                given = {
                    q.number: (share * q.points * (not q.bonus), "Seen.") for q in PCA.questions
                }
                record_marks(self.course, PCA, {student: given})

    def settle(self):
        """Autograde and mark, until no report waits."""
        before = None
        while before != len(self.marked):
            before = len(self.marked)
            self.autograde()
            self.mark()

    def export(self, *options, code=0):
        return self.run("export", "pca", *(options or ("--output", "grades.csv")), code=code)

    def rows(self):
        self.export()
        return {row["student_id"]: row for row in read_rows(self.root / "grades.csv")}

    def grade(self, student=ADA):
        row = self.rows()[student]
        return row["grade"], row["status"]


class Killed(BaseException):
    pass


@contextmanager
def killed_at(step):
    """Stop the command at its `step`th move or removal of a file, or addition of facts."""
    steps = count(1)

    def mortal(action):
        def act(*arguments, **options):
            if next(steps) == step:
                raise Killed
            return action(*arguments, **options)

        return act

    with pytest.MonkeyPatch.context() as patch, suppress(Killed):
        for owner, name in (
            (Path, "rename"),
            (Path, "replace"),
            (Path, "unlink"),
            (facts.FactKind, "add"),
        ):
            patch.setattr(owner, name, mortal(getattr(owner, name)))
        yield


def notebook(*sources):
    cells = [{"cell_type": "code", "source": source, "outputs": []} for source in sources]
    return json.dumps({"cells": cells, "nbformat": 4}).encode()


def case_in(output):
    return re.search(r"(?m)^  ([0-9a-f]{8})  ", output)[1]


def traces(folder, *words):
    """The files that have one of `words` in their path or their bytes."""
    found = ((p, bytes(p) + (p.read_bytes() if p.is_file() else b"")) for p in folder.rglob("*"))
    return [path for path, data in found if any(w.lower().encode() in data.lower() for w in words)]
