"""A pretrained model as a style classifier: what `--model` means where it is no name of ours."""

import os
from collections.abc import Iterable
from dataclasses import dataclass

from stylegauge.text.escaping import markdown
from stylegauge.trainers.classifiers.protocol import Classifier, Learner, Training, pipeline_usage
from stylegauge.trainers.settings import LoopSettings, loop_setting, setting


@dataclass(frozen=True)
class TransformerSettings(LoopSettings):
    """How a pretrained model is fine-tuned."""

    accumulation: int = loop_setting("accumulation", 1, paper=4)
    group_by_length: bool = loop_setting("group_by_length", True, paper=False)
    epochs: int = setting(4, "Passes over the train split.", least=1, paper=50, unless="max_steps")
    max_steps: int = setting(0, "Train for this many steps instead; 0 for --epochs.", least=0)
    learning_rate: float = setting(3e-4, "AdamW's peak rate.", above=0, paper=2e-5)
    weight_decay: float = setting(0.01, "AdamW's weight decay.", least=0)
    warmup_share: float = setting(0.1, "The share of steps that warm up.", least=0, most=1)
    rate_decay: bool = setting(False, "Lower the rate linearly to 0 after the warm-up.", paper=True)
    max_tokens: int = setting(
        512, "Longer texts are cut in training, and then read in windows.", least=3
    )
    frozen_layers: int = setting(
        0, "Train only the layers after these, which then read each text once.", least=0
    )
    attention_dropout: bool = setting(
        False, "Keep the model's attention dropout; slow on a CPU.", paper=True
    )
    balance_topics: bool = setting(
        False, "Train a pretrained model as if no topic favoured a label; needs a topic column."
    )
    gradient_checkpointing: bool = setting(False, "Trade time for memory.", incidental=True)


class TransformerLearner(Learner):
    """Fine-tunes a pretrained encoder or decoder, and takes its name."""

    name, Settings = "pretrained", TransformerSettings
    usage = pipeline_usage(", truncation=True")
    has_representation = True
    settings: TransformerSettings

    def __init__(
        self, settings: TransformerSettings, model: str | os.PathLike[str], trust_remote_code: bool
    ) -> None:
        from stylegauge.trainers.classifiers.transformer.backbones import Backbone

        super().__init__(settings)
        self.needs_topics = settings.balance_topics
        self.backbone = Backbone(model, trust_remote_code)
        location, self._revision = self.backbone.location, self.backbone.revision
        self.name = self.pretrained = location.name
        self.base_model = None if location.is_local else location.path
        if self.backbone.has_own_code:
            self.cannot_save = "its saved copy could not find the backbone's own code"
        self.token_ids: dict[str, list[int]] = {}  # by text, for all the runs of a study
        self.expected: list[str] = []  # the texts that those runs will read

    def expect(self, texts: Iterable[str]) -> None:
        self.expected = list(texts)

    def fit(self, training: Training) -> Classifier:
        from stylegauge.trainers.classifiers.transformer.training import fine_tune

        return fine_tune(self, training)

    def conditions(self) -> dict[str, object]:
        return super().conditions() | {"revision": self._revision}

    def summary(self) -> str:
        balanced = " It was trained as if no topic favoured a label, and needs no topic to predict."
        frozen = self.settings.frozen_layers
        part = f"above its first {frozen} layers" if frozen else "whole"
        return (
            f"{markdown(self.name)}, fine-tuned {part} under a head of 256 tanh units. The head "
            "reads the first token of an encoder, or the last of a decoder. These are the weights "
            f"of the last step.{balanced if self.needs_topics else ''}"
        )
