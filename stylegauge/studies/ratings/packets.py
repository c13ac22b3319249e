"""The folder that `rate` writes: a page and a workbook per rater, and beside them the key."""

import csv
from collections import defaultdict
from collections.abc import Iterator, Sequence
from importlib.resources import files
from pathlib import Path, PurePosixPath

from stylegauge.errors import UserError
from stylegauge.files.archives import is_clutter
from stylegauge.files.folder import OutputFolder
from stylegauge.files.storage import file_hash
from stylegauge.render.page import page_template
from stylegauge.studies.audit.results import warning
from stylegauge.studies.ratings.instructions import TASK, TEXT_COLUMNS, Briefing
from stylegauge.studies.ratings.results import RateResults
from stylegauge.studies.ratings.sample import PacketItem
from stylegauge.studies.ratings.sheet import write_sheet
from stylegauge.studies.ratings.study import Design
from stylegauge.text.escaping import spreadsheet
from stylegauge.text.tokens import direction

PACKETS, KEY = "packets", "key.csv"
_KEY_COLUMNS = ("item", "system", "run", "row", "check", "raters", *TEXT_COLUMNS[2:])


def write_packets(out: Path, design: Design) -> RateResults:
    """Returns what it recorded: the design's results, with any warning about the files."""
    results = design.results.copy()
    with OutputFolder.open(out, "rate", [KEY]) as folder:
        _check_unrated(folder)
        packets = folder.staging / PACKETS
        packets.mkdir()
        without_sheet = []
        for rater, items in design.packets.items():
            _write_page(packets / f"{rater}.html", rater, items, design.briefing)
            if not write_sheet(packets / f"{rater}.xlsx", rater, items, design.briefing):
                without_sheet.append(rater)
        if without_sheet:
            message = (
                f"There is no spreadsheet for {', '.join(without_sheet)}, because it would hide "
                "the end of a long text. Send the page."
            )
            results["warnings"] = [*results["warnings"], warning("no_spreadsheet", message)]
        with (folder.staging / KEY).open("w", encoding="utf-8-sig", newline="") as file:
            rows = ([spreadsheet(str(cell)) for cell in row] for row in _key(design))
            csv.writer(file).writerows([_KEY_COLUMNS, *rows])
        folder.commit(results)
    return results


def _check_unrated(folder: OutputFolder) -> None:
    """New packets must neither replace ratings nor lie among those of an earlier sample."""
    written = folder.manifest["files"]
    for path in sorted((folder.path / PACKETS).rglob("*")):
        name = PurePosixPath(path.relative_to(folder.path).as_posix())
        if path.is_file() and not is_clutter(name) and written.get(str(name)) != file_hash(path):
            raise UserError(
                f"{path} was filled in or added since the packets were written, so they will not "
                "be replaced. Choose another --out."
            )


def _key(design: Design) -> Iterator[tuple[object, ...]]:
    """A line per output or check, in the order of the test set."""
    packets, numbers, raters = design.packets, design.row_numbers, defaultdict(list)
    for rater, items in packets.items():
        for item in items:
            raters[item.id].append(rater)
    different = {item.id: item for items in packets.values() for item in items}
    for item in sorted(different.values(), key=lambda each: (each.row, each.authors)):
        check, given_to = item.check.name if item.check else "", " ".join(raters[item.id])
        texts = item.target_style, item.source, item.output
        if item.check:
            yield item.id, "", "", numbers[item.row], check, given_to, *texts
        for system, run, row in item.authors:
            yield item.id, system, run, numbers[row], check, given_to, *texts


def _write_page(path: Path, rater: str, items: Sequence[PacketItem], briefing: Briefing) -> None:
    """One web page, which needs no server or network."""
    style = (files(__package__) / "page.css").read_text("utf-8")
    packet = {
        "study": briefing.study,
        "rater": rater,
        "columns": TEXT_COLUMNS,
        "aspects": [question.aspect for question in briefing.questions],
        "items": [
            {"item": i.id, "target_style": i.target_style, "source": i.source, "output": i.output}
            | {"directions": {"source": direction(i.source), "output": direction(i.output)}}
            for i in items
        ],
    }
    page = page_template(__package__, "page.html", "page.js").render(
        packet=packet, task=TASK, questions=briefing.questions, briefing=briefing, style=style
    )
    path.write_bytes(page.encode())
