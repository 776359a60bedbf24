"""`./run`, on a computer that has only the stand-in Pythons that a test gives it."""

import shutil
import subprocess

import pytest

from grading.material import BUNDLED, PYTHON

# It tells its version, makes an environment of a copy of itself, and "installs" a uv there.
STAND_IN = """#!/bin/sh
case "$*" in
  *sys.executable*) echo "$0" ;;
  "-m venv "*) mkdir -p "$3/bin" && cp "$0" "$3/bin/python" ;;
  "-m pip "*) cp "$(dirname "$0")/python" "$(dirname "$0")/uv" ;;
  "pip install "*) ;;
  *) echo {version} ;;
esac
"""
# It has no Python until it is asked to fetch one.
FETCHING_UV = """#!/bin/sh
case "$1 $2" in
  "python install") cp "$HOME/download" "$HOME/fetched" ;;
  "python find") echo "$HOME/fetched" ;;
  venv*) exit 1 ;;
esac
"""


@pytest.fixture
def home(tmp_path):
    home = tmp_path / "my home"
    for name in ("run", "requirements.lock", "grading/material.py"):
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(BUNDLED / name, home / name)
    (home / "bin").mkdir()
    for tool in ("bash", "cmp", "cp", "dirname", "mkdir", "rm", "sed"):
        (home / "bin" / tool).symlink_to(shutil.which(tool))
    return home


def put(path, script):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(script, encoding="utf-8")
    path.chmod(0o755)


def install(home, pythons):
    for name, version in pythons.items():
        put(home / name, STAND_IN.format(version=version) if version else "#!/bin/sh\nexit 127\n")


def run(home, **variables):
    environment = {"HOME": home, "PATH": home / "bin", **variables}
    return subprocess.run([home / "run", "python"], env=environment, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("pythons", "chosen"),
    [
        ({"bin/python3": "3.15", f"bin/python{PYTHON}": PYTHON}, PYTHON),
        ({"bin/python3": "3.10", "bin/python3.11": "3.11", "bin/python3.12": "3.12"}, "3.12"),
        ({"bin/python3": "3.11", f"bin/python{PYTHON}": None}, "3.11"),
        ({"bin/python3": "3.11", f".pyenv/versions/{PYTHON}.2/bin/python": PYTHON}, PYTHON),
    ],
)
def test_the_best_python_is_chosen_once(home, pythons, chosen):
    install(home, pythons)
    first, second = run(home), run(home)
    assert first.stdout == second.stdout == f"{chosen}\n"
    assert ("Grade with that" in first.stderr) == (chosen != PYTHON)
    assert second.stderr == ""


def test_uv_fetches_the_pinned_python(home):
    install(home, {"bin/python3": "3.11", "download": PYTHON})
    put(home / "bin/uv", FETCHING_UV)
    assert run(home).stdout == f"{PYTHON}\n"


@pytest.mark.parametrize("wrong", ["3.9", "3.11", "3.15", None])
def test_an_environment_with_a_wrong_python_is_made_again(home, wrong):
    install(home, {".venv/bin/python": wrong, "bin/python3": PYTHON})
    shutil.copy(home / "requirements.lock", home / ".venv")
    done = run(home)
    assert done.stdout == f"{PYTHON}\n"
    assert "Installing" in done.stderr


def test_a_named_python_comes_first_unless_it_cannot_work(home):
    install(home, {".venv/bin/python": PYTHON, "bin/mine": "3.12", "bin/old": "3.9"})
    assert run(home, PYTHON="mine").stdout == "3.12\n"
    assert "old is 3.9" in run(home, PYTHON="old").stderr
    assert "typo is missing" in run(home, PYTHON="typo").stderr
    assert run(home).stdout == "3.12\n"


@pytest.mark.parametrize("pythons", [{}, {"bin/python3": "3.10"}])
def test_without_one_it_says_what_to_install(home, pythons):
    install(home, pythons)
    done = run(home)
    assert (done.returncode, done.stdout) == (1, "")
    assert f"needs Python {PYTHON}" in done.stderr
    assert "Install uv" in done.stderr
    assert not (home / ".venv").exists()
