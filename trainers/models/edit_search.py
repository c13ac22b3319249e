"""The editor's beam search: the fewest fluent edits that its own classifiers accept.

Sentences are searched side by side. Every span and draft starts with a cheap upper bound, and is
scored exactly only while that bound could change the choice, so the result is a full search's.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, NamedTuple

import torch

from .edit_reading import Ids, integers
from .edit_scores import OTHER_WORD, Edit, EditScores
from .surface import PAD

LONGEST_PHRASE = 3
_BEAM, _CANDIDATES = 3, 24
_MOST_FLUENCY_GAIN = 3
_ROUNDING = 1e-3  # a bound that is tight may come out a little too low
_SENTENCES_AT_ONCE = 128  # bounds the memory
_SPANS_AT_ONCE, _READINGS_AT_ONCE = 3, 4  # of a sentence: more would be scored in vain
_SCORE = attrgetter("score")
Span = tuple[int, int, int, int]  # the draft's row, start, stop, and the phrase there


class Draft(NamedTuple):
    """A sentence after some edits."""

    ids: Ids
    is_new: tuple[bool, ...]  # such words are not edited again
    merit: float  # of its edits, each taken alone


@dataclass(slots=True)
class Candidate:
    """A draft and its score, which is an upper bound until it `is_exact`."""

    draft: Draft
    worth: float  # the merit of its edits, less their cost
    style: float
    score: float
    is_read: bool = False  # by the GRUs, without which `style` is a bound too
    is_exact: bool = False


class Playoff:
    """Finds the `count` best of some candidates that score above `floor`."""

    def __init__(
        self, sentence: "SentenceSearch", rivals: list[Candidate], count: int, floor: float
    ) -> None:
        self.sentence, self.rivals, self.count, self.floor = sentence, rivals, count, floor

    def doubtful(self) -> list[Candidate]:
        """Raises the floor, and gives those whose bounds are still above it, highest first."""
        exact = self.winners()
        if len(exact) == self.count:
            self.floor = max(self.floor, exact[-1].score - _ROUNDING)
        self.rivals = [each for each in self.rivals if each.score > self.floor]
        return sorted([each for each in self.rivals if not each.is_exact], key=_SCORE, reverse=True)

    def winners(self) -> list[Candidate]:
        exact = [each for each in self.rivals if each.is_exact and each.score > self.floor]
        return sorted(exact, key=_SCORE, reverse=True)[: self.count]


class SentenceSearch:
    """The state of one sentence's search."""

    def __init__(self, source: Ids, style: float, fluency: float) -> None:
        self.source, self.source_ngrams, self.fluency = source, _ngrams(source), fluency
        self.best, self.record = source, style
        self.beam, self.seen = [Draft(source, (False,) * len(source), 0.0)], {source}


class Shortlist:
    """The most promising new drafts of a sentence, and the spans that may yet give others."""

    def __init__(self, seen: set[Ids], phrases: Sequence[Ids]) -> None:
        self.seen, self.phrases, self.floor = seen, phrases, -math.inf
        self.waiting: list[tuple[float, Span]] = []  # each with a bound on its promise
        self.offers: dict[Ids, tuple[float, Span, int, float, Draft]] = {}

    def next_spans(self) -> list[Span]:
        """Takes a few of the spans whose edits could still make the list."""
        if self.waiting and len(self.offers) >= _CANDIDATES:
            promises = sorted([each[0] for each in self.offers.values()])
            self.floor = promises[-_CANDIDATES] - _ROUNDING
        hopeful = sorted([each for each in self.waiting if each[0] > self.floor], reverse=True)
        self.waiting = hopeful[_SPANS_AT_ONCE:]
        return [span for _, span in hopeful[:_SPANS_AT_ONCE]]

    def add(self, draft: Draft, span: Span, edits: list[Edit]) -> None:
        """Of two edits that give the same words, the more promising counts."""
        before, after = draft.ids[: span[1]], draft.ids[span[2] :]
        for promise, phrase, merit in edits:
            if draft.merit + promise < self.floor:
                break
            if (ids := before + self.phrases[phrase] + after) and ids not in self.seen:
                offer = (draft.merit + promise, span, phrase, merit, draft)
                self.offers[ids] = max(offer, self.offers.get(ids, offer))

    def drafts(self) -> list[Draft]:
        drafts, ranked = [], sorted(self.offers, key=self.offers.__getitem__, reverse=True)
        for ids in ranked[:_CANDIDATES]:
            _, (_, start, stop, _), phrase, merit, old = self.offers[ids]
            is_new = old.is_new[:start] + (True,) * len(self.phrases[phrase]) + old.is_new[stop:]
            drafts.append(Draft(ids, is_new, old.merit + merit))
        return drafts


