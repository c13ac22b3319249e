"""`stylegauge.transfer`."""

from stylegauge.arguments import (
    Lines,
    PathLike,
    checked,
)
from stylegauge.core.errors import UserError, check_choice


@checked
def transfer(model: PathLike, texts: Lines, *, to: str, text: str | None = None) -> list[str]:
    """Each text, or each line or row of a file, rewritten in the style `to`."""
    from stylegauge.files.values import read_values
    from stylegauge.trainers.systems.loading import load_system

    columns = {} if text is None else {"source": text}
    lines = read_values(texts, "the list of texts", "source", columns).texts()
    if not lines:
        raise UserError("The input is empty. Give a text per line.")
    system = load_system(model)
    check_choice("--to", to, system.styles)
    return system.rewrite(lines, [to] * len(lines))
