"""Less work in an encoder's last layer, of which the head reads only the first token.

Nothing here is saved with the model, and nothing changes its output beyond rounding.
"""

from functools import partial
from typing import Any

import torch

_BERT_FAMILY = ("bert", "roberta", "xlm-roberta", "electra")


def skip_unread_tokens(backbone: Any, in_attention_too: bool) -> None:
    """After the last attention, the other tokens are a third of the work in a model of two
    layers. In that attention, they are nearly all the work where the other layers are frozen."""
    if backbone.config.model_type not in _BERT_FAMILY:
        return
    attention = backbone.encoder.layer[-1].attention
    attention.output.register_forward_pre_hook(
        lambda _, states: tuple(state[:, :1] for state in states)
    )
    if in_attention_too:
        attention.self.forward = partial(_attend_from_first_token, attention.self)


def _attend_from_first_token(
    attention: Any, states: torch.Tensor, attention_mask: torch.Tensor | None = None, **_: Any
) -> tuple[torch.Tensor, None]:
    """No token needs a key or a value: q·Kx is Kᵀq·x, and Σ pVx is V Σ px."""
    by_head = (attention.num_attention_heads, attention.attention_head_size)
    query = attention.query(states[:, 0]).unflatten(-1, by_head) / by_head[1] ** 0.5
    keys, values = (each.weight.unflatten(0, by_head) for each in (attention.key, attention.value))
    scores = torch.einsum("bhd,hdw->bhw", query, keys) @ states.mT  # [batch, head, token]
    scores = scores + (query * attention.key.bias.view(by_head)).sum(-1, keepdim=True)
    if attention_mask is not None:  # [batch, 1, token, token]: true where seen, or to be added
        mask = attention_mask[:, :, 0]
        scores = scores.where(mask, -torch.inf) if mask.dtype == torch.bool else scores + mask
    weights = attention.dropout(scores.softmax(-1))
    attended = torch.einsum("bhw,hdw->bhd", weights @ states, values)
    attended = attended + weights.sum(-1, keepdim=True) * attention.value.bias.view(by_head)
    return attended.flatten(1)[:, None], None
