import json
import random
from itertools import product

import pandas as pd
import pytest
from datasets import load_dataset
from scipy.stats import spearmanr
from sklearn.decomposition import PCA

import stylegauge
from stylegauge import UserError
from stylegauge.builders.loading import Dataset
from stylegauge.inference.sentence_encoder import SentenceEncoder
from tests.support import contents, snippet, tiny_model

pytestmark = pytest.mark.usefixtures("blank_figures")

SPLITS = ("train", "validation", "test")


def said(number, style, subjects=2):
    content = random.Random(number)
    words = [f"s{number % subjects}w{content.randrange(15)}" for _ in range(5)]
    own = random.Random(f"{number} {style}")
    return f"{' '.join(words)} n{number} {style if own.random() < 0.2 else own.random()}"


def wide(count=200, styles=("plain", "fancy")):
    return pd.DataFrame({style: [said(n, style) for n in range(count)] for style in styles})


def rows(out, config="transfer", split="test"):
    return pd.DataFrame(Dataset(out).table(config, split).columns)


def build(source, out, **options):
    return stylegauge.build_parallel(source, out, **{"alpha": [0, 1]} | options)


def data_files(folder):
    return {name: data for name, data in contents(folder).items() if name.endswith(".parquet")}


def test_wide_long_and_line_files_give_one_dataset(tmp_path):
    table = wide()
    (tmp_path / "lines").mkdir()
    for style in table:
        (tmp_path / f"lines/{style}.txt").write_text("\n".join(table[style]))
    long = table.assign(id=table.index + 1).melt("id", var_name="style", value_name="text")
    long.loc[5, "style"] = " Plain"
    long.to_csv(tmp_path / "long.csv", index=False, sep=";")
    build(table, tmp_path / "a")
    for source in ("lines", "long.csv"):
        build(tmp_path / source, tmp_path / "b", style=["plain", "fancy"])
        assert data_files(tmp_path / "b") == data_files(tmp_path / "a")
    loaded = load_dataset(str(tmp_path / "a"), "alpha1.0_k2")
    assert [len(loaded[split]) for split in SPLITS] == [160, 20, 20]
    assert loaded["test"].features["label"].names == ["plain", "fancy"]


def test_each_direction_of_gyafc_keeps_its_own_rows(tmp_path):
    def write(path, numbers, style):
        (tmp_path / "in" / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "in" / path).write_text(
            "".join(said(n, style) + f" {style}\n" for n in numbers)
        )

    for style, other, start in (("formal", "informal", 1000), ("informal", "formal", 2000)):
        write(f"train/{style}", range(100), style)
        for split, first in (("tune", start), ("test", start + 500)):
            write(f"{split}/{style}", range(first, first + 10), style)
            for number in range(4):
                write(f"{split}/{other}.ref{number}", range(first, first + 10), f"{other}{number}")
    build(tmp_path / "in", tmp_path / "out", style=["informal", "formal"])
    test = rows(tmp_path / "out")
    assert list(test.label) == ["informal"] * 10 + ["formal"] * 10
    assert test.text[0] == said(2500, "informal") + " informal"
    assert test.references[10] == [said(1500, f"informal{n}") + f" informal{n}" for n in range(4)]
    assert len(rows(tmp_path / "out", split="train")) == 200


def test_blank_columns_lists_and_one_way_transfer(tmp_path):
    table = wide(styles=("toxic", "neutral1", "neutral2"))
    table.loc[::2, "neutral2"] = None
    manifest = build(table, tmp_path / "a", to="neutral")
    test = rows(tmp_path / "a")
    assert manifest["styles"] == ["toxic", "neutral"]
    assert set(test.target_label) == {"neutral"}
    assert all(len(row.references) == 2 - int(row.chunk_id) % 2 for row in test.itertuples())
    listed = [
        {"toxic": [t], "neutral": [x for x in n if isinstance(x, str)]}
        for t, *n in table.to_numpy()
    ]
    (tmp_path / "lists.jsonl").write_text("\n".join(map(json.dumps, listed)))
    build(tmp_path / "lists.jsonl", tmp_path / "b", to="neutral")
    assert data_files(tmp_path / "b") == data_files(tmp_path / "a")


