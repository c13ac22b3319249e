"""The probe and the geometry in an overlap report, with the paper's figures."""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Literal

import numpy as np

from stylegauge.render.document import Block, Figure, Paragraph, ReportTable, Section
from stylegauge.render.numbers import number
from stylegauge.stats.geometry import Geometry
from stylegauge.studies.overlap.results import ProbeSummary, ResultsForK

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure as Canvas
    from matplotlib.typing import ColorType

_Pair = Literal["seen", "unseen"]
_PAIRS: tuple[_Pair, ...] = ("seen", "unseen")
_INTRODUCTION = (
    "How much content is left in the classifier's hidden layer? With the classifier frozen, "
    "a linear probe learns to find a passage's other translation among all test passages. A "
    "low score means that the layer has let go of content."
)


def probe_section(per_k: dict[str, ResultsForK]) -> Section:
    blocks: list[Block] = [Paragraph(_INTRODUCTION), *map(_finding, per_k, per_k.values())]
    blocks += [_table(per_k), _probe_figure(per_k)]
    blocks += [_dynamics_figure(k, result) for k, result in per_k.items()]
    return Section("Content retrieval and geometry", [*blocks, _spectrum_figure(per_k)])


def _finding(k: str, result: ResultsForK) -> Paragraph:
    probe, alphas = result["probe"], result["alphas"]
    seen, unseen = probe["seen"], probe["unseen"]
    first, *_, last = np.mean(seen["accuracy"], axis=0)
    text = (
        f"On the seen pair ({' and '.join(seen['styles'])}), the probe finds {first:.0%} of the "
        f"passages after training at α = {alphas[0]}, and {last:.0%} at α = {alphas[-1]} "
        f"(chance is {probe['chance']:.1%})."
    )
    if seen["fall"]["low"] is not None:
        low, high = (number(seen["fall"][end], 100) for end in ("low", "high"))
        text += f" The fall is {low} to {high} points (95% interval over seeds)."
    text += (
        f" The unseen pair is {' and '.join(unseen['styles'])}." if unseen else f" {probe['note']}"
    )
    return Paragraph(text, f"The probe with {k} styles:", in_terminal=True)


def _geometry(result: ResultsForK, pick: Callable[[Geometry], float]) -> np.ndarray:
    """[seed, α]; NaN where a model gave every text the same vector."""
    return np.array([[pick(g) if g else np.nan for g in row] for row in result["geometry"]])


def _series(result: ResultsForK) -> dict[str, np.ndarray]:
    seen, unseen = result["probe"]["seen"]["accuracy"], result["probe"]["unseen"]
    return {
        "seen": np.array(seen),
        "unseen": np.array(unseen["accuracy"]) if unseen else np.full(np.shape(seen), np.nan),
        "effective_rank": _geometry(result, lambda g: g["effective_rank"]),
        "participation_ratio": _geometry(result, lambda g: g["participation_ratio"]),
        "first_component": _geometry(result, lambda g: g["spectrum"][0]),
        "top_ten": _geometry(result, lambda g: sum(g["spectrum"][:10])),
    }


def _table(per_k: dict[str, ResultsForK]) -> ReportTable:
    rows, records = [], []
    for k, result in per_k.items():
        series = _series(result)
        for place, alpha in enumerate(result["alphas"]):
            cells, record = [k, str(alpha)], {"k": k, "train_alpha": alpha}
            for name, values in series.items():
                seeds = values[:, place]
                known = not np.isnan(seeds).any()
                mean = float(seeds.mean()) if known else None
                spread = float(seeds.std(ddof=1)) if known and len(seeds) > 1 else None
                margin = (
                    "" if spread is None or name not in _PAIRS else f" ± {number(spread, places=3)}"
                )
                cells.append(number(mean, places=3) + margin)
                record |= {name: mean, f"{name}_std": spread}
            rows.append(cells)
            records.append(record)
    return ReportTable(
        "probe",
        "Top-1 retrieval (mean ± standard deviation over seeds), and the geometry of the "
        "hidden layer on each model's own test set, with the share of variance in its "
        "leading components. n/a: no such pair, or a layer that does not vary.",
        ["k", "train α", "seen", "unseen", "eff. rank", "part. ratio", "first", "top ten"],
        rows,
        records,
        text_columns=2,
        in_terminal=True,
    )


