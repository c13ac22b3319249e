import pandas as pd
import pytest

import stylegauge
from stylegauge.builders.loading import Dataset
from tests.support import held_out

pytestmark = pytest.mark.acceptance


@pytest.fixture(scope="module")
def bible(tmp_path_factory):
    stylegauge.build_bible(out := tmp_path_factory.mktemp("bible"), k=2, alpha=[0, 1])
    return out


def test_subjects_are_found_again_in_a_shuffled_table(bible, tmp_path):
    data = Dataset(bible)
    table = pd.concat(
        pd.DataFrame(data.table("aligned", s).columns) for s in data.splits("aligned")
    )
    table[["ASV", "DBY"]].sample(frac=1, random_state=0).to_csv(tmp_path / "t.csv", index=False)
    hoa = {}
    for order in ("given", "subject"):
        manifest = stylegauge.build_parallel(tmp_path / "t.csv", tmp_path / order, order=order)
        assert manifest["shortcut"]["2"]["is_weak"] == (order == "given")
        hoa[order] = stylegauge.overlap(tmp_path / order, tmp_path / f"{order}-study")["k"]["2"][
            "hoa"
        ]
    print(hoa)
    assert abs(hoa["given"]["value"]) <= 0.03 and hoa["subject"]["value"] >= 0.1


def test_shortcut_tells_the_two_models_apart(bible, tmp_path):
    stylegauge.overlap(bible, tmp_path, seeds=1)
    with pytest.raises(stylegauge.UserError, match="one value each of 'train_alpha', 'eval_alpha'"):
        stylegauge.shortcut(tmp_path / "rows.parquet")
    cells = pd.read_parquet(tmp_path / "rows.parquet").groupby(["eval_alpha", "train_alpha"])
    results = [stylegauge.shortcut(rows) for _, rows in cells]
    print([(r["rows"]["all"], r["pull"], r["pull_bound"], r["verdict"]) for r in results])
    verdicts = [result["verdict"] for result in results]
    assert verdicts == ["confounded", "confounded", "shortcut", "no_shortcut"]


@pytest.mark.parametrize("rows", [300, 1000])
@pytest.mark.parametrize("confounding", [0, 0.7])
def test_a_classifier_that_ignores_the_topic_is_seldom_accused(rows, confounding):
    tables = (held_out(0, confounding, rows, seed) for seed in range(200))
    accused = sum(stylegauge.shortcut(table)["verdict"] == "shortcut" for table in tables)
    print(rows, confounding, accused / 200)
    assert accused / 200 <= 0.05
