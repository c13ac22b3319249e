import json
import resource
import shutil
import signal
from collections import Counter

import numpy as np
import pytest
from datasets import Dataset as Rows
from datasets import load_dataset
from huggingface_hub import DatasetCard

import stylegauge
from stylegauge import UserError
from stylegauge.builders.loading import Dataset
from stylegauge.builders.writer import dataset_folder
from tests.forking import run_forked
from tests.support import STYLES, contents, run_without_stylegauge, snippet, write_bible

SMALL = {"k": 2, "alpha": [0, 1]}


@pytest.fixture(scope="module")
def standard(tmp_path_factory):
    root = tmp_path_factory.mktemp("standard")
    stylegauge.build_bible(root / "out", source=write_bible(root / "source", STYLES))
    return root / "out"


def test_all_24_configs_are_balanced_measured_and_share_one_split(standard):
    dataset = Dataset(standard)
    assert len(dataset.cells) == 24
    aligned = {s: dataset.columns("aligned", s) for s in ("train", "validation", "test")}
    assert list(aligned["test"]) == ["chunk_id", *STYLES]
    assert len({chunk for split in aligned.values() for chunk in split["chunk_id"]}) == 400
    for cell in dataset.cells:
        for split, columns in aligned.items():
            rows = dataset.labelled(cell.name, split)
            ids, n = rows.columns["chunk_id"], len(columns["chunk_id"]) // cell.k
            shared = n * int(cell.alpha * 10) // 10
            assert rows.styles == list(STYLES[: cell.k])
            assert Counter(rows.labels) == dict.fromkeys(range(cell.k), n)
            assert Counter(Counter(ids).values())[cell.k] == shared
            measured = dataset.manifest["configs"][cell.name]["measured_alpha"][split]
            assert measured == pytest.approx(shared / n)
            for text, label, chunk in zip(rows.texts, rows.labels, ids, strict=True):
                assert text == columns[STYLES[label]][columns["chunk_id"].index(chunk)]


def test_it_loads_without_stylegauge(standard, tmp_path):
    code = snippet(standard / "README.md").replace("PATH_OR_ID", str(standard))
    code += f"d = load_dataset({str(standard)!r}, 'alpha0.4_k3')\n"
    code += "print(list(d), d['test'].column_names, d['test'].features['label'].names)"
    assert run_without_stylegauge(code, tmp_path).strip() == (
        "['train', 'validation', 'test'] ['text', 'label', 'chunk_id'] ['ASV', 'DBY', 'WEB']"
    )


def test_the_card_gives_sources_terms_and_no_local_path(standard):
    card = DatasetCard.load(standard / "README.md")
    assert len(card.data.configs) == 24 + 2
    for source in Dataset(standard).manifest["sources"].values():
        assert source["sha256"] in card.text
    assert "trademark" in card.text and "letters patent" in card.text
    assert str(standard.parent) not in card.content + (standard / "stylegauge.json").read_text()


def test_a_seed_fixes_the_rows_and_a_rebuild_is_never_stale(small_source, tmp_path):
    def rows(folder, seed):
        stylegauge.build_bible(folder, source=small_source, seed=seed, **SMALL)
        return load_dataset(str(folder), "alpha1.0_k2", split="test").to_dict()

    first = rows(tmp_path / "a/data", 0)
    assert rows(tmp_path / "b/data", 0) == first
    second = rows(tmp_path / "a/data", 1)
    assert first != second == Dataset(tmp_path / "a/data").columns("alpha1.0_k2", "test")
    assert len(list((tmp_path / "a/data").rglob("*.parquet"))) == 9


@pytest.fixture
def built(small_source, tmp_path):
    stylegauge.build_bible(tmp_path / "data", source=small_source, **SMALL)
    return tmp_path / "data"


def test_a_repeat_writes_nothing_unless_a_file_is_gone(small_source, built):
    before, written = contents(built), (built / "README.md").stat().st_mtime_ns
    stylegauge.build_bible(built, source=small_source, **SMALL)
    assert (built / "README.md").stat().st_mtime_ns == written
    next(built.rglob("*.parquet")).unlink()
    stylegauge.build_bible(built, source=small_source, **SMALL)
    assert contents(built) == before


def test_sigkill_in_a_rebuild_leaves_the_old_dataset(small_source, built):
    before = contents(built)
    code = f"""
import os, signal, sys, stylegauge
def die(event, arguments):
    if event == "os.rename" and "alpha1.0_k2/test" in str(arguments[1]):
        os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(die)
stylegauge.build_bible({str(built)!r}, source={str(small_source)!r}, seed=1, **{SMALL})
"""
    assert run_forked("-c", code, check=False).returncode == -signal.SIGKILL
    assert contents(built) == before
    assert (
        stylegauge.build_bible(built, source=small_source, seed=1, **SMALL)["settings"]["seed"] == 1
    )


def test_a_write_that_fails_leaves_the_old_dataset(small_source, built):
    before, limits = contents(built), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (4000, limits[1]))
    try:
        with pytest.raises(UserError, match=r"Cannot write to .*File too large"):
            stylegauge.build_bible(built, source=small_source, seed=1, **SMALL)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert contents(built) == before


def test_a_second_command_on_the_folder_is_refused(small_source, built):
    before = contents(built)
    with dataset_folder(built):
        arguments = ("build", "bible", "--source", small_source, "--k", 2, "--out", built)
        second = run_forked("-m", "stylegauge", *arguments, check=False)
    assert second.returncode == 2 and "Another stylegauge command" in second.stderr
    assert contents(built) == before


def test_a_damaged_file_is_not_read(built):
    next(built.glob("alpha0.0_k2/test*")).write_bytes(b"PAR1")
    with pytest.raises(UserError, match="is damaged"):
        Dataset(built).labelled("alpha0.0_k2", "test")


def test_any_dataset_with_text_and_label_can_be_read(tmp_path):
    Rows.from_dict({"text": ["a", "b"], "label": ["warm", "cold"]}).to_json(
        tmp_path / "train.jsonl"
    )
    (tmp_path / "test.jsonl").write_text(json.dumps({"text": "c", "label": "warm"}))
    dataset = Dataset(tmp_path)
    test = dataset.labelled(dataset.choose_config(None), "test")
    assert (test.styles, test.labels) == (["cold", "warm"], [1])


def test_a_cut_or_copied_translation_is_pointed_out(small_source, tmp_path, capsys):
    lines = (small_source / "ASV.txt").read_text().splitlines(keepends=True)
    source = shutil.copytree(small_source, tmp_path / "source")
    (source / "DBY.txt").write_text("".join(lines[:300]))
    stylegauge.build_bible(
        tmp_path / "out", source=source, k=np.arange(2, 3), seed=np.int64(1), alpha=0
    )
    warnings = capsys.readouterr().err
    assert "DBY has 300 verses" in warnings and "ASV and DBY read the same" in warnings
