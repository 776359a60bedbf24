import os
import shutil

import pytest

from a4kit.assignment import assignments
from grading import material
from grading import reference as stubs
from grading.authoring.handout import write_handout
from tests.handout.helpers import git, replace


@pytest.fixture(scope="module", autouse=True)
def git_knows_nobody():
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("GIT_")]:
            patch.delenv(name)
        patch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        patch.setenv("GIT_CONFIG_COUNT", "1")
        patch.setenv("GIT_CONFIG_KEY_0", "user.useConfigOnly")  # no guessing from the host's name
        patch.setenv("GIT_CONFIG_VALUE_0", "true")
        yield


@pytest.fixture(scope="module")
def first_edition(tmp_path_factory, git_knows_nobody):
    folder = tmp_path_factory.mktemp("editions") / "first"
    write_handout(folder)
    return folder


@pytest.fixture(scope="module")
def second_edition(first_edition):
    """The handout after corrections to a docstring, a lesson's code and a question."""
    folder, sources = first_edition.with_name("second"), first_edition.with_name("sources")
    shutil.copytree(first_edition, folder)
    shutil.copytree(material.masters_folder(), sources)
    for assignment in assignments().values():
        shutil.copy(stubs.solution_path(assignment), sources)
    replace(sources / "reduction.py", '"""Exercise 1a.', '"""Exercise 1a (corrected).')
    replace(sources / "pca.py", 'board("pca")\n', 'board("pca")  # corrected code\n')
    replace(sources / "pca.py", 'so well?"\n', 'so well?"\n# A corrected prompt.\n')
    replace(
        sources / "pca.py",
        "\n# %%\n# %reload",
        "\n# %% [markdown]\n# A new cell.\n\n# %%\n# %reload",
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(material, "masters_folder", lambda: sources)
        patch.setattr(stubs, "solution_path", lambda a: sources / f"{a.module}.py")
        write_handout(folder)
    return folder


@pytest.fixture
def clone(first_edition, tmp_path):
    git(tmp_path, "clone", str(first_edition), "my work")
    return tmp_path / "my work"
