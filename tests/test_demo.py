import csv
import zipfile

from click.testing import CliRunner

from grading.cli import main
from tests.marking.helpers import a4_grade


def test_the_demo_goes_from_repositories_and_a_download_to_grades(tmp_path):
    run = CliRunner().invoke(main, ["demo", str(tmp_path), "--students", "6"])
    assert run.exit_code == 0, run.output
    course = tmp_path / "course"
    for name in ("pca", "ssc"):
        with (course / f"{name}-grades.csv").open(encoding="utf-8-sig") as file:
            right, wrong, blank, late, no_code, unmarked = csv.DictReader(file)
        assert float(right["code_score"]) == float(unmarked["code_score"]) == 8
        assert 0 < float(wrong["code_score"]) < 8
        assert float(blank["code_score"]) == 0
        assert (late["status"], float(late["late_penalty"])) == ("final", 1)
        assert no_code["status"] == "missing code"
        assert (unmarked["status"], unmarked["grade"]) == ("unmarked", "")
        assert right["grade"] in (course / f"{name}-import.csv").read_text(encoding="utf-8")
        assert len(zipfile.ZipFile(course / f"{name}-feedback.zip").namelist()) >= 5
        assert a4_grade(course, "similar", name).startswith("No pair shares more than chance")
    opened = [
        line.split()[0] for line in run.output.splitlines() if line.startswith(f"  {tmp_path}")
    ]
    assert len(opened) == 5
    assert all((tmp_path / path).exists() for path in opened)


def test_the_demo_overwrites_nothing(tmp_path):
    (tmp_path / "thesis.txt").write_text("years of work")
    run = CliRunner().invoke(main, ["demo", str(tmp_path)])
    assert run.exit_code == 1
    assert "is not empty" in run.output
