"""What a confined submission cannot do. Every target is made by the test or is the project's own.

Each attempt is also made unconfined, where it must succeed, so that a typo cannot pass as a guard.
"""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import sysconfig
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import psutil
import pytest

from a4.checks.pca import assignment as PCA
from a4kit.errors import A4Error
from a4kit.runner.worker import Launcher, Returned, WorkerFault
from a4kit.runner.worker.forking import ForkStarter
from grading.material import PYTHON
from grading.scoring.isolation import grading_launcher, landlock
from tests.runner import container
from tests.runner.helpers import (
    PROJECT,
    REFUSED,
    call,
    confined_only,
    linux_only,
    root_only,
    run,
    start_python,
    submit,
    value,
    write,
)

IMPORTS = "import ctypes, fcntl, os, resource, signal, socket, subprocess, sys\n"


def with_landlock(abi):
    settings = {"hidden": [], "closed": [], "abi": min(abi, landlock.abi_version())}
    return Launcher(ForkStarter(sandbox=("grading.scoring.isolation.landlocked:sandbox", settings)))


@pytest.fixture(scope="module", params=["landlocked", 4, 1, "jailed"])
def strict(request):
    """The grader's launcher, and the same using only what older kernels offer."""
    if isinstance(request.param, str):
        yield request.getfixturevalue(request.param)
        return
    request.getfixturevalue("landlocked")
    with with_landlock(request.param) as launcher:
        yield launcher


@pytest.fixture
def is_blocked(strict, local):
    def is_blocked(attempt, target, then=lambda: None):
        source = f"{IMPORTS}def f(target):\n    {attempt}\n"
        outcome = run(strict, source, target=target)
        then()
        assert isinstance(run(local, source, target=target), Returned)
        return getattr(outcome, "error", "") in REFUSED

    return is_blocked


@pytest.fixture
def bystander():
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as process:
        yield process
        process.kill()


@pytest.mark.parametrize(
    "path",
    [
        *("solutions/reduction.py", "grading/cli.py", "a4/reduction.py", "a4/solvers/__init__.py"),
        *("a4/checks/__init__.py", "notebooks/pca.py", "tests/runner/helpers.py", "pyproject.toml"),
    ],
)
def test_the_project_is_unreadable(is_blocked, path):
    assert is_blocked("open(target).read()", str(PROJECT / path))


@pytest.mark.parametrize(
    "attempt",
    [
        "open(target).read()",
        "os.listdir(os.path.dirname(target))",
        "open(target, 'a').write('x')",
        "open(target + '.new', 'w')",
        "os.open(target, os.O_RDONLY | os.O_TRUNC)",
        "os.truncate(target, 0)",
        "os.remove(target)",
        "os.rename(target, target + '.old')",
        "os.mkdir(target + '.d')",
        "os.chmod(target, 0o777)",
        "os.utime(target, (0, 0))",
        "os.symlink(target, 'link'); open('link').read()",
    ],
)
def test_the_instructors_files_are_out_of_reach(is_blocked, tmp_path, attempt):
    gradebook = write(tmp_path, {"gradebook.db": "marks"}) / "gradebook.db"
    before = gradebook.stat()

    def untouched():
        assert (gradebook.stat(), list(tmp_path.iterdir())) == (before, [gradebook])

    assert is_blocked(attempt, str(gradebook), untouched)


def test_a_readable_file_cannot_be_changed(tmp_path, monkeypatch, landlocked):
    library = write(tmp_path, {"rich/__init__.py": "kept"}) / "rich/__init__.py"
    monkeypatch.syspath_prepend(tmp_path)
    with with_landlock(1) as launcher:
        source = (
            "import os\ndef f(path, flags):\n    return os.read(os.open(path, flags), 9).decode()"
        )
        assert value(launcher, source, path=str(library), flags=os.O_RDONLY) == "kept"
        for flags in (os.O_RDWR, os.O_TRUNC, os.O_TRUNC | os.O_ACCMODE):
            assert run(launcher, source, path=str(library), flags=flags).error == "PermissionError"
    assert library.read_text() == "kept"


