"""The figures of an audit, after those of Tikhonov et al."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from stylegauge.metrics import METRICS
from stylegauge.render.document import Figure
from stylegauge.stats.comparison import pareto_front
from stylegauge.studies.audit.floors import FLOORS, is_yardstick
from stylegauge.studies.audit.report.wording import Shown, papers_metrics, shown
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
    # A copy's similarity may pass 1 in its last digit, while its interval ends there.
    return value * scale, [[max(value - low, 0) * scale], [max(high - value, 0) * scale]]


def _legend(canvas: "Canvas", handles: "Mapping[str, Artist]") -> None:
    # Given outright, as matplotlib would skip a name that begins with an underscore.
    canvas.legend(list(handles.values()), list(handles), loc="outside right center", fontsize=8)


def score_figures(results: AuditResults) -> list[Figure]:
    """Those of the axes, then the paper's."""
    first, *others = axes = results["axes"]
    bleus = papers_metrics(results, "content")[::-1]
    figures = [_trade_off_figure(results, first, other) for other in others]
    if not others:
        figures.append(_ranking_figure(results, first))
    if results["judge"]:
        plain, honest = papers_metrics(results, "style")
        figures += [
            _trade_off_figure(results, honest if honest in axes else plain, b) for b in bleus
        ]
    figures.append(_ranking_figure(results, bleus[0]))
    by_name: dict[str, Figure] = {}
    for figure in figures:
        by_name.setdefault(figure.name, figure)
    return list(by_name.values())


def _file_name(results: AuditResults, metric: str) -> str:
    """A user's name for a score may be no name for a file."""
    return metric if metric in METRICS else f"axis{results['axes'].index(metric) + 1}"


def _trade_off_figure(results: AuditResults, upward: str, across: str) -> Figure:
    systems = {
        name: system
        for name, system in results["systems"].items()
        if score_of(system, upward) and score_of(system, across)
    }
    x_axis, y_axis = shown(results, across), shown(results, upward)

    def draw(canvas: "Canvas") -> None:
        axes, handles, styles, means = canvas.subplots(), {}, _styles(results), {}
        for name, system in systems.items():
            x, x_error = _point(results, system, across)
            y, y_error = _point(results, system, upward)
            axes.errorbar(x, y, y_error, x_error, color=styles[name]["color"], linewidth=1)
            is_unmarked = system["floor"] == name and not is_yardstick(system["floor"])
            title = f"{name} (floor)" if is_unmarked else name
            (handles[title],) = axes.plot(x, y, linestyle="none", markersize=6, **styles[name])
            if len(system["runs"]) > 1:
                runs = _runs(results, system, across), _runs(results, system, upward)
                axes.scatter(*runs, s=12, alpha=0.45, linewidths=0, **styles[name])
            if not system["floor"]:
                means[name] = (x_axis.sign * x, y_axis.sign * y)
        if len(front := sorted(means[name] for name in pareto_front(means))) > 1:
            corners = np.multiply(front, [x_axis.sign, y_axis.sign]).T
            line = axes.step(*corners, "--", where="pre", color="0.6", linewidth=1, zorder=0)
            handles["Pareto front"] = line[0]
        axes.set(xlabel=_axis_label(x_axis), ylabel=_axis_label(y_axis))
        _legend(canvas, handles)

    caption = (
        f"{y_axis.label[:1].upper()}{y_axis.label[1:]} against {x_axis.label}, "
        "with 95% intervals. Any small points are single runs. A dashed line joins the systems "
        "that no other system beats on both scores, if there are several."
    )
    name = f"{_file_name(results, upward).removeprefix('honest_')}_{_file_name(results, across)}"
    return Figure(name, caption, (7, max(4, 0.2 * len(systems))), draw)


def _ranking_figure(results: AuditResults, metric: str) -> Figure:
    display = shown(results, metric)
    systems = [(name, s) for name, s in results["systems"].items() if score_of(s, metric)]
    systems.sort(key=lambda pair: display.sign * _point(results, pair[1], metric)[0])

    def draw(canvas: "Canvas") -> None:
        axes = canvas.subplots()
        for place, (_, system) in enumerate(systems):
            value, error = _point(results, system, metric)
            axes.barh(
                place, value, 0.65, xerr=error, color="0.75" if system["floor"] else "#6aa5d8"
            )
            if len(runs := _runs(results, system, metric)) > 1:
                axes.scatter(runs, [place] * len(runs), s=6, color="black", zorder=3)
        axes.set_yticks(range(len(systems)), [name for name, _ in systems])
        axes.set(xlabel=_axis_label(display))

    caption = (
        f"Each system's {display.label}, with 95% intervals. Any points are single runs. "
        "The floors and any human rewrite are grey."
    )
    return Figure(_file_name(results, metric), caption, (6, 0.8 + 0.26 * len(systems)), draw)


def _runs(results: AuditResults, system: SystemResults, metric: str) -> np.ndarray:
    return np.multiply(runs_of(system, metric), shown(results, metric).scale)


def _axis_label(display: Shown) -> str:
    return display.heading + " (lower is better)" * (not display.higher_is_better)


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
