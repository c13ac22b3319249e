"""Fits the probe of `quality`'s detector of broken text, on real sentences and no rating.

python benchmarks/fit_detector.py DATA      (docs/quality.md says what DATA holds)
"""

import json
import re
import sys
from pathlib import Path
from random import Random

from rated_data import Data

from stylegauge.inference.token_states import TokenStates
from stylegauge.metrics.quality import detector
from stylegauge.metrics.quality.models import DEFAULT_MODELS
from stylegauge.text.normalisation import canonical


def main(folder: str) -> None:
    data, luck = Data(Path(folder)), Random(0)
    lines = (data.folder / "corpora/human-or-gpt4.jsonl").read_text("utf-8").splitlines()
    prose = [s for line in lines for s in re.split(r"(?<=[.!?]) ", json.loads(line)["text"])]
    detox = data.task("paradetox").train
    neutral = [text for text, label in zip(detox.texts, detox.labels, strict=True) if label]
    sentences = []
    for texts, count in ((data.task("yelp").train.texts, 3000), (neutral, 1000), (prose, 1500)):
        sentences += luck.sample([text for text in texts if 4 <= len(text.split()) <= 22], count)
    luck.shuffle(sentences)
    encoder = TokenStates(DEFAULT_MODELS["detector"], detector.DEPTH, False)
    probe = detector.fit_probe(encoder, list(map(canonical, sentences)))
    record = {
        "credit": "Fitted by benchmarks/fit_detector.py, on made-up faults in sentences of Yelp, "
        "ParaDetox (Logacheva et al. 2022) and the data of Fast-DetectGPT (Bao et al. 2024).",
        "model": DEFAULT_MODELS["detector"],
        "probe": probe.tolist(),
    }
    Path(detector.__file__).with_name("detector.json").write_text(json.dumps(record) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
