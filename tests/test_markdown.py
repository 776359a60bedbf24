"""The PDF and the pages agree on what is a formula, and on which can be typeset."""

import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st

from a4kit.markup.latex import Macros
from a4kit.markup.markdown import macros_in, read_markdown
from grading.marking.markup import cell, comment, markdown
from tests.report.helpers import report_of


def page(markup):
    return BeautifulSoup(markup, "html.parser")


@pytest.mark.parametrize(
    ("text", "formulas"),
    [
        ("$5 and $10", []),
        ("$5-$10", []),
        ("5$ and 10$", []),
        ("$5 for $x$", ["$x$"]),
        (r"$ x $ and $2y $, $\pm$5", ["$ x $", "$2y $", r"$\pm$"]),
        ("$1$ and $2$", ["$1$", "$2$"]),
        ("`$x$` [$y$](a$z$)", ["$y$"]),
        (r"$a \text{ if $b$}$", [r"$a \text{ if $b$}$"]),
        ("<div>$a<b$</div>", ["$a<b$"]),
    ],
)
def test_what_is_a_formula(text, formulas):
    assert read_markdown(text, Macros()).xpath(".//math/@typed") == formulas


DRAWN = {
    "\\begin{align}\na &= b \\\\[2pt]\n- c &= d \\tag{1}\n\\end{align}": "a=b−c=d(1)",
    r"\begin{equation}\begin{split}a&=b\label{c}\end{split}\end{equation}": "a=b",
    r"\begin{eqnarray*}a&=&b\cr\end{eqnarray*}": "a=b",
    r"\\(x\\) \\[y\\]": "xy",
    r"$a \implies b \iff c \pmod 2$": "a⟹b⟺c(mod2)",
    r"$\arg x$": "argx",
    r"$\begin{bmatrix}1 & 2\end{bmatrix}^T$": "[12]T",
    r"$\big\vert \left< x \right>$": "|⟨x⟩",
    r"$\mathcal O \mathscr{L} \mathbb R \mathbf x \pmb\mu$": "𝒪\ufe00ℒ\ufe01ℝ𝐱𝝁",
    r"$\text{a\_b, 5\% of $x$}\mbox{!}$": "a_b,5%ofx!",
    r"$\newcommand{\f}[2][a]{#1+#2} \f b \f[c]{d}$": "a+bc+d",
    r"$\let\old\vec \renewcommand\vec[1]{\old{\mathbf #1}} \vec x$": "𝐱\u20d7",
    "$a % a comment {\n+b$": "a+b",
}


@pytest.mark.parametrize(("text", "symbols"), DRAWN.items())
def test_typeset_everywhere(text, symbols):
    for draw in markdown, comment:
        assert "".join(page(draw(text)).text.replace("\u2061", "").split()) == symbols
    assert report_of(text).sections[0].flaws == []


@pytest.mark.parametrize(
    "latex",
    [
        r"\operatorname*{arg\,min}_x",
        r"\DeclareMathOperator*{\best}{\arg\!\min} \best_x",
        r"\mathop{\mathbb E}\limits_x",
    ],
)
def test_limits_go_under_an_operator(latex):
    assert page(markdown(f"$${latex}$$")).munder.find_all("mi")[-1].text == "x"


def test_two_backslashes_start_a_line():
    assert [row.text for row in page(markdown(r"$$a \\ b$$"))("mtr")] == ["a", "b"]


def test_a_macro_works_in_other_cells_but_not_in_other_notebooks():
    assert page(cell(r"$\v$", macros_in([r"$\newcommand{\v}{w}$"]))).math.text == "w"
    assert page(markdown(r"$\v$")).math is None


@pytest.mark.parametrize(
    "text",
    [
        *(r"$\nosuch<b>$", "$x^{2$", r"$\frac{1}$", r"$\eqref{a}$", r"\begin{align}"),
        *(r"$\def\a{\a}\a$", r"$\text{\def\a{b}\a}$", r"$\def\a#1{\a{#1#1}}\a x$"),
        pytest.param("$" + "{x" * 6000 + "}" * 6000 + "$", id="deep"),
    ],
)
def test_shown_as_typed_everywhere(text):
    assert page(markdown(text)).code.text == text
    assert report_of(text).sections[0].flaws == [f"this formula is shown as typed: {text}"]


def test_a_document_has_only_so_much_work_to_spend():
    drawn = page(cell("$x$ " * 20, Macros(work_left=1000)))
    assert 0 < len(drawn("math")) == 20 - len(drawn("code")) < 20


@pytest.mark.parametrize(
    "text", ["X*w*2", "x**2 + y**2", "(a+b)*(c+d)*2", "A.T*B*C", "__init__", "$5 and $10", "<b>a"]
)
def test_a_comment_keeps_its_signs(text):
    assert page(comment(text)).text.strip() == text


def test_a_comment_still_has_emphasis():
    drawn = page(comment("*Use* X*w, (**not** _this_)"))
    assert [each.text for each in drawn(["em", "strong"])] == ["Use", "not", "this"]


def test_no_colour_makes_text_unreadable():
    cells = '<td style="color:white">a<td style="color:white;background-color:black">b'
    tree = read_markdown(f"<table><tr>{cells}</table><font color=red>c</font>", Macros())
    assert [each.text for each in tree.xpath(".//*[@color]")] == ["b", "c"]


HTML = [
    *("<div onclick=x>", "</div>", '<a href="javascript:x">', "<img src=x onerror=y>", "<svg>"),
    *('<p style="position:fixed" id=x>', "<iframe src=x>", "<math>", "<style>", "<!--", "-->"),
    *("<form>", "<script>", "&lt;script>", "&#1;", "\n\n", "$", '"', "</"),
]


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.lists(st.sampled_from(HTML), max_size=10).map("".join))
def test_html_in_a_cell_gives_only_plain_elements(text):
    for element in page(markdown(text)).select(":not(math, math *)"):
        assert element.name in ("p", "u", "em", "span", "code")
        assert not element.attrs


@pytest.mark.parametrize("opener", [">", "- ", "[", "*", "<b>"])
@pytest.mark.parametrize("depth", [24, 25, 49, 50, 3000])
def test_deep_nesting_loses_no_text(opener, depth):
    assert "deep" in markdown(f"{opener * depth}deep{opener * depth}")
