"""What is special to confinement without Landlock. test_confinement.py has the shared guards."""

import errno
import json
import os
import stat
import subprocess
import sys
import time
from pathlib import Path
from unittest.mock import Mock

import psutil
import pytest

from a4.checks.pca import assignment as PCA
from grading.scoring.isolation import grading_launcher, landlock
from grading.scoring.isolation.landlock import LIST, READ
from tests.runner import container
from tests.runner.helpers import call, ends, root_only, start_python, submit, write

pytestmark = root_only

WHO = "import os\ndef f():\n    return os.getpid(), os.getuid(), os.getgid()"


def test_each_worker_has_a_user_of_its_own_and_no_powers(jailed):
    with jailed.worker(submit(WHO)) as first, jailed.worker(submit(WHO)) as second:
        (pid, user, group), (_, other, _) = call(first).value, call(second).value
        lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    status = {line.split(":")[0]: line.split()[1:] for line in lines}
    assert len({0, user, other}) == 3
    assert status["Uid"] == status["Gid"] == [str(user)] * 4 == [str(group)] * 4
    assert (status["Groups"], int(status["CapPrm"][0], 16)) == ([], 0)


TWO_LAUNCHERS = """
    import json, time
    from a4.checks.pca import assignment as PCA
    from a4kit.runner.worker import Limits
    from grading.scoring.isolation import grading_launcher
    from tests.runner.helpers import call, run, submit
    source = '''
        import os, tempfile, time
        def f():
            return os.getpid(), os.getuid()
        def hoard():
            kept = [tempfile.TemporaryFile(buffering=0) for _ in "abc"]
            for file in kept:
                file.write(bytes(2**19))
            time.sleep(9)
    '''
    launchers = [grading_launcher(PCA, run="same") for _ in "ab"]
    hoarded = getattr(run(launchers[0], source, "hoard", Limits(disk=2**20)), "kind", None)
    workers = [launcher.worker(submit(source)) for launcher in launchers]
    print(json.dumps([hoarded, *(call(worker).value for worker in workers)]), flush=True)
    time.sleep(1000)
"""


def test_a_run_in_a_container_has_one_root_and_leaves_nothing_when_killed(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    write(tmp_path, {"a4-root-of-a-killed-run/root/lib/x.py": ""})
    with start_python(TWO_LAUNCHERS, preexec_fn=container.enter, umask=0o077) as checker:
        try:
            hoarded, (pid, user), (_, other) = json.loads(checker.stdout.readline())
            descendants = psutil.Process(checker.pid).children(recursive=True)
            assert [path.name for path in tmp_path.iterdir()] == ["a4-root-same"]
            assert (hoarded, user != other) == ("files", True)

            waiting = psutil.Process(pid)
            waiting.parent().kill()
            assert ends(waiting)
        finally:
            checker.kill()
    assert all(map(ends, descendants))
    assert list(tmp_path.iterdir()) == []


def test_closing_while_the_root_is_being_built_leaves_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setattr(landlock, "abi_version", int)
    with grading_launcher(PCA):
        deadline = time.monotonic() + 60
        while not any(tmp_path.glob("a4-root-*/*")):
            assert time.monotonic() < deadline
            time.sleep(0.01)
    assert list(tmp_path.iterdir()) == []


def facts(folder):
    statuses = {path: path.lstat() for path in folder.rglob("*")}
    return {
        path: (s.st_mode, s.st_uid, s.st_nlink, s.st_mtime_ns, s.st_size)
        for path, s in statuses.items()
    }


@pytest.mark.parametrize("can_link", [True, False])
def test_the_root_is_read_only_and_never_harms_the_real_files(tmp_path, monkeypatch, can_link):
    from grading.scoring.isolation.root import shared_root

    modes = {"usual": 0o644, "private": 0o600, "anyones": 0o666}
    real = write(tmp_path / "real", {f"lib/{name}": name for name in modes} | {"secret/key": "key"})
    for name, mode in modes.items():
        (real / "lib" / name).chmod(mode)
    (real / "lib/out").symlink_to(real / "secret")
    (real / "alias").symlink_to("lib")
    before = facts(real)
    monkeypatch.setattr("grading.scoring.isolation.root.is_overlay", lambda _: False)
    if not can_link:
        monkeypatch.setattr(os, "link", Mock(side_effect=OSError(errno.EXDEV, "another disk")))
    readable = [(real / "alias", LIST), (real / "alias", READ), (real / "lib/usual", READ)]

    with shared_root(tmp_path, "run", readable) as root:
        inside = Path(f"{root}{real}")
        assert sorted(path.name for path in inside.iterdir()) == ["alias", "lib"]
        assert (inside / "alias").readlink() == real / "lib"
        for name in modes:
            file, original = inside / "lib" / name, real / "lib" / name
            assert file.read_text() == name
            assert file.stat().st_mode & stat.S_IRWXO == stat.S_IROTH
            assert file.stat().st_mtime_ns == original.stat().st_mtime_ns
            assert file.samefile(original) == (can_link and name == "usual")
    assert facts(real) == before
    assert list(tmp_path.iterdir()) == [real]


def test_a_root_that_another_user_has_put_there_is_neither_used_nor_removed(tmp_path):
    from grading.scoring.isolation.root import shared_root

    planted = write(tmp_path, {"a4-root-run/root/os.py": ""}) / "a4-root-run"
    os.chown(planted, 65534, 65534)
    with pytest.raises(RuntimeError, match="another user"), shared_root(tmp_path, "run", []):
        pass
    assert (planted / "root/os.py").exists()


def test_a_container_with_too_few_powers_is_told_which(tmp_path):
    done = subprocess.run(
        [sys.executable, "-m", "grading", "score", "."],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        preexec_fn=lambda: container.enter(container.DOCKERS_CAPABILITIES - {18}),
    )
    assert (done.returncode, done.stdout) == (1, "")
    assert "run the container with --cap-add SYS_CHROOT\n" in done.stderr
