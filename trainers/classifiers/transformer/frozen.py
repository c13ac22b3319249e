"""Freezing a model's first layers, so that they read each text once, into a cache on disk."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch.nn.utils.rnn import pad_sequence

from stylegauge.errors import UserError
from stylegauge.files.storage import cache_folder, fingerprint, write_atomically, writing_to
from stylegauge.inference.batching import pad, padded_batches
from stylegauge.progress import Countdown, log

Ids = Sequence[int]
_FILE_TOKENS = 50_000  # a killed command loses at most the work on so many
_STORED = torch.float16
_ROUNDING = 0.02  # of a state's length, by which the stored path may differ from the model's own


class StoredStates:
    """Each text's [token, width], in files that are mapped into memory and never changed."""

    def __init__(self, model: str, revision: str | None, layers: int) -> None:
        identity = fingerprint([revision, layers, metadata.version("transformers")])
        self.folder = cache_folder("frozen") / f"{Path(model).name}-{layers}-{identity[:12]}"
        self._opened: set[Path] = set()
        self._file_of: dict[str, Any] = {}

    def missing(self, texts: Iterable[Ids]) -> list[Ids]:
        """Another command may have read some of them meanwhile."""
        by_key = {fingerprint(list(ids)): ids for ids in texts}
        if not by_key.keys() <= self._file_of.keys():
            for path in set(self.folder.glob("*.safetensors")) - self._opened:
                with suppress(SafetensorError, OSError):  # a damaged file's texts are read again
                    self._open(path)
        return [ids for key, ids in by_key.items() if key not in self._file_of]

    def _open(self, path: Path) -> None:
        file = safe_open(path, "pt")
        self._file_of |= dict.fromkeys(file.keys(), file)
        self._opened.add(path)

    def add(self, texts: Sequence[Ids], states: Sequence[torch.Tensor]) -> None:
        by_key = dict(zip(map(fingerprint, map(list, texts)), states, strict=True))
        path = self.folder / f"{fingerprint(sorted(by_key))[:16]}.safetensors"
        with writing_to(self.folder):
            write_atomically(path, save(by_key))
        self._open(path)

    def __getitem__(self, ids: Ids) -> torch.Tensor:
        key = fingerprint(list(ids))
        return self._file_of[key].get_tensor(key)


class _Reached(Exception):
    """Ends a pass after the last frozen layer, with that layer's output."""


class FrozenLayers:
    """The stock model still runs, but its frozen layers only hand on what they gave before.

    Only the later layers learn. The frozen ones have no dropout, as they read each text once.
    """

    def __init__(self, backbone: Any, count: int, pad_id: int, stored: StoredStates) -> None:
        self._backbone, self._pad_id, self._stored = backbone, pad_id, stored
        layers = _layers_of(backbone, count)
        self._frozen, self._is_reading = list(layers[:count]), False
        self._is_tuple, self._next = False, torch.empty(0)
        backbone.requires_grad_(False)
        layers[count:].requires_grad_(True)
        trial = pad([[5, 6, 7, 8], [6, 5]], pad_id, backbone.device)
        with torch.no_grad():
            expected = backbone(**trial)[0]
            for layer in self._frozen:
                layer.forward = self._in_place_of(layer)
            self._skip_embeddings()
            backbone.register_forward_pre_hook(self._look_up, with_kwargs=True)
            self._check(expected, trial)

    def _skip_embeddings(self) -> None:
        """No layer reads them, and with one layer left to train they are half of the work."""
        embeddings = getattr(self._backbone, "embeddings", None)
        if embeddings is not None and not hasattr(self._backbone, "embeddings_project"):
            own = embeddings.forward
            embeddings.forward = lambda *a, **k: own(*a, **k) if self._is_reading else self._next

    def _check(self, expected: torch.Tensor, trial: dict[str, torch.Tensor]) -> None:
        """A model may keep its states in another shape, or hand on more than them."""
        with suppress(RuntimeError, TypeError, ValueError, IndexError):
            if (self._backbone(**trial)[0] - expected)[0].norm() < _ROUNDING * expected[0].norm():
                return
        raise UserError(
            f"--frozen-layers does not work with a {self._backbone.config.model_type} model. "
            "Leave it out, and all layers are trained."
        )

    def _in_place_of(self, layer: Any) -> Any:
        own, is_last = layer.forward, layer is self._frozen[-1]

        def forward(*given: Any, **options: Any) -> Any:
            if not self._is_reading:
                states = self._next if is_last else (*given, options.get("hidden_states"))[0]
                return (states, None) if self._is_tuple else states
            output = own(*given, **options)
            self._is_tuple = isinstance(output, tuple)
            if is_last:
                raise _Reached(output[0] if self._is_tuple else output)
            return output

        return forward

    def _look_up(self, _: Any, __: Any, inputs: dict[str, torch.Tensor]) -> None:
        if not self._is_reading:
            rows = zip(inputs["input_ids"], inputs["attention_mask"].bool(), strict=True)
            texts = [ids[is_token].tolist() for ids, is_token in rows]
            self.read(texts)
            states = pad_sequence([self._stored[ids] for ids in texts], batch_first=True)
            self._next = states.to(self._backbone.device, self._backbone.dtype)

    def read(self, texts: Iterable[Ids]) -> None:
        """Stores the states of those that are new."""
        missing = sorted(self._stored.missing(texts), key=len)
        tokens, part = sum(map(len, missing)), list[Ids]()
        if tokens > _FILE_TOKENS:
            size = tokens * self._backbone.config.hidden_size * _STORED.itemsize / 1e9
            log.info(
                f"The frozen layers read {len(missing):,} new texts. That adds up to {size:.2f} GB "
                f"to {self._stored.folder}, which you may delete after the study."
            )
        countdown = Countdown(len(missing), tokens)
        for number, ids in enumerate(missing, 1):
            part.append(ids)
            if (size := sum(map(len, part))) >= _FILE_TOKENS or number == len(missing):
                self._stored.add(part, self._states(part))
                countdown.tick("texts read by the frozen layers", len(part), size)
                part = []

    def _states(self, texts: list[Ids]) -> list[torch.Tensor]:
        backbone, found = self._backbone, dict[int, torch.Tensor]()
        was_training, self._is_reading = backbone.training, True
        backbone.eval()
        try:
            with torch.no_grad(), torch.autocast(backbone.device.type, enabled=False):
                for rows, inputs in padded_batches(texts, self._pad_id, backbone.device):
                    try:
                        backbone(**inputs)
                    except _Reached as reached:
                        of_rows = zip(rows, reached.args[0].to("cpu", _STORED), strict=True)
                        found |= {row: each[: len(texts[row])].clone() for row, each in of_rows}
        finally:
            self._is_reading = False
            backbone.train(was_training)
        if not all(states.isfinite().all() for states in found.values()):
            raise UserError("This model's states are too large to store. Give --frozen-layers 0.")
        return [found[row] for row in range(len(texts))]


def _layers_of(backbone: Any, count: int) -> torch.nn.ModuleList:
    depth = getattr(backbone.config, "num_hidden_layers", 0)
    lists = (each for each in backbone.modules() if isinstance(each, torch.nn.ModuleList))
    layers = next((each for each in lists if len(each) == depth), None)
    if layers is None or count > depth:
        has = "layers that share their weights" if layers is None else f"only {depth} layers"
        raise UserError(f"--frozen-layers is {count}, and this model has {has}. Give fewer, or 0.")
    return layers
