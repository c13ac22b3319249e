"""The typer application that the command and the trainers start from."""

import io
import sys
from typing import Any

import typer


class _App(typer.Typer):
    """A command that behaves the same on Windows as elsewhere."""

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        # Redirected output is cp1252 there, which lacks most letters. A file's name may hold
        # bytes that are no text, and that must not cost the user a finished study.
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
        # A quoted glob is one system's runs, and expanded it would be several systems.
        return super().__call__(*arguments, windows_expand_args=False, **options)


def new_app(**options: Any) -> typer.Typer:
    # Without rich's markup, help starts faster and users' text in an error stays as it is.
    return _App(
        add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False, **options
    )
