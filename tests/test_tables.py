import csv

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from a4kit.errors import A4Error
from grading import tables
from grading.tables import csv_bytes, parse_number, read_table

ROWS = [("0123456", "Müller, Zoë"), ("1234567", "José García")]
CLEAN = 'id,name\n0123456,"Müller, Zoë"\n1234567,José García\n'
SEMICOLONS = "id;name\n0123456;Müller, Zoë\n1234567;José García\n"


def cells(path):
    return [row.cells for row in read_table(path, ["id", "name"]).rows]


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r").encode(),
        SEMICOLONS.replace(";", "\t").encode("utf-16"),
        SEMICOLONS.encode("cp1252"),
        f"sep=;\n{SEMICOLONS}".encode(),
        f"Class list, spring, 2027\n\n{SEMICOLONS};\n\n".encode(),
        f"{SEMICOLONS}id;name\n".replace("\n", ";;\n").encode(),
        SEMICOLONS.replace(";", " ; ").encode(),
    ],
)
def test_a_table_as_people_save_it(tmp_path, data):
    (path := tmp_path / "list.csv").write_bytes(data)
    assert [row[:2] for row in cells(path)] == ROWS


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("Søren Ødegård", "cp1252"), ("Иван Петров", "cp1251"), ("Jiří Dvořák", "cp1250")],
)
def test_a_short_list_in_a_windows_code_page(tmp_path, name, encoding):
    (path := tmp_path / "list.csv").write_text(f"id;name\ns1234567;{name}\n", encoding=encoding)
    assert cells(path) == [("s1234567", name)]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_long_list_whose_only_accents_are_at_its_end(tmp_path, encoding):
    text = "id;name\n" + "s1234567;Jan de Boer\n" * 15_000 + "s1;Jürgen Müller\n"
    (path := tmp_path / "list.csv").write_text(text, encoding=encoding)
    assert cells(path)[-1] == ("s1", "Jürgen Müller")


def test_a_workbook_keeps_the_zeros_that_it_shows(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet()
    for row in [["Title"], [], ["ID", "Name"], [123456, ROWS[0][1]], [1234567.0, ROWS[1][1]]]:
        sheet.append(row)
    sheet["A4"].number_format = "0000000"
    book.save(path := tmp_path / "list.xlsx")
    assert cells(path) == ROWS
    assert read_table(path, ["id"]).rows[0].line == 4


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "is empty"),
        (b"id,name\n1,Berg, van der\n", "line 2 has more cells"),
        (b'id,name\n1,"Ada\n2,Bo\n', "line 2 opens a quote"),
        (b"%PDF-1.7\n1 0 obj\n", "is not text"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(40), "is not text"),  # an old .xls
        (b"PK\x03\x04 not a workbook", "not a readable"),
        (b"id,name\n" + b"1,x\n" * 200, "more than 100 rows"),
    ],
)
def test_what_cannot_be_read_is_named(tmp_path, monkeypatch, data, message):
    monkeypatch.setattr(tables, "MAX_ROWS", 100)
    (path := tmp_path / "list.csv").write_bytes(data)
    with pytest.raises(A4Error, match=message):
        cells(path)


def test_a_quote_after_another_separator_is_just_text(tmp_path):
    (path := tmp_path / "list.csv").write_text('id,name\n1,Ada; "the first\n')
    assert cells(path) == [("1", 'Ada; "the first')]


def test_numbers():
    assert [parse_number(t, "") for t in ("1,5", " 1.5", "-2", ",5", "")] == [
        1.5,
        1.5,
        -2,
        0.5,
        None,
    ]
    for text in ("nan", "1.000,5", "1/2"):
        with pytest.raises(A4Error, match=r"line 3: .* is not a number"):
            parse_number(text, "line 3")


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.text("=+-@\t\r\n \",;1a'"))
def test_written_cells_come_back_and_are_never_formulas(tmp_path_factory, text):
    (path := tmp_path_factory.getbasetemp() / "out.csv").write_bytes(
        csv_bytes([[text, -1.5, None]])
    )
    with path.open(newline="") as file:
        [(cell, *rest)] = csv.reader(file)
    assert cell in (text, f"'{text}")
    assert rest == ["-1.5", ""]
    assert not cell.lstrip().startswith(("=", "@", "+a", "-a"))


@pytest.mark.parametrize(
    "text", ["Très bien", "café €5", "σ² ≈ 1", "Łukasz Żak", "李伟", "it’s – ok"]
)
def test_utf_8_without_a_bom_is_not_taken_for_a_code_page(tmp_path, text):
    (path := tmp_path / "list.csv").write_bytes(f"id,name,comment\ns1234567,{text},ok\n".encode())
    assert cells(path) == [("s1234567", text, "ok")]


def test_a_percentage_in_a_workbook_reads_as_it_was_typed(tmp_path):
    book = openpyxl.Workbook()
    for row in (["id", "mark"], ["s1", 1]):
        book.active.append(row)
    book.active["B2"].number_format = "0%"
    book.save(tmp_path / "marks.xlsx")
    [(_, rows)] = tables._sheets((tmp_path / "marks.xlsx").read_bytes(), tmp_path / "marks.xlsx")
    assert [list(cells) for _, cells in rows][1] == ["s1", "100%"]
