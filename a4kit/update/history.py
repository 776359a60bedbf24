"""The git side of an update: fetch the handout, find where the student started, and commit."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from a4kit.errors import A4Error
from a4kit.git import Repository
from a4kit.update.files import merge_file, without_conflicts
from a4kit.workspace import MANIFEST

_SETTING = "a4.handout"  # where git remembers the address
_ASK_FOR_ADDRESS = "Run `a4 update ADDRESS`, with the address of your teacher's repository."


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

    done = Update()
    if stopped_at := repository.commit_id("MERGE_HEAD"):
        _undo_conflicts(repository)
        _merge(repository, stopped_at, done)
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
    for branch in ("HEAD", "main"):  # a new bare repository's HEAD may name a branch it lacks
        fetched = repository.attempt("fetch", "--no-tags", "--", source, branch)
        if b"remote ref" not in fetched.stderr:
            break
    if fetched.returncode:
        reason = fetched.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise A4Error(f"Cannot fetch the handout from {source} ({reason}). {_ASK_FOR_ADDRESS}")
    commit = repository.commit_id("FETCH_HEAD")
    if not commit or _content(repository, commit, MANIFEST) is None:
        raise A4Error(f"There is no handout at {source}. {_ASK_FOR_ADDRESS}")
    return commit


def _merge(repository: Repository, new: str, done: Update) -> None:
    base = repository.ask("merge-base", "HEAD", new) or _starting_point(repository, new)
    merged: dict[str, bytes | None] = {}
    for name in _differences(repository, base, new):
        path = repository.root / name
        mine = path.read_bytes() if path.is_file() else None
        old, corrected = _content(repository, base, name), _content(repository, new, name)
        merged[name], notes = merge_file(name, old, mine, corrected)
        done.notes += notes
    if not merged:
        return

    # Only now does anything change, and first the student's work goes safely into the history.
    repository.output("add", "--update")
    if in_the_way := [name for name in merged if (repository.root / name).is_file()]:
        repository.output("add", "--force", "--", *in_the_way)
    if repository.paths("diff", "--cached", "--name-only"):
        _commit(repository, "Save my work before updating the handout")

    if repository.commit_id("HEAD") == base:
        repository.output("merge", "--ff-only", new)
    else:
        options = ("--strategy=ours", "--no-ff", "--no-commit", "--allow-unrelated-histories")
        repository.as_author("merge", *options, new)  # records the second parent, changes no file
        repository.write(merged)
        _commit(repository, "Update the handout")
    done.changed += [name for name in merged if name != MANIFEST]


def _starting_point(repository: Repository, new: str) -> str:
    """A copy of a template shares no commit with the handout, but it began as one of them."""
    first = repository.output("rev-list", "--first-parent", "HEAD").decode().split()
    start = next((c for c in reversed(first) if _content(repository, c, MANIFEST)), first[0])
    editions = repository.output("rev-list", "--reverse", new).decode().split()
    return min(editions, key=lambda edition: len(_differences(repository, edition, start)))


def _undo_conflicts(repository: Repository) -> None:
    for name in repository.paths("diff", "--name-only", "--diff-filter=U"):
        path = repository.root / name
        content = path.read_bytes() if path.is_file() else None
        if content and name.endswith(".ipynb") and b"\n<<<<<<< " in content:
            content = _content(repository, "HEAD", name)  # Jupyter cannot have opened it since
        repository.write({name: content and without_conflicts(content)})
    repository.output("merge", "--quit")


def _commit(repository: Repository, message: str) -> None:
    repository.as_author("commit", "--no-verify", "--message", message)


def _differences(repository: Repository, one: str, other: str) -> list[str]:
    return repository.paths("diff", "--name-only", "--no-renames", one, other)


def _content(repository: Repository, commit: str, name: str) -> bytes | None:
    shown = repository.attempt("cat-file", "blob", f"{commit}:{name}")
    return None if shown.returncode else shown.stdout
