"""Small simulated hand-ins, and real git repositories."""

import io
import os
import subprocess
import zipfile
from pathlib import Path
from types import SimpleNamespace

from a4.checks.pca import assignment as PCA
from grading.collecting import run
from grading.collecting.roster import import_roster
from grading.collecting.summary import unmatched
from grading.gradebook.database import connect
from grading.gradebook.students import load_class
from grading.ledger.rebuild import locked
from grading.ledger.standings import latest
from grading.reading.work import handout_stub
from tests.grades import standings_by_id

STUB = handout_stub(PCA)
DEADLINE = "2023-05-01 23:59"
BEFORE, AFTER = "2023-05-01T12:00+02:00", "2023-05-03T12:00+02:00"


def code(mark):
    return f"def center_and_scale(X):\n    return {mark!r}\n".encode()


def solved(mark, stub=STUB):
    """The handout's module with the first exercise filled in."""
    line = b"raise NotImplementedError  # replace this line with your code"
    return stub.replace(line, f"return {mark!r}".encode(), 1)


def pdf(mark=""):
    return f"%PDF-1.7 {mark}".encode()


def zipped(files, time=(2023, 5, 4, 9, 0, 0)):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in files.items():
            member = name if isinstance(name, zipfile.ZipInfo) else zipfile.ZipInfo(name, time)
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return data.getvalue()


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return str(folder)


def entry(who="Ada Voorbeeld", when="May 1, 2023 926 PM", user=41001):
    return f"{user}-7702 - {who} - {when}"


def enrol(course, text):
    path = course.root.parent / "roster.csv"
    path.write_text(text, encoding="utf-8")
    return import_roster(course, path)


def configure(course, extra="", deadline=DEADLINE):
    (course.root / "course.toml").write_text(
        f'timezone = "Europe/Amsterdam"\n[assignments.pca]\ndeadline = "{deadline}"\n{extra}'
    )


def collect(course, assignment, sources=()):
    with locked(course, "collect", patience=0):
        ledger = run.collect(course, assignment, run.read_sources(course, assignment, sources))
    students = ledger.standings.students
    unused = {each.student.id: sorted(each.unused) for each in students if each.unused}
    return SimpleNamespace(
        changed=ledger.standings.changed, unmatched=[*unmatched(ledger)], unused=unused
    )


def roster_of(course):
    with connect(course) as db:
        return load_class(db).roster


def standing(course, student="s1234567"):
    return standings_by_id(course, PCA)[student]


def newest(course, student="s1234567"):
    """The timing of the newest attempt."""
    return latest(standing(course, student).story.attempts[-1].works).timing


def cases(course):
    """By student, why work of theirs may not have been collected."""
    everyone = standings_by_id(course, PCA).items()
    return {
        id_: each.reason for id_, each in everyone if each.status in ("not collected", "unclear")
    }


def files_in(folder):
    paths = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def submitted(course, student="s1234567", assignment="pca"):
    found = files_in(course.submitted(student, assignment))
    found.pop("timestamp.txt", None)
    return found


def snapshot(folder):
    """Every file with its inode and time, so that writing the same bytes again shows too."""
    return {
        path: (path.stat().st_ino, path.stat().st_mtime_ns)
        for path in folder.rglob("*")
        if path.is_file() and path.name not in ("gradebook.db", "collect.lock", "ledger.lock")
    }


class Repo:
    def __init__(self, folder, files=None):
        self.folder = folder
        folder.mkdir(parents=True)
        self.git("init", "-q", "-b", "main", "--template=")
        self.commit(files or {"a4/reduction.py": STUB}, "2023-04-01T09:00+02:00")

    def git(self, *arguments, when=BEFORE):
        when = when.replace("+", ":00+")
        environment = os.environ | {"GIT_AUTHOR_DATE": when, "GIT_COMMITTER_DATE": when}
        identity = ["-c", "user.name=Simulated", "-c", "user.email=simulated@example.org"]
        done = subprocess.run(
            ["git", *identity, *arguments],
            cwd=self.folder,
            env=environment,
            check=True,
            capture_output=True,
            text=True,
        )
        return done.stdout.strip()

    def commit(self, files, when=BEFORE):
        write(self.folder, files)
        self.git("add", "-A")
        self.git("commit", "-qm", "Work", when=when)
        return self.git("rev-parse", "HEAD")
