"""stylegauge beside its peers, on the same work in one run. Each pair's answers must agree.

python benchmarks/speed.py [NAME...]
"""

import logging
import sys
import tempfile
from pathlib import Path

import speed_models as models
import speed_quality as quality
import speed_scoring as scoring
import speed_training as training
from speed_tools import Workbench

COMPARISONS = {
    "bleu": scoring.corpus_bleu,
    "audit": scoring.audit,
    "attack": scoring.attack,
    "commands": scoring.commands,
    "models": models.audit,
    "quality": quality.audit,
    "overlap": training.overlap,
    "transformer": training.transformer,
}


def main(names: list[str]) -> None:
    if unknown := set(names) - set(COMPARISONS):
        sys.exit(f"Unknown comparison {min(unknown)}. Choose from: {', '.join(COMPARISONS)}.")
    with tempfile.TemporaryDirectory() as folder:
        bench = Workbench(Path(folder))
        logging.disable(logging.WARNING)
        print("| Work | Peer | Peer (s) | Ours (s) | Peer / ours | Checked |")
        print("|---|---|--:|--:|--:|---|")
        for name in names or COMPARISONS:
            for row in COMPARISONS[name](bench):
                print(row, flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
