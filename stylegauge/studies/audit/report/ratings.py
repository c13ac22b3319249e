"""What a report says of people's ratings: who agreed with whom, and which metric to trust."""

from stylegauge.render.document import Block, Paragraph, ReportTable, Section
from stylegauge.render.numbers import MISSING, counted, listed, number, spread, with_interval
from stylegauge.studies.audit.floors import is_yardstick
from stylegauge.studies.audit.report.wording import shown
from stylegauge.studies.audit.results import Agreement, AuditResults, RatingResults, score_of

Record = dict[str, object]
# Krippendorff relies on data above the first α, and draws tentative conclusions above the second.
_RELIABLE, _TENTATIVE = 0.8, 0.667
_MANY_RATERS = 6
_MOST_COLUMNS = 8


def ratings_sections(results: AuditResults) -> list[Section]:
    """One section, or none where the audit had no ratings."""
    if "ratings" not in results:
        return []
    ratings, agreement = results["ratings"], results["agreement"]
    blocks: list[Block] = [_who_rated(results), _raters_agreement(ratings)]
    blocks.append(Paragraph(agreement["summary"], "Which metric to trust.", in_terminal=True))
    blocks.append(_agreement_table(results, agreement))
    if ratings["powered"]:
        blocks.append(_powered_table(results, ratings))
    elif not ratings["random_sample"]:
        text = (
            "If the rated rows were drawn at random, --random-sample adds prediction-powered means."
        )
        blocks.append(Paragraph(text))
    return [Section("Ratings by people", blocks)]


def _aspect(metric: str) -> str:
    return metric.removeprefix("human_")


def rated_rows(ratings: RatingResults, noun: str) -> str:
    """How many rows of a system were rated, as a range where the systems differ."""
    fewest, most = min(ratings["rows"].values()), max(ratings["rows"].values())
    return f"{fewest:,} to " * (fewest < most) + counted(most, noun)


def _what_was_rated(results: AuditResults) -> str:
    kinds = [results["systems"][name]["floor"] for name in results["ratings"]["rows"]]
    systems, humans = sum(not kind for kind in kinds), sum(map(is_yardstick, kinds))
    floors = len(kinds) - systems - humans
    parts = [counted(n, noun) for n, noun in ((systems, "system"), (floors, "floor")) if n]
    return listed(parts + ["the human rewrite"] * humans)


def _who_rated(results: AuditResults) -> Paragraph:
    ratings = results["ratings"]
    rows, effective = rated_rows(ratings, "row"), round(ratings["effective_raters"])
    (lowest, highest), success = ratings["scale"], ratings["success"]
    text = (
        f"They cover {rows} of {_what_was_rated(results)}, on a scale of "
        f"{lowest:g} to {highest:g}. A success has at least {success['at_least']:g} for "
        f"{listed(success['aspects'])}. Their intervals and tests cover the rated sentences"
        f"{' and the raters' * (ratings['raters'] > 1)}."
    )
    if effective <= ratings["raters"] / 2:
        text += (
            " The work was shared so unevenly that the raters count as about "
            f"{effective:,} with equal shares, which widens the intervals."
        )
    if ratings["raters"] > 1 and effective < _MANY_RATERS:
        text += " With so few raters, only a large lead can be told from a shared taste."
    if checks := ratings["checks"].values():
        answered = sum(each["answered"] for each in checks)
        passed = answered - sum(each["failed"] for each in checks)
        text += f" The raters passed {passed:,} of {counted(answered, 'attention check')}."
    if unused := ratings["unused_columns"]:
        more = [f"{len(unused) - _MOST_COLUMNS} others"] * (len(unused) > _MOST_COLUMNS)
        text += f" These columns were not used: {listed([*unused[:_MOST_COLUMNS], *more])}."
    lead = f"{counted(ratings['ratings'], 'rating')} by {counted(ratings['raters'], 'rater')}."
    return Paragraph(text, lead, in_terminal=True)


