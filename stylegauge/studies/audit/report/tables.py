"""The tables of an audit. Floors stand in each."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from stylegauge.render.document import ReportTable
from stylegauge.render.numbers import MISSING, listed, number, p_value, spread
from stylegauge.stats.comparison import lead
from stylegauge.studies.audit.floors import is_yardstick
from stylegauge.studies.audit.report.prompts import with_several_prompts
from stylegauge.studies.audit.report.ratings import rated_rows
from stylegauge.studies.audit.report.wording import finding, main_metrics, papers_metrics, shown
from stylegauge.studies.audit.results import (
    AuditResults,
    By,
    RatingResults,
    Scores,
    SystemResults,
    curve_of,
    score_of,
    value_of,
)
from stylegauge.text.faults import FAULTS

if TYPE_CHECKING:
    import pyarrow as pa

Record = dict[str, object]
_LONGEST, _LEAD_IN = 300, 100  # characters of an example


def counted_faults(results: AuditResults) -> dict[str, str]:
    """The heading of each fault that this audit looked for."""
    counted = next(iter(results["systems"].values()))["symptoms"]
    return {key: fault.heading for key, fault in FAULTS.items() if key in counted}


def _headings(results: AuditResults, metrics: list[str]) -> list[str]:
    return [shown(results, metric).heading for metric in metrics]


def _runs(system: SystemResults) -> str:
    if system["floor"]:
        return "yardstick" if is_yardstick(system["floor"]) else "floor"
    return f"{len(system['runs'])}{'†' * (not system['run_variance_known'])}"


def _marks(results: AuditResults) -> dict[tuple[str, str], str]:
    """An arrow per (system, metric) that differs from the baseline's."""
    baseline, marks = results["settings"]["baseline"], {}
    for pair in results["comparisons"] + results["floor_comparisons"]:
        if baseline in (pair["first"], pair["second"]):
            name, sign = (pair["first"], 1) if pair["second"] == baseline else (pair["second"], -1)
            for metric, test in pair["metrics"].items():
                marks[name, metric] = {1: " ↑", -1: " ↓", 0: ""}[sign * lead(test)]
    return marks


def _ratings_method(ratings: RatingResults) -> str:
    raters = ", the raters" * (ratings["raters"] > 1)
    return (
        f"Human scores: mean over {rated_rows(ratings, 'rated text')} per system, with 95% "
        f"intervals that cover those texts{raters} and the rated runs (cluster-robust errors, "
        "Student's t)."
    )


def sampled(results: AuditResults, metrics: list[str]) -> Iterator[str]:
    """A clause for each metric among these that did not read every row."""
    for name, sample in results.get("samples", {}).items():
        if {name, *shown(results, name).traits.comes_with} & set(metrics):
            rows = f"a random {sample['rows']:,} of the texts"
            rows = rows if sample["rows"] < results["test"]["rows"] else "all texts"
            yield (
                f"{shown(results, name).label} and its intervals rest on {rows}, and for the "
                f"floors and any human rewrite on {sample['floor_rows']:,} of those"
            )


def human_lacks_a_reference(results: AuditResults, metrics: list[str]) -> bool:
    """Whether one of these scored the human rewrite, which cannot be its own reference."""
    return any(
        is_yardstick(system["floor"]) and score_of(system, metric)
        for metric in metrics
        if shown(results, metric).needs_references
        for system in results["systems"].values()
    )


