"""`retrain --architecture prompted` and `transfer`, against a stand-in server and a tiny model."""

import json
import re
import shutil
import signal
import subprocess
import sys
from collections import Counter

import pandas as pd
import pytest
from scipy import stats

import stylegauge
from stylegauge import System, UserError
from stylegauge.trainers.transfer import train_transfer
from tests.fake_chat_server import completion, error
from tests.support import ROOT, flipped, review, tiny_model

pytestmark = pytest.mark.usefixtures("blank_figures")

SOURCES = [review(900_000 + n, "negative") for n in range(12)]
REWRITES = dict(zip(SOURCES, flipped(SOURCES), strict=True))


def source_of(request):
    return request.prompt.rpartition(": ")[2]


def rewriter(request):
    """The prompt "Skill N" gets N texts right, and one more with each seed."""
    skill = int(re.search(r"Skill (\d+)|$", request.prompt)[1] or 12) + request.body["seed"]
    source = source_of(request)
    return REWRITES[source] if SOURCES.index(source) < skill else source


@pytest.fixture
def study(reviews, chat_server, tmp_path):
    chat_server.answer = rewriter

    def run(skills=(), **options):
        files = [tmp_path / f"skill{skill}.txt" for skill in skills]
        for file, skill in zip(files, skills, strict=True):
            file.write_text(f"Skill {skill}, into {{style}}: {{text}}\n")
        usual = {"model": "writer", "base_url": chat_server.url, "seeds": 1, "judge": "none"}
        usual |= {"sources": SOURCES, "to": "positive", "prompt": files}
        return stylegauge.retrain(
            reviews, tmp_path / "out", architecture="prompted", **usual | options
        )

    return run


def test_intervals_cover_the_wording_here_and_in_a_later_audit(study, tmp_path):
    results = study([1, 5, 9], seeds=2, judge=None)
    ours, runs = results["systems"]["prompted"], [[1, 2], [5, 6], [9, 10]]
    assert [run["accuracy"] * 12 for run in ours["runs"]] == pytest.approx([1, 2, 5, 6, 9, 10])
    assert ours["by_prompt"]["means"]["skill5"]["accuracy"] == pytest.approx(5.5 / 12)
    f = stats.f_oneway(*runs).statistic
    assert ours["by_prompt"]["wording_share"]["accuracy"] == pytest.approx((f - 1) / (f + 1))
    assert "an estimated 97% for accuracy" in (tmp_path / "out/report.html").read_text()

    test = {"sources": SOURCES, "judge": "none"}
    again = stylegauge.audit(tmp_path / "out/rows.parquet", **test)
    assert again["systems"]["prompted"]["by_prompt"]["of_runs"] == ours["by_prompt"]["of_runs"]
    assert again["systems"]["prompted"]["input_bleu"] == ours["input_bleu"]
    rows = pd.read_parquet(tmp_path / "out/rows.parquet").query("system == 'prompted'")
    naive = stylegauge.audit({"prompted": rows.drop(columns="prompt_name")}, **test)
    assert naive["systems"]["prompted"]["input_bleu"]["low"] > ours["input_bleu"]["low"] + 5


def test_faulty_replies_keep_their_rows_and_are_counted(study, chat_server, tmp_path):
    odd = [
        completion(None, refusal="No."),
        completion("", "content_filter"),
        "",
        completion("the dish", "length"),
        error(400, "context length exceeded"),
        "Here is the rewrite:\nfine",
    ]
    replies = REWRITES | dict(zip(SOURCES, odd, strict=False))
    chat_server.answer = lambda request: replies[source_of(request)]
    results = study()
    assert results["systems"]["prompted"]["reply_counts"] == {
        "replies": 12,
        "refused": 2,
        "empty": 1,
        "cut_off": 1,
        "too_long": 0,
        "rejected": 1,
        "preamble_removed": 1,
        "quotes_removed": 0,
    }
    assert {"faulty_replies", "one_prompt"} <= {each["code"] for each in results["warnings"]}
    rows = pd.read_parquet(tmp_path / "out/rows.parquet").query("system == 'prompted'")
    assert list(rows.output[:7]) == ["", "", "", "the dish", "", "fine", REWRITES[SOURCES[6]]]
    assert (rows.raw_reply[0], rows.raw_reply[5]) == ("No.", odd[5])
    chat_server.requests, replies[SOURCES[4]] = [], "it fits now"
    assert study()["systems"]["prompted"]["reply_counts"]["rejected"] == 0
    assert sorted(map(source_of, chat_server.requests)) == sorted(SOURCES[n] for n in (1, 2, 4))
    results = study(overwrite=True, strip_preamble=False)  # the replies are read anew
    assert results["systems"]["prompted"]["reply_counts"]["preamble_removed"] == 0
    assert len(chat_server.requests) == 5


