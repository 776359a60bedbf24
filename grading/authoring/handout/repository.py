"""Commit the handout: as a new history the first time, and as a correction after that."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from a4kit.assignment import Assignment, assignments
from a4kit.errors import A4Error
from a4kit.runner.submission.provided import text_digest
from a4kit.workspace.folder import MANIFEST
from a4kit.workspace.git import Repository
from grading.authoring.handout.files import MANIFEST_VERSION, handout_files

_COURSEWORK = ("a4/", "notebooks/")


@dataclass(frozen=True)
class Written:
    is_new: bool
    changed: list[str]
    kept: list[str]  # edited in the handout, such as the README, and therefore left alone
    released: list[str]  # the assignments that it has gained
    withheld: list[str]  # and those that it still lacks
    files: Collection[str]


def write_handout(
    path: Path, url: str | None = None, release: Collection[Assignment] = ()
) -> Written:
    """Create the students' repository, or commit what has changed since. Overwrites no work.

    It gains the assignments in `release`. With none, a new one gets them all.
    """
    if url and (address := urlsplit(url)).scheme.startswith("http") and address.username:
        raise A4Error("Students will see --url. Leave the user name and the password out of it.")
    repository = Repository(path)
    manifest = _read_manifest(repository)
    before: dict[str, str] = manifest.get("files", {})
    everything = list(assignments().values())
    chosen = [each for each in everything if each.notebook in before or each in release]
    if before and not chosen:
        raise A4Error(f"{path} holds none of this course's assignments. Name one with --release.")
    chosen = chosen or everything
    released = [each.name for each in chosen if each.notebook not in before]
    files = handout_files(url or manifest.get("url"), path, chosen, before)

    present = {n: (path / n).read_bytes() for n in {*files, *before} if (path / n).is_file()}
    edited = sorted(
        name
        for name, content in present.items()
        if name != MANIFEST
        and content != files.get(name)
        and text_digest(content) != before.get(name)
    )
    if work := [name for name in edited if name.startswith(_COURSEWORK)]:
        raise A4Error(
            f"Someone has worked in {path}: {', '.join(work)} is not as it was handed out. "
            "Nothing was changed. Build onto a clean clone of the handout instead."
        )

    path.mkdir(parents=True, exist_ok=True)
    if not repository.exists():
        repository.output("init", "--initial-branch=main")
    # Comparing with the last commit, too, finishes a build that was interrupted.
    uncommitted = set(repository.changed())
    changes = {
        name: files.get(name)
        for name in sorted({*files, *before}, key=lambda name: (name != MANIFEST, name))
        if name not in edited and (present.get(name) != files.get(name) or name in uncommitted)
    }
    is_new = not repository.commit_id("HEAD")
    repository.write(changes)
    changed = repository.paths("diff", "--cached", "--name-only", "--no-renames", "--", *changes)
    if changes and changed:
        later = f"Release {', '.join(released)}" if released else "Correct the handout"
        message = "Hand out the course" if is_new else later
        repository.as_author("commit", "--message", message, "--only", "--", *changed)
    withheld = [each.name for each in everything if each not in chosen]
    changed = [name for name in changed if name in changes]
    return Written(is_new, changed, edited, released, withheld, files.keys())


def _read_manifest(repository: Repository) -> dict[str, Any]:
    """What the last build handed out: nothing, for a new or empty folder."""
    path = repository.root
    if not path.exists():
        return {}
    is_empty = {entry.name for entry in path.iterdir()} <= {".git", ".DS_Store"}
    # An emptied repository's history may hold anything, solutions included.
    if is_empty and not (repository.exists() and repository.ask("rev-list", "--all", "-1")):
        return {}
    if not (repository.exists() and (path / MANIFEST).is_file()):
        raise A4Error(
            f"{path} is neither empty nor a handout's repository, so it was left alone. "
            "Name a new folder."
        )
    try:
        manifest = json.loads(
            repository.ask("show", f"HEAD:{MANIFEST}") or (path / MANIFEST).read_bytes()
        )
        is_readable = manifest["version"] <= MANIFEST_VERSION and all(
            (path / name).resolve().is_relative_to(path.resolve()) for name in manifest["files"]
        )
    except (ValueError, KeyError, TypeError):
        is_readable = False
    if not is_readable:
        raise A4Error(f"{path / MANIFEST} is damaged, or was written by a later release of a4.")
    return manifest
