"""What to do when the Hub says no: try again, or say why in words that hold no token."""

import json
import math
import re
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import tenacity
from huggingface_hub import HfApi
from huggingface_hub.errors import OfflineModeIsEnabled
from huggingface_hub.utils import parse_ratelimit_headers

from stylegauge.errors import UserError
from stylegauge.hub.access import NOT_ACCEPTED, token_fault
from stylegauge.progress import log

T = TypeVar("T")
PAUSES = (2.0, 10.0, 30.0)
_LONGEST_PAUSE = 310  # the Hub counts requests in windows of five minutes
# 409 and 412 mean that someone else committed meanwhile.
_PASSING_STATUSES = {408, 409, 412, 425, 429}
# Xet's errors carry no response: their status is in their words.
_STATUS_IN_WORDS = re.compile(r"HTTP status \w+ error \((\d{3}) ([^)]*)\)")
_NO_ROOM = re.compile(r"storage (limit|quota|space)|quota|payment required", re.IGNORECASE)
MEND_CARD = "Mend the YAML at the top of its README.md, and repeat the command."


def persistently(attempt: Callable[[], T], client: HfApi, repo_id: str, repo_type: str) -> T:
    """`attempt` must be safe to repeat."""

    def reason(error: BaseException) -> str:
        return _reason(error).replace(str(client.token), "[token]")

    def failure(state: tenacity.RetryCallState) -> BaseException:
        return cast(BaseException, state.outcome and state.outcome.exception())

    usual_pause = tenacity.wait_chain(*map(tenacity.wait_fixed, PAUSES))
    retrying = tenacity.Retrying(
        retry=tenacity.retry_if_exception(_may_pass),
        stop=tenacity.stop_after_attempt(len(PAUSES) + 1),
        wait=lambda state: max(usual_pause(state), _asked_pause(failure(state))),
        before_sleep=lambda state: log.warning(
            f"{repo_id}: {reason(failure(state))}. Trying again in {state.upcoming_sleep:.0f} s."
        ),
        sleep=time.sleep,
        reraise=True,
    )
    try:
        return retrying(attempt)
    except UserError:
        raise
    except Exception as error:  # the client wraps its failures in many classes
        last = error
    # Raised out here, so that it does not carry an error that may hold the token.
    cure = _cure(last, client, repo_id, repo_type)
    raise UserError(f"Cannot publish {repo_id}: {reason(last)}. {cure}") from None


def _cure(error: BaseException, client: HfApi, repo_id: str, repo_type: str) -> str:
    status, wait = _status(error), _asked_pause(error)
    if status in (401, 403) and (fault := token_fault(client, repo_id, repo_type)):
        return fault
    if status != 429 and _NO_ROOM.search(_reason(error)):
        return "Free some storage on the Hub, or publish under another namespace."
    if status == 401 and _response(error) is not None:  # Xet's own token merely expires
        return NOT_ACCEPTED
    if status == 403:
        return f"Check the rights and the storage of {repo_id.split('/')[0]} on the Hub."
    if str(error).startswith("Invalid metadata"):
        return MEND_CARD
    when = f"in {math.ceil(wait / 60)} min " if wait else ""
    return f"No repository is half updated. Repeat the command {when}to go on."


def _chain(error: BaseException | None) -> list[BaseException]:
    return [error, *_chain(error.__cause__)] if error else []


def _response(error: BaseException) -> Any:
    responses = (getattr(link, "response", None) for link in _chain(error))
    return next((response for response in responses if response is not None), None)


def _status(error: BaseException) -> int:
    in_words = _STATUS_IN_WORDS.search(str(_chain(error)[-1]))
    return getattr(_response(error), "status_code", int(in_words[1]) if in_words else 0)


def _may_pass(error: BaseException) -> bool:
    if isinstance(error, UserError) or not isinstance(error, Exception):
        return False
    if _asked_pause(error) > _LONGEST_PAUSE:
        return False
    if status := _status(error):
        return status >= 500 or status in _PASSING_STATUSES
    return not isinstance(error, OfflineModeIsEnabled | FileNotFoundError | PermissionError)


def _asked_pause(error: BaseException) -> float:
    headers = getattr(_response(error), "headers", {})
    # Every answer has this header, so it counts only where no request is left.
    if (limit := parse_ratelimit_headers(headers)) and limit.remaining == 0:
        return limit.reset_in_seconds + 1  # it is rounded
    with suppress(KeyError, ValueError):
        return max(int(headers["Retry-After"]), 0)
    return 0.0


def _reason(error: BaseException) -> str:
    if isinstance(error, OfflineModeIsEnabled):
        return "HF_HUB_OFFLINE is set"
    if isinstance(error, json.JSONDecodeError):  # the client parses before it reads the status
        return "the Hub answered with an error page"
    cause = _chain(error)[-1]
    if not (status := _status(error)):
        # An address of the storage may be signed.
        words = re.sub(r"(https?://[^\s?]+)\?\S+", r"\1", " ".join(str(cause).split()))
        is_lost = isinstance(cause, ConnectionError | TimeoutError) or any(
            type(link).__module__.startswith("httpx") for link in _chain(error)
        )
        what = "connection" if is_lost else "upload"
        return f"the {what} failed ({words[:300] or type(cause).__name__})"
    if _response(error) is None and (in_words := _STATUS_IN_WORDS.search(str(cause))):
        return f"the Hub's storage answered {status} ({in_words[2]})"
    messages = (getattr(link, "server_message", None) for link in _chain(error))
    said = next(filter(None, messages), _response(error).reason_phrase)
    if str(error).startswith("Invalid metadata"):
        said = str(error)
    return f"the Hub answered {status} ({' '.join(said.split())[:300].rstrip('.')})"
