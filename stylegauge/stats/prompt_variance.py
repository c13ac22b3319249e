"""How much of the variance between a system's runs comes from the wording of its prompts."""

import numpy as np


def variance_over_prompts(scores: np.ndarray, prompts: np.ndarray) -> tuple[float, int]:
    """The variance of the runs' mean, and its degrees of freedom.

    `prompts` numbers each run's prompt from 0. The seeds of one prompt share its luck, so the
    prompts are the sample. A few may agree by chance, so it is never less than the seeds give.
    """
    sizes, runs = np.bincount(prompts), len(scores)
    means = np.bincount(prompts, scores) / sizes
    of_prompts = means.var(ddof=1) * (sizes @ sizes) / runs**2
    of_seeds = ((scores - means[prompts]) ** 2).sum() / max(runs - len(sizes), 1) / runs
    return float(max(of_prompts, of_seeds)), len(sizes) - 1


def wording_share(scores: np.ndarray, prompts: np.ndarray) -> float | None:
    """The intraclass correlation of a one-way analysis of variance, and 0 where that is negative.

    None where the runs do not differ, or where no prompt has two of them, so that wording and
    seed cannot be told apart.
    """
    sizes, runs = np.bincount(prompts), len(scores)
    if not 1 < len(sizes) < runs or np.ptp(scores) < 1e-12:
        return None
    means = np.bincount(prompts, scores) / sizes
    between = sizes @ (means - scores.mean()) ** 2 / (len(sizes) - 1)
    within = ((scores - means[prompts]) ** 2).sum() / (runs - len(sizes))
    usual_size = (runs - sizes @ sizes / runs) / (len(sizes) - 1)
    of_wording = max(between - within, 0.0) / usual_size
    return float(of_wording / (of_wording + within))