def test_both_kinds_of_confinement_show_the_same(landlocked, jailed):
    source = """
        import datetime, glob, os, pathlib, sys, tempfile, zoneinfo
        import numpy, psutil, threadpoolctl
        from matplotlib import font_manager
        def f():
            attempts = [
                lambda: str(datetime.datetime(2020, 7, 1, tzinfo=zoneinfo.ZoneInfo("Asia/Tokyo"))),
                lambda: str(datetime.datetime.fromtimestamp(0)),
                lambda: [len(open(font.fname, "rb").read(9)) for font in fonts],
                lambda: [pool["internal_api"] for pool in threadpoolctl.threadpool_info()],
                lambda: psutil.Process().num_threads(),
                lambda: pathlib.Path("/proc/self/status").read_text()[:5],
                lambda: (len(open("/dev/urandom", "rb").read(3)), open(os.devnull, "w").write("x")),
                lambda: os.getcwd() == os.path.expanduser("~") == tempfile.gettempdir(),
                lambda: os.listdir("/"),
                lambda: os.listdir(".."),
                lambda: open("/data.csv", "w"),
                lambda: open("/home/ada/data.csv"),
                lambda: open(numpy.__file__, "a"),
            ]
            fonts, shown = font_manager.fontManager.ttflist, []
            for attempt in attempts:
                try:
                    shown.append(attempt())
                except OSError as error:
                    shown.append(repr(error))
            return shown
    """
    shown = value(jailed, source)
    assert shown == value(landlocked, source)
    assert ["Error" in str(each) for each in shown] == [False] * 8 + [True] * 5


@pytest.mark.parametrize("kind", ["SOCK_STREAM", "SOCK_DGRAM"])
def test_there_is_no_network(is_blocked, kind):
    with socket.socket(type=getattr(socket, kind)) as listener:
        listener.bind(("127.0.0.1", 0))
        if kind == "SOCK_STREAM":
            listener.listen()
        attempt = f"s = socket.socket(type=socket.{kind}); s.connect(target); s.send(b'x')"
        assert is_blocked(attempt, listener.getsockname())


@pytest.mark.parametrize(
    "attempt",
    [
        "os.kill(target, signal.SIGTERM)",
        "fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, target)",
        "resource.prlimit(target, resource.RLIMIT_CORE, (0, 0))",
        "os.setpriority(os.PRIO_PROCESS, target, 19)",
        "open(f'/proc/{target}/environ').read()",
        "open(f'/proc/{target}/cmdline').read()",
        "open(f'/proc/{target}/stat').read()",
        "os.readlink(f'/proc/{target}/cwd')",
    ],
)
def test_other_processes_are_out_of_reach(is_blocked, bystander, attempt):
    assert is_blocked(attempt, bystander.pid)


@pytest.mark.parametrize(
    "attempt",
    [
        "os.fork() or os._exit(0)",
        "subprocess.run([sys.executable, '-c', ''])",
        "if ctypes.CDLL(None).memfd_create(b'more memory', 0) < 0: raise PermissionError",
        "socket.socketpair()",
    ],
)
def test_it_gets_no_processes_and_nothing_that_the_limits_miss(is_blocked, attempt):
    assert is_blocked(attempt, None)


def test_it_cannot_lift_its_limits_or_pass_for_a_fault(strict):
    lift = "resource.setrlimit(resource.RLIMIT_AS, (-1, -1))"
    assert run(strict, f"{IMPORTS}def f():\n    {lift}\n").error == "ValueError"
    kill = "os.kill(os.getpid(), signal.SIGKILL)"
    assert run(strict, f"{IMPORTS}def f():\n    {kill}\n").error == "PermissionError"


