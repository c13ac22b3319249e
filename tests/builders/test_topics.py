from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import entropy
from sklearn.metrics import adjusted_rand_score, mutual_info_score

import stylegauge
from stylegauge import UserError
from stylegauge.builders.grid import Cell
from stylegauge.builders.loading import Dataset
from stylegauge.builders.samplers.overlap import SPLITS, Grid
from stylegauge.builders.samplers.topic_configs import TopicRow, grid_configs
from stylegauge.builders.samplers.topic_counts import extremes
from stylegauge.builders.screening import screen_labelled
from stylegauge.text.found_topics import find_topics
from tests.topic_rows import topic_rows


def alpha(labels, topics):
    return 1 - mutual_info_score(labels, topics) / entropy(list(Counter(labels).values()))


def grid_of(counts, seed=0):
    """The configs and notes for a table of counts, split at random."""
    generator, splits = np.random.default_rng(seed), defaultdict(list)
    for (label, topic), count in np.ndenumerate(counts):
        for n, split in enumerate(generator.choice(SPLITS, count, p=[0.8, 0.1, 0.1])):
            name = f"{label}/{topic}/{n}"
            splits[str(split)].append(TopicRow(name, label, name, f"t{topic}", ()))
    styles = [f"a{label}" for label in range(len(counts))]
    configs, _, notes = grid_configs(styles, splits, Grid.of(seed=seed), ())
    return configs, " ".join(notes)


@pytest.fixture(scope="module")
def rows():
    return topic_rows([[200, 60, 60], [60, 200, 60]])


@pytest.fixture(scope="module")
def built(rows, tmp_path_factory):
    out = tmp_path_factory.mktemp("topics")
    stylegauge.build_labelled(rows, out, topic="site", alpha=[0, 0.5, 1])
    return Dataset(out)


@pytest.mark.parametrize("seed", range(12))
def test_every_split_has_its_alpha_and_one_size(seed):
    generator = np.random.default_rng(seed)
    shape = [(2, 2), (2, 30), (3, 5), (4, 2), (8, 8), (50, 5)][seed % 6]
    configs, _ = grid_of(generator.integers(15, 120, size=shape), seed)
    assert len([c for c in configs if Cell.from_name(c.name).k == shape[0]]) >= 3
    sizes = defaultdict(set)
    for config in configs:
        cell = Cell.from_name(config.name)
        for split, members in config.splits.items():
            _, labels, ids, topics = zip(*members, strict=True)
            assert alpha(labels, topics) == pytest.approx(float(cell.alpha), abs=0.02)
            assert alpha(labels, topics) == pytest.approx(config.measured_alpha[split])
            assert len(set(ids)) == len(ids)
            sizes[cell.k, split].add(tuple(np.bincount(labels)))
    assert all(len(each) == 1 for each in sizes.values())


def test_a_topic_has_the_same_share_at_every_alpha():
    configs, _ = grid_of([[900, 100], [500, 500]])
    totals = [Counter(row[3] for row in config.splits["train"])["t0"] for config in configs]
    assert len(totals) == 6 and max(totals) - min(totals) <= 2


def test_fewer_topics_than_labels_say_how_low_alpha_goes():
    configs, notes = grid_of(np.full((4, 2), 200))
    assert "For k = 4, α goes no lower than 0.50" in notes  # two labels per topic: 1 − 1 / 2
    assert next(c.name for c in configs if c.name.endswith("k4")) == "alpha0.5_k4"


def test_a_held_out_split_with_an_empty_cell_still_reaches_one():
    ends = extremes(np.array([[15, 0], [2, 15]]), np.eye(2, dtype=bool), least=1)
    assert (ends.home.tolist(), ends.mixed.tolist()) == ([[2, 0], [0, 2]], [[2, 0], [2, 0]])


def test_a_rare_label_is_left_out_of_the_grid():
    configs, notes = grid_of([[3, 3], [200, 200], [200, 200]])
    assert "'a0'" in notes and configs[0].features["label"].names == ["a1", "a2"]


