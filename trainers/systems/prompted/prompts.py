"""Prompt files, and how a text gets into one."""

import re
from collections.abc import Sequence
from pathlib import Path

from stylegauge.errors import UserError
from stylegauge.files.text import decode, read_bytes, split_lines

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
