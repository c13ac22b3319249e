import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import sacrebleu

import stylegauge
from stylegauge import UserError
from stylegauge.files.tables.reading import read_table

SOURCES = ["the soup was very cold", "our waiter seemed quite rude", "this room smells of smoke"]
OUTPUTS = ["the soup was very warm", "our waiter seemed quite kind", "this room smells of roses"]
WORDS = [text.split() for text in OUTPUTS]


def audit(systems=None, **options):
    return stylegauge.audit(systems or {"a": OUTPUTS}, **{"sources": SOURCES} | options)


def judge(texts):
    return [int(text in OUTPUTS) for text in texts]


@pytest.mark.parametrize(
    "options",
    [
        {"to": 1},
        {"to": np.int64(1)},
        {"to": 1.0},
        {"to_file": np.ones(3)},
        {"to": 7, "label_map": {1: 7, 0: 8}},
    ],
)
def test_a_style_may_be_a_number(options):
    assert audit(judge=judge, **options)["systems"]["a"]["accuracy"]["value"] == 1


def test_half_a_character_is_replaced_in_texts_and_names(tmp_path):
    audit({"a\ud83d": [f"{OUTPUTS[0]} \ud83d", *OUTPUTS[1:]]}, out=tmp_path)
    rows = pd.read_parquet(tmp_path / "rows.parquet")
    assert rows[rows.system == "a\ufffd"].output.iloc[0] == f"{OUTPUTS[0]} \ufffd"


@pytest.mark.parametrize(
    "table",
    [
        pd.Series(SOURCES),
        pd.Series([{"text": text} for text in SOURCES]),
        pa.table({"text": SOURCES}),
        {"text": iter(SOURCES)},
    ],
)
def test_other_kinds_of_table(table):
    assert read_table(table).columns == {"text": SOURCES}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"to": ["x", "y", "x"]}, "to_file takes a style per row"),
        ({"to_file": ["x", None, "x"]}, "row 2 is blank"),
        ({"systems": {"a": None}}, "given for a is None"),
        ({"systems": {"a": set(OUTPUTS)}}, "is of type set"),
        ({"systems": {"a": WORDS}}, "If these are words"),
        ({"systems": {1: OUTPUTS, "1": OUTPUTS}}, "names that read the same"),
        ({"systems": 3}, "Give each system a name"),
        ({"sources": 3}, "sources is of type int"),
        ({"sources": "a long text " * 99}, "Check the path"),
        ({"sources": {"source": "abc"}}, "column 'source' .* of type str"),
        ({"sources": pd.DataFrame([["a", "b"]], columns=["text"] * 2)}, "the same name"),
        ({"out": 3}, "out takes a path"),
        ({"label_map": [1]}, "takes LABEL=STYLE"),
        ({"score": [0.5]}, "takes METRIC:NAME=PATH"),
        ({"reference": WORDS}, "a list per source"),
        ({"reference": [WORDS]}, "Join its words"),
        ({"reference": [words[:3] for words in WORDS]}, "lists of words"),
        ({"sources": {"source": SOURCES, "reference": WORDS}}, "lists of words"),
    ],
)
def test_a_wrong_kind_of_value_gets_a_clear_error(options, message):
    with pytest.raises(UserError, match=message):
        audit(**options)


def test_a_dataset_with_references_in_words_is_refused(tmp_path):
    table = [
        {"a": f"thing {n} was really bad", "b": ["thing", str(n), "was", "good"]} for n in range(30)
    ]
    with pytest.raises(UserError, match="b are lists of words"):
        stylegauge.build_parallel({"test": table, "dev": table}, tmp_path, style=["a", "b"], to="b")
    rows = (
        {"text": r["a"], "label": "a", "target_label": "b", "references": r["b"]} for r in table
    )
    (tmp_path / "test.jsonl").write_text("\n".join(map(json.dumps, rows)))
    with pytest.raises(UserError, match="lists of words"):
        stylegauge.audit({"x": OUTPUTS}, dataset=tmp_path)


def test_references_without_spaces_are_no_words():
    chinese = ["这碗汤非常暖和", "我们的服务员很和气", "房间里有玫瑰花香"]
    results = audit({"a": chinese}, reference=[chinese, chinese])
    assert results["systems"]["a"]["reference_bleu"]["value"] == pytest.approx(100)


def test_a_square_list_of_references_is_refused_only_where_it_looks_transposed():
    streams = [[f"{text} {end}" for text in OUTPUTS] for end in ("today", "again", "too")]
    score = audit(reference=streams)["systems"]["a"]["reference_bleu"]["value"]
    assert score == pytest.approx(sacrebleu.corpus_bleu(OUTPUTS, streams).score)
    with pytest.raises(UserError, match="look transposed"):
        audit(reference=list(zip(*streams, strict=True)))
