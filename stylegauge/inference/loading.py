"""Loading a transformers model, and choosing its device and precision."""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from stylegauge.errors import ModelUnavailable, UserError, first_line
from stylegauge.files.location import Location
from stylegauge.inference.hub_files import cached_commit, is_served, weight_files
from stylegauge.progress import activity, log

PRECISION = "float32"  # on a GPU too, so that a score does not depend on the machine
_FEW_TOKENS = 1000  # more than any tokenizer has that is built without its files


def load_pretrained(auto_class: Any, name: str, **options: Any) -> Any:
    """`from_pretrained`, with notice of a download, and an error that says what to change."""
    # Where stylegauge is installed, its own kinds of model then load without their saved code.
    for plugin in metadata.entry_points(group="stylegauge.models"):
        with suppress(ImportError):  # a published metric must not need it
            plugin.load()
    is_model = auto_class.__name__.startswith("AutoModel")
    if is_model:  # converted afterwards, its buffers would keep the rounding of half precision
        options.setdefault("dtype", PRECISION)
    if not Path(name).is_dir():
        revision, subfolder = options.get("revision"), options.get("subfolder")
        with suppress(Exception):  # whatever is wrong, loading explains it
            if cached_commit(name, revision, subfolder) and is_served(name, revision) is None:
                # Or each optional file is retried at length. An adapter's has a switch of its own.
                offline = {"local_files_only": True}
                options |= offline | ({"adapter_kwargs": offline} if is_model else {})
            elif is_model and (size := _download_size(name, revision, subfolder)):
                log.info(f"Downloading {name} ({_megabytes(size)})")
    try:
        with activity("Loading a model"):
            loaded = auto_class.from_pretrained(name, **options)
    except Exception as error:  # the loaders of each file format raise their own kinds
        raise cannot_load(name, error) from error
    if auto_class.__name__ == "AutoTokenizer" and _knows_no_word(loaded):
        raise ModelUnavailable(
            f"{name} has no tokenizer files, so every word would be unknown. Save its tokenizer "
            "into the same folder; offline, it must be in the cache.",
            name,
        )
    return loaded


def _knows_no_word(tokenizer: Any) -> bool:
    """Without its files, transformers builds a tokenizer of special tokens, and says nothing."""
    added = {*tokenizer.all_special_tokens, *map(str, tokenizer.added_tokens_decoder.values())}
    if len(tokenizer) > len(added) + _FEW_TOKENS:
        return False
    words = (token for token in tokenizer.get_vocab().keys() - added if token[:1] not in "<[")
    return not any(character.isalnum() for word in words for character in word)


def check_weights(name: str, missing: Iterable[str], unused: tuple[str, ...] = ()) -> None:
    """transformers draws the weights that a checkpoint lacks at random. No pooler is ever read."""
    if lacking := sorted(k for k in missing if "pooler" not in k and not k.startswith(unused)):
        raise UserError(
            f"{name} lacks {len(lacking)} of its weights, such as {lacking[0]}, which would be "
            "random. Give a model that was saved whole, with `save_pretrained`."
        )


def cannot_load(name: str, error: Exception) -> UserError:
    """The user's version of a library's error."""
    if "trust_remote_code" in str(error):
        return UserError(
            f"{name} holds code of its own. If you trust it, pass --trust-remote-code "
            "(in Python, trust_remote_code=True)."
        )
    if "tiktoken" in str(error).lower() and not find_spec("sentencepiece"):
        return ModelUnavailable(
            f"The tokenizer of {name} needs more packages. Run `pip install sentencepiece "
            "protobuf`, or for a tiktoken file `pip install tiktoken`.",
            name,
        )
    return ModelUnavailable(
        f"Cannot load the model {name} ({first_line(error)}). Give the folder or Hub id of a "
        "transformers model; offline, it must be in the cache.",
        name,
    )


def announce_downloads(purpose: str, models: Iterable[Location]) -> None:
    """The size of several models together, before the first of them is fetched."""
    with suppress(Exception):  # whatever is wrong, loading explains it
        sizes = [size for m in models if (size := _download_size(m.path, m.revision, None))]
        if len(sizes) > 1:
            total = _megabytes(sum(sizes))
            log.info(f"{purpose} needs {len(sizes)} models ({total}), which are downloaded once")


def _megabytes(size: int) -> str:
    return f"{max(size / 1e6, 1):,.0f} MB"


def _download_size(repo: str, revision: str | None, subfolder: str | None) -> int:
    """The bytes of its weights, or 0 where they are here already."""
    import huggingface_hub as hub

    if cached_commit(repo, revision, subfolder):
        return 0
    for file in weight_files(subfolder):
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
