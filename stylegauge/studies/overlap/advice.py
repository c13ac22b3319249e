"""Whether another classifier does better than the studied one on the same confounded rows."""

import numpy as np
from scipy import special

from stylegauge.builders.grid import Cell
from stylegauge.files.storage import fingerprint
from stylegauge.progress import log
from stylegauge.stats.cross_overlap import widened
from stylegauge.stats.intervals import (
    Measurement,
    clustered_share,
    combine,
    interval,
    item_variance,
)
from stylegauge.stats.scores import RowScores, measure
from stylegauge.studies.overlap.results import Remedies, RemedyTrial, is_confounded
from stylegauge.studies.overlap.study import OverlapStudy
from stylegauge.trainers.classifiers import REMEDIES
from stylegauge.trainers.classifiers.remedies import try_remedies
from stylegauge.version import VERSION


def measure_remedies(study: OverlapStudy, k: int) -> Remedies:
    """Each remedy is trained where the shortcut matters, and tested at the highest α."""
    cells, folds = study.data.cells[k], study.folds.get(k)
    trained, tested = _cell_to_repair(study, k), cells[-1]
    test, count = study.tested(tested), folds.count if folds else None
    key = [trained.name, count, REMEDIES, VERSION, test.texts, study.data.topics_hash()]
    part = f"remedies_{fingerprint(key)[:16]}"
    if (predictions := study.store.load(part, "part")) is None:
        log.info(f"Trying other classifiers on {trained.name}")
        predictions = {n: labels.tolist() for n, labels in _predict(study, trained, tested).items()}
        study.store.save(part, predictions, "part")
    studied = study.predictions(tested)[:, cells.index(trained)] == test.labels
    groups = np.unique(test.columns["chunk_id"], return_inverse=True)[1]
    trials = {
        name: compare(np.equal(labels, test.labels), studied, groups, len(predictions), count)
        for name, labels in predictions.items()
    }
    helping = [name for name, trial in trials.items() if trial["helps"]]
    return {
        "train_alpha": float(trained.alpha),
        "studied_accuracy": float(studied.mean()),
        "trials": trials,
        "recommended": max(helping, key=lambda name: trials[name]["gain"]["value"], default=None),
    }


def _predict(study: OverlapStudy, trained: Cell, tested: Cell) -> dict[str, np.ndarray]:
    """Each remedy's labels for the rows that the studied model was tested on."""
    folds, without = study.folds.get(trained.k), [study.learner.name]
    if folds is None:
        return try_remedies(study.data.split(trained, "train"), study.tested(tested).texts, without)
    per_fold = [
        try_remedies(folds.train(trained, fold), folds.test(tested, fold).texts, without)
        for fold in range(folds.count)
    ]
    return {
        name: folds.gathered(tested, [each[name] for each in per_fold])
        for name in per_fold[0]
        if all(name in each for each in per_fold)
    }


def _cell_to_repair(study: OverlapStudy, k: int) -> Cell:
    """The lowest α of parallel text. With topics, the nearest to the user's own training data.

    Where that is hardly confounded it is the second lowest: at the lowest, topics repair nothing.
    """
    below_highest, topics = study.data.cells[k][:-1], study.data.topics(k)
    if topics is None:
        return below_highest[0]
    if not is_confounded(topics, float(study.data.cells[k][-1].alpha)):
        return below_highest[:2][-1]
    return min(below_highest, key=lambda cell: abs(float(cell.alpha) - topics["training_alpha"]))


def compare(
    hits: np.ndarray, studied: np.ndarray, groups: np.ndarray, tried: int, folds: int | None
) -> RemedyTrial:
    """A remedy's hits against the studied model's, as [seed, row], so the gain covers its seeds.

    It helps if the gain is above zero by Bonferroni's bound for the number that were `tried`.
    """
    items = int(groups.max()) + 1
    paired = measure({"gain": RowScores.mean_of(hits.astype(float) - studied)}, groups)["gain"]
    gain = Measurement(paired.runs, widened(paired.resampled, folds))
    error, freedom = combine([gain.run_variance()], item_variance(gain.resampled, items))
    margin = max(float(special.stdtrit(freedom, 1 - 0.025 / tried)) * error, 3 / items)
    accuracy = clustered_share(hits, groups)
    ends = widened(np.array([accuracy["low"], accuracy["high"]]), folds, accuracy["value"])
    accuracy["low"], accuracy["high"] = np.clip(ends, 0, 1).tolist()
    return {
        "accuracy": accuracy,
        "gain": interval(gain.value, error, freedom, (-1, 1)),
        "helps": gain.value > margin,
    }
