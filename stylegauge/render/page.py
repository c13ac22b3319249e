"""A document as one web page, which needs no network and stays small enough to send."""

import base64
import hashlib
from collections.abc import Mapping
from functools import partial
from importlib import resources

import jinja2

from stylegauge.cards.citations import CITED, bibtex, in_words
from stylegauge.render.document import Document
from stylegauge.render.tables import paragraph_to_latex
from stylegauge.text.tokens import direction
from stylegauge.version import VERSION

LARGEST_PAGE = 5_000_000  # bytes
_ROOM_FOR_OUTPUTS = 3_500_000
_ROOM_FOR_FILES = 2_500_000
_MOST_TABLE_ROWS = 500
_TYPES = {"png": "image/png", "pdf": "application/pdf", "csv": "text/csv;charset=utf-8"}


def to_page(document: Document, files: Mapping[str, bytes]) -> bytes:
    """`files` are the figures and tables, by path. The outputs to browse get the room left."""
    references = bibtex(CITED.findall(document.method), VERSION)
    method = {"method.tex": paragraph_to_latex(document.method), "references.bib": references}
    embedded = _embedded({name: text.encode() for name, text in method.items()} | dict(files))
    values = {"document": document, "files": embedded, "most_rows": _MOST_TABLE_ROWS}
    values |= {"method": in_words(document.method), "references": references}
    render = partial(page_template("stylegauge.render", "report.html", "browser.js").render, values)
    page = render(outputs="").encode()
    if document.outputs is None:
        return page
    room = min(LARGEST_PAGE - len(page), _ROOM_FOR_OUTPUTS)
    return render(outputs=document.outputs(room)).encode()


def to_notebook(document: Document) -> str:
    """The verdict, the main table and the caveats, as HTML that takes the notebook's own style."""
    template = page_template("stylegauge.render", "notebook.html", "browser.js")
    return template.render(document=document, most_rows=_MOST_TABLE_ROWS)


def page_template(package: str, name: str, script_name: str) -> jinja2.Template:
    """It knows its `script`, the `script_hash` that lets only that one run, and `direction`."""
    script = (resources.files(package) / script_name).read_text("utf-8")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(package, "."),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(script=script, script_hash=digest, direction=direction)
    return environment.get_template(name)


def _embedded(files: Mapping[str, bytes]) -> dict[str, str]:
    """As data URLs: the smallest first, while there is room. The page names the other files."""
    room, embedded = _ROOM_FOR_FILES, {}
    for path in sorted(files, key=lambda path: len(files[path])):
        suffix, encoded = path.rpartition(".")[2], base64.b64encode(files[path]).decode()
        if suffix != "md" and len(encoded) <= room:
            embedded[path] = (
                f"data:{_TYPES.get(suffix, 'application/octet-stream')};base64,{encoded}"
            )
            room -= len(encoded)
    return embedded
