"""Our model classes, registered with transformers so that loading them runs no saved code."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import transformers
from transformers import AutoConfig, AutoModel, AutoModelForSequenceClassification

from stylegauge.trainers.models import editor, head, ngram, rewriter

transformers.utils.logging.disable_progress_bar()


def _register(model: Any, auto_class: Any) -> None:
    config = model.config_class
    AutoConfig.register(config.model_type, config, exist_ok=True)
    auto_class.register(config, model, exist_ok=True)
    # These copy the class's file into a saved model, which then loads without stylegauge.
    config.register_for_auto_class()
    model.register_for_auto_class(auto_class)


_register(ngram.NgramForSequenceClassification, AutoModelForSequenceClassification)
_register(head.StyleHeadForSequenceClassification, AutoModelForSequenceClassification)
REWRITERS = (rewriter.Rewriter, editor.Editor)
for _model in REWRITERS:
    _register(_model, AutoModel)


def label_maps(styles: Sequence[str]) -> dict[str, Any]:
    return {
        "id2label": dict(enumerate(styles)),
        "label2id": {style: index for index, style in enumerate(styles)},
    }


def save_pretrained(model: Any, tokenizer: Any, folder: Path) -> None:
    model.save_pretrained(str(folder))
    tokenizer.save_pretrained(str(folder))
