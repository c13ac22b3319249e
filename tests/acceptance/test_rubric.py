"""`rubric` and a prompted system with a real model, behind `transformers serve` and here."""

import csv
import os
import re
import socket
import subprocess
import sys
import time
from contextlib import suppress

import pandas as pd
import pytest
import requests

import stylegauge
from stylegauge.metrics.rubric.instructions import instructs_rater
from tests.support import SHARED, needs_shared

pytestmark = [pytest.mark.acceptance, needs_shared]
MODEL, ROWS = "HuggingFaceTB/SmolLM2-135M-Instruct", 6


def table(name):
    with (SHARED / "data" / name).open(newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


@pytest.fixture(scope="module")
def model(model_downloads):
    from huggingface_hub import snapshot_download

    return snapshot_download(MODEL, allow_patterns=["*.json", "*.txt", "model.safetensors"])


@pytest.fixture(scope="module")
def server(model):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "transformers.cli.transformers", "serve", model]
    command += ["--host", "127.0.0.1", "--port", str(port), "--dtype", "float32"]
    environment = os.environ | {"HF_HUB_DISABLE_UPDATE_CHECK": "1", "HF_HUB_OFFLINE": "1"}
    process, url = subprocess.Popen(command, env=environment), f"http://127.0.0.1:{port}"
    try:
        for _ in range(600):
            assert process.poll() is None
            with suppress(requests.ConnectionError):
                if requests.get(f"{url}/health", timeout=60).ok:
                    break
            time.sleep(0.5)
        yield f"{url}/v1"
    finally:
        process.terminate()
        process.wait()


def test_rubric_on_a_real_server_and_here(model, server, capsys):
    rated = [row for row in table("ratings/li-yelp.tsv") if row["system"] == "DeleteRetrieve_Li"]
    rows = rated[:: len(rated) // ROWS][:ROWS]
    sources, outputs, targets = (
        [row[column] for row in rows] for column in ("source", "output", "target_style")
    )

    def audit(**options):
        results = stylegauge.audit(
            {"mine": outputs},
            **{"sources": sources, "to_file": targets, "judge": "none"},
            **{"metric": {"rubric": model}, "rated_floor_rows": 0} | options,
        )
        (sent,) = re.findall(r"Sending (\d+) ", capsys.readouterr().err)
        return results["systems"]["mine"], int(sent), results["warnings"]

    on_server = {"base_url": server, "reply_tokens": 8, "concurrency": 2, "timeout": 300}
    served, sent, warnings = audit(**on_server)
    assert sent == 3 * ROWS and audit(**on_server)[:2] == (served, 0)
    assert not any(re.search("server's errors|rejected", each["message"]) for each in warnings)
    here, sent, _ = audit()
    assert sent == 3 * ROWS and here["rubric"] and here["symptoms"]["rubric_gap"] == 0
    print("gaps on the server:", served["symptoms"]["rubric_gap"], warnings)


def test_a_prompted_system_writes_the_same_on_a_real_server_and_here(
    model, server, reviews, tmp_path
):
    def replies(name, **options):
        stylegauge.retrain(
            reviews,
            tmp_path / name,
            **{"architecture": "prompted", "model": model, "seeds": 1, "judge": "none"},
            **{"sources": ["the soup was cold .", "our waiter was rude ."], "to": "positive"},
            **{"sampling_temperature": 0, "max_new_tokens": 8} | options,
        )
        rows = pd.read_parquet(tmp_path / name / "rows.parquet").query("system == 'prompted'")
        return list(rows.raw_reply)

    served = replies("served", base_url=server, timeout=300)
    assert all(served) and served == replies("served", base_url=server) == replies("here")


def test_no_real_text_is_taken_for_an_instruction():
    data = SHARED / "data"
    files = [*data.glob("yelp/source/*"), *data.glob("yelp/systems/*/*"), *data.glob("amazon/*")]
    lines = (line for file in files for line in file.read_text(errors="replace").splitlines())
    texts = {text for line in lines for text in line.split("\t")}
    texts |= {text for row in table("corpora/paradetox.tsv") for text in row.values() if text}
    print(len(texts))
    assert len(texts) > 50_000 and [text for text in texts if instructs_rater(text, "")] == []
