"""A table of names for one kind of thing, such as metrics or corpora."""

from collections.abc import Iterator, Mapping
from pkgutil import resolve_name
from typing import TypeVar

from stylegauge.errors import check_choice

Kind = TypeVar("Kind")


class Kinds(Mapping[str, Kind]):
    """Maps a name to "module:attribute" in `package`, which is imported when it is first asked for.

    Listing the names, as `--help` does, imports nothing.
    """

    def __init__(self, package: str, places: dict[str, str]) -> None:
        self._package, self._places = package, places

    def __getitem__(self, name: str) -> Kind:
        return resolve_name(f"{self._package}.{self._places[name]}")

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and name in self._places

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)

    def choose(self, flag: str, name: str) -> Kind:
        """As indexing, with an error for the user that lists the names."""
        check_choice(flag, name, self)
        return self[name]
