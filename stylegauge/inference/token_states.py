"""A pretrained encoder's state for each token of a text."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from os import PathLike
from typing import Any

import numpy as np

from stylegauge.core.errors import UserError
from stylegauge.inference.batching import token_limit, unpadded_batches
from stylegauge.inference.checkpoint import Batches, Checkpoint
from stylegauge.inference.loading import for_inference

_GROUPS_AT_ONCE = 1000  # states are large, so only what is made of them is kept


class TokenStates:
    """The states after a share `depth` of the model's layers. The later layers are never run.

    With `layers`, a token's state is its states after each of those, side by side.
    """

    def __init__(
        self,
        model: str | PathLike[str],
        depth: float,
        trust_remote_code: bool,
        layers: Sequence[int] = (),
    ) -> None:
        self._checkpoint, self._depth = Checkpoint(model, trust_remote_code), depth
        self.name, self._layers = self._checkpoint.name, layers
        self._checkpoint.fact("gives token states", lambda: bool(self._loaded))

    def states(self, texts: Sequence[str]) -> list[np.ndarray]:
        """For each text, [token, width], with its special tokens. Nothing is cached."""
        import torch

        model, tokenizer = self._loaded
        by_row: dict[int, np.ndarray] = {}
        limit = token_limit(model, tokenizer)
        for rows, inputs in unpadded_batches(tokenizer, texts, limit, model.device):
            with torch.inference_mode():
                read = model(**inputs, output_hidden_states=bool(self._layers))
                states = torch.cat([read.hidden_states[n] for n in self._layers] or [read[0]], -1)
            by_row.update(zip(rows, states.cpu().numpy(), strict=True))
        return [by_row[row] for row in range(len(texts))]

    def token_places(self, text: str) -> list[int | None]:
        """The place in the text of each token's last character; None for a special token."""
        model, tokenizer = self._loaded
        limit = token_limit(model, tokenizer)
        encoded = tokenizer(
            text, truncation=limit is not None, max_length=limit, return_offsets_mapping=True
        )
        return [end - 1 if end else None for _, end in encoded["offset_mapping"]]

    def summaries(
        self, kind: str, groups: Sequence[tuple[str, ...]], summarise: Callable[..., np.ndarray]
    ) -> list[np.ndarray]:
        """`summarise` of the states of each group of texts, cached under the name `kind`."""

        def compute(missing: list[tuple[str, ...]]) -> Batches:
            for rows in _parts(len(missing)):
                texts = list(dict.fromkeys(text for row in rows for text in missing[row]))
                states = dict(zip(texts, self.states(texts), strict=True))
                yield rows, [summarise(*(states[text] for text in missing[row])) for row in rows]

        place = f"in layers {list(self._layers)}" if self._layers else f"at depth {self._depth}"
        return self._checkpoint.results(f"{kind}, {place}", groups, compute)

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        from transformers import AutoConfig, AutoModel, AutoTokenizer
        from transformers.utils import logging

        config = self._checkpoint.load(AutoConfig)
        if config.is_encoder_decoder or not hasattr(config, "num_hidden_layers"):
            raise UserError(f"{self.name} is no encoder. Give one such as bert-base-uncased.")
        config.num_hidden_layers = max(1, round(self._depth * config.num_hidden_layers))
        verbosity = logging.get_verbosity()
        logging.set_verbosity_error()  # it would list the layers that are left out
        try:
            model = self._checkpoint.load(AutoModel, config=config)
        finally:
            logging.set_verbosity(verbosity)
        return for_inference(model), self._checkpoint.load(AutoTokenizer)


def _parts(count: int) -> Iterator[range]:
    for start in range(0, count, _GROUPS_AT_ONCE):
        yield range(start, min(start + _GROUPS_AT_ONCE, count))
