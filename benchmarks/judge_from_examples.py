"""How well the judge of --style-examples knows a style, and whether it follows the subject.

python benchmarks/judge_from_examples.py DATA [styles] [others] [bible] [authors] [none]

benchmarks/README.md says what DATA holds, beside corpora/reuters-authors.jsonl.gz.
The judge was designed on the other half of each corpus's
pairs, on other books of the Bible, and on other journalists.
"""

import gzip
import json
import sys
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations, permutations
from pathlib import Path
from random import Random

import numpy as np
import style_examples
from human_agreement import show
from rated_data import Data
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer
from style_examples import Pair, some, verses

from stylegauge.judges.examples.judge import ExamplesJudge, Shown
from stylegauge.studies.audit.judge_test import tells_apart

_EXAMPLES, _PAIRS, _DRAWS = 10, 100, 10
_SUBJECTS, _ARTICLES = 30, 5
# Examples, sources, texts of the style on the sources' subject, and the reverse.
Crossed = tuple[list[str], list[str], list[str], list[str]]


def judge_of(examples: list[str], sources: list[str]) -> ExamplesJudge:
    shown = [Shown(text, "target", True) for text in examples]
    return ExamplesJudge(shown + [Shown(text, "target", False) for text in sources])


def scores(judge: ExamplesJudge, texts) -> np.ndarray:
    return judge.probabilities(list(texts), ["target"])[:, 0]


def _pairs(data: Data, name: str, language: str | None = None) -> list[Pair]:
    table = data.table(f"pairs/{name}.tsv.gz")
    table = table[table.language == (language or table.language)].drop_duplicates("source")
    return [pair for pair in zip(table.source, table.rewrite, strict=True) if pair[0] != pair[1]]


def _of_test(data: Data, corpus: str, style: str) -> list[Pair]:
    task = data.task(corpus)
    rows = zip(task.sources, task.references, task.targets, strict=True)
    return [(old, new[0]) for old, new, target in rows if target == style]


def _translated(data: Data, old: str, new: str) -> list[Pair]:
    before, after = verses(data, old), verses(data, new)
    kept = (place for place in after if place[:3] in ("PSA", "ACT") and place in before)
    return [(before[place], after[place]) for place in kept if before[place] != after[place]]


def seven(data: Data) -> dict[str, list[Pair]]:
    every = {
        "KJV from WEB": _translated(data, "WEB", "KJV"),
        "ParaDetox": _of_test(data, "paradetox", "neutral"),
        "positive reframing": _pairs(data, "positive-reframing"),
        "ASSET": _pairs(data, "simplify-asset"),
        "formal German": _pairs(data, "formality-cocoa", "de"),
        "formal Japanese": _pairs(data, "formality-cocoa", "ja"),
        "Russian detoxification": _pairs(data, "detox-ru"),
    }
    return {name: some(pairs[::2], _PAIRS + 4 * _EXAMPLES) for name, pairs in every.items()}


def _table(sets: dict[str, list[Pair]]) -> None:
    lines = []
    for name, pairs in sets.items():
        (sources, rewrites), found = zip(*pairs[:_PAIRS], strict=True), []
        for draw in range(_DRAWS):
            examples = [new for _, new in Random(draw).sample(pairs[_PAIRS:], _EXAMPLES)]
            judge = judge_of(examples, list(sources))
            is_above = scores(judge, rewrites) > scores(judge, sources)
            found.append((is_above.mean(), tells_apart(judge.learned["target"])))
        lines.append([name, *np.mean(found, axis=0)])
    lines.append(["mean", *np.mean([line[1:] for line in lines], axis=0)])
    header = ["Style", "Rewrite above its source", "Draws with a verdict"]
    show(header, [[name, f"{above:.1%}", f"{passes:.0%}"] for name, above, passes in lines])


def styles(data: Data) -> None:
    _table(seven(data))


