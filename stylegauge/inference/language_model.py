"""A causal language model's loss on a text."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from transformers import (
    MODEL_FOR_MASKED_LM_MAPPING,
    AutoConfig,
    AutoModelForCausalLM,
    AutoTokenizer,
)

from stylegauge.core.errors import UserError, as_user_error
from stylegauge.core.style_accuracy import (
    load_pretrained,
    padded_batches,
    process_device,
    token_limit,
)
from stylegauge.files.location import locate

_BATCH_TOKENS, _BATCH_LOGITS = 4096, 1 << 28  # Gemma has 256,000 logits for each token


def _is_causal(config: Any) -> bool:
    """transformers also loads encoders as causal models, and they see the word they predict."""
    if type(config) in MODEL_FOR_MASKED_LM_MAPPING and not config.is_encoder_decoder:
        return bool(getattr(config, "is_decoder", False) or getattr(config, "causal", False))
    return not (
        config.is_encoder_decoder
        or getattr(config, "use_bidirectional_attention", None) in (True, "all")
        or getattr(config, "attn_type", None) == "bi"
    )


class LanguageModel:
    """A causal language model."""

    def __init__(self, model: Any, trust_remote_code: bool) -> None:
        location = locate(model, "model")
        self.name = location.name
        options = {"revision": location.revision, "trust_remote_code": trust_remote_code}
        refusal = f"{self.name} is no causal language model. Give one such as distilgpt2."
        with as_user_error():
            if not _is_causal(load_pretrained(AutoConfig, location.path, **options)):
                raise UserError(refusal)
            self.tokenizer = load_pretrained(AutoTokenizer, location.path, **options)
            model, loading = load_pretrained(
                AutoModelForCausalLM, location.path, output_loading_info=True, **options
            )
        config = model.config.get_text_config()
        starts = [self.tokenizer.bos_token_id, self.tokenizer.eos_token_id]
        starts.append(getattr(config, "bos_token_id", None))
        if loading["missing_keys"] or starts.count(None) == len(starts):
            raise UserError(refusal)
        self._start = next(start for start in starts if start is not None)
        self._batch_tokens = min(_BATCH_TOKENS, _BATCH_LOGITS // config.vocab_size)
        self.model = model.to(process_device()).float().eval()

    @torch.inference_mode()
    def losses(self, texts: Sequence[str]) -> np.ndarray:
        """[row, (loss, tokens)]."""
        ids = self.tokenizer([text.strip() for text in texts], add_special_tokens=False)[
            "input_ids"
        ]
        result = np.zeros((len(ids), 2))
        limit = token_limit(self.model, self.tokenizer)
        ids = [[self._start, *row][:limit] for row in ids]
        for rows, inputs in padded_batches(ids, 0, self.model.device, self._batch_tokens):
            logits, counted = self.model(**inputs).logits[:, :-1], inputs["attention_mask"][:, 1:]
            actual = logits.gather(-1, inputs["input_ids"][:, 1:, None])[..., 0]
            losses = (logits.logsumexp(-1) - actual) * counted
            result[rows] = torch.stack([losses.sum(1), counted.sum(1)], dim=1).cpu().numpy()
        return result
