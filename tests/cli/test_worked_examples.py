import json
import re
import shlex
from pathlib import Path

import pandas as pd
import pytest

from tests.support import ROOT, held_out, review
from tests.topic_rows import topic_rows

pytestmark = pytest.mark.usefixtures("blank_figures")


def write_inputs():
    def write(path, numbers, style, variant=0):
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        tone = {"informal": "negative", "formal": "positive"}[style]
        Path(path).write_text("".join(review(n, tone, variant) + "\n" for n in numbers))

    for start, (style, other) in enumerate([("informal", "formal"), ("formal", "informal")], 1):
        write(f"gyafc/train/{style}", range(200), style)
        for split, first in (("tune", 1000 * start), ("test", 1000 * start + 500)):
            write(f"gyafc/{split}/{style}", range(first, first + 20), style)
            for n in range(4):
                write(f"gyafc/{split}/{other}.ref{n}", range(first, first + 20), other, n)
    write("formal.txt", range(1500, 1520), "formal")
    plain = pd.Series([review(n, "negative") for n in range(200)])
    detox = {
        "toxic": "darn " + plain,
        "neutral1": plain,
        "neutral2": (plain + " sadly")[::3],
        "neutral3": None,
    }
    pd.DataFrame(detox).assign(language=["en", "nl"] * 100).to_csv(
        "detox.tsv", sep="\t", index=False
    )
    table = held_out(by_topic=0.5).rename(columns={"topic": "domain"})
    names = {"label": {"a": "human", "b": "model"}, "prediction": {"a": "LABEL_0", "b": "LABEL_1"}}
    table.replace(names).to_csv("predictions.csv", index=False)
    texts = pd.DataFrame(topic_rows([[60, 60], [60, 60]]))
    texts.rename(columns={"label": "author", "site": "forum"}).to_csv("texts.csv", index=False)
    answers = [
        {
            "id": n,
            "question": f"Why {n}?",
            "source": "ab"[n % 2],
            "human_answers": [text, f"no {n}"],
            "chatgpt_answers": [f"Certainly: {text}"],
        }
        for n, text in enumerate(plain)
    ]
    pd.DataFrame(answers).to_json("answers.jsonl", orient="records", lines=True)


def test_the_examples_on_your_own_data_run(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_inputs()
    shown = ""
    page = (ROOT / "docs/own-data.md").read_text()
    for language, code in re.findall(r"```(\w+)\n(.*?)```", page, re.DOTALL):
        if language == "python":
            exec(code)
            continue
        for command in code.replace("\\\n", "").splitlines():
            status, out, error = cli(*shlex.split(command)[1:])
            assert status == 0, error
            shown += out
    assert "1 system on gyafc (test), 20 texts" in shown and "8 configs of human, model" in shown
    detox = json.loads(Path("out/detox-audit/results.json").read_text())["systems"]["mine"]
    assert set(detox["by"]) == {"en", "nl"}
    assert round(detox["mean_over_by"]["reference_bleu"]["value"]) == 100
    assert json.loads(Path("out/shortcut/results.json").read_text())["verdict"] == "shortcut"
