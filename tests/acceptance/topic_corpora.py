"""Three real corpora with a label and a topic per text, as rows of text, label, topic and id."""

import gzip
import json
import zipfile
from collections import defaultdict

import numpy as np

from stylegauge.text.found_topics import find_topics
from tests.support import SHARED

_BOOKS = ("GEN", "EXO", "PSA", "ISA", "JER", "EZK", "LUK", "ACT")


def gpt4():
    """People's and GPT-4's texts for the same prompts, in three domains."""
    lines = (SHARED / "data/corpora/human-or-gpt4.jsonl").read_text("utf-8").splitlines()
    return [json.loads(line) for line in lines]


def sentiment():
    """The dev files of Yelp and Amazon, with 1,000 sentences per site and sentiment."""
    rows = []
    for site, folder in (("yelp", "yelp/source"), ("amazon", "amazon")):
        for number, label in enumerate(("negative", "positive")):
            path = SHARED / f"data/{folder}/sentiment.dev.{number}"
            texts = list(dict.fromkeys(path.read_text("utf-8").splitlines()))[:1000]
            rows += [
                {"text": text, "label": label, "topic": site, "id": f"{site}-{label}-{line}"}
                for line, text in enumerate(texts)
            ]
    return rows


def bible(translations=("ASV", "DBY"), books=_BOOKS, verses=3):
    """Passages of a few verses, each in one translation only. The topic is the book."""
    passages = defaultdict(lambda: defaultdict(list))
    for name in translations:
        with gzip.open(SHARED / f"data/bible/verses/{name}.txt.gz", "rt", encoding="utf-8") as file:
            for line in file:
                book, place, *text = line.split()
                chapter, verse = place.split(":")
                if book in books:
                    passages[book, chapter, (int(verse) - 1) // verses][name] += text
    whole = {key: texts for key, texts in passages.items() if len(texts) == len(translations)}
    drawn = np.random.default_rng(0).choice(translations, len(whole)).tolist()
    # Brackets, pilcrows and the apostrophe's glyph would give the translation away.
    plain = str.maketrans("’‘", "''", "[]¶*{}")
    return [
        {
            "text": " ".join(texts[name]).translate(plain),
            "label": name,
            "topic": key[0],
            "id": "{} {}.{}".format(*key),
        }
        for (key, texts), name in zip(whole.items(), drawn, strict=True)
    ]


CORPORA = {"gpt4": gpt4, "sentiment": sentiment, "bible": bible}


def _with_found_topics(rows, count):
    topics = find_topics([row["text"] for row in rows], count, 0, is_alone=True).names
    return [
        row | {"topic": topic.partition(":")[0]} for row, topic in zip(rows, topics, strict=True)
    ]


def onestop(topics=9):
    """Articles at three reading levels. Their topics are found in the advanced ones."""
    with zipfile.ZipFile(SHARED / "data/corpora/onestop.zip") as archive:
        rows = [
            {
                "text": archive.read(name)
                .decode("utf-8-sig", "ignore")
                .removeprefix("Intermediate"),
                "label": name[:3],
                "id": name.split("/")[1].rpartition("-")[0].strip(),
            }
            for name in sorted(archive.namelist())
            if name.endswith(".txt") and name[:3] in ("Adv", "Int", "Ele") and name.count("/") == 1
        ]
    advanced = _with_found_topics([row for row in rows if row["label"] == "Adv"], topics)
    topic_of = {row["id"]: row["topic"] for row in advanced}
    return [row | {"topic": topic_of[row["id"]]} for row in rows if row["id"] in topic_of]


def reuters(authors=12, topics=15):
    """News by journalists who each have a beat. With no `topics`, the rows have no topic."""
    with gzip.open(SHARED / "data/corpora/reuters-authors.jsonl.gz", "rt") as lines:
        rows = [
            {"text": row["text"], "label": row["author"], "id": str(number)}
            for number, row in enumerate(map(json.loads, lines))
            if int(row["author"][-2:]) <= authors
        ]
    return _with_found_topics(rows, topics) if topics else rows
