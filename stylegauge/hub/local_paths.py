"""Keeping the paths of this machine out of a published model."""

import json
from pathlib import Path

from stylegauge.files.storage import to_json
from stylegauge.inference.server_address import shareable_name

# Where a model's files name the model that it rests on.
_NAMING = ("model", "_name_or_path", "name_or_path", "base_model_name_or_path")
_FILES = ("prompted.json", "config.json", "adapter_config.json", "tokenizer_config.json")


def without_local_paths(file: Path) -> Path | bytes:
    """The file itself, or its content with each such path cut to its last part."""
    if file.name not in _FILES:
        return file
    stored = json.loads(file.read_bytes())
    shared = _shared(stored)
    if shared == stored:
        return file
    # The last part alone might be the name of another model.
    mark = {"path_removed": True} if file.name == "prompted.json" else {}
    return to_json(shared | mark).encode()


def _shared(record: dict[str, object]) -> dict[str, object]:
    shared = dict(record)
    for key, value in record.items():
        if isinstance(value, dict):
            shared[key] = _shared(value)
        elif key in _NAMING and isinstance(value, str):
            shared[key] = shareable_name(value)
    return shared