def method(results: AuditResults, metrics: list[str], with_arrows: bool = True) -> str:
    """How the scores were computed, with each metric's signature."""
    systems, settings, test = results["systems"].values(), results["settings"], results["test"]
    traits = [shown(results, metric).traits for metric in metrics]
    rated = [metric for metric in traits if metric.is_human]
    parts = []
    if len(rated) < len(metrics) or not rated:
        parts.append(
            f"{'Automatic scores: mean' if rated else 'Mean'} over runs on {test['rows']:,} texts, "
            "with 95% intervals that cover the runs (Student's t) and the texts "
            f"({settings['resamples']:,} bootstrap resamples)."
        )
    parts += [f"The {clause}." for clause in sampled(results, metrics)]
    if several := with_several_prompts(results):
        parts.append(f"For {listed(list(several))}, Student's t is over the prompts' means.")
    if rated:
        parts.append(_ratings_method(results["ratings"]))
    parts += dict.fromkeys(metric.method_note for metric in traits if metric.method_note)
    parts += [f"{m.title} can be gamed by {m.gamed_by}." for m in traits if m.gamed_by]
    if not all(system["run_variance_known"] for system in systems):
        parts.append("† Variance between runs unknown.")
    if settings["baseline"] and with_arrows:
        parts.append(
            f"↑ and ↓: higher or lower than {settings['baseline']} at p < 0.05, paired by "
            "sentence, with Holm's correction over the pairs of systems and over those with "
            "a floor."
        )
        if results["systems"][settings["baseline"]]["floor"]:
            parts.append("Floors are not tested against each other.")
    if human_lacks_a_reference(results, results["metrics"]):
        parts.append(
            "The human rewrite has one reference fewer, and is compared on those that remain."
        )
    if settings["normalise"]:
        parts.append("All texts were given one casing and tokenisation first.")
    if results["judge"] and any("judge" in metric.needs for metric in traits):
        parts.append(f"Judge: {results['judge']['name']}.")
    for metric in metrics:
        source = results["signatures"].get(metric) or settings.get(f"{metric}_model")
        if source:
            parts.append(f"{shown(results, metric).label}: {source}.")
    return " ".join([*parts, (test["dataset"]["note"] or "") if test["dataset"] else ""]).strip()


def scores_table(name: str, results: AuditResults, metrics: list[str]) -> ReportTable:
    marks, rows = _marks(results), []
    records: list[Record] = []
    for system_name, system in results["systems"].items():
        cells = [
            shown(results, m).with_interval(score_of(system, m)) + marks.get((system_name, m), "")
            for m in metrics
        ]
        rows.append([system_name, _runs(system), *cells])
        records.append(
            {"system": system_name, "runs": len(system["runs"]), "floor": bool(system["floor"])}
        )
        for metric in metrics:
            records[-1] |= spread(metric, score_of(system, metric))
    header = ["system", "runs", *_headings(results, metrics)]
    return ReportTable(name, method(results, metrics), header, rows, records, in_terminal=True)


def _parts_table(
    results: AuditResults,
    name: str,
    caption: str,
    column: str,
    parts: dict[str, list[tuple[str, Scores]]],
) -> ReportTable:
    """`parts` are each system's scores on each part of the test set."""
    metrics, rows = main_metrics(results), []
    records: list[Record] = []
    for system, of_system in parts.items():
        for part, scores in of_system:
            rows.append(
                [system, part, *(shown(results, m).with_interval(scores.get(m)) for m in metrics)]
            )
            records.append({"system": system, "direction" if name == "directions" else "by": part})
            for metric in results["metrics"]:
                records[-1] |= spread(metric, scores.get(metric))
    header = ["system", column, *_headings(results, metrics)]
    return ReportTable(name, caption, header, rows, records, 2, in_terminal=name == "by")


def directions_table(results: AuditResults) -> ReportTable:
    parts = {name: list(s["directions"].items()) for name, s in results["systems"].items()}
    caption = "Results per direction, with 95% intervals."
    return _parts_table(results, "directions", caption, "direction", parts)


def by_table(results: AuditResults, by: By) -> ReportTable:
    column, values = by["column"], by["values"]
    parts = {
        name: [*system["by"].items(), ("(mean)", system["mean_over_by"])]
        for name, system in results["systems"].items()
    }
    described = "; ".join(
        f"{name}, {v['rows']:,} and {v['tokenize']}" for name, v in values.items()
    )
    caption = (
        f"Results per {column}, with 95% intervals. In the mean each counts the same; the other "
        f"tables and the verdict pool all rows. Rows and tokeniser: {described}."
    )
    return _parts_table(results, "by", caption, column, parts)


