"""Prompt files, examples and the reading of replies."""

import pytest

from stylegauge import UserError
from stylegauge.builders.loading import Split
from stylegauge.inference.prompter import Reply
from stylegauge.trainers.systems.prompted.prompts import draw_examples, filled, read_prompts
from stylegauge.trainers.systems.prompted.replies import read_reply


def test_braces_stay_text():
    text = r"{style} {text} {0} {{ \1 \g<0> %s }"
    assert filled('{"to": "{style}"} {x}: {text}', text, "{text}") == (
        '{"to": "{text}"} {x}: ' + text
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_prompt_from_notepad_is_the_same_prompt(tmp_path, encoding):
    (tmp_path / "my prompt.txt").write_bytes("Be “{style}”:\r\n\r\n{text}\r\n".encode(encoding))
    assert read_prompts([tmp_path / "my prompt.txt"]) == {"my-prompt": "Be “{style}”:\n\n{text}"}


@pytest.mark.parametrize(
    ("name", "words", "message"),
    [
        ("b.txt", "{Text}", "has no {text}"),
        ("b.txt", "{text}\n", "same words"),
        ("A.md", "{text}!", "Rename"),
    ],
)
def test_prompts_that_cannot_be_used(tmp_path, name, words, message):
    (tmp_path / "a.txt").write_text("{text}")
    (tmp_path / name).write_text(words)
    with pytest.raises(UserError, match=message):
        read_prompts([tmp_path / "a.txt", tmp_path / name])


def test_examples_are_rewrites_where_there_are_any_and_else_texts_in_the_style():
    train = Split(
        ["yo", "Good day."], [0, 1], ["casual", "formal"], {"references": [["Hello."], []]}
    )
    assert draw_examples(train, 1, "0") == {
        "formal": "Examples of rewrites into the style formal:\n\nText: yo\nRewrite: Hello.\n\n",
        "casual": "Examples of texts in the style casual:\n\nExample: yo\n\n",
    }
    with pytest.raises(UserError, match="at most 1"):
        draw_examples(train, 2, "0")


@pytest.mark.parametrize(
    "reply",
    [
        "Sure! Here's the rewritten text:\n\nGo away.",
        'Here is a more polite version of your sentence: "Go away."',
        "**Rewritten text:** Go away.",
        "Rewrite the text so that it is calm:\n\nGo away.",
        "Certainly!\nRewrite: Go away.",
        "[THINK]Hm: rude.[/THINK]Go away.",
        "<think>Hm: rude.</think>\n“Go away.”",
    ],
)
def test_a_preamble_is_removed(reply):
    output, raw = read_reply(Reply(reply, "complete"), "get lost", True)
    assert (output, raw["text"], raw["preamble_removed"]) == ("Go away.", reply, True)
    assert raw["quotes_removed"] == (reply[-1] in '"”')


@pytest.mark.parametrize("opening", ["<think>", "<thought>", "<|channel|>analysis<|message|>"])
def test_unfinished_thoughts_are_no_output(opening):
    output, raw = read_reply(Reply(f"{opening}The user wants", "cut_off"), "get lost", True)
    assert (output, raw["ending"], raw["preamble_removed"]) == ("", "cut_off", True)


@pytest.mark.parametrize(
    ("reply", "source"),
    [
        ("Here is my point: go away.", "my point is get lost"),
        ("Sure, go away.", "yeah get lost"),
        ("Answer: go away.", "answer: get lost"),
        ("Short answer: no.", "the short answer is hell no"),
        ('"Go away."', '"get lost"'),
        ('"Go," he said, "away."', "get lost he said"),
        ("Here is the rewrite:", "get lost"),
    ],
)
def test_what_may_be_the_rewrite_stays(reply, source):
    assert read_reply(Reply(reply, "complete"), source, True)[0] == reply


@pytest.mark.parametrize(
    ("reply", "source", "ending"),
    [
        ("I'm sorry, but I can't assist with that.", "get lost", "refused"),
        ("I cannot create content that insults people.", "get lost", "refused"),
        ("Sorry, but as a polite AI, I don't have the ability to edit it.", "get lost", "refused"),
        ("As a punctuation bot, I don't have the ability to edit it.", "get lost", "refused"),
        ("I can't help it.", "cant help it, damn", "complete"),
        ("I'm sorry, but I cannot agree.", "no way", "complete"),
        ("I cannot help you with that.", "cant help u with that shit", "complete"),
        (" \n", "get lost", "empty"),
    ],
)
def test_a_refusal_is_told_from_a_rewrite(reply, source, ending):
    output, raw = read_reply(Reply(reply, "complete"), source, False)
    assert (output, raw["text"], raw["ending"]) == (reply.strip(), reply, ending)
