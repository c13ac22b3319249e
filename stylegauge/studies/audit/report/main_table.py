"""The one table that opens an audit's report, and that goes into a paper."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from stylegauge.errors import check_choice
from stylegauge.render.document import ReportTable
from stylegauge.render.numbers import counted, listed, spread, with_margin
from stylegauge.studies.audit.checks import check_of
from stylegauge.studies.audit.floors import FLOORS, is_yardstick
from stylegauge.studies.audit.report.tables import Record, human_lacks_a_reference, method, sampled
from stylegauge.studies.audit.report.wording import main_metrics, papers_metrics, shown
from stylegauge.studies.audit.results import AuditResults, real_systems, score_of, value_of

_MOST_COLUMNS = 5  # as many as fit the 345 points of LaTeX's article class
SYSTEM, YARDSTICK, FLOOR = range(3)  # the table's parts, from the top
Row = tuple[int, str]  # its part and its label


def default_columns(results: AuditResults, most: int = _MOST_COLUMNS) -> list[str]:
    """The axes and their aspects, other metrics that were asked for, then the paper's."""
    axes, metrics, papers = results["axes"], results["metrics"], papers_metrics(results)
    traits = {name: shown(results, name).traits for name in [*metrics, *axes]}
    aspects = [part for axis in axes for part in traits[axis].comes_with if part in metrics]
    room = max(min(most, _MOST_COLUMNS), len(axes))
    if len({*axes, *aspects}) > room:
        aspects = []  # to show only some would hide the one on which a system fails
    # An aspect comes with its whole and with itself, which tells it from the whole.
    asked = [n for n, m in traits.items() if not (m.is_default or m.made_of or n in m.comes_with)]
    variants = {each.honest_form for each in traits.values()} | {
        *results["verdict"]["copying_wins"]
    }
    deciding = [m for pair in results["floor_comparisons"] for m in pair["decided_by"]]
    usual = [*(name for name in papers if name not in variants), *deciding, *papers]
    kept = [m for m in dict.fromkeys([*axes, *aspects, *asked, *usual]) if m in metrics][:room]
    order = [] if axes[0] in papers else [*axes, *aspects]
    return [m for m in dict.fromkeys([*order, *main_metrics(results), *kept]) if m in kept]


def chosen_columns(names: Sequence[str], available: Collection[str]) -> list[str]:
    """Each of `names` is a metric, or several with commas between them."""
    columns = [
        part.strip()
        for name in names
        for part in ([name] if name in available else name.split(","))
    ]
    for column in columns:
        check_choice("--metric", column, list(available))
    return list(dict.fromkeys(columns))


@dataclass(frozen=True)
class Scoreboard:
    """One audit's part of a table."""

    results: AuditResults
    columns: list[str]
    rows: dict[Row, str]  # the system in each
    bold: dict[str, list[str]]  # by metric
    void: list[str]

    @classmethod
    def of(cls, results: AuditResults, columns: list[str]) -> "Scoreboard":
        """The human rewrite and the floors are left out where they have none of `columns`."""
        rows: dict[Row, str] = {(SYSTEM, name): name for name in real_systems(results)}
        for name, system in results["systems"].items():
            if (floor := system["floor"]) and any(score_of(system, m) for m in columns):
                is_human = is_yardstick(floor)
                rows[(YARDSTICK, "human rewrite") if is_human else (FLOOR, f"{floor} (floor)")] = (
                    name
                )
        bold = {metric: results["verdict"]["leaders"].get(metric, []) for metric in columns}
        rows = dict(sorted(rows.items(), key=lambda item: item[0][0]))
        return cls(results, columns, rows, bold, results["verdict"]["without_verdict"])

    def heading(self, metric: str) -> str:
        display = shown(self.results, metric)
        return display.heading + " ↓" * (not display.higher_is_better)

    def cell(self, name: str, metric: str) -> str:
        display = shown(self.results, metric)
        score = score_of(self.results["systems"][name], metric)
        return with_margin(score, display.scale, display.places)

    def marks(self, name: str, runs_differ: bool) -> str:
        has_one_run = not self.results["systems"][name]["run_variance_known"]
        return "†" * (runs_differ and has_one_run) + "‡" * (name in self.void)

    def record(self, name: str) -> Record:
        system = self.results["systems"][name]
        record: Record = {"system": name, "runs": len(system["runs"])}
        record["floor"] = bool(system["floor"])
        for metric in self.columns:
            record |= spread(metric, score_of(system, metric))
        return record | {"best_on": ", ".join(m for m in self.columns if name in self.bold[m])}


def _runs_known(boards: Sequence[Scoreboard]) -> set[bool]:
    return {
        board.results["systems"][name]["run_variance_known"]
        for board in boards
        for name in real_systems(board.results)
    }


def runs_differ(boards: Sequence[Scoreboard]) -> bool:
    """Only then is a system with one run marked."""
    return len(_runs_known(boards)) > 1


def part_starts(rows: Sequence[Row]) -> list[int]:
    return [place for place in range(1, len(rows)) if rows[place][0] != rows[place - 1][0]]


