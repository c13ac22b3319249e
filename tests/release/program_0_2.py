"""A user's trainings under release 0.2.0, which the tests take up again under today's code."""

import stylegauge
from tests.release import program

GRU = program.GRU | {
    "embedding_size": 4,
    "content_size": 4,
    "reconstruction_steps": 4,
    "transfer_steps": 4,
}
del GRU["editor_size"], GRU["max_edits"]

# By folder: the trainer and its flags. Each was stopped two steps before its end.
UNFINISHED = {
    "unfinished/classifier": ("classifier", {"dataset": "datasets/yelp"} | program.TUNING),
    "unfinished/seq2seq": (
        "transfer",
        {"dataset": "datasets/pairs", "architecture": "seq2seq"}
        | program.TUNING
        | {"model": "inputs/gpt2"},
    ),
}


def reply(request):
    """What the server answers: the text, in a word of the wanted tone."""
    style, text = request.prompt.split(": ", 1)
    words = text.split()
    words[5] = {"positive": "lovely", "negative": "awful"}[style]
    return " ".join(words)


def retrain(out, server, **changes):
    """A GRU and a prompted model."""
    keywords = GRU | {
        "architecture": ["sae", "prompted"],
        "model": "writer",
        "prompt": "inputs/prompt.txt",
        "base_url": server.url,
        "seeds": 1,
        "keep_models": True,
    }
    return stylegauge.retrain("datasets/yelp", out, **keywords | changes)


def retrain_gru(out, **changes):
    """As release 0.1.0 would have trained it, for which 0.2.0 stored fewer settings."""
    keywords = GRU | {"architecture": "sae", "seeds": 1, "style_swaps": 0.0}
    return stylegauge.retrain("datasets/yelp", out, **keywords | changes)


def overlap(out, **changes):
    return stylegauge.overlap("datasets/topics", out, **changes)
