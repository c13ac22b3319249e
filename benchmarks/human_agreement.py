"""How well `quality` agrees with people, per language and style, beside its rivals.

python benchmarks/human_agreement.py DATA [fitted] [unfitted]

benchmarks/README.md says what DATA holds.
For the sets that it learns from, `quality` is fitted anew
without the sources, or the language, that it is measured on.
"""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import quality_examples
from fit_quality import calibrated, fit, held_out
from quality_examples import Examples
from rated_data import ASPECTS, Data, States

from stylegauge.judges.builtin.judge import BuiltInJudge
from stylegauge.judges.supplied import as_judge
from stylegauge.metrics.quality import aspects
from stylegauge.metrics.quality.models import Models
from stylegauge.metrics.quality.scorer import LEFT_IF_FALSE, score_runs
from stylegauge.render.numbers import with_interval
from stylegauge.stats.agreement import across, auc, bootstrapped, means_by, spearman
from stylegauge.stats.sampling import seeded_sample
from stylegauge.text.language import name_of

_SGDD_ROWS = 1000
Line = list[str]


def r_by_system(
    score: np.ndarray, rating: np.ndarray, system: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    return across(means_by(system, score, weights), means_by(system, rating, weights))


def mean(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return weights @ values / weights.sum(axis=1)


def interval(rows: pd.DataFrame, statistic: Callable[..., np.ndarray], *names: str) -> str:
    """As in an audit's `agreement`: a percentile bootstrap that draws whole sources."""
    numbered = rows.assign(system=pd.factorize(rows.system)[0])
    columns = [numbered[name].to_numpy(int if name == "system" else float) for name in names]
    estimate = bootstrapped(partial(statistic, *columns), rows.source.to_numpy(str))
    return with_interval(estimate, places=2)


def show(header: Line, rows: list[Line]) -> None:
    lines = [header, ["---", *["--:"] * (len(header) - 1)], *rows]
    print("\n".join(f"| {' | '.join(line)} |" for line in lines), end="\n\n", flush=True)


def scored(
    models: Models, rows: pd.DataFrame, style: str, language: str, judge=None
) -> pd.DataFrame:
    """With the shipped weights."""
    texts = [list(rows.output)], list(rows.source), [style] * len(rows), [language]
    found = score_runs(models, judge or BuiltInJudge([style]), *texts)
    return rows.assign(**{name: each[0] for name, each in (found.scores | found.faults).items()})


def left_by_rules(models: Models, rows: pd.DataFrame) -> pd.Series:
    """What the scorer's rules, which are not fitted, leave of each row's score."""
    for encoder in (models.meaning, models.wording):
        encoder.states = States(encoder).read
    left = pd.Series(1.0, rows.index)
    measured = rows[rows.corpus.isin(["textdetox", "russe", "yelp", "amazon"])]
    for (style, language), part in measured.groupby(["target_style", "language"]):
        any_judge = as_judge(lambda texts, style=style: [style] * len(texts), [style])
        found = scored(models, part, style, language, any_judge)
        left[part.index] = (found.quality > 1e-20) * np.where(found.changed_fact, LEFT_IF_FALSE, 1)
    return left


def _rho(rows: pd.DataFrame, name: str) -> float:
    return rows[name].astype(float).corr(rows.overall, method="spearman")


def _detoxification(rows: pd.DataFrame) -> Iterator[Line]:
    detox = rows[rows.corpus == "textdetox"]
    detox = detox.assign(tuned_llama=pd.to_numeric(detox.tuned_llama))
    detox = detox.assign(gpt41_mini=pd.to_numeric(detox.gpt41_mini))
    figures = []
    for code, part in detox.groupby("language"):
        both = part.dropna(subset=["tuned_llama"])
        means = part.groupby("system")[["quality", "overall"]].mean()
        figures.append([_rho(part, name) for name in ("quality", "unseen_language")])
        figures[-1].append(means.quality.corr(means.overall))
        figures[-1] += [_rho(both, name) for name in ("quality", "tuned_llama", "gpt41_mini")]
        ours = interval(part, spearman, "quality", "overall")
        yield [f"TextDetox, {name_of(code)}", ours, *(f"{each:.2f}" for each in figures[-1][1:])]
    yield ["TextDetox, mean", *(f"{each:.3f}" for each in np.nanmean(figures, axis=0))]
    russe = rows[rows.corpus == "russe"]
    ours, unseen = interval(russe, spearman, "quality", "overall"), _rho(russe, "unseen_language")
    by_system = interval(russe, r_by_system, "quality", "overall", "system")
    yield [
        "RUSSE",
        ours,
        f"{unseen:.2f}",
        by_system,
        "",
        f"official: {_rho(russe, 'official_j'):.2f}",
        "",
    ]


def fitted(data: Data, examples: Examples | None = None) -> None:
    examples = examples or quality_examples.examples(data)
    rows = held_out(examples, examples.rows.fold)
    weights = calibrated(fit(examples), rows, rows["product"]).coefficients
    left = left_by_rules(Models(), rows)
    for kind, part in rows.groupby("kind"):
        rows.loc[part.index, "quality"] = aspects.success(part["product"].to_numpy(), kind, weights)
    rows["quality"] *= left
    languages = rows.language.where(rows.corpus.isin(["textdetox", "russe"]))
    rows["unseen_language"] = left * held_out(examples, languages)["product"]
    header = ["ρ with `overall`", "`quality`", "language left out", "r by system"]
    rivals = ["on the rivals' rows", "tuned Llama", "GPT-4.1-mini"]
    show(header + rivals, list(_detoxification(rows)))
    ratings = rows[[f"{aspect}_rating" for aspect in ASPECTS]]
    li = rows.assign(overall=((ratings - 1) / 4).prod(axis=1))[rows.corpus.isin(["yelp", "amazon"])]
    li = li[li.judge != "labels"]
    show(
        ["Corpus, judge", "AUC", "ρ", "r by system", "the human rewrite"],
        [
            [
                ", ".join(names),
                interval(part, auc, "quality", "success"),
                interval(part, spearman, "quality", "overall"),
                interval(part, r_by_system, "quality", "success", "system"),
                interval(part[part.system == "Human"], mean, "quality"),
            ]
            for names, part in li.groupby(["corpus", "judge"])
        ],
    )
    pauli = rows[rows.corpus == "pauli"]
    print("Pauli et al., content:", interval(pauli, spearman, "quality_content", "content_rating"))


def unfitted(data: Data) -> None:
    """Nothing was fitted on these sets."""
    models, lines = Models(), []
    for name in ("simpeval-past", "simplicity-da"):
        rows = scored(models, data.table(f"ratings/{name}.tsv.gz"), "simple", "en")
        rated = [aspect for aspect in ASPECTS if aspect in rows]
        if rated:
            rows["overall"] = (rows[rated] / 100).prod(axis=1)
        for ours, theirs in (("quality", "overall"), *((f"quality_{a}", a) for a in rated)):
            by_system = interval(rows, r_by_system, ours, theirs, "system")
            lines.append([f"{name}, {theirs}", interval(rows, spearman, ours, theirs), by_system])
    sgdd = data.table("ratings/sgdd.tsv.gz")
    sample = seeded_sample(list(sgdd.source + sgdd.output), _SGDD_ROWS)
    rows = scored(models, sgdd.iloc[sample], "formal", "en")
    lines.append(["sgdd, content", interval(rows, spearman, "quality_content", "content"), ""])
    show(["Set", "ρ", "r by system"], lines)


def main(folder: str, *chosen: str) -> None:
    tables = {table.__name__: table for table in (fitted, unfitted)}
    for name in chosen or tables:
        tables[name](Data(Path(folder)))


if __name__ == "__main__":
    main(*sys.argv[1:])
