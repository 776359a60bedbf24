"""Telling the code, the report and the notebook from the rest of a hand-in."""

import posixpath
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from msgspec import structs

from a4kit.assignment import Assignment, assignments
from a4kit.basics.files import MEGABYTE, digest
from a4kit.runner.submission import Folder, find_submission
from a4kit.runner.submission.notebooks import edition_in, may_be_edition
from a4kit.runner.submission.program import Program
from a4kit.runner.submission.provided import is_course_file, is_library
from grading.digests import digest_of
from grading.gradebook.kinds import TICKET, Match, Sender
from grading.gradebook.store import FileStore
from grading.reading.editions import Edition, read_edition
from grading.reading.entries import (
    MAX_HAND_IN,
    MAX_HAND_IN_FILES,
    Entry,
    Refused,
    Unpacker,
    portable_path,
)
from grading.reading.parts import candidates, named_for, plausibility, telling_words
from grading.reading.work import PARSING, is_untouched
from grading.rules.facts import BLANK, FULL, IN_NOTEBOOK, File, FileKind, Upload

_ARCHIVE = re.compile(r"\.(rar|7z|tar|tgz|gz|bz2|xz)$", re.IGNORECASE)
_DOCUMENT = re.compile(r"\.(pdf|docx?|odt|pages|rtf|zip)$", re.IGNORECASE)


def make_upload(sender: Sender, source: str, files: Iterable[File], **facts: Any) -> Upload:
    """Its key is the same whenever the same download is read, with or without a worksheet."""
    files, stated = tuple(files), facts.pop("stated", None)
    content = sorted((file.path, file.digest) for file in files), facts.get("problems", ())
    key = digest_of(sender.id, source, content, stated)[: 2 * TICKET]
    return Upload(f"{sender.id}/{key}", sender.id, source, files, **facts)


def describe(
    kind: FileKind,
    path: str,
    data: bytes,
    assignment: Assignment,
    author: str = "",
    program: Program | None = None,
) -> File:
    """All that the rules need to know about a file. `program` spares parsing it again."""
    file = File(kind, path, digest(data))
    if kind == "report":
        chance = 2 if b"/Title(Question " in data else plausibility(path, assignment, author)
        is_set = path == f"{assignment.stem}_notebook.pdf"  # by us, and its author may have another
        report = structs.replace(file, name=telling_words(path), is_sure=chance == 2 and not is_set)
        return report if chance else File("other", path, file.digest)
    if kind == "module" and not _is_python(path):  # data
        return file
    if kind in ("code", "module"):
        with PARSING:
            program = program or Folder({path: len(data)}, lambda _: data).program(path)
        uses = {
            word for name in program.imported if not is_library(name) for word in name.split(".")
        }
        name = posixpath.basename(path.removesuffix(".py").removesuffix("/__init__"))
        rank = IN_NOTEBOOK if path.lower().endswith(".ipynb") else FULL
        is_sure = kind == "code" and plausibility(path, assignment, author) == 2
        return structs.replace(file, rank=rank, name=name, uses=(*sorted(uses),), is_sure=is_sure)
    return file


