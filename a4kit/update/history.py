"""The git side of an update: fetch the handout, find where the student started, and commit."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from a4kit.errors import A4Error
from a4kit.update.files import merge_file, without_conflicts
from a4kit.update.leftovers import remove_bytecode_folders, remove_stale_locks
from a4kit.update.records import note_replaced
from a4kit.update.versions import versions_in, with_corrections
from a4kit.workspace.folder import KIT_FOLDER, MANIFEST
from a4kit.workspace.git import Repository

_SETTING = "a4.handout"  # where git remembers the address
_ASK_FOR_ADDRESS = "Run `a4 update ADDRESS`, with the address of your teacher's repository."

WorkingFiles = dict[str, bytes | None]  # by path; None for a file that is not there


@dataclass
class Update:
    changed: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def update(root: Path, address: str | None = None) -> Update:
    """Merge the newest handout, or finish a `git pull` that stopped at a conflict."""
    repository = Repository(root)
    if not (repository.exists() and repository.commit_id("HEAD")):
        raise A4Error(
            f"{root} has no git history. Clone the handout with `git clone`, and copy your work in."
        )
    if not repository.ask("symbolic-ref", "--quiet", "HEAD"):
        raise A4Error(
            "git is on no branch. If a `git pull` stopped halfway, run `git rebase --abort`, and "
            "otherwise `git switch main`. Then try again."
        )

    try:
        remove_stale_locks(repository)
        done = _update(repository, address)
        remove_bytecode_folders(repository)
    except OSError as error:
        raise A4Error(
            f"The update could not finish: {error}. Your work is safe. Mend that, and try again."
        ) from None
    return done


def _update(repository: Repository, address: str | None) -> Update:
    done = Update()
    if stopped_at := repository.commit_id("MERGE_HEAD"):
        _undo_conflicts(repository)
        _merge(repository, stopped_at, done)
        repository.output("merge", "--quit")
        if not address:
            return done
    if address and Path(address).exists():
        address = str(Path(address).resolve())
    source = address or _known_address(repository)
    _merge(repository, _fetch(repository, source or "origin"), done)
    if address:
        repository.output("config", _SETTING, address)
    elif not source and not done.changed:
        done.notes.append(
            "Only the repository that you cloned was asked. Is that a copy of your own? "
            + _ASK_FOR_ADDRESS
        )
    return done


def _known_address(repository: Repository) -> str | None:
    try:
        published = json.loads((repository.root / MANIFEST).read_bytes())["url"]
    except (ValueError, KeyError, TypeError):
        published = None
    remembered = repository.ask("config", _SETTING)
    return remembered or published or repository.ask("remote", "get-url", "upstream")


def _fetch(repository: Repository, source: str) -> str:
    fetch = ("fetch", "--no-tags", "--", source)
    fetched = repository.run(*fetch, "HEAD")
    # A new bare repository's HEAD may name a branch that it lacks.
    if fetched.returncode and repository.run(*fetch, "main").returncode:
        reason = fetched.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise A4Error(
            f"Cannot fetch the handout from {source} ({reason}). Are you online, and is there room "
            f"on the disk? Or is the address wrong? {_ASK_FOR_ADDRESS}"
        )
    commit = repository.commit_id("FETCH_HEAD")
    if not commit or _content(repository, commit, MANIFEST) is None:
        raise A4Error(f"There is no handout at {source}. {_ASK_FOR_ADDRESS}")
    return commit


def _merge(repository: Repository, new: str, done: Update) -> None:
    """Every step can be done again, so the next run finishes one that was cut short."""
    base = repository.ask("merge-base", "HEAD", new) or _starting_point(repository, new)
    corrected = _differences(repository, base, new)
    edited = repository.paths("diff", "--name-only", "--no-renames", "--diff-filter=M", base)
    saved = {name: _on_disk(repository, name) for name in (*corrected, *edited)}
    merged: WorkingFiles = {}
    for name, content in saved.items():
        mine = content and with_corrections(repository, name, content)
        if name in corrected:
            old, newest = repository.contents(name, [base, new])
            merged[name], notes = merge_file(name, old, mine, newest)
            done.notes += notes
        elif mine != content:
            merged[name] = mine
    if not merged:
        return

    # Only now does anything change, and first the student's work goes safely into the history.
    repository.output("add", "--update")
    if in_the_way := [name for name in merged if saved[name] is not None]:
        repository.output("add", "--force", "--", *in_the_way)
    if repository.paths("diff", "--cached", "--name-only"):
        _commit(repository, "Save my work before updating the handout")
    _tell_editors(repository, new, saved, merged)
    if any(_on_disk(repository, name) != saved[name] for name in merged):
        raise A4Error("A file was saved just now, so nothing was updated. Try again.")

    # uv needs the old wheel until pyproject.toml names the new one. Kernels watch the manifest.
    gone = [name for name in merged if name.startswith(f"{KIT_FOLDER}/") and merged[name] is None]
    order = sorted(merged, key=lambda name: (name == MANIFEST, name in gone, name))
    repository.write({name: merged[name] for name in order})
    _commit(repository, "Update the handout", None if new == base else new)
    done.changed += sorted(name for name in merged if name != MANIFEST)


def _tell_editors(
    repository: Repository, new: str, saved: WorkingFiles, merged: WorkingFiles
) -> None:
    """Only of the handout's own changes, as no others can be put back after a save."""
    commits = [new, *versions_in(repository, new)[:1]]
    pairs = [
        (before, after)
        for name, after in merged.items()
        if after and (before := saved[name]) and len({*repository.contents(name, commits)}) == 1
    ]
    note_replaced(repository, pairs)


def _starting_point(repository: Repository, new: str) -> str:
    """A copy of a template shares no commit with the handout, but it began as one of them."""
    first = repository.output("rev-list", "--first-parent", "HEAD").decode().split()
    start = next((c for c in reversed(first) if _content(repository, c, MANIFEST)), first[0])
    versions = repository.output("rev-list", "--reverse", new).decode().split()
    return min(versions, key=lambda version: len(_differences(repository, version, start)))


def _undo_conflicts(repository: Repository) -> None:
    for name in repository.paths("diff", "--name-only", "--diff-filter=U"):
        content = _on_disk(repository, name)
        if content and name.endswith(".ipynb") and b"\n<<<<<<< " in content:
            content = _content(repository, "HEAD", name)  # Jupyter cannot have opened it since
        repository.write({name: content and without_conflicts(content)})


def _commit(repository: Repository, message: str, merged: str | None = None) -> None:
    """Commit what is staged. Unlike `git merge`, this touches no file, and ends in one step."""
    tree, head = repository.output("write-tree").decode().strip(), repository.commit_id("HEAD")
    is_plain = merged and repository.ask("rev-parse", f"{merged}^{{tree}}") == tree
    if merged and is_plain and repository.ask("merge-base", "HEAD", merged) == head:
        commit = merged  # there is no work yet
    else:
        parents = (part for parent in (head, merged) if parent for part in ("-p", parent))
        made = repository.as_author("commit-tree", *parents, "-m", message, tree)
        commit = made.decode().strip()
    repository.output("update-ref", "-m", message, "HEAD", commit, head or "")


def _differences(repository: Repository, one: str, other: str) -> list[str]:
    return repository.paths("diff", "--name-only", "--no-renames", one, other)


def _content(repository: Repository, commit: str, name: str) -> bytes | None:
    return repository.contents(name, [commit])[0]


def _on_disk(repository: Repository, name: str) -> bytes | None:
    path = repository.root / name
    return path.read_bytes() if path.is_file() else None
