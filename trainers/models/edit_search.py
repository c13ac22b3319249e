"""The editor's beam search: the fewest fluent edits that its own classifiers accept."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import torch
from torch.nn.functional import cross_entropy, logsigmoid, normalize

from .surface import PAD

LONGEST_PHRASE = 3
NOTHING, OTHER_WORD = 0, 1  # the first two phrases
_BEAM, _PER_SPAN, _CANDIDATES = 3, 6, 24
Ids = tuple[int, ...]


class Weights(NamedTuple):
    """In nats. They were chosen on Yelp's validation split."""

    max_edits: float = 4
    style: float = 2.5  # of the classifiers' log probability
    margin: float = 2.0  # the log odds at which they count as undecided
    edit: float = 2.5  # per new n-gram, as a mean over the sizes 1 to 4
    fluency: float = 0.7
    word: float = 4.0  # what a word of the text is expected to cost, so that none is cut for that
    shortening: float = 2.5  # per word, in edits
    leftover: float = 1.0  # of words that lean to the old style
    likeness: float = 3.0  # of the cosine between a phrase and its replacement
    content: float = 3.0  # per rare and neutral word that is added or removed
    commonness: float = 0.4  # of the replacement's log rate
    least_gain: float = 1.0  # in log odds of the style, which every edit must bring


class Draft(NamedTuple):
    """A sentence after some edits."""

    ids: Ids
    is_new: tuple[bool, ...]  # such words are not edited again
    merit: float  # of its edits, each taken alone


def known_spans(ids: Ids, index: Mapping[Ids, int]) -> Iterator[tuple[int, int, int]]:
    """(start, stop, phrase) of every gap between words, every word, and every longer phrase."""
    for size in range(LONGEST_PHRASE + 1):
        for start in range(len(ids) - size + 1):
            phrase = index.get(ids[start : start + size], OTHER_WORD if size == 1 else None)
            if phrase is not None:
                yield start, start + size, phrase


def leanings(rates: torch.Tensor) -> torch.Tensor:
    """Log odds of the second style, which are near 0 for a rare phrase."""
    return (rates + 1e-5).log().diff()[:, 0]


