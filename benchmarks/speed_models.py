"""The comparison of speed.py that runs pretrained models.

$YELP is a folder with source/sentiment.test.{0,1} and systems/NAME/test.{0,1}.tsf, and $ROWS is
how many rows of each system to take.
"""

import os
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

import numpy as np
import torch
from speed_tools import Workbench, garbled, row, timed
from transformers import AutoModelForCausalLM, AutoTokenizer, pipeline

import stylegauge

_JUDGE = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
_GPT, _ENCODER = "distilbert/distilgpt2", "sentence-transformers/all-MiniLM-L6-v2"
_METRICS, _BATCH = ("accuracy", "perplexity", "similarity"), 32
USUAL_YELP = Path(__file__).resolve().parents[2] / "shared/data/yelp"
Systems = dict[str, list[str]]


def _test_set(bench: Workbench, count: int) -> tuple[str, list[str], Systems]:
    """Its name, its sources and the systems' outputs. Half of the rows are to become positive."""
    yelp = Path(os.environ.get("YELP") or USUAL_YELP)
    if not (os.environ.get("YELP") or yelp.is_dir()):
        sources = [verse[0] for verse in bench.sentences(count // 2 * 2)]
        return "made-up", sources, {f"s{n}": garbled(sources, 0.1 + n / 50, n) for n in range(11)}

    def lines(folder: Path, name: str) -> list[str]:
        halves = [(folder / name.format(n)).read_text("utf-8").splitlines() for n in (0, 1)]
        return [line.strip() for half in halves for line in half[: count // 2]]

    systems = {path.name: lines(path, "test.{}.tsf") for path in sorted(yelp.glob("systems/*"))}
    return "Yelp", lines(yelp / "source", "sentiment.test.{}"), systems


@torch.inference_mode()
def _plain_script(sources: list[str], targets: list[str], systems: Systems) -> list[list[float]]:
    from sentence_transformers import SentenceTransformer

    judge, encoder = pipeline("text-classification", _JUDGE), SentenceTransformer(_ENCODER)
    gpt = AutoModelForCausalLM.from_pretrained(_GPT).to(encoder.device)
    tokenizer = AutoTokenizer.from_pretrained(_GPT)
    tokenizer.pad_token = tokenizer.eos_token

    def perplexity(texts: list[str]) -> float:
        loss = tokens = 0
        for start in range(0, len(texts), _BATCH):
            batch = [tokenizer.bos_token + text for text in texts[start : start + _BATCH]]
            inputs = tokenizer(batch, padding=True, return_tensors="pt").to(gpt.device)
            labels = inputs.input_ids.masked_fill(inputs.attention_mask == 0, -100)
            counted = inputs.attention_mask[:, 1:].sum().item()
            loss += gpt(**inputs, labels=labels).loss.item() * counted
            tokens += counted
        return np.exp(loss / tokens)

    of_sources, scores = encoder.encode(sources, normalize_embeddings=True), []
    for outputs in systems.values():
        labels = [answer["label"].lower() for answer in judge(outputs, batch_size=_BATCH)]
        cosines = (encoder.encode(outputs, normalize_embeddings=True) * of_sources).sum(axis=1)
        scores.append([np.mean(np.array(labels) == targets), perplexity(outputs), cosines.mean()])
    return scores


def audit(bench: Workbench) -> Iterator[str]:
    name, sources, systems = _test_set(bench, int(os.environ.get("ROWS") or 1000))
    targets = [style for style in ("positive", "negative") for _ in range(len(sources) // 2)]

    def ours() -> list[list[float]]:
        options = {"judge": _JUDGE, "metric": {"perplexity": _GPT, "similarity": _ENCODER}}
        options["axis"] = "accuracy"  # the peer has no quality
        with patch.dict(os.environ, STYLEGAUGE_CACHE=str(bench.folder / "empty cache")):
            results = stylegauge.audit(systems, sources=sources, to_file=targets, **options)
        return [[results["systems"][s][metric]["value"] for metric in _METRICS] for s in systems]

    _plain_script(sources[:1], targets[:1], {"downloads and imports are not timed": sources[:1]})
    theirs, expected = timed(lambda: _plain_script(sources, targets, systems))
    peer = "a script with `pipeline`, sentence-transformers and batched GPT-2"
    first = f"audit of {len(systems)} {name} systems with three models, {len(sources):,} rows"
    for work in (first, "the same, repeated"):
        seconds, scores = timed(ours)
        agrees = np.allclose(scores, expected, rtol=1e-4, atol=0)
        yield row(work, peer, theirs, seconds, agrees, "accuracy, perplexity, similarity")
