"""A function of texts as a judge. What its scores mean may show only in its answers."""

import warnings
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from stylegauge.errors import UserError
from stylegauge.judges.labels import ALL_SCORES, THRESHOLD, LabelMap, Scores, label_name
from stylegauge.judges.protocol import Judge, as_scores
from stylegauge.progress import record_warning

_UNSEEN_LABELS = 4


class FunctionJudge(Judge):
    """It answers each text with a label, or with scores of some or all of its labels."""

    def __init__(
        self, function: Callable[[list[str]], Any], styles: Iterable[str], label_map: LabelMap
    ) -> None:
        self._function = function
        self.name = getattr(function, "__name__", type(function).__name__)
        self.labels, self.multi_label = _declared_outputs(function)
        super().__init__(styles, label_map)
        self._seen: dict[str, None] = {}
        self._answers: set[str] = set()
        self._took_unlikely_label = False
        self._gives_probabilities = True

    def _scores(self, texts: list[str]) -> list[Scores]:
        answers = self._function(texts)
        if isinstance(answers, str | Mapping) or not isinstance(answers, Iterable):
            raise UserError("The judge must take a list of texts, and give a label for each.")
        return [_read_answer(answer) for answer in answers]

    def _styles_of(self, rows: list[Scores]) -> list[str]:
        self._gives_probabilities &= all(0 <= p <= 1 for scores in rows for p in scores.values())
        if self.labels is None:
            self._learn_outputs(rows)
        styles = super()._styles_of(rows)
        if self.reading.labels is None:
            self._check_answers(set(styles))
        return styles

    def _style_probabilities(self, scores: Scores) -> Scores:
        """Scores on another scale give 0 or 1. Styles without a score share what is left."""
        if not self._gives_probabilities:
            return {self.reading.style_of(self.reading.answer(scores)): 1.0}
        styles = self.reading.by_style(scores)
        if self.reading.multi_label:
            return styles
        if (total := sum(styles.values())) > 1:
            return {style: p / total for style, p in styles.items()}
        unscored = {*(self.styles or self.reading.styles), *self._answers} - set(styles)
        share = min((1 - total) / max(len(unscored), 1), *scores.values())
        return dict.fromkeys(unscored, share) | styles

    def _learn_outputs(self, rows: list[Scores]) -> None:
        """Only its scores can show that a function's labels do not share one probability."""
        self._seen |= {label: None for scores in rows for label in scores}
        if not rows or not all(0 <= p <= 1 for scores in rows for p in scores.values()):
            return
        lowest_best = min(max(scores.values()) for scores in rows)
        # The best of n shares is at least 1/n, and a few labels may not have shown yet.
        classes = (
            len({*map(self.reading.style_of, self._seen), *self.reading.styles}) + _UNSEEN_LABELS
        )
        are_apart = lowest_best < 1 / classes or any(sum(row.values()) > 1.05 for row in rows)
        if (
            are_apart
            and not self.reading.multi_label
            and len(self._seen) > 1 == max(map(len, rows))
        ):
            if set(map(self.reading.style_of, self._seen)) == set(self.reading.styles):
                return  # it picks among the styles, and its score is some other measure
            _warn(
                "The judge's scores are read as a probability for each label, so a text that "
                f"scores under one half has none of {list(self._seen)}. {ALL_SCORES}"
            )
        if are_apart:
            if self._took_unlikely_label:
                raise UserError(f"The judge's scores can be read in two ways. {ALL_SCORES}")
            self.reading.multi_label = True
        if self.reading.multi_label:
            self.reading.choose_outputs(list(self._seen))
        elif lowest_best < THRESHOLD:
            self._took_unlikely_label = True
            if any(len(row) == len(self._seen) and sum(row.values()) < 0.95 for row in rows):
                _warn(
                    f"The judge gives only {list(self._seen)}, and the likeliest is taken as its "
                    f"answer even where the score is under one half. {ALL_SCORES}"
                )

    def _check_answers(self, answers: set[str]) -> None:
        self._answers |= answers
        unreached, foreign = (
            set(self.reading.styles) - self._answers,
            self._answers - set(self.reading.styles),
        )
        if not (unreached and foreign) or unreached <= set(self.reading.map.values()):
            return
        error = self.reading.mismatch(sorted(self._answers), min(unreached))
        numbered = any(name.removeprefix("LABEL_").isdecimal() for name in foreign)
        if len(self.reading.styles) > 1 or numbered != min(unreached).isdecimal():
            raise error
        # With one target, a system that always fails looks the same.
        _warn(f"No text was judged to have the target style. {error}")


def _declared_outputs(judge: Any) -> tuple[list[str] | None, bool]:
    """(labels, whether multi-label), as far as a judge tells them before it is called."""
    labels = getattr(judge, "labels", None)
    if isinstance(labels, Iterable) and not isinstance(labels, str):
        names = [label_name(label) for label in labels]
        return names, len(names) == 1 or bool(getattr(judge, "multi_label", False))
    config = getattr(getattr(judge, "model", None), "config", None)
    names = [str(name) for name in (getattr(config, "id2label", None) or {}).values()]
    # Code around a model with sigmoids may have turned its scores into labels of its own.
    is_softmax = getattr(config, "problem_type", None) in (None, "single_label_classification")
    return names if is_softmax and len(names) > 1 else None, False


def _read_answer(answer: Any) -> Scores:
    """A judge's answer for one text, as a score per label. A bare label is certain."""
    pairs: Iterable[tuple[Any, Any]]
    if isinstance(answer, Mapping) and {"labels", "scores"} <= answer.keys():  # zero-shot
        pairs = zip(answer["labels"], answer["scores"], strict=True)
    elif isinstance(answer, Mapping) and "label" not in answer:
        pairs = answer.items()
    else:
        is_list = isinstance(answer, list | tuple) and all(isinstance(a, Mapping) for a in answer)
        entries = answer if is_list else [answer]
        pairs = [(a, a.get("score") if isinstance(a, Mapping) else None) for a in entries]
    return as_scores(pairs)


def _warn(message: str) -> None:
    """As a Python warning, since the `evaluate` modules take a function too."""
    record_warning(message)
    warnings.warn(message, stacklevel=4)
