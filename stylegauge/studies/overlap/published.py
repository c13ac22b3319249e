"""The published cross-overlap matrices, for studies in the paper's setting."""

from importlib import resources

import numpy as np

from stylegauge.builders.grid import STANDARD_ALPHAS, Cell
from stylegauge.stats.hoa import advantages
from stylegauge.studies.overlap.results import DatasetDescription, Published

_WHOLE_BIBLE_CHUNKS = 5500


def compare_with_paper(
    dataset: DatasetDescription, cells: list[Cell], accuracy: np.ndarray
) -> Published | None:
    """None unless the whole corpus, its order and the grid are the paper's."""
    if dataset["corpus"] != "bible" or (dataset["settings"] or {}).get("order") != "given":
        return None
    if (dataset["chunks"] or 0) < _WHOLE_BIBLE_CHUNKS or tuple(
        cell.alpha for cell in cells
    ) != STANDARD_ALPHAS:
        return None
    text = (resources.files("stylegauge.studies.overlap") / "published_overlap.txt").read_text(
        "utf-8"
    )
    table = np.loadtxt(text.splitlines())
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
