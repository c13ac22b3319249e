"""Whether `adjusted` ever does worse than `ngram`: `python -m benchmarks.remedy_harm`.

Prints a table for docs/results.md. The models are trained at several strengths of the
tie between label and topic, and tested on unconfounded rows, or for Reuters on unseen topics.
"""

from collections.abc import Iterator

import numpy as np

from benchmarks.repair import CORPORA, draw, shown
from stylegauge.builders.loading import Split
from stylegauge.trainers.classifiers.choice import choose_learner
from stylegauge.trainers.classifiers.protocol import Training
from tests.acceptance import topic_corpora

Rows = list[dict[str, str]]
Trials = list[tuple[Split, Split]]
HOME_SHARES, SPLITS = (0.7, 0.9, 0.98), range(5)
_TESTED_ARTICLES = 55


def as_split(rows: Rows, styles: list[str]) -> Split:
    labels = [styles.index(row["label"]) for row in rows]
    return Split([r["text"] for r in rows], labels, styles, {"topic": [r["topic"] for r in rows]})


def onestop(rows: Rows, at_home: float, seed: int) -> tuple[Split, Split]:
    """Each training article is kept at one level: that of its topic, `at_home` of the time."""
    luck, styles = np.random.default_rng(seed), sorted({row["label"] for row in rows})
    topic_of = {row["id"]: row["topic"] for row in rows}
    homes = {t: n for n, t in enumerate(luck.permutation(sorted(set(topic_of.values()))))}
    level = {
        article: styles[(homes[topic_of[article]] + away) % len(styles)]
        for article in luck.permutation(sorted(topic_of))[_TESTED_ARTICLES:]
        for away in [0 if luck.random() < at_home else luck.integers(1, len(styles))]
    }
    train = [row for row in rows if level.get(row["id"]) == row["label"]]
    return as_split(train, styles), as_split([r for r in rows if r["id"] not in level], styles)


def reuters(rows: Rows, seed: int) -> tuple[Split, Split]:
    """A third of the topics are held out, less the authors who write on no other."""
    topics = np.random.default_rng(seed).permutation(sorted({row["topic"] for row in rows}))
    unseen = set(topics[: len(topics) // 3])
    train = [row for row in rows if row["topic"] not in unseen]
    styles = sorted({row["label"] for row in train})
    test = [row for row in rows if row["topic"] in unseen and row["label"] in styles]
    return as_split(train, styles), as_split(test, styles)


def settings() -> Iterator[tuple[str, str, Trials]]:
    for name, corpus in CORPORA.items():
        rows = corpus.rows()
        for share in HOME_SHARES:
            draws = [draw(rows, corpus.homes, seed, share) for seed in SPLITS]
            yield name, f"{share:.0%} at home", [(train, test) for _, train, test in draws]
    rows = topic_corpora.onestop()
    for share in (1 / 3, *HOME_SHARES):
        yield "OneStopEnglish", f"{share:.0%} at home", [onestop(rows, share, s) for s in SPLITS]
    rows = topic_corpora.reuters()
    yield "Reuters, 12 authors", "as it is", [reuters(rows, seed) for seed in SPLITS]


def accuracies(model: str, trials: Trials) -> np.ndarray:
    learner = choose_learner(model, "cpu", {}, trust_remote_code=False)
    learner.expect(text for trial in trials for split in trial for text in split.texts)
    return np.array(
        [
            100 * np.mean(learner.fit(Training.quick(train)).predict(test.texts) == test.labels)
            for train, test in trials
        ]
    )


def main() -> None:
    print("| Corpus | Training | `ngram` | `adjusted` less `ngram` |\n|---|---|--:|--:|")
    for corpus, training, trials in settings():
        plain, adjusted = accuracies("ngram", trials), accuracies("adjusted", trials)
        print(f"| {corpus} | {training} | {plain.mean():.1f} | {shown(adjusted - plain)} |")


if __name__ == "__main__":
    main()
