"""Prompting a server: retries, the cache, and where the text and the key may go."""

import logging
import re
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections import Counter

import httpx2
import pytest

from stylegauge import UserError
from stylegauge.inference.prompter import Reply, Request
from stylegauge.inference.server_prompter import ServerPrompter
from tests.fake_chat_server import Response, completion, error, fake_chat_server
from tests.support import ROOT

KEY = "sk-made-up-0123456789"


def ask(url, prompts, max_tokens=8, concurrency=4, timeout=30, model="big", **settings):
    requests = [Request(str(prompt), max_tokens, **settings) for prompt in prompts]
    return ServerPrompter(model, url, concurrency, timeout).ask(requests)


def echo(request):
    return f"re {request.prompt}"


def echoes(prompts):
    return [Reply(f"re {prompt}", "complete") for prompt in prompts]


def test_requests_go_together_but_no_more_than_asked(chat_server):
    together, slots = threading.Barrier(4, timeout=20), threading.Semaphore(4)

    def answer(request):
        if not slots.acquire(blocking=False):
            return error(400, "Too many at once")
        if len(chat_server.requests) > 1:  # the first goes alone
            together.wait()
        slots.release()
        return echo(request)

    chat_server.answer, prompts = answer, [*range(13), 0]
    assert ask(chat_server.url, prompts) == echoes(prompts) and len(chat_server.requests) == 13


@pytest.mark.parametrize("failure", [error(429), error(500), error(503)])
def test_a_passing_failure_is_retried(chat_server, failure):
    chat_server.answer = lambda r: failure if chat_server.prompts.count(r.prompt) == 1 else echo(r)
    assert ask(chat_server.url, range(5)) == echoes(range(5))
    assert set(Counter(chat_server.prompts).values()) == {2}


def test_a_time_out_is_retried(chat_server):
    chat_server.answer = lambda r: (
        completion("late", delay=3) if len(chat_server.requests) == 1 else echo(r)
    )
    assert ask(chat_server.url, ["a"], timeout=0.5) == echoes("a")


@pytest.mark.parametrize(
    ("failure", "message"),
    [
        (error(429, "Out of credit"), "429: Out of credit"),
        (error(500), "500"),
        (Response(body="<html>Welcome</html>"), "no chat completion"),
        (error(402, "Insufficient Balance"), "Add credit"),
        (error(404), "a model named big"),
        (error(401), "Set OPENAI_API_KEY"),
    ],
)
def test_a_broken_server_stops_the_job_early_and_a_repeat_resumes(chat_server, failure, message):
    chat_server.answer = lambda r: echo(r) if len(chat_server.requests) <= 5 else failure
    with pytest.raises(UserError, match=message):
        ask(chat_server.url, range(20), concurrency=1)
    assert len(set(chat_server.prompts)) <= 5 + 3
    paid, chat_server.requests, chat_server.answer = chat_server.prompts[:5], [], echo
    assert ask(chat_server.url, range(20)) == echoes(range(20))
    assert sorted(map(int, paid + chat_server.prompts)) == list(range(20))


def test_one_text_that_the_server_chokes_on_does_not_stop_the_rest(chat_server):
    chat_server.answer = lambda r: error(500) if int(r.prompt) < 3 else echo(r)
    for _ in range(2):
        replies = ask(chat_server.url, range(15), concurrency=1)
        assert replies == [Reply("", "failed")] * 3 + echoes(range(3, 15))


def test_a_killed_job_loses_only_the_requests_under_way(chat_server):
    code = f"""from stylegauge.inference.server_prompter import *
ServerPrompter("big", {chat_server.url!r}, 1, 60).ask([Request(str(n), 8) for n in range(12)])"""

    def answer(request):
        if len(chat_server.requests) == 8:
            child.kill()
            child.wait()
        return echo(request)

    chat_server.answer = answer
    child = subprocess.Popen([sys.executable, "-c", code], cwd=ROOT, stderr=subprocess.PIPE)
    assert b"Sending 12 requests" in child.communicate(timeout=120)[1]
    assert ask(chat_server.url, range(12)) == echoes(range(12))
    assert [p for p, n in Counter(chat_server.prompts).items() if n > 1] == [chat_server.prompts[7]]


