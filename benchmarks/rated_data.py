"""People's ratings, with each corpus's default judge. docs/quality.md says what DATA holds."""

import csv
from functools import cache
from pathlib import Path

import pandas as pd

import stylegauge
from stylegauge.files.storage import cache_folder
from stylegauge.judges.choice import load_judge
from stylegauge.judges.supplied import as_judge
from stylegauge.studies.audit.task_files import from_dataset

ASPECTS = ("style", "content", "fluency")
LI = ("yelp", "amazon", "captions")
_SOURCES = {"yelp": "yelp/source", "paradetox": "corpora/paradetox.tsv"}


class Data:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.task, self.judge = cache(self._task), cache(self._judge)

    def dataset(self, corpus: str) -> Path:
        out = cache_folder("benchmarks") / corpus
        if not (out / "stylegauge.json").exists():
            build = getattr(stylegauge, f"build_{corpus}")
            build(out, source=self.folder / _SOURCES.get(corpus, corpus))
        return out

    def _task(self, corpus: str, split: str = "test"):
        return from_dataset(self.dataset(corpus), split)

    def _judge(self, corpus: str):
        if corpus != "pauli":
            return load_judge(None, self.task(corpus), None, False)
        # Its styles have no classifier, so only its content is scored.
        styles = sorted(set(self.ratings(corpus).target_style))
        return as_judge(lambda texts: [dict.fromkeys(styles, 1 / len(styles))] * len(texts), styles)

    def table(self, name: str) -> pd.DataFrame:
        path = self.folder / name
        return pd.read_csv(path, sep="\t", quoting=csv.QUOTE_NONE, keep_default_na=False)

    def ratings(self, corpus: str) -> pd.DataFrame:
        """A row per rating. `success` is Li et al.'s: every aspect is at least 4."""
        rows = self.table(f"ratings/{'li-' * (corpus in LI)}{corpus}.tsv")
        rated = [aspect for aspect in ASPECTS if aspect in rows]
        return rows.assign(corpus=corpus, success=(rows[rated] >= 4).all(axis=1))