def _line(
    axes: "Axes",
    x: Sequence[float],
    values: np.ndarray,
    label: str,
    color: "ColorType | None" = None,
) -> None:
    """The mean of values [seed, x], in a band from the lowest seed to the highest."""
    (line,) = axes.plot(x, values.mean(axis=0), marker="o", markersize=3, label=label, color=color)
    axes.fill_between(
        x, values.min(axis=0), values.max(axis=0), color=line.get_color(), alpha=0.2, linewidth=0
    )


def _retrieval_panels(
    canvas: "Canvas", probes: list[ProbeSummary], x_label: str
) -> Iterator[tuple["Axes", _Pair]]:
    """A panel for each pair that exists, to be drawn on; then the chance level and a legend."""
    pairs = [pair for pair in _PAIRS if any(probe[pair] for probe in probes)]
    panels = canvas.subplots(1, len(pairs), squeeze=False)[0]
    for axes, pair in zip(panels, pairs, strict=True):
        yield axes, pair
        axes.axhline(probes[0]["chance"], color="0.4", linestyle=":", label="chance")
        axes.set(title=f"{pair} pair", xlabel=x_label, ylabel="top-1 retrieval", ylim=(-0.03, 1.03))
    canvas.legend(*panels[0].get_legend_handles_labels(), loc="outside right center")


def _probe_figure(per_k: dict[str, ResultsForK]) -> Figure:
    def draw(canvas: "Canvas") -> None:
        probes = [result["probe"] for result in per_k.values()]
        for axes, pair in _retrieval_panels(canvas, probes, "train α"):
            for place, (k, result) in enumerate(per_k.items()):
                if scores := result["probe"][pair]:
                    accuracy = np.array(scores["accuracy"])
                    _line(axes, result["alphas"], accuracy, f"k = {k}", color=f"C{place}")

    return Figure(
        "probe", "Retrieval against the training overlap. A band spans the seeds.", (7.5, 3), draw
    )


def _dynamics_figure(k: str, result: ResultsForK) -> Figure:
    probe, alphas = result["probe"], result["alphas"]

    def draw(canvas: "Canvas") -> None:
        from matplotlib import colormaps

        for axes, pair in _retrieval_panels(canvas, [probe], "epoch"):
            retrieval = probe[pair]
            assert retrieval is not None
            curves = np.array(retrieval["by_epoch"])
            for place, alpha in enumerate(alphas):
                colour = colormaps["viridis"](0.9 * alpha)
                _line(axes, probe["epochs"], curves[:, place], f"α = {alpha}", color=colour)
            axes.locator_params("x", integer=True)

    caption = (
        f"Retrieval during training for k = {k}, by a fresh probe each time. Epoch 0 is the "
        "untrained head."
    )
    return Figure(f"dynamics_k{k}", caption, (7.5, 3), draw)


def _spectrum_figure(per_k: dict[str, ResultsForK]) -> Figure:
    def draw(canvas: "Canvas") -> None:
        panels = canvas.subplots(1, 2)
        titles = {"first_component": "first component", "top_ten": "top ten components"}
        for axes, (name, title) in zip(panels, titles.items(), strict=True):
            for k, result in per_k.items():
                _line(axes, result["alphas"], 100 * _series(result)[name], f"k = {k}")
            axes.set(title=title, xlabel="train α", ylabel="share of variance (%)")
        canvas.legend(*panels[0].get_legend_handles_labels(), loc="outside right center")

    return Figure(
        "spectrum",
        "The hidden layer's variance in its leading principal components.",
        (7.5, 3),
        draw,
    )