def test_no_content_falls_in_two_splits(tmp_path):
    table = wide()
    again = table.assign(plain=table.plain.str.upper() + "!", fancy=table.fancy + " again")
    build(pd.concat([table, again]), tmp_path)
    numbers = [
        set(rows(tmp_path, split=s).text.str.lower().str.extract(r" (n\d+) ")[0]) for s in SPLITS
    ]
    assert sum(map(len, numbers)) == len(set.union(*numbers)) == 200


def test_given_splits_are_kept(tmp_path):
    table = wide().assign(split=["train"] * 150 + ["Test"] * 50)
    manifest = build(table, tmp_path, to="fancy")
    assert list(rows(tmp_path).text) == list(table.plain[150:])
    assert manifest["splits"] == {"given": ["train", "test"], "leaked": 0, "dropped": 0}


def test_a_held_out_text_is_dropped_from_a_given_train_split(tmp_path):
    table = wide()
    train = pd.concat([table[:150], table[150:153].assign(plain=table.plain.str.upper())])
    manifest = build({"train": train, "test": table[150:]}, tmp_path)
    assert list(rows(tmp_path).text) == [*table.plain[150:], *table.fancy[150:]]
    learned = {text for split in SPLITS[:2] for text in rows(tmp_path, split=split).text}
    assert learned == {*table.plain[:150], *table.fancy[:150]}
    assert (manifest["splits"]["dropped"], manifest["counts"]["chunks"]) == (3, 200)
    with pytest.raises(UserError, match="Every train row"):
        build({"train": table, "test": table}, tmp_path / "same")


def test_an_option_that_the_build_would_not_use_is_refused(tmp_path):
    table = wide()
    with pytest.raises(UserError, match="--config is for a dataset on the Hub"):
        stylegauge.build_parallel(table, tmp_path, config="x")
    with pytest.raises(UserError, match="--alpha and --k are for the overlap configs"):
        stylegauge.build_parallel({"dev": table[:99], "test": table[99:]}, tmp_path, alpha=0)


def test_the_order_makes_the_shortcut(tmp_path, caplog):
    table = wide(1500).assign(subject=["a", "b"] * 750)
    drops = {}
    for name, options in {
        "given": {"order": "given"},
        "found": {},
        "told": {"topic": "subject"},
    }.items():
        caplog.clear()
        manifest = build(table, tmp_path / name, **options)
        results = stylegauge.overlap(tmp_path / name, tmp_path / f"{name}-study")
        drops[name] = results["k"]["2"]["drop"]["value"]
        assert manifest["shortcut"]["2"]["is_weak"] == (name == "given")
        assert ("too weak a shortcut" in (tmp_path / f"{name}-study/report.html").read_text()) == (
            name == "given"
        )
    assert drops["given"] < 0.1 and min(drops["found"], drops["told"]) > 0.3


def test_an_embedding_model_can_order(tmp_path):
    model = tiny_model(tmp_path / "bert", texts=wide().plain, initializer_range=0.2)
    manifest = build(wide(), tmp_path / "out", embedding_model=model)
    assert manifest["settings"]["embedding_model"] == "bert"
    aligned, embed = rows(tmp_path / "out", "aligned", "train"), SentenceEncoder(model, False).embed
    vectors = embed(aligned.plain) + embed(aligned.fancy)
    assert abs(spearmanr(PCA(1).fit_transform(vectors)[:, 0], aligned.index)[0]) > 0.9
    with pytest.raises(UserError, match="too much alike"):
        build(wide(), tmp_path / "out", embedding_model=tiny_model(tmp_path / "blind"))


def test_fifty_styles_and_the_default_grid(tmp_path):
    table = wide(500, [f"style {a}{b}" for a in "abcde" for b in "abcdefghij"])
    configs = build(table.iloc[:60, :6], tmp_path)["configs"]
    assert {name[-2:] for name in configs if "_k" in name} == {"k2", "k3", "k4", "k5"}
    # Shorter numbers, as screening fits a tree per style on every different word.
    build(table.replace(r"(0\.\d\d)\d+", r"\1", regex=True), tmp_path, k=50)
    assert rows(tmp_path, "alpha0.0_k50").label.nunique() == 50


