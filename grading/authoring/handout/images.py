"""The pictures that a lesson's text shows from files beside it."""

import base64
import mimetypes
import posixpath
from typing import Any
from urllib.parse import unquote, urlsplit

from lxml import html
from markdown_it import MarkdownIt

from a4kit.errors import A4Error
from a4kit.material import PACKAGE, material_root
from grading.authoring.files import Files, read_file
from grading.material import masters_folder


def images_of(notebook: Any) -> Files:
    """By their path in the handout."""
    texts = (cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    return dict(_image(link) for text in texts for link in _links(text))


def with_images_inside(text: str) -> str:
    """For a notebook that has no files beside it."""
    for link in _links(text):
        name, content = _image(link)
        inside = f"data:{mimetypes.guess_type(name)[0]};base64,{base64.b64encode(content).decode()}"
        for spelling in {link, unquote(link)}:
            for opening in ("](", "](<", "]: ", 'src="', "src='", "src="):
                text = text.replace(opening + spelling, opening + inside)
    return text


def _links(text: str) -> list[str]:
    page = html.fragment_fromstring(MarkdownIt().render(text), create_parent=True)
    links = (image.get("src", "") for image in page.iter("img"))
    return [link for link in links if link and not any(urlsplit(link)[:2])]


def _image(link: str) -> tuple[str, bytes]:
    name = posixpath.normpath(posixpath.join("notebooks", unquote(urlsplit(link).path)))
    top, _, rest = name.partition("/")
    folder = {"notebooks": masters_folder(), PACKAGE: material_root() / PACKAGE}.get(top)
    is_image = str(mimetypes.guess_type(name)[0]).startswith("image/")
    if not (folder and is_image and (folder / rest).is_file()):
        raise A4Error(f"A lesson shows {link}, but there is no such image within notebooks/.")
    return name, read_file(folder / rest)
