"""A document → report.html, figures/ and tables/."""

import base64
import warnings
from importlib import resources
from pathlib import Path
from typing import Any

import jinja2

from stylegauge.reports.document import Document, Figure, Table
from stylegauge.reports.tables import to_csv, to_latex, to_markdown

_STYLE: dict[Any, Any] = {
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "pdf.fonttype": 42,  # publishers reject Type 3 fonts
    "text.parse_math": False,  # a $ in a user's name is a dollar sign
}


def write_report(document: Document, folder: Path) -> None:
    images = {}
    for name in ("figures", "tables"):
        (folder / name).mkdir()
    for block in document.blocks:
        if isinstance(block, Figure):
            images[block.name] = base64.b64encode(_write_figure(block, folder / "figures")).decode()
        elif isinstance(block, Table):
            for suffix, convert in (("md", to_markdown), ("tex", to_latex), ("csv", to_csv)):
                (folder / "tables" / f"{block.name}.{suffix}").write_bytes(convert(block).encode())
    template = (resources.files("stylegauge.reports") / "report.html").read_text("utf-8")
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    page = environment.from_string(template).render(document=document, images=images)
    (folder / "report.html").write_bytes(page.encode())


def _write_figure(figure: Figure, folder: Path) -> bytes:
    import matplotlib.style
    from matplotlib.figure import Figure as Canvas

    # Without pyplot, and in our own style, a notebook's backend and settings do not matter.
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        canvas = Canvas(figure.size, layout="constrained")
        figure.draw(canvas)
        canvas.savefig(folder / f"{figure.name}.png", dpi=170)
        canvas.set_layout_engine("none")
        canvas.savefig(folder / f"{figure.name}.pdf", metadata={"CreationDate": None})
    return (folder / f"{figure.name}.png").read_bytes()
