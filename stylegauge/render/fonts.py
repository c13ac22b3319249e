"""Installed fonts for the characters that matplotlib's own font lacks."""

from matplotlib import font_manager
from matplotlib.ft2font import FT2Font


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