@pytest.mark.parametrize("told_by", ["path", "listing", "reply"])
def test_one_models_runs_are_never_reported_as_anothers(study, chat_server, told_by):
    def serve(weights, **options):
        def answer(request):
            response = completion(source_of(request) if weights == "b" else "other words")
            response.body["model"] = weights if told_by == "reply" else request.body["model"]
            return response

        chat_server.answer = answer
        chat_server.models = [{"id": "final", "root": weights}] if told_by == "listing" else None
        model = f"/runs/{weights}/final" if told_by == "path" else "final"
        return study(model=model, **options)["systems"]["prompted"]["input_bleu"]["value"]

    assert serve("a") == serve("a") == 0
    with pytest.raises(UserError, match="--overwrite"):
        serve("b")
    assert serve("b", overwrite=True) == pytest.approx(100)


def test_runs_are_separate_draws_where_the_server_takes_no_temperature(study, chat_server):
    chat_server.answer = lambda r: (
        error(400, "No") if "temperature" in r.body else f"draw {len(chat_server.requests)}"
    )
    results = study(seeds=3, sampling_temperature=0)
    assert len({run["hash"] for run in results["systems"]["prompted"]["runs"]}) == 3
    assert results["training"]["sampling_temperature"] is None
    assert results["training"]["not_sent"] == ["temperature"]


def test_a_published_prompt_holds_no_path_and_still_rewrites(study, chat_server, tmp_path):
    path, staged = "/home/alice/runs/final", tmp_path / "staged"
    study(model=path, keep_models=True)
    stylegauge.publish(tmp_path / "out", "me/x", stage=staged)
    for file in filter(lambda each: each.is_file(), staged.rglob("*")):
        assert b"alice" not in file.read_bytes() and bytes(tmp_path) not in file.read_bytes(), file
    model, options = staged / "x-prompted_default_seed0", {"base_url": chat_server.url}
    with pytest.raises(UserError, match="--prompted-model"):
        stylegauge.transfer(model, SOURCES, to="positive", **options)
    rewrites = stylegauge.transfer(model, SOURCES, to="positive", prompted_model=path, **options)
    assert rewrites == list(REWRITES.values())


def test_a_failed_request_is_no_output_and_is_all_that_a_repeat_asks(study, chat_server, tmp_path):
    chat_server.answer = lambda r: error(500) if source_of(r) == SOURCES[3] else rewriter(r)
    with pytest.raises(UserError, match=r"no reply for 1 of 12 texts, such as number 4\."):
        study()
    assert not list((tmp_path / "out").rglob("*.run.json"))
    chat_server.answer, chat_server.requests = rewriter, []
    study()
    assert list(map(source_of, chat_server.requests)) == [SOURCES[3]]


def test_a_killed_study_asks_again_only_for_the_reply_under_way(
    study, reviews, chat_server, tmp_path
):
    def answer(request):
        if len(chat_server.requests) == 18:  # within the second run
            child.kill()
            child.wait()
        return rewriter(request)

    chat_server.answer = answer
    options = {"model": "writer", "base_url": chat_server.url, "seeds": 2, "judge": "none"}
    options |= {"architecture": "prompted", "sources": SOURCES, "to": "positive", "concurrency": 1}
    call = f"stylegauge.retrain({str(reviews)!r}, {str(tmp_path / 'out')!r}, **{options})"
    child = subprocess.Popen([sys.executable, "-c", f"import stylegauge; {call}"], cwd=ROOT)
    assert child.wait(120) == -signal.SIGKILL
    assert study(seeds=2)["systems"]["prompted"]["reply_counts"]["replies"] == 24
    asked = Counter((request.prompt, request.body["seed"]) for request in chat_server.requests)
    assert len(asked) == 24
    assert [key for key in asked if asked[key] > 1] == [(chat_server.prompts[17], 1)]


def test_a_server_that_nothing_would_ask_is_a_mistake(reviews, chat_server, tmp_path, monkeypatch):
    server = {"base_url": chat_server.url}
    with pytest.raises(UserError, match="Nothing here would use --base-url"):
        stylegauge.audit({"ours": SOURCES}, sources=SOURCES, metric="chrf", **server)
    with pytest.raises(UserError, match="Nothing here would use --base-url"):
        stylegauge.retrain(reviews, tmp_path, architecture="editor", dry_run=True, **server)
    monkeypatch.setattr("stylegauge.trainers.systems.loading.load_system", lambda _: System(None))
    with pytest.raises(UserError, match="not a prompted model"):
        stylegauge.transfer("trained", SOURCES, to="positive", **server)
    assert not chat_server.requests


def test_a_prompt_can_be_added_but_not_edited_unnoticed(study, chat_server, tmp_path):
    study([1])
    shutil.rmtree(tmp_path / "cache")
    assert study([1, 5], dry_run=True)["to_do"] == ["prompted_skill5_seed0"]
    (tmp_path / "skill1.txt").write_text("Otherwise: {text}")
    with pytest.raises(UserError, match=r"other settings \(prompt"):
        study(prompt=tmp_path / "skill1.txt")
    assert len(chat_server.requests) == 12


