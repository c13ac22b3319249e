"""Messages are written with a command's flags. In Python they name keywords."""

import re
from collections.abc import Collection

_QUOTED = r"""`[^`]*`|“[^”]*”|(?<!\w)'[^']*'(?!\w)|(?<!\w)"[^"]*"(?!\w)"""
_FLAG = r"(?<![\w/.=-])--(?P<name>[a-z][a-z0-9-]*)(?![\w/]|\.\w)"
_VALUE = r"(?: (?!--)(?P<value>[\w/@=:\[\]-]+(?:[.,][\w/@=:-]+)*)(?<!:))?"
_PARTS = re.compile(f"{_QUOTED}|{_FLAG}{_VALUE}")
# After a flag, these go on with the sentence. So does a verb such as "takes".
_PROSE = """a again also alone and are as at both but by can cannot choose column compare describe
    dropped first folder for from given go help if in instead left may must need on only or say so
    such that the then to too were where which with would"""


def in_keywords(message: str, switches: Collection[str] = ()) -> str:
    """`switches` are the keywords that take True. Quoted text and commands stay as they are."""

    def keyword(found: re.Match[str]) -> str:
        if not found["name"]:
            return found[0]
        name, value = found["name"].replace("-", "_"), found["value"] or ""
        rest = f" {value}" * bool(value)
        if name == "public":
            return f"private=False{rest}"
        if name in switches or name.startswith("no_"):
            return f"{name.removeprefix('no_')}={not name.startswith('no_')}{rest}"
        if not value or value in _PROSE.split() or re.fullmatch("[a-z]+s", value):
            return f"`{name}`{rest}"
        is_bare = re.fullmatch(r"[A-Z_]+|-?[\d.]+", value)
        return f"{name}={value}" if is_bare else f'{name}="{value}"'

    return _PARTS.sub(keyword, message)
