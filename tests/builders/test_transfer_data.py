import pytest
from datasets import load_dataset

import stylegauge
from stylegauge import UserError
from stylegauge.builders.loading import Dataset
from tests.support import STYLES, made_up_verses, needs_shared, serve, write_bible, write_reviews


@pytest.fixture
def files(tmp_path):
    return write_reviews(tmp_path / "source", train=10, test=3)


def lines(path):
    return path.read_text().splitlines()


def test_yelp_rows_and_the_removal_of_held_out_sentences(files, tmp_path):
    leaked = lines(files / "sentiment.test.0")[:2] + lines(files / "sentiment.dev.1")[:1]
    with (files / "sentiment.train.1").open("a") as train:
        train.write("\n".join(leaked))
    stylegauge.build_yelp(tmp_path / "out", source=files)
    dataset = load_dataset(str(tmp_path / "out"))
    assert dataset.num_rows == {"train": 20, "validation": 40, "test": 6}
    test = dataset["test"].to_dict()
    assert test["text"] == lines(files / "sentiment.test.0") + lines(files / "sentiment.test.1")
    assert (test["label"], test["target_label"]) == ([0, 0, 0, 1, 1, 1], [1, 1, 1, 0, 0, 0])
    assert test["references"][5] == [lines(files / f"reference{n}.1")[2] for n in range(4)]
    assert dataset["train"][0]["references"] == []
    card = (tmp_path / "out/README.md").read_text()
    assert (
        "3 rows were removed" in card and "restrict redistribution" in card and "stand-in" in card
    )


def test_one_reference_will_do_but_must_match_its_source(files, tmp_path):
    for label in (0, 1):
        rows = [f"{text}\tA rewrite." for text in lines(files / f"sentiment.test.{label}")]
        (files / f"reference.{label}").write_text("\n".join(rows))
    for path in files.glob("reference?.?"):
        path.unlink()
    stylegauge.build_yelp(tmp_path / "out", source=files)
    assert (
        Dataset(tmp_path / "out").columns("transfer", "test")["references"] == [["A rewrite."]] * 6
    )
    (files / "reference.1").write_text("\n".join(rows[::-1]))
    with pytest.raises(UserError, match=r"reference\.1, line 1"):
        stylegauge.build_yelp(tmp_path / "out", source=files)


def test_a_short_reference_file_is_refused(files, tmp_path):
    (files / "reference2.1").write_text("one\ntwo\n")
    with pytest.raises(UserError, match="has 2 lines, and its test file has 3"):
        stylegauge.build_yelp(tmp_path / "out", source=files)


def test_yelp_is_downloaded_from_the_pinned_commits(files, tmp_path, monkeypatch):
    asked = []

    def answer(path):
        asked.append(path)
        return 200, (files / path.rsplit("/", 1)[1]).read_bytes()

    monkeypatch.setenv("STYLEGAUGE_CACHE", str(tmp_path / "cache"))
    with serve(answer) as url:
        monkeypatch.setenv("STYLEGAUGE_GITHUB_URL", url)
        downloaded = stylegauge.build_yelp(tmp_path / "a")
    assert downloaded["configs"] == stylegauge.build_yelp(tmp_path / "b", source=files)["configs"]
    assert len(asked) == 14
    assert {path.rsplit("/", 1)[0] for path in asked} == {
        "/lijuncen/Sentiment-and-Style-Transfer/14a48fa3f49a5d0020083830901037a4640deab4/data/yelp",
        "/luofuli/DualRL/f412d903de683cf00ca471a1e413f916911a811c/references/yelp",
    }


@needs_shared
def test_the_real_yelp_files(yelp):
    dataset = Dataset(yelp)
    assert dataset.manifest["configs"]["transfer"]["rows"] == {
        "train": 181_245,
        "validation": 4000,
        "test": 1000,
    }
    references = dataset.columns("transfer", "test")["references"]
    assert {len(row) for row in references} == {4} and "décor" in references[28][2]


def test_bible_transfer_has_no_parallel_training_text_and_follows_the_chunks(tmp_path):
    stylegauge.build_bible(
        tmp_path / "out", source=write_bible(tmp_path / "in", STYLES[:4], books=2), k=2, alpha=0
    )
    dataset, verses, seen = (
        Dataset(tmp_path / "out"),
        [made_up_verses(s) for s in ("KJV", "WEB")],
        [],
    )
    for split in ("train", "validation", "test"):
        rows, chunks = (
            dataset.columns("transfer", split),
            dataset.columns("aligned", split)["chunk_id"],
        )
        assert rows["label"].count(0) == rows["label"].count(1) > 10
        for text, label, target, references, name in zip(*rows.values(), strict=True):
            book, chapter, verse = name.replace(":", " ").split()
            ref, first = (book, int(chapter), int(verse)), (int(verse) - 1) // 5 * 5 + 1
            assert text == verses[label][ref] and target == 1 - label
            assert references == ([] if split == "train" else [verses[target][ref]])
            assert f"{book} {chapter}:{first}-{first + 4}" in chunks
            seen.append(name)
    assert len(seen) == len(set(seen))
