"""An option is declared once, as a field of a dataclass. Its check and its keyword follow here.

`flags.py` makes its flag and its help. A model's settings are such fields too.
"""

import errno
import functools
import inspect
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import MISSING, Field, dataclass, field, fields
from difflib import get_close_matches
from pathlib import Path
from typing import Any, ClassVar, ParamSpec, TypedDict, TypeVar, Unpack, get_args

from stylegauge.arguments import Classify, Names, PathLike, PathOrRows, as_name, listed
from stylegauge.errors import UserError, check_choice
from stylegauge.inference.prompting import Prompting
from stylegauge.keywords import in_keywords
from stylegauge.progress import activity

DATASET_HELP = "A dataset's folder, or its Hub id with an optional @REVISION."
# What a value must be, in words and as pydantic-core's schema.
_TYPES: dict[type, tuple[str, dict[str, object]]] = {
    bool: ("True or False", {"type": "bool"}),
    int: ("a whole number", {"type": "int"}),
    float: ("a finite number", {"type": "float", "allow_inf_nan": False}),
    str: ("text", {"type": "str"}),
}
_BOUNDS = {"least": ("at least", "ge"), "above": ("above", "gt"), "most": ("at most", "le")}
_Arguments = ParamSpec("_Arguments")
_Options = TypeVar("_Options")
_Result = TypeVar("_Result")


class Limits(TypedDict, total=False):
    """The values that an option or a setting may have."""

    least: float
    above: float
    most: float
    choices: tuple[str, ...]


class Rules(Limits, total=False):
    """What an option may declare beside its default and its help."""

    repeats: bool  # its flag may be given several times, and its keyword takes a list
    is_argument: bool  # it is given without a flag
    reads_stdin: bool  # the command reads standard input where it is "-" or left out
    opposite: str  # the flag that turns a switch off, which may not be given beside it


def option(metavar: str, help: str, default: object = None, **rules: Unpack[Rules]) -> Any:
    """A field that is also a keyword and a flag. With `default=...`, it must be given."""
    described = {"metavar": metavar, "help": help, **rules}
    return field(default=MISSING if default is ... else default, metadata=described)


def switch(help: str, default: bool = False) -> Any:
    """An option whose flag takes no value."""
    return option("", help, default)


def model_settings(models: Callable[[], Iterable[Any]]) -> Any:
    """A field named `settings` that takes all other keywords. These models' settings get flags."""
    return field(default_factory=dict, kw_only=True, metadata={"models": models})


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def declared(options: Any) -> list[Field[Any]]:
    """The fields that `option` made."""
    return [each for each in fields(options) if "help" in each.metadata]


def switches(options: Any) -> list[str]:
    return [each.name for each in declared(options) if value_type(each) is bool]


def value_type(option: Field[Any]) -> type:
    """What the words after its flag are read as."""
    allowed = (option.type, *get_args(option.type))
    return next((kind for kind in (bool, int) if kind in allowed), str)


class Options:
    """The base of every options dataclass. Making one checks it, so `replace` does too."""

    heading: ClassVar[str]  # in the help, above the options that this very class declares
    usual: ClassVar[tuple[str, ...]] = ()  # the options that a command's help gives first

    def __post_init__(self) -> None:
        for each in declared(self):
            if (value := getattr(self, each.name)) is not each.default:
                setattr(self, each.name, _checked_option(each, value))
        self.settle()

    def settle(self) -> None:
        """Checks the options against one another, and works out what follows from them."""


def takes(
    options: Callable[_Arguments, _Options],
) -> Callable[[Callable[[_Options], _Result]], Callable[_Arguments, _Result]]:
    """Gives a function of one options dataclass that dataclass's fields as its arguments."""
    names = {each.name for each in declared(options)}
    written = inspect.signature(options).parameters
    parameters = [each for each in written.values() if each.name in names]
    if "settings" in written:
        parameters.append(inspect.Parameter("settings", inspect.Parameter.VAR_KEYWORD))

    def decorate(function: Callable[[_Options], _Result]) -> Callable[_Arguments, _Result]:
        signature = inspect.signature(function).replace(parameters=parameters)

        @functools.wraps(function)
        def call(*positional: Any, **keywords: Any) -> _Result:
            if "settings" not in written and (unknown := sorted(keywords.keys() - names)):
                close = "".join(
                    f" Did you mean {n}?" for n in get_close_matches(unknown[0], names, 1)
                )
                raise TypeError(f"{function.__name__}() has no keyword {unknown[0]!r}.{close}")
            given = signature.bind(*positional, **keywords).arguments
            with activity(function.__name__.replace("_", " ")):  # a slow call is never silent
                try:
                    return function(options(**given))  # type: ignore[call-arg]
                except UserError as error:
                    error.with_flags = error.with_flags or str(error)
                    error.args = (in_keywords(error.with_flags, switches(options)),)
                    raise

        vars(call).update(__signature__=signature, options=options)
        return call

    return decorate


