"""The duplicate attack on a system's runs, measured after each step."""

from collections.abc import Mapping
from typing import cast

import numpy as np

from stylegauge.judges.choice import Judge
from stylegauge.metrics import METRICS, of_the_paper
from stylegauge.metrics.protocol import Rewrites, Runs
from stylegauge.progress import Countdown, activity
from stylegauge.studies.audit.options import AuditOptions
from stylegauge.studies.audit.results import Attack, SystemResults
from stylegauge.studies.audit.scoring import Scorer, add_scores
from stylegauge.text.gaming import attack_steps, choose_donors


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
