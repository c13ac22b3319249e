"""The public functions, one per command. Each loads its heavy libraries only when called."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from stylegauge.arguments import (
    Alphas,
    Classify,
    Lines,
    Names,
    Pairs,
    PathLike,
    PathOrRows,
    Systems,
    checked,
    listed,
    pairs,
)
from stylegauge.core.errors import UserError, check_choice, whole_number


def _folder(path: PathLike) -> Path:
    return Path(path).expanduser()


@contextmanager
def _writer(out: PathLike | None, kind: str) -> Iterator[Callable[[Any, Callable[[], Any]], Any]]:
    """Claims `out`, if there is one, and gives the function that writes results and rows there."""
    if out is None:
        yield lambda results, rows: None
        return
    from stylegauge.reports.folder import results_folder, write_results

    with results_folder(_folder(out), kind) as folder:
        yield lambda results, rows: write_results(folder, results, rows())


def _options(
    grid: tuple[Any, Any, str, int], language: Any, licence: str | None, model: PathLike | None
) -> Any:
    from stylegauge.builders.options import Options
    from stylegauge.builders.sampler import Grid

    chosen = Grid.of(listed(grid[0]), listed(grid[1]), *grid[2:])
    if model is None:
        return Options(chosen, listed(language), licence)
    from stylegauge.studies.audit.model_metrics import Similarity

    encoder = Similarity(model, trust_remote_code=False)
    return Options(chosen, listed(language), licence, encoder.embed, encoder.name)


@checked
def build_bible(
    out: PathLike,
    *,
    source: PathLike = "builtin",
    style: Names = None,
    alpha: Alphas = None,
    k: int | Iterable[int] | None = None,
    order: str = "given",
    seed: int = 0,
    normalise: bool = True,
    embedding_model: PathLike | None = None,
    language: Names = None,
    license: str | None = None,
) -> dict[str, Any]:
    """Build the parallel Bible datasets into `out`, and return the folder's manifest.

    `source` is "builtin", "ebible" or a folder. `alpha` and `k` default to the paper's grid.
    """
    from stylegauge.builders.bible import builder

    options = _options((alpha, k, order, seed), language, license, embedding_model)
    return builder.build_bible(source, listed(style), options, normalise, _folder(out))


@checked
def build_parallel(
    path: PathOrRows,
    out: PathLike,
    *,
    config: str | None = None,
    style: Names = None,
    id: str | None = None,
    text: str | None = None,
    label: str | None = None,
    topic: str | None = None,
    keep: Names = None,
    to: str | None = None,
    alpha: Alphas = None,
    k: int | Iterable[int] | None = None,
    order: str = "subject",
    seed: int = 0,
    embedding_model: PathLike | None = None,
    language: Names = None,
    license: str | None = None,
) -> dict[str, Any]:
    """Build the overlap and transfer datasets of your own parallel text. Returns the manifest.

    `path` is a table, a folder, a Hub id, or the rows themselves: a list of dicts, a dict of
    lists, a DataFrame, a Dataset or a DatasetDict.
    """
    from stylegauge.builders.bible import builder
    from stylegauge.builders.bible.sources import holds_bibles
    from stylegauge.builders.own import corpus, parallel

    options = _options((alpha, k, order, seed), language, license, embedding_model)
    is_plain = not any((config, id, text, label, topic, keep, to))
    if (
        is_plain
        and isinstance(path, str | os.PathLike)
        and _folder(path).is_dir()
        and holds_bibles(_folder(path))
    ):
        return builder.build_bible(_folder(path), listed(style), options, True, _folder(out), False)
    columns = corpus.Columns(listed(style), id, text, label, topic, listed(keep))
    return parallel.build_parallel(path, config, columns, to, options, _folder(out))


@checked
def build_labelled(
    path: PathOrRows,
    out: PathLike,
    *,
    config: str | None = None,
    text: str | None = None,
    label: str | None = None,
    style: Names = None,
    id: str | None = None,
    keep: Names = None,
    seed: int = 0,
    language: Names = None,
    license: str | None = None,
) -> dict[str, Any]:
    """Build a dataset of text and label, from what `build_parallel` reads. Returns the manifest."""
    from stylegauge.builders.own import corpus, labelled

    options = _options((None, None, "given", seed), language, license, None)
    columns = corpus.Columns(listed(style), id, text, label, None, listed(keep))
    return labelled.build_labelled(path, config, columns, options, _folder(out))


@checked
def build_yelp(out: PathLike, *, source: PathLike | None = None) -> dict[str, Any]:
    """Build the Yelp dataset into `out`, from a download or a folder. Returns the manifest."""
    from stylegauge.builders import yelp

    return yelp.build_yelp(None if source is None else _folder(source), _folder(out))


@checked
def overlap(
    dataset: PathLike,
    out: PathLike,
    *,
    model: Any = "ngram",
    k: int | Iterable[int] | None = None,
    seeds: int = 3,
    preset: str = "cpu",
    probe: bool = False,
    probe_every: int | None = None,
    shard: str | None = None,
    keep_models: bool = False,
    dry_run: bool = False,
    overwrite: bool = False,
    trust_remote_code: bool = False,
    **settings: Any,
) -> dict[str, Any]:
    """Run the content overlap study into `out`, and return what `results.json` holds.

    `model` is "ngram", "robust", a pretrained model, or a scikit-learn style estimator of texts.
    `settings` override the preset's. Finished runs in `out` are reused. A shard or a dry run writes
    no results, and returns {"kind": "progress", "runs": how many, "to_do": the names left}.
    """
    from stylegauge.builders.loading import Dataset
    from stylegauge.reports.folder import results_folder, write_results
    from stylegauge.studies.overlap import OverlapStudy
    from stylegauge.studies.overlap_data import OverlapData
    from stylegauge.studies.overlap_results import overlap_results
    from stylegauge.studies.study import Plan
    from stylegauge.trainers.choice import choose_learner
    from stylegauge.trainers.settings import PROBE_EVERY

    data = OverlapData(Dataset(dataset), listed(k))
    learner = choose_learner(model, preset, settings, trust_remote_code)
    if probe_every is not None:
        probe_every = whole_number("--probe-every", probe_every, least=0)
    elif probe:
        probe_every = PROBE_EVERY.get(preset, 0)
    plan = Plan(seeds, keep_models, shard, dry_run, overwrite)
    study = OverlapStudy(data, learner, probe_every, plan, _folder(out))
    return study.carry_out(
        results_folder,
        lambda folder: write_results(folder, *overlap_results(study), study.record()),
    )


@checked
def shortcut(
    table: Any,
    *,
    text: str | None = None,
    label: str | None = None,
    prediction: str | None = None,
    topic: str | None = None,
    topics: int | None = None,
    id: str | None = None,
    label_map: Pairs = None,
    seed: int = 0,
    out: PathLike | None = None,
) -> dict[str, Any]:
    """Test whether held-out predictions follow the topic, and return what `results.json` holds.

    `table` is a file, a list of dicts, a dict of lists, a DataFrame or a Dataset.
    """
    from stylegauge.studies.shortcut import Columns, run_shortcut

    columns = Columns(text, label, prediction, topic, id)
    renamed = pairs("--label-map", "OLD=LABEL", label_map)
    with _writer(out, "shortcut") as write:
        results, rows = run_shortcut(table, columns, renamed, topics, seed)
        write(results, lambda: rows)
    return results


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
    from stylegauge.studies.audit import inputs
    from stylegauge.studies.audit.judges import load_judge
    from stylegauge.studies.audit.study import Audit, AuditSettings

    settings = AuditSettings(baseline, tokenize, lowercase, sentence_bleu, attack_batch, seed)
    columns = inputs.checked_columns(pairs("--column", "ROLE=NAME", column))
    streams = [reference] if is_python_table(reference) else listed(reference)
    task = inputs.read_task(dataset, split, sources, streams, to, to_file, columns, by)
    outputs = inputs.read_outputs(systems, task, columns)
    own_scores = inputs.read_scores(score, outputs, task, columns)
    labels = pairs("--label-map", "LABEL=STYLE", label_map) or None
    with _writer(out, "audit") as write:
        chosen, attacker = load_judge(judge, task, labels, trust_remote_code), None
        if attack or attack_model or attack_batch:
            attacker = inputs.load_attacker(attack_model, task, chosen, labels, trust_remote_code)
        extras = inputs.load_extras(
            fluency_model or fluency, similarity_model or similarity, trust_remote_code
        )
        results, rows = Audit(task, chosen, settings, extras).run(outputs, own_scores, attacker)
        write(results, rows)
    return results


@checked
def retrain(
    dataset: PathLike,
    out: PathLike,
    *,
    config: str | None = None,
    architecture: str | Iterable[str] | None = None,
    seeds: int = 5,
    preset: str = "cpu",
    split: str = "test",
    compare: Systems | None = None,
    judge: PathLike | Classify | None = None,
    label_map: Pairs = None,
    baseline: str | None = None,
    tokenize: str = "auto",
    lowercase: bool = False,
    fluency: bool = False,
    fluency_model: PathLike | None = None,
    shard: str | None = None,
    keep_models: bool = False,
    dry_run: bool = False,
    overwrite: bool = False,
    trust_remote_code: bool = False,
    **settings: Any,
) -> dict[str, Any]:
    """Train each architecture `seeds` times, audit all runs, and return the audit's results.

    `compare` adds other systems' outputs, as `audit` takes them. `settings` override the preset's.
    A shard or a dry run returns its progress, as in `overlap`.
    """
    from stylegauge.reports.folder import results_folder, write_results
    from stylegauge.studies.audit import inputs
    from stylegauge.studies.audit.judges import load_judge
    from stylegauge.studies.audit.study import AuditSettings
    from stylegauge.studies.audit.task import from_dataset
    from stylegauge.studies.retrain import RetrainStudy
    from stylegauge.studies.study import Plan
    from stylegauge.trainers import processes
    from stylegauge.trainers.settings import TransferSettings, launcher_settings, resolve

    chosen = resolve(TransferSettings, preset, settings, launcher_settings())
    task = from_dataset(dataset, split, config)
    plan = Plan(seeds, keep_models, shard, dry_run, overwrite)
    study = RetrainStudy(task, listed(architecture), chosen, plan, _folder(out))
    others = inputs.read_outputs(compare, task, {}) if compare else {}
    labels = pairs("--label-map", "LABEL=STYLE", label_map) or None
    # Loaded now, so that a mistake in the audit's options shows before the hours of training.
    loaded, extras = None, {}
    if not (dry_run or shard) and processes.is_main():
        loaded = load_judge(judge, task, labels, trust_remote_code)
        extras = inputs.load_extras(fluency_model or fluency, False, trust_remote_code)
    of_audit = AuditSettings(baseline, tokenize, lowercase)
    conclude = study.prepare_audit(others, loaded, of_audit, extras)
    return study.carry_out(
        results_folder, lambda folder: write_results(folder, *conclude(), study.record())
    )


@checked
def transfer(model: PathLike, texts: Lines, *, to: str, text: str | None = None) -> list[str]:
    """Each text, or each line or row of a file, rewritten in the style `to`."""
    from stylegauge.files.values import read_values
    from stylegauge.trainers.rewriting.loading import load_rewriter

    columns = {} if text is None else {"source": text}
    lines = read_values(texts, "the list of texts", "source", columns).texts()
    if not lines:
        raise UserError("The input is empty. Give a text per line.")
    rewriter = load_rewriter(model)
    check_choice("--to", to, rewriter.model.config.label2id)
    return rewriter.rewrite(lines, [to] * len(lines))


@checked
def report(folder: PathLike) -> dict[str, Any]:
    """Redraw the report, figures and tables of a study's folder, and return its results."""
    from stylegauge.reports.folder import redraw

    return redraw(_folder(folder))