def comparisons_table(results: AuditResults) -> ReportTable:
    rows, records = [], []
    for pair in results["comparisons"] + results["floor_comparisons"]:
        words = finding(results, pair, pair["first"])
        rows.append(
            [pair["first"], pair["second"], words + " †" * (not pair["run_variance_known"])]
        )
        for axis in results["axes"]:
            test = pair["metrics"].get(axis)
            difference, p = (test["difference"], test["p"]) if test else (None, None)
            rows[-1] += [shown(results, axis).with_interval(difference), p_value(p)]
        records += [
            {key: pair.get(key) for key in ("first", "second", "verdict", "better")}
            | {"metric": metric, **spread("difference", test["difference"])}
            | {"p": test["p"], "p_unadjusted": test["p_unadjusted"]}
            for metric, test in pair["metrics"].items()
        ]
    return ReportTable(
        "comparisons",
        "First minus second, paired by sentence. p has Holm's correction over these metrics and "
        "the pairs of systems, and apart from those over the pairs with a floor; the 95% intervals "
        "have none. † Variance between runs unknown. The CSV file has every metric.",
        [
            "first",
            "second",
            "the first has",
            *(h for axis in results["axes"] for h in (shown(results, axis).label, "p")),
        ],
        rows,
        records,
        text_columns=3,
    )


def faults_table(results: AuditResults) -> ReportTable:
    estimated = " The faults of content are estimated from a sample." * ("samples" in results)
    counts = {name: system["symptoms"] for name, system in results["systems"].items()}
    return ReportTable(
        "symptoms",
        f"Outputs with each fault, of {results['test']['rows']:,} (mean over runs).{estimated}",
        ["system", *counted_faults(results).values()],
        [
            [name, *(number(flagged[key]).removesuffix(".0") for key in counted_faults(results))]
            for name, flagged in counts.items()
        ],
        [{"system": name, **flagged} for name, flagged in counts.items()],
        in_terminal=True,
    )


def _excerpt(text: str) -> str:
    return text if len(text) <= _LONGEST else text[: _LONGEST - 1] + "…"


def _with_marks(row: Mapping[str, Any], column: str, fault: str) -> str:
    """With » and « around each place of that fault, from a little before the first of them."""
    spans = [m for m in row.get("marks") or () if (m["column"], m["fault"]) == (column, fault)]
    text: str = row[column]
    for span in reversed(spans):
        start, end = span["start"], span["end"]
        text = f"{text[:start]}»{text[start:end]}«{text[end:]}"
    skipped = spans[0]["start"] - _LEAD_IN if spans and len(text) > _LONGEST else 0
    return f"…{text[skipped:]}" if skipped > 0 else text


def examples_table(results: AuditResults, rows: "pa.Table") -> ReportTable:
    import pyarrow.compute as pc

    records = []
    for name in (name for name, system in results["systems"].items() if not system["floor"]):
        of_system = rows.filter(pc.equal(rows["system"], name))
        for key, fault in counted_faults(results).items():
            records += [
                {"system": name, "fault": fault, "run": row["run"] + 1, "line": row["row"] + 1}
                | {side: _with_marks(row, side, key) for side in ("source", "output")}
                for row in of_system.filter(of_system[key]).slice(0, 1).to_pylist()
            ]
    header = ["system", "fault", "run", "line", "source", "output"]
    cells = [[_excerpt(str(record[column])) for column in header] for record in records]
    caption = "The first example of each fault. rows.parquet flags them all."
    caption += " The words at fault are marked »like this«." * ("marks" in rows.column_names)
    return ReportTable("examples", caption, header, cells, records, len(header))


def attack_table(results: AuditResults) -> ReportTable:
    metrics = papers_metrics(results)
    rows, records = [], []
    for name, system in results["systems"].items():
        if curves := system.get("attack"):
            changes = [
                " → ".join(shown(results, m).number(curve_of(curves, m)[end]) for end in (0, -1))
                for m in metrics
            ]
            rows.append([name, number(curves["replaced"], 100), *changes])
            steps = range(len(curve_of(curves, metrics[0])))
            records += [
                {"system": name, "step": s, **{m: curve_of(curves, m)[s] for m in metrics}}
                for s in steps
            ]
        else:
            rows.append(
                [name, MISSING, *(shown(results, m).number(value_of(system, m)) for m in metrics)]
            )
    return ReportTable(
        "attack",
        "Before and after the duplicate attack, which replaces each output that the attacker's own "
        "classifier rejects with the closest one that it accepts. Floors are not attacked.",
        ["system", "replaced (%)", *_headings(results, metrics)],
        rows,
        records,
        in_terminal=True,
    )
