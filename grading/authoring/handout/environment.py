"""The students' environment, for uv or pip and for conda, cut from this project's own."""

import re
import tomllib

from a4kit.errors import A4Error
from grading.material import BUNDLED

PYPROJECT = BUNDLED / "pyproject.toml"

_EVERYONE = re.compile(r"^ *# Everyone\b.*?\n(.*?)^ *# Instructors only", re.MULTILINE | re.DOTALL)
_CONDA_NAMES = {"matplotlib": "matplotlib-base", "typst": "typst-py"}
_LEFT_TO_PIP = ("latex2mathml",)  # pip adds what conda lacks when it installs the handout itself


def student_requirements() -> list[str]:
    block = _EVERYONE.search(PYPROJECT.read_text(encoding="utf-8"))
    if not block:
        raise A4Error(
            "The dependencies in pyproject.toml must be divided by the comments "
            "'# Everyone' and '# Instructors only'."
        )
    return tomllib.loads(f"requirements = [\n{block[1]}]")["requirements"]


def environment_fields() -> dict[str, str]:
    """What the templates of pyproject.toml and environment.yml leave open."""
    project = tomllib.loads(PYPROJECT.read_text(encoding="utf-8"))["project"]
    requirements = student_requirements()
    for_conda = [
        re.sub(r"^[\w.-]+", lambda name: _CONDA_NAMES.get(name[0], name[0]), requirement)
        for requirement in requirements
        if not requirement.startswith(_LEFT_TO_PIP)
    ]
    return {
        "version": project["version"],
        "python": project["requires-python"],
        "requirements": "\n".join(f'    "{requirement}",' for requirement in requirements),
        "conda_requirements": "\n".join(f"  - {requirement}" for requirement in for_conda),
    }
