"""Training a transfer model. The paper's four reconstruct first, and then take every loss."""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import PreTrainedTokenizerFast

from stylegauge.builders.loading import Dataset, Split
from stylegauge.core.progress import log
from stylegauge.trainers import processes
from stylegauge.trainers.checkpoints import Checkpoint
from stylegauge.trainers.loop import Job, Loop, Workplace, new_accelerator
from stylegauge.trainers.models.edit_search import Weights
from stylegauge.trainers.models.editor import Editor
from stylegauge.trainers.models.rewriter import Rewriter, RewriterConfig, to_sentence
from stylegauge.trainers.pretrained import label_maps, save_pretrained
from stylegauge.trainers.settings import EDITOR, TransferSettings, settings_of
from stylegauge.trainers.systems.editor.editing import Editing
from stylegauge.trainers.systems.gru.objective import RECONSTRUCTION, Networks, loss_weights
from stylegauge.trainers.words import (
    CLITIC_TOKEN,
    PAD,
    UNKNOWN,
    find_words,
    is_cased,
    word_tokenizer,
)

_END = "[END]"
_TEMPERATURE_STAGES, _LOWEST_TEMPERATURE = 5, 0.001


@dataclass(frozen=True)
class TrainedRewriter:
    model: Rewriter | Editor
    tokenizer: Any

    def rewrite(self, texts: Sequence[str], targets: Sequence[str]) -> list[str]:
        outputs: dict[int, str] = {}
        for style in dict.fromkeys(targets):
            rows = [row for row, target in enumerate(targets) if target == style]
            found = self.model.rewrite([texts[row] for row in rows], style, self.tokenizer)
            outputs.update(zip(rows, found, strict=True))
        return [outputs[row] for row in range(len(texts))]

    def save(self, folder: Path) -> None:
        save_pretrained(self.model, self.tokenizer, folder)


