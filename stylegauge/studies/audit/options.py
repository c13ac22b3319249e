"""The options of an audit, for `audit` and `retrain`. `rate` shares those of the test set."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from stylegauge.arguments import Classify, Lines, Names, Pairs, PathLike, PathOrRows, listed, pairs
from stylegauge.errors import UserError
from stylegauge.inference.prompting import Prompting
from stylegauge.judges.builtin.styles import TARGETS
from stylegauge.metrics import METRICS
from stylegauge.metrics.choice import choose_metrics
from stylegauge.metrics.protocol import Metrics
from stylegauge.options import Options, ServerOptions, TrustOption, VerboseOption, option, switch

_ALL_NEEDS = ("judge", "references")


@dataclass(kw_only=True)
class TestSetOptions(Options):
    heading = "The test set, and the columns of your tables"

    split: str = option("NAME", "The dataset's split that is rewritten.", "test")
    sources: Lines | None = option("FILE", "A source per line, or a table, in place of a dataset.")
    reference: PathLike | Iterable[Lines] | None = option(
        "FILE", "A human rewrite per line; repeat it.", repeats=True
    )
    to: str | None = option(
        "STYLE", f"The target style of every source. These need no judge: {', '.join(TARGETS)}."
    )
    to_file: Lines | None = option("FILE", "A target style per line.")
    style_examples: Lines | None = option(
        "PATH", "Five or more texts in the target style: one per line, or a file each in a folder."
    )
    style_guide: PathLike | None = option(
        "FILE", "The target style in words, for raters: people, or a language model."
    )
    questions: PathLike | Mapping[str, str] | None = option(
        "FILE", "Lines of ASPECT: QUESTION, which replace the raters' questions or add to them."
    )
    column: Pairs = option(
        "ROLE=NAME",
        "A table's id, source, output, reference, target_style, score, system or run; in "
        "--ratings also row, item, rater, style, content, fluency or overall.",
        repeats=True,
    )
    common_rows: bool = switch("Use only the test rows that every system has an output for.")

    def settle(self) -> None:
        super().settle()
        self.column = pairs("--column", "ROLE=NAME", self.column)


@dataclass(kw_only=True)
class _ScoringOptions(Options):
    heading = "Scoring and comparing"

    judge: PathLike | Classify | None = option(
        "MODEL",
        "A classifier's folder or Hub id, builtin, or none. [default: an ngram of the dataset, or "
        "else the built-in judge of the target style]",
    )
    label_map: Pairs = option("LABEL=STYLE", "Rename a judge's label; repeat it.", repeats=True)
    metric: Metrics = option(
        "NAME[=MODEL]", f"Add a metric; repeat it. They are: {', '.join(METRICS)}.", repeats=True
    )
    score: Mapping[str, object] | Iterable[str] | None = option(
        "METRIC:NAME=PATH", "Your own score per line; repeat it.", repeats=True
    )
    axis: Names = option(
        "METRIC",
        "What the verdicts rest on; repeat it. [default: human_success with --ratings, else "
        "quality]",
        repeats=True,
    )
    language: str | None = option(
        "CODE", "The language of the texts, such as de or zh. [default: found from the sources]"
    )
    baseline: str | None = option("NAME", "Mark differences from this system.")
    by: str | None = option("COLUMN", "Also give results per value of this column, and their mean.")
    tokenize: str = option(
        "NAME", "sacrebleu's tokeniser: 13a, none, intl, char, zh… auto fits the script.", "auto"
    )
    lowercase: bool = switch("BLEU, chrF and PINC ignore case.")
    normalise: bool = switch("Give all texts one casing and tokenisation before every metric.")
    sentence_bleu: bool = switch("Average sentence BLEU, not corpus BLEU.")
    reply_tokens: int | None = option(
        "N", "The most tokens in the reply of a rater on a server. [default: 1024]", least=1
    )
    rated_floor_rows: int | None = option(
        "N",
        "Rows on which a language model rates the floors. [default: 50 for preference; for "
        "rubric 200, or all if it is an axis]",
        least=0,
    )

    def settle(self) -> None:
        super().settle()
        if not isinstance(self.metric, Mapping):
            self.metric = listed(self.metric)  # it is read more than once
        if not isinstance(self.score, Mapping):
            self.score = listed(self.score)
        self.axis = listed(self.axis)

    @property
    def chosen_axes(self) -> list[str]:
        return list(dict.fromkeys(listed(self.axis)))


@dataclass(kw_only=True)
class _RatingOptions(Options):
    heading = "Ratings by people"

    ratings: PathOrRows | None = option(
        "TABLE", "People's ratings: a table, a filled packet or a folder; repeat it.", repeats=True
    )
    rating_scale: str | None = option("LOW-HIGH", "The worst rating and the best. [default: 1-5]")
    rating_success: str | None = option(
        "RATING", "The least that passes. [default: three quarters up the scale, so 4 of 5]"
    )
    rating_ignore: Names = option(
        "COLUMN", "A column of --ratings that is not to count; repeat it.", repeats=True
    )
    random_sample: bool = switch("The rows in the tables of --ratings were drawn at random.")

    def settle(self) -> None:
        super().settle()
        self.ratings = self.rating_tables
        self.rating_ignore = listed(self.rating_ignore)
        describe = self.rating_scale, self.rating_success, self.rating_ignore, self.random_sample
        if any(describe) and not self.ratings:
            raise UserError(
                "--rating-scale, --rating-success, --rating-ignore and --random-sample describe "
                "ratings. Give --ratings TABLE too."
            )

    @property
    def rating_tables(self) -> list[object]:
        """In Python, one table may be a DataFrame, a dict of columns or a list of records."""
        if isinstance(self.ratings, Mapping) or hasattr(self.ratings, "shape"):
            return [self.ratings]
        tables = listed(self.ratings)
        is_record = bool(tables) and isinstance(tables[0], Mapping)
        is_record = is_record and not any(isinstance(cell, list) for cell in tables[0].values())
        return [tables] if is_record else tables


@dataclass(kw_only=True)
class _AttackOptions(Options):
    heading = "The duplicate attack"

    attack: bool = switch("Run the duplicate attack, as retrain always does.")
    attack_batch: int | None = option(
        "N", "Rows that may borrow from each other. [default: all, up to 10,000]", least=2
    )
    attack_model: PathLike | Classify | None = option("MODEL", "The attacker's own classifier.")


@dataclass(kw_only=True)
class AuditOptions(
    TestSetOptions,
    _ScoringOptions,
    _RatingOptions,
    _AttackOptions,
    ServerOptions,
    TrustOption,
    VerboseOption,
):
    """All that decides an audit's result, beside the outputs."""

    seed: int = option(
        "N", "For the resamples, quality's sample and the attack's order.", 0, least=0
    )

    @property
    def prompting(self) -> Prompting:
        return replace(super().prompting, reply_tokens=self.reply_tokens)

    @property
    def wants_attack(self) -> bool:
        return bool(self.attack or self.attack_model or self.attack_batch)

    @property
    def needs_judge(self) -> bool:
        """Whether something that the user asked for by name cannot do without one."""
        asked = choose_metrics([self.metric], _ALL_NEEDS)
        own = {m.name for m, _ in asked if METRICS.get(m.name) is not type(m)} | self._score_names
        axes = [METRICS[axis] for axis in self.chosen_axes if axis in METRICS and axis not in own]
        needs = [metric.needs for metric, _ in asked if not metric.is_default]
        needs += [METRICS[name].needs for kind in axes for name in (kind.name, *kind.comes_with)]
        return self.wants_attack or any("judge" in each for each in needs)

    @property
    def _score_names(self) -> set[str]:
        if isinstance(self.score, Mapping):
            return set(self.score)
        return {str(argument).partition(":")[0] for argument in listed(self.score)}

    def check_a_metric_uses_the_server(self) -> None:
        """For a command in which no system is prompted."""
        self.prompting.check_all_is_used()
        if self.base_url is None:
            return
        metrics = choose_metrics([self.metric], _ALL_NEEDS)
        if not any(metric.is_prompted for metric, _ in metrics):
            raise UserError(
                "Nothing here would use --base-url: only --metric rubric=MODEL, --metric "
                "preference=MODEL and retrain's --architecture prompted ask a server. "
                "Add one of them, or leave it out."
            )
