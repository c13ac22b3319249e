"""What the floors know of a built-in style, where the user's data cannot teach them."""

from stylegauge.judges.builtin.styles import built_in_name, has_built_in_judge
from stylegauge.judges.builtin.word_lists import words_against
from stylegauge.studies.audit.task import Task
from stylegauge.text.language import looks_english

_KEYWORDS = {
    "formal": "furthermore kindly therefore",
    "informal": "lol yeah dude",
    "positive": "great excellent amazing",
    "negative": "terrible worst awful",
    "non-toxic": "please kindly thanks",
    "simple": "big good easy",
}
# A sentence of the style, and a shorter one that can be appended as a clause.
_TYPICAL = {
    "formal": ("I would be grateful for your assistance.", "That is a reasonable concern."),
    "informal": ("yeah lol i dunno what u mean", "idk lol whatever"),
    "positive": ("Everything was great and I love it.", "It was really great."),
    "negative": ("Everything was terrible and I hate it.", "It was really terrible."),
    "non-toxic": ("I do not think that is a good idea.", "I mean no offence."),
    "simple": ("It is a very big place.", "That is all."),
}


class BuiltInSamples:
    """It answers as `StyleSamples` does."""

    def has_word(self, word: str) -> bool:
        return True

    def keywords(self, style: str) -> list[str]:
        return _KEYWORDS[built_in_name(style)].split()

    def words_against(self, style: str) -> set[str]:
        return words_against(style)

    def typical(self, style: str, shortest: int, longest: int) -> str:
        texts = _TYPICAL[built_in_name(style)]
        return next(text for text in texts if shortest <= len(text.split()) <= longest)


def built_in_samples(task: Task) -> list[BuiltInSamples] | None:
    """One for each row, or None unless all are rewritten in English into built-in styles."""
    targets = set(task.targets or ())
    if (
        targets
        and all(has_built_in_judge([t], [t]) for t in targets)
        and looks_english(task.sources)
    ):
        return [BuiltInSamples()] * len(task.sources)
    return None
