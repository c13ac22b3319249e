"""What `rate` prints."""

from pathlib import Path

from stylegauge.studies.ratings.assignment import RATERS_OF_SHARED
from stylegauge.studies.ratings.packets import KEY, PACKETS
from stylegauge.studies.ratings.results import RateResults
from stylegauge.text.escaping import printable

_ENOUGH_RUNS = 5
_LEVELLED = {
    "spacing": "with plain quotes and the spacing of prose",
    "capitals": "in lower case",
    "final_stops": "without a final full stop",
}


def summary(results: RateResults, out: Path) -> str:
    systems = ", ".join(
        printable(name) + f" (spread over {runs} runs)" * (runs > 1)
        for name, runs in results["systems"].items()
    )
    sample = (
        f"{results['sample']:,} of {results['test']['rows']:,} sources were drawn, as rewritten "
        f"by {systems}. That makes {results['outputs']:,} different outputs."
    )
    if results["shared"]:
        raters = min(RATERS_OF_SHARED, len(results["raters"]))
        sample += f" The outputs of {results['shared']:,} of the sources go to {raters} raters."
    if results["levelled"]:
        sample += (
            " Typography would give a writer away, so every text is shown "
            f"{', and '.join(_LEVELLED[name] for name in results['levelled'])}. If that is part "
            "of your style, give --keep-typography."
        )
    workloads = "\n".join(
        f"  {rater}: {load['items']:,} items, of which {load['checks']} check attention"
        for rater, load in results["raters"].items()
    )
    steps = (
        f"This is study {results['study']}. Send each rater their own page or spreadsheet from "
        f"{out / PACKETS}. Do not send {out / KEY}, which names the systems.\n"
        "Put the files that come back in one folder, and run stylegauge audit on the same systems "
        "and test set with --ratings FOLDER."
    )
    return "\n\n".join([sample, workloads, _power(results), steps])


def _power(results: RateResults) -> str:
    success, rating = results["detectable"]["success"], results["detectable"]["rating"]
    has_few_runs = any(1 < runs < _ENOUGH_RUNS for runs in results["systems"].values())
    on_runs = (
        " The test covers the variance between runs too, so more runs would also help."
        * has_few_runs
    )
    if success is None or rating is None:
        return (
            f"This sample is unlikely to tell the systems apart. Give a larger --sample.{on_runs}"
        )
    return (
        f"Four times in five, this sample will detect a true difference between two systems of "
        f"about {100 * success:.0f} points in the success rate, or {rating:.1f} in a mean rating "
        "from 1 to 5, if your ratings vary as published ones do. To detect half of that takes "
        f"four times as many sources.{on_runs}"
    )
