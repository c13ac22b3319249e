"""The output files of OpenAI's, Anthropic's and Gemini's batch APIs, as rows of id and output."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from stylegauge.errors import UserError
from stylegauge.files.tables.names import REQUEST_ID
from stylegauge.progress import log
from stylegauge.text.escaping import printable

_COMPLETE = {"stop", "end_turn", "stop_sequence", "completed"}
# Asking again would not help with these, so they are the system's own failures.
_UNFINISHED = {
    *("length", "max_tokens", "model_context_window_exceeded", "incomplete"),
    *("refusal", "content_filter", "safety", "recitation", "blocklist", "prohibited_content"),
}
# By the key of a request's id: what the rest of such a record begins with.
_ENVELOPES = {REQUEST_ID: ("response", "result", "error"), "key": ("response", "error", "status")}


class _Reply(NamedTuple):
    text: str
    ending: str


def is_batch(records: Sequence[object]) -> bool:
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


def batch_rows(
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
            printable(
                f"{len(failed):,} of the requests in {origin} failed, and give no row. The first "
                f"is on {unit} {numbers[failed[0]]}. Send them again, and add the new lines."
            )
        )
    if unfinished := [row for row in kept for r in replies[row] if r.ending not in _COMPLETE]:
        log.warning(
            printable(
                f"{len(unfinished):,} of the replies in {origin} were cut off or refused, and "
                f"count as empty outputs. The first is on {unit} {numbers[unfinished[0]]}."
            )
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
