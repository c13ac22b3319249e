"""The two pretrained encoders behind `quality`, and the weights that were fitted on them."""

import hashlib
from collections.abc import Mapping
from functools import cache, cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from safetensors.numpy import load

from stylegauge.errors import UserError
from stylegauge.inference.loading import announce_downloads, process_device
from stylegauge.inference.pretrained_model import PretrainedModel
from stylegauge.inference.revision import is_default
from stylegauge.inference.token_states import TokenStates
from stylegauge.judges.builtin.heads import ENCODER, Head, shipped_weights
from stylegauge.judges.builtin.heads import LAYERS as MEANING_LAYERS
from stylegauge.metrics.quality.measures import KINDS, SLIPS
from stylegauge.metrics.roles import models_by_role

if TYPE_CHECKING:
    from stylegauge.metrics.quality.network import Network

DEFAULT_MODELS = {
    "meaning": ENCODER,
    # It was pretrained to find replaced words, so its states show what does not fit.
    "wording": "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7",
}
LAYERS = {"meaning": MEANING_LAYERS, "wording": (10,)}
WIDTHS = {"meaning": 384, "wording": 768}
# What the means of the states say of each aspect. The style is known only for two kinds.
HEADS = ("rated_detox", "rated_positivity", "rated_content", "rated_fluency")


@cache
def shipped() -> Mapping[str, np.ndarray]:
    stored = load(Path(__file__).with_name("network.safetensors").read_bytes())
    stored |= load(Path(__file__).with_name("ratings.safetensors").read_bytes())
    return {name: values.astype(np.float32) for name, values in sorted(stored.items())}


def new_network() -> "Network":
    from stylegauge.metrics.quality.network import Network

    return Network(len(MEANING_LAYERS), WIDTHS["meaning"], len(KINDS), len(SLIPS))


class Models:
    """`choice` names other copies of the two, as ROLE:MODEL,ROLE:MODEL."""

    def __init__(self, choice: str | PathLike[str] = "", trust_remote_code: bool = False) -> None:
        chosen = models_by_role("quality", choice, DEFAULT_MODELS)
        self.swapped = [
            r for r, model in chosen.items() if not is_default(model, DEFAULT_MODELS[r])
        ]
        kept = [model for role, model in chosen.items() if role not in self.swapped]
        announce_downloads("quality", [PretrainedModel(model, False).location for model in kept])
        opened = {r: TokenStates(chosen[r], LAYERS[r], trust_remote_code) for r in DEFAULT_MODELS}
        for role, encoder in opened.items():
            if encoder.width != WIDTHS[role]:
                raise UserError(
                    f"quality was fitted on the states of {DEFAULT_MODELS[role]}, and those of "
                    f"{encoder.name} have another size. Give a copy of that model."
                )
        self.meaning, self.wording = opened.values()
        self.names = {role: encoder.name for role, encoder in opened.items()}
        self.revisions = {role: encoder.revision for role, encoder in opened.items()}

    @cached_property
    def identity(self) -> str:
        """All that a reading depends on, beside the encoder of meaning."""
        read = [*shipped().values(), *shipped_weights("sentiment").values()]
        weights = hashlib.sha256(b"".join(values.tobytes() for values in read)).hexdigest()
        # A model whose revision cannot be told shares no reading with another command.
        return f"passages read with {weights} and {self.wording.revision or id(self)}"

    @cached_property
    def sentiment(self) -> Head:
        return Head("sentiment", self.meaning, shipped_weights("sentiment"))

    @cached_property
    def network(self) -> "Network":
        import torch

        network = new_network()
        network.load_state_dict(
            {name: torch.tensor(shipped()[name]) for name in network.state_dict()}
        )
        return network.to(process_device()).eval()
