"""A pretrained encoder's state for each token of a text."""

from collections.abc import Callable, Sequence
from functools import cached_property
from os import PathLike
from typing import Any

import numpy as np

from stylegauge.errors import UserError
from stylegauge.inference.batching import token_limit, unpadded_batches
from stylegauge.inference.loading import check_weights, for_inference
from stylegauge.inference.pretrained_model import Batches, PretrainedModel
from stylegauge.inference.windows import Cutter, Window, by_window

_GROUPS_AT_ONCE = 1000  # states are large, so only what is made of them is kept


class TokenStates:
    """The states after a share `depth` of the model's layers. The later layers are never run.

    With `layers`, a token's state is its states after each of those, side by side. A long text
    is read in windows, whose states are joined as if they were of one reading.
    """

    def __init__(
        self,
        model: str | PathLike[str],
        depth: float,
        trust_remote_code: bool,
        layers: Sequence[int] = (),
    ) -> None:
        self._pretrained, self._depth = PretrainedModel(model, trust_remote_code), depth
        self.name, self._layers = self._pretrained.name, layers
        self.revision = self._pretrained.revision
        self._pretrained.fact("gives token states", lambda: bool(self._loaded))

    def states(self, texts: Sequence[str]) -> list[np.ndarray]:
        """For each text, [token, width], with its special tokens. Nothing is cached."""
        windows = self._cutter().windows(texts)
        parts = by_window(windows, self._window_states)
        return [
            np.concatenate(
                [states[kept] for states, kept in zip(each, self._kept(of_text), strict=True)]
            )
            for each, of_text in zip(parts, windows, strict=True)
        ]

    def _cutter(self) -> Cutter:
        model, tokenizer = self._loaded
        return Cutter(tokenizer, token_limit(model, tokenizer))

    def _kept(self, windows: list[Window]) -> list[slice]:
        """Of each window's tokens, all but the special ones that would lie within the text."""
        if len(windows) == 1:
            return [slice(None)]
        added = self._loaded[1]("a", return_special_tokens_mask=True)["special_tokens_mask"]
        before, after = added.index(0), added[::-1].index(0)
        starts, ends = [0] + [before] * (len(windows) - 1), [-after or None] * (len(windows) - 1)
        return list(map(slice, starts, [*ends, None]))

    def _window_states(self, texts: list[str]) -> list[np.ndarray]:
        import torch

        model, tokenizer = self._loaded
        by_row: dict[int, np.ndarray] = {}
        for rows, inputs in unpadded_batches(tokenizer, texts, model.device):
            with torch.inference_mode():
                read = model(**inputs, output_hidden_states=bool(self._layers))
                states = torch.cat([read.hidden_states[n] for n in self._layers] or [read[0]], -1)
            by_row.update(zip(rows, states.cpu().numpy(), strict=True))
        return [by_row[row] for row in range(len(texts))]

    def token_places(self, text: str) -> list[int | None]:
        """The place in the text of each token's last character; None for a special token."""
        (windows,), start = self._cutter().windows([text]), 0
        places: list[int | None] = []
        for window, kept in zip(windows, self._kept(windows), strict=True):
            start = text.index(part := str(window.text), start)
            offsets = self._loaded[1](part, return_offsets_mapping=True)["offset_mapping"]
            places += [start + end - 1 if end else None for _, end in offsets[kept]]
            start += len(part)
        return places

    def summaries(
        self, kind: str, groups: Sequence[tuple[str, ...]], summarise: Callable[..., np.ndarray]
    ) -> list[np.ndarray]:
        """`summarise` of the states of each group of texts, cached under the name `kind`."""

        def compute(missing: list[tuple[str, ...]]) -> Batches:
            for start in range(0, len(missing), _GROUPS_AT_ONCE):
                rows = range(len(missing))[start : start + _GROUPS_AT_ONCE]
                texts = list(dict.fromkeys(text for row in rows for text in missing[row]))
                states = dict(zip(texts, self.states(texts), strict=True))
                yield rows, [summarise(*(states[text] for text in missing[row])) for row in rows]

        place = f"in layers {list(self._layers)}" if self._layers else f"at depth {self._depth}"
        return self._pretrained.results(f"{kind}, {place}, in windows", groups, compute)

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        from transformers import AutoConfig, AutoModel, AutoTokenizer
        from transformers.utils import logging

        config = self._pretrained.load(AutoConfig)
        if config.is_encoder_decoder or not hasattr(config, "num_hidden_layers"):
            raise UserError(f"{self.name} is no encoder. Give one such as bert-base-uncased.")
        config.num_hidden_layers = max(1, round(self._depth * config.num_hidden_layers))
        verbosity = logging.get_verbosity()
        logging.set_verbosity_error()  # it would list the layers that are left out
        try:
            model, loading = self._pretrained.load(
                AutoModel, config=config, output_loading_info=True
            )
        finally:
            logging.set_verbosity(verbosity)
        check_weights(self.name, loading["missing_keys"])
        return for_inference(model), self._pretrained.load(AutoTokenizer)
