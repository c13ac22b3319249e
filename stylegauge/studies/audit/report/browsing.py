"""The outputs that an audit's page lets a reader browse: as many as there is room for."""

import json
import math
from collections.abc import Iterator, Mapping
from itertools import zip_longest
from typing import TYPE_CHECKING, TypedDict, cast

import numpy as np

from stylegauge.cards.study import dataset_of
from stylegauge.cards.terms import restriction
from stylegauge.render.numbers import counted
from stylegauge.studies.audit.floors import is_yardstick
from stylegauge.studies.audit.report.tables import counted_faults
from stylegauge.studies.audit.report.wording import shown
from stylegauge.studies.audit.results import AuditResults
from stylegauge.text.marks import Span

if TYPE_CHECKING:
    import pyarrow as pa

_MOST_RUNS = 10
_LONGEST_TEXT, _SHORTEST_CUT = 2_000, 100  # characters
_FEWEST_SOURCES = 20  # texts are cut shorter, so that about as many fit
_EXAMPLES = 5  # of each fault and each end of a score, per system
_RATED_EXAMPLES = 300  # of a score that few rows have
_BATCH = 4_000  # outputs that are made Python objects at once

# Its system, run, text, faults as bits, scores and marks (in the output or not, start and end).
# Lists, as keys would double the page's size.
Output = tuple[int, int, str, int, list[float | None], list[tuple[bool, int, int]]]
Source = tuple[int, str, str | None, list[Output]]  # its line, text, target style and outputs


class Contender(TypedDict):
    """A system or a floor, and whether its outputs are shown from the start."""

    name: str
    runs: int
    is_floor: bool
    is_shown: bool


class ScoreColumn(TypedDict):
    """A metric that has a value for a single output."""

    label: str
    places: int


