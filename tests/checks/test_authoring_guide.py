import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
# A paragraph that names a file, and the block of code below it.
STEP = re.compile(r"^[A-Z][^\n`]*`([\w/]+\.(?:py|md))`.*?^(`{3,4})\w+\n(.*?)^\2$", re.M | re.S)


def test_following_the_guide_adds_a_working_exercise(tmp_path):
    for folder in ("a4", "solutions", "notebooks"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    guide = (ROOT / "docs" / "authoring.md").read_text(encoding="utf-8")
    guide = guide.split("## Add an exercise")[1].split("## What a check can ask")[0]

    steps = STEP.findall(guide)
    assert len(steps) == 4
    for name, _, text in steps:
        with (tmp_path / name).open("a", encoding="utf-8") as file:
            file.write(f"\n\n{text}")
    for arguments in re.findall(r"^a4-grade (.*)$", guide, re.M):
        done = subprocess.run(
            [sys.executable, "-m", "grading", *arguments.split()],
            cwd=tmp_path,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout + done.stderr

    assert "✓ pca Exercise 9, components_needed: 1 right and 1 wrong" in done.stdout
    stub = (tmp_path / "a4" / "reduction.py").read_text(encoding="utf-8")
    assert "def components_needed" in stub
    assert "cumsum" not in stub
    assert "components_needed" in (tmp_path / "notebooks" / "pca.ipynb").read_text(encoding="utf-8")
