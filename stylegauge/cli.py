"""The `stylegauge` command: it parses, calls the function of the same name, and prints."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import stylegauge
from stylegauge import flags
from stylegauge.options import Options, switch
from stylegauge.progress import log

if TYPE_CHECKING:
    from stylegauge.studies.returned import StudyResults

Function = Callable[..., Any]


@dataclass
class _JsonOption(Options):
    json: bool = switch("Print results.json in place of the tables.")


def _study(study: Function, json: bool = False, **given: Any) -> None:
    """Prints the report's main points, or the runs that are left, or the JSON."""
    from stylegauge.files.storage import to_json
    from stylegauge.trainers import processes

    results = study(**given)
    if not processes.is_main():
        return
    if json:
        print(to_json(results), end="")
    elif results["kind"] == "progress":
        print("".join(f"{name}\n" for name in results["to_do"]), end="")
        log.info(
            f"{len(results['to_do'])} of {results['runs']} runs are still to do. Without "
            "--shard and --dry-run, the same command does any that are left and writes the report."
        )
    else:
        _show(results, given.get("out"), "verbose" in given)


def _show(results: "StudyResults", out: str | None, is_verbose: bool) -> None:
    from stylegauge.render.terminal import show
    from stylegauge.studies.documents import REPORT

    document = results.document()
    ending = "Add --out DIR for a report, with examples and this table in LaTeX."
    if out is not None and document.main_table:
        latex = Path(out, "tables", f"{document.main_table.name}.tex")
        ending = f"The table in LaTeX: {latex}\nReport: {Path(out, REPORT)}"
    show(document, is_verbose, ending)


def _report(report: Function, **given: Any) -> None:
    _show(report(**given), given.get("out") or given["folder"][0], "verbose" in given)


def _rate(rate: Function, **given: Any) -> None:
    from stylegauge.studies.ratings.summary import summary

    print(summary(rate(**given), Path(given["out"])))


def _build(build: Function, **given: Any) -> None:
    from stylegauge.render.numbers import counted
    from stylegauge.text.escaping import printable

    manifest = build(**given)
    configs, styles = counted(len(manifest["configs"]), "config"), ", ".join(manifest["styles"])
    print(printable(f"Dataset: {given['out']} ({configs} of {styles})"))
    if note := manifest.get("note"):
        print(note)


def _transfer(transfer: Function, **given: Any) -> None:
    for line in transfer(**given):
        print(" ".join(line.split("\n")))  # a cell may hold several lines


def _publish(publish: Function, **given: Any) -> None:
    from stylegauge.hub.upload import describe

    for published in publish(**given):
        print(describe(published))


# Each command's summary, and what calls its function and prints the result.
COMMANDS: dict[str, tuple[str, Function]] = {
    "audit": ("Is a style transfer system better, or is it noise or gaming?", _study),
    "rate": ("Write blind packets of outputs for people to rate.", _rate),
    "retrain": ("Train the transfer architectures several times each, and audit all runs.", _study),
    "overlap": ("Has a classifier learned style, or content?", _study),
    "shortcut": ("Did your classifier learn the topic? By which words, and what helps?", _study),
    "build": ("Build a dataset.", _build),
    "transfer": ("Rewrite each line in another style.", _transfer),
    "report": ("Redraw a study's report, or join several audits into one table.", _report),
    "publish": ("Put a dataset, a model, a study or a metric on the Hub, with its card.", _publish),
}


class _Group(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)  # in the table's order


def _command(name: str, summary: str, action: Function, function: Any) -> click.Command:
    printing = [_JsonOption] if action is _study else []
    return flags.Command(name, summary, partial(action, function), function.options, *printing)


def imported(name: str) -> click.Command:
    summary, action = COMMANDS[name]
    if action is not _build:
        return _command(name, summary, action, getattr(stylegauge, name))
    from stylegauge.builders.command import summaries

    kinds = [
        _command(kind, about, action, getattr(stylegauge, f"build_{kind}"))
        for kind, about in summaries().items()
    ]
    return _Group(name, kinds, help=summary)


def main() -> None:
    # Only the command that is named is imported, so that it starts quickly. The rest are listed.
    named = next((word for word in sys.argv[1:] if not word.startswith("-")), None)
    commands = [
        imported(name) if name == named else click.Command(name, short_help=summary)
        for name, (summary, _) in COMMANDS.items()
    ]
    version = click.version_option(stylegauge.__version__, message="stylegauge %(version)s")
    flags.run(version(_Group(commands=commands, help="Is a text style result real?")), "stylegauge")