def test_screening_names_what_gives_a_style_away(tmp_path):
    table = wide(styles=("plain", "marked", "worded"))
    table = table.assign(
        marked="¶ " + table.marked, worded=table.worded + " verily", twin=table.plain + "."
    )
    table.loc[:49, "plain"] = ""
    warnings = "\n".join(build(table, tmp_path, k=2)["screening"]["warnings"])
    card = (tmp_path / "README.md").read_text()
    for expected in (
        "plain has only 75%",
        "by typography alone: “¶”",
        "“verily”",
        "plain and twin read the same",
    ):
        assert expected in warnings and expected in card


def test_labelled_text_trains_a_judge_in_a_script_without_spaces(tmp_path):
    luck, letters = random.Random(0), [chr(0x4E00 + n) for n in range(300)]
    table = [
        {
            "text": "".join(luck.sample(letters, 6)) + mark + "".join(luck.sample(letters, 6)),
            "label": label,
        }
        for label, mark in (("polite", "请"), ("curt", "快")) * 150
    ]
    manifest = stylegauge.build_labelled(table, tmp_path)
    assert manifest["counts"]["labels"] == {"curt": 150, "polite": 150}
    swapped = [
        text.translate(str.maketrans("请快", "快请")) for text in rows(tmp_path, "labelled").text
    ]
    systems = stylegauge.audit({"swap": swapped}, dataset=tmp_path)["systems"]
    scores = systems["swap"]
    assert systems["keywords"]["input_bleu"]["value"] > 75
    assert scores["accuracy"]["value"] == 1 and 70 < scores["input_bleu"]["value"] < 85


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (wide(), {"style": ["plain", "odd"]}, "no column 'odd', only: 'plain', 'fancy'"),
        (wide(), {"to": "odd"}, "Unknown --to 'odd'"),
        (wide(), {"k": 3}, "k"),
        (wide(8), {}, "too few for k = 2"),
        (wide()[["plain"]], {}, "no two columns of text"),
        (wide().assign(fancy=wide().plain), {}, "reads the same in all styles"),
        (wide().assign(split="fold1"), {}, "row 1: the split 'fold1'"),
        (wide().melt(var_name="label", value_name="text"), {}, "Name it with --id"),
    ],
)
def test_a_refusal_names_its_cause(tmp_path, table, options, message):
    with pytest.raises(UserError, match=message):
        build(table, tmp_path / "out", **options)
    assert not contents(tmp_path)


def test_line_files_of_different_lengths_are_refused(tmp_path):
    (tmp_path / "a.txt").write_text("one\ntwo\nthree\n")
    (tmp_path / "b.txt").write_text("uno\ntres\n")
    with pytest.raises(UserError, match=r"b.txt has 2 lines, and .*a.txt has 3"):
        build(tmp_path, tmp_path / "out")


def test_wide_rows_with_one_id_stay_apart_but_in_one_split(tmp_path):
    build(wide().assign(id=list(range(100)) * 2), tmp_path, to="Fancy")
    test = rows(tmp_path)
    assert all(
        row.references == [said(int(row.text.split()[5][1:]), "fancy")] for row in test.itertuples()
    )
    assert set(test.chunk_id.str.removesuffix(" #2").value_counts()) == {2}


def test_a_style_does_not_take_anothers_column(tmp_path):
    build(wide(styles=("llama", "llama2")), tmp_path, style=["llama2", "llama"])
    assert set(map(len, rows(tmp_path).references)) == {1}


def test_a_folder_per_label_or_a_file_per_label(tmp_path):
    for label in ("pos", "neg"):
        (tmp_path / f"in/{label}").mkdir(parents=True)
        (tmp_path / f"in/{label}.txt").write_text("\n".join(said(n, label) for n in range(20)))
    (tmp_path / "in/info.json").write_text('{"name": "mine"}')
    assert stylegauge.build_labelled(tmp_path / "in", tmp_path / "a")["counts"]["labels"] == {
        "neg": 20,
        "pos": 20,
    }
    for label, number in product(("pos", "neg"), range(15)):
        (tmp_path / f"in/{label}/{number}_7.txt").write_text(f"{said(number, label)}\nand more")
    assert stylegauge.build_labelled(tmp_path / "in", tmp_path / "a")["counts"]["labels"] == {
        "neg": 15,
        "pos": 15,
    }


