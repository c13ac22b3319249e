import inspect
from itertools import combinations

import pytest

import stylegauge
from stylegauge import UserError
from stylegauge.builders.corpora import CORPORA
from stylegauge.builders.loading import Dataset
from stylegauge.cards.terms import model_restriction, restriction, terms_of
from stylegauge.text.tokens import wording
from tests.support import SHARED, needs_shared, review, serve, write_reviews

SPLITS = ("train", "validation", "test")
LI = "/lijuncen/Sentiment-and-Style-Transfer/14a48fa3f49a5d0020083830901037a4640deab4/data"


def lines(path):
    return path.read_text("utf-8").splitlines()


def write(path, rows):
    path.write_text("".join(f"{row}\n" for row in rows), "utf-8")


def amazon(folder):
    write_reviews(folder, train=10, test=3)
    for label in (0, 1):
        sources = lines(folder / f"sentiment.test.{label}")
        write(folder / f"reference.{label}", [f"{text}\tNot {text}" for text in sources[::-1]])
    return folder


def captions(folder):
    write_reviews(folder, train=10)
    factual = ["a kite flies .", "two goats graze ."]
    for label in (0, 1):
        rewrites = lines(folder / f"sentiment.dev.{1 - label}")[:2]
        write(folder / f"sentiment.test.{label}", factual)
        rows = [f"{a}\t{b}\t{1 - label}" for a, b in zip(factual, rewrites, strict=True)]
        write(folder / f"reference.{label}", rows)
    return folder


def paradetox(folder):
    folder.mkdir()
    # Each two comments share a rewrite, up to its capitals and punctuation.
    rows = [
        f"{review(n, 'negative')}\t{review(n, 'positive')}\t{'Ss'[n % 2]}ee {n // 2}{'.!'[n % 2]}\t"
        for n in range(60)
    ]
    rows[0] += '"on two\nlines"'
    write(folder / "paradetox.tsv", ["toxic\tneutral1\tneutral2\tneutral3", *rows])
    return folder


def splits(out):
    return {name: Dataset(out).columns("transfer", name) for name in SPLITS}


def assert_no_text_is_in_two_splits(out, key=str):
    texts = [
        {key(text) for row in [rows["text"], *rows["references"]] for text in row}
        for rows in splits(out).values()
    ]
    assert all(texts) and not any(a & b for a, b in combinations(texts, 2))


@pytest.mark.parametrize(
    ("files", "place", "licence", "is_private"),
    [
        (amazon, f"{LI}/amazon", "cc-by-sa-4.0", True),
        (captions, f"{LI}/imagecaption", "cc-by-sa-4.0", False),
        (
            paradetox,
            "/s-nlp/paradetox/d97b17d0813539cf05c74f9cdb5e66372704ca57/paradetox",
            "cc0-1.0",
            False,
        ),
    ],
)
def test_a_corpus_is_downloaded_from_its_commit_and_published_by_its_terms(
    files, place, licence, is_private, cli, hub, tmp_path, monkeypatch
):
    name, folder, asked = files.__name__, files(tmp_path / "source"), []

    def answer(path):
        asked.append(path)
        return 200, (folder / path.rsplit("/", 1)[1]).read_bytes()

    monkeypatch.setenv("STYLEGAUGE_CACHE", str(tmp_path / "cache"))
    with serve(answer) as url:
        monkeypatch.setenv("STYLEGAUGE_GITHUB_URL", url)
        assert cli("build", name, "--out", tmp_path / "a")[0] == 0
    assert sorted(asked) == sorted(f"{place}/{file}" for file in CORPORA[name].sources)
    built = getattr(stylegauge, f"build_{name}")(tmp_path / "b", source=folder)
    assert built["configs"] == Dataset(tmp_path / "a").manifest["configs"] and not built["note"]
    assert f"license: {licence}\n" in (tmp_path / "a/README.md").read_text("utf-8")
    assert stylegauge.publish(tmp_path / "a", "ns/data")[0]["private"] is is_private
    recorded = Dataset(tmp_path / "a").describe()  # as in a study's results, or a model's record
    assert bool(restriction(recorded)) is is_private
    assert model_restriction({"dataset": recorded}) is None


