"""Which versions of which models a result was computed with."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import chain, count

Revisions = dict[str, str | None]
_RECORDS: ContextVar[tuple[Revisions, ...]] = ContextVar("records", default=())
_SHOWN_DIGITS = 12


@contextmanager
def recorded_models() -> Iterator[Revisions]:
    """Each model that is opened inside, by name, with its Hub commit or its folder's hash.

    That is None where it cannot be told. A second model of one name is "NAME (2)".
    """
    record: Revisions = {}
    token = _RECORDS.set((*_RECORDS.get(), record))
    try:
        yield record
    finally:
        _RECORDS.reset(token)


def record_model(name: str, revision: str | None) -> None:
    for record in _RECORDS.get():
        for key in chain([name], (f"{name} ({number})" for number in count(2))):
            if record.setdefault(key, revision) == revision:
                break


def revisions_signature(by_role: Mapping[str, str | None]) -> list[str]:
    """The part of a metric's signature that tells models of one name apart, if it has any."""
    known = [f"{role}@{each[:_SHOWN_DIGITS]}" for role, each in by_role.items() if each]
    return [f"revisions:{','.join(known)}"] if known else []
