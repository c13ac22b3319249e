"""The figures of an audit, after those of Tikhonov et al."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from stylegauge.core.comparison import pareto_front
from stylegauge.reports.audit.metrics import shown
from stylegauge.reports.document import Figure
from stylegauge.studies.audit.floors import FLOORS
from stylegauge.studies.audit.results import (
    AuditResults,
    SystemResults,
    curve_of,
    runs_of,
    score_of,
)

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.figure import Figure as Canvas

_MARKERS = "osD^v<>ph"


def _styles(results: AuditResults) -> dict[str, dict[str, Any]]:
    """Colour and shape both differ, for readers who see no colour."""
    return {
        name: {"color": "0.25", "marker": FLOORS[system["floor"]].marker}
        if system["floor"]
        else {"color": f"C{place % 10}", "marker": _MARKERS[place % len(_MARKERS)]}
        for place, (name, system) in enumerate(results["systems"].items())
    }


def _point(
    results: AuditResults, system: SystemResults, metric: str
) -> tuple[float, list[list[float]]]:
    """The value, and the lengths of its error bars."""
    score, scale = score_of(system, metric), shown(results, metric).scale
    assert score is not None
    value, low, high = score["value"], score["low"], score["high"]
    if low is None or high is None:
        low = high = value
    return value * scale, [[(value - low) * scale], [(high - value) * scale]]


def _legend(canvas: "Canvas", handles: "Mapping[str, Artist]") -> None:
    # Given outright, as matplotlib would skip a name that begins with an underscore.
    canvas.legend(list(handles.values()), list(handles), loc="outside right center", fontsize=8)


def trade_off_figure(results: AuditResults, metric: str) -> Figure:
    systems = {name: s for name, s in results["systems"].items() if score_of(s, metric)}
    accuracy = results["axes"][0]

    def draw(canvas: "Canvas") -> None:
        axes, handles, styles, means = canvas.subplots(), {}, _styles(results), {}
        for name, system in systems.items():
            (x, x_error), (y, y_error) = (
                _point(results, system, metric),
                _point(results, system, accuracy),
            )
            axes.errorbar(x, y, y_error, x_error, color=styles[name]["color"], linewidth=1)
            title = f"{name} (floor)" if system["floor"] == name != "human" else name
            (handles[title],) = axes.plot(x, y, linestyle="none", markersize=6, **styles[name])
            if len(system["runs"]) > 1:
                runs = runs_of(system, metric), np.multiply(runs_of(system, accuracy), 100)
                axes.scatter(*runs, s=12, alpha=0.45, linewidths=0, **styles[name])
            if not system["floor"]:
                means[name] = (x, y)
        if len(front := sorted(means[name] for name in pareto_front(means))) > 1:
            line = axes.step(
                *np.transpose(front), "--", where="pre", color="0.6", linewidth=1, zorder=0
            )
            handles["Pareto front"] = line[0]
        axes.set(xlabel=shown(results, metric).heading, ylabel=shown(results, accuracy).heading)
        _legend(canvas, handles)

    caption = (
        f"{shown(results, accuracy).label.capitalize()} against {shown(results, metric).label}, "
        "with 95% intervals. Small points are single runs. Where several systems are passed by no "
        "other on both, a dashed line joins them."
    )
    return Figure(f"accuracy_{metric}", caption, (7, max(4, 0.2 * len(systems))), draw)


def ranking_figure(results: AuditResults, metric: str) -> Figure:
    systems = [(name, s) for name, s in results["systems"].items() if score_of(s, metric)]
    systems.sort(key=lambda pair: _point(results, pair[1], metric)[0])

    def draw(canvas: "Canvas") -> None:
        axes = canvas.subplots()
        for place, (_, system) in enumerate(systems):
            value, error = _point(results, system, metric)
            axes.barh(
                place, value, 0.65, xerr=error, color="0.75" if system["floor"] else "#6aa5d8"
            )
            if len(runs := runs_of(system, metric)) > 1:
                axes.scatter(runs, [place] * len(runs), s=6, color="black", zorder=3)
        axes.set_yticks(range(len(systems)), [name for name, _ in systems])
        axes.set(xlabel=shown(results, metric).heading)

    caption = (
        f"Each system's {shown(results, metric).label}, with 95% intervals and a point per run. "
        "The floors and the human rewrite are grey."
    )
    return Figure(metric, caption, (6, 0.8 + 0.26 * len(systems)), draw)


def attack_figure(results: AuditResults, metrics: list[str]) -> Figure:
    def draw(canvas: "Canvas") -> None:
        handles, styles = {}, _styles(results)
        for place, metric in enumerate(metrics, 1):
            axes = canvas.add_subplot(2, 2, place)
            for name, system in results["systems"].items():
                if curves := system.get("attack"):
                    values = np.multiply(curve_of(curves, metric), shown(results, metric).scale)
                    steps = np.linspace(0, 100, len(values))
                    (handles[name],) = axes.plot(
                        steps, values, markersize=3, linewidth=1, **styles[name]
                    )
            axes.set(xlabel="failed rows replaced (%)", ylabel=shown(results, metric).heading)
        _legend(canvas, handles)

    caption = (
        "The duplicate attack, step by step. Accuracy that climbs while honest accuracy does "
        "not was bought with copies."
    )
    return Figure("attack", caption, (8, 5.2), draw)
