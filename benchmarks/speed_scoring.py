"""The comparisons of speed.py that train nothing."""

import json
import subprocess
import sys
import tracemalloc
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import bleuscore
import numpy as np
from sacrebleu.metrics import BLEU
from sacrebleu.significance import PairedTest, Result
from speed_tools import Workbench, garbled, row, timed

import stylegauge
from stylegauge.studies.audit.attack import choose_donors
from stylegauge.text.bleu import Bleu, compute


def corpus_bleu(bench: Workbench) -> Iterator[str]:
    rows = (bench.verses * 4)[:100_000]
    # Garbled, so that no text recurs for a cache to find.
    outputs, *streams = (garbled([r[n] for r in rows], 0.1, n) for n in range(5))
    references = list(map(list, zip(*streams, strict=True)))
    theirs, peers = timed(lambda: bleuscore.compute(references, outputs, 4, False, "closest"), 3)
    ours, found = timed(lambda: compute("bleu", outputs, references, {})["bleu"], 3)
    agrees = abs(found - BLEU().corpus_score(outputs, streams).score) < 1e-9
    agrees &= abs(found - 100 * peers["bleu"]) < 1e-6
    work = "corpus BLEU, 100,000 verses, 4 references"
    yield row(work, "`bleuscore`", theirs, ours, agrees, "its score, and sacrebleu's")


def audit(bench: Workbench) -> Iterator[str]:
    sources, *references = map(list, zip(*bench.sentences(1000), strict=True))
    systems = {f"s{n}": garbled(references[n % 4], 0.1 + n / 50, n) for n in range(11)}

    def bootstraps() -> dict[str, list[Result]]:
        named, scores = list(systems.items()), {}
        for metric, streams in (("input_bleu", [sources]), ("reference_bleu", references)):
            tests = [
                PairedTest([named[n], *named[:n], *named[n + 1 :]], {"B": BLEU()}, streams, "bs")()
                for n in range(len(named))
            ]
            scores[metric] = tests[0][1]["BLEU"]
        return scores

    theirs, scores = timed(bootstraps)
    ours, found = timed(
        lambda: stylegauge.audit(systems, sources=sources, reference=references, judge="none")
    )
    agrees = True
    for metric, results in scores.items():
        for name, result in zip(systems, results, strict=True):
            own = found["systems"][name][metric]
            agrees &= np.isclose(own["value"], result.score)
            agrees &= np.isclose(own["high"] - own["value"], result.ci, rtol=0.15)
        # Our first ten comparisons are those with the first system.
        for pair, result in zip(found["comparisons"], results[1:], strict=False):
            agrees &= result.p_value > 0.005 or pair["metrics"][metric]["p_unadjusted"] < 0.05
            agrees &= result.p_value < 0.2 or pair["metrics"][metric]["p_unadjusted"] > 0.05
    peer = "sacrebleu's paired bootstrap, for each baseline"
    yield row(
        "whole audit of 11 systems, 1,000 rows",
        peer,
        theirs,
        ours,
        agrees,
        "scores, margins, tests",
    )


def attack(bench: Workbench) -> Iterator[str]:
    def task(count: int) -> tuple[list[str], list[str], list[str], np.ndarray]:
        sources, outputs, *_ = map(list, zip(*bench.sentences(count), strict=True))
        failed = np.random.default_rng(0).random(count) < 0.15
        return outputs, sources, ["a", "b"] * (count // 2), failed

    outputs, sources, targets, failed = task(1000)

    def loop() -> list[int]:
        bleu, donors = BLEU(effective_order=True), list(range(len(outputs)))
        for taker in np.flatnonzero(failed):
            pool = [n for n in np.flatnonzero(~failed) if targets[n] == targets[taker]]
            scores = [bleu.sentence_score(outputs[n], [sources[taker]]).score for n in pool]
            donors[taker] = pool[np.round(scores, 9).argmax()]
        return donors

    theirs, expected = timed(loop)
    ours, found = timed(lambda: choose_donors(outputs, sources, targets, failed, _bleu()))
    peer, agrees = "a loop of sacrebleu's sentence scores", found.tolist() == expected
    yield row("duplicate attack, 1,000 rows", peer, theirs, ours, agrees, "the same choices")
    large = partial(choose_donors, *task(20_000), _bleu())
    seconds, _ = timed(large)
    tracemalloc.start()
    large()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    yield f"| the same, 20,000 rows | | | {seconds:.2f} | | {peak / 1e6:.0f} MB allocated at most |"


def _bleu() -> Bleu:
    return Bleu(effective_order=True)


def commands(bench: Workbench) -> Iterator[str]:
    def run(program: str, *arguments: str) -> tuple[float, str]:
        command = [Path(sys.executable).with_name(program), *arguments]
        options = {"cwd": bench.folder, "capture_output": True, "text": True, "check": True}
        return timed(lambda: subprocess.run(command, **options).stdout, 5)

    (theirs, _), (ours, shown) = run("sacrebleu", "--help"), run("stylegauge", "--help")
    yield row("`stylegauge --help`", "`sacrebleu --help`", theirs, ours, "audit" in shown, "it ran")
    sources, *references = map(list, zip(*bench.sentences(1000), strict=True))
    files = {"src": sources, "out": garbled(references[0], 0.2, 0)}
    for name, lines in (files | {f"r{n}": own for n, own in enumerate(references)}).items():
        (bench.folder / name).write_text("\n".join(lines), encoding="utf-8")
    for names in (["r0"], ["r0", "r1", "r2", "r3"]):
        asked = ["-i", "out", "-m", "bleu", "chrf", "--confidence", "-w", "6", "-f", "json"]
        theirs, expected = run("sacrebleu", *names, *asked)
        own = [
            "audit",
            "out",
            "--sources",
            "src",
            "--judge",
            "none",
            *(f"--reference={name}" for name in names),
        ]
        ours, _ = run("stylegauge", *own)
        found = json.loads(run("stylegauge", *own, "--json")[1])["systems"]["out"]
        values = [found[metric]["value"] for metric in ("reference_bleu", "chrf")]
        agrees = np.allclose(values, [each["score"] for each in json.loads(expected)])
        work = f"`stylegauge audit`, 1,000 rows, no judge, references: {len(names)}"
        peer = "`sacrebleu -m bleu chrf --confidence`"
        yield row(work, peer, theirs, ours, agrees, "BLEU and chrF")
