import threading

import pytest

from a4.checks.pca import assignment as PCA
from a4kit.basics.files import digest
from a4kit.errors import A4Error
from grading.ledger.wording import clock
from grading.reading.entries import Refused
from grading.reading.git import cloned, without_password
from tests.collecting.helpers import (
    AFTER,
    BEFORE,
    STUB,
    Repo,
    cases,
    code,
    collect,
    configure,
    enrol,
    entry,
    newest,
    pdf,
    solved,
    standing,
    submitted,
    write,
)

MODULE = "a4/reduction.py"
CORRECTED = STUB.replace(b"from sklearn.svm import SVC", b"from sklearn.svm import SVC, LinearSVC")


@pytest.fixture
def repo(course, tmp_path):
    """Ada's repository, which the roster names."""
    configure(course)
    enrol(course, "id,repository\ns1234567,repos/a4-ada\n")
    return Repo(tmp_path / "repos/a4-ada")


def test_code_from_git_joins_the_report_from_a_download(course, repo, download):
    rest = {"notebooks/pca.ipynb": b"{}", "tests/test_x.py": b"", "timestamp.txt": b"2000-01-01"}
    commit = repo.commit({MODULE: solved(1)} | rest)
    write(repo.folder, {MODULE: solved("not committed")})
    collect(course, PCA, [download({f"{entry()}/A4_s1234567.pdf": pdf()})])
    assert submitted(course) == {MODULE: solved(1), "pca.ipynb": b"{}", "A4_s1234567.pdf": pdf()}
    assert standing(course).lead.code.timing.upload.commit == commit


@pytest.mark.parametrize("scheme", ["", "file://"])
def test_a_pattern_and_an_unreachable_repository(course, tmp_path, scheme):
    enrol(course, f"id,github\ns1234567,{'ada' if scheme else 'ADA'}\ns0765432,zoe\n")
    Repo(tmp_path / "repos/a4-ada").commit({MODULE: solved(1)})
    pattern = f"{scheme}{tmp_path}/repos/a4-{{handle}}"
    assert collect(course, PCA, [pattern]).changed == ["s1234567"]
    assert "a4-zoe" in cases(course)["s0765432"]
    Repo(tmp_path / "repos/a4-zoe")
    collect(course, PCA, [pattern])
    assert set(cases(course)) == {"s2000001", "s2000002"}
    with pytest.raises(A4Error, match="cannot hold"):
        collect(course, PCA, ["{github}"])


def test_a_folder_of_clones_is_matched_by_handle_and_read_as_it_stands(course, tmp_path):
    configure(course)
    enrol(course, "id,github\ns1234567,Ada-V\n")
    Repo(tmp_path / "clones/spring-pca-ada-v").commit({MODULE: solved(1)}, AFTER)
    write(Repo(tmp_path / "clones/s0765432").folder, {MODULE: solved("not committed")})
    collect(course, PCA, [str(tmp_path / "clones")])
    assert (newest(course).days, clock(newest(course))) == (2, "the commit date")
    assert submitted(course, "s0765432") == {MODULE: solved("not committed")}


def test_a_bare_repository_whose_default_branch_was_never_pushed(empty_course, tmp_path):
    repo = Repo(tmp_path / "work", {"A4.py": code(1)})
    for name in ("alice", "empty"):
        repo.git("init", "-q", "--bare", "-b", "master", f"../class/{name}.git")
    repo.git("push", "-q", "../class/alice.git", "main")
    assert collect(empty_course, PCA, [str(tmp_path / "class")]).changed == ["alice"]


def test_work_on_another_branch_is_a_case(course, repo):
    repo.git("switch", "-qc", "answers")
    repo.commit({MODULE: solved(1)})
    repo.git("switch", "-q", "main")
    collect(course, PCA)
    assert "no work, but answers has" in standing(course).reason
    repo.git("merge", "-q", "answers")
    collect(course, PCA)
    assert not standing(course).facts.cases


def test_roster_text_is_never_an_option_or_a_command(course, tmp_path):
    touch = f"touch {tmp_path}/ran"
    rows = [f"s1234567,--upload-pack={touch} #:x,", f"s0765432,ext::{touch},", "s2000001,,--help"]
    enrol(course, "\n".join(["id,repository,github", *rows]))
    collect(course, PCA)
    assert len(cases(course)) == 2
    collect(course, PCA, [f"{tmp_path}/{{handle}}"])
    assert "no usable handle" in cases(course)["s2000001"]
    assert not (tmp_path / "ran").exists()


