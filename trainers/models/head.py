"""The classifier of Liu, Du, Xu and He on any backbone. Needs only torch and transformers."""

import inspect
from typing import Any, ClassVar

import torch
from torch import nn
from transformers import AutoConfig, AutoModel, PreTrainedConfig, PreTrainedModel
from transformers.modeling_outputs import SequenceClassifierOutput

FORMAT = 1


class StyleHeadConfig(PreTrainedConfig):
    """A backbone's config, and the size of the head on it."""

    model_type = "stylegauge-head"
    sub_configs: ClassVar[dict[str, Any]] = {"backbone_config": AutoConfig}

    def __init__(
        self,
        backbone_config: Any = None,
        state_size: int = 768,
        head_size: int = 256,
        pooling: str = "first",
        format: int = FORMAT,
        **kwargs: Any,
    ) -> None:
        if format > FORMAT:
            raise ValueError(f"This model has format {format}. Upgrade stylegauge to load it.")
        if isinstance(backbone_config, dict):
            backbone_config = AutoConfig.for_model(**backbone_config)
        self.backbone_config = backbone_config
        self.state_size = state_size
        self.head_size = head_size
        self.pooling = pooling
        self.format = format
        super().__init__(**kwargs)


class StyleHeadForSequenceClassification(PreTrainedModel):
    """logits = W₂h + b₂, with h = tanh(W₁x + b₁). `hidden_states`, if asked for, is (h,).

    x is the state of an encoder's first token, or of a decoder's last, which alone has seen all.
    XLNet's summary token is its last too.
    """

    config_class = StyleHeadConfig
    base_model_prefix = "backbone"
    _supports_sdpa = True

    def __init__(self, config: StyleHeadConfig, pretrained: Any = None) -> None:
        super().__init__(config)
        self.dense = nn.Linear(config.state_size, config.head_size)
        self.classifier = nn.Linear(config.head_size, config.num_labels)
        if pretrained is None:
            self._attach(AutoModel.from_config(config.backbone_config))
        self.post_init()
        if pretrained is not None:  # after post_init, which would draw its weights anew
            self._attach(pretrained)

    def _attach(self, backbone: Any) -> None:
        # Distributed training rejects weights that could learn and get no gradient.
        if isinstance(pooler := getattr(backbone, "pooler", None), nn.Module):
            pooler.requires_grad_(False)
        self.backbone = backbone
        self._backbone_inputs = set(inspect.signature(backbone.forward).parameters)

    def forward(
        self,
        input_ids: torch.Tensor,
        attention_mask: torch.Tensor | None = None,
        labels: torch.Tensor | None = None,
        output_hidden_states: bool = False,
        **_: Any,
    ) -> SequenceClassifierOutput:
        mask = torch.ones_like(input_ids) if attention_mask is None else attention_mask.long()
        seen = mask.cumsum(dim=1)  # [batch, token]
        options: dict[str, Any] = {"use_cache": False}
        if self.config.pooling == "last":  # so that padding on the left moves no position
            options["position_ids"] = (seen - 1).clamp(min=0)
        options = {name: value for name, value in options.items() if name in self._backbone_inputs}
        states = self.backbone(input_ids=input_ids, attention_mask=mask, **options)[0]
        token = (seen if self.config.pooling == "last" else mask).argmax(dim=1)
        h = torch.tanh(self.dense(states[torch.arange(len(states), device=token.device), token]))
        logits = self.classifier(h)  # [batch, style]
        return SequenceClassifierOutput(
            loss=None if labels is None else nn.functional.cross_entropy(logits.float(), labels),
            logits=logits,
            hidden_states=(h,) if output_hidden_states else None,
        )
