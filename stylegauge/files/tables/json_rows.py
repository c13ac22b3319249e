"""JSON and JSON Lines, in the shapes that scripts, pandas and batch APIs write.

Not by `pandas.read_json`, which by default reads the id "007" as 7, and must be told the shape.
"""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from stylegauge.errors import UserError
from stylegauge.files import limits
from stylegauge.files.tables.names import REQUEST_ID
from stylegauge.files.tables.table import Cell, Table, to_cell
from stylegauge.files.text import check_line_length, split_lines, without_surrogates
from stylegauge.progress import log
from stylegauge.text.escaping import printable

LOOKS_LIKE_JSON = re.compile(r'\s*(\{\s*["}]|\[\s*[\[{"\]])')
_SPACE = re.compile(r"\s*")
# How a batch API's reply may end.
_COMPLETE = {"stop", "end_turn", "stop_sequence", "completed"}
# Asking again would not help with these, so they are the system's own failures.
_UNFINISHED = {
    *("length", "max_tokens", "model_context_window_exceeded", "incomplete"),
    *("refusal", "content_filter", "safety", "recitation", "blocklist", "prohibited_content"),
}
# By the key of a request's id: what the rest of such a record begins with.
_ENVELOPES = {REQUEST_ID: ("response", "result", "error"), "key": ("response", "error", "status")}


def read_json_rows(text: str, origin: str) -> Table:
    lines, values = zip(*_values(text, origin), strict=True)
    if len(values) > 1:  # a whole JSON document may well be one long line
        check_line_length(split_lines(text), origin)
        return records_table(values, origin, lines, "line")
    records = _records(values[0])
    return records_table(records, origin, range(1, len(records) + 1), "row")


def _values(text: str, origin: str) -> Iterator[tuple[int, Any]]:
    # Integers stay text, as Python refuses to convert very long ones.
    decoder = json.JSONDecoder(parse_int=str, strict=False)
    line, counted, end = 1, 0, 0
    while (start := _SPACE.match(text, end).end()) < len(text):  # type: ignore[union-attr]
        line, counted = line + text.count("\n", counted, start), start
        try:
            value, end = decoder.raw_decode(text, start)
        except RecursionError:
            raise _too_deep(f"{origin}, line {line}") from None
        except json.JSONDecodeError as error:
            raise UserError(
                f"{origin}, line {error.lineno}: the JSON is cut or damaged ({error.msg}). "
                "Mend the line, or save the file again."
            ) from None
        yield line, value


def _too_deep(where: str) -> UserError:
    return UserError(f"{where} is nested over {limits.MAX_NESTING} levels deep. Give flat rows.")


def _records(value: Any) -> Sequence[Any]:
    if not isinstance(value, dict):
        return value
    if _is_batch([value]):
        return [value]
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
        names = list(map(str, value["columns"]))
        return [
            dict(zip(names, r, strict=False)) if isinstance(r, list) else r for r in value["data"]
        ]
    of_rows = {
        k: v for k, v in value.items() if isinstance(v, list) and v and isinstance(v[0], dict)
    }
    if len(of_rows) == 1:  # {"version": …, "data": [rows]}
        return of_rows.popitem()[1]
    if of_rows:  # {"train": [rows], "test": [rows]}
        return [
            {"split": k, **r} if isinstance(r, dict) else r for k, rs in of_rows.items() for r in rs
        ]
    parts = list(value.values())
    if parts and all(isinstance(part, list) and len(part) == len(parts[0]) for part in parts):
        return [dict(zip(value, row, strict=True)) for row in zip(*parts, strict=True)]
    if parts and all(isinstance(part, dict) for part in parts):
        if all(map(str.isdecimal, parts[0])):  # pandas' default: {column: {row: value}}
            return [{name: part.get(row) for name, part in value.items()} for row in parts[0]]
        return [{"id": key, **part} for key, part in value.items()]
    return [value]


def records_table(
    records: Sequence[object], origin: str, numbers: Sequence[int], unit: str
) -> Table:
    """An object within a row gives columns such as `translation.en`."""
    if _is_batch(records):
        records, numbers = _batch_rows(records, origin, numbers, unit)

    def fields() -> Iterator[tuple[int, str, object, str]]:
        for row, record in enumerate(records):
            where = f"{origin}, {unit} {numbers[row]}"
            if isinstance(record, str):
                record = {"text": record}
            if not isinstance(record, Mapping):
                raise UserError(f'{where} is not an object. Give rows such as {{"text": "…"}}.')
            for name, value in _flattened(record, "", where):
                yield row, name, value, where

    # Counted first, so that a refusal takes no memory.
    names = dict.fromkeys(name for _, name, _, _ in fields())
    if len(names) * len(records) > limits.MAX_CELLS:
        raise UserError(
            f"{origin} has more than {limits.MAX_CELLS:,} cells: {len(names):,} keys in "
            f"{len(records):,} rows. Give every row the same keys."
        )
    columns: dict[str, list[Cell]] = {name: [None] * len(records) for name in names}
    for row, name, value, where in fields():
        columns[name][row] = _cell(value, where)
    return Table(origin, columns, numbers, unit)