@checked
def publish(
    what: PathLike,
    repo_id: str,
    *,
    private: bool | None = None,
    stage: PathLike | None = None,
    overwrite: bool = False,
) -> list[dict[str, Any]]:
    """Publish a dataset, model or study folder, or a metric by name. Returns a dict per repository.

    With `private=None`, text that may not be shared is private, and the rest public. `stage` is
    a folder to write to in place of the Hub.
    """
    from stylegauge.hub import bundle, metrics, staging
    from stylegauge.hub.upload import upload
    from stylegauge.reports.publishing import study_bundles

    bundle.check_repo_id(repo_id)
    if isinstance(what, str) and what in metrics.METRICS:
        files = metrics.metric_files(what, repo_id)
        bundles = [bundle.Bundle(repo_id, "metric", {"metric": what}, dict(files))]
    elif not _folder(what).is_dir():
        raise UserError(
            f"{what} is no folder, and none of the metrics: {', '.join(metrics.METRICS)}."
        )
    elif bundle.publishable_manifest(_folder(what))["kind"] in ("dataset", "model"):
        bundles = [bundle.folder_bundle(_folder(what), repo_id)]
    else:
        bundles = study_bundles(_folder(what), repo_id)
    if stage is not None:
        return staging.stage(bundles, _folder(stage))
    return [upload(each, private, overwrite) for each in bundles]


@checked
def load_metric(name: str, **options: Any) -> Any:
    """One of stylegauge's `evaluate` metrics, with no download. `options` are `evaluate.load`'s."""
    import evaluate

    from stylegauge.hub.metrics import metric_folder

    return evaluate.load(str(metric_folder(name) / f"{name}.py"), **options)
