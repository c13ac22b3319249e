"""How much faster is an overlap study with frozen layers? It times a part, and scales that up.

python benchmarks/frozen_layers.py DATASET MODEL LAYERS EPOCHS SEEDS

Both sides train for two epochs on the same few rows, with an empty cache. The second epoch gives
the cost of training, and the frozen side's time before its first gives the cost of reading.
"""

import logging
import os
import sys
import tempfile
import time
from pathlib import Path

from stylegauge.builders.loading import Dataset, Split
from stylegauge.studies.overlap.data import OverlapData
from stylegauge.trainers.classifiers.choice import choose_learner
from stylegauge.trainers.classifiers.protocol import Training

ROWS = 64


def seconds_per_row(rows: Split, model: str, layers: int, folder: Path) -> tuple[float, float]:
    """To load the model and read a row, and to train on it once."""
    settings = {"frozen_layers": layers, "epochs": 2, "batch_size": 16, "accumulation": 2}
    learner, moments = choose_learner(model, "cpu", settings, False), [time.process_time()]
    places = (folder / f"{layers}.safetensors", folder)
    learner.fit(
        Training("part", rows, None, 0, *places, lambda *_: moments.append(time.process_time()))
    )
    return (moments[1] - moments[0]) / ROWS, (moments[3] - moments[2]) / ROWS


def main(dataset: str, model: str, layers: str, epochs: str, seeds: str) -> None:
    data = OverlapData(Dataset(dataset), [2])
    splits = [data.split(cell, "train") for cell in data.cells[2]]
    trained = sum(len(split.texts) for split in splits) * int(epochs) * int(seeds)
    part = splits[-1].take(list(range(0, len(splits[-1].texts), 61))[:ROWS])
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["STYLEGAUGE_CACHE"] = folder
        _, whole = seconds_per_row(part, model, 0, Path(folder))
        reading, upper = seconds_per_row(part, model, int(layers), Path(folder))
    slow, fast = whole * trained, reading * len(set(data.texts([2]))) + upper * trained
    print(
        f"A row takes {whole:.3f} s to train whole, {upper:.4f} s frozen, {reading:.3f} s to read."
    )
    print(
        f"The study: {slow / 3600:.1f} h against {fast / 3600:.1f} h, or {slow / fast:.0f} times."
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
