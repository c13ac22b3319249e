"""A GRU that is safe under bf16. Needs only torch."""

from typing import Any

import torch
from torch import nn


class GRU(nn.GRU):
    """Autocast runs cuDNN's GRU in fp16 even where bf16 is asked for, and bf16 training scales no
    loss, so small gradients would vanish. There, this one runs in fp32."""

    def forward(self, inputs: Any, state: Any = None) -> Any:
        device = inputs.device.type
        if not (
            torch.backends.cudnn.is_acceptable(self.weight_hh_l0)
            and torch.is_autocast_enabled(device)
            and torch.get_autocast_dtype(device) == torch.bfloat16
        ):
            return super().forward(inputs, state)
        with torch.autocast(device, enabled=False):
            return super().forward(inputs.float(), None if state is None else state.float())
