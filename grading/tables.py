"""Reading CSV and Excel tables as people save them, and writing CSV that is safe to open."""

import csv
import io
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Any

from a4kit.basics.files import MEGABYTE
from a4kit.basics.text import guess_encoding
from a4kit.errors import A4Error

MAX_BYTES = 50 * MEGABYTE
MAX_ROWS = 200_000
MAX_COLUMNS = 1_000
MAX_LINE = 500_000  # characters
HEADER_WITHIN = 50  # rows of titles and notes that may stand above the header

_BINARY = re.compile(r"\A%PDF-|[\x00-\x08]")  # a small PDF can be all printable
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([Ee][+-]\d\d?)?")
_END = "\ue000"  # an unclosed quote swallows the rest of a file in silence, and this mark with it


@dataclass(frozen=True)
class Row:
    line: int  # as an editor or a spreadsheet numbers it
    cells: tuple[str, ...]  # trimmed, and exactly as many as the header has
    raw: tuple[str, ...] = ()  # the same cells, as they were saved


@dataclass(frozen=True)
class Table:
    path: Path
    header: tuple[str, ...]
    rows: tuple[Row, ...]  # without empty rows and repeats of the header
    delimiter: str = ","
    tab: str = ""  # in a workbook that has several
    encoding: str = "utf-8"
    remarks: tuple[str, ...] = ()  # what the user should know about how it was read

    @property
    def name(self) -> str:
        return f"{self.path.name}, tab {self.tab!r}" if self.tab else self.path.name

    def column(self, *headings: str) -> int | None:
        """The position of the first of `headings` that the table has, in any spelling."""
        keys = [fold(cell) for cell in self.header]
        for key in map(fold, headings):
            if keys.count(key) > 1:
                twice = self.header[keys.index(key)]
                raise A4Error(f"{self.name} has two columns {twice!r}. Remove one.")
            if key in keys:
                return keys.index(key)
        return None

    def where(self, row: Row) -> str:
        return f"{self.name}, line {row.line}"


