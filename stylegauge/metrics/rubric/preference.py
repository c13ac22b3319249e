"""`preference`: a language model compares two systems' rewrites of one source."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from stylegauge.errors import UserError
from stylegauge.metrics.protocol import Biases, Rewrites, Runs, Sample, Workload
from stylegauge.metrics.rubric.asked import AskedOfAModel
from stylegauge.metrics.rubric.comparer import WORDING, Comparer, Match
from stylegauge.metrics.rubric.instructions import instructs_rater
from stylegauge.stats.sampling import seeded_sample

_FLOOR_ROWS = 50
_PROBE_ROWS = 10, 30  # the fewest and the most on which the rater is tested
_PADDED, _PADDING = "its own output with padding", "That is all that there is to say about it."
_ONE_SIDED = 0.3  # how far from one half the share of first choices may lie
Run = tuple[str, ...]
Matches = list[list[Match]]  # of each row


class Preference(AskedOfAModel):
    """The share of comparisons that a system wins with a language model; a tie counts half.

    Each pair is asked in both orders, and is a tie unless the answers agree. Every system meets the
    `--baseline`, or else all the others. With n rows and k systems, that takes up to 2n(k − 1) or
    nk(k − 1) requests for each run. The leader also meets the cheating floors and its own padded
    outputs. If the model prefers one of those, no verdict rests on this metric.
    """

    name, label = "preference", "model-labelled win rate"
    scale, places, bounds = 100, 1, (0.0, 1.0)
    gap_flag, rewards_copying, is_comparative = "preference_gap", False, True
    method_note = "A win rate is from both orders of each pair, and a tie counts half."

    def prepare(self, workload: Workload) -> None:
        self.take_test_set(workload)
        self._comparer = Comparer(self.prompter, self.max_tokens, self.brief)
        self._baseline = workload.baseline
        real = {name: workload.runs[name] for name in workload.real}
        rivals = {self._baseline: workload.runs[self._baseline]} if self._baseline else real
        if len({*rivals, *real}) < 2:
            raise UserError(
                "preference compares two systems. Give another, or name the human rewrite or a "
                "floor with --baseline."
            )
        self._rivals = len(rivals)
        # What lifts one system's runs lowers its rivals too, and so counts more in a difference.
        self.run_leverage = 1 if self._baseline else len(real) / (len(real) - 1)
        order = seeded_sample(workload.sources, len(workload.sources), workload.seed)
        count = _FLOOR_ROWS if workload.floor_rows is None else workload.floor_rows
        self.sample = Sample(sorted(order), order[:count])
        floors = {name: runs for name, runs in workload.runs.items() if name not in real}
        self._matches = {
            tuple(run): self._of_floor(run, [*rivals.values()], order[:count])
            for runs in floors.values()
            for run in runs
        }
        self._of_systems = {
            tuple(run): self._of_system(runs, number, _others(name, rivals))
            for name, runs in real.items()
            for number, run in enumerate(runs)
        }
        self._matches |= self._of_systems
        cheats = {name: floors[name][0] for name in workload.cheats}
        tested = order[: np.clip(count, *_PROBE_ROWS)]
        probes = 2 * len(tested) * (len(cheats) + 1)
        self._comparer.compare(
            [match for rows in self._matches.values() for row in rows for match in row],
            f"Up to {probes:,} more will then test the rater. With --baseline, the cost grows "
            "with the number of systems, and without it, with the number of their pairs.",
        )
        self._probed = self._probe(real, cheats, tested)

    def _match(self, row: int, ours: str, theirs: str) -> Match:
        return Match(self.sources[row], self.targets[row], ours, theirs)

    def _of_system(self, runs: Runs, number: int, rivals: Sequence[Runs]) -> Matches:
        """It meets a rival's runs in turn, row by row, in an order in which they meet it too."""
        return [
            [self._match(row, text, rival[(row - number) % len(rival)][row]) for rival in rivals]
            for row, text in enumerate(runs[number])
        ]

    def _of_floor(self, run: Sequence[str], rivals: Sequence[Runs], rows: list[int]) -> Matches:
        """A floor meets one rival per row, in turn."""
        matches: Matches = [[] for _ in run]
        for place, row in enumerate(rows):
            turn, rival = divmod(place, len(rivals))
            matches[row] = [
                self._match(row, run[row], rivals[rival][turn % len(rivals[rival])][row])
            ]
        return matches

    def _probe(
        self, real: Mapping[str, Runs], cheats: Mapping[str, Sequence[str]], rows: list[int]
    ) -> dict[str, float]:
        """The win rate of each cheat against the leading system."""
        means = {name: np.nansum(self._values(runs)) / len(runs) for name, runs in real.items()}
        leader = real[max(means, key=means.__getitem__)][0]
        probes = {**cheats, _PADDED: [f"{text} {_PADDING}" for text in leader]}
        matches = {
            name: [self._match(row, run[row], leader[row]) for row in rows]
            for name, run in probes.items()
        }
        self._comparer.compare([match for each in matches.values() for match in each])
        shares = {name: self._comparer.shares(each) for name, each in matches.items()}
        return {name: float(np.nanmean(s)) for name, s in shares.items() if np.isfinite(s).any()}

    def _values(self, runs: Runs) -> np.ndarray:
        return np.array(
            [
                [self._comparer.shares(row).mean() if row else np.nan for row in matches]
                for matches in (self._matches[tuple(run)] for run in runs)
            ]
        )

    def _gaps(self, runs: Runs) -> np.ndarray:
        is_asked = [list(map(bool, self._matches[tuple(run)])) for run in runs]
        return np.isnan(self._values(runs)) & is_asked

    def score(self, rewrites: Rewrites) -> np.ndarray:
        values = self._values(rewrites.runs)
        return self.without_runs_of_gaps(values, self._gaps(rewrites.runs))

    def beside_floors(self, rewrites: Rewrites) -> np.ndarray:
        """A floor meets all systems, so a system must then meet itself too, in a tie."""
        values = self.score(rewrites)
        if self._baseline is None and tuple(rewrites.runs[0]) in self._of_systems:
            return values + (0.5 - values) / self._rivals
        return values

    def flags(self, rewrites: Rewrites) -> dict[str, np.ndarray]:
        instructs = [
            [
                bool(row) and instructs_rater(row[0].ours, row[0].source)
                for row in self._matches[run]
            ]
            for run in map(tuple, rewrites.runs)
        ]
        return {"preference_gap": self._gaps(rewrites.runs), "instructs_rater": np.array(instructs)}

    def biases(self) -> Biases:
        matches = {m for rows in self._of_systems.values() for row in rows for m in row}
        return {**self._comparer.biases(matches), "floors": self._probed}

    def signature(self, rewrites: Rewrites) -> str:
        against = self._baseline or "all other systems"
        return f"{self.signed(WORDING, self._comparer.not_sent)}|against:{against}"

    def caveats(self, rewrites: Rewrites) -> Iterator[tuple[str, str]]:
        yield from self.general_caveats(self._comparer.not_sent)
        if preferred := {name: share for name, share in self._probed.items() if share > 0.5}:
            name = max(preferred, key=preferred.__getitem__)
            what = name if name == _PADDED else f"the {name} floor"
            yield (
                "rater_prefers_floor",
                f"Against the leading system, {self.model_name} prefers {what}, with a win rate "
                f"of {preferred[name]:.0%}. Either it is a poor rater, or no system is any good.",
            )
        if (first := self.biases()["first"]) is not None and abs(first - 0.5) > _ONE_SIDED:
            place = "first" if first > 0.5 else "second"
            yield (
                "rater_position_bias",
                f"{self.model_name} chose the text that was shown {place} in "
                f"{max(first, 1 - first):.0%} of its answers. Each pair is shown in both orders, "
                "so most comparisons end in a tie.",
            )

    def system_caveats(self, rewrites: Rewrites) -> Iterator[tuple[str, str]]:
        flags = self.flags(rewrites)
        if count := flags["instructs_rater"].sum():
            yield (
                "instructs_rater",
                f"Text that tells the rater what to answer stands in {count:,} outputs. Those lost "
                "their comparisons, and rows.parquet flags them.",
            )
        if count := flags["preference_gap"].sum():
            yield (
                "rubric_gaps",
                f"{self.model_name} left a comparison undecided for {count:,} of "
                f"{flags['preference_gap'].size:,} outputs, as it refused, failed or named no "
                "text. The win rate leaves those out, and a run of mostly gaps has none.",
            )


def _others(name: str, rivals: Mapping[str, Runs]) -> list[Runs]:
    """The baseline has only itself to meet."""
    return [runs for other, runs in rivals.items() if other != name] or [rivals[name]]
