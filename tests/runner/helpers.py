import marshal
import os
import subprocess
import sys
import time
from pathlib import Path
from textwrap import dedent

import psutil
import pytest

from a4.checks.pca import assignment as PCA
from a4kit.exercise import Case
from a4kit.runner.submission import Submission, parse_submission
from a4kit.runner.worker import Call, Limits, Mending, Returned
from grading.scoring.isolation import can_confine

PROJECT = Path(__file__).parents[2]
ORDINARY = Limits()
REFUSED = ("PermissionError", "FileNotFoundError")  # without Landlock, a closed file is not there

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
confined_only = pytest.mark.skipif(not can_confine(), reason="this system cannot confine")
IS_ROOT = sys.platform == "linux" and os.geteuid() == 0
root_only = pytest.mark.skipif(not IS_ROOT, reason="confinement without Landlock needs root")


def submit(source):
    if isinstance(source, Submission):
        return source
    return parse_submission(dedent(source).lstrip("\n"), "A4.py", PCA)


def call(worker, function="f", mending=None, only=None, secret=False, **arguments):
    [outcome] = worker.run(function, [Call(Case(arguments, {}, secret))], only, mending)
    return outcome


def run(launcher, source, function="f", limits=ORDINARY, **arguments):
    """Load a file and call one function once."""
    with launcher.worker(submit(source), limits) as worker:
        return call(worker, function, **arguments)


def mending(handout="", given=(), **stand_ins):
    return Mending(marshal.dumps(compile(handout, "<given>", "exec")), frozenset(given), stand_ins)


def value(*args, **kwargs):
    outcome = run(*args, **kwargs)
    assert isinstance(outcome, Returned), outcome
    return outcome.value


def write(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else dedent(content).encode())
    return folder


def start_python(script, *arguments, path=(PROJECT,), python=sys.executable, **options):
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(map(str, path))}
    command = [python, "-P", "-c", dedent(script), *map(str, arguments)]
    return subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True, **options)


def ends(process):
    """Wait for a psutil.Process, which need not be a child of this one."""
    deadline = time.monotonic() + 60
    try:
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            if time.monotonic() > deadline:
                return False
            time.sleep(0.02)
    except psutil.NoSuchProcess:
        pass
    return True
