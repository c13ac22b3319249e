"""Write artifacts_0_2.tar.xz, from made-up text and tiny random models.

Run it only with stylegauge installed from commit e55bece (release 0.2.0):

    python tests/release/make_artifacts_0_2.py

The archive records what that release did, so never make it again to get a test to pass.
"""

import json
import os
import random
import shutil
import sys
import tempfile
from contextlib import chdir, suppress
from pathlib import Path
from unittest.mock import patch

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parents[1]))

os.environ["HF_HUB_OFFLINE"] = "1"

import stylegauge  # noqa: E402
from tests.fake_chat_server import fake_chat_server  # noqa: E402
from tests.release import make_artifacts as first  # noqa: E402
from tests.release import program, program_0_2  # noqa: E402


def write_inputs():
    first.write_inputs()
    luck = random.Random(0)
    first.write_lines("inputs/prompt.txt", ["{style}: {text}"])
    first.write_lines("inputs/shifted.txt", program.lines("inputs/good.0.txt")[::-1])
    ratings = [
        (system, row, rater, *(min(5, usual + luck.randrange(3)) for _ in range(3)))
        for system, usual in (("good", 4), ("poor", 2), ("shifted", 1))
        for row in range(40)
        for rater in "abc"
    ]
    first.write_table("inputs/ratings.csv", "system row rater style content fluency", ratings)
    rows = []
    for number in range(1200):
        topic = number % 4
        label = topic % 2 if luck.random() < 0.6 else luck.randrange(2)
        words = [f"t{topic}w{luck.randrange(20)}" for _ in range(4)]
        mark = label if luck.random() < 0.5 else luck.randrange(2, 6)
        rows.append((" ".join([*words, f"mark{mark}"]), "ab"[label], f"topic{topic}"))
    first.write_table("inputs/topics.csv", "text label subject", rows)


def audit(out, **keywords):
    systems = {name: f"inputs/{name}.txt" for name in ("poor", "shifted")}
    systems = {"good": "inputs/good.0.txt", **systems}
    return stylegauge.audit(systems, dataset="datasets/yelp", out=out, **keywords)


def stopped(out, train, steps):
    """The checkpoint that `train` leaves when it is killed after so many steps."""
    taken = []

    def stop(_):
        if len(taken) == steps:
            raise first.Stopped
        taken.append(None)

    with suppress(first.Stopped), program.before_each_step(stop):
        train(out)
    return max(Path(out).rglob("*.safetensors"), key=lambda path: path.stat().st_mtime_ns)


def store():
    write_inputs()
    program.build_yelp("datasets/yelp")
    columns = {"id": "pair", "text": "sentence", "label": "tone"}
    stylegauge.build_parallel(
        "inputs/texts.csv", "datasets/pairs", **columns, alpha=[1], to="positive"
    )
    stylegauge.build_labelled(
        "inputs/topics.csv", "datasets/topics", topic="subject", license="public-domain"
    )
    rated = audit("studies/rated", ratings="inputs/ratings.csv")
    assert rated["ratings"] and rated["agreement"]
    assert any(pair["withheld"] for pair in audit("studies/audit")["comparisons"])
    stylegauge.report(["studies/audit", "studies/rated"], out="studies/joined")
    assert any(each["remedies"] for each in program_0_2.overlap("studies/overlap")["k"].values())
    stylegauge.shortcut(dataset="datasets/topics", model="ngram", out="studies/shortcut")
    with fake_chat_server(program_0_2.reply) as server:
        program_0_2.retrain("studies/retrain", server)
    rewrites = stylegauge.transfer("studies/retrain/models/sae_seed0", program.TEXTS, to="positive")
    first.TRAININGS |= program_0_2.UNFINISHED
    checkpoints = {out: stopped(out, first.train, 2) for out in program_0_2.UNFINISHED}
    checkpoints["unfinished/gru"] = stopped("unfinished/gru", program_0_2.retrain_gru, 6)
    recorded = {"rewrites": rewrites, "checkpoints": checkpoints}
    Path("recorded.json").write_text(json.dumps(recorded, default=Path.as_posix), "utf-8")
    for name in ("bible", "yelp"):
        shutil.rmtree(f"inputs/{name}")


def blank_figures():
    """Manifests list the figures, so they are kept, but empty."""
    from matplotlib.figure import Figure

    save = Figure.savefig
    return patch.object(
        Figure, "savefig", lambda _, *place, **how: save(Figure((0.1, 0.1)), *place, **how)
    )


def main():
    if stylegauge.__version__ != "0.2.0":
        sys.exit("This is not the release. Install stylegauge from commit e55bece.")
    with tempfile.TemporaryDirectory() as cache, tempfile.TemporaryDirectory() as work:
        os.environ["STYLEGAUGE_CACHE"] = cache
        with chdir(work), blank_figures():
            store()
            first.pack(HERE / "artifacts_0_2.tar.xz")


if __name__ == "__main__":
    main()
