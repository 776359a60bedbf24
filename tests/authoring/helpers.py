"""A lecturer at the terminal. One process works with one course, so each command has its own."""

import re

from grading.programs import try_command

_TAGGED_CELL = re.compile(r"^(# %%[^\n]*tags=[^\n]*\n)(.*?)(?=^# %%(?:$| )|\Z)", re.M | re.S)


def succeed(folder, line):
    done = try_command(line, folder)
    assert done.returncode == 0, done.stdout
    return done.stdout


def refuse(folder, line):
    done = try_command(line, folder)
    assert done.returncode == 1, done.stdout
    assert "Traceback" not in done.stdout, done.stdout
    return done.stdout


def append(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a", encoding="utf-8") as file:
        file.write(text)


def snapshot(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in paths
        if not {".git", "__pycache__", ".a4-own"} & set(path.parts)
    }


def canaries_in(master):
    """Put a canary in place of all that is tagged. A rubric keeps its points, which must add up."""

    def canary(cell):
        points = re.findall(r"(?m)^# - \*\*[\d.]+\*\*", cell[2]) if "rubric" in cell[1] else ["#"]
        return cell[1] + "".join(f"{start} CANARY\n" for start in points) + "\n"

    return _TAGGED_CELL.sub(canary, master)
