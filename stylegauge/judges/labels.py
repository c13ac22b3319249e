"""What a judge's labels mean, in the user's names of the styles."""

import numbers
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from stylegauge.errors import UserError

Scores = dict[str, float]  # of one text, by label
LabelMap = Mapping[Any, Any] | None
THRESHOLD = 0.5  # for an output that has a probability of its own
_UNNAMED = re.compile(r"(label_?)?\d+|score|logit", re.IGNORECASE)
_ABSENCE = re.compile(
    r"neutral|none|normal|clean|safe|benign|detox\w*|no[nt]?[-_ ].+|nontoxic", re.IGNORECASE
)
ALL_SCORES = "Give the pipeline itself, or return every label's score, or the labels alone."


def label_name(label: Any) -> str:
    """A style as text, from a name, a number, or a pipeline's {"label": …}."""
    label = label.get("label", label) if isinstance(label, Mapping) else label
    label = label.item() if hasattr(label, "item") else label
    if not isinstance(label, str | numbers.Integral):
        raise UserError(f"A style must be a name or an integer, not {label!r}.")
    return label if isinstance(label, str) else str(int(label))


def _means_absence(style: str, outputs: Sequence[str]) -> bool:
    """Whether the names alone say that `style` is the lack of what `outputs` detect."""
    if any(_UNNAMED.fullmatch(name) or _ABSENCE.fullmatch(name) for name in outputs):
        return False
    negations = (rf"(?:non|not|un|in|im)[-_ ]?{re.escape(name)}" for name in outputs)
    return bool(_ABSENCE.fullmatch(style) or re.fullmatch("|".join(negations), style, re.I))


class LabelReading:
    """A judge's labels as the user's styles: through `label_map`, or else by name in any case.

    Where each output has a probability of its own, a text has the likeliest label that reaches
    one half. `labels` then holds the outputs that are read, and last a label for none of them.
    """

    def __init__(
        self,
        labels: Sequence[str] | None,
        multi_label: bool,
        styles: Iterable[str],
        label_map: LabelMap,
    ) -> None:
        self.labels, self.multi_label = None if labels is None else list(labels), multi_label
        self.styles = sorted(set(styles))
        self.map = {label_name(old): label_name(new) for old, new in (label_map or {}).items()}
        self._implied: dict[str, str] = {}  # the styles of labels that the user did not name
        if self.labels is not None:
            self._check_labels(self.labels)

    def _check_labels(self, labels: list[str]) -> None:
        if unknown := [label for label in self.map if label not in labels]:
            raise UserError(
                f"The label map names {unknown[0]!r}, but the judge's labels are {labels}."
            )
        are_positions = all(s.isdecimal() and s not in labels for s in self.styles)
        if not self.map and are_positions and len(labels) > 1:
            self.map = {label: str(position) for position, label in enumerate(labels)}
        if self.multi_label:
            self.choose_outputs(labels)
        elif unreached := set(self.styles) - set(map(self.style_of, labels)):
            raise self.mismatch(labels, min(unreached))

    def choose_outputs(self, outputs: list[str]) -> None:
        """Which outputs of a multi-label judge are read, and which style has none of them."""
        named = [o for o in outputs if o in self.map or self.style_of(o) in self.styles]
        left = sorted(set(self.styles) - set(map(self.style_of, named)))
        is_settled = bool(named) and (len(outputs) == 1 or bool(self.map))
        if len(left) > 1 or (
            left and not (is_settled or _means_absence(left[0], named or outputs))
        ):
            raise UserError(
                f"The judge gives a probability for each of {outputs}, and it is not clear which "
                f"of the styles {self.styles} a high one means. Give a label map: --label-map "
                f"{outputs[0]}=STYLE (in Python, label_map={{{outputs[0]!r}: STYLE}}). If that "
                "is the style to be removed, name it: the target is then a low probability."
            )
        if not named:  # any output speaks against the one style
            other = outputs[0] if len(outputs) == 1 else f"not {left[0]}"
            self._implied = dict.fromkeys(outputs, next(iter(self._implied.values()), other))
        read = named or outputs
        none = f"not {' or '.join(dict.fromkeys(map(self.style_of, read)))}"
        self.labels = [*read, left[0] if left else none]

    def mismatch(self, labels: list[str], style: str) -> UserError:
        return UserError(
            f"The judge's labels are {labels}, and none is the style {style!r}. Give a label map: "
            f"--label-map {labels[0]}=STYLE (in Python, label_map={{{labels[0]!r}: STYLE}})."
        )

    def style_of(self, label: str) -> str:
        """The style that one of `labels` stands for."""
        name = self.map.get(label, label)
        alike = [style for style in self.styles if style.casefold() == name.casefold()]
        return alike[0] if len(alike) == 1 else self._implied.get(label, name)

    def answer(self, scores: Scores) -> str:
        """The label of a text with these scores."""
        best = max(scores, key=scores.__getitem__)
        if not self.multi_label:
            return best
        assert self.labels is not None
        *read, none = self.labels
        likeliest = max(read, key=lambda label: scores.get(label, 0.0))
        if scores.get(likeliest, 0.0) >= THRESHOLD:
            return likeliest
        if min(scores.values()) >= THRESHOLD:  # the list was cut before the labels that count
            raise UserError(f"The judge gave a text no score for {read[0]!r}. {ALL_SCORES}")
        return none

    def by_style(self, probabilities: Scores) -> Scores:
        """Labels of one style add up, unless each has a probability of its own."""
        styles: Scores = {}
        if not self.multi_label:
            for label, p in probabilities.items():
                styles[self.style_of(label)] = styles.get(self.style_of(label), 0.0) + p
            return styles
        assert self.labels is not None
        *read, none = self.labels
        for label in read:
            style = self.style_of(label)
            styles[style] = max(styles.get(style, 0.0), probabilities.get(label, 0.0))
        return styles | {self.style_of(none): 1 - max(styles.values())}