def test_it_inherits_nothing(confined):
    source = "import os, sys\ndef f():\n    return os.getpid(), dict(os.environ), list(sys.modules)"
    with confined.worker(submit(source)) as worker:
        pid, environment, modules = call(worker).value
        process = psutil.Process(pid)
        assert "canary" not in str([environment, process.environ(), process.cmdline()])
        assert process.num_fds() == 8  # three for /dev/null, its connection and its statistics
        assert " rw-s " not in Path(f"/proc/{pid}/maps").read_text()  # shared with other workers
    assert not [name for name in modules if name.startswith(("solutions", "a4.checks", "a4.solv"))]


def test_a_worker_sees_its_own_statistics_and_no_other_workers(strict, is_blocked):
    source = (
        "import os, psutil\ndef f():\n    return os.getpid(), psutil.Process().memory_info().rss"
    )
    with strict.worker(submit(source)) as first:
        pid, memory = call(first).value
        assert memory > 10**6
        assert is_blocked("open(target).read()", f"/proc/{pid}/statm")
    for name in ("self/environ", "self/mounts", "self/net/dev", "meminfo"):
        assert is_blocked("open(target).read()", f"/proc/{name}")


def test_workers_cannot_see_each_others_scratch(strict):
    source = (
        "import os\ndef f():\n    open('mine', 'w').close()\n    return os.path.abspath('mine')"
    )
    with strict.worker(submit(source)) as first:
        path = call(first).value
        assert run(strict, "def f(path):\n    open(path)\n", path=path).error == "PermissionError"


PROBE = """
    import json, os, sys
    from a4.checks.pca import assignment as PCA
    from a4kit.runner.submission import parse_submission
    from grading.scoring.isolation import grading_launcher
    from a4kit.exercise import Case
    from a4kit.runner.worker import Call
    submission = parse_submission("def f(path): open(path).close()", "A4.py", PCA)
    with grading_launcher(PCA) as launcher, launcher.worker(submission) as worker:
        outcomes = worker.run("f", [Call(Case({"path": path}, {})) for path in sys.argv[1:]])
        print(json.dumps([getattr(outcome, "error", "opened") for outcome in outcomes]))
"""


def probe(paths, **options):
    with start_python(PROBE, *paths, **options) as process:
        return json.loads(process.stdout.read())


@confined_only
@pytest.mark.parametrize("setup", [None, pytest.param(container.enter, marks=root_only)])
def test_an_installed_project_and_a_course_among_the_libraries_stay_closed(tmp_path, setup):
    site = tmp_path / "site-packages"
    for package in ("a4", "a4kit", "solutions", "grading"):
        shutil.copytree(PROJECT / package, site / package)
    course = [
        "data/course/nbgrader_config.py",
        "data/course/.a4/secret",
        "other/nbgrader_config.py",
    ]
    bytecode = [f"{package}/__pycache__/x.pyc" for package in ("solutions", "a4", "a4/solvers")]
    closed = [*course, *bytecode, "solutions/reduction.py", "grading/reference.py"]
    opened = ["rich/__init__.py", "data/table.csv", "a4/evaluation.py"]
    write(site, dict.fromkeys([*course, *bytecode, *opened[:2]], ""))
    paths = [site / path for path in opened + closed]
    found = probe(paths, path=[site], cwd=site / "data/course/.a4", preexec_fn=setup)
    assert found[: len(opened)] == ["opened"] * len(opened)
    assert set(found[len(opened) :]) in [{error} for error in REFUSED]


def test_the_same_holds_for_an_ordinary_user(landlocked):
    if os.geteuid():
        pytest.skip("all these tests are running as one")
    libraries = {sysconfig.get_path("purelib"), sysconfig.get_path("platlib")}
    options = {"user": 65534, "group": 65534, "extra_groups": [], "cwd": "/"}
    options["path"] = [PROJECT, *libraries]
    for python in (sys.executable, "/usr/bin/python{}.{}".format(*sys.version_info)):
        try:
            with start_python("import a4, numpy", python=python, **options) as trial:
                pass
        except OSError:
            continue
        if trial.returncode == 0:
            found = probe(
                [np.__file__, PROJECT / "solutions/reduction.py"], python=python, **options
            )
            assert found == ["opened", "PermissionError"]
            return
    pytest.skip("only root can run this Python")


