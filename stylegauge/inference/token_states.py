"""A pretrained encoder's state for each token of a text."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from os import PathLike
from typing import Any

import numpy as np

from stylegauge.errors import UserError
from stylegauge.inference.batching import token_limit, unpadded_batches
from stylegauge.inference.loading import PRECISION, check_weights, process_device
from stylegauge.inference.pretrained_model import Batches, PretrainedModel
from stylegauge.inference.windows import Cutter, Window, by_window

_GROUPS_AT_ONCE = 250  # states are large, so only what is made of them is kept
_BATCH_TOKENS = 1024  # whose states stay in the processor's cache


class TokenStates:
    """A token's states after each of `layers`, side by side. The later layers are never run.

    A long text is read in windows, whose states are joined as if they were of one reading.
    """

    def __init__(
        self, model: str | PathLike[str], layers: Sequence[int], trust_remote_code: bool = False
    ) -> None:
        self.pretrained, self._layers = PretrainedModel(model, trust_remote_code), list(layers)
        self.name, self.revision = self.pretrained.name, self.pretrained.revision
        self.width: int = self.pretrained.fact(
            f"width of layers {self._layers}", lambda: self._loaded[0].config.hidden_size
        )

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

    def token_ends(self, text: str) -> list[int]:
        """Where in the text each token ends, or 0 for a special token."""
        (windows,), start, ends = self._cutter().windows([text]), 0, list[int]()
        for window, kept in zip(windows, self._kept(windows), strict=True):
            start = text.index(part := str(window.text), start)
            offsets = self._loaded[1](part, return_offsets_mapping=True)["offset_mapping"]
            ends += [start + end if end else 0 for _, end in offsets[kept]]
            start += len(part)
        return ends

    def summaries(
        self, kind: str, texts: Sequence[str], summarise: Callable[[np.ndarray], np.ndarray]
    ) -> list[np.ndarray]:
        """`summarise` of each text's states, cached under the name `kind`."""

        def compute(missing: list[str]) -> Batches:
            order = sorted(range(len(missing)), key=lambda row: len(missing[row]))
            for start in range(0, len(order), _GROUPS_AT_ONCE):
                rows = order[start : start + _GROUPS_AT_ONCE]
                yield rows, list(map(summarise, self.states([missing[row] for row in rows])))

        return self.pretrained.results(f"{kind}, in layers {self._layers}", texts, compute)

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
        for rows, inputs in unpadded_batches(tokenizer, texts, model.device, tokens=_BATCH_TOKENS):
            with torch.inference_mode():
                layers = model(**inputs, output_hidden_states=True).hidden_states
                states = torch.cat([layers[n] for n in self._layers], -1).float()
            by_row.update(zip(rows, states.cpu().numpy(), strict=True))
        return [by_row[row] for row in range(len(texts))]

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        from transformers import AutoConfig, AutoModel, AutoTokenizer
        from transformers.utils import logging

        config, depth = self.pretrained.load(AutoConfig), max(self._layers)
        if config.is_encoder_decoder or getattr(config, "num_hidden_layers", 0) < depth:
            raise UserError(f"{self.name} is no encoder of {depth} layers or more.")
        config.num_hidden_layers = depth
        verbosity = logging.get_verbosity()
        logging.set_verbosity_error()  # it would list the layers that are left out
        try:
            options = {"config": config, "dtype": "auto", "output_loading_info": True}
            model, loading = self.pretrained.load(AutoModel, **options)
        finally:
            logging.set_verbosity(verbosity)
        check_weights(self.name, loading["missing_keys"])
        return _made_quick(model), self.pretrained.load(AutoTokenizer)


def _made_quick(model: Any) -> Any:
    """The same numbers as in `PRECISION` throughout, in less memory and time."""
    import torch

    # The vocabulary is most of a multilingual model. As it was stored, only the rows that are used
    # are ever read from the disk.
    vocabulary, precision = model.get_input_embeddings(), getattr(torch, PRECISION)
    vocabulary.register_forward_hook(lambda _, __, rows: rows.to(precision))
    model.set_input_embeddings(torch.nn.Identity())
    model.to(precision).set_input_embeddings(vocabulary)
    model.to(process_device()).eval()
    for module in model.modules():
        if hasattr(module, "pos_ebd_size"):
            hook = partial(_only_near_positions, module.pos_ebd_size)
            module.register_forward_pre_hook(hook, with_kwargs=True)
    return model


def _only_near_positions(reach: int, attention: Any, given: Any, options: dict[str, Any]) -> Any:
    """DeBERTa compares each token with 512 relative positions, however short its text."""
    length = given[0].shape[1]
    attention.pos_ebd_size = near = length if length <= reach // 2 else reach
    return given, options | {
        "rel_embeddings": options["rel_embeddings"][reach - near : reach + near]
    }