def test_ctrl_c_keeps_the_replies_under_way(chat_server):
    def interrupt():
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    together = threading.Barrier(4, interrupt, timeout=20)

    def answer(request):
        if len(chat_server.requests) > 1:
            together.wait()
        return completion(echo(request), delay=0.1)

    chat_server.answer, handler = answer, signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        ask(chat_server.url, range(5))
    signal.signal(signal.SIGINT, handler)
    chat_server.answer = echo
    assert ask(chat_server.url, range(5)) == echoes(range(5)) and len(chat_server.requests) == 5


def test_a_higher_token_limit_asks_again_only_for_what_was_cut_off(chat_server):
    chat_server.answer = lambda r: (
        completion("re", "length") if r.prompt == "b" and r.body["max_tokens"] < 99 else echo(r)
    )
    for _ in range(2):
        assert ask(chat_server.url, "ab") == [*echoes("a"), Reply("re", "cut_off")]
        assert ask(chat_server.url, "ab", max_tokens=99) == echoes("ab")
    assert Counter(chat_server.prompts) == {"a": 1, "b": 2}


def test_other_settings_are_sent_and_not_answered_from_the_cache(chat_server):
    changes = [{}, {"seed": 1}, {"temperature": 0.5}, {"model": "small"}, {"max_tokens": 2}]
    for change in changes * 2:
        ask(chat_server.url, "a", **change)
    for request, change in zip(chat_server.requests, changes, strict=True):
        assert change.items() <= request.body.items()


@pytest.mark.parametrize(
    "failure",
    [
        error(400, "Inhalt nicht erlaubt"),
        error(400, "max_tokens or the output limit was reached"),
        error(403, "Not this one"),
        Response(body={"choices": [{"finish_reason": "stop"}]}),
        Response(body={"choices": []}),
        *(completion("re", end) for end in ("error", "abort", "out_of_memory", None)),
    ],
)
def test_a_rejected_row_fails_alone_and_is_never_cached(chat_server, failure):
    chat_server.answer = lambda r: echo(r) if r.prompt == "a" else failure
    for _ in range(2):  # the second time, no request that is sent gets a reply
        assert ask(chat_server.url, "abc") == [*echoes("a"), *[Reply("", "rejected")] * 2]
    chat_server.answer = echo
    assert ask(chat_server.url, "abc") == echoes("abc")


@pytest.mark.parametrize("answered", [0, 2])
def test_a_server_that_rejects_everything_gives_no_result(chat_server, answered):
    chat_server.answer = lambda r: (
        echo(r) if len(chat_server.requests) <= answered else error(400, "No credit")
    )
    with pytest.raises(UserError, match="No credit"):
        ask(chat_server.url, "abcd", concurrency=1)


def test_a_filter_or_the_servers_own_limit_is_asked_about_again(chat_server):
    short = completion("re", "length")
    short.body["usage"] = {"completion_tokens": 1}
    chat_server.answer = lambda r: short if r.prompt == "a" else completion("", "content_filter: x")
    assert [reply.ending for reply in ask(chat_server.url, "ab")] == ["cut_off", "refused"]
    chat_server.answer = echo
    assert ask(chat_server.url, "ab") == echoes("ab")


@pytest.mark.parametrize(
    ("refused", "not_sent"),
    [({"seed"}, ("seed",)), ({"max_tokens", "temperature"}, ("temperature",))],
)
def test_only_the_settings_that_a_model_refuses_are_changed(chat_server, refused, not_sent):
    chat_server.answer = lambda r: error(400, "Nein") if refused & set(r.body) else echo(r)
    for _ in range(2):
        assert ask(chat_server.url, "ab") == [Reply(f"re {p}", "complete", not_sent) for p in "ab"]
    last = chat_server.requests[-1]
    assert last.body.get("max_tokens", last.body.get("max_completion_tokens")) == 8
    assert chat_server.prompts.count(last.prompt) == 1