def test_amazon_pairs_rewrites_by_source_and_says_what_stands_in_for_train(tmp_path):
    folder = amazon(tmp_path / "source")
    for path in folder.glob("sentiment.train.*"):
        path.unlink()
    manifest = stylegauge.build_amazon(tmp_path / "out", source=folder)
    test = splits(tmp_path / "out")["test"]
    assert test["text"] == lines(folder / "sentiment.test.0") + lines(folder / "sentiment.test.1")
    assert test["references"] == [[f"Not {text}"] for text in test["text"]]
    assert "stand-in of 36 sentences from Li et al.'s dev files" in manifest["note"]
    assert_no_text_is_in_two_splits(tmp_path / "out")
    write(folder / "reference.0", lines(folder / "reference.0")[:1] * 3)
    with pytest.raises(UserError, match=r"reference\.0, line 2"):
        stylegauge.build_amazon(tmp_path / "out", source=folder)


def test_captions_have_sources_of_neither_style_and_no_reference_in_validation(tmp_path):
    folder = captions(tmp_path / "source")
    with (folder / "sentiment.train.1").open("ab") as train:
        train.write("round the track，fast".encode("gbk"))
    stylegauge.build_captions(tmp_path / "out", source=folder)
    train, validation, test = splits(tmp_path / "out").values()
    assert train["text"][-1] == "round the track，fast" and len(validation["text"]) == 36
    assert (test["label"], test["target_label"]) == ([-1] * 4, [1, 1, 0, 0])
    assert test["references"][0] == lines(folder / "sentiment.dev.1")[:1]
    assert test["chunk_id"] == ["sentiment.test:1", "sentiment.test:2"] * 2
    assert_no_text_is_in_two_splits(tmp_path / "out")
    dataset = Dataset(tmp_path / "out")
    assert [dataset.labelled("transfer", s).has_styles for s in SPLITS] == [True, True, False]
    write(folder / "reference.0", lines(folder / "reference.1"))
    with pytest.raises(UserError, match="marked as style 0"):
        stylegauge.build_captions(tmp_path / "out", source=folder)


def test_reviews_in_the_same_layout_do_not_get_the_captions_open_licence(tmp_path):
    folder = captions(tmp_path / "source")
    write(folder / "sentiment.test.1", ["fine soup .", "kind staff ."])
    write(folder / "reference.1", ["fine soup .\tcold soup .", "kind staff .\trude staff ."])
    with pytest.raises(UserError, match="not the captions' files"):
        stylegauge.build_captions(tmp_path / "out", source=folder)


def test_paradetox_keeps_comments_that_share_a_rewrite_in_one_split(tmp_path):
    table = paradetox(tmp_path / "source") / "paradetox.tsv"
    stylegauge.build_paradetox(tmp_path / "out", source=table)
    assert_no_text_is_in_two_splits(tmp_path / "out", wording)
    train, validation, test = every = splits(tmp_path / "out").values()
    assert train["label"] == [0] * 48 + [1] * 48
    assert validation["target_label"] == test["target_label"] == [1] * 6
    assert any(row[2:] == ["on two lines"] for rows in every for row in rows["references"])
    assert "offensive text" in (tmp_path / "out/README.md").read_text("utf-8")
    write(table, lines(table)[:5])
    with pytest.raises(UserError, match="No text is left for the validation split"):
        stylegauge.build_paradetox(tmp_path / "out", source=table)


def test_each_corpus_has_a_public_function():
    for name in CORPORA:
        assert f"build_{name}" in set(stylegauge.__all__) & set(dir(stylegauge))
        parameters = inspect.signature(getattr(stylegauge, f"build_{name}")).parameters
        assert list(parameters) == ["out", "source"]
    assert not hasattr(stylegauge, "build_nothing")


def test_records_without_terms_get_those_of_their_licence():
    yelp = {"corpus": "yelp", "license": "yelp-terms"}
    assert "Yelp's terms" in restriction(yelp) and not model_restriction({"dataset": yelp})
    assert terms_of({"corpus": "labelled", "license": "public-domain"})["restriction"] is None
    users = {"corpus": "parallel", "license": "cc0-1.0"}
    assert restriction(users) and model_restriction({"dataset": users}) and restriction(None)


@needs_shared
@pytest.mark.parametrize(
    ("name", "source", "rows"),
    [
        ("amazon", "amazon", [1800, 200, 1000]),
        ("captions", "captions", [12_000, 400, 600]),
        ("paradetox", "corpora", [19_020, 1192, 1192]),
    ],
)
def test_the_real_files(name, source, rows, tmp_path):
    manifest = getattr(stylegauge, f"build_{name}")(tmp_path, source=SHARED / "data" / source)
    assert list(manifest["configs"]["transfer"]["rows"].values()) == rows
    assert_no_text_is_in_two_splits(tmp_path)
