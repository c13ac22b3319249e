"""Fits `quality` on people's ratings, and writes its weights into the package.

python benchmarks/fit_quality.py DATA

Run fit_network.py first. benchmarks/README.md says what DATA holds.
"""

import json
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import quality_examples
import torch
from quality_examples import Examples
from rated_data import Data
from safetensors.numpy import save_file
from scipy import optimize
from torch.nn.functional import binary_cross_entropy_with_logits

from stylegauge.metrics.quality import aspects
from stylegauge.metrics.quality.agreement import MARKS, marks
from stylegauge.metrics.quality.models import HEADS

_JUDGE = ["judge", "judge_odds", "worst_clause", "old_stretch", "old_words"]
_OF_THE_JUDGE = {
    *_JUDGE,
    "gain",
    "only_adds",
    "unchanged",
    "source_intact",
    "nothing_removed",
    "source_lacks",
    "opinion_left",
}
_DAMAGE = ["fault_output", "faulty_share_output", "recall_12"]
_SENTIMENT = [
    f"target_positivity_{side}{form}" for side in ("source", "output") for form in ("", "_share")
]
_OF_A_STYLE = ("positivity", "civility", "is_civil", "target_", "sign")
# Of the squared weights of standardised features.
PENALTIES = {"vector": 6000, "shared": 30, "own": 100, "offset": 3}
_REWRITES = 0.5  # the weight of a rewrite that no one rated, against a rating
_BY_SYSTEM = 30
_CREDIT = (
    "Fitted by benchmarks/fit_quality.py on the ratings of the crowd workers of Li, Jia, He and "
    "Liang (2018; CC BY-SA 4.0), of TextDetox 2024 and RUSSE 2022 (OpenRAIL++) and of Krishna et "
    "al. (MIT), of the raters of Pauli et al. (Mind the Style Gap; CC BY 4.0), and on the rewrites "
    "of Luo et al. (MIT)."
)


@dataclass
class Fitted:
    coefficients: dict[str, dict[str, dict[str, float]]]
    heads: np.ndarray  # [state, head]


def evidence_of(rows: pd.DataFrame) -> aspects.Evidence:
    evidence = {name[2:]: rows[name].to_numpy(float) for name in rows if name.startswith("x_")}
    evidence["sign"] = rows.target_style.map({"positive": 1, "negative": -1}).fillna(0).to_numpy()
    if "judge" in evidence:  # where no judge was asked, the head for English stands in
        toxic = np.maximum(1 - 2 * aspects.sigmoid(evidence["civility_source"]), 0)
        stand_ins = {"source_intact": evidence["is_copy"] * toxic, "nothing_removed": 0 * toxic}
        evidence |= {
            k: np.where(np.isnan(evidence[k]), v, evidence[k]) for k, v in stand_ins.items()
        }
    return evidence | aspects.towards_target(evidence)


def regression(
    examples: Examples,
    aspect: str,
    names: list[str],
    vectors: np.ndarray | None,
    by_kind: bool = False,
) -> tuple[dict[str, dict[str, float]], np.ndarray]:
    """Each kind's coefficients, and the weights of the vectors, which all kinds share.

    Each rater, corpus and language has an offset for its strictness, which is then averaged out.
    """
    rows, evidence = examples.rows, evidence_of(examples.rows)
    x = torch.tensor(np.column_stack([evidence[name] for name in names]), dtype=torch.float32)
    v = torch.zeros(len(x), 1) if vectors is None else torch.tensor(vectors, dtype=torch.float32)
    (x_spread, x_mean), (v_spread, v_mean) = (torch.std_mean(each, 0) for each in (x, v))
    x, v = (x - x_mean) / (x_spread + 1e-6), (v - v_mean) / (v_spread + 1e-6)
    kind, kinds = pd.factorize(rows.kind)
    group, groups = pd.factorize(rows.corpus + rows.language + rows.rater.fillna(0).astype(str))
    y, weight = (torch.tensor(rows[name].to_numpy(np.float32)) for name in (aspect, "weight"))
    shapes = {
        "vector": v.shape[1],
        "shared": len(names),
        "own": (len(kinds), len(names)),
        "offset": len(groups),
    }
    # In units of their priors, so that the optimiser meets a round bowl.
    units = {name: torch.zeros(shape, requires_grad=True) for name, shape in shapes.items()}
    bias = torch.zeros(len(kinds), requires_grad=True)
    optimiser = torch.optim.LBFGS(
        [*units.values(), bias], max_iter=60, line_search_fn="strong_wolfe"
    )

    def weights() -> dict[str, torch.Tensor]:
        return {name: each / max(PENALTIES[name], 100) ** 0.5 for name, each in units.items()}

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        w = weights()
        odds = v @ w["vector"] + (x * (w["shared"] + by_kind * w["own"][kind])).sum(1)
        odds = odds + w["offset"][group] + bias[kind] / 10
        total = binary_cross_entropy_with_logits(odds, y, weight, reduction="sum")
        total = total + sum(PENALTIES[name] * each.square().sum() for name, each in w.items()) / 2
        total.backward()
        return total

    optimiser.step(loss)
    w, coefficients = {name: each.detach() for name, each in weights().items()}, {}
    head = w["vector"] / (v_spread + 1e-6)
    for place, name in enumerate(kinds):
        own = (w["shared"] + by_kind * w["own"][place]) / (x_spread + 1e-6)
        is_rated = (kind == place) & (rows.corpus != "rewrites").to_numpy()
        usual = w["offset"][group[is_rated]].mean()
        constant = bias[place].item() / 10 + usual - own @ x_mean - head @ v_mean
        values = [constant.item(), *own.tolist()]
        coefficients[name] = {k: round(n, 5) for k, n in zip(["bias", *names], values, strict=True)}
    return coefficients, head.numpy()