def others(data: Data) -> None:
    """None of these was used in designing the judge."""
    every = {
        "Darby from ASV": _translated(data, "ASV", "DBY"),
        "humorous captions": _of_test(data, "captions", "humorous"),
        "negative reviews on Amazon": _of_test(data, "amazon", "negative"),
        "informal Portuguese": [pair[::-1] for pair in _pairs(data, "formality-cocoa", "pt")],
        "OneStopEnglish, made harder": [pair[::-1] for pair in style_examples.simplified(data)],
    }
    _table({name: some(pairs, _PAIRS + 4 * _EXAMPLES) for name, pairs in every.items()})


def _crossed(name: str, cases: list[Crossed]) -> None:
    found = []
    for draw, (examples, sources, in_style, on_subject) in enumerate(cases):
        judge = judge_of(Random(draw).sample(examples, _EXAMPLES), sources)
        prefers = scores(judge, in_style)[:, None] > scores(judge, on_subject)
        found.append((prefers.mean(), tells_apart(judge.learned["target"])))
    share, passes = np.mean(found, axis=0)
    print(f"{name}: the style wins in {share:.1%} of pairs, and {passes:.0%} of {len(found)} pass")


def _book(data: Data, translation: str, book: str, part: int) -> list[str]:
    texts = [text for place, text in verses(data, translation).items() if place[:3] == book]
    return some(texts[part::2], _PAIRS)


def bible(data: Data) -> None:
    books = ("KJV", "PSA", 0), ("WEB", "ACT", 0), ("KJV", "ACT", 1), ("WEB", "PSA", 1)
    _crossed("KJV's Psalms against WEB's Acts", [tuple(_book(data, *b) for b in books)] * _DRAWS)


def journalists(data: Data) -> Iterator[Crossed]:
    """Each two who have both written on the same two subjects, as k-means finds those."""
    with gzip.open(data.folder / "corpora/reuters-authors.jsonl.gz", "rt") as lines:
        rows = list({row["text"][:200]: row for row in map(json.loads, lines)}.values())
    counts = TfidfVectorizer(stop_words="english", min_df=5).fit_transform(r["text"] for r in rows)
    subjects = KMeans(_SUBJECTS, random_state=0).fit_predict(counts)
    cells = defaultdict(list)
    for row, subject in zip(rows, subjects, strict=True):
        cells[row["author"], subject].append(row["text"].splitlines())
    for first, second in combinations(sorted({row["author"] for row in rows}), 2):
        sizes = {s: min(len(cells[a, s]) for a in (first, second)) for s in set(subjects)}
        shared = sorted(sizes, key=lambda subject: -sizes[subject])[:2]
        if sizes[shared[1]] >= _ARTICLES:
            for ours, theirs in permutations(shared):
                order = (first, ours), (second, theirs), (first, theirs), (second, ours)
                yield tuple(_passages(cells[cell]) for cell in order)


def _passages(articles: list[list[str]]) -> list[str]:
    """Of two paragraphs each."""
    return [" ".join(a[at : at + 2]) for at in (0, 2, 4) for a in articles if a[at + 1 :]][:12]


def _frozen(case: Crossed) -> tuple:
    return tuple(map(tuple, case))


def authors(data: Data) -> None:
    _crossed("Reuters", some(map(_frozen, list(journalists(data))[8:]), 12))


def none(data: Data) -> None:
    """The examples are further sources."""
    lines = []
    for name, pairs in seven(data).items():
        texts = [source for source, _ in pairs]
        draws = (Random(draw).sample(texts, _EXAMPLES + _PAIRS) for draw in range(4 * _DRAWS))
        judges = (judge_of(each[:_EXAMPLES], each[_EXAMPLES:]) for each in draws)
        lines.append([name, f"{sum(tells_apart(each.learned['target']) for each in judges)}"])
    show(["Sources", f"Verdicts in {4 * _DRAWS} draws"], lines)


def main(folder: str, *chosen: str) -> None:
    tables = {table.__name__: table for table in (styles, others, bible, authors, none)}
    for name in chosen or tables:
        tables[name](Data(Path(folder)))


if __name__ == "__main__":
    main(*sys.argv[1:])
