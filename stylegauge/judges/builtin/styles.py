"""The built-in styles, and the scale on which each lies."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class StyleScale:
    """A fitted head gives the log odds that a text is `high` rather than `low`."""

    low: str
    high: str
    reads_case: bool = False  # capitals are part of the style
    by_lowest_sentence: bool = False  # one low sentence makes the whole text low
    is_graded: bool = False  # a rewrite succeeds by moving along the scale, wherever it began
    has_middle: bool = False  # many texts have neither style, and get a probability near one half


SCALES = {
    "formality": StyleScale("informal", "formal", reads_case=True),
    "sentiment": StyleScale("negative", "positive", has_middle=True),
    "toxicity": StyleScale("toxic", "non-toxic", by_lowest_sentence=True),
    "simplicity": StyleScale("complex", "simple", is_graded=True),
    # It is no target, and serves the judge that learns from examples.
    "age": StyleScale("modern", "archaic", reads_case=True),
}
BUILT_IN = "builtin"  # their name as a judge
# The styles that a text can be rewritten into. Nothing was measured for "toxic" or "complex".
TARGETS = ("formal", "informal", "positive", "negative", "non-toxic", "neutral", "simple")
_OTHER_NAMES = {"neutral": "non-toxic", "nontoxic": "non-toxic"}


def built_in_name(style: str) -> str:
    """Its name in `SCALES`, where it has one."""
    name = "-".join(style.lower().replace("_", " ").split())
    return _OTHER_NAMES.get(name, name)


def scale_of(styles: Iterable[str]) -> str | None:
    """The name of the one scale that has all of these styles, if there is one."""
    names = set(map(built_in_name, styles))
    holding = (name for name, scale in SCALES.items() if names <= {scale.low, scale.high})
    return next(holding, None) if names else None


def has_built_in_judge(targets: Iterable[str], styles: Iterable[str]) -> bool:
    """`styles` are the targets, and the styles of the sources where those are known."""
    return all(built_in_name(target) in TARGETS for target in {*targets}) and bool(scale_of(styles))


def is_graded(style: str) -> bool:
    """Whether a rewrite into it need only have more of it than its source has."""
    return (name := scale_of([style])) is not None and SCALES[name].is_graded


def capitals_are_style(styles: Iterable[str]) -> bool:
    """Whether a rewrite into one of these styles is expected to change capitals."""
    return any(SCALES[name].reads_case for style in {*styles} if (name := scale_of([style])))
