"""Write artifacts.tar.xz and released.json, from made-up text.

Run it only with stylegauge installed from commit b892d30 (release 0.1.0), which it checks:

    python tests/release/make_artifacts.py

The two files record what that release did, so never make them again to get a test to pass.
"""

import csv
import hashlib
import inspect
import json
import os
import random
import runpy
import shutil
import sys
import tarfile
import tempfile
from contextlib import chdir, suppress
from pathlib import Path
from unittest.mock import patch

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE))
os.environ["HF_HUB_OFFLINE"] = "1"

import program  # noqa: E402

import stylegauge  # noqa: E402

RELEASED_SOURCE = "fa43ad9d3a5260c34ceae38cadb31ac0655ca1cf961c0b812e1dc1e2fcc476d2"
TONES = {
    "negative": ["awful", "cold", "rude", "bland"],
    "positive": ["lovely", "warm", "kind", "tasty"],
}
LEARNS = program.GRU | {
    "reconstruction_steps": 120,
    "reconstruction_rate": 0.03,
    "transfer_steps": 10,
    "editor_steps": 60,
    "edit_cost": 0.0,
    "checkpoint_steps": 200,
}
# By folder: the trainer and its flags.
TRAININGS = {
    "models/ngram": ("classifier", {"dataset": "datasets/yelp"}),
    "models/robust": ("classifier", {"dataset": "datasets/yelp", "model": "robust"}),
    "models/transformer": (
        "classifier",
        {"dataset": "datasets/yelp"} | program.TUNING | {"max_steps": 40, "learning_rate": 0.02},
    ),
    "models/gru": ("transfer", {"dataset": "datasets/yelp", "architecture": "sae"} | LEARNS),
    "models/editor": ("transfer", {"dataset": "datasets/yelp", "architecture": "editor"} | LEARNS),
    "unfinished/classifier": ("classifier", {"dataset": "datasets/yelp"} | program.TUNING),
    "unfinished/rewriter": (
        "transfer",
        {"dataset": "datasets/yelp", "architecture": "sae_discriminator"} | program.BRIEF,
    ),
}
# By folder: the study, the steps after which it was stopped, and the steps of the whole.
UNFINISHED = {
    "unfinished/transformer": ("probe", 6, 8),
    "unfinished/reconstruction": ("retrain", 6, 12),
    "unfinished/gru": ("retrain", 10, 12),
    "unfinished/editor": ("retrain", 10, 12),
    "unfinished/classifier": (None, 2, 4),
    "unfinished/rewriter": (None, 6, 8),
}


def write_lines(path, lines):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text("".join(f"{line}\n" for line in lines), "utf-8")


def write_table(path, header, rows):
    with Path(path).open("w", newline="") as file:
        csv.writer(file).writerows([header.split(), *rows])


