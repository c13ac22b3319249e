"""The two optional metrics that need a pretrained model."""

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
from stylegauge.core.scores import RowScores
from stylegauge.core.style_accuracy import (
    load_pretrained,
    padded_batches,
    process_device,
    token_limit,
)
from stylegauge.files.location import locate
from stylegauge.inference.sentence_encoder import SentenceEncoder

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


class Fluency:
    """Perplexity per token of the whole output, so that no one short sentence decides it."""

    def __init__(self, argument: Any, trust_remote_code: bool) -> None:
        location = locate(argument, "model")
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
        self._known: dict[str, np.ndarray] = {}  # runs share many of their texts
        self.model = model.to(process_device()).float().eval()

    @torch.inference_mode()
    def _losses(self, texts: Sequence[str]) -> np.ndarray:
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

    def __call__(self, runs: Sequence[Sequence[str]], sources: Sequence[str]) -> RowScores:
        if new := list(dict.fromkeys(t for run in runs for t in run if t not in self._known)):
            self._known.update(zip(new, self._losses(new), strict=True))
        return RowScores(np.array([[self._known[t] for t in run] for run in runs]), _perplexity)


def _perplexity(sums: np.ndarray) -> np.ndarray:
    with np.errstate(invalid="ignore"):  # empty outputs have none
        return np.exp(sums[..., 0] / sums[..., 1])


class Similarity(SentenceEncoder):
    """The cosine of the embeddings of an output and its source."""

    def __call__(self, runs: Sequence[Sequence[str]], sources: Sequence[str]) -> RowScores:
        of_sources = self.embed(sources)
        return RowScores.mean_of(
            np.array([(self.embed(run) * of_sources).sum(axis=1) for run in runs])
        )
