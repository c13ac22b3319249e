"""The works that cards and reports cite. In a paragraph, [@key] stands for one of them."""

import re
from collections.abc import Iterable
from typing import NamedTuple

CITED = re.compile(r"\[@(\w+)\]")


class Work(NamedTuple):
    """Only what is known for sure: an entry without a year is better than one with a wrong one."""

    authors: tuple[str, ...]  # family names
    title: str
    year: int | None = None

    @property
    def in_text(self) -> str:
        names = (
            " and ".join(self.authors) if self.authors[2:] == () else f"{self.authors[0]} et al."
        )
        return f"({names}, {self.year})" if self.year else f"({names})"


WORKS = {
    "style_or_content": Work(
        ("Liu", "Du", "Xu", "He"),
        "Style or Content? Evaluating Style Classifiers with Controlled Content Overlap",
    ),
    "retrain_report_errors": Work(
        ("Tikhonov", "Shibaev", "Nagaev", "Nugmanova", "Yamshchikov"),
        "Style Transfer for Texts: Retrain, Report Errors, Compare with Rewrites",
        2019,
    ),
    "delete_retrieve_generate": Work(
        ("Li", "Jia", "He", "Liang"),
        "Delete, Retrieve, Generate: A Simple Approach to Sentiment and Style Transfer",
        2018,
    ),
    "sacrebleu": Work(("Post",), "A Call for Clarity in Reporting BLEU Scores", 2018),
    "holm": Work(("Holm",), "A Simple Sequentially Rejective Multiple Test Procedure", 1979),
    "mantel_haenszel": Work(
        ("Mantel", "Haenszel"),
        "Statistical Aspects of the Analysis of Data from Retrospective Studies of Disease",
        1959,
    ),
}
_OURS = "stylegauge"


def bibtex(keys: Iterable[str], version: str) -> str:
    """The entries of those keys that are known, and then stylegauge's own."""
    entries = []
    for key, work in ((key, WORKS[key]) for key in dict.fromkeys(keys) if key in WORKS):
        fields = {"author": " and ".join(work.authors), "title": f"{{{work.title}}}"}
        entries.append(_entry(key, fields | ({"year": str(work.year)} if work.year else {})))
    ours = {"author": "{The stylegauge developers}", "title": _OURS, "note": f"Version {version}"}
    return "\n".join([*entries, _entry(_OURS, ours)])


def _entry(key: str, fields: dict[str, str]) -> str:
    lines = ",\n".join(f"  {name} = {{{value}}}" for name, value in fields.items())
    return f"@misc{{{key},\n{lines}\n}}"


def in_words(paragraph: str) -> str:
    """With each citation as a reader sees it. The paragraph names stylegauge itself."""
    spelled = CITED.sub(lambda m: WORKS[m[1]].in_text if m[1] in WORKS else m[0], paragraph)
    return spelled.replace(f" [@{_OURS}]", "")
