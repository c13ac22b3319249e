"""Opening a saved rewriter."""

from typing import Any

from transformers import AutoConfig, AutoModel, AutoTokenizer

from stylegauge.core.errors import UserError, as_user_error
from stylegauge.core.style_accuracy import load_pretrained, process_device
from stylegauge.files.location import locate
from stylegauge.trainers.models.editor import EditorConfig
from stylegauge.trainers.models.rewriter import RewriterConfig
from stylegauge.trainers.systems.gru.training import TrainedRewriter


def load_rewriter(argument: Any) -> TrainedRewriter:
    """Through our own registered class: no code from the model's folder runs."""
    location = locate(argument, "model")
    options = {"revision": location.revision, "trust_remote_code": False}
    with as_user_error():
        config = load_pretrained(AutoConfig, location.path, **options)
        if not isinstance(config, RewriterConfig | EditorConfig):
            raise UserError(
                f"{location.path} is a {config.model_type} model. Give one that "
                "trainers/transfer.py or `stylegauge retrain --keep-models` saved."
            )
        model = load_pretrained(AutoModel, location.path, **options)
        tokenizer = load_pretrained(AutoTokenizer, location.path, **options)
    return TrainedRewriter(model.to(process_device()), tokenizer)
