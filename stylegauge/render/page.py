"""A document as one web page, which needs no network and stays small enough to send."""

import base64
import hashlib
from collections.abc import Mapping
from functools import partial
from importlib import resources

import jinja2

from stylegauge.render.document import Document
from stylegauge.text.tokens import direction

LARGEST_PAGE = 5_000_000  # bytes
_ROOM_FOR_OUTPUTS = 3_500_000
_ROOM_FOR_IMAGES = 2_500_000
_MOST_TABLE_ROWS = 500


def to_page(document: Document, images: Mapping[str, bytes]) -> bytes:
    """`images` are the figures as PNG. The outputs to browse get the room that is left."""
    values = {"document": document, "images": _embedded(images), "most_rows": _MOST_TABLE_ROWS}
    render = partial(page_template("stylegauge.render", "report.html", "browser.js").render, values)
    page = render(outputs="").encode()
    if document.outputs is None:
        return page
    room = min(LARGEST_PAGE - len(page), _ROOM_FOR_OUTPUTS)
    return render(outputs=document.outputs(room)).encode()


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


def _embedded(images: Mapping[str, bytes]) -> dict[str, str]:
    """The first that fit. For the others, the page names the file."""
    room, embedded = _ROOM_FOR_IMAGES, {}
    for name, image in images.items():
        if len(encoded := base64.b64encode(image).decode()) <= room:
            embedded[name] = encoded
            room -= len(encoded)
    return embedded
