"""The one training loop, on accelerate: steps, accumulation, checkpoints and tracking."""

import gc
import math
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from accelerate import Accelerator
from accelerate.state import AcceleratorState
from accelerate.tracking import get_available_trackers

from stylegauge.errors import UserError
from stylegauge.progress import duration, log
from stylegauge.trainers.checkpoints import Checkpoint
from stylegauge.trainers.settings import LoopSettings

_SECONDS_BETWEEN_LINES = (60, 20)  # within an epoch, and at its end
Losses = Callable[[torch.nn.Module, np.ndarray, int], dict[str, torch.Tensor]]

# Sorting within this many steps saves most of the padding, and leaves batches well mixed.
_STEPS_PER_GROUP = 50


@dataclass
class Job:
    """`losses(model, rows, step)` gives means over the rows; its "loss" is the one minimised.
    `after_epoch(epoch)` gives values to log, and is called with 0 before the first step."""

    name: str  # of its logs
    checkpoint: Checkpoint
    model: torch.nn.Module
    optimizer: torch.optim.Optimizer
    lengths: Sequence[int]
    steps: int
    rate: Callable[[int], float]
    losses: Losses
    after_epoch: Callable[[int], dict[str, float]] = lambda epoch: {}
    keep_last: bool = False  # whether the last step gets a checkpoint too


def warmed_up_rate(
    peak: float, steps: int, warmup_share: float, decays: bool
) -> Callable[[int], float]:
    """The rate of each step: it rises linearly to `peak`, and then stays or falls linearly."""
    warm_up = math.ceil(warmup_share * steps)

    def rate(step: int) -> float:
        if step < warm_up:
            return peak * (step + 1) / warm_up
        return peak * ((steps - step) / (steps - warm_up) if decays else 1)

    return rate


def new_accelerator(settings: LoopSettings, logs: Path) -> Accelerator:
    trackers = [name.strip() for name in settings.log_with.split(",") if name.strip()]
    available = list(map(str, get_available_trackers()))
    if unknown := [name for name in trackers if name not in available]:
        raise UserError(
            f"--log-with {unknown[0]}: accelerate has no such tracker, or its package is not "
            f"installed. Installed: {', '.join(available) or 'none'}."
        )
    if settings.mixed_precision == "fp16" and not torch.accelerator.is_available():
        raise UserError("--mixed-precision fp16 needs a GPU. Use bf16 or no.")
    gc.collect()  # mixed precision ties the last training's model and optimiser in a cycle
    # The state is process-wide, and a second training with another precision would raise.
    AcceleratorState._reset_state()
    return Accelerator(
        mixed_precision=settings.mixed_precision, log_with=trackers or None, project_dir=str(logs)
    )


@contextmanager
def explaining_out_of_memory() -> Iterator[None]:
    try:
        yield
    except (RuntimeError, MemoryError) as error:
        on_cpu = isinstance(error, MemoryError) or "can't allocate memory" in str(error)
        if not (on_cpu or isinstance(error, torch.OutOfMemoryError)):
            raise
        raise UserError(
            "Out of memory. Halve --batch-size and double --accumulation, or fine-tune with "
            "--gradient-checkpointing: finished work stays valid with both. --mixed-precision bf16 "
            "and a lower --max-tokens help too, but are other settings."
        ) from error