@dataclass
class Sorter:
    """Reads one hand-in. Every entry ends up as a file of some kind, or in a remark."""

    assignment: Assignment
    store: FileStore
    author: str = ""  # as a platform vouches for it
    files: list[File] = field(default_factory=list)
    entries: dict[str, Entry] = field(default_factory=dict)  # behind each file, by its new path
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    _left: dict[str, Entry] = field(default_factory=dict)
    _shared: bool = False

    def upload(self, sender: Sender, source: str, **facts: Any) -> tuple[Upload, Match]:
        remarks = {name: tuple(getattr(self, name)) for name in ("notes", "problems", "doubts")}
        names = tuple(entry.path for entry in self.entries.values())
        return make_upload(sender, source, self.files, **remarks, **facts), Match(names)

    def sort(
        self, entries: Iterable[Entry], repository: bool = False, is_deliberate: bool = False
    ) -> None:
        """A PDF that the teacher put there `is_deliberate`: it is the report, whatever its name."""
        unpacker = Unpacker()
        self._left = {e.path: e for e in (entries if repository else unpacker.unpack(entries))}
        self.problems += [f"{p} was refused: {why}" for p, why in unpacker.refusals.items()]
        # A copy of the handout holds both assignments, and much that is not the student's.
        self._shared = repository or any(map(_is_handout_module, self._left))
        everything = dict(self._left)
        if self._shared:
            self._left = {path: e for path, e in self._left.items() if self._may_matter(path)}
        size = sum(entry.size for entry in self._left.values())
        if size > MAX_HAND_IN or len(self._left) > MAX_HAND_IN_FILES:
            limits = f"{MAX_HAND_IN // MEGABYTE} MB or {MAX_HAND_IN_FILES:,} files"
            self.problems.append(f"the hand-in was refused: it has more than {limits}")
            return

        editions = self._set_editions_aside()
        self._take_code(
            {p: self._left.get(p, e) for p, e in everything.items() if p not in editions}
        )
        self._take_best("report", ".pdf")
        if is_deliberate and self.files and self.files[-1].path.lower().endswith(".pdf"):
            self.files[-1] = structs.replace(self.files[-1], kind="report", is_sure=True)
        self._take_edition(editions)
        if not any(file.kind == "notebook" for file in self.files):
            self._take_best("notebook", ".ipynb")
        rest = list(self._left.values())
        if self._shared:
            rest = [e for e in rest if _DOCUMENT.search(e.path) or _ARCHIVE.search(e.path)]
        else:
            packed = [entry.path for entry in rest if _ARCHIVE.search(entry.path)]
            self.problems += [f"{path} was refused: only zips are opened" for path in packed]
        self.keep(rest)

    def keep(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            self._take("other", entry, entry.path)

    def _may_matter(self, path: str) -> bool:
        if _is_python(path):
            return not is_course_file(path)
        ours = self.assignment.name in (named_for(path) or assignments())
        may_be_notebook = ".ipynb" in path or "." not in posixpath.basename(path)
        return ours and bool(_DOCUMENT.search(path) or _ARCHIVE.search(path) or may_be_notebook)

    def _read(self, entry: Entry) -> bytes | None:
        try:
            return entry.read()
        except Refused as reason:
            self._left.pop(entry.path, None)
            may_be_all = entry.path.lower().endswith(".ipynb") and not self.has_work()
            work = may_be_all or _is_python(entry.path) or _DOCUMENT.search(entry.path)
            folder = entry.obstacle and "." not in entry.name
            remarks = self.problems if work or folder else self.notes
            if (remark := f"{entry.path} was refused: {reason}") not in self.problems:
                remarks.append(remark)
            return None

    def _take(
        self, kind: FileKind, entry: Entry, path: str, program: Program | None = None, **facts: Any
    ) -> None:
        if (data := self._read(entry)) is not None:
            self._left.pop(entry.path, None)
            path = portable_path(path)
            self.entries[path] = entry
            self.store.put(data)
            file = describe(kind, path, data, self.assignment, self.author, program)
            facts["uses"] = tuple(sorted({*file.uses, *facts.get("uses", ())}))
            self.files.append(structs.replace(file, **facts))

    def _set_editions_aside(self) -> dict[str, Entry]:
        """The one-notebook edition is known by its content, since students rename and export it."""
        found: dict[str, Entry] = {}
        for path, entry in self._left.items():
            if may_be_edition(path):
                with suppress(Refused):  # whoever takes the file will say so
                    data = entry.read()
                    self._left[path] = replace(entry, opener=partial(bytes, data))  # read it once
                    if edition_in(data):
                        found[path] = self._left[path]
        self._left = {path: entry for path, entry in self._left.items() if path not in found}
        return found

    def _take_edition(self, entries: dict[str, Entry]) -> None:
        contents = {path: entry.read() for path, entry in entries.items()}
        edition = read_edition(contents, self.assignment, self.store)
        is_spare = self.has_work() and all(extract.is_blank for extract in edition.extracts)
        if edition.path and not is_spare:
            self._take_extracts(edition, entries.pop(edition.path))
        (self.notes if self.has_work() else self.problems).extend(edition.unusable)
        self.keep(entries.values())

    def has_work(self) -> bool:
        return any(file.kind == "code" and file.rank > BLANK for file in self.files)

    def _take_extracts(self, edition: Edition, notebook: Entry) -> None:
        """A module or a PDF that came with the notebook goes first, but makes a case."""
        doubts, own = list(edition.doubts), {f.kind: f for f in self.files if f.rank > BLANK}
        for extract in edition.extracts:
            entry = replace(notebook, opener=partial(bytes, extract.content))
            rival = own.get(extract.kind)
            if rival is None:
                self._take(
                    extract.kind, entry, extract.name, rank=BLANK if extract.is_blank else FULL
                )
            elif not extract.is_blank and rival.digest != digest(extract.content):
                self._take("other", entry, f"from the notebook/{extract.name}")
                doubts.append(f"{rival.path} came with it, and is used as the {extract.kind}")
        passes = {"code": edition.passes}
        self.files = [structs.replace(f, passes=passes.get(f.kind, ())) for f in self.files]
        self.notes += edition.notes if "report" not in own else []
        self._take("notebook", notebook, f"{self.assignment.name}.ipynb")
        if doubts:
            self.doubts.append(f"check {notebook.path}: {'; '.join(doubts)}")

    def _take_code(self, entries: dict[str, Entry]) -> None:
        python = [entry for path, entry in self._left.items() if _is_python(path)]
        sources = {e.path: data for e in python if (data := self._read(e)) is not None}
        others = {p: e.size for p, e in entries.items() if not _is_python(p) and not e.obstacle}

        def read(path: str) -> bytes:
            return sources[path] if path in sources else self._read(entries[path]) or b""

        sizes = {path: len(data) for path, data in sources.items()} | others
        with PARSING:
            code = find_submission(Folder(sizes, read), self.assignment)
        chosen, flags = (code.paths, code.flags) if code else ([], ())
        self.notes += flags
        # Outside a handout, a module that nothing imports may serve another upload's code.
        spare = [path for path in sources if path not in chosen]
        if self._shared:  # there, only a file that grading remarks on is worth keeping
            spare = [path for path in spare if any(path in flag for flag in flags)]
        root = _root(chosen)
        for path in chosen + spare:
            inner = path.removeprefix(root) if chosen else posixpath.basename(path)
            if code and path == code.file:
                uses = [posixpath.basename(each).removesuffix(".py") for each in chosen[1:]]
                # A file that could not be read looks empty, and is not the stub.
                blank = {"rank": BLANK} if code.source and is_untouched(code) else {}
                self._take("code", entries[path], inner, code.program, uses=uses, **blank)
            else:
                self._take("module", entries[path], inner)

    def _take_best(self, kind: FileKind, suffix: str) -> None:
        filled = [path for path, entry in self._left.items() if entry.size or entry.obstacle]
        for path in candidates(filled, suffix, self.assignment):
            entry = self._left[path]
            if (data := self._read(entry)) is None:
                continue
            if kind == "report" and self._shared and not named_for(path):
                doubt = "its name does not say which assignment it is for"
                self.notes.append(f"check {entry.name}: {doubt}")
            if is_fake := kind == "report" and b"%PDF" not in data[:1024]:
                self.notes.append(f"check {entry.name}: it does not look like a PDF")
            self._take(kind, entry, entry.name, rank=BLANK if is_fake else FULL)
            return


def _is_python(path: str) -> bool:
    names = "|".join(f"{re.escape(a.stem)}|{a.module}" for a in assignments().values())
    return bool(re.search(rf"\.py\b[^/]*$|(^|/)({names})[ (\d)-]*\.txt$", path, re.IGNORECASE))


def _is_handout_module(path: str) -> bool:
    return any(f"/{path}".endswith(f"/a4/{a.module}.py") for a in assignments().values())


def _root(paths: list[str]) -> str:
    """The folders around the code that only wrap it."""
    common = posixpath.commonpath([posixpath.dirname(path) for path in paths]) if paths else ""
    if paths and _is_handout_module(paths[0]) and common == posixpath.dirname(paths[0]):
        common = posixpath.dirname(common)
    return f"{common}/" if common else ""