class EditSearch:
    """The beam search over edits."""

    def __init__(self, model: Any, style: int) -> None:
        self.model, self.style, self.sign = model, style, 2 * style - 1
        self.weights = weights = Weights(**model.config.search)
        self.phrases = [
            tuple(word for word in row if word != PAD) for row in model.phrases.tolist()
        ]
        self.index = {phrase: number for number, phrase in enumerate(self.phrases)}
        self.table, self.sizes = model.output_table(), (model.phrases != PAD).sum(1)
        self.leaning = self.sign * leanings(model.rates)
        # Opposites are close once the direction of style is taken out.
        vectors = model.phrase_vectors() - model.phrase_vectors().mean(0)
        axis = normalize(self.leaning @ vectors, dim=0)
        self.meaning = normalize(vectors - (vectors @ axis)[:, None] * axis)
        per_word = model.rates.new_zeros(model.config.vocab_size, 2)
        per_word[model.phrases[self.sizes == 1, 0]] = model.rates[self.sizes == 1]
        self.leftover = (-self.sign * leanings(per_word) - 1).clamp(0, 2)
        rarity = ((-per_word.mean(1).log() - 5.5) / 3).clamp(0, 1)
        is_content = rarity * (1 - leanings(per_word).abs() / 1.5).clamp(min=0)
        self.content = weights.content * (is_content[model.phrases] * (model.phrases != PAD)).sum(1)
        commonness = (model.rates[:, style].log() + 7).clamp(min=0)
        self.prior = weights.commonness * commonness - self.content

    def best(self, source: Ids) -> Ids:
        beam, seen = [Draft(source, (False,) * len(source), 0.0)], {source}
        reading = self.model.read([source])
        usual = self._fluency([source], reading, 1 - self.style)
        best, record = source, self._style(reading).item()
        for _ in range(int(self.weights.max_edits)):
            drafts: list[Draft] = []
            for draft in self._proposals(beam):
                if draft.ids and draft.ids not in seen and len(drafts) < _CANDIDATES:
                    seen.add(draft.ids)
                    drafts.append(draft)
            if not drafts:
                break
            rows = [draft.ids for draft in drafts]
            reading = self.model.read(rows)
            own = [d.merit - self.weights.edit * self._change(source, d.ids) for d in drafts]
            gain = (self._fluency(rows, reading, self.style) - usual).clamp(max=3)
            scores = self._style(reading) + self.weights.fluency * gain + gain.new_tensor(own)
            order = scores.argsort(descending=True, stable=True).tolist()
            if scores[order[0]] > record:
                best, record = rows[order[0]], scores[order[0]].item()
            # A further edit only costs more, so a draft that is already too dear is given up.
            if not (beam := [drafts[n] for n in order if own[n] - 2 > record][:_BEAM]):
                break
        return best

    def _proposals(self, beam: list[Draft]) -> Iterator[Draft]:
        """One more edit to any draft, the most promising first."""
        places = [
            (row, start, stop, phrase)
            for row, draft in enumerate(beam)
            for start, stop, phrase in known_spans(draft.ids, self.index)
            if not any(draft.is_new[start:stop])
        ]
        spans = torch.tensor(places, device=self.table.device)
        spans = spans[(self.leaning[spans[:, 3]] < 0.5) & ~self.model.is_fixed[spans[:, 3]]]
        old, weights = spans[:, 3], self.weights
        merits = (
            self._merits(beam, spans) + self.table.new_tensor([d.merit for d in beam])[spans[:, :1]]
        )
        gain = self.leaning - self.leaning[old, None]
        promise = (
            merits
            + gain.clamp(max=5)
            - 0.7 * weights.edit * (self.sizes + self.sizes[old, None] / 2)
        )
        promise[(gain < weights.least_gain) | self.model.is_fixed] = -torch.inf
        values, choices = promise.topk(min(_PER_SPAN, len(self.phrases)))
        options = [
            (value, span, new, merit)
            for span, *own in zip(
                spans.tolist(),
                values.tolist(),
                choices.tolist(),
                merits.gather(1, choices).tolist(),
                strict=True,
            )
            for value, new, merit in zip(*own, strict=True)
            if value > -torch.inf
        ]
        for _, (row, start, stop, _), new, merit in sorted(options, reverse=True):
            (ids, is_new, _), phrase = beam[row], self.phrases[new]
            marks = (*is_new[:start], *[True] * len(phrase), *is_new[stop:])
            yield Draft((*ids[:start], *phrase, *ids[stop:]), marks, merit)

    def _merits(self, beam: list[Draft], spans: torch.Tensor) -> torch.Tensor:
        """[span, phrase]: how well it fits there, and how like the old phrase it is."""
        reading, old = self.model.read([draft.ids for draft in beam]), spans[:, 3]
        fits = [
            self.model.fill(reading, spans, torch.full_like(old, style), self.table).log_softmax(-1)
            for style in (self.style, 1 - self.style)
        ]
        for fit in fits:  # training saw few of the empty gaps
            fit[:, NOTHING] += 2
        fit = (fits[0] - torch.maximum(*fits).gather(1, old[:, None])).clamp(max=1)
        is_swap = (old != NOTHING)[:, None] & (self.sizes > 0)
        unlike = torch.where(is_swap, 1 - self.meaning[old] @ self.meaning.T, 1 / 3)
        merit = self.weights.fluency * fit - self.weights.likeness * unlike
        return merit + self.prior - self.content[old, None]

    def _style(self, reading: Any) -> torch.Tensor:
        odds = self.sign * self.model.classify(reading) - self.weights.margin
        leftover = self.leftover[reading.ids].sum(1)
        return self.weights.style * logsigmoid(odds).sum(1) - self.weights.leftover * leftover

    def _fluency(self, rows: list[Ids], reading: Any, style: int) -> torch.Tensor:
        """The log probability of each word given all the others, summed per row."""
        places = [
            (row, start, start + 1, self.index.get((word,), OTHER_WORD))
            for row, ids in enumerate(rows)
            for start, word in enumerate(ids)
        ]
        spans = torch.tensor(places, device=self.table.device)
        logits = self.model.fill(reading, spans, torch.full_like(spans[:, 0], style), self.table)
        values = self.weights.word - cross_entropy(logits, spans[:, 3], reduction="none")
        return values.new_zeros(len(rows)).index_add(0, spans[:, 0], values)

    def _change(self, source: Ids, ids: Ids) -> float:
        new = len(_ngrams(ids) - _ngrams(source)) / 4
        return new + self.weights.shortening * max(len(source) - len(ids), 0)


def _ngrams(ids: Ids) -> set[Ids]:
    return {ids[start : start + n] for n in range(1, 5) for start in range(len(ids) - n + 1)}
