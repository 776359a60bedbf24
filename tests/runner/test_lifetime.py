"""Launchers stay warm, survive interrupts, own up to their faults and leave nothing behind."""

import os
import signal
import sys
from pathlib import Path

import psutil
import pytest

from a4kit.runner.worker import WorkerFault, local_launcher
from tests.runner.helpers import call, ends, linux_only, mending, start_python, submit, value, write

WHERE = """
    import os, time
    def f():
        return os.getpid(), os.getppid(), os.getcwd()
    def wait():
        time.sleep(1000)
"""


def test_a_spawned_worker_is_kept_and_a_forked_one_is_not(spawned, local):
    assert value(spawned, WHERE) == value(spawned, WHERE)
    if sys.platform == "linux":
        first, second = value(local, WHERE), value(local, WHERE)
        assert first[1] == second[1]
        assert not psutil.pid_exists(first[0])


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_closing_leaves_nothing(method):
    with local_launcher(method) as launcher:
        pid, parent, scratch = value(launcher, WHERE)
    assert not psutil.pid_exists(pid)
    assert parent == os.getpid() or not psutil.pid_exists(parent)
    assert not Path(scratch).exists()


def test_an_interrupt_ends_the_worker_but_not_the_launcher(launcher):
    def interrupt():
        raise KeyboardInterrupt

    submission = submit(WHERE + "    def g():\n        stop()\n")
    with pytest.raises(KeyboardInterrupt), launcher.worker(submission) as worker:
        mended = mending(stop=interrupt)
        pid, *_ = call(worker, "f", mended).value
        call(worker, "g", mended)
    assert not psutil.pid_exists(pid)
    assert value(launcher, WHERE)[0] != pid


@linux_only
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_all_ends_with_a_killed_checker(method):
    script = """
        import sys
        from a4.checks.pca import assignment as PCA
        from a4kit.runner.worker import local_launcher
        from tests.runner.helpers import call, submit
        worker = local_launcher(sys.argv[1]).worker(submit(sys.argv[2]))
        print(call(worker).value[2], flush=True)
        call(worker, "wait")
    """
    with start_python(script, method, WHERE) as checker:
        scratch = Path(checker.stdout.readline().strip())
        descendants = psutil.Process(checker.pid).children(recursive=True)
        checker.kill()
    assert descendants
    assert all(map(ends, descendants))
    assert not scratch.exists()


@linux_only
def test_a_dead_launcher_is_our_fault_and_starts_again(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with local_launcher() as launcher:
        with launcher.worker(submit(WHERE)) as worker:
            pid, parent, _ = call(worker).value
            processes = [psutil.Process(parent), psutil.Process(pid)]
            os.kill(parent, signal.SIGKILL)
            with pytest.raises(WorkerFault, match="launcher has stopped"):
                call(worker, "wait")
        assert all(map(ends, processes))
        assert value(launcher, WHERE)[1] != parent


def test_a_worker_killed_from_outside_is_our_fault(confined):
    with confined.worker(submit(WHERE)) as worker:
        os.kill(call(worker).value[0], signal.SIGKILL)
        with pytest.raises(WorkerFault, match="killed from outside"):
            call(worker, "wait")


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_broken_installation_is_our_fault(tmp_path, monkeypatch, method):
    write(tmp_path, {"numpy.py": "raise ImportError('half installed')"})
    monkeypatch.syspath_prepend(tmp_path)
    with (
        local_launcher(method) as launcher,
        pytest.raises(WorkerFault, match="half installed"),
    ):
        value(launcher, WHERE)


def test_the_students_folder_cannot_shadow_a_library(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path, {"numpy.py": "1 / 0", "random.py": "1 / 0"}))
    monkeypatch.syspath_prepend(tmp_path)
    with local_launcher() as launcher:
        assert value(launcher, "import numpy\ndef f():\n    return numpy.e\n") > 2


def test_a_kept_process_never_carries_over_what_a_removed_statement_did(spawned):
    source = "import sklearn\ndef f():\n    return sklearn.get_config()['assume_finite']\n"
    assert value(spawned, source + "sklearn.set_config(assume_finite=True)") is True
    assert value(spawned, source) is False


def test_a_public_case_never_goes_to_a_process_that_has_seen_a_secret_one(launcher):
    source = (
        "import sys\ndef f(x):\n    vars(sys).setdefault('seen', []).append(x)\n    return sys.seen"
    )
    with launcher.worker(submit(source)) as worker:
        assert call(worker, x="secret", secret=True).value[-1] == "secret"
        assert call(worker, x="public").value == ["public"]
        call(worker, x="secret", secret=True)
    assert value(launcher, source, x="public") == ["public"]