def fit(examples: Examples) -> Fitted:
    rows = examples.rows
    measured = [name for name in evidence_of(rows[:1]) if name not in _OF_THE_JUDGE]
    general = [name for name in measured if not name.startswith(_OF_A_STYLE)]
    civility = [name for name in measured if "civil" in name]
    weights, heads = {kind: {} for kind in ("sentiment", "detox", "other")}, {}
    once = examples[rows.judge.isin(["none", "built-in"])]
    once.rows["weight"] = np.where(once.rows.corpus == "rewrites", _REWRITES, 1)
    for aspect in ("content", "fluency"):
        known = once[once.rows[aspect].notna()]
        by_kind, heads[f"rated_{aspect}"] = regression(known, aspect, general, known.vectors, True)
        for kind in weights:
            weights[kind][aspect] = by_kind[kind] | {f"rated_{aspect}": 1}
    known = once[(once.rows.kind == "detox") & once.rows["style"].notna()]
    found, heads["rated_detox"] = regression(known, "style", general + civility, known.vectors)
    weights["detox"]["style"] = found["detox"] | {"rated_detox": 1}
    known = examples[rows.judge != "none"]
    signed = known.vectors * evidence_of(known.rows)["sign"][:, None].astype(np.float16)
    found, heads["rated_positivity"] = regression(
        known, "style", _JUDGE + _SENTIMENT + general, signed
    )
    weights["sentiment"]["style"] = found["sentiment"] | {"rated_sentiment": 1}
    # No other style has ratings under a good judge, so Yelp's teach what a judge's word is worth.
    known = examples[rows.corpus == "yelp"]
    weights["other"]["style"] = regression(known, "style", _JUDGE + _DAMAGE, None)[0]["sentiment"]
    weights["simple"] = {aspect: weights["other"][aspect] for aspect in ("content", "fluency")}
    return Fitted(weights, np.column_stack([heads[name] for name in HEADS]))


def predict(examples: Examples, fitted: Fitted) -> pd.DataFrame:
    """Each row's three aspects."""
    found, heads = [], examples.vectors.astype(np.float32) @ fitted.heads
    rows = examples.rows.assign(**{f"x_{name}": heads[:, n] for n, name in enumerate(HEADS)})
    for kind, part in rows.groupby("kind"):
        found.append(
            pd.DataFrame(aspects.aspects(evidence_of(part), kind, fitted.coefficients), part.index)
        )
    return pd.concat(found).sort_index()


def success_weights(rows: pd.DataFrame, product: pd.Series) -> dict[str, float]:
    """A score of single outputs is noisy, which draws all systems' means towards the middle. It is
    read as a system's mean, so those means are fitted to the shares that people accepted."""
    logs, accepted = np.log(product.clip(1e-9).to_numpy()), rows.success.to_numpy(float)
    system = pd.factorize(rows.corpus + rows.language + rows.system)[0]

    def loss(parameters: np.ndarray) -> float:
        errors = aspects.sigmoid(parameters[0] + parameters[1] * logs) - accepted
        of_systems = (np.bincount(system, errors) / np.bincount(system))[system]
        return np.mean(errors**2 + _BY_SYSTEM * of_systems**2)

    return dict(
        zip(("bias", "log"), optimize.minimize(loss, [1, 1]).x.round(4).tolist(), strict=True)
    )


def calibrated(fitted: Fitted, rows: pd.DataFrame, product: pd.Series) -> Fitted:
    """`product` is of the aspects of these rows, by weights that have not seen their sources."""
    yelp, detox = rows.corpus == "yelp", rows.corpus.isin(["textdetox", "russe"])
    weights = {kind: dict(each) for kind, each in fitted.coefficients.items()}
    # Any other style has its style aspect from Yelp's ratings, and so it takes their curve too.
    for kind, chosen in (("sentiment", yelp), ("other", yelp), ("detox", detox)):
        weights[kind]["success"] = success_weights(rows[chosen], product[chosen])
    return Fitted(weights, fitted.heads)


def held_out(examples: Examples, parts: pd.Series) -> pd.DataFrame:
    """The rows of each part, with aspects that were fitted without that part."""
    rows = examples.rows.copy()
    for part in parts.dropna().unique():
        found = predict(examples[parts == part], fit(examples[parts != part]))
        rows.loc[parts == part, [f"quality_{a}" for a in found]] = found.to_numpy()
    rows["product"] = rows.quality_style * rows.quality_content * rows.quality_fluency
    return rows


def main(folder: str) -> None:
    examples = quality_examples.examples(Data(Path(folder)))
    rows = held_out(examples, examples.rows.fold)
    write(calibrated(fit(examples), rows, rows["product"]), rows)


def write(fitted: Fitted, rows: pd.DataFrame) -> None:
    folder, record = MARKS.parent, {"credit": _CREDIT, "weights": fitted.coefficients}
    (folder / "coefficients.json").write_text(json.dumps(record, indent=1) + "\n")
    heads = {"heads": np.ascontiguousarray(fitted.heads)}
    save_file(heads, folder / "ratings.safetensors", {"credit": _CREDIT})
    # So that an audit knows these ratings when it meets them.
    rated = rows[rows.corpus != "rewrites"]
    MARKS.write_text(json.dumps(marks(zip(rated.source, rated.output, strict=True))) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
