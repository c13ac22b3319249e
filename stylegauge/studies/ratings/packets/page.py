"""A packet as one web page, which needs no server or network."""

import base64
import hashlib
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

import jinja2

from stylegauge.studies.ratings.packets.instructions import QUESTIONS, TASK, TEXT_COLUMNS, Briefing
from stylegauge.studies.ratings.sample import Item
from stylegauge.text.tokens import direction


def write_page(path: Path, rater: str, items: Sequence[Item], briefing: Briefing) -> None:
    template, style, script = (
        (files(__package__) / f"page.{suffix}").read_text("utf-8")
        for suffix in ("html", "css", "js")
    )
    packet = {
        "study": briefing.study,
        "rater": rater,
        "columns": TEXT_COLUMNS,
        "aspects": [question.aspect for question in QUESTIONS],
        "items": [
            {"item": i.id, "target_style": i.target_style, "source": i.source, "output": i.output}
            | {"directions": {"source": direction(i.source), "output": direction(i.output)}}
            for i in items
        ],
    }
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    page = environment.from_string(template).render(
        packet=packet,
        direction=direction,
        task=TASK,
        questions=QUESTIONS,
        briefing=briefing,
        style=style,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    path.write_bytes(page.encode())
