"""What a metric of an audit declares, and what it is given to score."""

import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple, TypedDict

from stylegauge.arguments import PathLike
from stylegauge.files.brief import Brief
from stylegauge.inference.prompting import Prompting

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike

    from stylegauge.judges.choice import Judge
    from stylegauge.metrics.tokenisation import Tokenisation
    from stylegauge.stats.scores import RowScores

Runs = Sequence[Sequence[str]]
UNNAMED = "target"  # the name of a target style that was only shown or described
Needs = tuple[Literal["judge", "references"], ...]


@dataclass(frozen=True)
class Rewrites:
    """The outputs that are to be scored, with their test set. Every run has an output per row."""

    runs: Runs
    sources: Sequence[str]
    references: Sequence[Sequence[str]]  # per row, and maybe none
    targets: Sequence[str] | None  # each row's target style
    judge: "Judge | None"
    tokenisation: "Tokenisation"
    faults: "dict[str, np.ndarray]"  # flags [run, row], such as "borrowed"
    scores: "dict[str, RowScores]" = field(default_factory=dict)  # of the metrics before this one

    @property
    def outputs(self) -> list[str]:
        """Those of all runs, one run after another."""
        return [text for run in self.runs for text in run]

    def by_run(self, values: "np.ndarray") -> "np.ndarray":
        """[output, ...] → [run, row, ...]."""
        return values.reshape(len(self.runs), len(self.sources), *values.shape[1:])

    def judged_styles(self) -> "np.ndarray":
        """[run, row]. A metric that calls this needs the judge."""
        assert self.judge is not None
        return self.by_run(self.judge(self.outputs))


@dataclass(frozen=True)
class Workload:
    """All that an audit will have scored, for a metric whose every score has a price."""

    sources: Sequence[str]
    targets: Sequence[str] | None
    references: Sequence[Sequence[str]]
    runs: Mapping[str, Runs]  # by system, with the floors and the human rewrite
    real: Sequence[str]  # the names of the real systems
    cheats: Sequence[str]  # and of the floors that no reader accepts
    baseline: str | None
    floor_rows: int | None  # on how many rows the user wants the floors rated
    axes: Sequence[str]  # those that the user chose
    seed: int
    judge: "Judge | None" = None
    is_asked_for: bool = True  # a metric that the audit added by itself may read a sample

    @property
    def systems(self) -> Runs:
        return [run for name in self.real for run in self.runs[name]]

    @property
    def floors(self) -> Runs:
        """With the human rewrite."""
        return [run for name, runs in self.runs.items() if name not in self.real for run in runs]


class Leanings(TypedDict):
    """Of a rater's choices between two texts. A share is None where there was no such choice."""

    first: float | None  # of its answers, those for the text that was shown first
    longer: float | None  # of the pairs on which both orders agree, those that the longer won


class Biases(Leanings):
    """With the win rate of each cheat against the leading system."""

    floors: dict[str, float]


class Sample(NamedTuple):
    """The rows on which a metric scored the systems, and those of them on which the floors."""

    rows: list[int]
    floor_rows: list[int]


class Display(TypedDict):
    """How a report shows a metric."""

    label: str
    scale: float
    places: int
    higher_is_better: bool


