"""The public functions, one per command. Each loads its heavy libraries only when called."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

PathLike = str | os.PathLike[str]


def _listed(values: Any) -> list[Any]:
    if isinstance(values, Iterable) and not isinstance(values, str):
        return list(values)
    return [] if values is None else [values]


def _folder(path: PathLike) -> Path:
    return Path(path).expanduser()


def build_bible(
    out: PathLike,
    *,
    source: PathLike = "builtin",
    alpha: float | str | Iterable[float | str] | None = None,
    k: int | Iterable[int] | None = None,
    order: str = "given",
    seed: int = 0,
    normalise: bool = True,
) -> dict[str, Any]:
    """Build the parallel Bible datasets into `out`, and return the folder's manifest.

    `source` is "builtin", "ebible" or a folder. `alpha` and `k` default to the paper's grid.
    """
    from stylegauge.builders.bible import builder
    from stylegauge.builders.sampler import Grid

    grid = Grid.of(_listed(alpha), _listed(k), order, seed)
    return builder.build_bible(source, grid, normalise, _folder(out))


def overlap(
    dataset: PathLike,
    out: PathLike,
    *,
    model: Any = "ngram",
    k: int | Iterable[int] | None = None,
    seeds: int = 3,
    preset: str = "cpu",
    overwrite: bool = False,
    **settings: Any,
) -> dict[str, Any]:
    """Run the content overlap study into `out`, and return what `results.json` holds.

    `settings` override the preset's. Finished runs in `out` are reused.
    """
    from stylegauge.builders.loading import Dataset
    from stylegauge.reports.folder import results_folder, write_results
    from stylegauge.studies.overlap import OverlapStudy
    from stylegauge.studies.overlap_data import OverlapData
    from stylegauge.trainers.learners import choose_learner

    learner = choose_learner(model, preset, settings)
    data = OverlapData(Dataset(dataset), _listed(k))
    with results_folder(_folder(out), "overlap") as folder:
        study = OverlapStudy(data, learner, seeds, folder.path, overwrite)
        study.train()
        results, rows = study.results()
        write_results(folder, results, rows)
        study.store.forget_other_conditions()
    return results


def report(folder: PathLike) -> dict[str, Any]:
    """Redraw the report, figures and tables of a study's folder, and return its results."""
    from stylegauge.reports.folder import redraw

    return redraw(_folder(folder))