class Loop:
    """Runs a job to its last step, going on from its checkpoint."""

    def __init__(
        self, accelerator: Accelerator, job: Job, settings: LoopSettings, seed: int
    ) -> None:
        self.accelerator, self.job, self.settings, self.seed = accelerator, job, settings, seed
        self.model, self.optimizer = accelerator.prepare(job.model, job.optimizer)
        self._state = (job.model, job.optimizer, accelerator.scaler)
        self._per_epoch = math.ceil(len(job.lengths) / settings.rows_per_step)

    def run(self) -> int:
        """Train to the last step, and return the number of epochs that this took."""
        self.accelerator.init_trackers(self.job.name, asdict(self.settings) | {"seed": self.seed})
        try:
            with explaining_out_of_memory():
                self._run_from(self._restore())
        finally:
            # Not end_training(), which would also end the process group that the next run needs.
            for tracker in self.accelerator.trackers:
                tracker.finish()
        self.job.model.eval()
        return math.ceil(self.job.steps / self._per_epoch)

    def _restore(self) -> int:
        done = self.job.checkpoint.restore(*self._state)
        if len(set(self.accelerator.gather_for_metrics([done], use_gather_object=True))) > 1:
            raise UserError("The machines see different checkpoints. Put --out on a shared disk.")
        if 0 < done < self.job.steps:
            log.info(f"Resuming {self.job.name} after step {done}")
        return done

    def _run_from(self, first: int) -> None:
        job, settings = self.job, self.settings
        started = last_line = time.monotonic()
        if first == 0:
            self.accelerator.log(job.after_epoch(0), step=0)
        for step in range(first, job.steps):
            epoch, place = divmod(step, self._per_epoch)
            if place == 0 or step == first:
                grouping = (settings.rows_per_step, settings.group_by_length)
                batches = epoch_steps(job.lengths, *grouping, self.seed, epoch)
            values, done = self._step(batches[place], step), step + 1
            is_last = done == job.steps
            ends_epoch = is_last or place == self._per_epoch - 1
            if ends_epoch:
                values |= job.after_epoch(epoch + 1)
            self.accelerator.log(values | {"learning_rate": job.rate(step)}, step=done)
            is_saved = (is_last and job.keep_last) or done % settings.checkpoint_steps == 0
            if is_saved and self.accelerator.is_main_process:
                job.checkpoint.save(done, *self._state)
            if is_last or time.monotonic() - last_line > _SECONDS_BETWEEN_LINES[ends_epoch]:
                last_line = time.monotonic()
                left = duration((last_line - started) / (done - first) * (job.steps - done))
                shown = ", ".join(f"{name} {value:.3f}" for name, value in values.items())
                log.info(f"  epoch {epoch + 1}, step {done}/{job.steps}: {shown}, {left} left")

    def _step(self, rows: np.ndarray, step: int) -> dict[str, float]:
        accelerator, settings = self.accelerator, self.settings
        rank, processes = accelerator.process_index, accelerator.num_processes
        torch.manual_seed(int(np.random.SeedSequence([self.seed, step, rank]).generate_state(1)[0]))
        self.model.train()
        parts = np.array_split(rows, settings.accumulation * processes)[rank::processes]
        totals: Any = Counter()
        for number, part in enumerate(parts, 1):
            share = len(part) / len(rows)
            with accelerator.no_sync(self.model) if number < len(parts) else nullcontext():
                # With no rows left for it, a process still joins the sum of gradients, at weight 0.
                losses = self.job.losses(self.model, part if len(part) else rows[:1], step)
                # accelerate averages over processes and its own accumulation; we weigh by rows.
                scale = share * processes * accelerator.gradient_accumulation_steps
                accelerator.backward(losses["loss"] * scale)
            totals.update({name: value.detach().float() * share for name, value in losses.items()})
        values = accelerator.reduce(torch.stack(list(totals.values())), "sum")
        if not values.isfinite().all():
            raise UserError(
                f"The loss turned NaN or infinite at step {step + 1}. Lower --learning-rate, "
                "set --max-grad-norm 1, or use --mixed-precision bf16 or no in place of fp16."
            )
        if settings.max_grad_norm:
            accelerator.clip_grad_norm_(self.model.parameters(), settings.max_grad_norm)
        for group in self.optimizer.param_groups:
            group["lr"] = self.job.rate(step)
        self.optimizer.step()
        self.optimizer.zero_grad()
        return dict(zip(totals, values.tolist(), strict=True))


def epoch_steps(
    lengths: Sequence[int], rows_per_step: int, group_by_length: bool, seed: int, epoch: int
) -> list[np.ndarray]:
    """The rows of each optimiser step. They depend on the seed alone, not on the hardware."""
    generator, sizes = np.random.default_rng([seed, epoch]), np.asarray(lengths)
    order = generator.permutation(len(sizes))
    if group_by_length:
        groups = _cut(order, rows_per_step * _STEPS_PER_GROUP)
        order = np.concatenate([rows[np.argsort(sizes[rows], kind="stable")] for rows in groups])
    steps = _cut(order, rows_per_step)
    return [steps[index] for index in generator.permutation(len(steps))]


def _cut(rows: np.ndarray, size: int) -> list[np.ndarray]:
    return [rows[start : start + size] for start in range(0, len(rows), size)]
