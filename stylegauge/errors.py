"""The error for a mistake that the user can put right."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class UserError(ValueError):
    """Bad input. The message names the cause and the cure."""

    with_flags: str | None = None  # the message for a command, once it has been put in keywords


class ModelUnavailable(UserError):
    """A pretrained model could not be downloaded or loaded."""

    def __init__(self, message: str, model: str = "") -> None:
        super().__init__(message)
        self.model = model


@contextmanager
def exit_on_user_error() -> Iterator[None]:
    """In a command, turn a user's mistake into one message and exit status 2."""
    try:
        yield
    except UserError as error:
        print(f"error: {error.with_flags or error}", file=sys.stderr)
        raise SystemExit(2) from None
    except MemoryError:
        print("error: Out of memory. Give less data, or allow more memory.", file=sys.stderr)
        raise SystemExit(2) from None


@contextmanager
def as_user_error() -> Iterator[None]:
    """Around the core files that stand alone, which can only raise ValueError."""
    try:
        yield
    except UserError:
        raise
    except ValueError as error:
        raise UserError(str(error)) from error


def check_choice(what: str, value: object, choices: Iterable[object]) -> None:
    valid = list(choices)
    if value not in valid:
        raise UserError(f"Unknown {what} {value!r}. Choose from: {', '.join(map(str, valid))}.")


def first_line(error: BaseException) -> str:
    """A library's error, short enough to quote inside one of ours."""
    return (str(error).strip() or type(error).__name__).splitlines()[0].rstrip(".")