class TransferTrainer:
    """It is given the train split alone, so no test text and no judge can reach a model."""

    def __init__(self, train: Split, settings: TransferSettings) -> None:
        train.check_two_styles()
        self.settings, self.styles, self.data_hash = settings, train.styles, train.content_hash()
        self.tokenizer = _tokenizer(train.texts, settings.vocabulary)
        encoded = self.tokenizer(train.texts, add_special_tokens=False)["input_ids"]
        fitting = [row for row, ids in enumerate(encoded) if 0 < len(ids) <= settings.max_tokens]
        if left_out := len(encoded) - len(fitting):
            log.warning(
                f"{left_out:,} of {len(encoded):,} training texts are empty or over "
                f"{settings.max_tokens} tokens, and are left out. Raise --max-tokens to keep them."
            )
        kept = train.take(fitting)
        kept.check_trainable()
        self._ids, self._labels = [tuple(encoded[r]) for r in fitting], torch.tensor(kept.labels)

    def fit(
        self,
        architecture: str,
        seed: int,
        checkpoints: tuple[Path, Path],
        logs: Path,
        sharing: AbstractContextManager[None] | None = None,
    ) -> TrainedRewriter:
        """`checkpoints` are those of the two phases. The first is the same for every architecture,
        and is kept at its last step; `sharing` is held while it is in use."""
        settings = self.settings
        common = {"seed": seed, "data": self.data_hash}
        if architecture == EDITOR:
            conditions = settings_of(EDITOR, settings, "second_phase") | common
            return self._fit_editor(seed, Checkpoint(checkpoints[1], conditions), logs)
        torch.set_flush_denormal(True)  # soft words are full of them: 2.7 times faster
        try:
            networks = self._networks(seed)
            first = Checkpoint(
                checkpoints[0], settings_of(architecture, settings, "second_phase") | common
            )
            steps = self._steps(settings.reconstruction_steps, settings.reconstruction_epochs)
            job = self._gru_job(
                networks, RECONSTRUCTION, steps, settings.reconstruction_rate, lambda step: 1.0
            )
            with sharing or nullcontext():
                processes.from_main(None)  # the others wait too, while the first waits for it
                place = Workplace(first, logs, f"reconstruction_seed{seed}", keep_last=True)
                Loop(new_accelerator(settings, logs), job, settings, seed, place).run()
            # A new module, as accelerate has wrapped the old one for its own loop.
            reconstructing, networks = networks, self._networks(seed)
            networks.load_state_dict(reconstructing.state_dict())
            second = Checkpoint(
                checkpoints[1],
                settings_of(architecture, settings) | common | {"architecture": architecture},
            )
            steps = self._steps(settings.transfer_steps, settings.transfer_epochs)
            weights = loss_weights(architecture, settings)
            job = self._gru_job(
                networks,
                weights,
                steps,
                settings.learning_rate,
                lambda step: temperature(step, steps),
            )
            place = Workplace(second, logs, f"{architecture}_seed{seed}")
            # Another seed, or this phase would repeat the first one's batches.
            Loop(new_accelerator(settings, logs), job, settings, seed + (1 << 32), place).run()
        finally:
            torch.set_flush_denormal(False)
        return TrainedRewriter(networks.rewriter, self.tokenizer)

    def _fit_editor(self, seed: int, checkpoint: Checkpoint, logs: Path) -> TrainedRewriter:
        settings = self.settings
        words = self.tokenizer.convert_ids_to_tokens(range(len(self.tokenizer)))
        editing = Editing(self._ids, self._labels, words, settings.editor_phrases)
        torch.manual_seed(seed)
        model = editing.new_model(
            hidden_size=settings.editor_size,
            max_tokens=settings.max_tokens,
            search=Weights(max_edits=settings.max_edits, edit=settings.edit_cost)._asdict(),
            **label_maps(self.styles),
        )
        job = self._job(
            model,
            min(settings.editor_steps, self._steps(0, settings.editor_epochs)),
            settings.reconstruction_rate,
            lambda prepared, rows, step: editing.losses(prepared, rows, model.device),
        )
        place = Workplace(checkpoint, logs, f"{EDITOR}_seed{seed}")
        Loop(new_accelerator(settings, logs), job, settings, seed, place).run()
        return TrainedRewriter(model, self.tokenizer)

    def describe(
        self, architecture: str, seed: int, dataset: Dataset, config: str
    ) -> dict[str, Any]:
        used = {"config": config, "train_rows": len(self._ids), "train_hash": self.data_hash}
        return {
            "task": "transfer",
            "architecture": architecture,
            "settings": settings_of(architecture, self.settings),
            "seed": seed,
            "pretrained": None,
            "processes": processes.count(),
            "styles": self.styles,
            "dataset": dataset.describe() | used,
        }

    def _steps(self, steps: int, epochs: int) -> int:
        return steps or epochs * math.ceil(len(self._ids) / self.settings.rows_per_step)

    def _networks(self, seed: int) -> Networks:
        torch.manual_seed(seed)
        sizes = (
            "embedding_size",
            "content_size",
            "style_size",
            "attention_size",
            "dropout",
            "tie_output",
            "max_tokens",
        )
        options = {name: getattr(self.settings, name) for name in sizes}
        config = RewriterConfig(len(self.tokenizer), **options, **label_maps(self.styles))
        return Networks(Rewriter(config), self.settings)

    def _gru_job(
        self,
        networks: Networks,
        weights: Mapping[str, float],
        steps: int,
        rate: float,
        temperature_at: Callable[[int], float],
    ) -> Job:
        def losses(prepared: Any, rows: np.ndarray, step: int) -> dict[str, torch.Tensor]:
            device = networks.rewriter.device
            x = to_sentence([self._ids[row] for row in rows], device)
            return prepared(x, self._labels[rows].to(device), weights, temperature_at(step))

        return self._job(networks, steps, rate, losses)

    def _job(self, model: torch.nn.Module, steps: int, rate: float, losses: Any) -> Job:
        return Job(
            model,
            torch.optim.Adam(model.parameters(), fused=True),
            list(map(len, self._ids)),
            steps,
            lambda step: rate * (min(2 - 2 * step / steps, 1) if self.settings.rate_decay else 1),
            losses,
            lambda epoch: {},
        )


def temperature(step: int, steps: int) -> float:
    """τ starts at 1, and halves after each fifth of the phase: each epoch, in the paper."""
    return max(0.5 ** (_TEMPERATURE_STAGES * step // steps), _LOWEST_TEMPERATURE)


def _tokenizer(texts: Sequence[str], most: int) -> Any:
    lowercase = not is_cased(texts)
    words = find_words(texts, lowercase, most, CLITIC_TOKEN, least=2)
    return PreTrainedTokenizerFast(
        tokenizer_object=word_tokenizer([_END, *words], lowercase, CLITIC_TOKEN),
        pad_token=PAD,
        unk_token=UNKNOWN,
        eos_token=_END,
        split_special_tokens=True,
    )
