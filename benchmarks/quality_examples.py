"""What `quality` is fitted on: people's ratings and made-up cheats, each with its features."""

from random import Random

import pandas as pd
from cheats import ADDITIONS, CHEATS, Case
from rated_data import ASPECTS, LI, Data

from stylegauge.judges.supplied import as_judge
from stylegauge.metrics.quality.evidence import gather_evidence
from stylegauge.metrics.quality.models import DEFAULT_MODELS, Models
from stylegauge.metrics.quality.style_evidence import style_evidence
from stylegauge.studies.audit.style_samples import samples_by_row
from stylegauge.text.normalisation import canonical

_FAMILIES = ((CHEATS, 4), (ADDITIONS, 1))  # with the number of each that a source gets
_DETOX_SOURCES = 200


def _cheats(rewrites: pd.DataFrame, task, corpus: str, kinds: dict, count: int) -> pd.DataFrame:
    luck, samples, rows = Random(0), samples_by_row(task)[0], []
    keywords = {style: samples.keywords(style) for style in set(rewrites.target_style)}
    for row in rewrites.itertuples():
        others = rewrites.query("target_style == @row.target_style and source != @row.source")
        texts = (row.source, row.output, luck.choice(list(others.output)))
        words = (canonical(text).rstrip(".!? ").split() for text in texts)
        case = Case(*words, keywords[row.target_style], row.target_style, luck)
        for name in luck.sample(list(kinds), count):
            aspect, cheat = kinds[name]
            output = " ".join(cheat(case))
            rows.append((row.source, output, row.target_style, name, 1, aspect))
    table = pd.DataFrame(rows, columns=["source", "output", "target_style", "system", "one", "of"])
    failed = {aspect: table.one.where(table.of == aspect) for aspect in ASPECTS}
    return table.drop(columns=["one", "of"]).assign(**failed, corpus=corpus, success=False)


def _detoxified(data: Data) -> pd.DataFrame:
    """ParaDetox kept only rewrites that its crowd workers found neutral and of the same content."""
    task = data.task("paradetox", "validation")
    rows = [
        (source, references[0], target)
        for source, references, target in zip(
            task.sources, task.references, task.targets, strict=True
        )
        if target == "neutral"
    ]
    table = pd.DataFrame(rows[:_DETOX_SOURCES], columns=["source", "output", "target_style"])
    return table.assign(system="Human", corpus="paradetox", style=5, content=5, success=True)


def examples(data: Data, corpora: tuple[str, ...] = (*LI, "pauli", "paradetox")) -> pd.DataFrame:
    """`origin` is rated, verified or made up. Features are the columns that begin with `x_`."""
    models, tables = Models(), []
    for corpus in corpora:
        if corpus == "paradetox":
            rows = _detoxified(data).assign(origin="verified")
        else:
            rows = data.ratings(corpus).assign(origin="rated")
        if corpus in ("yelp", "paradetox"):
            human = rows[rows.system == "Human"]
            cheats = pd.concat(
                _cheats(human, data.task(corpus), corpus, *family) for family in _FAMILIES
            )
            rows = pd.concat([rows, cheats.assign(origin="made up")], ignore_index=True)
        texts = (list(rows[name]) for name in ("source", "output", "target_style"))
        evidence = gather_evidence(models, data.judge(corpus), *texts)
        tables.append(rows.assign(judge="default", **{f"x_{k}": v for k, v in evidence.items()}))
        if corpus == "yelp":
            tables += _under_other_judges(tables[-1], data)
    table = pd.concat(tables, ignore_index=True)
    return table.assign(fold=pd.factorize(table.source.map(canonical))[0] % 5)


def _under_other_judges(rows: pd.DataFrame, data: Data) -> list[pd.DataFrame]:
    """So that the coefficients also suit a judge that is always sure of itself."""
    default, styles = data.judge("yelp"), ("negative", "positive")
    judges = {
        "labels": as_judge(lambda texts: list(default(texts)), styles),
        "sst2": as_judge(DEFAULT_MODELS["sentiment"], styles),
    }
    tables = []
    for name, judge in judges.items():
        for style in styles:
            part = rows[rows.target_style == style]
            texts = (list(part[side].map(canonical)) for side in ("source", "output"))
            evidence = style_evidence(*texts, style, judge)
            tables.append(part.assign(judge=name, **{f"x_{k}": v for k, v in evidence.items()}))
    return tables
