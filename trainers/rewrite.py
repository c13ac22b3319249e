"""`stylegauge.transfer`."""

import os
from collections import Counter
from dataclasses import KW_ONLY, dataclass

from stylegauge.arguments import Lines, PathLike
from stylegauge.errors import UserError, check_choice
from stylegauge.options import ServerOptions, TrustOption, option, takes
from stylegauge.progress import log


@dataclass
class TransferOptions(ServerOptions, TrustOption):
    model: PathLike = option("MODEL", "A transfer model's folder or Hub id.", ..., is_argument=True)
    texts: Lines = option(
        "[FILE]",
        "A text per line, or a table. [default: standard input]",
        ...,
        is_argument=True,
        reads_stdin=True,
    )
    _: KW_ONLY
    to: str = option("STYLE", "The style to rewrite into.", ...)
    text: str | None = option("COLUMN", "A table's text. [default: source]")
    prompted_model: PathLike | None = option("MODEL", "Replaces the model of a saved prompt.")


@takes(TransferOptions)
def transfer(options: TransferOptions) -> list[str]:
    """Each text, or each line or row of a file, rewritten in the style `to`.

    `prompted_model` replaces the model that a saved prompt names. `base_url` and the other
    options of a server are as in `audit`, and concern only a prompted model.
    """
    from stylegauge.files.values import read_values
    from stylegauge.trainers.systems.loading import load_system
    from stylegauge.trainers.systems.prompted import Prompted

    model, to, prompting = options.model, options.to, options.prompting
    prompting.check_all_is_used()
    columns = {} if options.text is None else {"source": options.text}
    lines = read_values(options.texts, "the list of texts", "source", columns).texts()
    if not lines:
        raise UserError("The input is empty. Give a text per line.")
    system = load_system(model)
    if options.base_url is not None and not system.is_prompted:
        raise UserError(f"{model} is not a prompted model, so it asks no server. Omit --base-url.")
    if options.prompted_model is not None:
        if not isinstance(system, Prompted):
            raise UserError(f"{model} is not a prompted model. Omit --prompted-model.")
        system.use_model(os.fspath(options.prompted_model))
    system.use_prompting(prompting, options.trust_remote_code)
    check_choice("--to", to, system.styles)
    rewrites = system.rewrite(lines, [to] * len(lines))
    if isinstance(system, Prompted) and (not_sent := system.provenance.get("not_sent")):
        log.warning(f"The server refused the {' and '.join(not_sent)}, and used its own.")
    replies = [
        reply for reply, line in zip(system.raw_replies, lines, strict=False) if line.strip()
    ]
    counts = Counter(reply["ending"] for reply in replies if reply["ending"] != "complete")
    counts["preamble removed"] = sum(reply["preamble_removed"] for reply in replies)
    counts["quotes removed"] = sum(reply["quotes_removed"] for reply in replies)
    if notes := [f"{what.replace('_', ' ')}: {count:,}" for what, count in counts.items() if count]:
        log.warning(f"Each of the {len(replies):,} replies keeps its line ({', '.join(notes)}).")
    return rewrites
