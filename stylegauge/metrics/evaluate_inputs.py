"""What the `evaluate` modules that ask a judge share. It is published with them."""

from collections.abc import Iterable
from os import PathLike
from typing import Any

import datasets

from stylegauge.judges.builtin.judge import BuiltInJudge
from stylegauge.judges.builtin.styles import BUILT_IN, TARGETS, has_built_in_judge
from stylegauge.judges.labels import label_name
from stylegauge.judges.protocol import Judge
from stylegauge.judges.supplied import as_judge
from stylegauge.text.bleu import as_texts, check_pairing
from stylegauge.text.language import KNOWN, languages_of, name_of

_JUDGES = "a classifier's folder or Hub id, or a function of texts"


def as_styles(target_styles: Any) -> list[str]:
    """Names, or the positions of the judge's labels."""
    if target_styles is None or isinstance(target_styles, str):
        raise ValueError("target_styles must be a list with one value per row.")
    return [label_name(style) for style in target_styles]


def languages_in(inputs: dict[str, Any], texts: list[str]) -> tuple[str, ...]:
    """From the input `language`, or else from the texts."""
    return languages_of(texts, inputs.get("language"))


def check_known(languages: Iterable[str], models: str, cure: str = "") -> None:
    if unknown := [code for code in languages if code not in KNOWN]:
        raise ValueError(
            f"Some or all of the texts are in {name_of(unknown[0])}, which {models} do not know. "
            f"If they are not, give language=. {cure}".strip()
        )


def judge_of(inputs: dict[str, Any], target_styles: list[str], texts: list[str]) -> Judge:
    """From the inputs `judge`, `label_map` and `trust_remote_code`, or else from the styles."""
    supplied, trust = inputs.get("judge"), bool(inputs.get("trust_remote_code"))
    if supplied == BUILT_IN or (supplied is None and has_built_in_judge(*[target_styles] * 2)):
        if supplied is None:
            check_known(
                languages_in(inputs, texts), "the built-in judges", f"Give judge=: {_JUDGES}."
            )
        return BuiltInJudge(target_styles, inputs.get("label_map"))
    if not (callable(supplied) or isinstance(supplied, str | PathLike)):
        raise ValueError(
            f"Give judge=: {_JUDGES}. Only these target styles have a built-in one: "
            f"{', '.join(TARGETS)}."
        )
    return as_judge(supplied, target_styles, inputs.get("label_map"), trust)


class TakesRewrites:
    """Rows of `predictions`, `sources` and `target_styles`: `class M(TakesRewrites, Metric)`.

    It is no `evaluate.Metric` itself, as evaluate would take it for the script's metric.
    """

    @staticmethod
    def row_features() -> datasets.Features:
        names = ("predictions", "sources", "target_styles")
        return datasets.Features({name: datasets.Value("string") for name in names})

    # evaluate coerces its inputs before _compute sees them, so they are checked on the way in.
    def add_batch(
        self, *, predictions: Any = None, sources: Any = None, target_styles: Any = None, **_: Any
    ) -> None:
        """Add rows."""
        texts = as_texts("predictions", predictions)
        others = {
            "sources": as_texts("sources", sources),
            "target_styles": as_styles(target_styles),
        }
        for name, values in others.items():
            check_pairing(texts, name, values)
        super().add_batch(predictions=texts, **others)  # type: ignore[misc]

    def add(
        self, *, prediction: Any = None, source: Any = None, target_style: Any = None, **inputs: Any
    ) -> None:
        """Add one row."""
        # evaluate.combine passes the plural names.
        self.add_batch(
            predictions=[inputs.get("predictions", prediction)],
            sources=[inputs.get("sources", source)],
            target_styles=[inputs.get("target_styles", target_style)],
        )
