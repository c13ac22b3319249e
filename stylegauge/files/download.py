"""Downloads that are cached, retried and checked."""

import hashlib
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import TypeVar

import requests
import tenacity

from stylegauge.errors import UserError, first_line
from stylegauge.files.storage import cache_folder, write_atomically, writing_to
from stylegauge.progress import log
from stylegauge.version import VERSION

T = TypeVar("T")
PAUSES = (1.0, 4.0, 15.0)
_TIMEOUT = 60
_PASSING_STATUSES = {408, 425, 429}


def download(url: str, parse: Callable[[bytes], T], cure: str) -> T:
    """The parsed file. Only bytes that `parse` accepts (it raises UserError) stay in the cache."""
    key = hashlib.sha256(url.encode()).hexdigest()[:12]
    cached = cache_folder("downloads") / f"{key}-{PurePosixPath(url).name}"
    if cached.is_file():
        try:
            return parse(cached.read_bytes())
        except UserError:
            log.warning(f"The cached copy of {url} is damaged, and is downloaded again.")
    log.info(f"Downloading {url}")
    attempts = tenacity.Retrying(
        retry=tenacity.retry_if_exception(_may_pass),
        stop=tenacity.stop_after_attempt(len(PAUSES) + 1),
        wait=tenacity.wait_chain(*map(tenacity.wait_fixed, PAUSES)),
        before_sleep=lambda s: log.info(f"That failed; trying again in {s.upcoming_sleep:.0f} s."),
        reraise=True,
    )
    try:
        for attempt in attempts:
            with attempt:
                parsed = parse(data := _fetch(url))
    except (requests.RequestException, UserError) as error:
        raise UserError(f"Cannot download {url}: {first_line(error)}. {cure}") from None
    with writing_to(cached.parent):
        write_atomically(cached, data)
    return parsed


def _fetch(url: str) -> bytes:
    response = requests.get(url, timeout=_TIMEOUT, headers={"User-Agent": f"stylegauge/{VERSION}"})
    response.raise_for_status()
    return response.content


def _may_pass(error: BaseException) -> bool:
    if isinstance(error, requests.HTTPError):
        return error.response.status_code >= 500 or error.response.status_code in _PASSING_STATUSES
    return isinstance(error, requests.RequestException | UserError)
