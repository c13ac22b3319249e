"""An overlap study's finished runs → its results and rows, with the remedies and the paper's."""

from importlib import resources

import numpy as np
import pyarrow as pa
from scipy import special

from stylegauge.builders.grid import STANDARD_ALPHAS, Cell
from stylegauge.files.migrations import newest
from stylegauge.files.storage import fingerprint
from stylegauge.progress import log
from stylegauge.stats.cross_overlap import Analysis, widened
from stylegauge.stats.hoa import advantages
from stylegauge.stats.intervals import (
    RESAMPLES,
    Estimate,
    Measurement,
    clustered_share,
    combine,
    interval,
    item_variance,
)
from stylegauge.stats.remedies import TriedRemedy, judge_remedies
from stylegauge.stats.scores import RowScores, measure
from stylegauge.studies.overlap.results import (
    DatasetDescription,
    OverlapRemedies,
    OverlapResults,
    Published,
    ResultsForK,
)
from stylegauge.studies.overlap.study import OverlapStudy
from stylegauge.trainers.classifiers import REMEDIES
from stylegauge.trainers.classifiers.remedies import try_remedies
from stylegauge.version import VERSION, versions

_WHOLE_BIBLE_CHUNKS = 5500


def overlap_results(study: OverlapStudy) -> tuple[OverlapResults, pa.Table]:
    """The results, and a row per test text and model."""
    data = study.data
    dataset = data.describe()
    per_k: dict[str, ResultsForK] = {}
    rows = []
    analyses = {k: study.analysis(k) for k in data.cells}
    fooled = [k for k, analysis in analyses.items() if analysis["verdict"] == "shortcut"]
    # With topics, the most labels are nearest to the user's own task.
    repaired = fooled and fooled[-1 if data.topics(fooled[0]) else 0]
    for k, cells in data.cells.items():
        rows += [_rows(study, cell) for cell in cells]
        styles, folds = data.split(cells[0], "test").styles, study.folds.get(k)
        result: ResultsForK = {
            "styles": styles,
            **analyses[k],
            "published": compare_with_paper(dataset, cells, np.array(analyses[k]["accuracy"])),
            "data_shortcut": data.shortcuts().get(str(k)),
            "remedies": _remedies(study, k, analyses[k]) if k == repaired else None,
            "folds": folds.count if folds else None,
            "topics": data.topics(k),
            "left_out": 0 if folds else data.left_out(k),
        }
        if study.probe:
            records = [[study.finished(study.run_for(c, n)) for c in cells] for n in study.seeds]
            scores = [[record["probe"] for record in row] for row in records]
            result["probe"] = study.probe.summarise(scores, styles)
            result["geometry"] = [[record["geometry"] for record in row] for row in records]
        per_k[str(k)] = result
    results: OverlapResults = {
        "kind": "overlap",
        "format": newest("results"),
        "versions": versions(),
        "model": study.learner.name,
        "settings": study.settings,
        "seeds": study.seeds,
        "resamples": RESAMPLES,
        "dataset": dataset,
        "k": per_k,
        "models": {},
        "warnings": [],
    }
    return results, pa.concat_tables(rows)


def _rows(study: OverlapStudy, tested: Cell) -> pa.Table:
    """A row per test text and model. A text's rows are neighbours, so they compress well."""
    data, test, predictions = study.data, study.tested(tested), study.predictions(tested)
    topic = {"topic": pa.array(test.columns["topic"])} if data.topics(tested.k) else {}
    by_row = predictions.transpose(2, 0, 1)
    row, seed, trained = (index.ravel() for index in np.indices(by_row.shape))
    alphas = np.array([float(cell.alpha) for cell in data.cells[tested.k]])
    labels, styles = np.array(test.labels)[row], pa.array(test.styles)
    return pa.table(
        {
            "k": np.full(len(row), tested.k),
            "seed": seed,
            "train_alpha": alphas[trained],
            "eval_alpha": np.full(len(row), float(tested.alpha)),
            "chunk_id": pa.array(map(str, test.columns["chunk_id"])).take(row),
            "text": pa.array(test.texts).take(row),
            "label": styles.take(labels),
            "prediction": styles.take(by_row.ravel()),
            "correct": by_row.ravel() == labels,
            **{name: values.take(row) for name, values in topic.items()},
        }
    )


def _remedies(study: OverlapStudy, k: int, analysis: Analysis) -> OverlapRemedies:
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
    hits = {name: np.equal(labels, test.labels) for name, labels in predictions.items()}
    trials, best = judge_remedies({n: paired_gain(hits[n], studied, groups, count) for n in hits})
    return {
        "train_alpha": float(trained.alpha),
        "studied_accuracy": float(studied.mean()),
        "trials": {n: {"accuracy": _accuracy(hits[n], groups, count), **trials[n]} for n in hits},
        "recommended": best,
        "overlap_helps": analysis["overlap_trained_accuracy"]["low"] > float(studied.mean()),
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
    if not topics["is_confounded"]:
        return below_highest[:2][-1]
    return next(cell for cell in below_highest if float(cell.alpha) == topics["nearest_alpha"])


def paired_gain(
    hits: np.ndarray, studied: np.ndarray, groups: np.ndarray, folds: int | None
) -> TriedRemedy:
    """A remedy's hits against the studied model's, as [seed, row], so the gain covers its seeds."""
    items = int(groups.max()) + 1
    paired = measure({"gain": RowScores.mean_of(hits.astype(float) - studied)}, groups)["gain"]
    gain = Measurement(paired.runs, widened(paired.resampled, folds))
    error, freedom = combine([gain.run_variance()], item_variance(gain.resampled, items))
    p = float(special.stdtr(freedom, -gain.value / error) if error else gain.value <= 0)
    # The rule of three: where few chunks differ, the bootstrap shows too little error.
    return TriedRemedy(interval(gain.value, error, freedom, (-1, 1)), p, least_gain=3 / items)


def _accuracy(hits: np.ndarray, groups: np.ndarray, folds: int | None) -> Estimate:
    accuracy = clustered_share(hits, groups)
    ends = widened(np.array([accuracy["low"], accuracy["high"]]), folds, accuracy["value"])
    accuracy["low"], accuracy["high"] = np.clip(ends, 0, 1).tolist()
    return accuracy


def compare_with_paper(
    dataset: DatasetDescription, cells: list[Cell], accuracy: np.ndarray
) -> Published | None:
    """None unless the whole corpus, its order and the grid are the paper's."""
    if dataset["corpus"] != "bible" or (dataset["settings"] or {}).get("order") != "given":
        return None
    is_whole = (dataset["chunks"] or 0) >= _WHOLE_BIBLE_CHUNKS
    if not is_whole or tuple(cell.alpha for cell in cells) != STANDARD_ALPHAS:
        return None
    file = resources.files("stylegauge.studies.overlap") / "published_overlap.txt"
    table = np.loadtxt(file.read_text("utf-8").splitlines())
    published = (table[table[:, 0] == cells[0].k, 2:] / 100).round(3)
    ours = accuracy.mean(axis=0).ravel()
    flat = np.ptp(ours) < 1e-12
    return {
        "model": "RoBERTa-large",
        "accuracy": published.tolist(),
        "hoa": float(advantages(published).mean()),
        "correlation": None if flat else float(np.corrcoef(ours, published.ravel())[0, 1]),
        "note": "Our matrix is constant, so it has no correlation." if flat else None,
    }
