"""Downloads that are cached, retried and checked."""

import hashlib
import time
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import TypeVar

import requests

from stylegauge.core.errors import UserError, first_line
from stylegauge.core.progress import log
from stylegauge.core.version import VERSION
from stylegauge.files.storage import cache_folder, write_atomically, writing_to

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
    for pause in (*PAUSES, None):
        try:
            data = _fetch(url)
            parsed = parse(data)
            break
        except (requests.RequestException, UserError) as error:
            if pause is None or _is_final(error):
                raise UserError(f"Cannot download {url}: {first_line(error)}. {cure}") from None
            log.info(f"That failed; trying again in {pause:.0f} s.")
            time.sleep(pause)
    with writing_to(cached.parent):
        write_atomically(cached, data)
    return parsed


def _fetch(url: str) -> bytes:
    response = requests.get(url, timeout=_TIMEOUT, headers={"User-Agent": f"stylegauge/{VERSION}"})
    response.raise_for_status()
    return response.content


def _is_final(error: Exception) -> bool:
    if not isinstance(error, requests.HTTPError):
        return False
    status = error.response.status_code
    return status < 500 and status not in _PASSING_STATUSES
