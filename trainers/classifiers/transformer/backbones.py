"""Loading a pretrained encoder or decoder, to put the classifier's head on."""

import copy
import os
import re
from pathlib import Path
from typing import Any

import torch
import transformers
from transformers import AutoConfig, AutoModel, AutoTokenizer

from stylegauge.errors import UserError, as_user_error
from stylegauge.files.location import locate
from stylegauge.files.storage import file_hash, fingerprint
from stylegauge.inference.batching import token_limit
from stylegauge.inference.loading import check_weights, load_pretrained
from stylegauge.inference.revision import held_to, record_model, revision_of
from stylegauge.trainers.classifiers.transformer import TransformerSettings
from stylegauge.trainers.classifiers.transformer.first_token import skip_unread_tokens
from stylegauge.trainers.models.head import StyleHeadConfig, StyleHeadForSequenceClassification
from stylegauge.trainers.pretrained import label_maps


class Backbone:
    """A pretrained model, checked when it is named and loaded anew for each training."""

    def __init__(self, argument: str | os.PathLike[str], trust_remote_code: bool) -> None:
        self.location = locate(argument, "model")
        commit = None if self.location.is_local else revision_of(self.location)
        revision = held_to(self.location, commit).revision
        self._options = {"revision": revision, "trust_remote_code": trust_remote_code}
        config = self._load(AutoConfig)
        if config.is_encoder_decoder or not isinstance(getattr(config, "hidden_size", None), int):
            raise UserError(
                f"{self.location.name} is a {config.model_type} model. Give a pretrained encoder "
                "(such as roberta-base) or decoder-only model (such as distilgpt2), or ngram."
            )
        self.has_own_code = not type(config).__module__.startswith("transformers.")
        self.revision = self._folder_hash() if self.location.is_local else commit
        record_model(self.location.name, self.revision)

    def _load(self, auto_class: Any, **options: Any) -> Any:
        with as_user_error():
            return load_pretrained(auto_class, self.location.path, **self._options, **options)

    def _folder_hash(self) -> str:
        """What tells these weights from others of the same name, as a commit does."""
        files = sorted(path for path in Path(self.location.path).iterdir() if path.is_file())
        return fingerprint([file_hash(path) for path in files if path.suffix != ".md"])

    def classifier(self, styles: list[str], settings: TransformerSettings) -> tuple[Any, Any]:
        """The model with a new head, drawn from torch's generator, and its tokenizer."""
        config, tokenizer = self._load(AutoConfig), self._load(AutoTokenizer)
        if not settings.attention_dropout:
            for name in config.to_dict():
                if re.fullmatch(r"(attention|attn)_\w*drop\w*", name):
                    setattr(config, name, 0.0)
        backbone = self._weights(config)
        reads_forward, width = _try_out(backbone, tokenizer)
        if tokenizer.pad_token is None:
            tokenizer.pad_token = tokenizer.eos_token or tokenizer.unk_token
        tokenizer.padding_side = "right"
        tokenizer.model_max_length = min(
            token_limit(backbone, tokenizer) or settings.max_tokens, settings.max_tokens
        )
        if settings.gradient_checkpointing:
            with as_user_error():
                backbone.activation_checkpointing_enable({"use_reentrant": False})
        reads_last = reads_forward or _ends_with_summary_token(tokenizer)
        if not reads_last:
            skip_unread_tokens(backbone, in_attention_too=settings.frozen_layers > 0)
        _freeze_unused_weights(backbone)
        backbone.config.name_or_path = self.location.name  # or a local path would be saved
        head = StyleHeadConfig(
            # A copy, as the head's config would reset the backbone's kind of attention.
            copy.deepcopy(backbone.config),
            state_size=width,
            pooling="last" if reads_last else "first",
            pad_token_id=tokenizer.pad_token_id,
            **label_maps(styles),
        )
        return StyleHeadForSequenceClassification(head, backbone), tokenizer

    def _weights(self, config: Any) -> Any:
        # transformers would list the pretraining head, which is meant to be left behind.
        verbosity = transformers.logging.get_verbosity()
        transformers.logging.set_verbosity_error()
        try:
            backbone, loading = self._load(AutoModel, config=config, output_loading_info=True)
        finally:
            transformers.logging.set_verbosity(verbosity)
        check_weights(self.location.name, loading["missing_keys"])
        return backbone


@torch.no_grad()
def _try_out(backbone: Any, tokenizer: Any) -> tuple[bool, int]:
    """Whether the first token is blind to later ones, and the width of a state. Configs and
    tokenizers tell neither reliably."""
    special = set(tokenizer.all_special_ids)
    first, second, third = [n for n in range(len(special) + 3) if n not in special][:3]
    ids = torch.tensor([[first, second, second], [first, third, third]])
    states = backbone(input_ids=ids, attention_mask=torch.ones_like(ids))[0]
    moved = (states[0] - states[1]).norm(dim=-1)
    return bool(moved[0] <= 1e-5 * moved[-1]), states.shape[-1]


def _ends_with_summary_token(tokenizer: Any) -> bool:
    """XLNet puts the token that stands for the whole text last."""
    ids = tokenizer("a")["input_ids"]
    return len(ids) > 1 and ids[0] != ids[-1] == tokenizer.cls_token_id


def _freeze_unused_weights(backbone: Any) -> None:
    """Distributed training rejects weights that get no gradient: XLNet's for masks and pairs."""
    if backbone.config.model_type == "xlnet":
        for name, weights in backbone.named_parameters():
            if name.endswith(("mask_emb", "seg_embed", "r_s_bias")):
                weights.requires_grad_(False)
