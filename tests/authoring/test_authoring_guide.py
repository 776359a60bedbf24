import re
from pathlib import Path

from tests.authoring.helpers import append, succeed

ROOT = Path(__file__).parents[2]
# A paragraph that names a file, and the block of code below it.
STEP = re.compile(r"^[A-Z][^\n`]*`([\w/]+\.(?:py|md))`.*?^(`{3,4})\w+\n(.*?)^\2$", re.M | re.S)


def test_following_the_guide_adds_a_working_exercise(tmp_path):
    succeed(tmp_path, "a4-grade new . --only pca")
    guide = (ROOT / "docs" / "authoring.md").read_text(encoding="utf-8")
    guide = guide.split("## Add an exercise")[1].split("## To test this")[0]

    steps = STEP.findall(guide)
    assert len(steps) == 4
    for name, _, text in steps:
        append(tmp_path / name, f"\n\n{text}")
    *_, said = (succeed(tmp_path, line) for line in re.findall(r"^a4-grade .*$", guide, re.M))

    assert "✓ pca Exercise 9, components_needed: 1 right and 1 wrong" in said
    stub = (tmp_path / "a4" / "reduction.py").read_text(encoding="utf-8")
    assert "def components_needed" in stub
    assert "cumsum" not in stub
    assert "components_needed" in (tmp_path / "notebooks" / "pca.ipynb").read_text(encoding="utf-8")
