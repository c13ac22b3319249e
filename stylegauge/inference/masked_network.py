"""Running a masked language model, for the pseudo-log-likelihood of Salazar et al. (2020)."""

import numpy as np
import torch
from transformers import AutoModelForMaskedLM, AutoTokenizer

from stylegauge.errors import UserError
from stylegauge.inference.batching import padded_batches, token_limit
from stylegauge.inference.loading import for_inference
from stylegauge.inference.pretrained_model import Batches, PretrainedModel
from stylegauge.inference.windows import Cutter

# Such a model learned with a seventh of its tokens hidden. One at a time would cost a pass each.
STRIDE = 7
_TEXTS_AT_ONCE = 64
_BATCH_TOKENS = 2048


class MaskedNetwork:
    """The loaded model, as a function from texts to batches of their tokens' losses."""

    def __init__(self, pretrained: PretrainedModel) -> None:
        self._tokenizer = pretrained.load(AutoTokenizer)
        model, loading = pretrained.load(AutoModelForMaskedLM, output_loading_info=True)
        if loading["missing_keys"] or self._tokenizer.mask_token_id is None:
            raise UserError(f"{pretrained.name} is no language model. Give one such as distilgpt2.")
        self._cutter = Cutter(self._tokenizer, token_limit(model, self._tokenizer))
        self._model = for_inference(model)

    def __call__(self, texts: list[str]) -> Batches:
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            windows = self._cutter.windows(texts[start : start + _TEXTS_AT_ONCE])
            losses = iter(self._losses([str(each.text) for parts in windows for each in parts]))
            joined = [np.concatenate([next(losses) for _ in parts]) for parts in windows]
            yield range(start, start + len(windows)), joined

    @torch.inference_mode()
    def _losses(self, texts: list[str]) -> list[np.ndarray]:
        encoded = self._tokenizer(texts, return_special_tokens_mask=True, verbose=False)
        ids, mask_id = encoded["input_ids"], self._tokenizer.mask_token_id
        own = [np.flatnonzero(np.logical_not(each)) for each in encoded["special_tokens_mask"]]
        passes = [
            (row, places[first::STRIDE])
            for row, places in enumerate(own)
            for first in range(min(STRIDE, len(places)))
        ]
        hidden = [np.array(ids[row]) for row, _ in passes]
        for tokens, (_, places) in zip(hidden, passes, strict=True):
            tokens[places] = mask_id
        losses = [np.zeros(len(tokens), np.float32) for tokens in ids]
        device, pad_id = self._model.device, self._tokenizer.pad_token_id or 0
        batches = padded_batches([each.tolist() for each in hidden], pad_id, device, _BATCH_TOKENS)
        for chosen, inputs in batches:
            asked = [(n, passes[p][0], at) for n, p in enumerate(chosen) for at in passes[p][1]]
            logits = self._logits_at(inputs, [n for n, _, _ in asked], [at for _, _, at in asked])
            true = torch.tensor([ids[row][at] for _, row, at in asked], device=device)
            found = torch.nn.functional.cross_entropy(logits, true, reduction="none")
            for (_, row, at), loss in zip(asked, found.tolist(), strict=True):
                losses[row][at] = loss
        return [each[places] for each, places in zip(losses, own, strict=True)]

    def _logits_at(
        self, inputs: dict[str, torch.Tensor], rows: list[int], places: list[int]
    ) -> torch.Tensor:
        """The head sees only these places, as a large vocabulary makes it the dearest part."""

        def keep(_: object, __: object, output: dict[str, torch.Tensor]) -> None:
            output["last_hidden_state"] = output["last_hidden_state"][rows, places][None]

        with self._model.base_model.register_forward_hook(keep):
            return self._model(**inputs).logits[0]
