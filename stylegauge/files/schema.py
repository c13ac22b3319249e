"""Whether loaded JSON has the keys and types that a TypedDict declares.

pydantic would do this, but on Python 3.11 it refuses the standard library's TypedDict.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints, is_typeddict

_IN_WORDS: dict[object, str] = {
    NoneType: "null",
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "a string",
    list: "a list",
    dict: "an object",
}
_IN_JSON: dict[object, type] = {Mapping: dict, Sequence: list, tuple: list}
_declared_keys = cache(get_type_hints)


def mismatches(value: Any, declared: Any, path: str = "") -> Iterator[str]:
    """A phrase for each key that is missing or wrong. Keys that are not declared may be there."""
    kind, arguments = get_origin(declared) or declared, get_args(declared)
    stored_as = dict if is_typeddict(kind) else _IN_JSON.get(kind, kind)
    allowed = (int, float) if stored_as is float else stored_as
    if kind in (Union, UnionType):
        yield from min((list(mismatches(value, each, path)) for each in arguments), key=bool)
    elif kind is Literal:
        if value not in arguments:
            yield f"{path} is none of {', '.join(map(str, arguments))}"
    elif stored_as in _IN_WORDS and not isinstance(value, allowed):
        yield f"{path} is not {_IN_WORDS[stored_as]}"
    elif is_typeddict(kind):
        for key, of_key in _declared_keys(kind).items():
            if key in value:
                yield from mismatches(value[key], of_key, f"{path}/{key}")
            elif key in kind.__required_keys__:
                yield f"{path}/{key} is missing"
    elif kind in (dict, Mapping, list, Sequence) and arguments:
        for place, item in value.items() if stored_as is dict else enumerate(value):
            yield from mismatches(item, arguments[-1], f"{path}/{place}")
