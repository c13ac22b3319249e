"""The paragraph of method that a paper can take from an audit."""

from stylegauge.render.numbers import counted, listed
from stylegauge.studies.audit.floors import FLOORS, is_yardstick
from stylegauge.studies.audit.report.tables import sampled
from stylegauge.studies.audit.report.wording import obstacle, shown
from stylegauge.studies.audit.results import AuditResults, real_systems


def method_paragraph(results: AuditResults, columns: list[str]) -> str:
    """It says only what this audit did. `columns` are the metrics of its main table."""
    systems, test, axes = results["systems"], results["test"], results["axes"]
    runs = sorted({len(systems[name]["runs"]) for name in real_systems(results)})
    of_data = f" of {test['dataset']['name']}" if test["dataset"] else ""
    sentences = [
        f"We evaluated {counted(len(real_systems(results)), 'system')} on "
        f"{counted(test['rows'], 'text')}{of_data}, with {f'{runs[0]} to ' * (len(runs) > 1)}"
        f"{counted(runs[-1], 'run')} each, using stylegauge {results['versions']['stylegauge']} "
        "[@stylegauge]."
    ]
    if not obstacle(results):
        sentences.append(
            f"Systems were ranked by {listed([shown(results, a).label for a in axes])}."
        )
    judge = results["judge"]
    meanings = (shown(results, a).traits.meaning(bool(judge and judge["is_graded"])) for a in axes)
    sentences += [*filter(None, meanings), *filter(None, map(results["standing"].get, axes))]
    sentences += [f"The {clause}." for clause in sampled(results, columns)]
    if judge:
        sentences.append(f"The judge of style was {judge['name']}.")
    if ratings := results.get("ratings"):
        success = ratings["success"]
        sentences.append(
            f"{counted(ratings['raters'], 'rater')} gave {counted(ratings['ratings'], 'rating')}, "
            f"and a success needed at least {success['at_least']:g} of {ratings['scale'][1]:g} for "
            f"{listed(success['aspects'])} [@delete_retrieve_generate]."
        )
    if bleus := [name for name in columns if shown(results, name).traits.in_paper == "content"]:
        signature = results["signatures"].get(bleus[-1])
        sentences.append(f"BLEU is that of sacreBLEU [@sacrebleu], with the signature {signature}.")
    covered = " and the variance between runs [@retrain_report_errors]" * (runs[-1] > 1)
    sentences.append(
        f"The 95% intervals cover the choice of test texts ({results['settings']['resamples']:,} "
        f"bootstrap resamples){covered}."
    )
    if not all(systems[name]["run_variance_known"] for name in real_systems(results)):
        sentences.append("For a system with one run, they leave out the variance of training.")
    sentences.append("Comparisons are paired by text, with Holm's correction [@holm].")
    floors = [s["floor"] for s in systems.values() if s["floor"] and not is_yardstick(s["floor"])]
    described = (f"{floor} ({FLOORS[floor].description})" for floor in floors)
    return " ".join([*sentences, f"As floors we scored {listed([*described])}."])
