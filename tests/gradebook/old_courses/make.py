"""Make the two course folders here, by running the releases that wrote their formats.

    python -m tests.gradebook.old_courses.make

They are kept as archives, since a shallow clone lacks those commits.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import chdir
from datetime import datetime
from pathlib import Path

from grading.course import Course
from tests.collecting.helpers import AFTER, BEFORE, Repo
from tests.gradebook.helpers import ADA, BOB, CY, ROSTER, Term, case_in, code, report, work

HERE = Path(__file__).resolve().parent
DEE, EVE, FAY, GUS, HAL, IDA, JO, KIM = (f"s10000{n:02}" for n in range(4, 12))
RESIT = '[assignments.pca.resit]\nopens = "2023-06-01"\ndeadline = "2023-06-30"\n'
# The first release's loader skipped the loop, and gave this exercise 0.
MISREAD = b"""
STEPS = [{"axis": 0}]
for step in STEPS:
    step["axis"] = 1

def only_num(X, non_num_idx):
    return np.delete(X, non_num_idx, axis=STEPS[0]["axis"])
"""
ON_THE_PAGE = f"""
from a4.checks.pca import assignment as PCA
from grading.course import Course
from grading.gradebook.database import open_gradebook
from grading.gradebook.marks import Mark, load_marks
from grading.gradebook.rubric import Item
from grading.marking.page import Request, marking_page, reply_to
from grading.marking.saving import Change

course = Course(".")
def ask(student, action, task, **fields):
    id_ = load_marks(course, PCA)[student].id
    return reply_to(Request(action, task, "Lee", **fields), course, id_, lambda *_: "")
def save(student, task, mark):
    seen = ask(student, "open", task)
    ask(student, "save", task, changes=[Change(seen["id"], seen["version"], seen["work"], mark)])

marking_page(course, load_marks(course, PCA)["{ADA}"].id, "")
ask("{ADA}", "item", "question_9", items=(None, Item(-0.25, "No unit", "Give the unit.")))
items = [row["item"] for row in ask("{ADA}", "open", "question_9")["items"]]
ask("{ADA}", "item", "question_9", items=(items.pop(3), None))
save("{ADA}", "question_9", Mark(items=tuple(i.id for i in items), is_summed=True, comment="Why?"))
save("{BOB}", "only_num", Mark(manual=0.5, comment="Half of it works."))
save("{FAY}", "question_2", Mark(manual=0.5, extra_credit=0.25, comment="Neat."))
ask("{EVE}", "flag", "question_1", flags=(None, "Looks familiar"))
with open_gradebook(course) as gradebook:
    gradebook.grant_extension("pca", "{BOB}", days=1)
