"""Keeping users' text as text in Markdown, LaTeX, CSV and the terminal."""

import re

_LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{character: f"{{{character}}}" for character in "[]*"},  # they would continue a \\
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "α": r"$\alpha$",
    "−": "$-$",
    "±": r"$\pm$",
    "×": r"$\times$",
    "→": r"$\rightarrow$",
    "↑": r"$\uparrow$",
    "↓": r"$\downarrow$",
    "†": r"\dag{}",
    "–": "--",
}


def printable(value: object) -> str:
    """One line, with no control character that a terminal would obey."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]", " ", str(value))


def markdown(value: object) -> str:
    return re.sub(r"([\\`*_\[\]<>|$&~#])", r"\\\1", printable(value))


def latex(value: object) -> str:
    return "".join(_LATEX.get(character, character) for character in printable(value))


def spreadsheet(text: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running a cell as a formula."""
    is_number = re.fullmatch(r"[-+]?\d[\d.]*(e[-+]?\d+)?", text)
    return f"'{text}" if text.lstrip().startswith(tuple("=+-@")) and not is_number else text
