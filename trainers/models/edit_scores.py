"""What an edit and a draft are worth to the editor, exactly and as cheaper upper bounds."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import torch
from torch.nn.functional import logsigmoid, normalize

from .edit_reading import Ids, Paths, Reader, padded
from .surface import END, PAD

NOTHING, OTHER_WORD = 0, 1  # the first two phrases
_PER_SPAN = 6
_MOST_GAIN = 5  # in log odds of the style, that a promise counts
_EMPTY_LIKENESS = 2 / 3  # the cosine that stands in for an insertion or a deletion
_ROWS_AT_ONCE = 256  # of a [span, phrase] table, so that it stays in the processor's cache
_RATE_RANKS = (384, 1152, 2688)  # after so many phrases, a hopeless softmax is given up
_EMPTY_BONUS = 2  # training saw few of the empty gaps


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


# Its promise, a guess at the gain in the draft's score; the new phrase; and its merit, which is how
# well it fits there and how like the old phrase it is.
Edit = tuple[float, int, float]


def leanings(rates: torch.Tensor) -> torch.Tensor:
    """Log odds of the second style, which are near 0 for a rare phrase."""
    return (rates + 1e-5).log().diff()[:, 0]


class EditScores:
    """For one target style. A span is (row, start, stop, phrase)."""

    def __init__(self, model: Any, style: int) -> None:
        self.model, self.style, self.sign = model, style, 2 * style - 1
        self.weights = weights = Weights(**model.config.search)
        if min(weights.style, weights.fluency) < 0:  # no bound would hold
            raise ValueError("In the model's `search`, `style` and `fluency` cannot be negative.")
        self.reader = Reader(model)
        least = model.rates.new_tensor(weights.least_gain)
        self.too_little_gain = least.nextafter(least - 1).item()
        self.table, self.sizes = model.output_table(), (model.phrases != PAD).sum(1)
        self.leaning = self.sign * leanings(model.rates)
        self.is_replaceable = ((self.leaning < 0.5) & ~model.is_fixed).tolist()
        # Opposites are close once the direction of style is taken out.
        vectors = self.table[:, :-2] - self.table[:, :-2].mean(0)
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
        # In this order, the phrases that may replace any one phrase come first.
        leaning = self.leaning.masked_fill(model.is_fixed, -torch.inf)
        self.ranked_leaning, self.ranked = leaning.sort(descending=True, stable=True)
        self.rank = self.ranked.argsort()
        self.empty_rank = int(self.rank[NOTHING])
        self.ranked_table, self.ranked_meaning = self.table[self.ranked], self.meaning[self.ranked]
        self.cost = 0.7 * weights.edit * self.sizes
        self.ranked_prior = (self.prior - self.cost)[self.ranked]
        by_rate = self.table[model.rates[:, style].argsort(descending=True, stable=True)]
        self.tables_by_rate = [part for part in by_rate.tensor_split(_RATE_RANKS) if len(part)]

    def promise_bounds(self, paths: Paths, spans: torch.Tensor) -> list[float]:
        """No edit of a span promises more. This needs one style, and no softmax."""
        bounds = self.table.new_full((len(spans),), -torch.inf)
        queries, old = self.reader.queries(paths, spans, self.style), spans[:, 3]
        kept = (queries * self.table[old]).sum(1)
        for part, width in self._alike(old):
            logits = queries[part] @ self.ranked_table[:width].T
            bounds[part] = self._promises(old[part], logits, kept[part]).amax(1)
        return (bounds - self._removal(old)).tolist()

    def best_edits(self, paths: Paths, spans: torch.Tensor) -> list[list[Edit]]:
        """The few most promising of each span."""
        edits: list[list[Edit]] = [[] for _ in range(len(spans))]
        queries = [self.reader.queries(paths, spans, s) for s in (self.style, 1 - self.style)]
        for part, width in self._alike(spans[:, 3]):
            old = spans[part, 3:]
            fits = [(each[part] @ self.ranked_table.T).log_softmax(-1) for each in queries]
            kept = torch.maximum(*(each.gather(1, self.rank[old]) for each in fits))
            promises = self._promises(old[:, 0], fits[0][:, :width], kept[:, 0])
            promises, ranks = promises.topk(min(_PER_SPAN, width))
            new, promises = self.ranked[ranks], promises - self._removal(old)
            gain = (self.leaning[new] - self.leaning[old]).clamp(max=_MOST_GAIN)
            merits = promises - gain + self.cost[new] + self.cost[old] / 2
            columns = [column.tolist() for column in (part, promises, new, merits)]
            for span, *fields in zip(*columns, strict=True):
                edits[span] = [edit for edit in zip(*fields, strict=True) if edit[0] > -math.inf]
        return edits

    def _alike(self, old: torch.Tensor) -> Iterator[tuple[torch.Tensor, int]]:
        """Spans of like leaning, with the number of ranked phrases that may replace any."""
        for part in self.rank[old].argsort().split(_ROWS_AT_ONCE):
            gain = self.ranked_leaning - self.leaning[old[part[-1]]]
            if width := int((gain >= self.weights.least_gain).sum()):
                yield part, width

    def _promises(self, old: torch.Tensor, fits: torch.Tensor, kept: torch.Tensor) -> torch.Tensor:
        """[span, ranked phrase], before `_removal`. `kept` is the old fit; `fits` is changed."""
        weights, width = self.weights, fits.shape[1]
        empty = slice(self.empty_rank, self.empty_rank + 1)
        fits[:, empty] += _EMPTY_BONUS
        fits.sub_((kept + _EMPTY_BONUS * (old == NOTHING))[:, None]).clamp_(max=1)
        old, of_span = old.unique(return_inverse=True)
        likeness = self.meaning[old] @ self.ranked_meaning[:width].T
        likeness[:, empty] = _EMPTY_LIKENESS
        likeness.index_fill_(0, (old == NOTHING).nonzero()[:, 0], _EMPTY_LIKENESS)
        gain = self.ranked_leaning[:width] - self.leaning[old, None]
        anywhere = torch.threshold_(gain, self.too_little_gain, -math.inf).clamp_(max=_MOST_GAIN)
        anywhere.add_(likeness, alpha=weights.likeness).add_(self.ranked_prior[:width])
        return anywhere.index_select(0, of_span).add_(fits, alpha=weights.fluency)

    def _removal(self, old: torch.Tensor) -> torch.Tensor:
        """What it costs to replace a phrase, whatever takes its place."""
        return self.content[old] + self.cost[old] / 2 + self.weights.likeness

    def style_bounds(self, rows: Sequence[Ids]) -> list[float]:
        """From the words alone, as if the classifier that reads the states were sure."""
        ids = padded([(END, *row, END) for row in rows], self.table.device)
        return self._style(self.model.vote_of_words(ids), ids)

    def styles(self, paths: Paths) -> list[float]:
        """How surely each row is in the target style."""
        return self._style(self.reader.classify(paths), paths.ids)

    def _style(self, log_odds: torch.Tensor, ids: torch.Tensor) -> list[float]:
        sureness = logsigmoid(self.sign * log_odds - self.weights.margin).sum(1)
        leftover = (self.leftover[ids] * (ids != PAD)).sum(1)
        return (self.weights.style * sureness - self.weights.leftover * leftover).tolist()

    def fluencies(
        self, paths: Paths, words: torch.Tensor, style: int, floors: Sequence[float]
    ) -> list[float]:
        """The log probability of each word's span given all other words, summed per row.

        A softmax takes in the commonest phrases first, and can only fall with more. A row that
        falls below its floor is given up, and gets that upper bound.
        """
        queries, rows = self.reader.queries(paths, words, style), words[:, 0]
        written, least = (queries * self.table[words[:, 3]]).sum(1), queries.new_tensor(floors)
        rivals, totals = torch.full_like(written, -torch.inf), torch.full_like(least, torch.inf)
        for table in self.tables_by_rate:
            for part in (totals >= least)[rows].nonzero()[:, 0].split(_ROWS_AT_ONCE):
                logits = queries[part] @ table.T
                log_sum = logits[:, 0] - logits.log_softmax(-1)[:, 0]  # faster than logsumexp
                rivals[part] = rivals[part].logaddexp(log_sum)
            fits = (written - rivals).clamp(max=0)
            totals = torch.zeros_like(least).index_add(0, rows, self.weights.word + fits)
        return totals.tolist()