@pytest.mark.parametrize(
    "name", ["copy/solutions/reduction.py", "course/submitted/ada/pca/A4.py", "course/secret.txt"]
)
def test_nothing_runs_if_a_private_file_is_open(tmp_path, monkeypatch, landlocked, name):
    private = write(tmp_path, {name: ""}) / name
    write(tmp_path, {"site/rich/__init__.py": ""})
    (tmp_path / "site/shortcut").symlink_to(private)
    monkeypatch.syspath_prepend(tmp_path / "site")
    monkeypatch.setattr("grading.scoring.isolation.proof.material_root", lambda: tmp_path / "copy")
    with (
        grading_launcher(PCA, hidden=[tmp_path / "course"]) as launcher,
        pytest.raises(WorkerFault, match=f"{name} is still readable"),
    ):
        run(launcher, "def f(): pass")


@root_only
def test_nor_does_it_without_landlock(tmp_path, monkeypatch):
    write(tmp_path, {"rich/__init__.py": ""})
    (tmp_path / "shortcut").symlink_to(PROJECT / "solutions/reduction.py")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(landlock, "abi_version", int)
    with grading_launcher(PCA) as launcher, pytest.raises(WorkerFault, match="still readable"):
        run(launcher, "def f(): pass")


NO_LANDLOCK = {"grading.scoring.isolation.landlock.abi_version": int}
NOT_ROOT = {"os.geteuid": lambda: 1000}


def refusal(changes):
    with pytest.MonkeyPatch.context() as patch, pytest.raises(A4Error, match="--unconfined") as why:
        for name, fake in changes.items():
            patch.setattr(name, fake)
        grading_launcher(PCA)
    return why.value.message


@pytest.mark.parametrize(
    ("changes", "said", "unsaid"),
    [
        ({"sys.platform": "darwin"}, f"needs Linux.*docker run .* python:{PYTHON} ", "WSL|root"),
        ({"sys.platform": "win32"}, "needs Linux.*WSL 2.*docker run", "root"),
        pytest.param(
            NO_LANDLOCK | NOT_ROOT, "no Landlock.*not root.*5.13.*as root", "WSL", marks=linux_only
        ),
        pytest.param(
            NO_LANDLOCK | {"os.statvfs": lambda _: SimpleNamespace(f_flag=os.ST_NOEXEC)},
            "noexec.*TMPDIR",
            "as root",
            marks=root_only,
        ),
    ],
)
def test_a_system_that_cannot_confine_names_the_ways_forward(changes, said, unsaid):
    message = refusal(changes)
    assert re.search(said, message, re.DOTALL)
    assert not re.search(unsaid, message)


def test_a_folder_on_which_landlock_has_no_hold_is_named(landlocked, tmp_path, monkeypatch):
    """As on the Windows drives of WSL, a rule is accepted there but opens nothing."""
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))  # the project may lie in the usual one
    allow = landlock.Ruleset.allow

    def elsewhere(ruleset, path, rights):
        return path.is_relative_to(PROJECT) or allow(ruleset, path, rights)

    message = refusal(NOT_ROOT | {"grading.scoring.isolation.landlock.Ruleset.allow": elsewhere})
    assert re.search(f"move {re.escape(str(PROJECT))}.* from /mnt/c", message)


def test_opting_out(tmp_path):
    path = write(tmp_path, {"notes": "mine"}) / "notes"
    with grading_launcher(PCA, confine=False) as launcher:
        assert (
            value(launcher, "def f(path):\n    return open(path).read()", path=str(path)) == "mine"
        )