class Metric:
    """A score of an audit. A subclass sets `name`, and what else differs, and writes `score`.

    `score` gives a number per run and row, or NaN to leave a row out. `rewrites.judge` gives a
    style for each of a list of texts, and its `probabilities` a probability per style.
    """

    name: str  # its key in the results
    label: str | None = None  # its name in reports, where that is another
    scale: float = 1  # reports multiply it by this: 100 shows a share as a percentage
    places: int = 3
    bounds: tuple[float, float] = (-math.inf, math.inf)
    higher_is_better: bool = True
    method_note: str = ""  # a sentence that a table of it must carry

    # What it needs, and what it gives.
    needs: Needs = ()
    uses_if_given: Needs = ()  # these become its needs where the test set has them
    default_model: str | None = None  # for a metric that needs one; "" if it has several
    comes_with: tuple[str, ...] = ()  # the metrics that asking for this one adds
    made_of: tuple[str, ...] = ()  # the metrics whose scores it reads
    is_default: bool = False  # every audit that has what it needs computes it
    is_share: bool = False  # each row passes or fails, so Wilson's interval applies
    has_row_values: bool = True  # whether one sentence has a value, for rows.parquet
    is_prompted: bool = False  # it asks a language model, so --base-url applies
    is_comparative: bool = False  # it scores a system against others, and has no value alone
    is_human: bool = False  # people rated it
    decides: bool = False  # it estimates people's judgement, and is the axis where none is given
    known_languages: Collection[str] | None = None  # where its models know only some
    multilingual_model: str | None = None  # in place of the default, for other texts than English
    in_paper: Literal["style", "content"] | None = None  # what Tikhonov et al. measure by it

    # How it can mislead. The audit's checks go by these.
    rewards_copying: bool | None = None  # None leaves it to the scores of the copy floor
    gamed_by: str = ""  # what raises it without a better rewrite, for a table's caption
    pools_words: bool = False  # it is no mean over rows, so one long output can outweigh the rest
    reads_typography: bool = False  # capitals or tokenisation can move it, so a lead is checked
    honest_form: str | None = None  # the same metric, without outputs that are no rewrite
    least_lead: float = 0  # a smaller difference is within the metric's own error
    gap_flag: str | None = None  # of its `flags`, the one for rows that it tried to score in vain

    # Set while an audit runs.
    prompting = Prompting()  # the user's, before `load`
    brief = Brief()  # and what the user said of the style
    run_leverage: float = 1  # how many times a run's luck counts in the difference of two systems
    model_name: str | None = None  # the model that was loaded, with no local path
    # The sources' languages, as codes. Finding them takes a moment, so a metric asks for them.
    languages: Callable[[], tuple[str, ...]] = staticmethod(lambda: ("en",))
    sample: Sample | None = None  # where `prepare` chose to leave some rows out

    @property
    def sign(self) -> int:
        return 1 if self.higher_is_better else -1

    @property
    def title(self) -> str:
        return self.label or self.name

    def display(self) -> Display:
        return {
            "label": self.title,
            "scale": self.scale,
            "places": self.places,
            "higher_is_better": self.higher_is_better,
        }

    @classmethod
    def one_for(cls, model: PathLike | None) -> "Metric | None":
        """A metric of its own for each model, where this kind stands for many."""
        return None

    def further_metrics(self) -> "list[Metric]":
        """Those that it scores too, and that only its `brief` names."""
        return []

    def load(self, model: PathLike, trust_remote_code: bool) -> None:
        """Checks the model, and sets `model_name`. It is called once, before any slow work."""

    def prepare(self, workload: Workload) -> None:
        """It is called once, after `load` and before any `score`."""

    def score(self, rewrites: Rewrites) -> "RowScores | ArrayLike | Mapping[str, ArrayLike]":
        """A number per run and row, whose mean is the metric; NaN leaves a row out.

        A metric that is no mean, such as corpus BLEU, gives `RowScores` instead. One that
        `comes_with` others may give the numbers of them all, by name.
        """
        raise NotImplementedError

    def beside_floors(self, rewrites: Rewrites) -> "np.ndarray | None":
        """Other scores, where its own could not fairly be compared with those of the floors."""
        return None

    def biases(self) -> Biases | None:
        """Of the rater behind a metric that `is_comparative`."""
        return None

    def flags(self, rewrites: Rewrites) -> "Mapping[str, np.ndarray]":
        """Faults that only this metric finds, as [run, row]. They join the audit's own."""
        return {}

    def marks(self, rewrites: Rewrites) -> "np.ndarray | None":
        """Where its `flags` stand in the texts: a list of `text.marks.Mark`, as [run, row]."""
        return None

    def standing(self, rewrites: Rewrites) -> str | None:
        """A sentence on how far it has been checked against people, in this language and style."""
        return None

    def signature(self, rewrites: Rewrites) -> str | None:
        """The settings that a reader needs to compute the same number."""
        return None

    def caveats(self, rewrites: Rewrites) -> Iterable[tuple[str, str]]:
        """The code and the message of each warning about its use on this test set."""
        return ()

    def system_caveats(self, rewrites: Rewrites) -> Iterable[tuple[str, str]]:
        """The same, about its scores of this one system."""
        return ()

    def was_fitted_on(self, rated: Sequence[tuple[str, str]]) -> bool:
        """Whether it learned from people's ratings of these pairs of a source and an output."""
        return False

    def meaning(self, style_is_graded: bool) -> str:
        """For a metric that `decides`: what it estimates, as a sentence for a newcomer."""
        return ""


class UsersScore(Metric):
    """Stands for the numbers that a user gives with --score."""

    def __init__(self, name: str) -> None:
        self.name = name


_Choice = str | Metric | type[Metric]
Metrics = _Choice | Iterable[_Choice] | Mapping[str, PathLike | None] | None
