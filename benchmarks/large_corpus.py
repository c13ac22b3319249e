"""Time and memory of `build parallel`, on 100,000 and a million made-up sentence pairs.

python benchmarks/large_corpus.py
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

_WORDS, _SUBJECTS, _LENGTH = 50_000, 100, 14


def write_pairs(path: Path, rows: int) -> None:
    generator, words = np.random.default_rng(0), np.array([f"w{n}" for n in range(_WORDS)])
    with path.open("w") as file:
        file.write("plain,fancy\n")
        for _ in range(rows // 10_000):
            plain = generator.zipf(1.3, (10_000, _LENGTH)) % _WORDS
            plain[:, :4] = (
                plain[:, :4] + 400 * generator.integers(_SUBJECTS, size=(10_000, 1))
            ) % _WORDS
            fancy = np.where(generator.random(plain.shape) < 0.7, plain, (plain + 1) % _WORDS)
            pairs = zip(words[plain].tolist(), words[fancy].tolist(), strict=True)
            file.writelines(f"{' '.join(a)},{' '.join(b)}\n" for a, b in pairs)


def build(rows: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        write_pairs(table := Path(folder, "pairs.csv"), rows)
        start = time.perf_counter()
        command = [sys.executable, "-m", "stylegauge", "build", "parallel", str(table)]
        process = subprocess.Popen([*command, "--out", f"{folder}/out"], stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
    if status:
        sys.exit("The build failed.")
    print(f"{rows:,} pairs: {seconds:.0f} s, {usage.ru_maxrss / 1e6:.2f} GB")
    return seconds


if __name__ == "__main__":
    small, large = build(100_000), build(1_000_000)
    print(f"Ten times the rows take {large / small:.1f} times as long.")