def _flattened(
    record: Mapping[object, object], prefix: str, where: str, depth: int = 0
) -> Iterator[tuple[str, object]]:
    if depth > limits.MAX_NESTING:
        raise _too_deep(where)
    for key, value in record.items():
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{prefix}{key}.", where, depth + 1)
        else:
            yield without_surrogates(f"{prefix}{key}"), value


def _cell(value: object, where: str) -> Cell:
    level = [value]
    for _ in range(limits.MAX_NESTING):
        if not (level := [item for part in level if isinstance(part, list) for item in part]):
            break
    else:
        raise _too_deep(where)
    cell = to_cell(value)
    if isinstance(cell, list):
        return [_text(text, where) for text in cell]
    return None if cell is None else _text(cell, where)


def _text(text: str, where: str) -> str:
    if len(text) > limits.MAX_LINE:
        raise UserError(
            f"{where} has a text of over {limits.MAX_LINE:,} characters. "
            "Check that it is the right file, or split the text."
        )
    return without_surrogates(text)


class _Reply(NamedTuple):
    text: str
    ending: str


def _is_batch(records: Sequence[object]) -> bool:
    """Whether they are the output of OpenAI's, Anthropic's or Gemini's batch API."""
    return bool(records) and all(map(_id_key, records)) and any(map(_is_of_an_api, records))


def _id_key(record: object) -> str | None:
    if isinstance(record, Mapping):
        for key, parts in _ENVELOPES.items():
            if key in record and any(isinstance(record.get(part), Mapping) for part in parts):
                return key
    return None


def _is_of_an_api(record: object) -> bool:
    marks = ("response.status_code", "response.body", "result.type", "response.candidates")
    return any(_at(record, path) for path in (*marks, "error.code"))


def _batch_rows(
    records: Sequence[Any], origin: str, numbers: Sequence[int], unit: str
) -> tuple[list[dict[str, object]], list[int]]:
    """The requests that were answered, and their numbers. An unfinished reply is an empty text."""
    replies = list(map(_replies, records))
    ids = [record[_id_key(record)] for record in records]
    kept = [
        row
        for row, each in enumerate(replies)
        if each and all(reply.ending in _COMPLETE | _UNFINISHED for reply in each)
    ]
    if not kept:
        raise UserError(
            f"No request in {origin} was answered. Send them again, or leave the file out."
        )
    answered = {str(ids[row]) for row in kept}
    if failed := [row for row, name in enumerate(ids) if str(name) not in answered]:
        log.warning(
            f"{len(failed):,} of the requests in {printable(origin)} failed, and give no row. The "
            f"first is on {unit} {numbers[failed[0]]}. Send them again, and add the new lines."
        )
    if unfinished := [row for row in kept for r in replies[row] if r.ending not in _COMPLETE]:
        log.warning(
            f"{len(unfinished):,} of the replies in {printable(origin)} were cut off or refused, "
            f"and count as empty outputs. The first is on {unit} {numbers[unfinished[0]]}."
        )
    has_samples = any(len(replies[row]) > 1 for row in kept)
    rows: list[dict[str, object]] = []
    for row in kept:
        texts = [reply.text if reply.ending in _COMPLETE else "" for reply in replies[row]]
        names = dict.fromkeys([REQUEST_ID, str(_id_key(records[row]))], ids[row])
        rows.append({**names, "output": texts if has_samples else texts[0]})
    return rows, [numbers[row] for row in kept]


def _replies(record: object) -> list[_Reply]:
    """One per sample, and none for a request that failed."""
    if _at(record, "error") or str(_at(record, "response.status_code") or 200) != "200":
        return []
    if message := _at(record, "result.message"):  # Anthropic
        return [_reply(_at(message, "content"), _at(message, "stop_reason"))]
    if candidates := _items(record, "response.candidates"):  # Gemini
        return [_reply(_at(c, "content.parts"), _at(c, "finishReason")) for c in candidates]
    if _at(record, "response.promptFeedback.blockReason"):
        return [_Reply("", "refusal")]
    if items := _items(record, "response.body.output"):  # OpenAI's Responses
        messages = [item for item in items if _at(item, "type") == "message"]
        parts = [part for item in messages for part in _items(item, "content")]
        is_refused = any(_at(part, "refusal") for part in parts)
        return [_reply(parts, "refusal" if is_refused else _at(record, "response.body.status"))]
    return [
        _reply(
            _at(choice, "message.content") or _at(choice, "text"),
            "refusal" if _at(choice, "message.refusal") else _at(choice, "finish_reason"),
        )
        for choice in _items(record, "response.body.choices")
    ]


def _reply(content: object, ending: object) -> _Reply:
    """`content` is a text, or a list of parts, of which a model's thoughts are left out."""
    parts = content if isinstance(content, list) else [{"text": content}]
    texts = (_at(part, "text") for part in parts if not _at(part, "thought"))
    return _Reply("".join(text for text in texts if isinstance(text, str)), str(ending).lower())


def _at(value: object, path: str) -> object:
    for key in path.split("."):
        value = value.get(key) if isinstance(value, Mapping) else None
    return value


def _items(value: object, path: str) -> list[object]:
    return items if isinstance(items := _at(value, path), list) else []
