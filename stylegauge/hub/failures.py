"""What to do when the Hub says no: try again, or say why in words that hold no token."""

import json
import re
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from huggingface_hub import HfApi, get_token
from huggingface_hub.errors import OfflineModeIsEnabled

from stylegauge.core.errors import UserError, first_line
from stylegauge.core.progress import log

T = TypeVar("T")
PAUSES = (2.0, 10.0, 30.0)
_LONGEST_PAUSE = 300
# 409 and 412 mean that someone else committed meanwhile.
_PASSING_STATUSES = {408, 409, 412, 425, 429}
_LOG_IN = "Run `hf auth login` with a token that may write, or set HF_TOKEN."


def hub_client() -> HfApi:
    token = get_token()
    if not token:
        raise UserError(f"There is no Hub token. {_LOG_IN} --stage DIR needs none.")
    # Sent as it is, such a token would come back in the HTTP library's error.
    if not re.fullmatch(r"[!-~]+", token):
        raise UserError(f"The Hub token holds a space or an odd character. {_LOG_IN}")
    return HfApi(token=token, library_name="stylegauge")


def check_can_write() -> None:
    """Before hours of training. Only a sure refusal counts: the Hub may be back by then."""
    client, role = hub_client(), None
    try:
        role = client.whoami()["auth"]["accessToken"]["role"]
    except Exception as error:
        if _status(error) == 401:
            raise UserError(f"The Hub does not accept the token. {_LOG_IN}") from None
    if role == "read":
        raise UserError(f"The Hub token is read-only. {_LOG_IN}")


def persistently(attempt: Callable[[], T], repo_id: str, token: str) -> T:
    """`attempt` must be safe to repeat."""
    for pause in (*PAUSES, None):
        try:
            return attempt()
        except UserError:
            raise
        except Exception as error:  # the client wraps its failures in many classes
            failure = error
        reason = _reason(failure).replace(token, "[token]")
        if pause is None or not _may_pass(failure):
            break
        pause = max(pause, min(_asked_pause(failure), _LONGEST_PAUSE))
        log.warning(f"{repo_id}: {reason}. Trying again in {pause:.0f} s.")
        time.sleep(pause)
    cure = {
        401: f"The Hub does not accept the token. {_LOG_IN}",
        403: f"The token is read-only, or may not write to {repo_id.split('/')[0]}. {_LOG_IN}",
    }.get(_status(failure), "No repository is half updated. Repeat the command to go on.")
    raise UserError(f"Cannot publish {repo_id}: {reason}. {cure}") from None


def _chain(error: BaseException | None) -> list[BaseException]:
    return [error, *_chain(error.__cause__)] if error else []


def _response(error: BaseException) -> Any:
    responses = (getattr(link, "response", None) for link in _chain(error))
    return next((response for response in responses if response is not None), None)


def _status(error: BaseException) -> int:
    return getattr(_response(error), "status_code", 0)


def _may_pass(error: Exception) -> bool:
    if status := _status(error):
        return status >= 500 or status in _PASSING_STATUSES
    return not isinstance(error, OfflineModeIsEnabled | FileNotFoundError | PermissionError)


def _asked_pause(error: Exception) -> float:
    with suppress(AttributeError, KeyError, ValueError):
        return float(_response(error).headers["Retry-After"])
    return 0.0


def _reason(error: Exception) -> str:
    if isinstance(error, OfflineModeIsEnabled):
        return "HF_HUB_OFFLINE is set"
    if isinstance(error, json.JSONDecodeError):  # the client parses before it reads the status
        return "the Hub answered with an error page"
    if not (status := _status(error)):
        return f"the connection failed ({first_line(_chain(error)[-1])})"
    said = getattr(error, "server_message", None) or _response(error).reason_phrase
    if str(error).startswith("Invalid metadata"):
        said = str(error)
    return f"the Hub answered {status} ({' '.join(said.split())[:300].rstrip('.')})"
