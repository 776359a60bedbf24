"""The PDF and the pages agree on what is a formula, and on which can be typeset."""

import pytest
from bs4 import BeautifulSoup

from a4kit.markdown import parse
from a4kit.report.markdown import Markdown
from grading.marking.markup import comment, markdown


def untypeset_in_pdf(text):
    converter = Markdown(lambda link, alt: "")
    assert "formula" in str(converter.convert(text)) or converter.untypeset
    return converter.untypeset


@pytest.mark.parametrize(
    ("text", "formulas"),
    [
        ("$5 and $10", []),
        ("$5-$10", []),
        ("5$ and 10$", []),
        ("$5 for $x$", ["x"]),
        (r"$ x $ and $2y $, $\pm$5", [" x ", "2y ", r"\pm"]),
        ("$1$ and $2$", ["1", "2"]),
        ("`$x$` [$y$](a$z$)", ["y"]),
    ],
)
def test_what_is_a_formula(text, formulas):
    _, inline, _ = parse(text)
    assert [token.content for token in inline.children if token.type == "formula"] == formulas
    assert inline.content == text


@pytest.mark.parametrize(
    "text",
    ["\\begin{align}\na &= b \\\\\n- c &= d\n\\end{align}", r"\\(x\\)", r"\\[x\\]", r"$\arg x$"],
)
@pytest.mark.parametrize("draw", [markdown, comment])
def test_typeset_on_both(text, draw):
    page = BeautifulSoup(draw(text), "html.parser")
    assert page.math
    assert not set(page.text) & set("\\&$")
    assert untypeset_in_pdf(text) == []


@pytest.mark.parametrize("text", [r"$\nosuch<b>$", "$x^{2$", r"$\frac{1}$"])
def test_shown_as_typed_on_both(text):
    assert BeautifulSoup(markdown(text), "html.parser").code.text == text
    assert untypeset_in_pdf(text) == [text]


@pytest.mark.parametrize("opener", [">", "- ", "[", "*"])
@pytest.mark.parametrize("depth", [24, 25, 49, 50, 3000])
def test_deep_nesting_loses_no_text(opener, depth):
    assert "deep" in markdown(f"{opener * depth}deep{opener * depth}")
