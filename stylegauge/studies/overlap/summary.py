"""An overlap study's finished runs → its results and rows."""

import numpy as np
import pyarrow as pa

from stylegauge.core.cross_overlap import analyse
from stylegauge.core.grid import Cell, alpha_text
from stylegauge.core.intervals import RESAMPLES, clustered_share
from stylegauge.core.scores import RowScores, measure
from stylegauge.core.version import versions
from stylegauge.studies.overlap.data import OverlapData
from stylegauge.studies.overlap.published import compare_with_paper
from stylegauge.studies.overlap.results import OverlapResults, ResultsForK, RobustTrial
from stylegauge.studies.overlap.study import OverlapStudy
from stylegauge.trainers.classifiers import REMEDY
from stylegauge.trainers.classifiers.choice import choose_learner
from stylegauge.trainers.classifiers.protocol import Training

RESULTS_FORMAT = 1


def overlap_results(study: OverlapStudy) -> tuple[OverlapResults, pa.Table]:
    """The results, and a row per test text and model."""
    data = study.data
    dataset = data.describe()
    per_k: dict[str, ResultsForK] = {}
    rows = []
    for k, cells in data.cells.items():
        records = [
            [study.finished(study.run_for(cell, seed)) for cell in cells] for seed in study.seeds
        ]
        tests, correct = [data.split(cell, "test") for cell in cells], []
        for cell, test in zip(cells, tests, strict=True):
            alpha = alpha_text(cell.alpha)
            predictions = np.array([[r["predictions"][alpha] for r in row] for row in records])
            correct.append(predictions == test.labels)  # [seed, train α, row]
            rows.append(_rows(data, cell, predictions))
        chunks = [data.chunk_ids(cell, "test") for cell in cells]
        analysis = analyse(correct, chunks, [float(cell.alpha) for cell in cells], k)
        is_first = not any(earlier["robust"] for earlier in per_k.values())
        is_fooled = analysis["verdict"] == "shortcut" and study.learner.name != REMEDY
        studied = correct[-1][:, 0]
        result: ResultsForK = {
            "styles": tests[0].styles,
            **analysis,
            "published": compare_with_paper(dataset, cells, np.array(analysis["accuracy"])),
            "data_shortcut": data.shortcuts().get(str(k)),
            "robust": _try_remedy(study, cells, studied) if is_fooled and is_first else None,
        }
        if study.probe:
            scores = [[record["probe"] for record in row] for row in records]
            result["probe"] = study.probe.summarise(scores, tests[0].styles)
            result["geometry"] = [[record["geometry"] for record in row] for row in records]
        per_k[str(k)] = result
    results: OverlapResults = {
        "kind": "overlap",
        "format": RESULTS_FORMAT,
        "versions": versions(),
        "model": study.learner.name,
        "settings": study.settings,
        "seeds": study.seeds,
        "resamples": RESAMPLES,
        "dataset": dataset,
        "k": per_k,
    }
    return results, pa.concat_tables(rows)


def _try_remedy(study: OverlapStudy, cells: list[Cell], studied: np.ndarray) -> RobustTrial:
    """The remedy, trained at the lowest α and tested at the highest, beside the study's model.

    `studied` has that model's hits as [seed, row], so the gain's interval covers its seeds.
    """
    data = study.data
    train, test = data.split(cells[0], "train"), data.split(cells[-1], "test")
    training = Training(REMEDY, train, None, 0, study.store.checkpoint(REMEDY), study.out / "logs")
    remedy = choose_learner(REMEDY, "cpu", {}, trust_remote_code=False).fit(training)
    hits = np.asarray(remedy.predict(test.texts)) == test.labels
    groups = np.unique(data.chunk_ids(cells[-1], "test"), return_inverse=True)[1]
    gain = measure({"gain": RowScores.mean_of(hits.astype(float) - studied)}, groups)["gain"]
    return {"accuracy": clustered_share(hits, groups), "gain": gain.estimate(int(groups.max()) + 1)}


def _rows(data: OverlapData, tested: Cell, predictions: np.ndarray) -> pa.Table:
    """A row per test text and model. A text's rows are neighbours, so they compress well."""
    test = data.split(tested, "test")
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
            "chunk_id": pa.array(data.chunk_ids(tested, "test")).take(row),
            "text": pa.array(test.texts).take(row),
            "label": styles.take(labels),
            "prediction": styles.take(by_row.ravel()),
            "correct": by_row.ravel() == labels,
        }
    )