"""


class OldTerm(Term):
    def __init__(self, folder, commit):
        super().__init__(Course(folder / "course"))
        self.root.mkdir()
        self.source = folder / "source"
        subprocess.run(["git", "archive", "--output", folder / "source.zip", commit], check=True)
        shutil.unpack_archive(folder / "source.zip", self.source)

    def python(self, *arguments):
        environment = os.environ | {"PYTHONPATH": str(self.source), "LOGNAME": "teacher"}
        command = [sys.executable, *map(str, arguments)]
        done = subprocess.run(
            command, cwd=self.root, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def run(self, *arguments, code=0):
        return self.python("-m", "grading", *arguments)

    def autograde(self):
        return self.python("-m", "nbgrader", "autograde", "pca")

    def give(self, *students, marks="1,1,1,1,1,0,1,1,2"):
        header = ",".join(f"Q{number}" for number in range(1, 10))
        rows = "".join(f"{id_},{marks}\n" for id_ in students)
        self.run("marks", "pca", "--import", self.file("own.csv", f"id,{header}\n{rows}"))

    def begin(self, more_columns="", more_rows=""):
        self.run("init", ".")
        self.set_rules()
        repo = Repo(self.root.parent / "repo")
        repo.commit({"a4/reduction.py": code(8), "A4.pdf": report(9)}, BEFORE)
        repo.commit({"a4/reduction.py": code(8, "later")}, AFTER)
        rows = f"{DEE},Dee,,{repo.folder}\n{EVE},Eve,,\n{FAY},Fay,,\n{GUS},Gus,,/nowhere\n"
        header = ROSTER.replace("email", f"email,repository{more_columns}")
        self.run("roster", self.file("roster.csv", header + rows + more_rows))
        undated = {f"{who}/{n}": data for who in (EVE, "who") for n, data in work(8, 9).items()}
        said = self.collect(
            self.upload(0, report=9, files={"A4.py": code(8) + MISREAD, "notes.txt": b"notes"}),
            self.upload(2, "Bob", code=4, report=9),
            self.upload(5, "Cy", code=8, report=9),
            self.zip(undated),
        )
        self.collect("--assign", f"{case_in(said.partition('Unmatched')[2])}={FAY}")


def format_1(term):
    term.begin()
    term.autograde()
    term.give(ADA, BOB, CY, DEE, EVE)
    term.run("marks", "pca", "--output", "sheet.csv", "--question", "1")
    (term.course.submitted(CY, "pca") / "A4.py").write_bytes(code(7))
    term.export()


def format_2(term):
    term.begin(",team", f"{HAL},Hal,,,Owls 1\n{IDA},Ida,,,Owls 1\n{JO},Jo,,,\n{KIM},Kim,,,\n")
    term.set_rules(RESIT)
    stamp = {"timestamp.txt": b"2023-05-01 12:00:00 UTC"}
    folders = {f"{who}/{n}": d for who in (HAL, KIM) for n, d in (work(6, 9) | stamp).items()}
    said = term.collect(term.zip(folders | {"stray.pdf": report(1)}), "--on-time", "all")
    term.collect("--dismiss", case_in(said.partition("Unmatched")[2]), "--dismiss", case_in(said))
    (term.course.submitted(IDA, "pca") / "A4.py").write_bytes(code(7, "repaired"))
    term.collect("--no-git")
    for name, content in work(8, 9).items():
        term.file(f"course/submitted/{JO}/pca/{name}", content)
    term.autograde()
    term.give(ADA, BOB, CY, DEE, EVE, FAY, HAL, JO)
    term.collect("--no-git", term.upload(3, "Bob", code=8, report=9))
    term.autograde()
    sheet = term.run("marks", "pca", "--output", "later.csv") and (term.root / "later.csv")
    sheet.write_text(
        sheet.read_text("utf-8-sig").replace("1?", "0").replace("0?", "0").replace("2?", "0")
    )
    term.run("marks", "pca", "--import", sheet)
    term.collect(
        "--no-git",
        term.upload(0, "Cy", files={"doctors_note.pdf": b"%PDF"}, time=datetime(2023, 6, 9)),
    )
    term.autograde()
    term.python("-c", ON_THE_PAGE)
    term.run("excuse", "pca", IDA, "3", "--reason", "Cannot see the figure")
    term.run("rule", "pca", GUS, "6", "--reason", "Lost in the post")
    term.run(
        "times",
        "pca",
        term.file("t.csv", f"id,extension,handed_in\n{FAY},,2023-05-02 12:00\n{DEE},2023-05-02,"),
    )
    term.run("forget", KIM, "--yes")
    term.autograde()
    term.run("marks", "pca", "--output", "sheet.csv", "--question", "1")
    term.run("feedback", "pca", "--format", "plain", "--output", "pages.zip")
    term.export()


if __name__ == "__main__":
    for commit, play in {"67f38a9": format_1, "1df998c": format_2}.items():
        with tempfile.TemporaryDirectory() as scratch:
            play(OldTerm(Path(scratch), commit))
            with chdir(scratch):
                shutil.make_archive(str(HERE / play.__name__), "xztar", base_dir="course")
