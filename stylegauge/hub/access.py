"""The Hub token, what it may do, and what to do when the Hub says no.

A failure is tried again, or explained in words that hold no token.
"""

import json
import math
import re
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import tenacity
from huggingface_hub import HfApi, get_token
from huggingface_hub.errors import HfHubHTTPError, OfflineModeIsEnabled
from huggingface_hub.utils import parse_ratelimit_headers

from stylegauge.errors import UserError
from stylegauge.progress import log

_LOG_IN = "Run `hf auth login` with a token that may write, or set HF_TOKEN."
_NOT_ACCEPTED = f"The Hub does not accept the token. {_LOG_IN}"
T = TypeVar("T")
PAUSES = (2.0, 10.0, 30.0)
_LONGEST_PAUSE = 310  # the Hub counts requests in windows of five minutes
# 409 and 412 mean that someone else committed meanwhile.
_PASSING_STATUSES = {408, 409, 412, 425, 429}
# Xet's errors carry no response: their status is in their words.
_STATUS_IN_WORDS = re.compile(r"HTTP status \w+ error \((\d{3}) ([^)]*)\)")
_NO_ROOM = re.compile(r"storage (limit|quota|space)|quota|payment required", re.IGNORECASE)
MEND_CARD = "Mend the YAML at the top of its README.md, and repeat the command."


def hub_client() -> HfApi:
    token = get_token()
    if not token:
        raise UserError(f"There is no Hub token. {_LOG_IN} --stage DIR needs none.")
    # Sent as it is, such a token would come back in the HTTP library's error.
    if not re.fullmatch(r"[!-~]+", token):
        raise UserError(f"The Hub token holds a space or an odd character. {_LOG_IN}")
    return HfApi(token=token, library_name="stylegauge")


def check_can_write(repo_id: str) -> None:
    """Before hours of training a model."""
    if fault := _token_fault(hub_client(), repo_id, "model"):
        raise UserError(fault)


def _token_fault(client: HfApi, repo_id: str, repo_type: str) -> str | None:
    """Why the token cannot write there, with the cure. Only a sure refusal counts."""
    try:
        account = client.whoami()
        token = account["auth"]["accessToken"]
        if token["role"] == "read":
            return f"The Hub token is read-only. {_LOG_IN}"
        if _may_write(client, account, repo_id, repo_type):
            return None
    except HfHubHTTPError as error:
        return _NOT_ACCEPTED if error.response.status_code == 401 else None
    except Exception:  # the Hub may be back later, or may answer in another form
        return None
    if token["role"] == "fineGrained":
        return (
            f"The fine-grained Hub token may not write to {repo_id}. Give it write access to the "
            f"repositories of {repo_id.split('/')[0]} at {client.endpoint}/settings/tokens."
        )
    return (
        f"The Hub token is {account['name']}'s, who may not write to {repo_id}. "
        f"Choose a repository under {account['name']}/, or use another account's token."
    )


def _may_write(client: HfApi, account: dict[str, Any], repo_id: str, repo_type: str) -> bool:
    """The Hub can be asked about a repository that exists. For a new one, the scopes tell."""
    with suppress(HfHubHTTPError):
        client.auth_check(repo_id, repo_type=repo_type, write=True)
        return True
    token, namespace = account["auth"]["accessToken"], repo_id.split("/")[0].lower()
    if token["role"] != "fineGrained":
        return namespace in [owner["name"].lower() for owner in [account, *account["orgs"]]]
    return any(
        scope["entity"].get("name", namespace).lower() in (namespace, repo_id.lower())
        and any(re.fullmatch(r"repo\.(content\.)?write", right) for right in scope["permissions"])
        for scope in token["fineGrained"]["scoped"]
    )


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
    if status in (401, 403) and (fault := _token_fault(client, repo_id, repo_type)):
        return fault
    if status != 429 and _NO_ROOM.search(_reason(error)):
        return "Free some storage on the Hub, or publish under another namespace."
    if status == 401 and _response(error) is not None:  # Xet's own token merely expires
        return _NOT_ACCEPTED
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
