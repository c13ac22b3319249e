"""A document → report.html, figures/ and tables/."""

import re
import warnings
from pathlib import Path

from stylegauge.progress import log
from stylegauge.render.document import Document, Figure, ReportTable
from stylegauge.render.page import to_page
from stylegauge.render.tables import UNICODE_LATEX, to_csv, to_latex, to_markdown
from stylegauge.text.escaping import beyond_pdflatex

_MISSING_GLYPH = r"Glyph (\d+) .* missing from"
_STYLE = {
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
    undrawn: set[str] = set()
    for name in ("figures", "tables"):
        (folder / name).mkdir()
    for block in document.blocks:
        if isinstance(block, Figure):
            undrawn |= _write_figure(block, folder / "figures")
            images[block.name] = (folder / "figures" / f"{block.name}.png").read_bytes()
        elif isinstance(block, ReportTable):
            for suffix, convert in (("md", to_markdown), ("tex", to_latex), ("csv", to_csv)):
                (folder / "tables" / f"{block.name}.{suffix}").write_bytes(convert(block).encode())
    (folder / "report.html").write_bytes(to_page(document, images))
    _warn_of_characters(
        undrawn, [block for block in document.blocks if isinstance(block, ReportTable)]
    )


def _write_figure(figure: Figure, folder: Path) -> set[str]:
    """Returns the characters that no installed font has."""
    from stylegauge.render.fonts import fonts_for

    missing = _draw(figure, folder, [])
    fallbacks = fonts_for(missing) if missing else []
    return _draw(figure, folder, fallbacks) if fallbacks else missing


def _draw(figure: Figure, folder: Path, fallbacks: list[str]) -> set[str]:
    import matplotlib.style
    from matplotlib.figure import Figure as Canvas

    style = {**_STYLE, "font.family": ["sans-serif", *fallbacks]}
    # Without pyplot, and in our own style, a notebook's backend and settings do not matter.
    with (
        matplotlib.style.context(["default", style]),
        warnings.catch_warnings(record=True) as caught,
    ):
        warnings.filterwarnings("always", _MISSING_GLYPH)
        warnings.filterwarnings("ignore", "Matplotlib currently does not support")
        canvas = Canvas(figure.size, layout="constrained")
        figure.draw(canvas)
        canvas.savefig(folder / f"{figure.name}.png", dpi=170)
        canvas.set_layout_engine("none")
        canvas.savefig(folder / f"{figure.name}.pdf", metadata={"CreationDate": None})
    missing = set()
    for warning in caught:
        if glyph := re.match(_MISSING_GLYPH, str(warning.message)):
            missing.add(chr(int(glyph[1])))
        else:
            warnings.warn(warning.message, stacklevel=1)
    return set(filter(str.isprintable, missing))


def _warn_of_characters(undrawn: set[str], tables: list[ReportTable]) -> None:
    if undrawn:
        log.warning(
            f"No installed font has {_some(undrawn)}, so the figures show boxes. Install one that "
            "does, such as Noto Sans for that script, and run `stylegauge report` on the results' "
            "folder. Or use names in Latin letters."
        )
    untypeset = {table.name: beyond_pdflatex(to_latex(table)) for table in tables}
    if files := [f"tables/{name}.tex" for name, characters in untypeset.items() if characters]:
        log.warning(
            f"pdflatex cannot typeset {_some(set().union(*untypeset.values()))} in "
            f"{', '.join(files)}. {UNICODE_LATEX}"
        )


def _some(characters: set[str]) -> str:
    return " ".join(sorted(characters)[:5]) + " and others" * (len(characters) > 5)
