"""A document as one web page, which needs no network and stays small enough to send."""

import base64
import hashlib
from collections.abc import Mapping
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
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("stylegauge.render", "."),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    script = (resources.files("stylegauge.render") / "browser.js").read_text("utf-8")
    embedded = _embedded(images)

    def render(outputs: str) -> bytes:
        page = environment.get_template("report.html").render(
            document=document,
            direction=direction,
            images=embedded,
            most_rows=_MOST_TABLE_ROWS,
            outputs=outputs,
            script=script,
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        )
        return page.encode()

    page = render("")
    if document.outputs is None:
        return page
    return render(document.outputs(min(LARGEST_PAGE - len(page), _ROOM_FOR_OUTPUTS)))


def _embedded(images: Mapping[str, bytes]) -> dict[str, str]:
    """The first that fit. For the others, the page names the file."""
    room, embedded = _ROOM_FOR_IMAGES, {}
    for name, image in images.items():
        if len(encoded := base64.b64encode(image).decode()) <= room:
            embedded[name] = encoded
            room -= len(encoded)
    return embedded
