import string
from base64 import b64decode, b64encode

import matplotlib
import pandas as pd
import pytest
import typst
from hypothesis import given, settings
from hypothesis import strategies as st
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output, new_raw_cell
from pypdfium2 import PdfDocument
from pypdfium2.raw import FPDF_PAGEOBJ_PATH

from a4.checks.pca import assignment as PCA
from a4kit.assignment import assignments
from a4kit.report import fonts, render_pdf
from grading.authoring.lessons import marking_guide
from tests.report.helpers import bookmarks, image_base64, pages, report_of, shown, squeezed, text_of

QUICK = settings(max_examples=40, deadline=None, derandomize=True, database=None)


def test_every_question_has_one_bookmark_that_leads_to_its_answer():
    answers = {q.number: f"# Question 1\n\nAnswer {q.number}." for q in PCA.questions}
    answers[2] += "\n\nA long story." * 100
    pdf = render_pdf(PCA, "s1234567", answers, name="Zoë")
    assert list(bookmarks(pdf)) == [question.heading for question in PCA.questions]
    for number, page in enumerate(bookmarks(pdf).values(), start=1):
        assert f"Answer {number}." in pages(pdf)[page].extract_text()
    assert "Zoë(s1234567)" in text_of(pdf)


@pytest.mark.parametrize("assignment", assignments().values(), ids=assignments())
def test_the_lessons_own_maths_and_figures_are_typeset(assignment):
    guides = marking_guide(assignment).values()
    report = report_of(*(text for guide in guides for text in (guide.prompt, guide.model_answer)))
    assert report.sections[0].flaws == []
    assert report.sections[0].figures == sum(question.plots for question in assignment.questions)


def test_markdown_is_drawn_and_not_shown():
    text = text_of(
        report_of(
            "**bold** *it* `code` ~~gone~~ H<sub>2</sub>O<br>[site](https://example.org)\n\n"
            "3. three\n4. four\n   - inner\n\n> quoted\n\n"
            "|a|b|\n|-|-:|\n|1|2|\n\n```python\nx = 1\n```"
        ).pdf
    )
    assert "bolditcodegoneH2Osite3.three4.four•innerquotedab12x=1" in text


@pytest.mark.parametrize(
    "text",
    [
        '#read("report.json") #panic() #import "@preview/x:1.0.0"',
        "a // b /* c @reference <label> = heading ~ -- ... 'single' \"double\"",
        "<script>alert(1)</script> a<b and b>c <your name> <!-- never closed",
        "It costs $5.",
        "x" * 300 + "end",
    ],
)
def test_text_stays_text(text):
    assert squeezed(text) in text_of(report_of(text).pdf)
    assert squeezed(text) in text_of(render_pdf(PCA, "s1", {}, name=text))


def test_letters_of_other_scripts_are_kept():
    report = report_of("Ελληνικά Русский Tiếng Việt Łódź ქართული Հայերեն\n\nשלום\n\nمرحبا")
    assert report.letters_without_font == ""
    assert "ΕλληνικάРусскийTiếngViệtŁódźქართულიՀայերեն" in text_of(report.pdf)


def test_letters_that_no_font_has_are_named(monkeypatch):
    bundled = typst.Fonts(
        include_system_fonts=False, font_paths=[f"{matplotlib.get_data_path()}/fonts/ttf"]
    )
    monkeypatch.setattr(fonts, "fonts", lambda: bundled)
    assert report_of("é 中").letters_without_font == "中"


@pytest.mark.parametrize(
    "latex",
    [
        r"\hat{x}_i^2 + \frac{1}{n}\sum_{i=1}^n \|x\| \mathbf{X}^\top \in \mathbb{R}^{n \times d}",
        r"\arg\min_c \lVert y - Yc \rVert^2 \text{ s.t. } c_i = 0, f'(x) \not= \sqrt[3]{2}",
        r"\begin{pmatrix} 1 & 2 \\ 3 \end{pmatrix} \left[ \binom{n}{k} \right.",
        r"\begin{aligned} a &= b \\ c &= \underbrace{d + e}_{f} \end{aligned}",
        r"\begin{cases} 1 & x < 0 \\ \overline{y} & \text{else} \end{cases} \boxed{50\%}",
        r"\left(\begin{array}{*{11}c} 1 & 2 & 3 \\ 4 & 5 & 6 \end{array}\right)",
    ],
)
def test_maths_is_typeset(latex):
    report = report_of(f"${latex}$", f"$$\n{latex}\n$$", rf"\\({latex}\\)")
    assert report.sections[0].flaws == []
    assert "\\" not in text_of(report.pdf)