@pytest.mark.parametrize("told_by", ["listing", "reply"])
def test_another_model_behind_the_name_is_asked_anew(chat_server, told_by):
    for weights, new in (
        ("one", 3),
        ("one", told_by == "reply"),
        ("two", 3 + (told_by == "reply")),
    ):
        response, chat_server.requests = completion(weights), []
        if told_by == "listing":
            chat_server.models = [{"id": "big", "root": weights, "created": time.time()}]
        else:
            response.body["model"] = weights
        chat_server.answer = lambda _, response=response: response
        assert [reply.text for reply in ask(chat_server.url, "abc")] == [weights] * 3
        assert len(chat_server.requests) == new


def test_a_reply_that_trickles_runs_out_of_time(chat_server):
    slow = completion("late")
    slow.trickle = 40
    chat_server.answer = lambda r: slow if len(chat_server.requests) == 1 else echo(r)
    assert ask(chat_server.url, "a", timeout=0.5) == echoes("a")


@pytest.fixture
def sent(chat_server, monkeypatch):
    """The requests to any address, none of which leaves this process."""
    requests = []

    def handle(_, request):
        requests.append(request)
        return httpx2.Response(200, json=completion("fine").body)

    monkeypatch.setattr(httpx2.HTTPTransport, "handle_request", handle)
    for name in ("API_KEY", "ORG_ID", "PROJECT_ID", "ADMIN_KEY"):
        monkeypatch.setenv(f"OPENAI_{name}", f"secret-{name}")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: secret-TEAM\nUser-Agent: secret-AGENT")
    monkeypatch.setenv("THEIR_KEY", "secret-THEIRS")
    return requests


@pytest.mark.parametrize(
    ("url", "variable", "secrets"),
    [
        ("https://api.openai.com/v1", None, {"API_KEY", "ORG_ID", "PROJECT_ID", "TEAM", "AGENT"}),
        ("http://api.openai.com/v1", None, set()),
        ("https://api.openai.com.example/v1", None, set()),
        ("https://models.example/v1", None, set()),
        ("https://models.example/v1", "THEIR_KEY", {"THEIRS"}),
        ("http://localhost:8000/v1", None, {"API_KEY"}),
        ("http://localhost:8000/v1", "THEIR_KEY", {"THEIRS"}),
    ],
)
def test_each_secret_goes_only_to_its_own_server(sent, url, variable, secrets):
    ServerPrompter("big", url, 1, 5, variable).ask([Request("a", 8)])
    assert [request.method for request in sent] == ["GET", "POST"]
    for request in sent:
        assert set(re.findall(r"secret-(\w+)", str(request.headers.raw))) == secrets


def test_a_key_given_in_place_of_its_variable_is_refused_and_not_shown():
    with pytest.raises(UserError, match="is not set") as raised:
        ServerPrompter("big", "https://models.example/v1", 1, 5, KEY)
    assert KEY not in str(raised.value)


def test_a_socks_proxy_without_its_package_is_explained(sent, monkeypatch):
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("all_proxy", "socks5://127.0.0.1:1")
    monkeypatch.setitem(sys.modules, "socksio", None)
    with pytest.raises(UserError, match="pip install socksio"):
        ask("https://models.example/v1", "a")


def test_text_goes_only_to_the_server_that_was_named(chat_server, monkeypatch):
    with fake_chat_server() as other:
        for name in ("OPENAI_BASE_URL", "http_proxy", "HTTP_PROXY", "ALL_PROXY"):
            monkeypatch.setenv(name, other.url)
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        chat_server.answer = lambda _: Response(307, "", {"Location": other.url})
        with pytest.raises(UserError, match="redirects to"):
            ask(chat_server.url, "abc")
        assert not other.requests and len(chat_server.requests) == 1
    assert "authorization" not in chat_server.requests[0].headers


