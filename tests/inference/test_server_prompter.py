"""Prompting a server: retries, the cache, and where the text and the key may go."""

import logging
import signal
import subprocess
import sys
import threading
import traceback
from collections import Counter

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
        (Response(body={"choices": []}), "no chat completion"),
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


def test_errors_about_one_prompt_end_that_reply_alone(chat_server):
    chat_server.answer = lambda r: {
        "a": error(400, "No", code="content_filter"),
        "b": error(400, "The maximum context length is 8"),
        "c": completion(None, refusal="I cannot."),
    }[r.prompt]
    expected = [Reply("", "refused"), Reply("", "too_long"), Reply("I cannot.", "refused")]
    assert ask(chat_server.url, "abc") == expected


def test_settings_that_a_reasoning_model_rejects_are_dropped(chat_server, capsys):
    def answer(request):
        rejected = [name for name in ("max_tokens", "temperature") if name in request.body]
        return error(400, f"Unsupported parameter: {rejected[0]}") if rejected else echo(request)

    chat_server.answer = answer
    assert ask(chat_server.url, "abc") == echoes("abc") and len(chat_server.requests) == 2 + 3
    assert chat_server.requests[-1].body["max_completion_tokens"] == 8
    assert "takes no temperature" in capsys.readouterr().err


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
