"""Do the extensions of Tikhonov et al. change z as they are meant to?

python benchmarks/latent_space.py STUDY DATASET

STUDY is the --out folder of `stylegauge retrain DATASET --keep-models`, with `baseline` among its
architectures. For each GRU run, a fresh logistic regression learns the style from the z of training
texts, and is tested on that of the validation and test sources. The distance is 1 − cosine between
the z of such a source and that of its rewrite.
"""

import sys
from pathlib import Path

import numpy as np
import torch
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from stylegauge.builders.loading import Dataset, Split
from stylegauge.trainers.models.rewriter import to_sentence
from stylegauge.trainers.systems import SYSTEMS
from stylegauge.trainers.systems.gru import Gru

PROBE_ROWS, BATCH = 10_000, 500


@torch.no_grad()
def content_vectors(system: Gru, texts: list[str]) -> np.ndarray:
    ids = system.tokenizer(texts, add_special_tokens=False)["input_ids"]
    batches = (to_sentence(ids[start : start + BATCH]) for start in range(0, len(ids), BATCH))
    return torch.cat([system.model.encoder(batch).z for batch in batches]).numpy()


def measures(system: Gru, train: Split, test: Split) -> tuple[float, float]:
    """The probe's accuracy in percent, and the mean distance in thousandths."""
    rewrites = system.rewrite(test.texts, [test.styles[1 - label] for label in test.labels])
    source, rewrite = content_vectors(system, test.texts), content_vectors(system, rewrites)
    probe = make_pipeline(StandardScaler(), LogisticRegression(max_iter=2000))
    probe.fit(content_vectors(system, train.texts), train.labels)
    cosines = torch.cosine_similarity(torch.tensor(source), torch.tensor(rewrite))
    return 100 * probe.score(source, test.labels), 1000 * float(1 - cosines.mean())


def with_interval(by_seed: np.ndarray) -> str:
    low, high = stats.ttest_1samp(by_seed, 0).confidence_interval()
    return f"{by_seed.mean():.2f} [{low:.2f}, {high:.2f}]".replace("-", "−")


def by_architecture(study: Path, data: Path) -> dict[str, np.ndarray]:
    """Each one's `measures`, as [seed, measure], if it has all the seeds of `baseline`."""
    dataset, found = Dataset(data), {}
    config = dataset.transfer_config()
    train, validation, test = (dataset.labelled(config, s) for s in ("train", "validation", "test"))
    test = Split(validation.texts + test.texts, validation.labels + test.labels, test.styles, {})
    train = train.take(np.random.default_rng(0).permutation(len(train.texts))[:PROBE_ROWS].tolist())
    seeds = [path.name.rpartition("_")[2] for path in sorted(study.glob("models/baseline_seed*"))]
    for name, kind in SYSTEMS.items():
        folders = [study / f"models/{name}_{seed}" for seed in seeds]
        if issubclass(kind, Gru) and all(folder.is_dir() for folder in folders):
            found[name] = [measures(Gru.load(folder), train, test) for folder in folders]
    return {name: np.array(values) for name, values in found.items()}


def main(study: str, data: str) -> None:
    found = by_architecture(Path(study), Path(data))
    print("| Architecture | Probe (%) | less baseline's | Distance (× 1,000) | less baseline's |")
    print("|---|--:|--:|--:|--:|")
    for name, values in found.items():
        cells = []
        for own, change in zip(values.T, (values - found["baseline"]).T, strict=True):
            cells += [f"{own.mean():.2f}", with_interval(change) if change.any() else ""]
        print(f"| `{name}` | {' | '.join(cells)} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