def test_hooks_do_not_run_and_links_are_not_followed(course, repo, tmp_path, monkeypatch):
    write(tmp_path, {"other.pdf": pdf("secret")})
    (repo.folder / "A4_s1234567.pdf").symlink_to(tmp_path / "other.pdf")
    repo.commit({MODULE: solved(1)})
    write(tmp_path, {"hooks/reference-transaction": f"#!/bin/sh\ntouch {tmp_path}/ran\n".encode()})
    (tmp_path / "hooks/reference-transaction").chmod(0o755)
    (tmp_path / "gitconfig").write_text(f"[core]\nhooksPath = {tmp_path}/hooks\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    collect(course, PCA)
    assert list(submitted(course)) == [MODULE]
    assert not (tmp_path / "ran").exists()


def test_git_is_stopped_when_it_hangs(tmp_path, monkeypatch):
    repo = Repo(tmp_path / "slow")
    (tmp_path / "gitconfig").write_text('[uploadpack]\npackObjectsHook = "sleep 600 #"\n')
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    slow = cloned(repo.folder.as_uri(), threading.Event(), timeout=0.1)
    with pytest.raises(Refused, match=r"more than 0\.1 seconds"), slow:
        pass


def test_a_token_in_an_address_is_not_shown():
    assert without_password("https://me:token@example.org/a.git") == "https://example.org/a.git"


def test_an_untouched_stub_is_not_newer_work(course, repo, download):
    repo.commit({MODULE: CORRECTED}, AFTER)
    collect(course, PCA)
    assert not standing(course).is_late
    collect(course, PCA, [download({f"{entry()}/A4.py": code(1)})])
    assert submitted(course) == {"A4.py": code(1)}


@pytest.mark.parametrize("looked", [False, True])
@pytest.mark.parametrize("how", ["merge", "rebase"])
def test_later_work_on_ssc_and_a_pulled_correction_are_not_late(course, repo, how, looked):
    repo.git("branch", "handout")
    tools = b"def ours():\n    return 1\n"
    imports = b"from tools import ours\n"
    repo.commit({MODULE: solved(1) + imports, "tools.py": tools, "A4_s1234567.pdf": pdf()})
    if looked:
        collect(course, PCA)
    repo.git("switch", "-q", "handout")
    repo.commit({MODULE: CORRECTED}, AFTER)
    repo.git("switch", "-q", "main")
    repo.git(how, "handout", when=AFTER)
    ssc = {"a4/clustering.py": b"x = 1", "SSC_s1234567.pdf": pdf(2), "notebooks/pca.ipynb": b"{}"}
    repo.commit(ssc | {"tools.py": b"import os\n" + tools + b"def for_ssc(): pass\n"}, AFTER)
    collect(course, PCA)
    assert submitted(course)[MODULE] == solved(1, CORRECTED) + imports
    assert standing(course).verdict == "On time by the commit date alone."

    repo.commit({"tools.py": tools.replace(b"1", b"2")}, AFTER)
    collect(course, PCA)
    assert standing(course).is_late


def test_work_slipped_into_a_merge_counts(course, repo):
    repo.git("switch", "-qc", "handout")
    repo.commit({MODULE: CORRECTED})
    repo.git("switch", "-q", "main")
    repo.commit({MODULE: solved(1)})
    repo.git("merge", "--no-commit", "handout")
    repo.commit({MODULE: solved(2, CORRECTED)}, AFTER)
    collect(course, PCA)
    assert newest(course).days == 2


def test_a_commit_dated_before_the_deadline_says_which_clock_decided(course, repo, cli):
    repo.commit({MODULE: solved(1)}, BEFORE)
    assert "On time by the commit date alone" in cli("collect", "pca").output
    assert (newest(course).days, clock(newest(course))) == (0, "the commit date")

    repo.commit({MODULE: solved("pushed after that look")}, BEFORE)
    assert "had not been pushed by" in cli("collect", "pca").output
    assert newest(course).days and clock(newest(course)) == "collect's own clock"


def test_work_seen_before_the_deadline_is_on_time_whatever_its_date(course, repo):
    configure(course, deadline="2090-01-01")
    repo.commit({MODULE: solved(1)}, "2095-01-01T00:00+00:00")
    collect(course, PCA)
    assert (newest(course).days, clock(newest(course))) == (0, "collect's own clock")


def test_an_older_state_of_a_repository_does_not_overwrite(course, repo):
    first = repo.commit({MODULE: solved(1)})
    repo.commit({MODULE: solved(2)}, "2023-05-01T13:00+02:00")
    collect(course, PCA)
    repo.git("reset", "-q", "--hard", first)
    collect(course, PCA)
    assert (submitted(course), newest(course).days) == ({MODULE: solved(2)}, 0)
    assert "went back" in standing(course).remarks[0]


@pytest.mark.parametrize(("content", "days"), [(pdf("first"), 0), (pdf("second"), 2)])
def test_renaming_a_report_is_no_new_work(course, repo, content, days):
    repo.commit({MODULE: solved(1), "my report.pdf": pdf("first")})
    repo.git("mv", "my report.pdf", "A4.pdf")
    repo.commit({"A4.pdf": content}, AFTER)
    repo.git("mv", "A4.pdf", "A4_s1234567.pdf")
    repo.commit({}, "2023-05-09T12:00+02:00")
    collect(course, PCA)
    assert standing(course).story.works["report"][-1].content == digest(content)
    assert pdf("first") in submitted(course).values()
    assert newest(course).days == days