@pytest.mark.parametrize(
    ("text", "printed"),
    [
        ("So:\n$$\n1\n- 2\n=\n3\n$$\nend", "So:1−2=3end"),
        ("|size|\n|-|\n|$|2|$|", "size|2|"),
        ("$1*2$ and $3*4$", "1∗2and3∗4"),
        ("`$1` and `2$`\n\n    $3$\n\n```\n$4\n```\n$5$", "$1and2$$3$$45"),
        (r"\$1 or \$2", "$1or$2"),
        ("$1\n\n2$", "$12$"),
    ],
)
def test_maths_begins_and_ends_where_it_does_in_jupyter(text, printed):
    assert printed in text_of(report_of(text).pdf).replace("*", "∗")


def test_maths_keeps_its_symbols():
    assert "𝜆≤2𝛼" in text_of(report_of(r"$\lambda \le 2\alpha$").pdf)


@pytest.mark.parametrize(
    "latex", [r"\nosuch{x}", "x^{2", r"\frac{1}", "x_1_2", r"\left(", r"\sqrt{" * 40 + "}" * 40]
)
def test_maths_that_cannot_be_typeset_is_shown_as_typed(latex):
    report = report_of(f"before ${latex}$ after")
    assert squeezed(f"before ${latex}$ after") in text_of(report.pdf)
    assert "shown as typed" in report.sections[0].flaws[0]


MATHS = st.from_regex(
    r"[x2{}^_&()|'#]|\\(\\|,|frac|sqrt|left|right|hat|text|sum|bf)", fullmatch=True
)
MARKUP = st.sampled_from(
    [*string.punctuation, *"\n\t\0\x1bé中\ud800", "$$", "\n\n", "```", "<b>", "</b>", "![", "]("]
)


@QUICK
@given(st.lists(MATHS, max_size=12), st.lists(MARKUP, max_size=30))
def test_no_answer_fails_the_report(maths, markup):
    report = report_of(f"${' '.join(maths)}$", "".join(markup), "The end.")
    assert "The end." in pages(report.pdf)[0].extract_text()


@pytest.mark.parametrize("text", [">" * 60 + " deep", ">" * 3000 + " deep", "- " * 200 + "deep"])
def test_deep_nesting_is_shown_as_typed(text):
    assert "deep" in text_of(report_of(text).pdf)


def test_figures_and_images_from_every_source(tmp_path):
    png, svg = image_base64(), '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>'
    (tmp_path / "my plot.png").write_bytes(b64decode(png))
    pasted = new_markdown_cell(
        '![](attachment:Screen%20shot.png) <img width=50 src="attachment:b.svg">',
        attachments={
            "Screen shot.png": {"image/png": png},
            "b.svg": {"image/svg+xml": b64encode(svg.encode()).decode()},
        },
    )
    linked = f"![](<my plot.png>) ![](data:image/png;base64,{png})"
    outputs = shown({"image/png": png}), shown({"image/svg+xml": svg})
    [section, *_] = report_of(pasted, linked, *outputs, folder=tmp_path).sections
    assert (section.figures, section.lost_images, section.flaws) == (6, [], [])


def test_a_photo_is_turned_upright_and_made_smaller():
    turned = b"Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0"
    photo = image_base64((4000, 1000), "JPEG", exif=turned)
    [image] = pages(report_of(shown({"image/jpeg": photo})).pdf)[0].images
    assert image.image.size == (500, 2000)


def test_a_missing_or_damaged_image_costs_only_itself(tmp_path):
    links = "![](gone.png) ![](https://example.invalid/a.png) ![](attachment:c.png) Still here."
    damaged = shown({"image/png": image_base64()[:60]}), shown({"image/svg+xml": "<svg"})
    report = report_of(links, *damaged, folder=tmp_path)
    lost = ["gone.png", "https://example.invalid/a.png", "c.png", "figure"]
    assert report.sections[0].lost_images == lost
    assert "shown as typed" in report.sections[0].flaws[0]
    assert "Stillhere." in text_of(report.pdf)


def test_outputs():
    frame = pd.DataFrame({"k": [5], "<accuracy>": [0.976]})
    stream = new_output("stream", text="10%\r100%\n\x1b[31mred\x1b[0m\n" + "line\n" * 5000 + "last")
    error = new_output("error", ename="KeyError", evalue="'k'", traceback=[])
    report = report_of(
        shown({"text/html": frame._repr_html_(), "text/plain": "unused"}),
        new_code_cell("print()", outputs=[stream, error]),
    )
    text = text_of(report.pdf)
    assert "k<accuracy>050.976print()100%redline" in text
    assert "linelastKeyError:'k'" in text
    assert "[4503linesleftout]" in text


def test_no_kind_of_text_output_is_left_out():
    warning = new_output("stream", name="stderr", text="did not converge")
    result = shown({"text/plain": "[<Model at 0x7f>, 0.97]"})
    text = text_of(report_of(new_code_cell("fit()", outputs=[warning]), result).pdf)
    assert "fit()didnotconvergeshow()[<Modelat0x7f>,0.97]" in text


