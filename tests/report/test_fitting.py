"""What is larger than the page is broken: all of it is there, legible, and in its own place."""

import numpy as np
import pandas as pd
import pytest
from pypdfium2 import PdfDocument
from pypdfium2.raw import FPDFText_GetFontSize

from tests.report.helpers import report_of, shown, squeezed

NUMBERS = [f"{number}.5" for number in range(7001, 7121)]
FRAME = pd.DataFrame(np.array(NUMBERS, float).reshape(4, 30)).add_prefix("mean radius ")
LEVELS = FRAME.set_axis(pd.MultiIndex.from_product([["train", "test"], range(15)]), axis=1)


def matrix(name, columns):
    rows = ("&".join(row) for row in np.reshape(NUMBERS, (-1, columns)))
    return rf"\begin{{{name}}}" + r"\\".join(rows) + rf"\end{{{name}}}"


def markdown_table(columns, cell="{}"):
    rows = [["reconstruction"] * columns, ["-"] * columns]
    rows += [map(cell.format, row) for row in np.reshape(NUMBERS, (-1, columns))]
    return "\n".join(f"|{'|'.join(row)}|" for row in rows)


LARGE = {
    "frame": shown({"text/html": FRAME.to_html()}),
    "two header levels": shown({"text/html": LEVELS.style.background_gradient().to_html()}),
    "two index levels": shown({"text/html": LEVELS.T.to_html()}),
    "table": markdown_table(10),
    "table of code": markdown_table(12, "`explained_{}`"),
    "table of formulas": markdown_table(20, r"$\lambda={}$"),
    "vector": f"$$v = ({', '.join(NUMBERS)})$$",
    "inline vector": rf"- So $\left[{', '.join(NUMBERS)}\right]^T$.",
    "row": f"$${matrix('bmatrix', 120)}^T$$",
    "column": f"${matrix('pmatrix', 1)}$",
    "matrix": f"$$A = {matrix('bmatrix', 20)}$$",
    "derivation": rf"\begin{{align}}a &= {'+'.join(NUMBERS)} \\ &= b\end{{align}}",
    "fraction": rf"$$\sqrt{{\frac{{{'+'.join(NUMBERS)}}}{{n}}}}$$",
    "text": rf"$$\text{{{' '.join(NUMBERS)}}}$$",
}


@pytest.mark.parametrize("cell", LARGE.values(), ids=LARGE)
def test_all_is_there_and_legible(cell):
    report, text = report_of(cell), ""
    for page in PdfDocument(report.pdf):
        letters, digits = page.get_textpage(), []
        text += squeezed(letters.get_text_range())
        for index in range(letters.count_chars()):
            if letters.get_text_range(index, 1).isdigit():
                assert FPDFText_GetFontSize(letters, index) >= 7
                digits.append(letters.get_charbox(index))
        left, bottom, right, top = np.array(digits).T
        assert left.min() > 60 and right.max() < page.get_width() - 60
        assert bottom.min() > 30 and (top - bottom).min() > 3.5
        overlap = (left[:, None] < right - 1) & (bottom[:, None] < top - 1)
        assert (overlap & overlap.T).sum() == len(digits)  # each only with itself
    assert [number for number in NUMBERS if number not in text] == []
    assert report.sections[0].flaws == []


def test_each_block_of_a_wide_frame_names_its_rows():
    frame = FRAME.rename(index={0: "first"})
    page = PdfDocument(report_of(shown({"text/html": frame.to_html()})).pdf)[0]
    lines = [line.split() for line in page.get_textpage().get_text_range().splitlines()]
    blocks = [line[1:] for line in lines if line[0] == "first"]
    assert len(blocks) > 1
    assert [number for block in blocks for number in block] == NUMBERS[:30]


def test_a_formula_that_cannot_be_broken_is_named():
    report = report_of(rf"$$\underbrace{{{'+'.join(NUMBERS)}}}_n$$")
    assert "does not fit" in report.sections[0].flaws[0]


@pytest.mark.parametrize("place", ["{}", "|{}|\n|-|\n|x|"])
@pytest.mark.parametrize(
    "text",
    [
        *(r"$x_{i_{j_2}}^{e^2}$", r"$\frac{x^2}{\frac{1}{2}}$", r"$e^{-\frac{1}{2}}$"),
        *(r"$\sqrt[3]{x}$", r"$\sum_{\substack{i_1 \\ j}} x$", "m<sup>2</sup>"),
        r"$\begin{pmatrix} x_{i_1} & \frac{a^2}{2} \end{pmatrix}$",
    ],
)
def test_no_script_is_under_7_pt(place, text):
    letters = PdfDocument(report_of(place.format(text)).pdf)[0].get_textpage()
    seen = (n for n in range(letters.count_chars()) if letters.get_text_range(n, 1).strip())
    assert min(FPDFText_GetFontSize(letters, n) for n in seen) > 6.99
