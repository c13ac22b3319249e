"""How well each metric agrees with people, by sentence and by system, with 95% intervals.

python benchmarks/human_agreement.py DATA      (docs/quality.md says what DATA holds)

`quality` is fitted anew for each figure, without the ratings that it is measured on.
"""

import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from fit_quality import held_out
from quality_examples import examples
from rated_data import ASPECTS, LI, Data

import stylegauge
from stylegauge.inference.sentence_encoder import SentenceEncoder
from stylegauge.metrics.similarity import Similarity
from stylegauge.render.numbers import with_interval
from stylegauge.stats.agreement import across, auc, bootstrapped, means_by, spearman
from stylegauge.text import chrf

METRICS = (
    *("quality", "joint", "g_score", "accuracy", "honest_accuracy"),
    *("reference_bleu", "input_bleu", "chrf", "similarity", "perplexity"),
)


def with_other_metrics(rated: pd.DataFrame, data: Data, corpus: str) -> pd.DataFrame:
    """Each rating beside the audit's scores of that output. Perplexity's sign is turned."""
    rated = rated.sort_values(["system", "target_style", "test_row"], ignore_index=True)
    human, judge = rated[rated.system == "Human"], data.judge(corpus)
    if corpus == "yelp":  # the rated rewrite is the first of four
        references = [data.task(corpus).references[row][1:] for row in map(int, human.test_row)]
    else:  # it is the only one, and would be scored against itself
        references, rated = [[text] for text in human.output], rated[rated.system != "Human"]
    with tempfile.TemporaryDirectory() as out:
        stylegauge.audit(
            {name: list(rows.output) for name, rows in rated.groupby("system")},
            sources=list(human.source),
            reference=list(zip(*references, strict=True)),
            to_file=list(human.target_style),
            judge=lambda texts: list(judge(texts)),
            metric=["joint", "similarity", "perplexity"],
            axis="accuracy",  # leaves out quality, which is fitted anew here
            normalise=True,
            out=out,
        )
        rows = pd.read_parquet(Path(out) / "rows.parquet").iloc[: len(rated)]
    rows["g_score"] = np.sqrt(100 * rows.accuracy * rows.reference_bleu)
    rows["perplexity"] = -np.log(rows.perplexity.fillna(rows.perplexity.max()))
    return rated.assign(**{name: rows[name].to_numpy() for name in METRICS[1:]})


def r_by_system(
    score: np.ndarray, success: np.ndarray, system: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    return across(means_by(system, score, weights), means_by(system, success, weights))


def lead_in_auc(
    ours: np.ndarray, theirs: np.ndarray, success: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    return auc(ours, success, weights) - auc(theirs, success, weights)


def mean(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return weights @ values / weights.sum(axis=1)


def interval(rows: pd.DataFrame, statistic: Callable[..., np.ndarray], *names: str) -> str:
    """As in an audit's `agreement`: a percentile bootstrap that draws whole sources."""
    numbered = rows.assign(system=pd.factorize(rows.system)[0])
    columns = [numbered[name].to_numpy(int if name == "system" else float) for name in names]
    estimate = bootstrapped(partial(statistic, *columns), rows.source.to_numpy(str))
    return with_interval(estimate, places=2)


def show(header: list[str], rows: list[list[str]]) -> None:
    lines = [header, ["---", *["--:"] * (len(header) - 1)], *rows]
    print("\n".join(f"| {' | '.join(line)} |" for line in lines), end="\n\n")


def main(folder: str) -> None:
    data = Data(Path(folder))
    table = examples(data)
    li = {corpus: with_other_metrics(held_out(table, corpus), data, corpus) for corpus in LI}
    show(
        ["Metric", *(f"{corpus}: {what}" for corpus in LI for what in ("AUC", "r by system"))],
        [
            [f"`{metric}`"]
            + [
                cell
                for rows in li.values()
                for cell in (
                    interval(rows, auc, metric, "success"),
                    interval(rows, r_by_system, metric, "success", "system"),
                )
            ]
            for metric in METRICS
        ],
    )
    show(
        ["Lead of `quality` in AUC over", *LI],
        [
            [
                f"`{other}`",
                *(interval(r, lead_in_auc, "quality", other, "success") for r in li.values()),
            ]
            for other in ("joint", "g_score")
        ],
    )
    yelp = li["yelp"]
    show(
        ["Yelp: Spearman's ρ with the rating of", *ASPECTS],
        [
            [
                "its own aspect of `quality`",
                *(interval(yelp, spearman, f"quality_{a}", a) for a in ASPECTS),
            ],
            *([f"`{m}`", *(interval(yelp, spearman, m, a) for a in ASPECTS)] for m in METRICS[3:]),
        ],
    )
    show(
        ["Yelp: system", "accepted by people", "`quality`"],
        [
            [name, *(interval(rows, mean, column) for column in ("success", "quality"))]
            for name, rows in yelp.groupby("system")
        ],
    )
    pauli, encoder = held_out(table, "pauli"), SentenceEncoder(Similarity.default_model, False)
    sources, outputs = list(pauli.source), list(pauli.output)
    pauli["similarity"] = (encoder.embed(sources) * encoder.embed(outputs)).sum(axis=1)
    pauli["chrf"] = chrf.score(chrf.statistics(outputs, [[text] for text in sources], True)) / 100
    kinds = ["style", "deletion", "insertion", "substitution"]
    show(
        ["Pauli et al.", "ρ with content", "clean", *kinds[1:]],
        [
            [f"`{m}`", interval(pauli, spearman, m, "content")]
            + [f"{pauli[m][pauli.system == kind].mean():.2f}" for kind in kinds]
            for m in ("quality_content", "similarity", "chrf")
        ],
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