def test_an_output_with_many_long_words():
    report = report_of(shown({"text/plain": (f"{'a' * 40} " * 20 + "\n") * 30}))
    assert "a" * 40 * 20 in text_of(report.pdf)


def test_code_without_spaces_stays_on_the_page():
    code = "plt.plot(" + "score[y==0,1]," * 12 + ")"
    pdf = report_of(new_code_cell(code)).pdf
    page, starts = pages(pdf)[0], []
    page.extract_text(visitor_operand_before=lambda _, __, cm, tm: starts.append(cm[4] + tm[4]))
    assert max(starts) < page.mediabox.width
    assert code in text_of(pdf)


def test_a_string_that_colab_shows_is_its_text():
    intrinsic = {"application/vnd.google.colaboratory.intrinsic+json": {"type": "string"}}
    report = report_of(shown({"text/plain": "'six components'", **intrinsic}))
    assert "show()'sixcomponents'" in text_of(report.pdf)
    assert not report.sections[0].flaws


def test_outputs_for_a_browser_leave_their_text_or_a_remark():
    page = shown({"text/html": "<style>b {}</style><b>Result</b>", "text/plain": "<HTML object>"})
    report = report_of(page, shown({"application/vnd.plotly.v1+json": {}, "text/html": "<div/>"}))
    assert "show()Resultshow()[interactiveoutput]" in text_of(report.pdf)
    assert "cannot go on paper" in report.sections[0].flaws[0]


@pytest.mark.parametrize(
    ("markup", "printed"),
    [
        ("Before<table><tr><td>1</td></tr></table>after", "Before1after"),
        ("<table>loose<caption>title</caption><tr>stray<td>1</table>", "loosetitlestray1"),
        ("<table><tr><td>a<table><tr><td>b</table>c<td>d</table>", "abcd"),
        ("<ul>loose<li>a</li><b>b</b></ul></div></body></html>after", "loose•abafter"),
        ("<my-tag>own</my-tag><pre>a<br>b</pre> $\\alpha$", "ownab𝛼"),
    ],
)
def test_an_html_output_keeps_its_words(markup, printed):
    report = report_of(shown({"text/html": markup}))
    assert (printed in text_of(report.pdf), report.sections[0].flaws) == (True, [])


def test_html_in_markdown_is_drawn_and_not_shown():
    text = '<!-- a\n\nnote -->\n<div class="tip">\n\n**a** <font color=red>b</font><!--c-->\n</div>'
    assert "startabend" in text_of(report_of("start", text, "end").pdf)


def test_what_only_a_browser_shows_is_named():
    for cell in '<video src="a.mp4" controls></video>', shown({"text/html": "<iframe></iframe>"}):
        assert "cannot go on paper" in report_of(cell).sections[0].flaws[0]


def test_an_output_that_folds_is_its_plain_text_and_says_so():
    report = report_of(shown({"text/html": "<details>all</details>", "text/plain": "Model(k=2)"}))
    assert "show()Model(k=2)" in text_of(report.pdf)
    assert "plain text" in report.sections[0].flaws[0]


def test_html_goes_before_a_picture_unless_it_needs_a_browser():
    picture = {"image/png": image_base64()}
    outputs = (shown({**picture, "text/html": markup}) for markup in ("words", "<script></script>"))
    report = report_of(*outputs)
    assert "words" in text_of(report.pdf)
    assert (report.sections[0].figures, report.sections[0].flaws) == (1, [])


def test_a_latex_output_and_a_raw_cell():
    latex = shown({"text/latex": "a*b*c \\[\\alpha\n\n\\]", "text/plain": "unused"})
    assert "a*b*c𝛼*a*<!--b-->" in text_of(report_of(latex, new_raw_cell("*a* <!--b-->")).pdf)


def test_an_arrays_rules_are_drawn():
    def lines(columns, rule):
        pdf = report_of(rf"$$\begin{{array}}{{{columns}}}1&2\\{rule} 3&4\end{{array}}$$").pdf
        return len(list(PdfDocument(pdf)[0].get_objects([FPDF_PAGEOBJ_PATH])))

    assert [lines("cc", ""), lines("c|c", ""), lines("|c|c|", r"\hline")] == [0, 1, 4]


TAGS = ["table", "tr", "td", "th rowspan=2", "td colspan=3", "thead", "ul", "li", "b", "p", "h1"]


@QUICK
@given(st.lists(st.tuples(st.sampled_from(["<", "<", "</"]), st.sampled_from(TAGS)), max_size=25))
def test_no_jumble_of_tags_loses_a_word(tags):
    markup = "".join(f"{start}{tag}> w{index}w " for index, (start, tag) in enumerate(tags))
    report = report_of(shown({"text/html": f"<table><tr>{markup}"}))
    text = text_of(report.pdf)
    assert [index for index in range(len(tags)) if f"w{index}w" not in text] == []
    assert report.sections[0].flaws == []
