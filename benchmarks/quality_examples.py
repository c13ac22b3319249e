"""What `quality` is fitted on and measured on: rated outputs, each with its evidence."""

import html
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from rated_data import ASPECTS, LI, Data, States

from stylegauge.judges.builtin.judge import BuiltInJudge
from stylegauge.judges.supplied import as_judge
from stylegauge.metrics.quality.measures import Encoded, measure
from stylegauge.metrics.quality.models import Models, shipped
from stylegauge.metrics.quality.style_evidence import opinions_left, style_evidence
from stylegauge.text.normalisation import canonical

FOLDS = 5
# How far a rating of 1 to 5 stands for acceptance, which is a 4 or a 5.
_ACCEPTED = {1: 0, 2: 0.05, 3: 0.3, 4: 0.9, 5: 1}
_KINDS_OF_PAULI = {"positive": "sentiment", "negative": "sentiment", "detoxified": "detox"}
_UNRATED = 0.93  # people's rewrites that no one rated are taken to pass each aspect this often


@dataclass
class Examples:
    """`rows` have each aspect from 0 to 1, where it is known, and `vectors` a row for each."""

    rows: pd.DataFrame
    vectors: np.ndarray

    def __getitem__(self, chosen: pd.Series) -> "Examples":
        return Examples(self.rows[chosen].reset_index(drop=True), self.vectors[chosen.to_numpy()])


def rated(data: Data) -> pd.DataFrame:
    """All that may be fitted on. `success` says that every aspect passed."""
    tables = []
    for corpus in (*LI, "pauli"):
        rows = data.ratings(corpus).assign(language="en")
        rows = rows.assign(**{f"{a}_rating": rows[a] for a in ASPECTS if a in rows})
        rows = rows.assign(**{a: rows[a].map(_ACCEPTED) for a in ASPECTS if a in rows})
        kind = rows.target_style.map(_KINDS_OF_PAULI).fillna("other")
        # A caption may add to its source where a rewrite may not, and its styles have no judge.
        unused = {"captions": ["style", "content"], "pauli": ["style"]}.get(corpus, [])
        tables.append(rows.assign(kind=kind).drop(columns=unused))
    for corpus in ("textdetox", "russe"):
        rows = data.table(f"ratings/{corpus}.tsv.gz")
        # TextDetox's one half means as toxic as the source.
        style = (2 * rows["style"] - 1).clip(0) if corpus == "textdetox" else rows["style"]
        rows = rows.assign(corpus=corpus, kind="detox", target_style="non-toxic", style=style)
        tables.append(rows.assign(success=rows.overall > 0.8))
    strap = data.table("ratings/strap.tsv.gz")
    strap = strap.assign(**{side: strap[side].map(html.unescape) for side in ("source", "output")})
    strap = strap.assign(**{a: pd.to_numeric(strap[a]) for a in ("content", "fluency")})
    tables.append(strap.assign(corpus="strap", kind="other"))
    rows = pd.DataFrame(data.unrated_rewrites(), columns=["source", "output", "target_style"])
    passed = dict.fromkeys(ASPECTS, _UNRATED)
    tables.append(rows.assign(corpus="rewrites", language="en", kind="sentiment", **passed))
    table = pd.concat(tables, ignore_index=True)
    return table.assign(fold=pd.factorize(table.source.map(canonical))[0] % FOLDS)


def with_measures(table: pd.DataFrame, states: Sequence[States], network, probe) -> Examples:
    """As `reading` has them for a text that is one passage."""
    plain = {
        side: table[side].map(lambda text: canonical(text) or ".") for side in ("source", "output")
    }
    keys = list(zip(*plain.values(), table.kind, strict=True))
    distinct, found = list(dict.fromkeys(keys)), {}
    for each in states:
        each.add(text for key in distinct for text in key[:2])
    for start in range(0, len(distinct), 2000):
        part = distinct[start : start + 2000]
        pairs = [
            tuple(
                Encoded(text, *(each[text].float().numpy() for each in states)) for text in key[:2]
            )
            for key in part
        ]
        found |= zip(part, measure(pairs, [key[2] for key in part], network, probe), strict=True)
    measures = pd.DataFrame([found[key].measures for key in keys], index=table.index, dtype=float)
    vectors = np.array([found[key].vector for key in keys], np.float16)
    return Examples(table.join(measures.add_prefix("x_")).reset_index(drop=True), vectors)


def with_judges(examples: Examples, data: Data) -> Examples:
    """Yelp's ratings stand once under each of three judges, so that none is favoured."""
    rows, styles, default = examples.rows, ("negative", "positive"), data.judge("yelp")
    judges = {
        "built-in": (BuiltInJudge(styles), ("yelp", "amazon", "rewrites")),
        "default": (default, ("yelp", "rewrites")),
        "labels": (as_judge(lambda texts: list(default(texts)), styles), ("yelp", "rewrites")),
    }
    parts = [rows[~rows.corpus.isin(judges["built-in"][1])].assign(judge="none", weight=1.0)]
    for name, (judge, corpora) in judges.items():
        for style, part in rows[rows.corpus.isin(corpora)].groupby("target_style"):
            texts = (list(part[side].map(canonical)) for side in ("source", "output"))
            evidence = {f"x_{k}": v for k, v in style_evidence(*texts, style, judge).items()}
            weight = np.where(part.corpus == "amazon", 1, 1 / len(judges))
            parts.append(part.assign(judge=name, weight=weight, **evidence))
    table = pd.concat(parts)
    return Examples(table.reset_index(drop=True), examples.vectors[table.index])


def with_opinions_left(examples: Examples, models: Models) -> Examples:
    rows = examples.rows.assign(x_opinion_left=-np.inf)
    for style, sign in (("positive", 1), ("negative", -1)):
        part = rows[rows.target_style == style]
        texts = (list(part[side].map(canonical)) for side in ("source", "output"))
        rows.loc[part.index, "x_opinion_left"] = opinions_left(*texts, sign, models.sentiment)
    return Examples(rows, examples.vectors)


def examples(data: Data) -> Examples:
    """With the network and the probe that `fit_network.py` wrote."""
    models = Models()
    states = States(models.meaning), States(models.wording)
    measured = with_measures(rated(data), states, models.network, shipped()["probe"])
    return with_opinions_left(with_judges(measured, data), models)