def known_spans(ids: Ids, index: Mapping[Ids, int]) -> Iterator[tuple[int, int, int]]:
    """(start, stop, phrase) of every gap between words, every word, and every longer phrase."""
    for size in range(LONGEST_PHRASE + 1):
        for start in range(len(ids) - size + 1):
            phrase = index.get(ids[start : start + size], OTHER_WORD if size == 1 else None)
            if phrase is not None:
                yield start, start + size, phrase


class EditSearch:
    """The beam search over edits."""

    def __init__(self, model: Any, style: int) -> None:
        self.model, self.style, self.scores = model, style, EditScores(model, style)
        self.weights, self.reader = self.scores.weights, self.scores.reader
        self.phrases = [
            tuple(word for word in row if word != PAD) for row in model.phrases.tolist()
        ]
        self.index = {phrase: number for number, phrase in enumerate(self.phrases)}

    def best(self, sources: Sequence[Ids]) -> Iterator[Ids]:
        """The rewrite of each source."""
        for start in range(0, len(sources), _SENTENCES_AT_ONCE):
            yield from self._search(sources[start : start + _SENTENCES_AT_ONCE])

    def _search(self, sources: Sequence[Ids]) -> list[Ids]:
        self.reader.forget()
        paths = self.reader.read(sources)
        floors = [-math.inf] * len(sources)
        fluencies = self.scores.fluencies(paths, self._words(sources), 1 - self.style, floors)
        sentences = list(map(SentenceSearch, sources, self.scores.styles(paths), fluencies))
        for edits_left in reversed(range(int(self.weights.max_edits))):
            if not (active := [sentence for sentence in sentences if sentence.beam]):
                break
            candidates = self._candidates(active, self._proposals(active))
            contests = [
                Playoff(s, each, 1, s.record) for s, each in zip(active, candidates, strict=True)
            ]
            self._settle(contests)
            for contest in contests:
                for winner in contest.winners():
                    contest.sentence.best, contest.sentence.record = winner.draft.ids, winner.score
            if edits_left:
                self._choose_beams(active, candidates)
        return [sentence.best for sentence in sentences]

    def _choose_beams(
        self, sentences: list[SentenceSearch], candidates: list[list[Candidate]]
    ) -> None:
        contests = []
        for sentence, rivals in zip(sentences, candidates, strict=True):
            # A further edit only costs more, so a draft that is already too dear is given up.
            cheap = [each for each in rivals if each.worth - 2 > sentence.record]
            sentence.beam = [each.draft for each in cheap]
            if len(cheap) > _BEAM:
                contests.append(Playoff(sentence, cheap, _BEAM, -math.inf))
        self._settle(contests)
        for contest in contests:
            contest.sentence.beam = [winner.draft for winner in contest.winners()]

    def _proposals(self, sentences: list[SentenceSearch]) -> list[list[Draft]]:
        """For each sentence, the most promising drafts that have one more edit."""
        drafts = [draft for sentence in sentences for draft in sentence.beam]
        owners = [number for number, sentence in enumerate(sentences) for _ in sentence.beam]
        paths = self.reader.read([draft.ids for draft in drafts])
        spans = [
            (row, start, stop, phrase)
            for row, draft in enumerate(drafts)
            for start, stop, phrase in known_spans(draft.ids, self.index)
            if self.scores.is_replaceable[phrase] and not any(draft.is_new[start:stop])
        ]
        shortlists = [Shortlist(sentence.seen, self.phrases) for sentence in sentences]
        bounds = self.scores.promise_bounds(paths, self._tensor(spans)) if spans else []
        for bound, span in zip(bounds, spans, strict=True):
            shortlists[owners[span[0]]].waiting.append((bound + drafts[span[0]].merit, span))
        while spans := [span for shortlist in shortlists for span in shortlist.next_spans()]:
            edits = self.scores.best_edits(paths, self._tensor(spans))
            for span, of_span in zip(spans, edits, strict=True):
                shortlists[owners[span[0]]].add(drafts[span[0]], span, of_span)
        return [shortlist.drafts() for shortlist in shortlists]

    def _candidates(
        self, sentences: list[SentenceSearch], proposals: list[list[Draft]]
    ) -> list[list[Candidate]]:
        weights, rows = self.weights, [draft.ids for drafts in proposals for draft in drafts]
        styles = iter(self.scores.style_bounds(rows) if rows else [])
        candidates: list[list[Candidate]] = []
        for sentence, drafts in zip(sentences, proposals, strict=True):
            candidates.append([])
            for draft in drafts:
                sentence.seen.add(draft.ids)
                change = len(_ngrams(draft.ids) - sentence.source_ngrams) / 4
                change += weights.shortening * max(len(sentence.source) - len(draft.ids), 0)
                worth, style = draft.merit - weights.edit * change, next(styles)
                candidates[-1].append(Candidate(draft, worth, style, self._score(worth, style)))
        return candidates

    def _score(self, worth: float, style: float, fluency_gain: float = math.inf) -> float:
        return worth + style + self.weights.fluency * min(fluency_gain, _MOST_FLUENCY_GAIN)

    def _settle(self, contests: list[Playoff]) -> None:
        """Scores the highest bounds first, and more at each turn, until no winner is in doubt."""
        turn = 0
        while contests := [contest for contest in contests if contest.doubtful()]:
            highest = (contest.doubtful()[: _READINGS_AT_ONCE << turn] for contest in contests)
            self._read([each for top in highest for each in top if not each.is_read])
            entries = []
            for contest in contests:
                vacancies = max(contest.count - len(contest.winners()), 1 << turn)
                read = [each for each in contest.doubtful() if each.is_read]
                entries += [(contest, each) for each in read[:vacancies]]
            self._add_fluency(entries)
            turn += 1

    def _read(self, candidates: list[Candidate]) -> None:
        if not candidates:
            return
        styles = self.scores.styles(self.reader.read([each.draft.ids for each in candidates]))
        for candidate, style in zip(candidates, styles, strict=True):
            candidate.style, candidate.is_read = style, True
            candidate.score = self._score(candidate.worth, style)

    def _add_fluency(self, entries: list[tuple[Playoff, Candidate]]) -> None:
        """Each candidate's score becomes exact, or falls below the floor of its contest."""
        if not entries:
            return
        rows = [each.draft.ids for _, each in entries]
        paths, floors = self.reader.read(rows), [self._least_fluency(*each) for each in entries]
        fluencies = self.scores.fluencies(paths, self._words(rows), self.style, floors)
        for (contest, each), fluency, floor in zip(entries, fluencies, floors, strict=True):
            each.score = self._score(each.worth, each.style, fluency - contest.sentence.fluency)
            each.is_exact = fluency > floor + _ROUNDING / 2

    def _least_fluency(self, contest: Playoff, candidate: Candidate) -> float:
        """With less, the candidate cannot reach the floor of its contest."""
        if not self.weights.fluency:
            return -math.inf
        missing = contest.floor - candidate.worth - candidate.style
        return contest.sentence.fluency + missing / self.weights.fluency - _ROUNDING

    def _words(self, rows: Sequence[Ids]) -> torch.Tensor:
        return self._tensor(
            [
                (row, start, start + 1, self.index.get((word,), OTHER_WORD))
                for row, ids in enumerate(rows)
                for start, word in enumerate(ids)
            ]
        )

    def _tensor(self, spans: list[Span]) -> torch.Tensor:
        return integers(spans, self.model.device)


def _ngrams(ids: Ids) -> set[Ids]:
    tails = [ids[start:] for start in range(4)]
    return set().union(*(zip(*tails[:n], strict=False) for n in range(1, 5)))
