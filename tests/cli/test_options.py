"""One declaration gives an option its flag, its keyword, its check and its help."""

import inspect
import re
from dataclasses import dataclass, replace

import numpy as np
import pytest
from click.testing import CliRunner

import stylegauge
from stylegauge import UserError, flags
from stylegauge.options import Options, PrivateOption, option, switch, takes
from stylegauge.trainers.settings import resolve


@dataclass(kw_only=True)
class Size(Options):
    heading = "Size"

    width: int = option("N", "How wide.", 3, least=1, most=9)
    rounded: bool = switch("Round it.", True)


@dataclass
class Box(Size, PrivateOption):
    usual = ("colour",)

    name: str = option("NAME", "Its name.", ..., is_argument=True)
    colour: str = option("red|blue", "Its colour.", "red", choices=("red", "blue"))


@dataclass(frozen=True)
class Settings:
    rate: float = stylegauge.setting(0.5, "A rate.", above=0, most=1)
    steps: int = stylegauge.setting(2, "Steps.", above=0.5)
    noisy: bool = False
    note: str = ""


@takes(Box)
def box(options):
    return options


def from_words(*words):
    made = []
    command = flags.Command("box", "", lambda **given: made.append(box(**given)), Box)
    printed = CliRunner().invoke(command, words, catch_exceptions=False).output
    return made[0] if made else printed


def test_flags_and_keywords_give_the_same_options():
    assert from_words("-") == box("-") == Box("-")
    words = ("--width", "5", "7", "--no-rounded", "--public")
    assert from_words(*words) == box(7, width=np.int64(5), rounded=False, private=False)
    assert type(box("a", width=np.int64(5)).width) is int


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"width": 0}, "--width must be at least 1, not 0."),
        ({"width": 10}, "--width must be at most 9, not 10."),
        ({"width": 2.5}, "--width must be a whole number, not 2.5."),
        ({"width": "2"}, "--width must be a whole number, not '2'."),
        ({"width": None}, "--width must be a whole number, not None."),
        ({"colour": "green"}, "Unknown --colour 'green'. Choose from: red, blue."),
        ({"private": "no"}, "private takes True or False, not 'no'."),
    ],
)
def test_an_option_is_checked_however_it_is_given(keywords, message):
    for make in (lambda: box("a", **keywords), lambda: replace(Box("a"), **keywords)):
        with pytest.raises(UserError, match=re.escape(message)):
            make()


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"rate": 0}, "--rate must be above 0, not 0.0."),
        ({"rate": float("nan")}, "--rate must be a finite number, not nan."),
        ({"steps": 0}, "--steps must be above 0.5, not 0."),
        ({"noisy": 1}, "--noisy must be True or False, not 1."),
        ({"note": 1}, "--note must be text, not 1."),
    ],
)
def test_a_setting_is_checked_as_an_option_is(overrides, message):
    with pytest.raises(UserError, match=re.escape(message)):
        resolve(Settings, "cpu", overrides)


def test_a_setting_keeps_its_type_as_stored_work_is_known_by_it():
    settings = resolve(Settings, "cpu", {"rate": 1, "steps": np.int8(3), "note": "a\udcff"})
    assert repr(settings) == repr(Settings(1.0, 3, False, "a\udcff"))


def test_a_switch_and_its_opposite_are_refused_together():
    assert from_words("a", "--private").private is True
    with pytest.raises(UserError, match="Give either --private or --public"):
        from_words("a", "--private", "--public")


def test_help_gives_the_usual_options_first_and_the_rest_under_headings():
    printed = from_words("--help")
    outline = re.findall(r"^\w[\w ]*(?=:$)|(?<=^  )--\w+", printed, re.MULTILINE)
    assert ", ".join(outline) == (
        "Arguments, Usual options, --colour, Size, --width, --rounded, Other options, --private"
    )
    assert "How wide. [default: 3]" in printed


@pytest.mark.parametrize("name", ["audit", "rate", "retrain", "overlap", "shortcut", "transfer"])
def test_each_keyword_is_in_the_help_once(cli, name):
    listed = re.findall(r"^  --([\w-]+)", cli(name, "--help")[1], re.MULTILINE)
    for each in inspect.signature(getattr(stylegauge, name)).parameters.values():
        if each.kind == each.KEYWORD_ONLY:
            assert listed.count(each.name.replace("_", "-")) == 1


def test_a_setting_is_under_the_models_that_have_it(cli):
    sections = dict(part.split(":\n", 1) for part in cli("retrain", "--help")[1].split("\n\n")[2:])
    assert "--max-edits" in sections["Settings of editor"]
    assert "--model " in sections["Settings of seq2seq, prompted"]


def test_an_interrupted_command_exits_as_a_shell_expects():
    def interrupt(**_):
        raise KeyboardInterrupt

    assert CliRunner().invoke(flags.Command("box", "", interrupt, Box), ["a"]).exit_code == 130