@lru_cache(maxsize=1024)  # headings are asked for again on every row
def fold(text: str) -> str:
    """Letters and digits only, without case or accents: `E-mail address` is `emailaddress`."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def read_table(path: Path, headings: Collection[str] = (), encoding: str | None = None) -> Table:
    """The only table in a file. Of a workbook, the tab that has most of `headings`."""
    best, *others = read_tables(path, headings, encoding)
    return replace(best, remarks=(*best.remarks, *(f"Not read: {t.name}." for t in others)))


def read_tables(path: Path, headings: Collection[str], encoding: str | None = None) -> list[Table]:
    """Read a CSV file, or each tab of an .xlsx file, with every cell as text.

    `headings` are column names that the caller knows. The header is the row with most of them or,
    failing that, the first of the fullest rows. The same test picks the separator, and puts the
    tabs in order.
    """
    known = set(map(fold, headings))

    def likeness(row: Row) -> tuple[int, int]:
        filled = [cell for cell in row.cells if cell]
        return len(known.intersection(map(fold, filled))), len(filled)

    try:
        readings = []
        for table, rows in _readings(path, encoding):
            if top := list(islice(rows, HEADER_WITHIN)):
                header = max(top, key=likeness)
                readings.append((table, header, chain(top[top.index(header) + 1 :], rows)))
        if not readings:
            raise A4Error(f"{path.name} is empty.")
        readings.sort(key=lambda reading: likeness(reading[1]), reverse=True)
        is_workbook = bool(readings[0][0].tab)
        return [_complete(*reading) for reading in (readings if is_workbook else readings[:1])]
    except OSError as error:
        raise A4Error(f"Cannot read {path}: {error.strerror}.") from None
    except (csv.Error, zipfile.BadZipFile, KeyError, ValueError, SyntaxError) as error:
        raise A4Error(f"{path.name} is not a readable CSV or .xlsx file: {error}") from None


def _complete(table: Table, header: Row, rows: Iterable[Row]) -> Table:
    body, width = list(islice(rows, MAX_ROWS + 1)), len(header.cells)
    if len(body) > MAX_ROWS:
        raise A4Error(f"{table.name} has more than {MAX_ROWS:,} rows.")
    if width > MAX_COLUMNS:
        raise A4Error(f"{table.name} has more than {MAX_COLUMNS:,} columns.")
    if (last := [header, *body][-1]).cells[-1].endswith(_END):
        raise A4Error(f"{table.where(last)} opens a quote that is never closed.")
    fitted = []
    for row in body:
        if any(row.cells[width:]):
            raise A4Error(
                f"{table.where(row)} has more cells than the header's {width}. "
                "Put quotes around a cell that holds the separator, or give its column a heading."
            )
        padding = ("",) * (width - len(row.cells))
        if (cells := row.cells[:width] + padding) != header.cells:
            fitted.append(Row(row.line, cells, row.raw[:width] + padding))
    return replace(table, header=header.cells, rows=tuple(fitted))


def _readings(path: Path, encoding: str | None) -> Iterator[tuple[Table, Iterator[Row]]]:
    """The ways to read the file, one per tab or per separator, each with a table still to fill."""
    if path.stat().st_size > MAX_BYTES:
        raise A4Error(f"{path.name} is larger than {MAX_BYTES // MEGABYTE} MB.")
    data, table = path.read_bytes(), Table(path, (), ())
    if data.startswith(b"PK\x03\x04"):
        tabs = dict(_sheets(data, path))
        for tab, rows in tabs.items():
            yield replace(table, tab=tab if len(tabs) > 1 else ""), _filled(rows)
        return
    table = replace(table, encoding=(encoding or guess_encoding(data)).lower())
    try:
        text = data.decode(table.encoding, "strict" if encoding else "replace")
    except (LookupError, UnicodeError) as error:
        raise A4Error(f"Cannot read {path.name} as {encoding}: {error}.") from None
    if _BINARY.search(text):
        raise A4Error(f"{path.name} is not text. Save it as CSV or .xlsx.")
    if not (encoding or table.encoding.startswith(("utf", "ascii"))):
        words = re.findall(r"\w{0,20}[^\x00-\x7f]\w{0,20}", text[:MEGABYTE])
        remark = (
            f"{path.name} is not Unicode, so it was read as {table.encoding}. If "
            f"{', '.join(words[:3]) or 'a word'} is wrong, name the right one with --encoding."
        )
        table = replace(table, remarks=(remark,))
    if re.search(rf"(?m)^.{{{MAX_LINE}}}", text.replace("\r", "\n")):
        raise A4Error(f"{path.name} has a line of more than {MAX_LINE:,} characters.")
    for delimiter in ",;\t|":
        lines = _lines(text.removeprefix("\ufeff"), delimiter)
        yield replace(table, delimiter=delimiter), _filled(lines)


def _filled(rows: Iterable[tuple[int, Iterable[str]]]) -> Iterator[Row]:
    for line, saved in rows:
        raw = tuple(saved)
        cells = tuple(unicodedata.normalize("NFC", cell).strip() for cell in raw)
        if any(cells):
            yield Row(line, cells, raw)


def _lines(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    lines = io.StringIO(f"{text}\n{_END}", newline="")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    line = 1
    for cells in reader:
        if cells == [_END]:
            return
        yield line, cells
        line = reader.line_num + 1


def _sheets(data: bytes, path: Path) -> Iterator[tuple[str, Iterator[tuple[int, Iterable[str]]]]]:
    import openpyxl  # slow to import, and most tables are CSV

    if sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()) > MAX_BYTES:
        raise A4Error(f"{path.name} unpacks to more than {MAX_BYTES // MEGABYTE} MB.")
    with warnings.catch_warnings(action="ignore"):  # about styles, which do not matter here
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    for sheet in book.worksheets:
        if sheet.sheet_state == "visible":
            sheet.reset_dimensions()  # some programs misstate them
            rows = (map(_cell_text, cells) for cells in sheet.iter_rows())
            yield sheet.title, enumerate(rows, start=1)


def _cell_text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime):
        return value.isoformat(" ")
    if type(value) in (int, float) and "%" in cell.number_format:
        return f"{100 * value:.15g}%"  # as it was typed, and as a CSV file has it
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


class Verbatim(str):
    """A cell that goes back to where it came from, and so must not be changed."""


def csv_bytes(rows: Iterable[Iterable[object]], delimiter: str = ",", bom: bool = False) -> bytes:
    """UTF-8, in which None is an empty cell and no cell is a formula. Excel needs `bom`."""

    def written(cell: object) -> str:
        return cell if isinstance(cell, Verbatim) else "" if cell is None else as_text(str(cell))

    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(map(written, row) for row in rows)
    return text.getvalue().encode("utf-8-sig" if bom else "utf-8")
