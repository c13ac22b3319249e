"""A metric as a Space that needs no stylegauge: its script, with the files that it imports."""

from pathlib import Path
from typing import Any

from stylegauge import cards
from stylegauge.arguments import as_name
from stylegauge.errors import UserError, check_choice
from stylegauge.hub.standalone import standalone
from stylegauge.progress import activity
from stylegauge.version import VERSION

_JUDGING = ("babel", "numpy", "py3langid>=0.4", "safetensors", "scipy", "sacrebleu>=2.6")
# Each with what it needs beside evaluate.
METRICS = {
    "content_overlap": (),
    "hoa": ("numpy", "scipy"),
    "input_bleu": ("numpy", "sacrebleu>=2.6"),
    "joint": (*_JUDGING, "sentence-transformers>=6.3", "torch", "transformers"),
    "quality": (*_JUDGING, "torch", "transformers", "unicode-rbnf"),
    "reference_bleu": ("numpy", "sacrebleu>=2.6"),
    "style_accuracy": _JUDGING,
}
_PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><title>{name}</title>
<body style="font-family: sans-serif; max-width: 48rem; margin: 2rem auto; line-height: 1.5">
{body}</body></html>
"""


def metric_folder(name: str) -> Path:
    check_choice("metric", name, METRICS)
    # It has no __init__.py to import, but lies beside `cards` in a clone and in a wheel alike.
    return Path(cards.__file__).parent.parent / "evaluate_modules" / name


def load_metric(name: str, **options: Any) -> Any:
    """One of stylegauge's `evaluate` metrics, with no download. `options` are `evaluate.load`'s."""
    with activity("load metric"):
        import evaluate

        name = as_name("name", name)
        return evaluate.load(str(metric_folder(name) / f"{name}.py"), **options)


def metric_files(name: str, repo_id: str) -> dict[str, bytes]:
    from markdown_it import MarkdownIt

    folder, module = metric_folder(name), repo_id.rpartition("/")[2]
    script, helpers = standalone(folder / f"{name}.py")
    # evaluate imports the script under its repository's name, which no helper may share.
    if "." in module or f"{module}.py" in helpers:
        raise UserError(f"evaluate cannot load a metric named {module}. Name it {name}.")
    card = (folder / "README.md").read_text("utf-8").replace(f"evaluate_modules/{name}", repo_id)
    card += f"\nPublished from stylegauge {VERSION}, which it does not need. MIT licence.\n"
    body = MarkdownIt("commonmark").enable("table").render(card.split("---\n", 2)[2])
    files = {
        f"{module}.py": script,
        **helpers,
        "README.md": card,
        "index.html": _PAGE.format(name=name, body=body),
        "requirements.txt": "".join(f"{need}\n" for need in ("evaluate>=0.4.6", *METRICS[name])),
    }
    return {file: text.encode() for file, text in files.items()}
