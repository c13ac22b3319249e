"""The cache of results: what it is keyed by, and how it fails."""

import os
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from stylegauge import UserError, progress
from stylegauge.inference import cache, revision
from stylegauge.inference.classifier import PretrainedClassifier
from stylegauge.inference.language_model import LanguageModel
from stylegauge.inference.pretrained_model import PretrainedModel
from tests.support import run_python, tiny_model

TEXTS = ["the kettle sang", "rain", "the kettle sang", "on and on"]
DISTINCT = sorted(set(TEXTS))
HEAD = "AutoModelForSequenceClassification"


@pytest.fixture(autouse=True)
def kept(tmp_path, monkeypatch):
    monkeypatch.setenv("STYLEGAUGE_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache/results"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "model").mkdir()
    (tmp_path / "model/weights").write_text("first")
    return tmp_path / "model"


def computed(model, texts=TEXTS, kind="letters", stop_at=None):
    """The texts that were not in the cache. Every result must be right."""
    asked = []

    def letters(new):
        for row, text in enumerate(new):
            if text == stop_at:
                raise KeyboardInterrupt
            asked.append(text)
            yield [row], [list(map(ord, text))]

    model = model if isinstance(model, PretrainedModel) else PretrainedModel(model, False)
    results = model.results(kind, texts, letters)
    assert [row.tolist() for row in results] == [list(map(ord, text)) for text in texts]
    return asked


def test_a_text_is_scored_once_for_each_revision_and_kind(folder, kept):
    assert computed(folder) == DISTINCT
    moved = folder.rename(folder.with_name("moved"))
    assert computed(moved, [*TEXTS, "", "\ud800"]) == ["", "\ud800"]
    assert computed(moved, kind="other") == DISTINCT
    (moved / "weights").write_text("later")
    assert computed(moved) == DISTINCT
    assert not any(b"kettle" in file.read_bytes() for file in kept.iterdir())


def test_a_large_file_is_hashed_again_only_when_it_changes(folder, monkeypatch):
    monkeypatch.setattr(revision, "_LARGE_BYTES", 0)
    monkeypatch.setattr(revision, "_CLOCK_TICK_SECONDS", -1)
    computed(folder)
    with monkeypatch.context() as patch:
        patch.delattr(revision, "file_hash")
        assert computed(folder) == []
    (folder / "weights").write_text("later")
    os.utime(folder / "weights", (0, 0))
    assert computed(folder) == DISTINCT


def test_a_broken_run_resumes_and_shows_progress(folder, monkeypatch, capsys):
    with pytest.raises(KeyboardInterrupt):
        computed(folder, stop_at=DISTINCT[1])
    monkeypatch.setattr(progress, "_SECONDS_PER_LINE", 0)
    assert computed(folder) == DISTINCT[1:]
    assert "[1/2] texts read by model" in capsys.readouterr().err


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"junk" * 2000,
        lambda data: data[: len(data) // 2],
        lambda data: data.replace(b"\x00\x00\xe4B", b"\x00\x00\xe5B"),  # the float of "r"
        lambda data: data.replace(b"value)", b"va\xffue)"),
    ],
)
def test_a_damaged_file_is_mended(folder, kept, damage):
    computed(folder)
    (file,) = kept.iterdir()
    file.write_bytes(damage(file.read_bytes()))
    assert "rain" in computed(folder)
    assert computed(folder) == []


def test_without_a_disk_a_text_is_still_scored_once(folder, kept, capsys):
    kept.parent.write_text("a file in the folder's place")
    model = PretrainedModel(folder, False)
    assert (computed(model), computed(model)) == (DISTINCT, [])
    assert capsys.readouterr().err.count("Cannot write to the cache") == 1


@pytest.mark.parametrize("pragma", ["max_page_count = 1", "query_only = ON"])
def test_a_full_or_read_only_file_is_still_read(folder, monkeypatch, pragma, capsys):
    def limited(*arguments):
        database = connect(*arguments)
        database.execute(f"PRAGMA {pragma}")
        return database

    computed(folder)
    connect, long = sqlite3.connect, "long" * 5000
    monkeypatch.setattr(sqlite3, "connect", limited)
    assert computed(folder, [*TEXTS, long]) == [long]
    assert "Cannot write" in capsys.readouterr().err and computed(folder) == []


def test_writers_share_a_file_and_a_stuck_one_loses_nothing(folder, kept, monkeypatch):
    jobs = [[f"{n}" for n in range(start, start + 20)] for start in (0, 10, 20)]
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda texts: computed(folder, texts), jobs))
    monkeypatch.setattr(cache, "_LOCK_SECONDS", 0)
    with closing(sqlite3.connect(next(kept.iterdir()))) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert computed(folder) == DISTINCT
    assert computed(folder, [f"{n}" for n in range(40)]) == []


def test_a_repeat_imports_no_torch(tmp_path):
    judge = tiny_model(tmp_path / "judge", "bert", HEAD, TEXTS)
    gpt = tiny_model(tmp_path / "gpt", "gpt2", "AutoModelForCausalLM", TEXTS)
    program = f"""
import stylegauge
results = stylegauge.audit({{"a": {TEXTS[::-1]}}}, sources={TEXTS}, to="LABEL_1",
    judge={str(judge)!r}, metric=dict(perplexity={str(gpt)!r}, similarity={str(judge)!r}))
shown = repr([results["systems"], results["judge"]])
"""
    first = {}
    exec(program, first)
    check = "import sys; print(shown, {'torch', 'transformers'} & set(sys.modules))"
    assert run_python("-c", program + check).stdout == f"{first['shown']} set()\n"


def test_a_model_is_checked_for_each_use_and_held_to_its_revision(tmp_path):
    model = tiny_model(tmp_path / "judge", "bert", HEAD, TEXTS)
    PretrainedClassifier(model, False)
    for _ in range(2):
        with pytest.raises(UserError, match="no language model"):
            LanguageModel(model, False)
    not_yet_loaded = PretrainedClassifier(model, False)
    tiny_model(model, "bert", HEAD, TEXTS, initializer_range=0.5)
    with pytest.raises(UserError, match="changed while it was in use"):
        not_yet_loaded.probabilities(TEXTS)


def test_a_hub_model_is_announced_and_keyed_by_its_commit(hub, tmp_path, capsys):
    def publish(spread):
        model = tiny_model(tmp_path / f"{spread}", "bert", HEAD, TEXTS, initializer_range=spread)
        hub.add("model", "ns/judge", **{file.name: file.read_bytes() for file in model.iterdir()})
        return PretrainedClassifier(model, False).probabilities(TEXTS)

    for spread in (0.2, 0.5):
        expected = publish(spread)
        for notices in (1, 0):
            assert PretrainedClassifier("ns/judge", False).probabilities(TEXTS) == pytest.approx(
                expected
            )
            assert capsys.readouterr().err.count("Downloading ns/judge (1 MB)") == notices
    with pytest.raises(UserError, match="Cannot load the model ns/missing"):
        PretrainedClassifier("ns/missing", False)
