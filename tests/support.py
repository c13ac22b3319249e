"""Made-up corpora and small tools that several test files share."""

import contextlib
import http.server
import io
import os
import random
import socket
import subprocess
import sys
import threading
import zipfile
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from hypothesis import strategies as st

from stylegauge.builders.corpora.bible.books import BOOKS
from stylegauge.render.document import Paragraph
from stylegauge.studies.documents import to_document
from tests.forking import ROOT, run_forked, run_together

SHARED = ROOT.parent / "shared"
needs_shared = pytest.mark.skipif(not (SHARED / "data").is_dir(), reason="needs ../shared")
PAPERS_AXES = ["accuracy", "reference_bleu"]
STYLES = ("ASV", "DBY", "WEB", "KJV", "WBT", "ERV", "WMB")


def made_up_verses(style, books=8, chapters=5, verses=50):
    """Each book has subject words of its own. A style shows in a word of one verse in four."""
    found = {}
    for book in BOOKS[:books]:
        for chapter in range(1, chapters + 1):
            for verse in range(1, verses + 1):
                content = random.Random(f"{book} {chapter} {verse}")
                own = random.Random(f"{book} {chapter} {verse} {style}")
                words = [f"{book.lower()}{content.randrange(12)}" for _ in range(3)]
                words += [f"word{content.randrange(300)}" for _ in range(5)]
                mark = STYLES.index(style) if own.random() < 0.25 else f"x{own.randrange(40)}"
                found[book, chapter, verse] = f"{' '.join(words)} mark{mark}."
    return found


def write_bible(folder, styles=STYLES[:3], **size):
    folder.mkdir(parents=True, exist_ok=True)
    for style in styles:
        lines = [f"{b} {c}:{v} {t}\n" for (b, c, v), t in made_up_verses(style, **size).items()]
        (folder / f"{style}.txt").write_text("".join(lines))
    return folder


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return buffer.getvalue()


@st.composite
def damaged(draw, data):
    """With a few stretches cut out, and replaced by noise or by another stretch."""
    for _ in range(draw(st.integers(1, 3))):
        start, other = (draw(st.integers(0, len(data))) for _ in range(2))
        put = draw(st.binary(max_size=3) | st.just(data[other : other + 12]))
        data = data[:start] + put + data[start + draw(st.integers(0, 8)) :]
    return data


def contents(folder):
    """Every file that a user sees in a folder."""
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file() and ".stylegauge" not in path.parts
    }


def run_python(*arguments, check=True, cwd=ROOT, **environment):
    done = subprocess.run(
        [sys.executable, *map(str, arguments)],
        capture_output=True,
        text=True,
        cwd=cwd,
        env=os.environ | environment,
        stdin=subprocess.DEVNULL,
        timeout=600,
    )
    assert not check or done.returncode == 0, done.stderr
    return done


_HIDING = """
from importlib.machinery import PathFinder
sys.modules["stylegauge"], find = None, PathFinder.find_spec
PathFinder.find_spec = lambda name, *rest: None if name in hidden else find(name, *rest)
"""
# datasets also asks datasets-server.<host>, which must fail here without a lookup.
_ONLY_LOOPBACK = """
def only_loopback(event, arguments):
    if event == "socket.getaddrinfo" and arguments[0] not in ("127.0.0.1", b"127.0.0.1"):
        raise ConnectionError(f"{arguments[0]} is not loopback")
sys.addaudithook(only_loopback)
"""


def run_without_stylegauge(code, cwd, also_without=()):
    program = f"import sys; hidden = {list(also_without)}\n{_HIDING}{_ONLY_LOOPBACK}{code}"
    # A forked child has torch already, and its libraries have read that the Hub is offline.
    run = run_python if also_without or os.environ["HF_HUB_OFFLINE"] != "1" else run_forked
    return run("-c", program, cwd=cwd).stdout


@contextlib.contextmanager
def without_rendering():
    """Figures are built but saved as empty files. Rendering is most of a small study's time."""
    from matplotlib.figure import Figure

    with mock.patch.object(Figure, "savefig", lambda _, path, **__: path.touch()):
        yield


def snippet(card):
    """The first Python example of a card."""
    text = card.decode() if isinstance(card, bytes) else card.read_text()
    return text.split("```python\n")[1].split("```")[0]


