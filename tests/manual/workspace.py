"""A folder with every file and model that the manual's examples name, all made up and tiny."""

import shutil
from pathlib import Path

import pandas as pd

from tests.support import ROOT, held_out, review, tiny_model, write_bible, write_reviews
from tests.topic_rows import topic_rows


def write_workspace():
    """Into the working folder."""
    shutil.copytree(ROOT / "examples/formal", ".", dirs_exist_ok=True)
    shutil.copytree(ROOT / "examples/prompts", "prompts")
    _outputs_and_ratings()
    _corpora()
    _predictions()
    _models()


def _write(path, lines):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text("".join(f"{line}\n" for line in lines), "utf-8")


def _outputs_and_ratings():
    sources, mine, theirs = (
        Path(f"{name}.txt").read_text("utf-8").splitlines() for name in ("src", "mine", "theirs")
    )
    _write("src.txt", sources := [f"{text} lol" for text in sources])  # for the stand-in judge
    for seed in range(3):
        _write(f"runs/seed{seed}.txt", theirs[:seed] + mine[seed:])
    _write("ref.txt", (f"Kindly note: {text}" for text in mine))
    _write("examples.txt", (f"Whereupon; thus {text}" for text in mine[:10]))
    _write("guide.md", ["Write for patients."])
    _write("questions.txt", ["jargon: Could a patient follow it?"])
    pd.DataFrame({"source": sources, "mine": mine, "theirs": theirs}).to_csv("all.csv", index=False)
    ratings = pd.DataFrame(
        {"system": system, "row": row, "rater": rater, "formality": 1 + (row * step + rater) % 5}
        | {"content": 5, "fluency": 4}
        for step, system in enumerate(("mine", "theirs"), 1)
        for row in range(30)
        for rater in range(3)
    )
    ratings.to_csv("ratings.csv", index=False)
    Path("returned").mkdir()
    ratings.rename(columns={"formality": "style"}).to_csv("returned/all.csv", index=False)


def _corpora():
    def write(path, numbers, style, variant=0):
        tone = {"informal": "negative", "formal": "positive"}[style]
        _write(path, (review(n, tone, variant) for n in numbers))

    for start, (style, other) in enumerate([("informal", "formal"), ("formal", "informal")], 1):
        write(f"gyafc/train/{style}", range(200), style)
        for split, first in (("tune", 1000 * start), ("test", 1000 * start + 500)):
            write(f"gyafc/{split}/{style}", range(first, first + 20), style)
            for n in range(4):
                write(f"gyafc/{split}/{other}.ref{n}", range(first, first + 20), other, n)
    write("formal.txt", range(1500, 1520), "formal")
    plain = pd.Series([review(n, "negative") for n in range(200)])
    rewrites = {"neutral1": plain, "neutral2": (plain + " sadly")[::3], "neutral3": None}
    detox = pd.DataFrame({"toxic": "darn " + plain, **rewrites})
    detox.to_csv("paradetox.tsv", sep="\t", index=False)
    detox.assign(language=["en", "nl"] * 100).to_csv("detox.tsv", sep="\t", index=False)
    texts = pd.DataFrame(topic_rows([[60, 60], [60, 60]])).rename(columns={"label": "author"})
    texts.rename(columns={"site": "forum"}).to_csv("texts.csv", index=False)
    texts[["text", "author"]].sample(frac=1, random_state=0).to_json(
        "articles.jsonl", orient="records", lines=True
    )
    write_reviews(Path("yelp-files"), train=100, test=10)
    write_bible(Path("bible-files"), books=2, chapters=8)


def _predictions():
    rows = held_out(by_topic=0.5, rows=400)
    rows.to_csv("predictions.csv", index=False)
    rows.drop(columns="prediction").to_csv("held_out.csv", index=False)
    train = held_out(confounding=0.9, rows=300, seed=1)
    train.drop(columns="prediction").to_csv("train.csv", index=False)
    scores = rows.assign(perplexity=rows.index % 7 + 5 * (rows.label == "a"))
    scores = scores.replace({"label": {"a": "human", "b": "machine"}}).drop(columns="prediction")
    scores.to_csv("scores.csv", index=False)


def _models():
    """A folder wins over a Hub id of the same name."""
    words = [review(0, "negative")]
    tiny_model(Path("FacebookAI/roberta-base"), "roberta", texts=words, num_hidden_layers=12)
    tiny_model(Path("FacebookAI/roberta-large"), "roberta", texts=words)
    sizes = {"d_kv": 8, "d_ff": 32, "num_decoder_layers": 1, "decoder_start_token_id": 1}
    tiny_model(Path("google-t5/t5-small"), "t5", "AutoModelForSeq2SeqLM", **sizes)
