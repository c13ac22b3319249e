"""Runs of outputs → `quality`, its three aspects, and the faults of content that it finds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from stylegauge.inference.revision import revisions_signature
from stylegauge.judges.protocol import Judge
from stylegauge.metrics.quality.aspects import (
    ASPECTS,
    Evidence,
    aspects,
    shipped_coefficients,
    simpler_on_the_whole,
    success,
)
from stylegauge.metrics.quality.content_faults import FAULTS, Found, find_in
from stylegauge.metrics.quality.models import Models
from stylegauge.metrics.quality.reading import Passage, read
from stylegauge.metrics.quality.style_evidence import kind_of, opinions_left, style_evidence
from stylegauge.text.bleu import Bleu
from stylegauge.text.borrowing import borrowed
from stylegauge.text.form import adds_chatter
from stylegauge.text.language import is_translated
from stylegauge.text.normalisation import canonical
from stylegauge.text.tokens import words

VERSION = 3  # of the features and weights, for the signature
NAMES = ("quality", *(f"quality_{aspect}" for aspect in ASPECTS))
LEFT_IF_FALSE = 0.3  # what a changed fact leaves of the score, however long the text
_SPARED_DROP = 0.7  # the content of a sentence that a simplification leaves out
_DOCUMENT = 400, 1000  # the characters between which a source turns from sentences into one
_LEAST_NEED = 0.05  # the weight for style of a sentence that has the target style already


@dataclass(frozen=True)
class Scored:
    """Each array is [run, row]. Outside the rows that were read, scores are NaN."""

    scores: dict[str, np.ndarray]
    faults: dict[str, np.ndarray]
    marks: np.ndarray  # a list of `Mark` each
    kinds: list[str]  # of the target styles


def score_runs(
    models: Models,
    judge: Judge,
    runs: Sequence[Sequence[str]],
    sources: Sequence[str],
    targets: Sequence[str],
    languages: Sequence[str],
    rows: Sequence[Sequence[int]] | None = None,
) -> Scored:
    """`rows` are those of each run that are to be read."""
    places: dict[tuple[str, str, str], list[tuple[int, int]]] = {}
    for number, run in enumerate(runs):
        for row in range(len(sources)) if rows is None else rows[number]:
            places.setdefault((sources[row], run[row], targets[row]), []).append((number, row))
    shape = len(runs), len(sources)
    scores = {name: np.full(shape, np.nan) for name in NAMES}
    faults, marks = {name: np.zeros(shape, bool) for name in FAULTS}, np.full(shape, None)
    for rewrite, values, found in _scored(models, judge, list(places), languages):
        for place in places[rewrite]:
            marks[place] = found.marks if words(rewrite[1]) else []
            for name, value in zip(NAMES, values, strict=True):
                scores[name][place] = value * bool(words(rewrite[1]))
            for fault in found.faults * bool(words(rewrite[1])):
                faults[fault][place] = True
    scores["quality"] *= ~np.array([no_rewrite(run, sources, targets) for run in runs])
    return Scored(scores, faults, marks, sorted({kind_of(judge, t)[0] for t in set(targets)}))


def _scored(
    models: Models, judge: Judge, rewrites: list[tuple[str, str, str]], languages: Sequence[str]
) -> Iterator[tuple[tuple[str, str, str], Sequence[float], Found]]:
    cased = {text: canonical(text, True) or "." for each in rewrites for text in each[:2]}
    lower = {text: form.lower() for text, form in cased.items()}
    # A user's function has its first answers checked, and should be asked about whole outputs.
    judge([cased[output] for _, output, _ in rewrites[:20]])
    kinds = {target: kind_of(judge, target) for _, _, target in rewrites}
    readings = read(models, [(lower[a], lower[b], kinds[target][0]) for a, b, target in rewrites])
    for target, (kind, sign) in kinds.items():
        chosen = [(r, each) for r, each in zip(rewrites, readings, strict=True) if r[2] == target]
        whole = [(r, p) for r, passages in chosen for p in passages if p.measures]
        given = [_part(cased[r[0]], lower[r[0]], p.source) for r, p in whole]
        said = [_part(cased[r[1]], lower[r[1]], p.output) for r, p in whole]
        evidence = style_evidence(given, said, target, judge) if whole else {}
        if sign:
            evidence["opinion_left"] = opinions_left(given, said, sign, models.sentiment)
        rated = iter(_rated([p for _, p in whole], evidence | {"sign": np.array(sign)}, kind))
        for (source, output, _), passages in chosen:
            texts = cased[source], cased[output]
            found = find_in(*texts, passages, kind, languages)
            of_passages = [next(rated) if each.measures else None for each in passages]
            style, content, fluency = _joined(passages, of_passages, kind)
            content *= found.kept * (not is_translated(lower[source], lower[output], languages))
            accepted = float(
                success(np.array(style * content * fluency), kind, shipped_coefficients())
            )
            falsified = LEFT_IF_FALSE if found.is_false else 1
            yield (
                (source, output, target),
                (accepted * falsified, style, content * falsified, fluency),
                found,
            )


def _part(cased: str, lower: str, span: tuple[int, int]) -> str:
    """With its capitals, unless lower case has moved the places, as it does after İ."""
    return (cased if len(cased) == len(lower) else lower)[slice(*span)]


def _rated(passages: list[Passage], of_style: Evidence, kind: str) -> np.ndarray:
    """[passage, (style, content, fluency, how far its source lacks the style, gain)]."""
    if not passages:
        return np.empty((0, 5))
    names = passages[0].measures
    evidence: Evidence = {name: np.array([p.measures[name] for p in passages]) for name in names}
    evidence |= of_style
    found = aspects(evidence, kind, shipped_coefficients())
    need = np.maximum(evidence["source_lacks"], 1 if kind == "simple" else _LEAST_NEED)
    return np.column_stack([*(found[aspect] for aspect in ASPECTS), need, evidence["gain"]])


def _joined(
    passages: list[Passage], rated: list[np.ndarray | None], kind: str
) -> tuple[float, float, float]:
    """A text's aspects, as its passages' means by length. Style counts where it had to change."""
    gaps = {True: _SPARED_DROP * (kind == "simple"), False: 0.0}  # by whether it was dropped
    content = [
        gaps[p.source[1] > 0] if r is None else r[1] for p, r in zip(passages, rated, strict=True)
    ]
    sizes = np.array([max(end - start for start, end in (p.source, p.output)) for p in passages])
    if not (whole := [place for place, each in enumerate(rated) if each is not None]):
        return 0.0, 0.0, 0.0
    style, _, fluency, need, gain = np.transpose([each for each in rated if each is not None])
    style = np.average(style, weights=sizes[whole] * need)
    if kind == "simple":
        as_document = np.interp(max(p.source[1] for p in passages), _DOCUMENT, (0, 1))
        style += as_document * (simpler_on_the_whole(gain, sizes[whole]) - style)
    return (
        float(style),
        float(np.average(content, weights=sizes)),
        float(np.average(fluency, weights=sizes[whole])),
    )


def no_rewrite(
    outputs: Sequence[str], sources: Sequence[str], targets: Sequence[str]
) -> np.ndarray:
    """The rows of one run whose output is blank, holds a model's chatter, or is another row's."""
    has_chatter = np.array(list(map(adds_chatter, outputs, sources)))
    outputs, sources = list(map(canonical, outputs)), list(map(canonical, sources))
    is_empty = np.array([not words(output) for output in outputs])
    return is_empty | has_chatter | borrowed(outputs, sources, Bleu(effective_order=True), targets)


def signature(models: Models, languages: Sequence[str], judge: Judge | None = None) -> str:
    """An audit records its judge on its own, and so gives none."""
    names = [f"{role}:{name}" for role, name in models.names.items()]
    revisions = revisions_signature({"judge": judge.revision if judge else None} | models.revisions)
    first = [f"judge:{judge.name}"] if judge else []
    return "|".join(
        [*first, f"version:{VERSION}", f"lang:{','.join(languages)}", *names, *revisions]
    )


def caveats(models: Models) -> Iterator[tuple[str, str]]:
    """The code and the message of each reason why the numbers are not calibrated here."""
    if models.swapped:
        yield (
            "quality_uncalibrated",
            f"quality was fitted with other models for: {', '.join(models.swapped)}. Unless these "
            "are copies of its own, its numbers mean nothing.",
        )
