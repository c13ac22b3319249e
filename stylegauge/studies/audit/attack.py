"""The duplicate attack of Tikhonov et al. on a system's runs, measured after each step."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import cast

import numpy as np

from stylegauge.judges.choice import Judge
from stylegauge.metrics import METRICS, of_the_paper
from stylegauge.metrics.protocol import Rewrites, Runs
from stylegauge.progress import Countdown, activity
from stylegauge.studies.audit.options import AuditOptions
from stylegauge.studies.audit.results import Attack, SystemResults
from stylegauge.studies.audit.scoring import Scorer, add_scores
from stylegauge.text.bleu import Bleu

ATTACK_STEPS = 10
_MOST_ROWS = 10_000  # of a batch, whose time grows with its square


def add_attacks(
    results: Mapping[str, SystemResults],
    systems: Mapping[str, Rewrites],
    scorer: Scorer,
    attacker: Judge,
    options: AuditOptions,
) -> None:
    countdown = Countdown(len(systems))
    for name, rewrites in systems.items():
        batch, seed = options.attack_batch, options.seed
        results[name]["attack"] = _curves(rewrites.runs, scorer, attacker, batch, seed)
        countdown.step(f"attacked {name}")


@activity("running the duplicate attack")
def _curves(runs: Runs, scorer: Scorer, attacker: Judge, batch: int | None, seed: int) -> Attack:
    """Each metric before the attack and after each step, as the mean over runs."""
    task, bleu, curves, replaced = scorer.task, scorer.tokenisation.sentence_bleu, [], []
    assert task.targets is not None
    for outputs in runs:
        failed = (attacker(outputs) != task.targets) | [not text.strip() for text in outputs]
        donors = choose_donors(outputs, task.sources, task.targets, failed, bleu, batch)
        steps = scorer.examine(list(attack_steps(outputs, donors, failed, seed)), task.references)
        add_scores(steps, (METRICS[name]() for name in of_the_paper("style", "content")))
        curves.append({name: scores.of_runs() for name, scores in steps.scores.items()})
        replaced.append(np.mean(donors != np.arange(len(donors))))
    means = {name: np.mean([run[name] for run in curves], axis=0).tolist() for name in curves[0]}
    return cast(Attack, {"replaced": float(np.mean(replaced)), **means})


def choose_donors(
    outputs: Sequence[str],
    sources: Sequence[str],
    targets: Sequence[str],
    failed: np.ndarray,
    bleu: Bleu,
    batch: int | None = None,
) -> np.ndarray:
    """For each row, the row whose output the attack puts there: itself, if it stays."""
    donors = np.arange(len(outputs))
    size = batch or math.ceil(len(outputs) / math.ceil(len(outputs) / _MOST_ROWS))
    pools = defaultdict(list)
    for row, target in enumerate(targets):
        pools[row // size, target].append(row)
    for pool in map(np.array, pools.values()):
        takers, givers = pool[failed[pool]], pool[~failed[pool]]
        if len(takers) and len(givers):
            blocks = bleu.all_pairs([outputs[r] for r in givers], [sources[r] for r in takers])
            donors[takers] = givers[np.concatenate([block.argmax(axis=1) for block in blocks])]
    return donors


def attack_steps(
    outputs: Sequence[str], donors: np.ndarray, failed: np.ndarray, seed: int
) -> Iterator[list[str]]:
    """The outputs before the attack, and after each of ten equal groups of replacements."""
    current = list(outputs)
    yield list(current)
    shuffled = np.random.default_rng(seed).permutation(np.flatnonzero(failed))
    for group in np.array_split(shuffled, ATTACK_STEPS):
        for row in group:
            current[row] = outputs[donors[row]]
        yield list(current)
