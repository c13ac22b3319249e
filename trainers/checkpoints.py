"""A training's state as one safetensors file, which a rename makes appear whole or not at all.

accelerate's own checkpoints are several files, some of them pickles. No random state is kept,
because the loop seeds each step anew.
"""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file

from stylegauge.errors import UserError
from stylegauge.files.migrations import newest, upgraded
from stylegauge.files.storage import describe_changes, set_usual_mode, sync


@dataclass(frozen=True)
class Checkpoint:
    """`conditions` are the settings and data that a training must have to go on from this."""

    path: Path
    conditions: dict[str, Any]
    has_frozen_weights: bool = True  # False where each training loads those anew

    def _weights(self, model: torch.nn.Module) -> dict[str, torch.Tensor]:
        return {
            f"model/{name}": weights
            for name, weights in model.named_parameters()
            if weights.requires_grad or self.has_frozen_weights
        }

    @property
    def _partial(self) -> Path:
        return self.path.with_suffix(".partial")

    def save(self, step: int, model: torch.nn.Module, optimizer: Any, scaler: Any) -> None:
        tensors = self._weights(model)
        for index, state in optimizer.state_dict()["state"].items():
            tensors |= {f"optimizer/{index}/{name}": value for name, value in state.items()}
        record = {
            "format": newest("checkpoint"),
            "step": step,
            "conditions": self.conditions,
            "scaler": scaler and scaler.state_dict(),
        }
        self.path.parent.mkdir(parents=True, exist_ok=True)
        try:
            stored = {name: value.detach().contiguous() for name, value in tensors.items()}
            save_file(stored, self._partial, {"stylegauge": json.dumps(record)})
            set_usual_mode(self._partial)
            sync(self._partial)
            self._partial.replace(self.path)
        finally:
            self._partial.unlink(missing_ok=True)

    def restore(self, model: torch.nn.Module, optimizer: Any, scaler: Any) -> int:
        """Returns the number of steps done, which is 0 where there is no checkpoint."""
        self._partial.unlink(missing_ok=True)  # from a save that was killed
        if not self.path.is_file():
            return 0
        try:
            with safe_open(self.path, "pt") as file:
                record = upgraded(
                    "checkpoint", json.loads(file.metadata()["stylegauge"]), self.path
                )
                self._check(record)
                with torch.no_grad():
                    for name, parameter in self._weights(model).items():
                        parameter.copy_(file.get_tensor(name))
                state: dict[int, dict[str, Any]] = {}
                for key in filter(lambda key: key.startswith("optimizer/"), file.keys()):
                    _, index, name = key.split("/")
                    state.setdefault(int(index), {})[name] = file.get_tensor(key).clone()
        except (SafetensorError, KeyError, TypeError, json.JSONDecodeError) as error:
            raise UserError(
                f"{self.path} is damaged ({error}). Delete it to start again."
            ) from None
        optimizer.load_state_dict(optimizer.state_dict() | {"state": state})
        if scaler and record["scaler"]:
            scaler.load_state_dict(record["scaler"])
        return record["step"]

    def _check(self, record: dict[str, Any]) -> None:
        if changes := describe_changes(record["conditions"], self.conditions):
            raise UserError(
                f"{self.path} is from a training with other settings ({changes}). "
                "Choose another --out, or pass --overwrite to start again."
            )
