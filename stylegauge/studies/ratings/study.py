"""The design of a rating study: a sample, and a packet for each rater."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from stylegauge.errors import UserError
from stylegauge.files.storage import fingerprint
from stylegauge.metrics.protocol import Runs
from stylegauge.progress import log
from stylegauge.studies.audit.floors import FLOORS
from stylegauge.studies.audit.results import AuditWarning, warning
from stylegauge.studies.audit.task import Task
from stylegauge.studies.ratings.assignment import assign, in_order
from stylegauge.studies.ratings.checks import CHECKS, CheckMaker
from stylegauge.studies.ratings.command import RateOptions
from stylegauge.studies.ratings.instructions import Briefing, questions_for, style_examples
from stylegauge.studies.ratings.power import detectable
from stylegauge.studies.ratings.results import RateResults
from stylegauge.studies.ratings.sample import PacketItem, Pool, shuffled_rows
from stylegauge.studies.ratings.screening import screen
from stylegauge.studies.ratings.typography import Typography, one_typography

_SHARED = 0.2


@dataclass(frozen=True)
class Design:
    """Each rater's items in order, and what all raters are told."""

    packets: dict[str, list[PacketItem]]
    briefing: Briefing
    results: RateResults
    row_numbers: Sequence[int]  # in the whole test set, where --common-rows left some out


def design(task: Task, outputs: Mapping[str, Runs], notes: str, options: RateOptions) -> Design:
    if (targets := task.targets) is None:
        raise UserError(
            "Raters must know the target style. Give --to STYLE or --to-file FILE, "
            "or describe it with --style-guide or --style-examples."
        )
    random = np.random.default_rng(options.seed)
    all_rows = shuffled_rows(task, random)
    rows = _sample(all_rows, options)
    runs_of = _with_human(task, outputs) if options.human else outputs
    warnings = screen(task, runs_of, outputs, options.ignore_checks)
    if options.human and task.has_references and len(runs_of) == len(outputs):
        message = "The human rewrite is not rated, because some sources have no reference."
        warnings.append(warning("some_references_missing", message))
    shown = Typography() if options.keep_typography else one_typography(task, runs_of)
    pool = Pool(task, targets, runs_of, shown)
    sources = list(map(pool.items_of, rows))
    shared = math.ceil(_SHARED * len(rows)) if options.shared is None else options.shared
    shared = min(shared, len(rows)) if options.raters > 1 else 0
    maker, packets = CheckMaker(pool, all_rows), {}
    for number, items in enumerate(assign(sources, options.raters, shared, random), 1):
        packets[f"rater-{number}"] = in_order(items, maker.checks_for(items, random), random)
    found = style_examples(task, targets, rows, random) if options.examples else {}
    found |= {targets[0]: task.brief.shown_examples} if task.brief.examples else {}
    notes, own = "\n\n".join(filter(None, [notes, task.brief.guide])), task.brief.questions
    examples = {style: list(map(shown, texts)) for style, texts in found.items()}
    seen = [[(i.id, i.source, i.output) for i in items] for items in packets.values()]
    results: RateResults = {
        "study": fingerprint([seen, examples, notes, *own.items()])[:8],
        "test": task.describe(),
        "seed": options.seed,
        "systems": {name: len(runs) for name, runs in runs_of.items()},
        "sample": len(rows),
        "shared": shared,
        "outputs": sum(map(len, sources)),
        "raters": {
            rater: {"items": len(items), "checks": sum(item.check in CHECKS for item in items)}
            for rater, items in packets.items()
        },
        "detectable": detectable(len(rows), options.raters, list(map(len, outputs.values()))),
        "levelled": list(shown.levelled),
        "warnings": [*warnings, *_missing_checks(packets), *_exposed_checks(packets)],
    }
    briefing = Briefing(results["study"], notes, examples, questions_for(own))
    return Design(packets, briefing, results, task.kept_rows or range(len(task.sources)))


def _sample(all_rows: list[int], options: RateOptions) -> list[int]:
    rows = all_rows[: options.sample]
    if len(rows) < 2:
        raise UserError("The test set has only one source. Give at least two.")
    if len(rows) < options.raters:
        raise UserError(
            f"{len(rows)} sources cannot be divided among {options.raters} raters. "
            "Give fewer --raters, or more sources."
        )
    if len(rows) < options.sample:
        log.info(f"The test set has only {len(rows)} different sources, so all are rated.")
    return rows


def _with_human(task: Task, outputs: Mapping[str, Runs]) -> Mapping[str, Runs]:
    """Under the name that it has in an audit."""
    if (rewrites := FLOORS["human"].read(task)) is None:
        return outputs
    name = "human"
    while name in outputs:
        name += " (floor)"
    return {**outputs, name: [rewrites]}


def _missing_checks(packets: Mapping[str, list[PacketItem]]) -> Iterator[AuditWarning]:
    for check in CHECKS:
        lacking = [r for r, items in packets.items() if all(i.check is not check for i in items)]
        if lacking:
            yield warning(
                "missing_checks",
                f"No source suited the attention check in which {check.description}, so it is "
                f"missing for {', '.join(lacking)}.",
            )


def _exposed_checks(packets: Mapping[str, list[PacketItem]]) -> Iterator[AuditWarning]:
    exposed = [
        rater
        for rater, items in packets.items()
        if {item.row for item in items if item.check} & {i.row for i in items if not i.check}
    ]
    if exposed:
        yield warning(
            "exposed_checks",
            f"Too few sources are left for the attention checks of {', '.join(exposed)}, so a "
            "source that has one is shown once more. Give a smaller --sample, or more --raters.",
        )
