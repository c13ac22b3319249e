"""The options of the build commands. `--help` reads them, so the rest is imported late."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from stylegauge.arguments import Alphas, Names, PathLike, PathOrRows, listed
from stylegauge.errors import UserError
from stylegauge.options import Options, OutOption, option, switch

if TYPE_CHECKING:
    from stylegauge.builders.corpora.custom.corpus import ColumnChoices

_ORDER = ("given|subject|shuffled", "Which chunks go together in one style.")


@dataclass
class _Path(Options):
    path: PathOrRows = option(
        "PATH", "A table, a folder of tables or line files, or a Hub id.", ..., is_argument=True
    )


@dataclass(kw_only=True)
class CardOptions(Options):
    """What a card cannot know about the user's text."""

    heading = "The dataset's card"

    language: Names = option("CODE", "For the card, such as en; repeat it.", repeats=True)
    license: str | None = option("ID", "For the card, such as cc-by-4.0.")

    def settle(self) -> None:
        """The Hub refuses a card with other values."""
        from stylegauge.cards.terms import check_licence

        self.languages: list[str] = listed(self.language)
        if odd := [code for code in self.languages if not re.fullmatch("[a-z]{2,3}", code)]:
            raise UserError(f"--language takes an ISO 639 code such as en or gla, not {odd[0]!r}.")
        check_licence(self.license)


@dataclass(kw_only=True)
class GridOptions(CardOptions):
    """Which α × k configs to build, and how. `recorded` goes into the manifest."""

    heading = "The configs of the overlap study"

    alpha: Alphas = option(
        "A", "An overlap from 0 to 1; repeat it. [default: 0, 0.2, … 1]", repeats=True
    )
    k: int | Iterable[int] | None = option(
        "K", "A number of styles; repeat it. [default: 2 to at most 5]", repeats=True, least=2
    )
    order: str = option(*_ORDER, "subject")
    seed: int = option("N", "For the split and the shared chunks.", 0)
    embedding_model: PathLike | None = option("MODEL", "An encoder that finds the subjects.")

    def settle(self) -> None:
        from stylegauge.builders.samplers.overlap import Grid

        super().settle()
        self.grid = Grid.of(listed(self.alpha), listed(self.k), self.order, self.seed)
        self.embed = None
        self.recorded: dict[str, object] = {"order": self.order, "seed": self.grid.seed}
        if self.embedding_model is not None:
            if self.order != "subject":
                raise UserError("--embedding-model goes with --order subject.")
            from stylegauge.inference.sentence_encoder import SentenceEncoder

            encoder = SentenceEncoder(self.embedding_model, trust_remote_code=False)
            self.embed, self.recorded["embedding_model"] = encoder.embed, encoder.name


@dataclass(kw_only=True)
class _ColumnOptions(Options):
    heading = "The columns of your tables"

    style: Names = option(
        "NAME[=COLUMN,...]",
        "A style, with its columns, labels or files; repeat it, in order.",
        repeats=True,
    )
    id: str | None = option("COLUMN", "Rows with one value here have the same content.")
    text: str | None = option("COLUMN", "The text, in a table with a row per text.")
    label: str | None = option("COLUMN", "The style, in a table with a row per text.")
    keep: Names = option("COLUMN", "Keep it, as for `audit --by`; repeat it.", repeats=True)
    config: str | None = option("NAME", "The config of a dataset on the Hub.")

    def columns(self, topic: str | None = None) -> "ColumnChoices":
        from stylegauge.builders.corpora.custom.corpus import ColumnChoices

        styles, keep = listed(self.style), listed(self.keep)
        return ColumnChoices(styles, self.id, self.text, self.label, topic, keep)


@dataclass(kw_only=True)
class BibleOptions(GridOptions, OutOption):
    """The options of `build bible`."""

    heading, usual = GridOptions.heading, ("out", "source", "style", "normalise")

    source: PathLike = option("builtin|ebible|PATH", "Where the translations come from.", "builtin")
    style: Names = option("NAME[=FILE]", "A translation to use; repeat it, in order.", repeats=True)
    order: str = option(*_ORDER, "given")
    normalise: bool = switch("Unify quotes, dashes and ligatures.", True)


@dataclass(kw_only=True)
class ParallelOptions(_ColumnOptions, GridOptions, OutOption, _Path):
    """The options of `build parallel`."""

    usual = ("out", "style", "topic", "to")

    topic: str | None = option("COLUMN", "The subject of each row, to order by.")
    to: str | None = option("STYLE", "Test transfer into this style only.")


@dataclass(kw_only=True)
class LabelledOptions(_ColumnOptions, GridOptions, OutOption, _Path):
    """The options of `build labelled`."""

    heading, usual = GridOptions.heading, ("out", "text", "label", "topic")

    topic: str | None = option("COLUMN", "The topic of each row: adds α configs and cross_topic.")
    find_topics: bool = switch("The same with no such column: cluster the texts into topics.")
    topics: int | None = option("N", "How many topics to find. [default: 8]", least=2)
    k: int | Iterable[int] | None = option(
        "K",
        "A number of labels; repeat it. [default: 2 to 5, or all of more]",
        repeats=True,
        least=2,
    )
    order: str = option(_ORDER[0], "shuffled mixes the topics up, as a control.", "subject")
    seed: int = option("N", "For the split, the found topics and the rows of each α.", 0)

    def settle(self) -> None:
        if self.topic and (self.find_topics or self.topics is not None or self.embedding_model):
            raise UserError(
                "Give either --topic, or --find-topics, --topics or --embedding-model to find them."
            )
        super().settle()
        asked = (self.find_topics, self.topics is not None, self.embed, self.order != "subject")
        self.has_topics = any((self.topic, *asked, self.grid.ks, listed(self.alpha)))
        self.topics = self.topics or 8


@dataclass(kw_only=True)
class CorpusOptions(OutOption):
    """The options of every named corpus."""

    source: PathLike | None = option("PATH", "A folder with the files, in place of a download.")
