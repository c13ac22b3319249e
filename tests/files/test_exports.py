"""What other programs write: batch APIs' outputs, and scorers' printed scores."""

import json

import pytest

from stylegauge import UserError
from stylegauge.files.joining import RowKeys
from stylegauge.files.runs import read_systems

SOURCES = ["first source", "second source", "third source"]
IDS = ["request-1", "request-2", "request-3"]
TEXTS = ["One.", "Two.", "Three."]
WITH_IDS = RowKeys({"source": SOURCES, "id": IDS})


def openai(name, body, status=200):
    response = {"status_code": status, "body": body}
    return {"id": f"batch_req_{name[::-1]}", "custom_id": name, "response": response, "error": None}


def chat(name, text, ending="stop"):
    return openai(name, {"choices": [{"message": {"content": text}, "finish_reason": ending}]})


def responses(name, text, ending="completed"):
    thought = {"type": "reasoning", "content": [{"type": "reasoning_text", "text": "Hm."}]}
    message = {"type": "message", "content": [{"type": "output_text", "text": text}]}
    return openai(name, {"status": ending, "output": [thought, message]})


def anthropic(name, text, ending="end_turn"):
    content = [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": text}]
    message = {"content": content, "stop_reason": ending}
    return {"custom_id": name, "result": {"type": "succeeded", "message": message}}


def gemini(name, text, ending="STOP"):
    content = {"parts": [{"text": "Hm.", "thought": True}, {"text": text}]}
    return {"key": name, "response": {"candidates": [{"content": content, "finishReason": ending}]}}


@pytest.fixture
def read(tmp_path):
    def read(lines, test=WITH_IDS, role="output", name="out.jsonl", columns=None, gaps=False):
        text = "".join(f"{json.dumps(x) if isinstance(x, dict) else x}\n" for x in lines)
        (tmp_path / name).write_text(text)
        (runs,) = read_systems({"a": tmp_path / name}, test, role, columns or {}, gaps).values()
        return [run.lines for run in runs]

    return read


@pytest.mark.parametrize("test", [WITH_IDS, RowKeys({"source": SOURCES})])
@pytest.mark.parametrize("api", [chat, responses, anthropic, gemini])
def test_a_batch_is_put_in_order_with_no_flag(api, test, read, caplog):
    assert read([api(IDS[n], TEXTS[n]) for n in (2, 0, 1)], test) == [TEXTS]
    assert not caplog.text


@pytest.mark.parametrize(
    ("api", "ending"),
    [
        (chat, "length"),
        (chat, "content_filter"),
        (responses, "incomplete"),
        (anthropic, "max_tokens"),
        (anthropic, "refusal"),
        (gemini, "MAX_TOKENS"),
    ],
)
def test_an_unfinished_reply_is_an_empty_output_and_is_counted(api, ending, read, caplog):
    lines = [api(IDS[0], "One."), api(IDS[1], "Tw", ending), api(IDS[2], "Three.")]
    assert read(lines, gaps=True) == [["One.", "", "Three."]]
    assert "1 of the replies" in caplog.text and "line 2" in caplog.text


@pytest.mark.parametrize(
    "failure",
    [
        openai(IDS[1], {"error": {"message": "Try later."}}, 500),
        {"custom_id": IDS[1], "response": None, "error": {"code": "batch_expired"}},
        chat(IDS[1], "Tw", "abort"),
        {"custom_id": IDS[1], "result": {"type": "errored", "error": {"type": "api_error"}}},
        {"key": IDS[1], "error": {"code": 13, "message": "Internal."}},
    ],
)
def test_a_failed_request_is_never_scored(failure, read, caplog):
    lines = [chat(IDS[0], "One."), failure, chat(IDS[2], "Three.")]
    assert read([*lines, chat(IDS[1], "Two.")]) == [TEXTS] and not caplog.text
    assert read(lines, gaps=True) == [["One.", None, "Three."]]
    assert "1 of the requests" in caplog.text
    with pytest.raises(UserError, match=r"lacks 1 of the 3 test rows.*request-2"):
        read(lines)


def test_several_choices_are_runs(read):
    def two(name, text):
        choices = [{"text": each, "finish_reason": "stop"} for each in (f"{text} a", f"{text} b")]
        return openai(name, {"choices": choices})

    assert read(map(two, IDS, TEXTS)) == [[f"{text} {end}" for text in TEXTS] for end in "ab"]


def test_ids_that_say_nothing_do_not_leave_a_batch_in_its_order(read):
    with pytest.raises(UserError, match="nothing says which row is which"):
        read(map(chat, ["pear", "apple", "fig"], TEXTS), RowKeys({"source": SOURCES}))


SCORES = ["0.25", "-0.5", "0.75"]
COMET = [f"a.txt\tSegment {n}\tscore: {score}" for n, score in enumerate(SCORES)]
BERT_SCORE = ["m_L9_no-idf P: 0.1 R: 0.9 F1: 0.166", *(f"0.1\t0.9\t{score}" for score in SCORES)]
PRINTED = {
    "comet.txt": ["Seed set to 1", *COMET, "a.txt\tscore: 0.1667"],
    "two_systems.txt": [
        each for n, line in enumerate(COMET) for each in (f"d/b.txt\tSegment {n}\tscore: 1", line)
    ],
    "comet.json": [
        {"a.txt": [{"src": SOURCES[n], "mt": "x", "COMET": float(SCORES[n])} for n in (1, 2, 0)]}
    ],
    "bert_score.tsv": BERT_SCORE,
    "sacrebleu.txt": [f"BLEU|nrefs:1|case:mixed = {s} 50.0/9.1/5.0/2.8 (BP = 1)" for s in SCORES],
    "plain.txt": [*SCORES, "", " "],
}


@pytest.mark.parametrize("name", PRINTED)
def test_what_a_scorer_prints_is_a_score_per_row(name, read):
    assert read(PRINTED[name], role="score", name=name) == [SCORES]


def test_another_of_bert_scores_columns_can_be_named(read):
    assert read(BERT_SCORE, role="score", name="b.txt", columns={"score": "R"}) == [["0.9"] * 3]


def test_segments_out_of_order_are_refused(read):
    with pytest.raises(UserError, match="line 1 has segment 2, where 0 is due"):
        read(COMET[::-1], role="score", name="c.txt")