def _raters_agreement(ratings: RatingResults) -> Paragraph:
    lead, outputs = (
        "Agreement between raters.",
        max(a["outputs"] for a in ratings["alpha"].values()),
    )
    alphas = {m: a["ordinal"] for m, a in ratings["alpha"].items() if a["ordinal"] is not None}
    if not alphas:
        why = "Their ratings never vary" if outputs else "No output has two raters"
        return Paragraph(f"{why}, so there is no Krippendorff's α.", lead, in_terminal=True)
    values = [f"{number(alpha, places=2)} for {_aspect(m)}" for m, alpha in alphas.items()]
    text = (
        f"On the {counted(outputs, 'output')} with several raters, Krippendorff's α (ordinal) is "
        f"{listed(values)}. It is 0 by chance, and {_RELIABLE} is taken as reliable."
    )
    if min(alphas.values()) < _TENTATIVE:
        text += " Where it is much lower, no metric can follow the single ratings closely."
    return Paragraph(text, lead, in_terminal=True)


def _agreement_table(results: AuditResults, agreement: Agreement) -> ReportTable:
    against = agreement["against"]
    aspects = [
        metric
        for metric in results["ratings"]["alpha"]
        if not shown(results, metric).traits.is_share
    ]
    rows, records = [], list[Record]()
    for metric, each in agreement["metrics"].items():
        estimates = {
            "auc": each["auc"],
            **{f"rho_{_aspect(name)}": each["by_sentence"][name] for name in aspects},
            "r_by_system": each["by_system"],
        }
        same, told_apart = each["pairs"]["same_order"], each["pairs"]["told_apart"]
        cells = [with_interval(estimate, places=2) for estimate in estimates.values()]
        order = f"{same} of {told_apart}" if told_apart else MISSING
        rows.append([shown(results, metric).label, *cells, order])
        records.append({"metric": metric, "outputs": each["outputs"], "systems": each["systems"]})
        for name, estimate in estimates.items():
            records[-1] |= spread(name, estimate)
        records[-1] |= each["pairs"]
    caption = (
        "Each metric against the people, on the rated outputs, with 95% intervals over the "
        "sources. AUC is how often a success scores above a failure, and ρ is Spearman's "
        "correlation by sentence. r is Pearson's correlation with these systems' "
        f"{shown(results, against).label}, and needs three. The pairs are those that people told "
        "apart. A metric on which lower is better has its sign turned."
    )
    if len({each["systems"] for each in agreement["metrics"].values()}) > 1:
        caption += (
            " A metric's r and pairs leave out what it cannot score, as BLEU cannot score its own "
            "reference, so the rows do not all rest on the same systems."
        )
    header = [
        "metric",
        "AUC",
        *(f"ρ {_aspect(a)}" for a in aspects),
        "r by system",
        "pairs in order",
    ]
    return ReportTable("agreement", caption, header, rows, records, in_terminal=True)


def _powered_table(results: AuditResults, ratings: RatingResults) -> ReportTable:
    rows, records = [], list[Record]()
    for metric, powered in ratings["powered"].items():
        display, helper = shown(results, metric), shown(results, powered["metric"]).label
        for system, estimate in powered["systems"].items():
            plain = score_of(results["systems"][system], metric)
            cells = map(display.with_interval, (plain, estimate))
            rows.append([display.heading, system, helper, *cells])
            records.append({"metric": metric, "system": system, "leans_on": powered["metric"]})
            records[-1] |= spread("plain", plain) | spread("powered", estimate)
    caption = (
        "The plain means, and prediction-powered ones (PPI++), which also use a metric's scores of "
        "the rows that no one rated. They hold however poor that metric is, because the rated rows "
        "were drawn at random. The verdicts rest on the plain means."
    )
    header = ["rating", "system", "leans on", "plain", "powered"]
    return ReportTable("powered", caption, header, rows, records, text_columns=3)
