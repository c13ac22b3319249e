"""`stylegauge.transfer`."""

import os
from collections import Counter

from stylegauge.arguments import Lines, PathLike, checked
from stylegauge.errors import UserError, check_choice, whole_number
from stylegauge.inference.prompting import Prompting
from stylegauge.progress import log


@checked
def transfer(
    model: PathLike,
    texts: Lines,
    *,
    to: str,
    text: str | None = None,
    prompted_model: PathLike | None = None,
    base_url: str | None = None,
    api_key_env: str | None = None,
    concurrency: int = Prompting.concurrency,
    timeout: int = Prompting.timeout,
    trust_remote_code: bool = False,
) -> list[str]:
    """Each text, or each line or row of a file, rewritten in the style `to`.

    `prompted_model` replaces the model that a saved prompt names. The arguments after it are as
    in `audit`, and concern only a prompted model.
    """
    from stylegauge.files.values import read_values
    from stylegauge.trainers.systems.loading import load_system
    from stylegauge.trainers.systems.prompted import Prompted

    prompting = Prompting(
        base_url,
        whole_number("--concurrency", concurrency, least=1),
        whole_number("--timeout", timeout, least=1),
        api_key_env=api_key_env,
    )
    prompting.check_all_is_used()
    columns = {} if text is None else {"source": text}
    lines = read_values(texts, "the list of texts", "source", columns).texts()
    if not lines:
        raise UserError("The input is empty. Give a text per line.")
    system = load_system(model)
    if base_url is not None and not system.is_prompted:
        raise UserError(f"{model} is not a prompted model, so it asks no server. Omit --base-url.")
    if prompted_model is not None:
        if not isinstance(system, Prompted):
            raise UserError(f"{model} is not a prompted model. Omit --prompted-model.")
        system.use_model(os.fspath(prompted_model))
    system.use_prompting(prompting, trust_remote_code)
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