@contextlib.contextmanager
def serve(answer):
    """A loopback server. `answer(path)` gives (status, body) or (status, body, claimed length)."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            status, body, *length = answer(self.path)
            self.send_response(status)
            self.send_header("Content-Length", str(length[0] if length else len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


TONES = {
    "negative": ["awful", "cold", "rude", "bland"],
    "positive": ["lovely", "warm", "kind", "tasty"],
}


def review(number, style, variant=0):
    """The same number gives the same content in either style."""
    content = random.Random(number)
    thing, place, day = (f"{kind}{content.randrange(60)}" for kind in ("dish", "town", "day"))
    return f"the {thing} in {place} was {TONES[style][(number + variant) % 4]} on {day} ."


def write_reviews(folder, train=300, test=40):
    """Made-up sentences in the layout of the Yelp files."""
    folder.mkdir(parents=True, exist_ok=True)
    for label, (style, other) in enumerate([tuple(TONES), tuple(TONES)[::-1]]):
        for place, (split, count) in enumerate([("train", train), ("dev", 20), ("test", test)]):
            numbers = [100_000 * (2 * place + label) + n for n in range(count)]
            (folder / f"sentiment.{split}.{label}").write_text(
                "".join(review(n, style) + "\n" for n in numbers)
            )
        for variant in range(4):
            rewrites = [review(number, other, variant) for number in numbers]
            (folder / f"reference{variant}.{label}").write_text("\n".join(rewrites))
    return folder


def flipped(sources, share=1.0, seed=0):
    """A system that gets about `share` of the rows right, and copies the rest."""
    swaps = dict(zip(*TONES.values(), strict=True))
    swaps |= {new: old for old, new in swaps.items()}
    luck = random.Random(seed)
    return [
        " ".join(swaps.get(word, word) for word in text.split()) if luck.random() < share else text
        for text in sources
    ]


def tiny_model(folder, kind="bert", head="AutoModel", texts=("unseen",), **options):
    """A random model of a real architecture, with a tokenizer for `texts`."""
    import torch
    import transformers
    from tokenizers import Tokenizer, models, pre_tokenizers, processors

    words = ["<s>", "<pad>", "</s>", "<unk>", *sorted({w for text in texts for w in text.split()})]
    tokenizer = Tokenizer(models.WordLevel({word: n for n, word in enumerate(words)}, "<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    special = {"bos_token": "<s>", "eos_token": "</s>", "unk_token": "<unk>"}
    if kind in ("gpt2", "llama"):
        options = {"pad_token_id": None} | options
    elif kind == "xlnet":
        tokenizer.post_processor = processors.TemplateProcessing(
            "$A </s> <s>:2", None, [("<s>", 0), ("</s>", 2)]
        )
        special |= {"pad_token": "<pad>", "cls_token": "<s>", "padding_side": "left"}
        special["model_input_names"] = ["input_ids", "token_type_ids", "attention_mask"]
    else:
        tokenizer.post_processor = processors.TemplateProcessing(
            "<s> $A </s>", None, [("<s>", 0), ("</s>", 2)]
        )
        special["pad_token"] = "<pad>"
    size = {
        "hidden_size": 16,
        "num_hidden_layers": 2,
        "num_attention_heads": 2,
        "intermediate_size": 32,
    }
    ids = {
        "cls_token_id": 0,
        "sep_token_id": 2,
        "pad_token_id": 1,
        "bos_token_id": 0,
        "eos_token_id": 2,
    }
    options = size | ids | {"vocab_size": len(words), "max_position_embeddings": 64} | options
    if kind == "xlnet":  # it has no limit, and refuses one
        del options["max_position_embeddings"]
        options |= {"d_model": 16, "n_head": 2, "d_head": 8, "d_inner": 32}
    torch.manual_seed(0)
    getattr(transformers, head).from_config(
        transformers.AutoConfig.for_model(kind, **options)
    ).save_pretrained(folder)
    transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, **special).save_pretrained(
        folder
    )
    return folder


_ON_CPUS = {"GLOO_SOCKET_IFNAME": "lo", "ACCELERATE_USE_CPU": "true"}


def _free_port():
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        return str(free.getsockname()[1])


def launch_two(*arguments):
    """Two processes from `accelerate launch`. With `--cpu`, it would silently start one."""
    options = ["--multi_gpu", "--num_processes", 2]
    options += ["--main_process_ip", "127.0.0.1", "--main_process_port", _free_port()]
    return run_python("-m", "accelerate.commands.launch", *options, *arguments, **_ON_CPUS)


def fork_two(*arguments):
    """Two processes that join as those of `launch_two` do, but start faster. Gives their stdout."""
    group = _ON_CPUS | {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": _free_port()}
    group |= {"WORLD_SIZE": "2", "LOCAL_WORLD_SIZE": "2"}
    commands = [(arguments, group | {"RANK": rank, "LOCAL_RANK": rank}) for rank in "01"]
    return "".join(done.stdout for done in run_together(commands))


def held_out(by_topic=0.0, confounding=0.5, rows=2000, seed=0, skill=0.85):
    """Even topics lean to a. The classifier goes by that for a share `by_topic` of the rows."""
    luck = np.random.default_rng(seed)
    topics = luck.integers(6, size=rows)
    labels = np.where(luck.random(rows) < confounding, topics % 2, luck.integers(2, size=rows))
    by_style = np.where(luck.random(rows) < skill, labels, 1 - labels)
    predictions = np.where(luck.random(rows) < by_topic, topics % 2, by_style)
    texts = [" ".join(f"t{t}w{w}" for w in luck.integers(60, size=12)) for t in topics]
    names = np.array(["a", "b"])
    return pd.DataFrame(
        {"text": texts, "topic": topics, "label": names[labels], "prediction": names[predictions]}
    )


def said(results, rows=None):
    """Every sentence that `--verbose` prints."""
    document = to_document(results, rows)
    further = (b for b in document.blocks if isinstance(b, Paragraph) and b.in_terminal)
    return " ".join(map(str, [*document.verdict, *document.caveats, *further]))
