"""Heat maps of the cross-overlap matrices and of the HOA."""

import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from stylegauge.render.document import Figure
from stylegauge.render.numbers import number
from stylegauge.studies.overlap.results import ResultsForK

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure as Canvas


def _heat_map(
    axes: "Axes",
    values: np.ndarray,
    columns: list[float],
    rows: list[float],
    cmap: str,
    limits: tuple[float, float],
) -> None:
    low, high = limits
    mesh = axes.pcolormesh(
        values * 100, edgecolors="white", linewidth=0.5, cmap=cmap, vmin=low, vmax=high
    )
    axes.set_xticks(np.arange(len(columns)) + 0.5, map(str, columns))
    axes.set_yticks(np.arange(len(rows)) + 0.5, map(str, rows))
    axes.invert_yaxis()
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    for (row, column), value in np.ndenumerate(values):
        if not np.isnan(value):
            is_light = np.dot(mesh.to_rgba(value * 100)[:3], (0.3, 0.59, 0.11)) > 0.5
            axes.text(
                column + 0.5,
                row + 0.5,
                number(value, 100),
                ha="center",
                va="center",
                color="black" if is_light else "white",
                size=8,
                in_layout=False,
            )


def _side(alphas: Sequence[float]) -> float:
    return max(3.0, 0.45 * len(alphas) + 0.7)


def matrix_figure(k: str, result: ResultsForK, model: str) -> Figure:
    alphas, published = result["alphas"], result["published"]
    panels = [(textwrap.fill(model, 30), np.mean(result["accuracy"], axis=0))]
    caption = (
        f"Accuracy (%) for k = {k}. A row that fades away from the diagonal relied on content."
    )
    if published:
        panels.append((f"{published['model']} (published)", np.array(published["accuracy"])))
        correlation = number(published["correlation"], places=3)
        caption += f" The correlation with the published matrix is {correlation}."

    def draw(canvas: "Canvas") -> None:
        lowest = min(values.min() for _, values in panels) * 100
        grid = canvas.subplots(1, len(panels), squeeze=False)
        for axes, (title, values) in zip(grid[0], panels, strict=True):
            _heat_map(axes, values, alphas, alphas, "Blues", (lowest - 5, 100))
            axes.set(title=title, xlabel="test α", ylabel="train α")

    return Figure(
        f"accuracy_k{k}", caption, (_side(alphas) * len(panels), _side(alphas) - 0.3), draw
    )


def curve_figure(k: str, result: ResultsForK, training_alpha: float) -> Figure:
    """Accuracy against the training α, with the α of the user's own train split marked."""
    alphas, accuracy = result["alphas"], np.mean(result["accuracy"], axis=0) * 100

    def draw(canvas: "Canvas") -> None:
        axes = canvas.subplots()
        axes.plot(alphas, accuracy.diagonal(), "o--", label="tested at the same α")
        axes.plot(alphas, accuracy[:, -1], "s-", label=f"tested at α = {alphas[-1]}")
        mark = f"your train split (α = {training_alpha:.2f})"
        axes.axvline(training_alpha, color="black", linestyle=":", label=mark)
        axes.set(xlabel="train α", ylabel="accuracy (%)")
        canvas.legend(loc="outside upper center", ncols=2, frameon=False)

    return Figure(
        f"curve_k{k}",
        f"Accuracy (%) for k = {k}. The gap between the lines is what a test set as confounded as "
        "the training data overstates. The dotted line marks the α of your own train split.",
        (5.0, 3.4),
        draw,
    )


def hoa_figure(per_k: dict[str, ResultsForK]) -> Figure:
    gains = {}
    for k, result in per_k.items():
        accuracy = np.mean(result["accuracy"], axis=0)
        below = np.tri(len(accuracy), k=-1, dtype=bool)
        gains[k] = np.where(below, accuracy - accuracy.T, np.nan)[1:, :-1]
    columns = min(len(per_k), 2)
    rows = -(-len(per_k) // columns)
    side = max(_side(result["alphas"]) for result in per_k.values())

    def draw(canvas: "Canvas") -> None:
        reach = max(10, *(np.nanmax(abs(values)) * 100 for values in gains.values()))
        for place, (k, values) in enumerate(gains.items(), 1):
            axes, alphas = canvas.add_subplot(rows, columns, place), per_k[k]["alphas"]
            _heat_map(axes, values, alphas[:-1], alphas[1:], "RdBu", (-reach, reach))
            axes.set(title=f"k = {k}", xlabel="lower α", ylabel="higher α")

    return Figure(
        "hoa",
        "Higher-overlap advantage in points, for each pair of α. Blue: the model trained with more "
        "overlap travels better over the same distance.",
        (side * columns, (side - 0.8) * rows),
        draw,
    )