def checked_value(name: str, value: Any, kind: type, limits: Mapping[str, Any]) -> Any:
    """A plain bool, int, float or str within its limits. numpy's cannot be written to JSON."""
    value = value.item() if getattr(value, "ndim", None) == 0 else value
    value = os.fspath(value) if isinstance(value, os.PathLike) else value
    wanted, schema = _TYPES[kind]
    plain = _validated(name, value, wanted, {**schema, "strict": True})
    for limit, (words, bound) in _BOUNDS.items():
        if limit in limits:
            within = {"type": "float", bound: limits[limit]}
            _validated(name, plain, f"{words} {limits[limit]}", within)
    if "choices" in limits:
        check_choice(flag(name), plain, limits["choices"])
    return plain


def _validated(name: str, value: Any, wanted: str, schema: Any) -> Any:
    # pydantic's models take eight times as long to start as these validators (220 ms, 27 ms).
    from pydantic_core import SchemaValidator, ValidationError

    try:
        return SchemaValidator(schema).validate_python(value)
    except ValidationError:
        raise UserError(f"{flag(name)} must be {wanted}, not {value!r:.60}.") from None


def _checked_option(option: Field[Any], value: Any) -> Any:
    """Holds a value to the option's annotation, so that a wrong type gets one clear error."""
    name, rules = option.name, option.metadata
    if value is None and type(None) in get_args(option.type):
        return None
    if value_type(option) is int:
        if rules.get("repeats"):
            return [checked_value(name, each, int, rules) for each in listed(value)]
        return checked_value(name, value, int, rules)
    if read := _READERS.get(option.type):
        value = read(name, value)
    return checked_value(name, value, str, rules) if "choices" in rules else value


def checked_path(name: str, value: Any) -> Any:
    if not isinstance(value, str | os.PathLike):
        raise UserError(f"{name} takes a path or a name, not a {type(value).__name__}.")
    try:
        Path(value).expanduser().stat()
    except (OSError, ValueError, RuntimeError) as error:  # a NUL, half a character, a bad ~user
        if getattr(error, "errno", errno.ENAMETOOLONG) == errno.ENAMETOOLONG:
            raise UserError(f"{name} is no valid path: {str(value)[:60]!r}. Check it.") from None
    return value


def _path_or_rows(name: str, value: Any) -> Any:
    return checked_path(name, value) if isinstance(value, str | os.PathLike) else value


def _path_or_function(name: str, value: Any) -> Any:
    if isinstance(value, Iterable) and not (isinstance(value, str) or callable(value)):
        raise UserError(f"{name} takes a model's folder or Hub id, or a function of texts.")
    return _path_or_rows(name, value)


def _names(name: str, values: Any) -> list[str]:
    if isinstance(values, Mapping):
        raise UserError(f"{name} takes a name or a list of names, not a dict.")
    # A style may name a file, whose name must stay as the system has it.
    return [each if isinstance(each, str) else as_name(name, each) for each in listed(values)]


def _on_or_off(name: str, value: Any) -> bool:
    if value is not None and (len(listed(value)) != 1 or value not in (True, False)):
        raise UserError(f"{name} takes True or False, not {value!r:.60}.")
    return bool(value)


# What Python callers may pass for each annotation. The study that reads any other checks it.
_READERS: dict[Any, Callable[[str, Any], Any]] = {
    str: as_name,
    str | None: as_name,
    bool: _on_or_off,
    bool | None: _on_or_off,
    Names: _names,
    PathLike: checked_path,
    PathLike | None: checked_path,
    PathOrRows: _path_or_rows,
    PathLike | Classify | None: _path_or_function,
}


# The options that commands of several packages share.


@dataclass
class OutOption(Options):
    out: PathLike = option("DIR", "The folder to write.", ...)


@dataclass(kw_only=True)
class TrustOption(Options):
    trust_remote_code: bool = switch("Let a model run the code that it comes with.")


@dataclass(kw_only=True)
class VerboseOption(Options):
    verbose: bool = switch("Print every finding and table, and not just one screen.")


@dataclass(kw_only=True)
class PrivateOption(Options):
    private: bool | None = option(
        "",
        "Who may see the repository. [default: private where its text has restrictions]",
        opposite="public",
    )


@dataclass(kw_only=True)
class ServerOptions(Options):
    heading = "A language model on a server"

    base_url: str | None = option("URL", "Prompt this OpenAI-compatible server.")
    api_key_env: str | None = option(
        "NAME",
        "The environment variable with the server's key. [default: OPENAI_API_KEY, for OpenAI and "
        "this machine only]",
    )
    concurrency: int = option("N", "Requests to it at a time.", Prompting.concurrency, least=1)
    timeout: int = option("SECONDS", "How long to wait for each reply.", Prompting.timeout, least=1)

    @property
    def prompting(self) -> Prompting:
        return Prompting(self.base_url, self.concurrency, self.timeout, None, self.api_key_env)
