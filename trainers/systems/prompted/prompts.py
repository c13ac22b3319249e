"""What a language model is asked: the prompt files, and the examples before a prompt."""

import random
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from stylegauge.errors import UserError
from stylegauge.files.text import decode, read_bytes, split_lines

if TYPE_CHECKING:
    from stylegauge.builders.loading import Pair, Split

DEFAULT_PROMPT = (
    "Rewrite the text below so that its style is {style}. Change as little as you can, and keep "
    "all of its content that is not style. Reply with the rewrite alone.\n\nText: {text}"
)
_PLACES = re.compile(r"\{(text|style)\}")
_NAME_LETTERS = 40


def filled(prompt: str, text: str, style: str) -> str:
    """In one pass, so that a text which holds {style} keeps it."""
    return _PLACES.sub(lambda place: text if place[1] == "text" else style, prompt)


def read_prompts(files: Sequence[str]) -> dict[str, str]:
    """Each prompt under its file's name, or the default prompt where there is no file."""
    prompts: dict[str, str] = {}
    for path in (Path(file).expanduser() for file in files):
        prompt = "\n".join(split_lines(decode(read_bytes(path), str(path)))).strip()
        name = re.sub(r"[^\w-]+", "-", path.stem)[:_NAME_LETTERS]
        if "{text}" not in prompt:
            raise UserError(f"The prompt {path} has no {{text}}. Write it where the text belongs.")
        if twins := [other for other in prompts if prompts[other] == prompt]:
            raise UserError(
                f"{path} has the same words as the prompt {twins[0]}, which would make the "
                "intervals too narrow. Give each wording once."
            )
        if name.casefold() in map(str.casefold, prompts):
            raise UserError(f"Two prompts would be named {name}. Rename {path}.")
        prompts[name] = prompt
    return prompts or {"default": DEFAULT_PROMPT}


def draw_examples(train: "Split", count: int, seed: str) -> dict[str, str]:
    """Per target style, the words that open its requests: rewrites where the split has enough
    of them, and else texts in that style. They come from the train split alone."""
    openings, pairs = {}, train.pairs()
    for label, style in enumerate(train.styles):
        kind, pool = "rewrites into", _rewrites(pairs, style)
        if len(pool) < count:
            rows = zip(train.texts, train.labels, strict=True)
            texts = dict.fromkeys(text for text, its_label in rows if its_label == label)
            kind, pool = "texts in", [f"Example: {text}" for text in texts]
        if len(pool) < count:
            raise UserError(
                f"The train split has too few texts in the style {style} for --examples {count}. "
                f"Give at most {len(pool):,}."
            )
        drawn = random.Random(f"{seed} {style}").sample(pool, count)
        openings[style] = "\n\n".join([f"Examples of {kind} the style {style}:", *drawn, ""])
    return openings


def _rewrites(pairs: list["Pair"], style: str) -> list[str]:
    """One for each text: its first."""
    firsts = {pair.text: pair.rewrite for pair in pairs[::-1] if pair.target_style == style}
    return [f"Text: {text}\nRewrite: {rewrite}" for text, rewrite in firsts.items()]
