"""The works that cards and reports cite. In a paragraph, [@key] stands for one of them."""

import re
from collections.abc import Iterable
from typing import NamedTuple

CITED = re.compile(r"\[@(\w+)\]")


class Work(NamedTuple):
    """Only what is known for sure: an entry without a year is better than one with a wrong one."""

    authors: str  # as BibTeX has them
    title: str
    year: int | None = None
    venue: str = ""  # proceedings, unless it names a journal

    @property
    def in_text(self) -> str:
        names = [author.partition(",")[0] for author in self.authors.split(" and ")]
        who = f"{names[0]} et al." if names[2:] else " and ".join(names)
        return f"({who}, {self.year})" if self.year else f"({who})"

    def entry(self, key: str) -> str:
        fields = {"author": self.authors, "title": f"{{{self.title}}}"}
        if not self.venue:
            return _entry("misc", key, fields)
        kind, place = (
            ("article", "journal") if "Journal" in self.venue else ("inproceedings", "booktitle")
        )
        return _entry(kind, key, fields | {place: self.venue, "year": str(self.year)})


WORKS = {
    "style_or_content": Work(
        "Liu and Du and Xu and He",
        "Style or Content? Evaluating Style Classifiers with Controlled Content Overlap",
    ),
    "retrain_report_errors": Work(
        "Tikhonov, Alexey and Shibaev, Viacheslav and Nagaev, Aleksander and Nugmanova, Aigul and "
        "Yamshchikov, Ivan P.",
        "Style Transfer for Texts: Retrain, Report Errors, Compare with Rewrites",
        2019,
        "Proceedings of EMNLP-IJCNLP",
    ),
    "delete_retrieve_generate": Work(
        "Li, Juncen and Jia, Robin and He, He and Liang, Percy",
        "Delete, Retrieve, Generate: A Simple Approach to Sentiment and Style Transfer",
        2018,
        "Proceedings of NAACL-HLT",
    ),
    "sacrebleu": Work(
        "Post, Matt",
        "A Call for Clarity in Reporting BLEU Scores",
        2018,
        "Proceedings of the Third Conference on Machine Translation",
    ),
    "holm": Work(
        "Holm, Sture",
        "A Simple Sequentially Rejective Multiple Test Procedure",
        1979,
        "Scandinavian Journal of Statistics",
    ),
    "mantel_haenszel": Work(
        "Mantel, Nathan and Haenszel, William",
        "Statistical Aspects of the Analysis of Data from Retrospective Studies of Disease",
        1959,
        "Journal of the National Cancer Institute",
    ),
}
_OURS = "stylegauge"


def bibtex(keys: Iterable[str], version: str) -> str:
    """The entries of those keys that are known, and then stylegauge's own."""
    entries = [WORKS[key].entry(key) for key in dict.fromkeys(keys) if key in WORKS]
    ours = {"author": "{The stylegauge developers}", "title": _OURS, "note": f"Version {version}"}
    return "\n".join([*entries, _entry("misc", _OURS, ours)])


def _entry(kind: str, key: str, fields: dict[str, str]) -> str:
    lines = ",\n".join(f"  {name} = {{{value}}}" for name, value in fields.items())
    return f"@{kind}{{{key},\n{lines}\n}}"


def in_words(paragraph: str) -> str:
    """With each citation as a reader sees it. The paragraph names stylegauge itself."""
    spelled = CITED.sub(lambda m: WORKS[m[1]].in_text if m[1] in WORKS else m[0], paragraph)
    return spelled.replace(f" [@{_OURS}]", "")
