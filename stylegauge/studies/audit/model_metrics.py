"""The two optional metrics that need a pretrained model."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from transformers import AutoModel, AutoModelForCausalLM, AutoTokenizer

from stylegauge.core.errors import UserError, as_user_error
from stylegauge.core.scores import RowScores
from stylegauge.core.style_accuracy import load_pretrained, padded_batches, token_limit
from stylegauge.hub.location import locate


class _Pretrained:
    def __init__(self, auto_class: Any, argument: Any, trust_remote_code: bool) -> None:
        location = locate(argument, "model")
        options = {"revision": location.revision, "trust_remote_code": trust_remote_code}
        with as_user_error():
            self.tokenizer = load_pretrained(AutoTokenizer, location.path, **options)
            model = load_pretrained(auto_class, location.path, **options)
        self.model = model.to("cuda" if torch.cuda.is_available() else "cpu").float().eval()
        self.name = location.name

    def batches(self, ids: Sequence[Sequence[int]]) -> Iterator[tuple[list[int], dict[str, Any]]]:
        limit = token_limit(self.model, self.tokenizer)
        return padded_batches([row[:limit] for row in ids], 0, self.model.device)


class Fluency(_Pretrained):
    """Perplexity per token of the whole output, so that no one short sentence decides it."""

    def __init__(self, argument: Any, trust_remote_code: bool) -> None:
        super().__init__(AutoModelForCausalLM, argument, trust_remote_code)
        self._known: dict[str, np.ndarray] = {}  # runs share many of their texts
        self._start = self.tokenizer.bos_token_id
        if self._start is None:
            self._start = self.tokenizer.eos_token_id
        if self._start is None or self.tokenizer.mask_token_id is not None:
            raise UserError(
                f"{self.name} is no causal language model. Give one such as distilgpt2."
            )

    @torch.inference_mode()
    def _losses(self, texts: Sequence[str]) -> np.ndarray:
        """[row, (loss, tokens)]."""
        ids = self.tokenizer([text.strip() for text in texts], add_special_tokens=False)[
            "input_ids"
        ]
        result = np.zeros((len(ids), 2))
        for rows, inputs in self.batches([[self._start, *row] for row in ids]):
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


class Similarity(_Pretrained):
    """The cosine of an output and its source, each the mean of its token states."""

    def __init__(self, argument: Any, trust_remote_code: bool) -> None:
        super().__init__(AutoModel, argument, trust_remote_code)

    @torch.inference_mode()
    def embed(self, texts: Sequence[str]) -> np.ndarray:
        vectors: dict[int, np.ndarray] = {}
        for rows, inputs in self.batches(self.tokenizer(list(texts))["input_ids"]):
            states = self.model(**inputs).last_hidden_state * inputs["attention_mask"][..., None]
            unit = torch.nn.functional.normalize(states.sum(1), dim=-1)
            vectors.update(zip(rows, unit.cpu().numpy(), strict=True))
        return np.array([vectors[row] for row in range(len(texts))], float)

    def __call__(self, runs: Sequence[Sequence[str]], sources: Sequence[str]) -> RowScores:
        given = self.embed(sources)
        return RowScores.mean_of(np.array([(self.embed(run) * given).sum(axis=1) for run in runs]))