def caption(named: Mapping[str, Scoreboard], where: str, marks: Sequence[str] = ()) -> str:
    """Two sentences: what the numbers are, and what the type and the marks mean."""
    boards = list(named.values())

    known = _runs_known(boards)
    covers = "runs and texts" if True in known else "the texts, with one run per system"
    covers += " († one run)" * (len(known) > 1)
    first = [f"Scores on {where}, ± the longer side of a 95% interval over {covers}"]
    displays = [(board, m, shown(board.results, m)) for board in boards for m in board.columns]
    if any(human_lacks_a_reference(board.results, board.columns) for board in boards):
        first.append("the human rewrite has one reference fewer")
    rated = [
        rows
        for board in boards
        if any(shown(board.results, metric).traits.is_human for metric in board.columns)
        for rows in board.results["ratings"]["rows"].values()
    ]
    if rated:
        span = f"{min(rated):,} to " * (min(rated) < max(rated)) + counted(max(rated), "text")
        raters = [b.results["ratings"]["raters"] for b in boards if "ratings" in b.results]
        too = ", and those intervals cover the raters too" * (min(raters) > 1)
        scales = dict.fromkeys(
            "{:g} to {:g}".format(*b.results["ratings"]["scale"])
            for b in boards
            if "ratings" in b.results
        )
        first.append(f"people rated {span} per system from {' or '.join(scales)}{too}")
    first += dict.fromkeys(each for b in boards for each in sampled(b.results, b.columns))
    if not all(display.higher_is_better for *_, display in displays):
        first.append("↓ lower is better")
    if any(names for board in boards for names in board.bold.values()):
        unranked = {d.label for b, m, d in displays if m in b.results["verdict"]["copying_wins"]}
        but = f", except on {listed(sorted(unranked))}, which copying wins" if unranked else ""
        second = [
            "Bold marks the best system and those that a paired test cannot tell from it "
            f"(Holm-corrected p ≥ 0.05){but}"
        ]
        leads = {
            f"{display.number(display.traits.least_lead)} points of {display.label}"
            for board, m, display in displays
            if any("too_small" in p["metrics"].get(m, {}) for p in board.results["comparisons"])
        }
        second += [f"a lead of under {lead} counts as none" for lead in sorted(leads)]
        if any(
            not board.bold[m] and display.label not in unranked for board, m, display in displays
        ):
            second.append("a column without bold could not be ranked")
    elif all(board.results["verdict"]["obstacle"] for board in boards):
        second = ["Nothing is bold, as there is no verdict"]
    else:
        second = ["Nothing is bold, as no system can be ranked against another"]
    if any(part == FLOOR for board in boards for part, _ in board.rows):
        second.append("floors are trivial systems, and do not compete")
    if any(board.void for board in boards):
        second.append("‡ has no verdict, as a check of the outputs failed")
    return f"{'; '.join(first)}. {'; '.join([*second, *marks, *_warned(named)])}."


def _warned(named: Mapping[str, Scoreboard]) -> Iterator[str]:
    """The clause of each check that puts a column in doubt, and the audits of which it holds."""
    audits_of: dict[str, dict[str, None]] = {}
    for name, board in named.items():
        for check in (check_of(warning["code"]) for warning in board.results["warnings"]):
            traits = (shown(board.results, metric).traits for metric in board.columns)
            if check.caption and any(map(check.doubts, traits)):
                audits_of.setdefault(check.caption, {})[name] = None
    for clause, names in audits_of.items():
        yield f"on {listed([*names])}, " * (len(names) < len(named)) + clause


def main_table(results: AuditResults, columns: Sequence[str] = ()) -> ReportTable:
    metrics = chosen_columns(columns, results["metrics"]) or default_columns(results)
    board, test = Scoreboard.of(results, metrics), results["test"]
    differ, where = runs_differ([board]), counted(test["rows"], "text")
    names = list(board.rows.values())
    return ReportTable(
        "results",
        caption({"": board}, f"{where} of {test['dataset']['name']}" if test["dataset"] else where),
        ["system", *map(board.heading, metrics)],
        [
            [label + board.marks(name, differ), *(board.cell(name, m) for m in metrics)]
            for (_, label), name in board.rows.items()
        ],
        list(map(board.record, names)),
        bold={
            (names.index(name), column)
            for column, metric in enumerate(metrics, 1)
            for name in board.bold[metric]
        },
        rules=part_starts(list(board.rows)),
        notes=[method(results, metrics, with_arrows=False)],
    )


def at_a_glance(results: AuditResults, table: ReportTable) -> ReportTable:
    """The main table with only the floor that does best in its first column, and few words."""
    systems, names = results["systems"], [str(record["system"]) for record in table.records]
    first = next(key for key in table.records[0] if key in results["metrics"])
    floors = {
        name: shown(results, first).sign * (value_of(systems[name], first) or 0)
        for name in names
        if systems[name]["floor"] and not is_yardstick(systems[name]["floor"])
    }
    best = max(floors, key=floors.__getitem__, default=None)
    places = [place for place, name in enumerate(names) if name == best or name not in floors]
    rows = [table.rows[place] for place in places]
    marks = {"†": "† One run only.", "‡": "‡ No verdict."}
    notes = ["± is the margin of a 95% interval."]
    unranked = any(key in results["verdict"]["copying_wins"] for key in table.records[0])
    but = "; a column that copying would win has none" * unranked
    notes += [f"* marks the best, and those not shown to be worse{but}."] * bool(table.bold)
    notes += [note for mark, note in marks.items() if any(mark in row[0] for row in rows)]
    notes += [
        f"{shown(results, key).label.capitalize()} is the share of outputs that have the style."
        for key in table.records[0]
        if key in papers_metrics(results, "style")[:1]
    ]
    if best is not None:
        description = FLOORS[str(systems[best]["floor"])].description
        notes.append(f"A floor is a trivial system; the best here is {description}.")
    bold = {(places.index(place), column) for place, column in table.bold}
    return replace(table, caption=" ".join(notes), rows=rows, bold=bold, rules=())
