"""Declared options as a command's flags and help, for `stylegauge` and the trainers alike."""

import inspect
import io
import sys
import textwrap
from collections.abc import Callable, Iterable, Mapping
from dataclasses import MISSING, Field, fields
from typing import Any

import click
from click.core import ParameterSource

from stylegauge.errors import UserError, exit_on_user_error
from stylegauge.files.text import to_lines
from stylegauge.options import Options, declared, flag, value_type

_Sections = dict[str, list[Field[Any]]]  # by heading
_OTHERS = "Other options"


class Command(click.Command):
    """Calls `action` with a keyword for each flag that is given. Defaults stay with the options."""

    def __init__(
        self, name: str, summary: str, action: Callable[..., object], *options: type[Options]
    ) -> None:
        super().__init__(name, help=summary, short_help=summary)
        self._action = action
        self._options = {each.name: each for kind in options for each in declared(kind)}
        self._arguments = [o for o in self._options.values() if o.metadata.get("is_argument")]
        self._flags = {
            heading: [_option_flag(each) for each in section]
            for heading, section in _sections(options).items()
        }
        for each in fields(options[0]):  # type: ignore[arg-type]
            if "models" in each.metadata:
                self._flags |= _setting_flags(each.metadata["models"]())
        self.params = [*map(_argument, self._arguments)]
        self.params += [each for section in self._flags.values() for each in section]

    def invoke(self, ctx: click.Context) -> None:
        given = {
            name: list(value) if isinstance(value, tuple) else value
            for name, value in ctx.params.items()
            if ctx.get_parameter_source(name) is ParameterSource.COMMANDLINE and value != ()
        }
        for name, option in self._options.items():
            if option.metadata.get("reads_stdin") and given.get(name, "-") == "-":
                given[name] = to_lines(sys.stdin.buffer.read(), "standard input")
            if "opposite" in option.metadata and name in given:
                if len(set(given[name])) > 1:
                    opposite = flag(option.metadata["opposite"])
                    raise UserError(f"Give either {flag(name)} or {opposite}.")
                given[name] = given[name][0]
        try:
            self._action(**given)
        except KeyboardInterrupt:
            raise SystemExit(130) from None  # as a shell expects, where click would give 1

    def help_rows(self, ctx: click.Context) -> dict[str, list[tuple[str, str]]]:
        """Each argument and flag with its help, by heading."""
        rows = {"Arguments": [(a.metadata["metavar"], a.metadata["help"]) for a in self._arguments]}
        for heading, flags in self._flags.items():
            rows[heading] = [row for each in flags if (row := each.get_help_record(ctx))]
        return rows

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, section in self.help_rows(ctx).items():
            if section:
                with formatter.section(textwrap.fill(heading, formatter.width - 1)):
                    formatter.write_dl(section)


def run(command: click.Command, program: str | None = None) -> None:
    """Runs it on the command line's words, and exits. It does the same on Windows as elsewhere."""
    # Redirected output is cp1252 there, which lacks most letters. A file's name may hold bytes
    # that are no text, and that must not cost the user a finished study.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    with exit_on_user_error():
        # A quoted glob is one system's runs, and expanded it would be several systems.
        command.main(prog_name=program, windows_expand_args=False, max_content_width=100)


def _sections(options: tuple[type[Options], ...]) -> _Sections:
    """The usual options, then each class's under its heading, and last those that have none."""
    left = {each.name: each for kind in options for each in declared(kind)}
    usual = [left.pop(name) for name in options[0].usual]
    sections: _Sections = {"Usual options": usual}
    for group in (group for kind in options for group in kind.__mro__):
        own = [left.pop(name) for name in inspect.get_annotations(group) if name in left]
        flags = [each for each in own if not each.metadata.get("is_argument")]
        sections.setdefault(vars(group).get("heading", _OTHERS), []).extend(flags)
    others = sections.pop(_OTHERS)
    return sections | {_OTHERS: others} if usual else {"Options": others} | sections


def _argument(option: Field[Any]) -> click.Argument:
    rules = option.metadata
    return click.Argument(
        [option.name],
        required=option.default is MISSING and not rules.get("reads_stdin"),
        nargs=-1 if rules.get("repeats") else 1,
        metavar=rules["metavar"],
    )


def _option_flag(option: Field[Any]) -> click.Option:
    kind, described = value_type(option), option.metadata["help"]
    if option.default not in (MISSING, None) and (kind is not bool or option.default):
        described += f" [{_values(option)}]"
    return _flag(option, kind, described, can_turn_off=option.default is True)


def _setting_flags(models: Iterable[Any]) -> dict[str, list[click.Option]]:
    """Each setting once, under a heading that names the models that have it."""
    settings: dict[str, dict[str, Field[Any]]] = {}  # by name, and then by model
    for model in models:
        for each in fields(model.Settings):
            settings.setdefault(each.name, {})[model.name] = each
    sections: dict[str, list[click.Option]] = {}
    for by_model in settings.values():
        heading = f"Settings of {', '.join(by_model)}"
        sections.setdefault(heading, []).append(_setting_flag(by_model))
    return sections


def _setting_flag(by_model: Mapping[str, Field[Any]]) -> click.Option:
    """Models may share a setting. Its help is the first's, with the values of any that differ."""
    first = next(iter(by_model.values()))
    kind, described = type(first.default), first.metadata.get("help", "")
    if first.metadata.get("repeats"):
        return _flag(first, str, described)
    described += f" [{_values(first)}]"
    for model, setting in by_model.items():
        if type(setting.default) is not kind:
            raise TypeError(f"{flag(first.name)} has another type in {model}. Rename it there.")
        if _values(setting) != _values(first):
            described += f" For {model} [{_values(setting)}]"
    return _flag(first, kind, described, can_turn_off=True)


def _values(option: Field[Any]) -> str:
    def shown(value: object) -> object:
        return ("on" if value else "off") if isinstance(value, bool) else value

    if "paper" in option.metadata:
        return f"cpu: {shown(option.default)}; paper: {shown(option.metadata['paper'])}"
    return f"default: {'none' if option.default == '' else shown(option.default)}"


def _flag(option: Field[Any], kind: type, help: str, can_turn_off: bool = False) -> click.Option:
    rules, names = option.metadata, flag(option.name)
    if kind is bool:
        if can_turn_off or "opposite" in rules:
            names += f"/{flag(rules.get('opposite', f'no_{option.name}'))}"
        return click.Option([names], is_flag=True, multiple="opposite" in rules, help=help)
    by_type = {int: "N", float: "NUMBER"}.get(kind, "TEXT")
    return click.Option(
        [names],
        type=kind,
        multiple=rules.get("repeats", False),
        required=option.default is MISSING,
        metavar=rules.get("metavar") or "|".join(rules.get("choices", [by_type])),
        help=help,
    )
