"""A document → report.html, figures/ and tables/."""

import re
import warnings
from pathlib import Path

from matplotlib import font_manager
from matplotlib.ft2font import FT2Font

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
    files: dict[str, bytes] = {}  # by their paths in the folder
    undrawn: set[str] = set()
    for name in ("figures", "tables"):
        (folder / name).mkdir()
    for block in document.blocks:
        if isinstance(block, Figure):
            undrawn |= _write_figure(block, folder / "figures")
            paths = (f"figures/{block.name}.{suffix}" for suffix in ("png", "pdf"))
            files |= {path: (folder / path).read_bytes() for path in paths}
        elif isinstance(block, ReportTable):
            for suffix, convert in (("md", to_markdown), ("tex", to_latex), ("csv", to_csv)):
                path = f"tables/{block.name}.{suffix}"
                (folder / path).write_bytes(files.setdefault(path, convert(block).encode()))
    (folder / "report.html").write_bytes(to_page(document, files))
    _warn_of_characters(
        undrawn, [block for block in document.blocks if isinstance(block, ReportTable)]
    )


def _write_figure(figure: Figure, folder: Path) -> set[str]:
    """Returns the characters that no installed font has."""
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


def fonts_for(characters: set[str]) -> list[str]:
    """The names of a few fonts that between them have as many of `characters` as can be had."""
    coverage = {}
    # matplotlib's own list is cached, and would lack a font that was installed on our advice.
    for path in sorted(font_manager.findSystemFonts()):
        try:
            font = FT2Font(path)
        except (OSError, RuntimeError):  # damaged, or made of bitmaps, as colour emoji are
            continue
        # Last Resort "has" every character, as a box.
        if font.scalable and "lastresort" not in font.family_name.replace(" ", "").lower():
            coverage[path] = {c for c in characters if font.get_char_index(ord(c))}
    names, lacking = [], set(characters)
    # Of equals, a TrueType font embeds best in a PDF.
    for path in sorted(coverage, key=lambda path: (-len(coverage[path]), path.endswith(".otf"))):
        if coverage[path] & lacking and (name := _register(path)):
            names.append(name)
            lacking -= coverage[path]
    return names


def _register(path: str) -> str | None:
    manager = font_manager.fontManager
    if not any(entry.fname == path for entry in manager.ttflist):
        try:
            manager.addfont(path)
        except (OSError, RuntimeError, ValueError):
            return None
    return next(entry.name for entry in manager.ttflist if entry.fname == path)
