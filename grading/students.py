"""Who a student is, and how to find one by a number, a handle or a name."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from a4kit.errors import A4Error
from grading.tables import fold

# Ids become folder names, and nbgrader puts them in glob patterns and addresses.
_VALID_ID = re.compile(r"\w([\w.@' -]{0,98}\w)?")
_NO_TEAM = ("", "none", "n/a", "na", "#n/a", "null", "nan", "no team", "solo", "individual", "tbd")
# Letters that Unicode does not take apart into a plain letter and an accent.
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})


@dataclass(frozen=True)
class Student:
    id: str
    first_name: str = ""
    last_name: str = ""  # the whole name, if the list did not split it
    email: str = ""
    username: str = ""  # the login at the university
    handle: str = ""  # the account at the git host
    repository: str = ""
    platform_ids: dict[str, str] = field(default_factory=dict)  # such as {"canvas": "5501"}
    team: str = ""
    is_imported: bool = False  # from a class list, and not only entered through nbgrader
    is_removed: bool = False  # through nbgrader

    @property
    def name(self) -> str:
        return f"{self.first_name} {self.last_name}".strip()


def is_valid_id(text: str) -> bool:
    return bool(_VALID_ID.fullmatch(text))


def as_id(name: str) -> str:
    """A folder's name without what an id cannot hold: `de Wit, Kim` is `de Wit Kim`."""
    words = re.findall(r"[\w.@'-]+", unicodedata.normalize("NFC", name))
    return " ".join(words).strip(" .@'-")


def student_key(text: str) -> str:
    """One spelling for `s0123456`, `S0123456`, `#0123456` and `0123456`. Leading zeros stay."""
    return re.sub(r"^s(?=\d+$)", "", text.strip().lstrip("#'").casefold())


def team_key(name: str) -> str:
    """One spelling for a team's name. A placeholder is no team."""
    key = name.strip().casefold()
    return "" if key.strip("-–—?. ") in _NO_TEAM else key


def name_words(name: str) -> list[str]:
    words = re.split(r"[\s,._-]+", name.casefold().translate(_PLAIN_LETTERS))
    return [word for word in map(fold, words) if word]


def could_be(name: str, listed: str) -> bool:
    """Whether two names differ by no more than a middle name, or one is not known."""
    ours, theirs = set(name_words(name)), set(name_words(listed))
    if len(ours) == 1:  # Canvas runs the words together
        return sum(word in "".join(ours) for word in theirs) >= min(2, len(theirs))
    return ours <= theirs or theirs <= ours


def _name_keys(name: str) -> set[str]:
    """`Ada van Berg`, `Berg, Ada van` and Canvas's `vanbergada` share a key."""
    words = name_words(name)[:12]
    rotations = {"".join(words[start:] + words[:start]) for start in range(len(words))}
    return rotations | {" ".join(sorted(words))} if words else set()


class Matcher:
    """Finds students. Each `by_` method returns all who fit, so that no caller has to guess."""

    def __init__(self, students: Iterable[Student] = ()) -> None:
        self._index: dict[tuple[str, str], dict[str, Student]] = defaultdict(dict)
        for student in students:
            self.add(student)

    def add(self, student: Student) -> None:
        key = student_key(student.id)
        aliases = student.username, student.handle, student.email, student.email.partition("@")[0]
        entries = [("id", key), *student.platform_ids.items()]
        entries += [("alias", student_key(alias)) for alias in aliases]
        entries += [("name", name) for name in _name_keys(student.name)]
        if key.isdigit():
            entries.append(("unpadded", key.lstrip("0")))
        for kind, value in entries:
            if value:
                self._index[kind, value][student.id] = student

    def by_id(self, text: str) -> list[Student]:
        """By student number, else by login, handle or e-mail address.

        Failing those, by a number whose leading zeros a spreadsheet has dropped, in `text` or in
        the class list. An id without a name comes from a folder, which drops none.
        """
        key = student_key(text)
        found = self._get("id", key) or self._get("alias", key) or self._get("unpadded", key)
        return found or [student for student in self._get("id", key.lstrip("0")) if student.name]

    def one(self, text: str) -> Student:
        """As `by_id`, for what the instructor typed."""
        if len(found := self.by_id(text)) != 1:
            raise A4Error(f"{text!r} fits {len(found) or 'no'} students on the roster.")
        return found[0]

    def by_name(self, name: str) -> list[Student]:
        """By the whole name, in any order and case, with or without accents."""
        found = {s.id: s for key in sorted(_name_keys(name)) for s in self._get("name", key)}
        return list(found.values())

    def by_platform_id(self, platform: str, user: str) -> list[Student]:
        return self._get(platform, user)

    def _get(self, kind: str, value: str) -> list[Student]:
        return list(self._index.get((kind, value), {}).values())
