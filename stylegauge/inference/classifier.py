"""A pretrained classifier's probabilities, for texts or for pairs of texts."""

import hashlib
from collections.abc import Callable, Sequence
from functools import cached_property
from os import PathLike
from typing import Any

import numpy as np

from stylegauge.errors import UserError
from stylegauge.inference.batching import BATCH_TOKENS, Text, token_limit, unpadded_batches
from stylegauge.inference.loading import for_inference
from stylegauge.inference.pretrained_model import Batches, PretrainedModel
from stylegauge.inference.windows import Cutter, Window, by_window, weighted_mean

# The last feed-forward layer, in the models whose head reads the first token alone.
_LAST_FEED_FORWARD = {
    "BertForSequenceClassification": "encoder.layer.{}.intermediate",
    "DistilBertForSequenceClassification": "transformer.layer.{}.ffn",
    "RobertaForSequenceClassification": "encoder.layer.{}.intermediate",
}


def _skip_unread_tokens(model: Any) -> None:
    """That layer gets the first token only. The residual sum broadcasts its answer."""
    is_stock = type(model).__module__.startswith("transformers.")
    if is_stock and (path := _LAST_FEED_FORWARD.get(type(model).__name__)):
        layer = model.base_model.get_submodule(path.format(model.config.num_hidden_layers - 1))
        layer.register_forward_pre_hook(lambda _, inputs: inputs[0][:, :1])


def describe_outputs(config: Any) -> tuple[list[str], bool]:
    """A classifier's labels, and whether each has a probability of its own (a sigmoid)."""
    if config.problem_type == "regression":
        raise UserError(
            "The judge is a regression model, and nothing says where on its scale a style begins. "
            "In Python, give a function that turns its numbers into styles."
        )
    labels = [str(config.id2label[n]) for n in range(config.num_labels)]
    return labels, len(labels) == 1 or config.problem_type == "multi_label_classification"


class PretrainedClassifier:
    """A transformers model for sequence classification."""

    def __init__(self, model: str | PathLike[str], trust_remote_code: bool) -> None:
        self._pretrained = PretrainedModel(model, trust_remote_code)
        self.name, self.revision = self._pretrained.name, self._pretrained.revision
        self.labels, self.multi_label = self._pretrained.fact(
            "outputs", lambda: describe_outputs(self._loaded[0].config)
        )

    @property
    def weights_hash(self) -> str:
        """The same for equal weights, whatever files hold them."""

        def compute() -> str:
            digest = hashlib.sha256()
            for _, tensor in sorted(self._loaded[0].state_dict().items()):
                digest.update(tensor.cpu().contiguous().numpy().data)
            return digest.hexdigest()

        return self._pretrained.fact("classifier's weights", compute)

    def probabilities(
        self,
        texts: Sequence[Text],
        join: Callable[[list[np.ndarray], list[Window]], np.ndarray] = weighted_mean,
    ) -> np.ndarray:
        """[text, label]. A row sums to 1, unless the model is `multi_label`.

        `join` makes a text's probabilities of those of its windows.
        """
        pretrained = self._pretrained
        windows = pretrained.windows("classifying", texts, self._cutter)
        parts = by_window(
            windows, lambda each: pretrained.results("probabilities", each, self._classify, float)
        )
        return np.reshape(list(map(join, parts, windows)), (len(texts), len(self.labels)))

    def _cutter(self) -> Cutter:
        model, tokenizer = self._loaded
        return Cutter(tokenizer, token_limit(model, tokenizer))

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        from transformers import AutoModelForSequenceClassification, AutoTokenizer

        load = self._pretrained.load
        model, loading = load(AutoModelForSequenceClassification, output_loading_info=True)
        if loading["missing_keys"]:
            path = self._pretrained.location.path
            raise UserError(f"{path} is no trained classifier, so it would judge at random.")
        _skip_unread_tokens(model)
        return for_inference(model), load(AutoTokenizer)

    def _classify(self, texts: list[Text]) -> Batches:
        import torch

        model, tokenizer = self._loaded
        # Without a padding token, a decoder insists on one text at a time.
        tokens = 1 if getattr(model.config, "pad_token_id", None) is None else BATCH_TOKENS
        for rows, inputs in unpadded_batches(tokenizer, texts, model.device, tokens):
            with torch.inference_mode():
                logits = model(**inputs).logits.cpu().double()
            yield rows, (logits.sigmoid() if self.multi_label else logits.softmax(-1)).numpy()
