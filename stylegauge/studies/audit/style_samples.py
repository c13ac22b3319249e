"""What the floors know of the styles: telling words and typical sentences. No judge is asked."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise

from stylegauge.judges.builtin.styles import built_in_name, has_built_in_judge
from stylegauge.judges.builtin.word_lists import words_against
from stylegauge.studies.audit.task import Task
from stylegauge.text.bleu import is_unspaced
from stylegauge.text.language import ENGLISH
from stylegauge.text.sentences import sentences
from stylegauge.text.tokens import cased_words, is_lettered, words

_KEYWORDS = 3
_TELLING_RATIO = 4  # a word tells against a style where it is this much commoner outside it
_MOST_SENTENCES = 10_000  # of a style, among which a typical one is sought
_CLEAREST = 0.1  # the share of those that show their style best
_FEWEST_TEXTS = 50  # of a test set, inside a style and outside it, to learn from
_UNKNOWN_STYLE = ""
_ODD_MARK = re.compile(r'[`"“”()\[\]<>#@*&/\\?]|\.\.')
_BUILT_IN_KEYWORDS = {
    "formal": "furthermore kindly therefore",
    "informal": "lol yeah dude",
    "positive": "great excellent amazing",
    "negative": "terrible worst awful",
    "non-toxic": "please kindly thanks",
    "simple": "big good easy",
}
# A sentence of the style, and a shorter one that can be appended as a clause.
_BUILT_IN_TYPICAL = {
    "formal": ("I would be grateful for your assistance.", "That is a reasonable concern."),
    "informal": ("yeah lol i dunno what u mean", "idk lol whatever"),
    "positive": ("Everything was great and I love it.", "It was really great."),
    "negative": ("Everything was terrible and I hate it.", "It was really terrible."),
    "non-toxic": ("I do not think that is a good idea.", "I mean no offence."),
    "simple": ("It is a very big place.", "That is all."),
}


class StyleSamples:
    """Texts, each with the name of its style."""

    def __init__(self, texts: Sequence[str], styles: Sequence[str]) -> None:
        self._texts: dict[str, list[str]] = {}
        for text, style in zip(texts, styles, strict=True):
            self._texts.setdefault(style, []).append(text)
        self._total = len(texts)
        self._leanings: dict[str, dict[str, float]] = {}

    def sizes(self, style: str) -> tuple[int, int]:
        """The number of texts in the style, and outside it."""
        inside = len(self._texts.get(style, ()))
        return inside, self._total - inside

    def has_word(self, word: str) -> bool:
        return word in self._everywhere

    def keywords(self, style: str) -> list[str]:
        """The words whose rate in the style most exceeds that outside it."""
        inside, outside = self.sizes(style)
        # Added to both rates, so that a word must be common as well as one-sided.
        smoothing = 0.002
        ratios = {
            word: (n / inside + smoothing) / ((self._everywhere[word] - n) / outside + smoothing)
            for word, n in sorted(self._counts[style].items())
            if is_lettered(word) and (len(word) > 1 or is_unspaced(word))
        }
        return sorted(ratios, key=lambda word: -ratios[word])[:_KEYWORDS]

    def words_against(self, style: str) -> set[str]:
        """The words, in lower case, that tell a reader that a text is not in the style."""
        limit = -math.log(_TELLING_RATIO)
        return {word for word, leaning in self._leaning(style).items() if leaning <= limit}

    def typical(self, style: str, shortest: int, longest: int) -> str:
        """Of the texts of so many words that show the style best, that with the likeliest wording.

        Common wording is fluent, and leaves out the names and the insults that few texts share.
        """
        texts, leaning = self._texts[style], self._leaning(style)
        sample = {text: words(text) for text in texts[:: -(-len(texts) // _MOST_SENTENCES)]}
        against = self.words_against(style)

        def unfitness(text: str) -> tuple[bool, int]:
            of_text = sample[text]
            is_plain = all(map(is_lettered, of_text)) and against.isdisjoint(of_text)
            is_plain = is_plain and not _ODD_MARK.search(text)
            return not is_plain, max(shortest - len(of_text), len(of_text) - longest, 0)

        unfit = {text: unfitness(text) for text in sample}
        least = min(unfit.values())
        fitting = [text for text in sample if unfit[text] == least]
        # By one word alone, since the parts of a contraction would each count in a sum.
        fitting.sort(key=lambda text: -max((leaning.get(w, 0) for w in sample[text]), default=0))
        pairs = Counter(pair for each in sample.values() for pair in pairwise(["", *each, ""]))

        def commonness(text: str) -> float:
            counts = [pairs[pair] for pair in pairwise(["", *sample[text], ""])]
            return sum(map(math.log, counts)) / len(counts)

        return max(fitting[: math.ceil(_CLEAREST * len(fitting))], key=commonness).strip()

    @cached_property
    def _counts(self) -> dict[str, Counter[str]]:
        """Per style, the number of texts that have each word."""
        return {
            style: Counter(word for text in texts for word in set(cased_words(text)))
            for style, texts in self._texts.items()
        }

    @cached_property
    def _everywhere(self) -> Counter[str]:
        return sum(self._counts.values(), Counter())

    def _leaning(self, style: str) -> dict[str, float]:
        """Per word in lower case, the log of its rate in the style over its rate outside it."""
        if style not in self._leanings:
            inside, outside = self.sizes(style)
            here, everywhere = _folded(self._counts[style]), _folded(self._everywhere)
            smoothing = 1 / min(inside, outside)
            self._leanings[style] = {
                word: math.log(here[word] / inside + smoothing)
                - math.log((n - here[word]) / outside + smoothing)
                for word, n in everywhere.items()
            }
        return self._leanings[style]


def _folded(counts: Counter[str]) -> Counter[str]:
    folded: Counter[str] = Counter()
    for word, n in counts.items():
        folded["".join(words(word))] += n
    return folded


def samples_by_row(task: Task) -> list[StyleSamples] | None:
    """What each row's floors may learn from: the train split, or the other half of the test set."""
    if task.targets is None:
        return None
    if (train := task.train) is not None:
        samples = StyleSamples(train.texts, [train.styles[label] for label in train.labels])
        return [samples] * len(task.sources)
    halves = (task.groups % 2).tolist()
    known: list[dict[tuple[str, str], None]] = [{}, {}]
    for row, text, style in _styled_texts(task, task.targets):
        known[1 - halves[row]][text, style] = None
    of_half = [StyleSamples([t for t, _ in each], [s for _, s in each]) for each in known]
    sizes = (min(samples.sizes(style)) for samples in of_half for style in set(task.targets))
    return [of_half[half] for half in halves] if min(sizes) >= _FEWEST_TEXTS else None


