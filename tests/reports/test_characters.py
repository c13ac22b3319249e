"""Names in any script: readable in figures and LaTeX, or else a warning with the cure."""

import shutil
import subprocess

import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib import font_manager

from stylegauge.render.document import Document, Figure, ReportTable, Section
from stylegauge.render.writing import write_report
from stylegauge.text.escaping import beyond_pdflatex, latex


def report(folder, name):
    """Two figures and a table that show `name`. Returns the first picture."""
    figures = [Figure(n, "", (1, 1), lambda canvas: canvas.text(0.3, 0.3, name)) for n in "ab"]
    table = ReportTable("names", "A caption", ["System"], [[name]], [])
    folder.mkdir()
    write_report(Document("A title", "", [], [Section("Results", [*figures, table])]), folder)
    return (folder / "figures/a.png").read_bytes()


def write_font(path, characters):
    """Each character is a triangle of another height."""
    glyphs = {}
    for place, name in enumerate([".notdef", *(f"uni{ord(c):X}" for c in characters)], 1):
        pen = TTGlyphPen(None)
        pen.moveTo((0, 0))
        pen.lineTo((400, 250 * place))
        pen.lineTo((800, 0))
        pen.closePath()
        glyphs[name] = pen.glyph()
    font = FontBuilder(1000)
    font.setupGlyphOrder(list(glyphs))
    font.setupCharacterMap({ord(c): f"uni{ord(c):X}" for c in characters})
    font.setupGlyf(glyphs)
    font.setupHorizontalMetrics(dict.fromkeys(glyphs, (900, 0)))
    font.setupHorizontalHeader(ascent=800, descent=-200)
    font.setupNameTable({"familyName": "Made Up", "styleName": "Regular", "psName": "MadeUp"})
    font.setupOS2()
    font.setupPost()
    font.save(path)
    return str(path)


def test_an_installed_font_draws_what_the_default_lacks(tmp_path, monkeypatch, capsys):
    (tmp_path / "damaged.ttf").write_bytes(b"no font")
    fonts = [str(tmp_path / "damaged.ttf"), write_font(tmp_path / "made-up.ttf", "甲乙")]
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: fonts)
    monkeypatch.setattr(font_manager.fontManager, "ttflist", [*font_manager.fontManager.ttflist])
    assert report(tmp_path / "first", "甲") != report(tmp_path / "second", "乙")
    assert "No installed font" not in capsys.readouterr().err
    report(tmp_path / "third", "甲丙")
    warnings = capsys.readouterr().err
    assert warnings.count("No installed font has 丙, so") == 1 and "Install one" in warnings


def test_what_pdflatex_lacks_is_named_with_the_cure(tmp_path, capsys):
    report(tmp_path / "greek", "β-VAE ≥ Dvořák")
    assert not capsys.readouterr().err
    report(tmp_path / "russian", "β ж")
    assert "typeset ж in tables/names.tex. Compile with xelatex" in capsys.readouterr().err
    assert "xelatex" in (tmp_path / "russian/tables/names.tex").read_text("utf-8")


def test_greek_and_symbols_become_commands():
    assert latex("β₁ ≤ Δ e\u0301") == r"$\beta$$_{1}$ $\leq$ $\Delta$ é"


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_pdflatex_accepts_every_character_that_gets_no_warning(tmp_path):
    escaped = [latex(chr(code)) for code in range(0x3000)]
    accepted = [source for source in escaped if not beyond_pdflatex(source)]
    assert {latex(letter) for letter in "αβγδεζηθικλμνξοπρστυφχψωΩąß≈"} <= set(accepted)
    body = "\n\n".join(f"x{source}{source}x" for source in accepted)
    (tmp_path / "paper.tex").write_text(
        rf"\documentclass{{article}}\begin{{document}}{body}\end{{document}}", "utf-8"
    )
    command = ["pdflatex", "-halt-on-error", "-draftmode", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stdout[-600:]
