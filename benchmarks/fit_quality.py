"""Fits the coefficients of `quality`, and writes them into the package.

python benchmarks/fit_quality.py DATA      (docs/quality.md says what DATA holds)
"""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from cheats import ADDITIONS
from quality_examples import examples
from rated_data import ASPECTS, LI, Data
from scipy import optimize, special

from stylegauge.metrics.quality import scorer
from stylegauge.metrics.quality.fitted_on import MARKS, marks

# Each aspect's features: + may only raise it, and - only lower it.
_JUDGE = "+judge +judge_odds +worst_clause -old_stretch -old_words -source_intact -nothing_removed"
_SIMILAR = "+cosine -far_apart +recall +precision -longer -far_longer -far_shorter"
_BROKEN = (
    "-fault +fault_in_source -faulty_share -surprisal -mean_surprisal -last_surprisal -repeats"
)
_FLIPPED = "+second_judge +second_judge_odds +contradiction +contradiction_odds -implies_source"
_KEPT = (
    "-contradiction -contradiction_odds +follows_from_source +follows_odds +implies_source "
    "+implies_odds +equivalent_odds"
)
FEATURES = {
    "sentiment": {
        "style": f"{_JUDGE} {_FLIPPED} -fault -faulty_share -far_longer +recall",
        "content": f"{_SIMILAR} {_BROKEN} {_FLIPPED}",
        "fluency": f"{_BROKEN} -longer -far_longer",
    },
    "other": {
        "style": f"{_JUDGE} -fault -faulty_share -far_longer +recall",
        "content": f"{_SIMILAR} {_KEPT} -fault -repeats",
        "fluency": f"{_BROKEN} -longer -far_longer",
    },
}
_STILL_OLD = "+judge -old_stretch -old_words -source_intact -nothing_removed"
_GUARDS = {
    "style": f"{_STILL_OLD} +worst_clause",
    "content": "+cosine -far_apart +recall +precision -far_shorter -added_to",
    "fluency": "-fault +fault_in_source -faulty_share -mean_surprisal -many_repeats -far_longer",
}
# Only a new sentiment cannot imply its source. A formal rewrite does, and is often longer.
_SENTIMENT_GUARDS = _GUARDS | {"style": f"{_GUARDS['style']} -longer -implies_source"}
_SUCCESS = "+log_style +log_content +log_fluency +product"
_PENALTY, _RATER_PENALTY = 3.0, 3.0
# Amazon's and the captions' judges are too weak to teach what a judge's answer is worth, and a
# caption may add to its source where a rewrite may not.
_TEACHERS = {
    "style": ("yelp", "paradetox"),
    "content": ("yelp", "amazon", "pauli", "paradetox"),
    "fluency": ("yelp", "amazon", "captions", "paradetox"),
}
_CREDIT = (
    "Fitted by benchmarks/fit_quality.py on the ratings of the crowd workers of Li, Jia, He and "
    "Liang (2018; CC BY-SA 4.0) and of the raters of Pauli et al. (Mind the Style "
    "Gap; CC BY 4.0), on rewrites of ParaDetox (Logacheva et al. 2022; CC0), and on made-up cheats."
)


def features_of(rows: pd.DataFrame) -> dict[str, np.ndarray]:
    return {name[2:]: rows[name].to_numpy(float) for name in rows if name.startswith("x_")}


def ordinal_regression(
    rows: pd.DataFrame, features: dict, signed: str, reached: np.ndarray
) -> dict:
    """Proportional odds, with an offset for each rater's strictness.

    `reached` is [row, threshold]. The bias that is returned is the first threshold's.
    """
    names, signs = [term[1:] for term in signed.split()], [term[0] for term in signed.split()]
    x = np.column_stack([features[name] for name in names])
    mean, spread = x.mean(axis=0), x.std(axis=0) + 1e-9
    x = (x - mean) / spread
    rater, raters = pd.factorize(rows.corpus + rows.rater.astype(str).where(rows.rater.notna()))
    # Each Yelp rating is there once per judge.
    weight = np.where(rows.corpus == "yelp", 0.5, 1) * np.asarray(rows.get("weight", 1))
    cuts = np.cumsum([len(names), reached.shape[1]])

    def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        w, biases, offsets = np.split(parameters, cuts)
        logits = (x @ w + np.append(offsets, 0)[rater])[:, None] + biases  # -1 is no rater
        total = weight @ (np.logaddexp(0, logits) - reached * logits).sum(axis=1)
        error = weight[:, None] * (special.expit(logits) - reached)
        by_rater = np.bincount(rater + 1, error.sum(axis=1), len(raters) + 1)[1:]
        gradient = (
            x.T @ error.sum(axis=1) + _PENALTY * w,
            error.sum(axis=0),
            by_rater + _RATER_PENALTY * offsets,
        )
        total += (_PENALTY * w @ w + _RATER_PENALTY * offsets @ offsets) / 2
        return total, np.concatenate(gradient)

    bounds = [(0, None) if sign == "+" else (None, 0) for sign in signs]
    bounds += [(None, None)] * (reached.shape[1] + len(raters))
    fitted = optimize.minimize(loss, np.zeros(len(bounds)), jac=True, bounds=bounds).x
    w, biases, offsets = np.split(fitted, cuts)
    # The bias is that of the average rating's rater.
    bias = (
        biases[0]
        + offsets[rater[rater >= 0]].sum() / max((rater >= 0).sum(), 1)
        - w @ (mean / spread)
    )
    weights = {"bias": bias, **dict(zip(names, w / spread, strict=True))}
    return {name: round(float(value), 4) for name, value in weights.items() if value}


