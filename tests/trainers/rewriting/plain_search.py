"""The editor's search with no shortcut: one sentence at a time, and every draft scored in full."""

import torch
from torch.nn.functional import cross_entropy, logsigmoid, normalize

from stylegauge.trainers.models.edit_scores import NOTHING, OTHER_WORD, Weights, leanings
from stylegauge.trainers.models.edit_search import Draft, known_spans
from stylegauge.trainers.models.surface import PAD

_BEAM, _PER_SPAN, _CANDIDATES = 3, 6, 24


class PlainSearch:
    def __init__(self, model, style):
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

    def best(self, source):
        beam, seen = [Draft(source, (False,) * len(source), 0.0)], {source}
        reading = self.model.read([source])
        usual = self._fluency([source], reading, 1 - self.style)
        best, record = source, self._style(reading).item()
        for _ in range(int(self.weights.max_edits)):
            drafts = []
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

    def _proposals(self, beam):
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

    def _merits(self, beam, spans):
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

    def _style(self, reading):
        odds = self.sign * self.model.classify(reading) - self.weights.margin
        leftover = self.leftover[reading.ids].sum(1)
        return self.weights.style * logsigmoid(odds).sum(1) - self.weights.leftover * leftover

    def _fluency(self, rows, reading, style):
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

    def _change(self, source, ids):
        new = len(_ngrams(ids) - _ngrams(source)) / 4
        return new + self.weights.shortening * max(len(source) - len(ids), 0)


def _ngrams(ids):
    return {ids[start : start + n] for n in range(1, 5) for start in range(len(ids) - n + 1)}
