"""The report of an overlap study."""

from typing import Literal, cast

import numpy as np

from stylegauge.render.document import Block, Document, Paragraph, ReportTable, Section
from stylegauge.render.numbers import counted, number, p_value, spread, with_interval, with_margin
from stylegauge.render.provenance import provenance_table
from stylegauge.render.remedies import remedies_table
from stylegauge.studies.overlap.report.figures import curve_figure, hoa_figure, matrix_figure
from stylegauge.studies.overlap.report.probe import probe_section
from stylegauge.studies.overlap.report.verdict import verdict, verdicts
from stylegauge.studies.overlap.results import OverlapResults, ResultsForK

_INTRODUCTION = (
    "α says how much content the styles share. At α = 0 each style has passages of its own, so "
    "recognising the subject is enough to name the style. At α = 1 every style has the same "
    "passages, and only style can help. A model is trained at each α and tested at every α, on "
    "passages that no model was trained on. k is the number of styles."
)
_LIMITS = (
    "The study shows what this kind of model can learn from confounded data, not what an existing "
    "model did learn. It can only find a shortcut that the data holds: neighbouring chunks must "
    "share subjects. Method: Liu, Du, Xu and He, “Style or Content? Evaluating Style Classifiers "
    "with Controlled Content Overlap”. The intervals, the drop and the verdict are stylegauge's."
)
_TOPIC_INTRODUCTION = (
    "α says how far the labels share their topics. At α = 0 each label has topics of its own, so "
    "recognising the topic is enough to name the label. At α = 1 every label has the same mixture "
    "of topics. A model is trained at each α and tested at every α, on texts that it was not "
    "trained on. k is the number of labels."
)
_TOPIC_LIMITS = (
    "The study shows what this kind of model can learn from confounded data, not what an existing "
    "model did learn: `stylegauge shortcut` tests that. It sees only the topics that the dataset "
    "names. The method is that of Liu, Du, Xu and He, “Style or Content? Evaluating Style "
    "Classifiers with Controlled Content Overlap”, for parallel text. Its use with topics, the "
    "intervals, the drop and the verdict are stylegauge's."
)
_MOST_STYLES_NAMED = 10
_Corner = Literal["own_accuracy", "shifted_accuracy", "overlap_trained_accuracy", "drop", "hoa"]


def overlap_document(results: OverlapResults, rows: object) -> Document:
    """The report quotes no text, so it has no use for `rows`."""
    per_k, model = results["k"], results["model"]
    has_topics = any(result["topics"] for result in per_k.values())
    matrices: list[Block] = [Paragraph(_TOPIC_INTRODUCTION if has_topics else _INTRODUCTION)]
    tried: list[Block] = []
    for k, result in per_k.items():
        if topics := result["topics"]:
            matrices.append(curve_figure(k, result, topics["training_alpha"]))
        if (remedies := result["remedies"]) and (trials := remedies["trials"]):
            caption = (
                f"Other classifiers for {k} labels, trained at α = {remedies['train_alpha']} and "
                f"tested at α = {result['alphas'][-1]}."
            )
            tried.append(
                remedies_table(f"remedies_k{k}", caption, "model", trials, trials, places=1)
            )
        matrices += [matrix_figure(k, result, model), _matrix_table(k, result)]
    settings = provenance_table(results, ["model", "settings", "seeds", "dataset", "versions"])
    sections = [
        Section("Findings", [verdict(k, result) for k, result in per_k.items() if len(per_k) > 1]),
        Section("Accuracy across overlaps", matrices),
        Section(
            "Higher-overlap advantage",
            [_hoa_table(results), _tests_table(per_k), *_notes(results), hoa_figure(per_k)],
        ),
        Section("Remedies", tried),
        *([probe_section(per_k)] if "probe_every" in results["settings"] else []),
        Section("Limits", [Paragraph(_TOPIC_LIMITS if has_topics else _LIMITS), settings]),
    ]
    one_seed = Paragraph(
        "Give --seeds 3.", "With one seed, training again may give another result."
    )
    return Document(
        "Style or topic?" if has_topics else "Style or content?",
        f"{model} on {results['dataset']['name']}, {counted(len(results['seeds']), 'seed')}",
        verdicts(per_k),
        sections,
        _main_table(per_k, "labels" if has_topics else "styles"),
        caveats=[one_seed] * (len(results["seeds"]) == 1),
        method=_method(results, "topic" if has_topics else "passage"),
    )


def _main_table(per_k: dict[str, ResultsForK], counted_thing: str) -> ReportTable:
    columns: dict[_Corner, str] = {
        "own_accuracy": "trained low, tested low",
        "shifted_accuracy": "trained low, tested high",
        "overlap_trained_accuracy": "trained high, tested high",
        "drop": "drop (points)",
    }
    records: list[dict[str, object]] = [{"k": int(k)} for k in per_k]
    for record, result in zip(records, per_k.values(), strict=True):
        for key in (*columns, "hoa"):
            record |= spread(key, result[cast(_Corner, key)])
        record["verdict"] = result["verdict"]
    return ReportTable(
        "results",
        f"Accuracy (%) at the lowest and the highest overlap α, which says how much subject matter "
        f"the {counted_thing} share: none at 0, and all at 1. The drop is the first column less "
        "the second. ± is the margin of a 95% interval.",
        [counted_thing, *columns.values()],
        [[k, *(with_margin(result[key], 100) for key in columns)] for k, result in per_k.items()],
        records,
    )