@pytest.mark.parametrize("builder", [build, stylegauge.build_labelled])
def test_the_cards_example_runs_and_own_text_stays_private(tmp_path, builder):
    long = wide().assign(id=range(200)).melt("id", var_name="label", value_name="text")
    builder(long, out := tmp_path / "out")
    exec(snippet(out / "README.md").replace("PATH_OR_ID", str(out)), found := {})
    assert found["dataset"]["train"].features["label"].names == ["fancy", "plain"]
    assert stylegauge.publish(out, "ns/mine", stage=tmp_path / "staged")[0]["restriction"]


@pytest.mark.parametrize("layout", ["tables", "lines", "frames"])
def test_a_test_split_of_sources_alone(tmp_path, layout):
    train, sources = wide(40), [f"well, thing {n} broke" for n in range(5)]
    (source := tmp_path / "in").mkdir()
    if layout == "tables":
        train.to_csv(source / "train.tsv", sep="\t", index=False)
        (source / "test.tsv").write_text("\n".join(["plain", *sources]))
    elif layout == "lines":
        for name, lines in (
            ("train.plain", train.plain),
            ("train.fancy", train.fancy),
            ("test.plain", sources),
        ):
            (source / name).write_text("\n".join(lines))
    else:
        source = {"train": train, "test": pd.DataFrame({"plain": sources})}
    manifest = build(source, tmp_path / "out", to="fancy", alpha=None)
    test = rows(tmp_path / "out")
    assert list(manifest["configs"]) == ["transfer"]
    assert (list(test.text), list(test.references)) == (sources, [[]] * 5)
    assert manifest["screening"]["coverage"] == {"plain": 1, "fancy": 1}


def test_a_train_split_needs_every_style(tmp_path):
    with pytest.raises(UserError, match="no column 'fancy'"):
        build({"train": wide()[["plain"]], "test": wide()}, tmp_path, style=["plain", "fancy"])


@pytest.mark.parametrize("name", ["{n}.txt", "story {n}-{style}.txt", "{style}_{n}"])
def test_a_folder_per_style_and_a_file_per_content(tmp_path, name):
    for style, n in product(("plain", "fancy"), range(30)):
        if (style, n) != ("fancy", 3):
            (tmp_path / "in" / style).mkdir(parents=True, exist_ok=True)
            path = tmp_path / "in" / style / name.format(n=n, style=style)
            path.write_text(f"{said(n, style)}\nthe end\n")
    manifest = build(tmp_path / "in", tmp_path / "out")
    aligned = pd.concat(rows(tmp_path / "out", "aligned", split) for split in SPLITS)
    assert (manifest["styles"], len(aligned)) == (["fancy", "plain"], 29)
    for row in aligned.itertuples():
        n = int(row.chunk_id)
        assert [row.plain, row.fancy] == [f"{said(n, s)}\nthe end" for s in ("plain", "fancy")]


def test_every_text_that_is_left_out_is_counted_with_its_reason(tmp_path, caplog):
    table = [(n, style, said(n, style)) for n in range(40) for style in ("plain", "fancy")]
    table += [(0, "plain", said(0, "plain"))]
    table += [(n, "other", f"other {n}") for n in range(3)]
    table += [(n, "plain", f"alone {n}") for n in range(50, 54)]
    table += [(60, "plain", "the same"), (60, "fancy", "the same")]
    table += [(n, "fancy", f"second {n}") for n in range(5)]
    frame = pd.DataFrame(table, columns=["id", "label", "text"])
    counts = build(frame, tmp_path, style=["plain", "fancy"])["counts"]
    assert (counts["texts"], counts["chunks"]) == (95, 40)
    assert counts["texts_left_out"] == {
        "repeated": 1,
        "identical": 2,
        "unpicked": 3,
        "incomplete": 4,
        "not_first": 5,
    }
    for said_there in (caplog.text, (tmp_path / "README.md").read_text()):
        assert "80 of the 95 texts" in said_there and "5 are not the first text" in said_there


@pytest.mark.parametrize("is_long", [False, True])
def test_kept_columns_reach_every_config_with_each_texts_own_value(tmp_path, is_long):
    table = wide(40).assign(id=range(40), note=[f"note {n}" for n in range(40)])
    if is_long:
        table = table.melt(["id", "note"], var_name="label", value_name="text")
        table["note"] += " " + table.label
    build(table, tmp_path, keep="note")
    for config in ("alpha0.0_k2", "alpha1.0_k2", "transfer"):
        for row in rows(tmp_path, config, "train").itertuples():
            assert row.note == f"note {row.chunk_id}" + f" {row.label}" * is_long
