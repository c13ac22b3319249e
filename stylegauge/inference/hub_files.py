"""What the Hub and its cache hold of a model. huggingface_hub does every download.

transformers and sentence-transformers take a file that is out of reach for one that does not exist,
and transformers retries each optional file at length while a host is down.
"""

import time
from contextlib import suppress
from pathlib import Path

from stylegauge.files.location import Location

WEIGHTS = ("model.safetensors", "pytorch_model.bin")
_SECONDS_DOWN = 300  # a host that timed out is not waited for again at every model and file
_down_since: dict[str, float] = {}


def weight_files(subfolder: str | None) -> list[str]:
    """Where a model's weights may be, or the list of their shards."""
    folder = f"{subfolder}/" if subfolder else ""
    return [f"{folder}{name}{index}" for name in WEIGHTS for index in ("", ".index.json")]


def cached(repo: str, name: str, revision: str | None) -> Path | None:
    import huggingface_hub as hub

    path = hub.try_to_load_from_cache(repo, name, revision=revision)
    return Path(path) if isinstance(path, str) else None


def cached_commit(repo: str, revision: str | None, subfolder: str | None = None) -> str | None:
    """The commit of that revision, if its weights are in the cache."""
    for name in weight_files(subfolder):
        if path := cached(repo, name, revision):
            return path.parents[name.count("/")].name
    return None


def is_served(repo: str, revision: str | None, name: str = "config.json") -> bool | None:
    """Whether the host has that file, from one request. None if it gives no answer."""
    import huggingface_hub as hub

    host = hub.constants.ENDPOINT
    if hub.is_offline_mode() or time.time() < _down_since.get(host, 0) + _SECONDS_DOWN:
        return None
    try:
        hub.get_hf_file_metadata(hub.hf_hub_url(repo, name, revision=revision))
    except hub.errors.HfHubHTTPError as error:
        # By the status, since a mirror sends none of the Hub's error codes.
        status = error.response.status_code
        return None if status in (408, 429) or status >= 500 else False
    except hub.errors.HFValidationError:
        return False
    except Exception as error:  # each HTTP client has its own kinds
        if "Timeout" in type(error).__name__:
            _down_since[host] = time.time()
        return None
    return True


def model_file(location: Location, name: str) -> Path | None:
    """None only if the model surely has no such file. OSError if that cannot be told."""
    import huggingface_hub as hub

    if location.is_local:
        return path if (path := Path(location.path, name)).is_file() else None
    repo, revision = location.path, location.revision
    if known := hub.try_to_load_from_cache(repo, name, revision=revision):
        return Path(known) if isinstance(known, str) else None
    listing = _listing(repo, revision)
    if listing is not None and name not in listing:
        return None
    served = is_served(repo, revision, name)
    if served:
        return Path(hub.hf_hub_download(repo, name, revision=revision))
    if served is False and listing is None and is_served(repo, revision):
        return None
    raise FileNotFoundError(f"{name} is not in the cache, and the Hub does not give it")


def _listing(repo: str, revision: str | None) -> set[str] | None:
    """The names of all its files. `snapshot_download` keeps them, for use offline."""
    import huggingface_hub as hub

    def kept() -> set[str] | None:
        with suppress(hub.errors.CachedRepoTreeNotFoundError):
            return {file.path for file in hub.get_cached_repo_tree(repo, revision=revision)}
        return None

    if kept() is None and is_served(repo, revision):
        with suppress(Exception), hub.utils.disable_progress_bars():  # a mirror may list nothing
            hub.snapshot_download(repo, revision=revision, allow_patterns="config.json")
    return kept()