def _method(results: OverlapResults, content: str) -> str:
    grids = dict.fromkeys(", ".join(f"{a:g}" for a in r["alphas"]) for r in results["k"].values())
    folded = " Small test sets were cross-validated." * any(
        r["folds"] for r in results["k"].values()
    )
    return (
        f"We measured how far {results['model']} relies on content with controlled overlap "
        f"[@style_or_content], using stylegauge {results['versions']['stylegauge']} [@stylegauge]. "
        f"With α = 1 − I({content}; label) / H(label), we trained a model at each α of "
        f"{' or '.join(grids)} on {results['dataset']['name']}, with "
        f"{counted(len(results['seeds']), 'seed')}, and tested each at every α.{folded} The 95% "
        f"intervals cover the choice of test texts ({results['resamples']:,} bootstrap resamples) "
        "and any variance between the seeds."
    )


def _matrix_table(k: str, result: ResultsForK) -> ReportTable:
    accuracy, alphas = np.array(result["accuracy"]), result["alphas"]
    varies = len(accuracy) > 1 and not result["runs_coincide"]
    records, cells = [], []
    for (row, column), mean in np.ndenumerate(accuracy.mean(axis=0)):
        std = float(accuracy[:, row, column].std(ddof=1)) if varies else None
        cell = {"train_alpha": alphas[row], "eval_alpha": alphas[column]}
        records.append(cell | {"accuracy": float(mean), "std": std})
        cells.append(number(float(mean), 100) + (f" ± {number(std, 100)}" if varies else ""))
    size, styles = len(alphas), result["styles"]
    named = styles if len(styles) <= _MOST_STYLES_NAMED else [*styles[:_MOST_STYLES_NAMED], "…"]
    return ReportTable(
        f"accuracy_k{k}",
        f"Accuracy (%) for {k} styles ({', '.join(named)})"
        + (": mean ± standard deviation over seeds." if varies else "."),
        ["train α", *(f"test {alpha}" for alpha in alphas)],
        [[str(alpha), *cells[row * size : (row + 1) * size]] for row, alpha in enumerate(alphas)],
        records,
        in_terminal=True,
    )


def _hoa_table(results: OverlapResults) -> ReportTable:
    with_paper = any(result["published"] for result in results["k"].values())
    rows, records = [], []
    for k, result in results["k"].items():
        published = result["published"]
        rows.append([k, with_interval(result["hoa"], 100), with_interval(result["drop"], 100)])
        records.append({"k": k} | spread("hoa", result["hoa"]) | spread("drop", result["drop"]))
        if with_paper:
            hoa, correlation = (
                (published["hoa"], published["correlation"]) if published else (None, None)
            )
            rows[-1] += [number(hoa, 100), number(correlation, places=3)]
            records[-1] |= {"published_hoa": hoa, "correlation": correlation}
    one_run = len(results["seeds"]) == 1 or all(r["runs_coincide"] for r in results["k"].values())
    covered = "" if one_run else "the seeds (Student's t) and "
    return ReportTable(
        "hoa",
        "Mean higher-overlap advantage (HOA), and the accuracy that the lowest α's model loses "
        f"at the highest (drop), in points. The 95% intervals cover {covered}the test chunks "
        f"({results['resamples']:,} resamples, drawn jointly for all cells).",
        ["k", "HOA", "Drop", *(["Published HOA", "r with published"] if with_paper else [])],
        rows,
        records,
        in_terminal=True,
    )


def _tests_table(per_k: dict[str, ResultsForK]) -> ReportTable:
    rows, records = [], []
    for k, result in per_k.items():
        tests = result["pooled"]
        sizes = number(tests["cohens_d"], places=2), number(tests["share_positive"], 100)
        p_values = p_value(tests["t_p"]), p_value(tests["wilcoxon_p"])
        rows.append([k, str(tests["differences"]), *sizes, *p_values])
        records.append({"k": k, **tests})
    return ReportTable(
        "hoa_tests",
        "The paper's one-sided tests of HOA > 0, pooled over pairs of α and seeds. The differences "
        "share models and test rows, so these p are too small: rely on the intervals.",
        ["k", "Differences", "Cohen's d", "Above zero (%)", "t-test p", "Wilcoxon p"],
        rows,
        records,
        in_terminal=True,
    )


def _notes(results: OverlapResults) -> list[Paragraph]:
    notes = []
    if same := [k for k, result in results["k"].items() if result["runs_coincide"]]:
        notes.append(
            f"The runs of all seeds coincide with {', '.join(same)} styles, as those of a convex "
            "model do. The intervals come from the test chunks alone, and the tests count each "
            "pair once."
        )
    if folded := [k for k, result in results["k"].items() if result["folds"]]:
        notes.append(
            f"With {', '.join(folded)} styles the test split was too small, so all splits were "
            "pooled and cross-validated. The intervals are widened because the folds share "
            "training rows (Nadeau and Bengio's correction)."
        )
    if len(results["seeds"]) == 1:
        notes.append("With one seed, the intervals leave out any variance between trainings.")
    if (results["dataset"]["settings"] or {}).get("order") == "shuffled":
        mixed = "topics" if results["dataset"]["corpus"] == "labelled" else "chunks"
        notes.append(
            f"The {mixed} were shuffled: this is a negative control, with no shortcut to find."
        )
    return [Paragraph(note, in_terminal=True) for note in notes]
