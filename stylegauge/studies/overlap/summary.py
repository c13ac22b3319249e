"""An overlap study's finished runs → its results and rows."""

import numpy as np
import pyarrow as pa

from stylegauge.builders.grid import Cell
from stylegauge.files.migrations import newest
from stylegauge.stats.intervals import RESAMPLES
from stylegauge.studies.overlap.advice import measure_remedies
from stylegauge.studies.overlap.published import compare_with_paper
from stylegauge.studies.overlap.results import OverlapResults, Remedies, ResultsForK, RobustTrial
from stylegauge.studies.overlap.study import OverlapStudy
from stylegauge.version import versions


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
        remedies = measure_remedies(study, k) if k == repaired else None
        result: ResultsForK = {
            "styles": styles,
            **analyses[k],
            "published": compare_with_paper(dataset, cells, np.array(analyses[k]["accuracy"])),
            "data_shortcut": data.shortcuts().get(str(k)),
            "robust": _robust(remedies),
            "remedies": remedies,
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
    }
    return results, pa.concat_tables(rows)


def _robust(remedies: Remedies | None) -> RobustTrial | None:
    trial = remedies["trials"].get("robust") if remedies else None
    return {"accuracy": trial["accuracy"], "gain": trial["gain"]} if trial else None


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
