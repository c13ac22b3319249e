"""People's ratings, with each corpus's default judge. benchmarks/README.md says what DATA holds."""

import csv
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import torch

import stylegauge
from stylegauge.files.storage import cache_folder, fingerprint
from stylegauge.inference.token_states import TokenStates
from stylegauge.judges.choice import load_judge
from stylegauge.judges.supplied import as_judge
from stylegauge.studies.audit.task_files import from_dataset
from stylegauge.text.sentences import sentences
from stylegauge.text.tokens import wording

ASPECTS = ("style", "content", "fluency")
LI = ("yelp", "amazon", "captions")
FITTED_YELP_ROWS = [*range(250), *range(500, 750)]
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

    def rated_sources(self) -> set[str]:
        """Their wordings. What is fitted without ratings must not see them either."""
        tables = [self.table(f"ratings/{name}.tsv.gz") for name in ("textdetox", "russe")]
        tables += [self.ratings(corpus) for corpus in (*LI, "pauli")]
        return {wording(text) for table in tables for text in table.source}

    def unrated_rewrites(self) -> list[tuple[str, str, str]]:
        """Of Yelp's, only those of `FITTED_YELP_ROWS`, so that half of its test rows stay new."""
        yelp, rated = self.task("yelp"), self.rated_sources()
        rows = [row for row in FITTED_YELP_ROWS if wording(yelp.sources[row]) not in rated]
        return [
            (yelp.sources[row], text, yelp.targets[row])
            for row in rows
            for text in yelp.references[row]
        ]


class States:
    """The encoder's token states of texts, read a sentence at a time, and kept between runs."""

    def __init__(self, encoder: TokenStates) -> None:
        self._encoder, self._states = encoder, encoder.states
        self._path = cache_folder("benchmarks") / "states" / encoder.name.rpartition("/")[2]
        self._path.mkdir(parents=True, exist_ok=True)
        self._known = {}
        for path in self._path.glob("*.pt"):
            self._known |= torch.load(path, mmap=True)
        self.sentences = cache(sentences)

    def add(self, texts: Iterable[str]) -> None:
        wanted = {sentence for text in texts for sentence in self.sentences(text)}
        new = sorted(wanted - self._known.keys(), key=len)
        for start in range(0, len(new), 4000):
            part = new[start : start + 4000]
            halved = (torch.tensor(each, dtype=torch.float16) for each in self._states(part))
            self._known |= (states := dict(zip(part, halved, strict=True)))
            torch.save(states, self._path / f"{fingerprint(part)}.pt")

    def read(self, texts: list[str]) -> list[np.ndarray]:
        """In place of the encoder's own `states`."""
        self.add(texts)
        return [self[text].float().numpy() for text in texts]

    def of_sentence(self, sentence: str) -> torch.Tensor:
        return self._known[sentence]

    def __getitem__(self, text: str) -> torch.Tensor:
        parts = [self._known[sentence] for sentence in self.sentences(text)]
        return torch.cat(parts) if len(parts) > 1 else parts[0]

    def ends(self, text: str) -> list[int]:
        """Where each token ends in the text, or 0 for a special token."""
        ends, start = [], 0
        for sentence in self.sentences(text):
            start = max(text.find(sentence, start), start)
            ends += [end and start + end for end in self._encoder.token_ends(sentence)]
            start += len(sentence)
        return ends
