"""The Hub token, and what it may do."""

import re
from contextlib import suppress
from typing import Any

from huggingface_hub import HfApi, get_token
from huggingface_hub.errors import HfHubHTTPError

from stylegauge.errors import UserError

_LOG_IN = "Run `hf auth login` with a token that may write, or set HF_TOKEN."
NOT_ACCEPTED = f"The Hub does not accept the token. {_LOG_IN}"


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
    if fault := token_fault(hub_client(), repo_id, "model"):
        raise UserError(fault)


def token_fault(client: HfApi, repo_id: str, repo_type: str) -> str | None:
    """Why the token cannot write there, with the cure. Only a sure refusal counts."""
    try:
        account = client.whoami()
        token = account["auth"]["accessToken"]
        if token["role"] == "read":
            return f"The Hub token is read-only. {_LOG_IN}"
        if _may_write(client, account, repo_id, repo_type):
            return None
    except HfHubHTTPError as error:
        return NOT_ACCEPTED if error.response.status_code == 401 else None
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
