"""The test set of an audit."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, cast

import numpy as np

from stylegauge.files.brief import Brief
from stylegauge.files.joining import RowKeys
from stylegauge.files.storage import fingerprint
from stylegauge.files.values import ColumnsRead
from stylegauge.judges.protocol import Origin
from stylegauge.metrics.protocol import UNNAMED
from stylegauge.progress import activity
from stylegauge.studies.audit.results import DatasetNotes, TestSet
from stylegauge.text.language import languages_of

if TYPE_CHECKING:
    from stylegauge.builders.loading import Dataset, Split

Form = Callable[[str], str]


@dataclass
class Task:
    """A list per row. `dataset` also gives the text that a judge and the floors learn from."""

    sources: list[str]
    references: list[list[str]]
    source_styles: list[str] | None = None
    targets: list[str] | None = None
    chunk_ids: list[str] | None = None
    dataset: "Dataset | None" = None
    config: str = ""
    split: str | None = None
    by: tuple[str, list[str]] | None = None  # a column's name and values
    language: str | None = None  # as the user gave it
    brief: Brief = field(default_factory=Brief)
    learns_from: Origin | None = None  # what teaches the judge a style that has none
    form: Form = str  # what was done to its texts, and is to be done to any that are scored
    kept_rows: list[int] | None = None  # with --common-rows: their numbers in the whole test set
    whole: "Task | None" = None  # and that set
    rows_by_system: Mapping[str, int] = field(default_factory=dict)  # how many of it each has
    columns_read: ColumnsRead = field(default_factory=ColumnsRead)  # for it and for its outputs

    def on_rows(self, rows: list[int], rows_by_system: Mapping[str, int]) -> "Task":
        def taken(values: list[str] | None) -> list[str] | None:
            return values and [values[row] for row in rows]

        return replace(
            self,
            sources=[self.sources[row] for row in rows],
            references=[self.references[row] for row in rows],
            source_styles=taken(self.source_styles),
            targets=taken(self.targets),
            chunk_ids=taken(self.chunk_ids),
            by=self.by and (self.by[0], [self.by[1][row] for row in rows]),
            kept_rows=rows,
            whole=self,
            rows_by_system=rows_by_system,
        )

    def in_form(self, form: Form) -> "Task":
        """With `form` applied to its texts, those of `train` included."""
        references = [list(map(form, row)) for row in self.references]
        sources = list(map(form, self.sources))
        return replace(self, sources=sources, references=references, form=form)

    def as_scored(self, texts: Sequence[str]) -> list[str]:
        """Other texts, in the form that this task's own have."""
        return list(map(self.form, texts))

    @cached_property
    def row_keys(self) -> RowKeys:
        keys = {"source": self.sources, "id": self.chunk_ids, "target_style": self.targets}
        return RowKeys({role: values for role, values in keys.items() if values})

    @cached_property
    def groups(self) -> np.ndarray:
        """Rows that rewrite one passage are not independent, and are resampled together."""
        return np.unique(self.chunk_ids or self.sources, return_inverse=True)[1]

    @cached_property
    def languages(self) -> tuple[str, ...]:
        """Those of the sources, as codes."""
        return languages_of(self.sources, self.language)

    @property
    def has_references(self) -> bool:
        return any(self.references)

    @cached_property
    def other_references(self) -> list[list[str]]:
        """Without the first, which is scored as the human rewrite."""
        return [references[1:] for references in self.references]

    @cached_property
    def train(self) -> "Split | None":
        """Text to learn the styles from, less any sentence of this test set."""
        if self.dataset is None or "train" not in self.dataset.splits(self.config):
            return None
        train = self.dataset.labelled(self.config, "train")
        tested = set(self.as_scored(self.whole.sources) if self.whole else self.sources)
        with activity("normalising the train split"):
            train = replace(train, texts=self.as_scored(train.texts))
        unseen = train.take([row for row, text in enumerate(train.texts) if text not in tested])
        return unseen if len(set(unseen.labels)) == len(unseen.styles) > 1 else None

    def held_out(self) -> Iterator[tuple[str, str]]:
        """The dataset's texts that no judge was trained on, each with its style."""
        if self.dataset is None or self.train is None:
            return
        learned = set(self.train.texts)
        for name in sorted(set(self.dataset.splits(self.config)) - {"train"}):
            split = self.dataset.labelled(self.config, name)
            for text, label in zip(self.as_scored(split.texts), split.labels, strict=True):
                if split.has_styles and text not in learned:
                    yield text, split.styles[label]

    @cached_property
    def sources_have_neither_style(self) -> bool:
        """Whether most are rewritten into several styles, as plain captions are."""
        asked_for = defaultdict(set)
        for source, target in zip(self.sources, self.targets or (), strict=False):
            asked_for[source].add(target)
        several = sum(len(styles) > 1 for styles in asked_for.values())
        return self.source_styles is None and several > len(asked_for) / 2

    def sides(self, rows: Sequence[int]) -> tuple[list[str], list[str]]:
        """These rows' references and sources, which may differ in script."""
        return [t for row in rows for t in self.references[row]], [self.sources[r] for r in rows]

    def directions(self) -> dict[str, np.ndarray]:
        if self.targets is None:
            return {}
        starts = self.source_styles or [""] * len(self.targets)
        return _rows_of([f"{a} → {b}".strip() for a, b in zip(starts, self.targets, strict=True)])

    @cached_property
    def parts(self) -> dict[str, np.ndarray]:
        """The rows of each value of --by."""
        return _rows_of(self.by[1]) if self.by else {}

    @property
    def parts_or_whole(self) -> dict[str, np.ndarray]:
        return self.parts or {"": np.arange(len(self.sources))}

    def describe(self) -> TestSet:
        named = None if UNNAMED in (self.targets or ()) and self.dataset is None else self.targets
        described: TestSet = {
            "dataset": cast(DatasetNotes, self.dataset.describe()) if self.dataset else None,
            "split": self.split,
            "rows": len(self.sources),
            "references": max(map(len, self.references)),
            "hash": fingerprint([self.sources, self.references, named]),
        }
        if self.whole:
            whole = len(self.whole.sources)
            described["common_rows"] = {"of": whole, "by_system": dict(self.rows_by_system)}
        return described


def _rows_of(names: Sequence[str]) -> dict[str, np.ndarray]:
    rows = defaultdict(list)
    for row, name in enumerate(names):
        rows[name].append(row)
    return {name: np.array(numbers) for name, numbers in rows.items()}
