"""A document to fill in, for those who would rather write in a word processor."""

from io import BytesIO

import docx
from docx.shared import Mm

from a4kit.assignment import Assignment

SAVING = (
    "Keep the headings: in the PDF they become the bookmarks that lead a marker to your answers. "
    "In Word for Windows, choose File > Save As > PDF > Options > Create bookmarks using Headings. "
    "In LibreOffice, choose File > Export As > Export as PDF."
)


def template_docx(assignment: Assignment, author: str) -> bytes:
    document = docx.Document()
    document.core_properties.title = assignment.title
    document.core_properties.author = author[:255]  # the format's limit
    document.core_properties.comments = ""
    page = document.sections[0]
    page.page_width, page.page_height = Mm(210), Mm(297)

    document.add_paragraph(assignment.title, style="Title")
    document.add_paragraph(f"Report by {author}", style="Subtitle")
    document.add_paragraph().add_run(
        f"The full questions are in the lesson. {SAVING}"
    ).italic = True
    for index, question in enumerate(assignment.questions):
        heading = document.add_heading(question.heading, level=1)
        heading.paragraph_format.page_break_before = index > 0
        for _ in range(question.plots):
            document.add_paragraph("Paste a plot here.")
        document.add_paragraph("Your answer here.")

    saved = BytesIO()
    document.save(saved)
    return saved.getvalue()
