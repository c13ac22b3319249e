"""All that was released and has since been removed. CHANGELOG.md gives each its upgrade step."""

import re

REMOVED = {
    # Each keyword, and its flag, with the `metric` that replaces it.
    "keywords": {
        "fluency": "perplexity",
        "fluency_model": "perplexity={}",
        "similarity": "similarity",
        "similarity_model": "similarity={}",
    },
    # Paths in results. `remedies` has the numbers of `robust`.
    "keys": [r"/k/\d+/robust(/.*)?"],
}


def is_removed_flag(flag):
    return flag[2:].replace("-", "_") in REMOVED["keywords"]


def is_removed_key(path):
    return any(re.fullmatch(pattern, path) for pattern in REMOVED["keys"])


def with_replacements(function):
    """The function, as a user calls it who has taken the upgrade steps."""

    def call(*arguments, **keywords):
        metrics = [
            metric.format(keywords.pop(keyword))
            for keyword, metric in REMOVED["keywords"].items()
            if keyword in keywords
        ]
        return function(*arguments, **keywords, **({"metric": metrics} if metrics else {}))

    return call
