"""Finding a student's number and name in text and in files."""

import re
import zipfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from a4kit.basics.files import MEGABYTE, read_start
from grading.reading.entries import MAX_HAND_IN, Refused, zip_entries
from grading.students import Student, name_words, student_key


def mentions_of(
    student: Student, others: Iterable[Student], aliases: Iterable[str]
) -> re.Pattern[str]:
    """Leaves out what is too short to mean only them, and a name that another student has too."""
    words = [student.id, student_key(student.id), student.email]
    words += [login for login in (student.username, student.handle) if len(login) > 5]
    forms = [re.escape(word) for word in sorted(words, key=len, reverse=True) if len(word) > 3]
    taken = {tuple(sorted(name_words(other.name))) for other in others if other.id != student.id}
    for name in (student.name, *aliases):
        if len(name) > 5 and tuple(sorted(name_words(name))) not in taken:
            for parts in (re.findall(r"\w+", name), name_words(name)):
                turns = (parts[start:] + parts[:start] for start in range(len(parts)))
                forms += [r"[\W_]{0,3}".join(map(re.escape, turn)) for turn in turns]
    either = "|".join(dict.fromkeys(forms)) or "(?!)"
    return re.compile(rf"(?<![^\W_])s?(?:{either})(?![^\W_])", re.IGNORECASE)


def holds_mention(path: Path, mentions: re.Pattern[str]) -> bool:
    """In its bytes or, for a zip or a workbook, in those of its files."""

    def is_in(data: bytes) -> bool:
        return bool(mentions.search(data.replace(b"\0", b"").decode(errors="replace")))

    if path.is_symlink() or not path.is_file():
        return False
    if zipfile.is_zipfile(path):
        with path.open("rb") as file, suppress(Refused):
            entries = zip_entries(file, MAX_HAND_IN)
            return any(mentions.search(entry.path) or is_in(entry.read()) for entry in entries)
    return is_in(read_start(path, 200 * MEGABYTE) or b"")
