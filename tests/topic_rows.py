"""Made-up labelled texts with topics."""

import numpy as np


def topic_rows(counts, style=0.6, seed=0):
    """`counts` is [label][topic]. A share `style` of the texts have a word of their label."""
    generator, rows = np.random.default_rng(seed), []
    for (label, topic), count in np.ndenumerate(counts):
        for _ in range(count):
            words = [f"subject{topic}x{n}" for n in generator.integers(12, size=8)]
            words += [f"common{n}" for n in generator.integers(40, size=8)]
            words += [f"habit{label}"] * (generator.random() < style)
            row = {"text": " ".join(words), "label": f"author{label}", "site": f"site{topic}"}
            rows.append(row | {"id": f"row{len(rows)}"})
    return rows