def samples_from_examples(task: Task) -> list[StyleSamples] | None:
    """The sentences of the user's examples, against the sources."""
    examples = (" ".join(text.split()) for text in task.as_scored(task.brief.examples))
    if not (inside := [each for text in examples for each in sentences(text)]) or not task.targets:
        return None
    styles = [task.targets[0]] * len(inside) + [_UNKNOWN_STYLE] * len(task.sources)
    return [StyleSamples([*inside, *task.sources], styles)] * len(task.sources)


def _styled_texts(task: Task, targets: Sequence[str]) -> Iterator[tuple[int, str, str]]:
    """(row, text, style). Of two styles, a source that goes to one alone is in the other."""
    styles, asked_for = set(targets), dict[str, set[str]]()
    for source, target in zip(task.sources, targets, strict=True):
        asked_for.setdefault(source, set()).add(target)
    for row, source in enumerate(task.sources):
        others = styles - asked_for[source]
        implied = min(others) if len(styles) == 2 and others else _UNKNOWN_STYLE
        yield row, source, task.source_styles[row] if task.source_styles else implied
        yield from ((row, reference, targets[row]) for reference in task.references[row])


class BuiltInSamples:
    """What is known of a built-in style, where the user's data cannot teach the floors."""

    def has_word(self, word: str) -> bool:
        return True

    def keywords(self, style: str) -> list[str]:
        return _BUILT_IN_KEYWORDS[built_in_name(style)].split()

    def words_against(self, style: str) -> set[str]:
        return words_against(style)

    def typical(self, style: str, shortest: int, longest: int) -> str:
        texts = _BUILT_IN_TYPICAL[built_in_name(style)]
        return next(text for text in texts if shortest <= len(text.split()) <= longest)


def built_in_samples(task: Task) -> list[BuiltInSamples] | None:
    """One for each row, or None unless all are rewritten in English into built-in styles."""
    targets = set(task.targets or ())
    if targets and all(has_built_in_judge([t], [t]) for t in targets) and task.languages == ENGLISH:
        return [BuiltInSamples()] * len(task.sources)
    return None
