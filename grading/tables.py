"""Reading CSV and Excel tables as people save them, and writing CSV that is safe to open."""

import csv
import io
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Any

from a4kit.errors import A4Error
from a4kit.files import MEGABYTE
from a4kit.text import decode
from grading.files import write_atomically

MAX_BYTES = 50 * MEGABYTE
MAX_ROWS = 200_000
MAX_COLUMNS = 1_000
HEADER_WITHIN = 50  # rows of titles and notes that may stand above the header

_BINARY = re.compile(r"\A%PDF-|[\x00-\x08]")  # a small PDF can be all printable
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)")


@dataclass(frozen=True)
class Row:
    line: int  # as an editor or a spreadsheet numbers it
    cells: tuple[str, ...]  # trimmed, and exactly as many as the header has


@dataclass(frozen=True)
class Table:
    path: Path
    header: tuple[str, ...]
    rows: tuple[Row, ...]  # without empty rows and repeats of the header
    delimiter: str  # a comma for a workbook

    def column(self, *headings: str) -> int | None:
        """The position of the first of `headings` that the table has, in any spelling."""
        keys = [fold(cell) for cell in self.header]
        for key in map(fold, headings):
            if keys.count(key) > 1:
                twice = self.header[keys.index(key)]
                raise A4Error(f"{self.path.name} has two columns {twice!r}. Remove one.")
            if key in keys:
                return keys.index(key)
        return None

    def where(self, row: Row) -> str:
        return f"{self.path.name}, line {row.line}"


def fold(text: str) -> str:
    """Letters and digits only, without case or accents: `E-mail address` is `emailaddress`."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def read_table(path: Path, headings: Collection[str] = ()) -> Table:
    """Read a CSV or .xlsx file, every cell as text.

    `headings` are column names that the caller knows. The header is the row with most of them or,
    failing that, the first of the fullest rows. The same test picks the separator and the sheet.
    """
    known = set(map(fold, headings))

    def likeness(cells: Sequence[str]) -> tuple[int, int]:
        filled = [cell for cell in cells if cell]
        return len(known.intersection(map(fold, filled))), len(filled)

    try:
        readings = []
        for delimiter, rows in _readings(path):
            if top := list(islice(rows, HEADER_WITHIN)):
                readings.append((max(top, key=lambda r: likeness(r.cells)), top, rows, delimiter))
        if not readings:
            raise A4Error(f"{path.name} is empty.")
        header, top, rest, delimiter = max(readings, key=lambda r: likeness(r[0].cells))
        body = top[top.index(header) + 1 :] + list(islice(rest, MAX_ROWS))
    except OSError as error:
        raise A4Error(f"Cannot read {path}: {error.strerror}.") from None
    except (csv.Error, zipfile.BadZipFile, KeyError, ValueError, SyntaxError) as error:
        raise A4Error(f"{path.name} is not a readable CSV or .xlsx file: {error}") from None
    if len(body) > MAX_ROWS:
        raise A4Error(f"{path.name} has more than {MAX_ROWS:,} rows.")
    if len(header.cells) > MAX_COLUMNS:
        raise A4Error(f"{path.name} has more than {MAX_COLUMNS:,} columns.")
    return Table(path, header.cells, tuple(_fit(body, header.cells, path)), delimiter)


def _fit(rows: Iterable[Row], header: tuple[str, ...], path: Path) -> Iterator[Row]:
    width = len(header)
    for row in rows:
        if any(row.cells[width:]):
            raise A4Error(
                f"{path.name}, line {row.line} has more cells than the header's {width}. "
                "Put quotes around a cell that holds the separator, or give its column a heading."
            )
        cells = row.cells[:width] + ("",) * (width - len(row.cells))
        if cells != header:
            yield Row(row.line, cells)


def _readings(path: Path) -> Iterator[tuple[str, Iterator[Row]]]:
    """The ways to read the file: one per sheet, or one per separator."""
    if path.stat().st_size > MAX_BYTES:
        raise A4Error(f"{path.name} is larger than {MAX_BYTES // MEGABYTE} MB.")
    data = path.read_bytes()
    if data.startswith(b"PK\x03\x04"):
        yield from ((",", _filled(sheet)) for sheet in _sheets(data, path))
        return
    text = decode(data)
    if _BINARY.search(text):
        raise A4Error(f"{path.name} is not text. Save it as CSV or .xlsx.")
    for delimiter in ",;\t|":
        yield delimiter, _filled(_lines(text, delimiter, path))


def _filled(rows: Iterable[tuple[int, Iterable[str]]]) -> Iterator[Row]:
    for line, raw in rows:
        cells = tuple(unicodedata.normalize("NFC", cell).strip() for cell in raw)
        if any(cells):
            yield Row(line, cells)


def _lines(text: str, delimiter: str, path: Path) -> Iterator[tuple[int, list[str]]]:
    # An unclosed quote would swallow the rest of the file in silence, and this marker with it.
    end = "\ue000"
    lines = io.StringIO(f"{text}\n{end}", newline="")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    line = 1
    for cells in reader:
        if cells == [end]:
            return
        if cells and cells[-1].endswith(end):
            raise A4Error(f"{path.name}, line {line} opens a quote that is never closed.")
        yield line, cells
        line = reader.line_num + 1


def _sheets(data: bytes, path: Path) -> Iterator[Iterator[tuple[int, Iterable[str]]]]:
    import openpyxl  # slow to import, and most tables are CSV

    if sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()) > MAX_BYTES:
        raise A4Error(f"{path.name} unpacks to more than {MAX_BYTES // MEGABYTE} MB.")
    with warnings.catch_warnings(action="ignore"):  # about styles, which do not matter here
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    for sheet in book.worksheets:
        if sheet.sheet_state == "visible":
            sheet.reset_dimensions()  # some programs misstate them
            yield enumerate((map(_cell_text, cells) for cells in sheet.iter_rows()), start=1)


def _cell_text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime):
        return value.isoformat(" ")
    if type(value) in (int, float):
        # Excel keeps the leading zeros of a number in its format, such as 0000000.
        digits = len(cell.number_format) if set(cell.number_format) == {"0"} else 0
        return f"{value:.15g}".zfill(digits)
    return "" if value is None else str(value)


def parse_number(text: str, where: str) -> float | None:
    """A mark or a grade, with a decimal point or comma. None for an empty cell."""
    text = text.strip().replace("−", "-")
    if not text:
        return None
    if not _NUMBER.fullmatch(text):
        raise A4Error(f"{where}: {text!r} is not a number. Write it like 1.5 or 1,5.")
    return float(text.replace(",", "."))


def as_text(cell: str) -> str:
    """Keep a spreadsheet from running `cell` as a formula."""
    risky = cell.lstrip().startswith(("=", "+", "-", "@")) or cell.startswith(("\t", "\r"))
    return f"'{cell}" if risky and cell != "-" and not _NUMBER.fullmatch(cell) else cell


def csv_text(rows: Iterable[Iterable[object]], delimiter: str = ",") -> str:
    """None is an empty cell, and no cell is a formula."""
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(
        ["" if cell is None else as_text(str(cell)) for cell in row] for row in rows
    )
    return text.getvalue()


def write_csv(
    path: Path, rows: Iterable[Iterable[object]], *, delimiter: str = ",", bom: bool = False
) -> None:
    """Write UTF-8, all or nothing. Excel needs `bom` to show accents."""
    write_atomically(path, csv_text(rows, delimiter).encode("utf-8-sig" if bom else "utf-8"))