@pytest.mark.parametrize("status", [200, 400, 401, 429, 500])
def test_a_key_that_the_server_repeats_is_in_no_error_or_log(
    chat_server, monkeypatch, caplog, status
):
    caplog.set_level(logging.DEBUG)
    monkeypatch.setenv("OPENAI_API_KEY", f"{KEY}\n")
    chat_server.answer = lambda r: error(status, r.headers["authorization"])
    with pytest.raises(UserError) as raised:
        ask(chat_server.url, "a")
    assert chat_server.requests[0].headers["authorization"] == f"Bearer {KEY}"
    assert KEY not in "".join(traceback.format_exception(raised.value)) + caplog.text


def test_a_password_in_the_address_is_sent_and_never_shown(chat_server, capsys):
    ask(chat_server.url.replace("//", "//me:open-sesame@"), "a")
    assert chat_server.requests[0].headers["authorization"] == "Basic bWU6b3Blbi1zZXNhbWU="
    assert "sesame" not in capsys.readouterr().err


def test_rows_rejected_in_a_short_outage_are_sent_again(chat_server):
    chat_server.answer = lambda r: (
        completion("re", "error") if 2 <= len(chat_server.requests) <= 22 else echo(r)
    )
    assert ask(chat_server.url, range(10), concurrency=1) == echoes(range(10))


def test_a_passing_rejection_costs_no_setting(chat_server):
    chat_server.answer = lambda r: error(400) if len(chat_server.requests) <= 3 else echo(r)
    assert ask(chat_server.url, "ab") == echoes("ab")
    assert {"max_tokens", "seed", "temperature"} <= set(chat_server.requests[-1].body)


def test_a_first_prompt_that_is_too_long_does_not_lift_the_limit_of_the_rest(chat_server):
    chat_server.answer = lambda r: (
        error(400) if r.prompt == chat_server.prompts[0] and "max_tokens" in r.body else echo(r)
    )
    endings = Counter(reply.ending for reply in ask(chat_server.url, "abc"))
    assert endings == {"rejected": 1, "complete": 2}
    others = [r for r in chat_server.requests if r.prompt != chat_server.prompts[0]]
    assert {request.body.get("max_tokens") for request in others} == {8}


@pytest.mark.parametrize(("tokens", "not_sent"), [(8, ()), (9, ("max_tokens",))])
def test_a_limit_that_was_ignored_is_not_claimed(chat_server, tokens, not_sent):
    response = completion("re")
    response.body["usage"] = {"completion_tokens": tokens}
    chat_server.answer = lambda _: response
    assert ask(chat_server.url, "a") == [Reply("re", "complete", not_sent)]


@pytest.mark.parametrize("nothing", [None, "", " \n"])
def test_a_reply_with_no_text_is_not_cached(chat_server, nothing):
    chat_server.answer = lambda _: completion(nothing)
    assert ask(chat_server.url, "a") == [Reply(nothing or "", "complete")]
    chat_server.answer = echo
    assert ask(chat_server.url, "a") == echoes("a")


@pytest.mark.parametrize("status", [404, 500, 501])
def test_a_schema_that_is_refused_with_another_status_is_left_out(chat_server, status):
    chat_server.answer = lambda r: error(status) if "response_format" in r.body else "2"
    without = Reply("2", "complete", ("response_format",))
    assert ask(chat_server.url, "ab", ratings=(1, 2)) == [without] * 2


def test_a_wrong_model_name_is_not_taken_for_a_refused_schema(chat_server):
    chat_server.answer = lambda _: error(404)
    with pytest.raises(UserError, match="a model named big"):
        ask(chat_server.url, "ab", ratings=(1, 2))
    assert len(chat_server.requests) == 4


def test_a_name_is_shortened_if_it_is_a_path_on_disk(chat_server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "users/alice/final").mkdir(parents=True)
    assert ServerPrompter("users/alice/final", chat_server.url, 1, 5).name == "final"
    hosted = "accounts/fireworks/models/x"
    assert ServerPrompter(hosted, chat_server.url, 1, 5).name == hosted