class Outputs:
    """An audit's rows, as the JSON that `browser.js` reads."""

    def __init__(self, results: AuditResults, rows: "pa.Table") -> None:
        self._results, self._rows = results, rows
        columns = set(rows.column_names)
        self._faults = {k: name for k, name in counted_faults(results).items() if k in columns}
        self._scores = {
            metric: shown(results, metric)
            for metric in dict.fromkeys([*results["axes"], *results["metrics"]])
            if metric in columns
        }
        self._places = {name: place for place, name in enumerate(results["systems"])}

    def to_json(self, room: int) -> str:
        """At most `room` bytes, that may stand inside a script element."""
        systems = self._systems()
        per_source = sum(system["runs"] for system in systems)
        fitting = room // (_FEWEST_SOURCES * (per_source + 1) * 3)  # three bytes to a character
        longest = min(max(fitting, _SHORTEST_CUT), _LONGEST_TEXT)
        legend = {
            "systems": systems,
            "faults": list(self._faults.values()),
            "scores": [
                ScoreColumn(label=display.heading, places=display.places)
                for display in self._scores.values()
            ],
            "longest": longest,
        }
        room -= len(_encoded(legend).encode()) + 2_000  # for the note
        kept: list[Source] = []
        for source in self._sources(per_source, longest):
            room -= len(_encoded(source).encode()) + 1
            if room < 0:
                break
            kept.append(source)
        kept.sort(key=lambda source: source[0])
        return _encoded({**legend, "note": self._note(kept, longest), "sources": kept})

    def _systems(self) -> list[Contender]:
        return [
            {
                "name": name,
                "runs": min(len(system["runs"]), _MOST_RUNS),
                "is_floor": bool(system["floor"]),
                "is_shown": not system["floor"] or is_yardstick(system["floor"]),
            }
            for name, system in self._results["systems"].items()
        ]

    def _note(self, kept: list[Source], longest: int) -> str:
        total, sentences = self._results["test"]["rows"], []
        if len(kept) < total:
            sentences.append(
                f"This page has room for {len(kept):,} of the {counted(total, 'text')}: examples "
                "of each fault and of the highest and lowest scores, and then a random sample. "
                "So do not read a rate from the counts here."
            )
        if any(len(s["runs"]) > _MOST_RUNS for s in self._results["systems"].values()):
            sentences.append(f"It has the first {_MOST_RUNS} runs of a system.")
        texts = (text for s in kept for text in (s[1], *(output[2] for output in s[3])))
        if any(len(text) > longest for text in texts):
            sentences.append(f"Texts are cut after {longest:,} characters.")
        if sentences:
            sentences.append("rows.parquet has everything.")
        sentences.append("To share this page is to share these texts.")
        if limit := restriction(dataset_of(dict(self._results))):
            sentences.append(f"Check the terms of the corpus first, as {limit[:300]}.")
        return " ".join(sentences)

    def _sources(self, per_source: int, longest: int) -> Iterator[Source]:
        """With the most wanted first. A text that is cut has one character more than `longest`."""
        import pyarrow.compute as pc

        lines = self._rows["row"].to_numpy()
        is_early = self._rows["run"].to_numpy() < _MOST_RUNS
        order, step = self._order(lines, is_early), max(_BATCH // per_source, 1)
        for start in range(0, len(order), step):
            wanted = order[start : start + step]
            batch = self._rows.filter(np.isin(lines, wanted) & is_early)
            for name in ("source", "output"):
                cut = pc.utf8_slice_codeunits(batch[name], 0, longest + 1)
                batch = batch.set_column(batch.column_names.index(name), name, cut)
            sources: dict[int, Source] = {}
            for row in batch.to_pylist():
                source: Source = (row["row"] + 1, row["source"], row["target_style"], [])
                sources.setdefault(row["row"], source)[3].append(self._output(row))
            yield from (sources[line] for line in wanted)

    def _output(self, row: Mapping[str, object]) -> Output:
        faults = sum(1 << bit for bit, key in enumerate(self._faults) if row[key])
        scores = [
            _rounded(cast(float | None, row[metric]), display.scale, display.places)
            for metric, display in self._scores.items()
        ]
        spans = cast(list[Span], row.get("marks") or [])
        marks = [(each["column"] == "output", each["start"], each["end"]) for each in spans]
        system = self._places[str(row["system"])]
        return system, cast(int, row["run"]) + 1, str(row["output"]), faults, scores, marks

    def _order(self, lines: np.ndarray, is_early: np.ndarray) -> list[int]:
        """Rare things first, so that a filter finds them in a corpus of any size."""
        import pyarrow as pa
        import pyarrow.compute as pc

        random = np.random.default_rng(0)
        examples = []
        for name, system in self._results["systems"].items():
            if system["floor"]:
                continue
            is_of_system = pc.equal(self._rows["system"], name).to_numpy() & is_early
            part = self._rows.select([*self._faults, *self._scores]).filter(is_of_system)
            shuffled = random.permutation(len(part))
            at = lines[is_of_system][shuffled]
            for key in self._faults:
                examples.append(at[part[key].fill_null(False).to_numpy()[shuffled]][:_EXAMPLES])
            for metric in self._scores:
                values = part[metric].cast(pa.float64()).to_numpy()[shuffled]
                scored = np.flatnonzero(np.isfinite(values))
                ranked = at[scored[np.argsort(values[scored], kind="stable")]]
                examples += [ranked[:_EXAMPLES], ranked[::-1][:_EXAMPLES]]
                if 2 * len(scored) < len(values):
                    examples.append(at[scored[:_RATED_EXAMPLES]])
        in_turn = [int(n) for turn in zip_longest(*examples) for n in turn if n is not None]
        return list(dict.fromkeys([*in_turn, *random.permutation(np.unique(lines)).tolist()]))


def _rounded(value: float | None, scale: float, places: int) -> float | None:
    if value is None or not math.isfinite(value * scale):
        return None
    rounded = round(float(value) * scale, places)
    return int(rounded) if rounded.is_integer() else rounded


def _encoded(value: object) -> str:
    """Without a <, which could end the script element."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
