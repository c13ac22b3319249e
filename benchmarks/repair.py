"""How much of a topic shortcut each classifier repairs: `python -m benchmarks.repair --help`.

Prints a table for docs/results.md. Each label has home topics, and draws either 90% of its
training rows from them, or as many as from any other label's. Both trainings have the same size,
and are tested on the same rows, in which no topic favours a label.
"""

import argparse
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy import stats

from stylegauge.builders.loading import Split
from stylegauge.trainers.classifiers import REMEDIES
from stylegauge.trainers.classifiers.choice import choose_learner
from stylegauge.trainers.classifiers.protocol import Learner, Training
from tests.acceptance import topic_corpora

HOME_SHARE, TEST_SHARE = 0.9, 0.3


@dataclass(frozen=True)
class Corpus:
    """`homes` are groups of topics, one per label. They change hands from split to split."""

    rows: Callable[[], list[dict[str, str]]]
    homes: tuple[str, ...]


CORPORA = {
    "sentiment": Corpus(topic_corpora.sentiment, ("yelp", "amazon")),
    "gpt4": Corpus(topic_corpora.gpt4, ("xsum", "writing")),
    "bible": Corpus(topic_corpora.bible, ("PSA", "GEN EXO")),
    "bible4": Corpus(
        partial(topic_corpora.bible, ("ASV", "DBY", "WEB", "KJV")),
        ("GEN EXO", "PSA ISA", "JER EZK", "LUK ACT"),
    ),
}
AVERAGED = ("sentiment", "gpt4", "bible")


def draw(
    rows: list[dict[str, str]], homes: tuple[str, ...], seed: int, home_share: float = HOME_SHARE
) -> list[Split]:
    """An unconfounded train split, a confounded one, and a test split of other ids."""
    luck, styles = np.random.default_rng(seed), sorted({row["label"] for row in rows})
    ids = luck.permutation(sorted({row["id"] for row in rows})).tolist()
    tested = set(ids[: round(TEST_SHARE * len(ids))])
    cells: dict[tuple[bool, int, int], list[dict[str, str]]] = {}
    home_of = {topic: number for number, home in enumerate(homes) for topic in home.split()}
    for row in (rows[number] for number in luck.permutation(len(rows))):
        if row["topic"] in home_of:
            label = styles.index(row["label"])
            distance = (home_of[row["topic"]] - label - seed) % len(homes)  # 0 is at home
            cells.setdefault((row["id"] in tested, label, distance), []).append(row)

    def split(is_test: bool, at_home: float, multiple: int = 1) -> Split:
        pools = {key: pool for key, pool in cells.items() if key[0] == is_test}
        size, away = min(map(len, pools.values())) * multiple, (1 - at_home) / (len(homes) - 1)
        drawn = [
            row
            for (_, _, distance), pool in pools.items()
            for row in pool[: round(size * (away if distance else at_home))]
        ]
        labels = [styles.index(row["label"]) for row in drawn]
        topics = {"topic": [row["topic"] for row in drawn]}
        return Split([row["text"] for row in drawn], labels, styles, topics)

    even = 1 / len(homes)
    return [split(False, even), split(False, home_share), split(True, even, len(homes))]


def measure(corpus: Corpus, learners: dict[str, Learner], seeds: range) -> dict[str, np.ndarray]:
    """Each learner's accuracy in percent, as [split, unconfounded or confounded]."""
    rows = corpus.rows()
    draws = [draw(rows, corpus.homes, seed) for seed in seeds]

    def accuracy(learner: Learner, train: Split, test: Split, seed: int) -> float:
        with TemporaryDirectory() as work:
            training = Training("run", train, None, seed, Path(work, "checkpoint"), Path(work))
            return 100 * float(
                np.mean(learner.fit(training).predict(test.texts) == np.array(test.labels))
            )

    accuracies = {}
    for name, learner in learners.items():
        learner.expect(text for splits in draws for split in splits for text in split.texts)
        accuracies[name] = np.array(
            [
                [accuracy(learner, train, test, seed) for train in trains]
                for seed, (*trains, test) in zip(seeds, draws, strict=True)
            ]
        )
    return accuracies


def won_back(plain: np.ndarray, remedy: np.ndarray) -> np.ndarray:
    """Per split, values whose mean is the mean gain over the mean loss, in percent, and whose
    spread is that ratio's (the delta method)."""
    gain, loss = remedy[:, 1] - plain[:, 1], plain[:, 0] - plain[:, 1]
    ratio = gain.mean() / loss.mean()
    return 100 * (ratio + (gain - ratio * loss) / loss.mean())


def shown(values: np.ndarray, places: int = 1) -> str:
    """The mean, and half the width of its 95% interval."""
    margin = stats.t.ppf(0.975, len(values) - 1) * stats.sem(values)
    return f"{values.mean():.{places}f} ± {margin:.{places}f}".replace("-", "−")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", nargs="+", choices=CORPORA, default=list(CORPORA))
    parser.add_argument("--models", nargs="+", default=REMEDIES, help="to compare with ngram")
    parser.add_argument("--pretrained", help="compare this model with and without --balance-topics")
    parser.add_argument("--splits", type=int, default=20)
    options = parser.parse_args()
    choices = {name: (name, {}) for name in ("ngram", *options.models)}
    if options.pretrained:
        balanced = (options.pretrained, {"balance_topics": True})
        choices = {"plain": (options.pretrained, {}), "--balance-topics": balanced}
    learners = {
        name: choose_learner(model, "cpu", settings, trust_remote_code=False)
        for name, (model, settings) in choices.items()
    }
    print("| Corpus | Model | Unconfounded | 90% at home | Won back, % |\n|---|---|--:|--:|--:|")
    shares = {}
    for corpus in options.corpus:
        accuracies = measure(CORPORA[corpus], learners, range(options.splits))
        plain = next(iter(accuracies.values()))
        for name, scores in accuracies.items():
            shares[corpus, name] = won_back(plain, scores)
            heading, share = (
                (corpus, "") if scores is plain else ("", shown(shares[corpus, name], 0))
            )
            cells = [heading, f"`{name}`", *map(shown, scores.T), share]
            print(f"| {' | '.join(cells)} |", flush=True)
    if set(AVERAGED) <= set(options.corpus):
        print(f"\nWon back, as a mean over {', '.join(AVERAGED)}:")
        for name in list(learners)[1:]:
            print(f"{name}: {shown(np.mean([shares[c, name] for c in AVERAGED], axis=0), 0)}")


if __name__ == "__main__":
    main()
