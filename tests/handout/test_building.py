import json
import shutil

import pytest
from click.testing import CliRunner

from a4kit.errors import A4Error
from a4kit.workspace.folder import MANIFEST
from grading.authoring.handout import handout_files, needs, write_handout
from grading.commands.handout import command
from tests.authoring.helpers import snapshot
from tests.handout.helpers import MODULE, NOTEBOOK, commit, git, read, replace, solve


def test_the_first_build_is_one_commit_of_all_files(first_edition):
    assert git(first_edition, "log", "--all", "--format=%s") == "Hand out the course"
    assert git(first_edition, "status", "--porcelain", "--ignored") == ""
    assert snapshot(first_edition) == handout_files()


def test_building_the_same_again_commits_nothing(clone):
    assert "up to date" in CliRunner().invoke(command, [str(clone)]).output
    assert git(clone, "rev-list", "--count", "HEAD") == "1"


def test_a_correction_is_a_commit_on_top(first_edition, second_edition):
    assert git(second_edition, "rev-parse", "HEAD^") == git(first_edition, "rev-parse", "HEAD")
    changed = git(second_edition, "diff", "--name-only", "HEAD^").split()
    assert changed == [MANIFEST, MODULE, NOTEBOOK]


def test_cells_keep_their_ids_when_one_is_inserted_above(first_edition, second_edition):
    first, second = (
        [cell["id"] for cell in json.loads(read(edition / NOTEBOOK))["cells"]]
        for edition in (first_edition, second_edition)
    )
    assert second.pop(1) not in first
    assert second == first


def test_a_file_that_is_no_longer_handed_out_goes(tmp_path, monkeypatch):
    (tmp_path / "suites").mkdir()
    (tmp_path / "suites" / "test_pca_old.py").write_text("")
    with monkeypatch.context() as patch:
        patch.setattr(needs, "exercise_tests_folder", lambda: tmp_path / "suites")
        write_handout(tmp_path / "handout")
    assert "tests/test_pca_old.py" in write_handout(tmp_path / "handout").changed
    assert snapshot(tmp_path / "handout") == handout_files()
    assert git(tmp_path / "handout", "status", "--porcelain") == ""


def test_the_instructors_own_additions_stay(second_edition, tmp_path):
    folder = shutil.copytree(second_edition, tmp_path / "handout")
    replace(folder / "README.md", "## Start", "Due on Friday.\n\n## Start")
    commit(folder)
    (folder / "draft.md").write_text("Not ready.")
    git(folder, "add", "draft.md")

    assert "Kept your own version of README.md" in CliRunner().invoke(command, [str(folder)]).output
    assert "Due on Friday." in read(folder / "README.md")
    assert "(corrected)" not in read(folder / MODULE)
    assert git(folder, "status", "--porcelain") == "A  draft.md"


@pytest.mark.parametrize("committed", [False, True])
def test_a_copy_that_someone_worked_in_is_left_alone(clone, committed):
    solve(clone)
    if committed:
        commit(clone)
    before = snapshot(clone)
    with pytest.raises(A4Error, match=f"Someone has worked in .*{MODULE}"):
        write_handout(clone)
    assert snapshot(clone) == before


def test_a_folder_that_is_no_handout_is_left_alone(tmp_path):
    (tmp_path / "README.md").write_text("My thesis")
    with pytest.raises(A4Error, match="neither empty nor a handout"):
        write_handout(tmp_path)
    assert snapshot(tmp_path) == {"README.md": b"My thesis"}


def test_an_emptied_repository_is_refused_for_what_its_history_may_hold(tmp_path):
    git(tmp_path, "init")
    (tmp_path / "answers.py").write_text("42")
    commit(tmp_path)
    (tmp_path / "answers.py").unlink()
    with pytest.raises(A4Error, match="neither empty nor a handout"):
        write_handout(tmp_path)


def test_inside_another_repository_it_gets_a_history_of_its_own(clone):
    write_handout(clone / "inner")
    assert git(clone / "inner", "rev-parse", "--show-toplevel") == str(clone / "inner")
    assert git(clone, "status", "--porcelain") == "?? inner/"


def test_a_manifest_from_a_later_release_is_refused(clone):
    replace(clone / MANIFEST, '"version": 1', '"version": 2')
    commit(clone)
    with pytest.raises(A4Error, match="later release"):
        write_handout(clone)


def test_the_address_is_remembered_but_never_a_password(clone):
    write_handout(clone, "https://git.example.org/course.git")
    write_handout(clone)
    assert json.loads(read(clone / MANIFEST))["url"] == "https://git.example.org/course.git"
    with pytest.raises(A4Error, match="Students will see"):
        write_handout(clone, "https://me:secret@git.example.org/course.git")