def test_a_study_that_kept_no_model_says_how_to_get_one(study, tmp_path):
    study()
    with pytest.raises(UserError, match="with --keep-models"):
        stylegauge.transfer(tmp_path / "out", SOURCES, to="positive")


def test_seeds_cost_nothing_at_temperature_0_and_claim_nothing(study, chat_server, tmp_path):
    results = study(seeds=3, sampling_temperature=0, axis="input_bleu")
    assert len(chat_server.requests) == 12
    assert not results["systems"]["prompted"]["run_variance_known"]
    assert "only one distinct run" in (tmp_path / "out/report.html").read_text()


def test_a_kept_model_rewrites_as_its_run_did_and_nothing_holds_a_secret(
    study, reviews, chat_server, tmp_path, monkeypatch, cli
):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-made-up-0123456789")
    chat_server.answer = lambda r: rewriter(r) if source_of(r) in REWRITES else "4"
    results = study(
        seeds=2, examples=2, keep_models=True, metric="rubric=writer", rated_floor_rows=0
    )
    assert "rates_itself" in {each["code"] for each in results["warnings"]}
    asked = [prompt for prompt in chat_server.prompts if prompt.startswith("Examples")]
    shown = {text for prompt in asked for text in re.findall(r"Example: (.*)", prompt)}
    train = pd.read_parquet(next(reviews.rglob("train-*.parquet")))
    assert len(shown) == 4 and shown <= set(train.text[train.label == 1])
    for file in filter(lambda path: path.is_file(), tmp_path.rglob("*")):
        assert not re.search(rb"sk-made-up|127\.0\.0\.1", file.read_bytes()), file

    shutil.rmtree(tmp_path / "cache")
    model, texts = tmp_path / "out/models/prompted_default_seed1", tmp_path / "texts"
    texts.write_text(f"{SOURCES[0]}\n\n{SOURCES[1]}\n")
    command = ["transfer", model, texts, "--to", "positive"]
    assert "Give --base-url" in cli(*command)[2]
    card = (model / "README.md").read_text()
    assert "--to STYLE --base-url URL" in card and "text from the train split" in card
    assert not re.search(r"Python files|the weights|trainings|\['default", card)
    with pytest.raises(UserError, match=r"is a study.* such as .*prompted_default_seed0"):
        stylegauge.transfer(tmp_path / "out", SOURCES, to="positive")
    _, out, _ = cli(*command, "--base-url", chat_server.url)
    assert out.splitlines() == [REWRITES[SOURCES[0]], "", REWRITES[SOURCES[1]]]
    assert chat_server.prompts[-1] in asked and chat_server.requests[-1].body["seed"] == 1


def test_a_local_model_from_the_command_line_and_the_trainer(reviews, tmp_path, cli):
    model = tiny_model(
        tmp_path / "llama", "llama", "AutoModelForCausalLM", SOURCES, initializer_range=0.5
    )
    (tmp_path / "texts").write_text("\n".join(SOURCES))
    for name in "ab":
        (tmp_path / name).write_text(f"{name} {{style}} {{text}}")
    status, out, _ = cli(
        *("retrain", reviews, "--out", tmp_path / "out", "--architecture", "prompted", "--json"),
        *("--model", model, "--prompt", tmp_path / "a", "--prompt", tmp_path / "b", "--seeds", 2),
        *("--sources", tmp_path / "texts", "--to", "positive", "--judge", "none"),
        *("--max-new-tokens", 3),
    )
    assert status == 0 and str(tmp_path) not in out
    assert len({run["hash"] for run in json.loads(out)["systems"]["prompted"]["runs"]}) == 4
    settings = {"model": model, "prompt": tmp_path / "b", "max_new_tokens": 3}
    train_transfer(tmp_path / "kept", dataset=reviews, architecture="prompted", seed=1, **settings)
    rows = pd.read_parquet(tmp_path / "out/rows.parquet").query("run == 3")
    assert stylegauge.transfer(tmp_path / "kept", SOURCES, to="positive") == list(rows.output)


def test_a_finished_run_asks_again_for_a_reply_that_was_filtered(study, chat_server):
    chat_server.answer = lambda r: (
        completion("", "content_filter") if source_of(r) == SOURCES[3] else rewriter(r)
    )
    assert study()["systems"]["prompted"]["reply_counts"]["refused"] == 1
    chat_server.answer, chat_server.requests = rewriter, []
    assert study()["systems"]["prompted"]["reply_counts"]["refused"] == 0
    assert list(map(source_of, chat_server.requests)) == [SOURCES[3]]


def test_a_run_that_does_not_say_what_was_final_still_opens(study, chat_server, tmp_path):
    first = study()["systems"]["prompted"]
    (file,) = (tmp_path / "out").rglob("*.run.json")
    earlier, count = re.subn(r',\s*"not_final":\s*\[\]', "", file.read_text())
    file.write_text(json.dumps(json.loads(earlier) | {"format": 1}))
    shutil.rmtree(tmp_path / "cache")
    assert count == 1 and study()["systems"]["prompted"]["runs"] == first["runs"]
    assert len(chat_server.requests) == 12
