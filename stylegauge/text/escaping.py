"""Keeping users' text as text in Markdown, LaTeX, CSV and the terminal."""

import re
import unicodedata

_MATH_COMMANDS = """
    αalpha βbeta γgamma δdelta εvarepsilon ϵepsilon ζzeta ηeta θtheta ϑvartheta ιiota κkappa λlambda
    μmu νnu ξxi πpi ρrho σsigma ςvarsigma τtau υupsilon φvarphi ϕphi χchi ψpsi ωomega
    ΓGamma ΔDelta ΘTheta ΛLambda ΞXi ΠPi ΣSigma ΥUpsilon ΦPhi ΨPsi ΩOmega ∆Delta
    ±pm ∓mp ×times ⋅cdot ∗ast ∘circ ⊕oplus ⊗otimes ≤leq ≥geq ≠neq ≈approx ≡equiv ∼sim ≪ll ≫gg
    ∝propto ∞infty ∂partial ∇nabla ∑sum ∏prod √surd ∈in ∉notin ⊂subset ⊆subseteq ∪cup ∩cap ∅emptyset
    ∀forall ∃exists ∧wedge ∨vee ℓell ★star ♥heartsuit ⟨langle ⟩rangle
    →rightarrow ←leftarrow ↔leftrightarrow ↑uparrow ↓downarrow ⇒Rightarrow ⇐Leftarrow
    ⇔Leftrightarrow
"""
# What pdflatex reads in UTF-8 with no package, beside ASCII.
_PDFLATEX_READS = frozenset(
    "\xa0¡¢£¤¥¦§¨©ª¬\xad®¯°²³´µ¶·¸¹º¼½¾¿÷‐‑‒—―‖‘’“”‡•…‰€№™"
    "ÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏÑÒÓÔÕÖØÙÚÛÜÝßàáâãäåæçèéêëìíîïñòóôõöøùúûüýÿĀāĂăĆćĈĉĊċČčĎďĒēĔĕĖėĚěĜĝĞğĠġĢģĤĥ"
    "ĨĩĪīĬĭİıĲĳĴĵĶķĹĺĻļĽľŁłŃńŅņŇňŌōŎŏŐőŒœŔŕŖŗŘřŚśŜŝŞşŠšŢţŤťŨũŪūŬŭŮůŰűŴŵŶŷŸŹźŻżŽžǍǎǏǐǑǒǓǔȘșȚț"
)
_NEEDS_T1 = "«»ÐÞðþĄąĐđĘęĮįŊŋŲų‚„‹›"  # LaTeX's default font encoding lacks these
_LATEX = {
    **{entry[0]: f"$\\{entry[1:]}$" for entry in _MATH_COMMANDS.split()},
    # These Greek letters have no command, as they look like Latin ones.
    **dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧο", "ABEZHIKMNOPTXo", strict=True)),
    **{c: f"$_{{{n}}}$" for n, c in enumerate("₀₁₂₃₄₅₆₇₈₉")},
    **{c: f"$^{{{n}}}$" for c, n in zip("⁰⁴⁵⁶⁷⁸⁹⁺⁻", "0456789+-", strict=True)},
    **{c: rf"{{\fontencoding{{T1}}\selectfont {c}}}" for c in _NEEDS_T1},
    **dict.fromkeys("\u2002\u2003\u2009\u202f", " "),
    **dict.fromkeys("\u200b\ufe0f\ufeff", ""),
    "′": "$'$",
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{character: f"{{{character}}}" for character in "[]*"},  # they would continue a \\
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "−": "$-$",
    "†": r"\dag{}",
    "–": "--",
}


def printable(value: object) -> str:
    """One line, with no control character that a terminal would obey."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]", " ", str(value))


def markdown(value: object) -> str:
    return re.sub(r"([\\`*_\[\]<>|$&~#])", r"\\\1", printable(value))


def latex(value: object) -> str:
    text = unicodedata.normalize("NFC", printable(value))  # pdflatex has no combining accents
    return "".join(_LATEX.get(character, character) for character in text)


def beyond_pdflatex(source: str) -> set[str]:
    """The characters of LaTeX `source` that need xelatex or lualatex."""
    return {c for c in source if not c.isascii()} - _PDFLATEX_READS - set(_NEEDS_T1)


def without_controls(text: str) -> str:
    """With a space for each character that XML or a CSV reader refuses. Lines and tabs stay."""
    return re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", " ", text)


def spreadsheet(text: str) -> str:
    """An apostrophe keeps a spreadsheet from running a formula, wherever its locale splits."""
    if re.fullmatch(r"[-+]?\d[\d.]*(e[-+]?\d+)?|-inf", text):
        return text
    return re.sub(r"""(^|[;\t\r\n])(?=([^\S\t\r\n]|")*[=+\-@])""", r"\1'", without_controls(text))
