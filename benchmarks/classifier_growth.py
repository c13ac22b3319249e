"""Do ten times the rows take at most twelve times as long, for classifiers and for the attack?

python benchmarks/classifier_growth.py YELP_DATASET

Each is timed by CPU time in a process of its own, after a small call that does the imports.
Exits with 1 on a miss.
"""

import logging
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
from growth import FEW, MANY, MOST_GROWTH
from speed_tools import garbled

import stylegauge
from stylegauge.builders.loading import Dataset, Split
from stylegauge.trainers.classifiers.choice import choose_learner
from stylegauge.trainers.classifiers.protocol import Training


def topics_of(rows: Split) -> list[str]:
    """Eight made-up topics, each of which favours a label."""
    luck = np.random.default_rng(0).random((len(rows.texts), 2))
    sides = np.array(rows.labels) ^ (luck[:, 0] < 0.2)
    return [f"topic{n}" for n in 4 * sides + (4 * luck[:, 1]).astype(int)]


def train(model: str, rows: Split) -> None:
    with_topics = Split(rows.texts, rows.labels, rows.styles, {"topic": topics_of(rows)})
    choose_learner(model, "cpu", {}, False).fit(Training.quick(with_topics))


def shortcut(finds_topics: bool, rows: Split) -> None:
    said = np.array(rows.labels) ^ (np.random.default_rng(1).random(len(rows.texts)) < 0.1)
    table = {"text": rows.texts, "label": rows.labels, "prediction": said.tolist()}
    stylegauge.shortcut(table if finds_topics else table | {"topic": topics_of(rows)})


def attack(dataset: str, rows: Split) -> None:
    """Its outputs have their source's style in most rows, so the target is set to that in 85%."""
    misses = np.random.default_rng(1).random(len(rows.texts)) < 0.15
    targets = [rows.styles[label] for label in np.array(rows.labels) ^ misses]
    options = {"sources": rows.texts, "to_file": targets, "dataset": dataset, "attack": True}
    stylegauge.audit({"system": garbled(rows.texts, 0.1, 0)}, axis="accuracy", **options)


def seconds(dataset: str, name: str, count: int) -> float:
    logging.disable(logging.WARNING)
    work, argument = works(dataset)[name]
    split = Dataset(dataset).labelled("transfer", "train")
    order = np.random.default_rng(0).permutation(len(split.texts)).tolist()
    work(argument, split.take(order[-400:]))
    start = time.process_time()
    work(argument, split.take(order[:count]))
    return time.process_time() - start


def works(dataset: str) -> dict[str, tuple]:
    return {
        "training `ngram`": (train, "ngram"),
        "training `adjusted`": (train, "adjusted"),
        "`shortcut` with a topic column": (shortcut, False),
        "`shortcut` with found topics": (shortcut, True),
        "`audit --attack`": (attack, dataset),
    }


def main(dataset: str) -> None:
    print(f"| Work | {FEW:,} rows (s) | {MANY:,} rows (s) | Ratio |\n|---|--:|--:|--:|")
    ratios = []
    for name in works(dataset):
        with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
            few, many = (pool.submit(seconds, dataset, name, n).result() for n in (FEW, MANY))
        ratios.append(many / few)
        print(f"| {name} | {few:.1f} | {many:.1f} | {ratios[-1]:.1f} |", flush=True)
    sys.exit(max(ratios) > MOST_GROWTH)


if __name__ == "__main__":
    main(sys.argv[1])
