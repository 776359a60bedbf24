"""The files that belong to a graded file: the modules and the data that its code names."""

import posixpath
import re
from collections import defaultdict
from fnmatch import fnmatchcase

from a4kit.assignment import Assignment, assignments
from a4kit.basics.files import MEGABYTE
from a4kit.material import PACKAGE
from a4kit.runner.submission import provided
from a4kit.runner.submission.folder import Folder, shown
from a4kit.runner.submission.model import Submission
from a4kit.runner.submission.program import Program

MAX_MODULES = 40
MAX_NAMES = 2000
MAX_DATA_FILES = 200
MAX_DATA_BYTES = 10 * MEGABYTE

# The other parts of a hand-in, and what nbgrader's exchange adds to it.
_NEVER_DATA = (".py", ".pdf", ".ipynb", "timestamp.txt", "submission_secret.txt")


def home_of(file: str) -> str:
    """The folder from which the graded file would be imported."""
    folder = posixpath.dirname(file)
    return posixpath.dirname(folder) if posixpath.basename(folder) == PACKAGE else folder


def import_folders(file: str) -> list[str]:
    """Where the graded file's imports look for the student's own modules."""
    home = home_of(file)
    return list(dict.fromkeys([posixpath.dirname(file), home, posixpath.join(home, PACKAGE)]))


def gather(folder: Folder, file: str, assignment: Assignment) -> Submission:
    """Read `file` with its companions."""
    own = [path for path in folder.sizes if path != file and not provided.is_course_file(path)]
    modules = _modules_by_name(own)
    others = (each for each in assignments().values() if each.name != assignment.name)
    earlier = {f"{PACKAGE}.{each.module}": each.file for each in others}
    paths, notes = [file], []
    for importer in paths:
        program = folder.program(importer)
        beside = posixpath.dirname(importer)
        near = [beside, *import_folders(file)]
        for name in _module_names(program):
            places = modules.get(name.removeprefix(f"{PACKAGE}."), {})
            nearby = [places[place] for place in near if place in places]
            is_in_own_package = (
                name.startswith(f"{PACKAGE}.") and beside in places.keys() - near[1:]
            )
            if provided.is_provided(name) and not is_in_own_package:
                if name in program.imported:
                    notes += _ignored(folder, name, nearby, home_of(file))
            elif name in earlier and not places:
                notes.append(f"Your code imports {name}, so hand in your {earlier[name]} with it.")
            else:  # one that lies elsewhere may be reached through sys.path
                fresh = [path for path in nearby[:1] or places.values() if path not in paths]
                paths += fresh[: MAX_MODULES + 1 - len(paths)]
    notes += [f"{shown(path)} {folder.remarks[path]}" for path in paths if path in folder.remarks]
    graded, *helpers = programs = [folder.program(path) for path in paths]
    data = _read_data(folder, _named_data(own, programs), notes)
    return Submission(assignment, graded, tuple(helpers), data, tuple(dict.fromkeys(notes)))


def _modules_by_name(paths: list[str]) -> dict[str, dict[str, str]]:
    """For each name that a file could be imported by, the file in each folder that gives it."""
    found: dict[str, dict[str, str]] = defaultdict(dict)
    for path in paths:
        if path.endswith(".py"):
            parts = path.removesuffix(".py").removesuffix("/__init__").split("/")
            for start in range(len(parts)):
                found[".".join(parts[start:])]["/".join(parts[:start])] = path
    return found


def _module_names(program: Program) -> list[str]:
    """What it imports or, as in `import_module("tools")`, may import by name."""
    is_dynamic = program.names & {"importlib", "import_module", "__import__", "runpy", "exec"}
    spelled = (posixpath.basename(s).removesuffix(".py") for s in program.strings if is_dynamic)
    return sorted(program.imported.union(spelled))[:MAX_NAMES]


def _ignored(folder: Folder, module: str, namesakes: list[str], home: str) -> list[str]:
    if provided.is_library(module):
        advice = f"is ignored: `{module}` means the library. Rename your file."
        return [f"{shown(path)} {advice}" for path in namesakes[:1]]
    original = module.replace(".", "/") + ".py"
    copy, handed_out = posixpath.join(home, original), provided.course_files().get(original)
    if handed_out and copy in folder.sizes and not provided.is_closed(module):
        is_huge = folder.sizes[copy] > MAX_DATA_BYTES
        if is_huge or provided.text_digest(folder.read(copy)) != handed_out:
            return [f"Your {shown(copy)} differs from the course's. The grader uses its own."]
    return []


def _named_data(paths: list[str], programs: list[Program]) -> list[str]:
    """The files that a string in the code names: whole, by their folder, ending or a pattern."""
    candidates = [path for path in paths if not path.lower().endswith(_NEVER_DATA)]
    strings = (text for program in programs for text in program.strings) if candidates else ()
    words = {word for text in strings for word in re.split(r"[/\\]", text)}
    # What is filled in at run time, as in "{}.csv" or "%s.csv", may be anything.
    endings = {re.split(r"[*?}]|%\w", word)[-1] for word in words if re.search(r"\.\w+$", word)}
    patterns = [f"*{ending}" for ending in sorted(endings)[:MAX_NAMES] if "." in ending]
    return [
        path
        for path in candidates
        if words.intersection(path.split("/")) or any(fnmatchcase(path, p) for p in patterns)
    ]


def _read_data(folder: Folder, paths: list[str], notes: list[str]) -> dict[str, bytes]:
    data: dict[str, bytes] = {}
    room = MAX_DATA_BYTES
    for path in sorted(paths, key=folder.sizes.__getitem__):
        room -= folder.sizes[path]
        if room < 0 or len(data) == MAX_DATA_FILES:
            notes.append(
                f"Your code will not find {shown(path)}: it gets at most {MAX_DATA_FILES} data "
                f"files, of {MAX_DATA_BYTES // MEGABYTE} MB in all."
            )
            break
        data[shown(path)] = folder.read(path)
    return data
