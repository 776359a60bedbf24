"""The `a4` command."""

import codecs
import io
import pkgutil
import sys
import unicodedata
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from types import ModuleType

import click

from a4kit import commands
from a4kit.material import PACKAGE, use_material
from a4kit.workspace.folder import has_other_kit

_SPELLED = str.maketrans({"✓": "[ok]", "✗": "[X]", "○": "[ ]", "−": "-"})


def _in_ascii(error: UnicodeError) -> tuple[bytes, int]:
    assert isinstance(error, UnicodeEncodeError)
    letters = unicodedata.normalize("NFKD", error.object[error.start : error.end])
    plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return plain.translate(_SPELLED).encode("ascii", "replace"), error.end


def _survive_old_encodings() -> None:
    """A pipe on Windows has no ✓ or ✗, and the reader must still be able to tell them apart."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        codecs.register_error("a4kit.ascii", _in_ascii)
        sys.stdout.reconfigure(errors="a4kit.ascii")


def command_group(
    package: ModuleType, summary: str, prepare: Callable[[], None] = lambda: None
) -> click.Group:
    """Gather the `command` of every module in `package`. `prepare` runs before each."""

    def start() -> None:
        _survive_old_encodings()
        prepare()

    group = click.Group(
        help=summary,
        callback=start,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for module in pkgutil.iter_modules(package.__path__):
        group.add_command(import_module(f"{package.__name__}.{module.name}").command)
    return group


def _use_course_around() -> None:
    """The folder that the terminal is in comes before any `a4` that is installed."""
    folders = (Path.cwd(), *Path.cwd().parents)
    around = next((folder for folder in folders if (folder / PACKAGE / "checks").is_dir()), None)
    if around and PACKAGE not in sys.modules:
        use_material(around)
    if around and has_other_kit(around):
        click.secho(
            "The course's tools have changed, so install them again: run "
            f"`pip install --prefer-binary --editable .` in {around}.",
            fg="yellow",
            err=True,
        )


main = command_group(
    commands, "Work on the course: open the lessons, check, and hand in.", _use_course_around
)
