"""`stylegauge.audit`."""

from collections.abc import Iterable, Mapping
from typing import Any

from stylegauge.api.output import results_writer
from stylegauge.arguments import (
    Classify,
    Lines,
    Pairs,
    PathLike,
    Systems,
    checked,
    listed,
    pairs,
)


@checked
def audit(
    systems: Systems,
    *,
    dataset: PathLike | None = None,
    split: str = "test",
    sources: Lines | None = None,
    reference: PathLike | Iterable[Lines] | None = None,
    to: str | None = None,
    to_file: Lines | None = None,
    column: Pairs = None,
    by: str | None = None,
    judge: PathLike | Classify | None = None,
    label_map: Pairs = None,
    baseline: str | None = None,
    tokenize: str = "auto",
    lowercase: bool = False,
    sentence_bleu: bool = False,
    attack: bool = False,
    attack_batch: int | None = None,
    attack_model: PathLike | Classify | None = None,
    fluency: bool = False,
    fluency_model: PathLike | None = None,
    similarity: bool = False,
    similarity_model: PathLike | None = None,
    score: Mapping[str, Any] | Iterable[str] | None = None,
    seed: int = 0,
    trust_remote_code: bool = False,
    out: PathLike | None = None,
) -> dict[str, Any]:
    """Audit style transfer systems, and return what `results.json` holds.

    `systems` maps a name to a path, a glob, a list of outputs, or a list of runs (each a `Path`
    or a list of outputs). `reference` is a list of streams, each with a line per source. `judge`
    may be a function from texts to styles. `score` maps a metric's name to numbers in the shape
    of `systems`.
    """
    from stylegauge.files.tables.reading import is_python_table
    from stylegauge.judges.choice import load_judge
    from stylegauge.studies.audit import inputs
    from stylegauge.studies.audit.study import Audit, AuditSettings

    settings = AuditSettings(baseline, tokenize, lowercase, sentence_bleu, attack_batch, seed)
    columns = inputs.checked_columns(pairs("--column", "ROLE=NAME", column))
    streams = [reference] if is_python_table(reference) else listed(reference)
    task = inputs.read_task(dataset, split, sources, streams, to, to_file, columns, by)
    outputs = inputs.read_outputs(systems, task, columns)
    own_scores = inputs.read_scores(score, outputs, task, columns)
    labels = pairs("--label-map", "LABEL=STYLE", label_map) or None
    with results_writer(out, "audit") as write:
        chosen, attacker = load_judge(judge, task, labels, trust_remote_code), None
        if attack or attack_model or attack_batch:
            attacker = inputs.load_attacker(attack_model, task, chosen, labels, trust_remote_code)
        extras = inputs.load_extras(
            fluency_model or fluency, similarity_model or similarity, trust_remote_code
        )
        results, rows = Audit(task, chosen, settings, extras).run(outputs, own_scores, attacker)
        write(results, rows)
    return results
