"""The names of the topics that results.json holds only by number, from the rows."""

import copy
from collections.abc import Iterable

from stylegauge.studies.shortcut.coding import shareable_names
from stylegauge.studies.shortcut.results import ShortcutResults


def titles(topics: Iterable[str]) -> dict[str, str]:
    """Each topic's name in the report, which begins with its number if it has one."""
    return {
        topic: topic[:80]
        if short == topic or topic.startswith(f"{short[1:]}: ")
        else f"{short} {topic[:80]}"
        for topic, short in shareable_names(topics).items()
    }


def with_titles(results: ShortcutResults, topics: Iterable[str]) -> ShortcutResults:
    """A copy, with the topics named as in the report."""
    results, titled = copy.deepcopy(results), titles(topics)
    names = {short: titled[topic] for topic, short in shareable_names(titled).items()}
    if worst := results.get("worst_topic"):
        worst["topic"] = names.get(worst["topic"], worst["topic"])
    for each in detector["by_topic"] if (detector := results.get("detector")) else []:
        each["topic"] = names.get(each["topic"], each["topic"])
    for word in results["words"]["named"] if "words" in results else []:
        word["topic"] = names.get(word["topic"], word["topic"])
    return results
