"""The words that carry a shortcut: tied to a topic, and moving the model towards its label.

How far a word moves the model is its occlusion effect, which results call its `push`.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse, special

from stylegauge.judges.protocol import Judge
from stylegauge.progress import log
from stylegauge.stats.topic_confounding import coded, cross_table, ratio
from stylegauge.studies.shortcut.inputs import Inputs
from stylegauge.studies.shortcut.remedies import NOTABLE_CHANGE, Tested
from stylegauge.studies.shortcut.results import (
    Outcome,
    ShortcutWord,
    ShortcutWords,
    WordsStatus,
    shareable_names,
)
from stylegauge.text.tokens import whole_words, without_words, word_spans

# Many words are screened on a few texts each, and the best are then tested on other texts.
_SCREENED, _SCREENING_TEXTS = 200, 6
_TESTED, _TESTING_TEXTS = 40, 40
MOST_CALLS = 2 * (_SCREENED * _SCREENING_TEXTS + _TESTED * _TESTING_TEXTS)
_NAMED, _LEVEL = 20, 0.05
_AROUND = 20  # characters on either side of a word, in an excerpt
_LEAST_EFFECT = 0.005  # deleting any word moves a model that normalises by length a little
# In standard errors: over all rows, and over those whose label the topic does not draw.
_TIED, _TIED_WHEN_AWAY = 3.5, 2.0
_LEAST_TEXTS = 10


@dataclass(frozen=True)
class _TiedWord:
    """A word and its topic. The shares are of texts whose label that topic does not draw."""

    word: str
    topic: int
    in_topic: float
    elsewhere: float
    excess: float  # how many more of those texts hold it than would in the other topics
    holders: np.ndarray  # all the rows that hold it


@dataclass(frozen=True)
class _Pool:
    """The held-out rows and then the training rows, numbered as the held-out rows are."""

    texts: list[str]
    topics: np.ndarray
    labels: np.ndarray
    is_training: np.ndarray


class _Occluder:
    """Measures how far a word moves the model's probabilities, text by text.

    In half of the texts the word is deleted. In the others every screened word is deleted and this
    one is put back, which shows a word that the rest of its topic would make needless.

    One word seldom changes the label of a long text. So a model that gives only labels is asked
    about the few words around it.
    """

    def __init__(self, model: Judge, texts: list[str], labels: list[str], screened: set[str]):
        self._model, self._texts, self._labels, self._screened = model, texts, labels, screened
        self.asked: set[str] = set()
        self.in_excerpts = bool(np.isin(model.probabilities(texts[:20], labels), (0, 1)).all())

    def effects(self, probes: Sequence[tuple[str, np.ndarray]]) -> list[np.ndarray]:
        """Per word and its rows, [row, label]: the probability with it less that without it."""
        texts = [t for word, rows in probes for row in rows.tolist() for t in self._pair(word, row)]
        self.asked.update(texts)
        probabilities = self._model.probabilities(texts, self._labels)
        ends = np.cumsum([len(rows) for _, rows in probes])
        return np.split(probabilities[::2] - probabilities[1::2], ends[:-1])

    def _pair(self, word: str, row: int) -> tuple[str, str]:
        text = self._texts[row]
        if self.in_excerpts:
            text = _excerpt(text, word)
        elif len(text) % 2:  # not by row, as a table's labels may alternate
            text = without_words(text, self._screened - {word})
        return text, without_words(text, {word})


def no_words(status: WordsStatus) -> ShortcutWords:
    """The result where the model was asked about no word."""
    return {
        "status": status,
        "named": [],
        "screened": 0,
        "calls": 0,
        "masked": None,
        "in_excerpts": False,
        "pull_left": None,
        "rows_reward_shortcut": False,
    }


def find_words(model: Judge, tested: Tested, drawn: np.ndarray) -> ShortcutWords:
    """The words by falling importance, and what deleting them from the held-out texts does.

    `drawn` is [topic, label]: the labels that each topic draws the predictions to.
    """
    sample = tested.inputs.held_out
    labels, topics = sorted(set(sample.labels)), shareable_names(sample.topics)
    pool = _pool(tested.inputs, labels, list(topics))
    drawn = np.pad(drawn, ((0, 1), (0, 0)))  # for the topics that only training has
    candidates = _tied_words(pool.texts, pool.topics, pool.labels, drawn)[:_SCREENED]
    if not candidates:
        return no_words("searched")
    log.info(f"Testing {len(candidates)} words of the topics, in at most {MOST_CALLS:,} texts")
    occluder = _Occluder(model, pool.texts, labels, {each.word for each in candidates})
    generator = np.random.default_rng(tested.seed)
    holders = {each.word: _holders(each, pool, drawn, generator) for each in candidates}

    screening = occluder.effects([(word, both[0]) for word, both in holders.items()])
    promise = [
        each.excess * effect[:, drawn[each.topic]].sum(axis=1).mean()
        for each, effect in zip(candidates, screening, strict=True)
    ]
    finalists = [candidates[n] for n in np.argsort(-np.array(promise), kind="stable")[:_TESTED]]
    testing = occluder.effects([(each.word, holders[each.word][1]) for each in finalists])
    towards = [effect * drawn[each.topic] for each, effect in zip(finalists, testing, strict=True)]
    is_real = _discoveries([_sign_test(effect.sum(axis=1)) for effect in towards])
    short_names, ranked = list(topics.values()), list[tuple[float, ShortcutWord]]()
    for each, effect, is_found in zip(finalists, towards, is_real, strict=True):
        if is_found and (mean := float(effect.sum(axis=1).mean())) >= _LEAST_EFFECT:
            word: ShortcutWord = {
                "word": each.word,
                "topic": short_names[each.topic],
                "label": labels[effect.mean(axis=0).argmax()],
                "in_topic": each.in_topic,
                "elsewhere": each.elsewhere,
                "push": mean,
            }
            ranked.append((each.excess * mean, word))
    named = [word for _, word in sorted(ranked, key=lambda pair: -pair[0])[:_NAMED]]

    words = no_words("searched")
    words["named"], words["in_excerpts"] = named, occluder.in_excerpts
    words["screened"], words["calls"] = len(candidates), len(occluder.asked)
    if chosen := {word["word"] for word in named}:
        said = model([without_words(text, chosen) for text in sample.texts])
        record_masking(words, tested.outcome, tested.outcome_of(coded(said.tolist(), labels)))
    return words


def record_masking(words: ShortcutWords, tested: Outcome, masked: Outcome) -> None:
    """Adds the outcome without the named words, and how it compares with the one with them."""
    words["masked"], before, after = masked, tested["pull"], masked["pull"]
    if before and after and before["low"] > 0:
        left = after["value"] / before["value"]
        words["pull_left"] = "all" if left >= 1 else "most" if left > 0.5 else "little"
        is_lower = masked["accuracy"]["value"] < tested["accuracy"]["value"]
        gain = masked["balanced_accuracy"]["value"] - tested["balanced_accuracy"]["value"]
        words["rows_reward_shortcut"] = is_lower and gain > NOTABLE_CHANGE


def _pool(inputs: Inputs, labels: list[str], topics: list[str]) -> _Pool:
    """A text that is repeated counts once."""
    first: dict[str, tuple[str, str, bool]] = {}
    for sample in filter(None, (inputs.held_out, inputs.train)):
        for text, topic, label in zip(sample.texts, sample.topics, sample.labels, strict=False):
            if label in labels:
                first.setdefault(text, (topic, label, sample is inputs.train))
    in_topics, with_labels, is_training = zip(*first.values(), strict=True)
    places = coded(in_topics, topics) % (len(topics) + 1)
    return _Pool(list(first), places, coded(with_labels, labels), np.array(is_training))


def _holders(
    word: _TiedWord, pool: _Pool, drawn: np.ndarray, generator: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The rows to screen a word on, and others to test it on.

    First come the texts that it could mislead the model about, and held-out before training ones.
    """
    rows = generator.permutation(word.holders)
    rows = rows[np.lexsort((pool.is_training[rows], drawn[word.topic, pool.labels[rows]]))]
    rows = generator.permutation(rows[: _SCREENING_TEXTS + _TESTING_TEXTS])
    screening = min(_SCREENING_TEXTS, len(rows) // 4)
    return rows[:screening], rows[screening:]


def _excerpt(text: str, word: str) -> str:
    begin, end = (word_spans(text, {word}) or [(0, 0)])[0]
    before, after = text[max(begin - _AROUND, 0) : begin], text[end : end + _AROUND]
    if begin > _AROUND and " " in before:  # so that no word is cut in two
        before = before.partition(" ")[2]
    if end + _AROUND < len(text) and " " in after:
        after = after.rpartition(" ")[0]
    return before + text[begin:end] + after


def _sign_test(effects: np.ndarray) -> float:
    """One-sided, of whether more texts are moved towards the label than away from it."""
    towards, away = int((effects > 1e-9).sum()), int((effects < -1e-9).sum())
    return float(special.bdtr(away, towards + away, 0.5)) if towards else 1.0


def _discoveries(p_values: list[float]) -> np.ndarray:
    """Which pass Benjamini and Hochberg's test, for a false discovery rate of 5%."""
    ordered = np.sort(p_values)
    passed = ordered[ordered <= _LEVEL * np.arange(1, len(ordered) + 1) / len(ordered)]
    return np.array(p_values) <= passed.max(initial=-1.0)


def _tied_words(
    texts: Sequence[str], topics: np.ndarray, labels: np.ndarray, drawn: np.ndarray
) -> list[_TiedWord]:
    """The words of the topics that draw a label, by falling `excess`. `drawn` is [topic, label].

    The Cochran–Mantel–Haenszel test has the label as its stratum, so a word of the style is not
    tied to a topic merely because its label is. The word must also be common in the topic's texts
    of other labels, which are the ones that it could mislead a classifier about.
    """
    vocabulary, holds = _word_table(texts)
    counts = cross_table(topics, labels, *drawn.shape)
    sizes = counts.sum(axis=0)[:, None]
    by_label = _holders_by_label(holds, labels, drawn.shape[1])
    rates = ratio(by_label, sizes)
    by_word, best = holds.T.tocsr(), dict[int, _TiedWord]()
    for topic in np.flatnonzero(drawn.any(axis=1)):
        inside, members = counts[topic][:, None], np.flatnonzero(topics == topic)
        seen = _holders_by_label(holds[members], labels[members], drawn.shape[1])
        surplus = seen - inside * rates
        variance = rates * (1 - rates) * ratio(inside * (sizes - inside), sizes - 1)
        away = ~drawn[topic] & (counts[topic] < sizes[:, 0])
        is_tied = _exceeds(surplus, variance, _TIED) & _exceeds(
            surplus[away], variance[away], _TIED_WHEN_AWAY
        )
        here, rows = seen[away].sum(axis=0), inside[away].sum()
        there = (inside * ratio(by_label - seen, sizes - inside))[away].sum(axis=0)
        for word in np.flatnonzero(is_tied).tolist():
            excess = float(here[word] - there[word])
            if word not in best or excess >= best[word].excess:
                shares = float(here[word] / rows), float(there[word] / rows)
                holders = by_word.indices[by_word.indptr[word] : by_word.indptr[word + 1]]
                best[word] = _TiedWord(vocabulary[word], int(topic), *shares, excess, holders)
    return [best[word] for word in sorted(best, key=lambda word: (-best[word].excess, word))]


def _exceeds(surplus: np.ndarray, variance: np.ndarray, errors: float) -> np.ndarray:
    """Per word, over the strata, with a continuity correction."""
    return surplus.sum(axis=0) - 0.5 > errors * np.sqrt(variance.sum(axis=0))


def _word_table(texts: Sequence[str]) -> tuple[list[str], sparse.csr_array]:
    """The words that enough texts hold, and [text, word] of which hold each."""
    index: dict[str, int] = {}
    rows = [
        np.array([index.setdefault(word, len(index)) for word in dict.fromkeys(words)], np.int32)
        for words in map(whole_words, texts)
    ]
    columns, starts = np.concatenate(rows), np.cumsum([0, *map(len, rows)])
    holds = sparse.csr_array((np.ones(len(columns)), columns, starts), (len(texts), len(index)))
    kept, vocabulary = np.flatnonzero(holds.sum(axis=0) >= _LEAST_TEXTS), list(index)
    return [vocabulary[word] for word in kept], holds[:, kept]


def _holders_by_label(holds: sparse.csr_array, labels: np.ndarray, count: int) -> np.ndarray:
    """[label, word]."""
    cells = (labels, np.arange(len(labels)))
    return (sparse.csr_array((np.ones(len(labels)), cells), (count, len(labels))) @ holds).toarray()