def test_the_users_splits_stay_and_hold_in_every_config(built, rows, tmp_path):
    stylegauge.build_labelled(rows, tmp_path)
    plain, splits_of = Dataset(tmp_path), defaultdict(set)
    assert plain.configs == ["labelled"]
    site = {row["id"]: row["site"] for row in rows}
    for split in SPLITS:
        columns = built.columns("labelled", split)
        assert columns.pop("topic") == [site[name] for name in columns["chunk_id"]]
        assert columns == plain.columns("labelled", split)
        for config in built.configs:
            for name in built.columns(config, split)["chunk_id"]:
                splits_of[name].add(split)
    assert max(map(len, splits_of.values())) == 1


def test_cross_topic_tests_on_topics_that_training_lacks(built):
    train, validation, test = (set(built.columns("cross_topic", s)["topic"]) for s in SPLITS)
    assert len(test) == 1 and len(train) == 2 and not test & (train | validation)


def test_the_card_gives_the_alpha_of_the_users_train_split(built):
    train = built.columns("labelled", "train")
    card = Path(built.location.path, "README.md").read_text("utf-8")
    assert f"| 2 | {round(alpha(train['label'], train['topic']), 2)} |" in card


def test_topics_are_found_without_a_column(rows, tmp_path):
    stylegauge.build_labelled(rows, tmp_path, topics=3, keep="site", alpha=[0, 1])
    train = Dataset(tmp_path).columns("alpha1.0_k2", "train")
    assert adjusted_rand_score(train["site"], train["topic"]) > 0.9


@pytest.mark.parametrize(
    ("counts", "reason"),
    [
        ([[60, 0], [0, 60]], "each topic has one label only"),
        ([[60], [60]], "fewer than two topics"),
    ],
)
def test_without_a_grid_the_build_goes_on_and_says_why(counts, reason, tmp_path, caplog):
    manifest = stylegauge.build_labelled(topic_rows(counts), tmp_path / "data", topic="site")
    assert list(manifest["configs"]) == ["labelled"] and reason in caplog.text
    with pytest.raises(UserError, match=reason):
        stylegauge.overlap(tmp_path / "data", tmp_path / "out", k=2)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"topic": "site", "topics": 3}, "either --topic"),
        ({"topic": "genre"}, "genre"),
        ({"topic": "site", "k": 3}, "too large"),
    ],
)
def test_mistakes(rows, tmp_path, options, message):
    with pytest.raises(UserError, match=message):
        stylegauge.build_labelled(rows, tmp_path, **options)


def test_warnings_of_one_kind_are_joined():
    texts = {f"author{a}": [f"sign{a} word{n}" for n in range(20)] for a in range(50)}
    (warning,) = screen_labelled(texts)["warnings"]
    assert "author5 and 44 more" in warning


def test_the_command_adds_topics_only_when_asked(rows, tmp_path, cli):
    pd.DataFrame(rows).to_csv(tmp_path / "rows.csv", index=False)
    command = ["build", "labelled", tmp_path / "rows.csv", "--out", tmp_path / "out"]
    assert "(1 config of" in cli(*command, "--keep", "site")[1]
    assert "(4 configs of" in cli(*command, "--topics", 3, "--alpha", 0, "--alpha", 1)[1]


def test_embeddings_can_be_clustered_in_place_of_words(rows):
    def embed(texts):
        return np.array([["habit" in text, "habit" not in text] for text in texts], float)

    texts = [row["text"] for row in rows]
    names = find_topics(texts, 2, 0, embed, is_alone=True).names
    assert adjusted_rand_score(names, ["habit" in text for text in texts]) == 1


def test_a_column_of_domains_is_kept_unless_it_is_the_label(tmp_path):
    rows = [
        {"text": f"text number {n}", "label": "ab"[n % 2], "Domain": ("news", "story")[n % 3 > 0]}
        for n in range(60)
    ]
    for name, options, is_kept in (("a", {}, True), ("b", {"label": "Domain"}, False)):
        stylegauge.build_labelled(rows, tmp_path / name, **options)
        assert ("Domain" in Dataset(tmp_path / name).columns("labelled", "test")) == is_kept