def _teaching(table: pd.DataFrame, kind: str, aspect: str) -> pd.DataFrame:
    """A judge is read alike for every style, and so is fluency. Content is not."""
    is_kind = table.x_is_sentiment == (kind == "sentiment")
    shared = aspect == "fluency" or (kind, aspect) == ("other", "style")
    return table[(is_kind | shared) & table.corpus.isin(_TEACHERS[aspect]) & table[aspect].notna()]


def _for_an_aspect(rows: pd.DataFrame, kind: str, aspect: str) -> pd.DataFrame:
    if (kind, aspect) == ("other", "content"):
        # No rated rewrite of these styles is off its subject, so the cheats stand in. ParaDetox's
        # own rewrites count for less, or they would teach that dropping words is free.
        rows = rows[~rows.system.isin(ADDITIONS)]
        return rows.assign(weight=np.where(rows.origin == "verified", 0.4, 1))
    return rows[rows.origin != "made up"]


def _for_a_guard(rows: pd.DataFrame, kind: str, aspect: str) -> pd.DataFrame:
    """The cheats, and the real outputs that they are to be told from."""
    if (kind, aspect) == ("other", "style"):
        # With one judge alone, the ratings are too lenient with copies, so these stay cheats.
        is_sound = (rows[aspect] >= 4) & (rows.x_source_intact < 0.5)
        return rows[(rows.origin == "made up") | is_sound].assign(rater=np.nan)
    return rows[~rows.system.isin(("copy", "filler"))].assign(rater=np.nan)


def fit(table: pd.DataFrame) -> scorer.Coefficients:
    coefficients = {}
    for kind, features in FEATURES.items():
        weights = coefficients[kind] = {}
        for aspect in ASPECTS:
            taught = _teaching(table, kind, aspect)
            rows = _for_an_aspect(taught, kind, aspect)
            reached = rows[aspect].to_numpy()[:, None] >= (4, 2, 3, 5)
            weights[aspect] = ordinal_regression(rows, features_of(rows), features[aspect], reached)
            rows = _for_a_guard(taught, kind, aspect)
            is_real = (rows.origin != "made up").to_numpy()[:, None]
            signed = (_SENTIMENT_GUARDS if kind == "sentiment" else _GUARDS)[aspect]
            guard = ordinal_regression(rows, features_of(rows), signed, is_real)
            weights[f"{aspect}_guard"] = guard
    rows = table.query("corpus == 'yelp' and origin == 'rated'")
    aspects = scorer.success_features(scorer.predict_each(features_of(rows), coefficients))
    success = ordinal_regression(rows, aspects, _SUCCESS, rows.success.to_numpy(bool)[:, None])
    return coefficients | {"all": {"success": success}}


def held_out(table: pd.DataFrame, corpus: str) -> pd.DataFrame:
    """A corpus's ratings, each with a `quality` that was fitted without its source.

    Amazon's and the captions' are fitted without either corpus.
    """
    rows = table.query("corpus == @corpus and origin == 'rated' and judge == 'default'").copy()
    unseen = ("amazon", "captions")
    parts = [(~table.corpus.isin(unseen), rows.index)]
    if corpus not in unseen:
        parts = [(table.fold != fold, part.index) for fold, part in rows.groupby("fold")]
    for is_taught, index in parts:
        for name, values in scorer.predict(
            features_of(rows.loc[index]), fit(table[is_taught])
        ).items():
            rows.loc[index, name] = values
    for _, run in rows.groupby("system"):
        void = scorer.no_rewrite(list(run.output), list(run.source), list(run.target_style))
        rows.loc[run.index[void], "quality"] = 0
    return rows


def mark_rated_outputs(data: Data) -> None:
    """So that an audit knows these ratings when it meets them."""
    rated = pd.concat([data.ratings(corpus) for corpus in (*LI, "pauli")])
    MARKS.write_text(json.dumps(marks(zip(rated.source, rated.output, strict=True))) + "\n")


def main(folder: str) -> None:
    mark_rated_outputs(Data(Path(folder)))
    record = {"credit": _CREDIT, "weights": fit(examples(Data(Path(folder))))}
    path = Path(scorer.__file__).with_name("coefficients.json")
    path.write_text(json.dumps(record, indent=1) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
