"""Loading a transformers model, and choosing its device and precision."""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import Any

from stylegauge.core.errors import ModelUnavailable, UserError, first_line
from stylegauge.core.progress import activity, log

PRECISION = "float32"  # on a GPU too, so that a score does not depend on the machine
_WEIGHTS = [
    f"{name}{index}"
    for name in ("model.safetensors", "pytorch_model.bin")
    for index in ("", ".index.json")
]


def load_pretrained(auto_class: Any, name: str, **options: Any) -> Any:
    """`from_pretrained`, with notice of a download, and an error that says what to change."""
    # Where stylegauge is installed, its own kinds of model then load without their saved code.
    for plugin in metadata.entry_points(group="stylegauge.models"):
        with suppress(ImportError):  # a published metric must not need it
            plugin.load()
    if auto_class.__name__.startswith("AutoModel") and not Path(name).is_dir():
        with suppress(Exception):  # whatever is wrong, loading explains it
            if size := _download_size(name, options.get("revision"), options.get("subfolder")):
                log.info(f"Downloading {name} ({_megabytes(size)})")
    try:
        with activity("Loading a model"):
            return auto_class.from_pretrained(name, **options)
    except Exception as error:  # the loaders of each file format raise their own kinds
        raise cannot_load(name, error) from error


def cannot_load(name: str, error: Exception) -> UserError:
    """The user's version of a library's error."""
    if "trust_remote_code" in str(error):
        return UserError(
            f"{name} holds code of its own. If you trust it, pass --trust-remote-code "
            "(in Python, trust_remote_code=True)."
        )
    return ModelUnavailable(
        f"Cannot load the model {name} ({first_line(error)}). Give the folder or Hub id of a "
        "transformers model; offline, it must be in the cache.",
        name,
    )


def announce_downloads(purpose: str, repos: Iterable[str]) -> None:
    """The size of several models together, before the first of them is fetched."""
    with suppress(Exception):  # whatever is wrong, loading explains it
        sizes = [size for repo in repos if (size := _download_size(repo, None, None))]
        if len(sizes) > 1:
            total = _megabytes(sum(sizes))
            log.info(f"{purpose} needs {len(sizes)} models ({total}), which are downloaded once")


def _megabytes(size: int) -> str:
    return f"{max(size / 1e6, 1):,.0f} MB"


def _download_size(repo: str, revision: str | None, subfolder: str | None) -> int:
    """The bytes of its weights, or 0 where they are here already."""
    import huggingface_hub as hub

    files = [f"{subfolder}/{file}" if subfolder else file for file in _WEIGHTS]
    if any(isinstance(hub.try_to_load_from_cache(repo, f, revision=revision), str) for f in files):
        return 0
    for file in files:
        with suppress(hub.errors.RemoteEntryNotFoundError):
            size = hub.get_hf_file_metadata(hub.hf_hub_url(repo, file, revision=revision)).size or 0
            if file.endswith(".json"):  # it lists the shards
                index = Path(hub.hf_hub_download(repo, file, revision=revision))
                size = json.loads(index.read_bytes())["metadata"]["total_size"]
            return max(size, 1)
    return 0


def process_device() -> str:
    """This process's GPU, where there is one. A launcher numbers a machine's processes."""
    import torch

    wants_cpu = os.environ.get("ACCELERATE_USE_CPU", "").lower() in ("1", "true", "yes")
    if wants_cpu or not torch.cuda.is_available():
        return "cpu"
    rank = int(os.environ.get("LOCAL_RANK", -1))
    return "cuda" if rank < 0 else f"cuda:{rank % torch.cuda.device_count()}"


def for_inference(model: Any) -> Any:
    """The model on this process's device, in the one precision, without dropout."""
    import torch

    return model.to(process_device(), getattr(torch, PRECISION)).eval()
