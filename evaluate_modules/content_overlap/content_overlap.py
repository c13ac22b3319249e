"""The `content_overlap` metric: the α of a labelled dataset."""

from typing import Any

import datasets
import evaluate

from stylegauge.stats.content_overlap import as_names, check_lengths, content_overlap

_COLUMNS = ("content_ids", "labels")


class ContentOverlap(evaluate.Metric):
    def _info(self) -> evaluate.MetricInfo:
        return evaluate.MetricInfo(
            description="How little the content of a dataset's rows says about their labels.",
            citation="Liu, Du, Xu and He. Style or Content? Evaluating Style Classifiers with "
            "Controlled Content Overlap.",
            inputs_description="content_ids, labels: a string or an integer per row.",
            features=datasets.Features({name: datasets.Value("string") for name in _COLUMNS}),
        )

    # evaluate coerces its inputs before _compute sees them, so they are checked on the way in.
    def add_batch(self, *, content_ids: Any = None, labels: Any = None, **_: Any) -> None:
        """Add rows."""
        if content_ids is None or labels is None:
            raise ValueError("content_overlap needs both content_ids and labels.")
        content_ids, labels = as_names("content_ids", content_ids), as_names("labels", labels)
        check_lengths(content_ids, labels)
        if not labels:
            raise ValueError("content_overlap got no rows.")
        super().add_batch(content_ids=content_ids, labels=labels)

    def add(self, *, content_ids: Any = None, labels: Any = None, **_: Any) -> None:
        """Add one row."""
        self.add_batch(content_ids=[content_ids], labels=[labels])

    def _compute(self, content_ids: list[str], labels: list[str], **_: Any) -> dict[str, float]:
        return content_overlap(content_ids, labels)
