from base64 import b64encode
from io import BytesIO

from nbformat.v4 import new_code_cell, new_markdown_cell, new_output
from PIL import Image
from pypdf import PdfReader

from a4.checks.pca import assignment as PCA
from a4kit.report.answers import Answer, Answers
from a4kit.report.pdf import typeset


def report_of(*cells, folder=None):
    cells = [new_markdown_cell(cell) if isinstance(cell, str) else cell for cell in cells]
    answers = {q.number: Answer(cells=cells if q.number == 1 else []) for q in PCA.questions}
    return typeset(PCA, "s1", Answers(answers), folder=folder)


def shown(data):
    return new_code_cell("show()", outputs=[new_output("display_data", data)])


def image_base64(size=(40, 30), kind="PNG", **options):
    saved = BytesIO()
    Image.new("RGB", size, "orange").save(saved, kind, **options)
    return b64encode(saved.getvalue()).decode()


def pages(pdf):
    return PdfReader(BytesIO(pdf)).pages


def squeezed(text):
    """Without white space, since lines break where the page says."""
    return "".join(text.split())


def text_of(pdf):
    return squeezed("".join(page.extract_text() for page in pages(pdf)))


def bookmarks(pdf):
    reader = PdfReader(BytesIO(pdf))
    return {mark.title: reader.get_destination_page_number(mark) for mark in reader.outline}
