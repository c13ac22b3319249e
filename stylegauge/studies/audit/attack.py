"""The duplicate attack on a system's runs, measured after each step."""

from typing import Any

import numpy as np

from stylegauge.core.gaming import attack_steps, choose_donors
from stylegauge.core.progress import activity
from stylegauge.judges.choice import Judge
from stylegauge.studies.audit.scoring import Runs, Scorer


@activity("running the duplicate attack")
def attack_curves(
    runs: Runs, scorer: Scorer, internal: Judge, batch: int | None, seed: int
) -> dict[str, Any]:
    """Each metric before the attack and after each step, as the mean over runs."""
    task, curves, replaced = scorer.task, [], []
    assert task.targets is not None
    for outputs in runs:
        failed = (internal(outputs) != task.targets) | [not text.strip() for text in outputs]
        donors = choose_donors(
            outputs, task.sources, task.targets, failed, scorer.sentence_bleu, batch
        )
        steps = list(attack_steps(outputs, donors, failed, seed))
        scores = scorer.main_metrics(steps, task.references).scores
        curves.append({name: s.score(s.statistics.sum(axis=1)) for name, s in scores.items()})
        replaced.append(np.mean(donors != np.arange(len(donors))))
    means = {
        name: np.mean([curve[name] for curve in curves], axis=0).tolist() for name in curves[0]
    }
    return {"replaced": float(np.mean(replaced)), **means}
