import csv
import re
import subprocess

from grading.material import BUNDLED
from tests.authoring.helpers import append, snapshot, succeed
from tests.handout.helpers import read

# A block of commands, or an order such as "Write `path`:" with the block of text below it.
STEP = re.compile(
    r"^```sh\n(?P<commands>.*?)^```$"
    r"|(?P<verb>Write|Replace|Append to)\s`(?P<path>\S+)`:\n\n(?P<fence>`{3,4})\w+\n"
    r"(?P<text>.*?)^(?P=fence)$",
    re.MULTILINE | re.DOTALL,
)


def follow(page, folder):
    said = []
    for step in STEP.finditer(page):
        for line in (step["commands"] or "").splitlines():
            if line.startswith("cd "):
                folder /= line.removeprefix("cd ")
            elif line.startswith(("a4", "nbgrader")):
                said.append(succeed(folder, line))
            else:
                subprocess.run(line.split(), cwd=folder, check=True)
        if step["path"]:
            path = folder / step["path"]
            assert path.exists() == (step["verb"] != "Write")
            if step["verb"] == "Append to":
                append(path, "\n" + step["text"])
            else:
                path.write_text(step["text"], encoding="utf-8")
    return "".join(said)


def test_the_page_leads_from_a_new_copy_to_exported_grades(tmp_path):
    ours = [BUNDLED / name for name in ("a4kit", "grading", "a4", "solutions")]
    before = list(map(snapshot, ours))
    said = follow(read(BUNDLED / "docs" / "own-course.md"), tmp_path)
    assert list(map(snapshot, ours)) == before

    assert "✓ centres Exercise 2, NearestMean: 0 right and 1 wrong answers" in said
    copy = tmp_path / "my-course"
    stub = read(copy / "handout/a4/centres.py")
    assert stub.count("raise NotImplementedError") == 3
    assert "argmin" not in stub
    assert read(copy / "handout/a4/distances.py") == read(copy / "a4/distances.py")
    [row] = csv.DictReader((copy / "course/grades.csv").read_text("utf-8-sig").splitlines())
    assert (float(row["code_score"]), row["status"]) == (4, "missing report")