def review(number, style):
    """The same number gives the same content in either style."""
    dish, town, day = (number * 379 % 1000 // 10**place % 10 for place in range(3))
    return f"the dish{dish} in town{town} was {TONES[style][number % 4]} on day{day} ."


def write_inputs():
    luck = random.Random(0)
    refs = [(b, c, v) for b in ("GEN", "EXO") for c in (1, 2, 3, 4, 5) for v in range(1, 31)]
    contents = [
        f"{book.lower()}{luck.randrange(6)} {book.lower()}{luck.randrange(6)} "
        f"word{luck.randrange(40)} word{luck.randrange(40)}"
        for book, _, _ in refs
    ]
    for number, style in enumerate(("OLD", "NEW", "PLAIN", "GRAND")):
        marks = [number if luck.random() < 0.4 else luck.randrange(4, 12) for _ in refs]
        verses = zip(refs, contents, marks, strict=True)
        write_lines(
            f"inputs/bible/{style}.txt", [f"{b} {c}:{v} {t} mark{m}." for (b, c, v), t, m in verses]
        )
    test = []
    for label, (style, other) in enumerate([tuple(TONES), tuple(TONES)[::-1]]):
        for split, first, count in (("train", 0, 100), ("dev", 100, 10), ("test", 110, 20)):
            numbers = [500 * label + first + n for n in range(count)]
            sentences = [review(n, style) for n in numbers]
            write_lines(f"inputs/yelp/sentiment.{split}.{label}", sentences)
        write_lines(f"inputs/yelp/reference0.{label}", [review(n, other) for n in numbers])
        test += [(review(n, style), review(n, other), other, "ns"[n % 2]) for n in numbers]
    write_table("inputs/test.csv", "before after wanted region", test)
    for column, name in enumerate(("sources", "reference", "targets")):
        write_lines(f"inputs/{name}.txt", [row[column] for row in test])
    for name, share in (("good.0", 0.9), ("good.1", 0.85), ("poor", 0.4)):
        write_lines(f"inputs/{name}.txt", [row[luck.random() < share] for row in test])
    for run in (0, 1):
        write_lines(f"inputs/score.{run}.txt", [round(luck.random(), 2) for _ in test])
    texts = [
        (n, review(n, style), style, review(n, style).split()[3], "ns"[n % 2])
        for n in range(100)
        for style in TONES
    ]
    write_table("inputs/texts.csv", "pair sentence tone town region", texts)
    predictions = []
    for number in range(600):
        topic = number % 4
        label = topic % 2 if luck.random() < 0.4 else luck.randrange(2)
        guess = topic % 2 if luck.random() < 0.4 else label
        text = " ".join(f"t{topic}w{luck.randrange(20)}" for _ in range(5))
        predictions.append((number, text, f"topic{topic}", "ab"[label], f"LABEL_{guess}"))
    write_table("inputs/predictions.csv", "number sentence subject gold guess", predictions)
    write_backbones({word for text in [*contents, *(t[1] for t in texts)] for word in text.split()})


def write_backbones(words):
    import torch
    import transformers
    from tokenizers import Tokenizer, models, pre_tokenizers

    words = ["<s>", "<pad>", "</s>", "<unk>", *sorted(words), *(f"mark{n}." for n in range(4))]
    tokenizer = Tokenizer(models.WordLevel({word: n for n, word in enumerate(words)}, "<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    special = {"bos_token": "<s>", "pad_token": "<pad>", "eos_token": "</s>", "unk_token": "<unk>"}
    for kind, head in (("bert", "AutoModel"), ("gpt2", "AutoModelForCausalLM")):
        config = transformers.AutoConfig.for_model(
            kind,
            vocab_size=len(words),
            hidden_size=8,
            num_hidden_layers=1,
            num_attention_heads=1,
            intermediate_size=8,
            max_position_embeddings=32,
            initializer_range=0.2,
            bos_token_id=0,
            pad_token_id=1,
            eos_token_id=2,
        )
        torch.manual_seed(0)
        getattr(transformers, head).from_config(config).save_pretrained(f"inputs/{kind}")
        fast = transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, **special)
        fast.save_pretrained(f"inputs/{kind}")


def train(out):
    trainer, keywords = TRAININGS[out]
    sys.argv = [trainer, "--out", out, *program.as_flags(keywords)]
    try:
        runpy.run_module(f"stylegauge.trainers.{trainer}", run_name="__main__")
    except SystemExit as stop:
        assert not stop.code, out


class Stopped(BaseException):
    """Stands for a killed process."""


def leave_unfinished(out, study, stop_after, whole):
    steps, checkpoints = [], []

    def stop(_):
        if len(steps) == stop_after:
            checkpoints.extend(Path(out).rglob("*.safetensors"))
            raise Stopped
        steps.append(None)

    # The run that is stopped comes last, so that the study also holds a finished one.
    is_in_gru = out.endswith(("gru", "reconstruction"))
    order = {"architecture": ["editor", "sae_discriminator"]} if is_in_gru else {}
    with suppress(Stopped), program.before_each_step(stop):
        program.study(study, out, **order) if study else train(out)
    newest = max(checkpoints, key=lambda path: path.stat().st_mtime_ns)
    return {"study": study, "checkpoint": newest.as_posix(), "steps_left": whole - stop_after}


def signatures():
    return {
        name: [
            [p.name, p.kind.name, *([] if p.default is p.empty else [p.default])]
            for p in inspect.signature(function).parameters.values()
        ]
        for name in stylegauge.__all__
        if inspect.isfunction(function := getattr(stylegauge, name))
    }


def command_flags():
    """Per command, each flag with a value that it takes, and its defaults."""
    from dataclasses import fields

    from typer.main import get_command

    from stylegauge.cli.main import app
    from stylegauge.trainers import classifier, settings, transfer

    of_classifiers = (settings.NgramSettings, settings.TransformerSettings)
    kinds = dict.fromkeys(["overlap", "trainers/classifier.py"], of_classifiers)
    kinds |= dict.fromkeys(["retrain", "trainers/transfer.py"], (settings.TransferSettings,))
    commands = dict(get_command(app).commands)
    commands |= {f"build {name}": c for name, c in commands.pop("build").commands.items()}
    commands["trainers/classifier.py"] = get_command(classifier.app)
    commands["trainers/transfer.py"] = get_command(transfer.app)
    recorded = {}
    for name, command in commands.items():
        presets = {
            f.name: {"default": f.default, "paper": f.metadata.get("paper", f.default)}
            for kind in kinds.get(name, ())
            for f in fields(kind)
        }
        recorded[name] = {
            flag: {"takes_value": not p.is_flag} | presets.get(p.name, {"default": p.default})
            for p in command.params
            for flag in (*p.opts, *p.secondary_opts)
            if flag.startswith("--")
        }
    return recorded


def record():
    released = {"signatures": signatures(), "flags": command_flags(), "calls": {}}
    write_inputs()
    for call, kept in program.CALLS.items():
        if call is program.build_parallel_by_encoder:  # the datasets are there by this call
            for out in (name for name in TRAININGS if name.startswith("models/")):
                train(out)
        out = kept or f"discarded/{call.__name__}"
        tree = {path: sorted(types) for path, types in program.key_tree(call(out)).items()}
        released["calls"][call.__name__] = {"keys": tree, "columns": program.table_columns(out)}
    released["trainings"] = {
        out: [f"trainers/{trainer}.py", *program.as_flags(keywords)]
        for out, (trainer, keywords) in TRAININGS.items()
    }
    released["unfinished"] = {out: leave_unfinished(out, *how) for out, how in UNFINISHED.items()}
    released["datasets"] = {
        folder.as_posix(): {
            config: program.dataset_rows(folder, config, "discarded/cache")
            for config in json.loads((folder / "stylegauge.json").read_text())["configs"]
        }
        for folder in sorted(Path("datasets").iterdir())
    }
    released["classifiers"] = {
        model: program.classify(model, False)
        for model in ("models/ngram", "models/robust", "models/transformer")
    }
    released["rewriters"] = {
        model: {style: stylegauge.transfer(model, program.TEXTS, to=style) for style in TONES}
        for model in ("models/gru", "models/editor")
    }
    released["metrics"] = {
        name: stylegauge.load_metric(name).compute(**inputs)
        for name, inputs in program.METRIC_INPUTS.items()
    }
    shutil.rmtree("discarded")
    return released


def pack(archive):
    """One archive, as manifests hold hashes that a formatter or a line ending would break."""
    files = [path for path in Path().rglob("*") if path.is_file()]
    with tarfile.open(archive, "w:xz", preset=9) as tar:
        for path in sorted(files, key=lambda path: (path.suffix, path.name, path)):
            assert str(Path.cwd()).encode() not in path.read_bytes(), path
            entry = tarfile.TarInfo(path.as_posix())
            entry.size = path.stat().st_size
            with path.open("rb") as file:
                tar.addfile(entry, file)


def small_figures():
    """Manifests list the figures, so they are kept, but as thumbnails."""
    from matplotlib.figure import Figure

    save = Figure.savefig
    return patch.object(Figure, "savefig", lambda *given, **how: save(*given, **how | {"dpi": 12}))


def main():
    package = Path(stylegauge.__file__).parent
    source = b"".join(path.read_bytes() for path in sorted(package.rglob("*.py")))
    if hashlib.sha256(source).hexdigest() != RELEASED_SOURCE:
        sys.exit("This is not the release. Install stylegauge from commit b892d30, not editable.")
    with tempfile.TemporaryDirectory() as work, chdir(work), small_figures():
        released = record()
        pack(HERE / "artifacts.tar.xz")
    text = json.dumps(released, indent=1, ensure_ascii=False)
    (HERE / "released.json").write_text(text + "\n", "utf-8")


if __name__ == "__main__":
    main()
