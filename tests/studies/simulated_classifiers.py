"""Held-out predictions of classifiers that follow the topic on a known share of rows."""

import numpy as np

from stylegauge.stats.topic_confounding import CodedRows

HARDER = ["nothing", "topics", "labels", "both", "topics, to a common label", "topics, to a twin"]


def simulated(seed, labels=2, topics=2, at_home=0.0, follows=0.0, harder="nothing", rows=2000):
    """Labels and topics are dealt out to each other as homes. A share `at_home` of the rows has a
    home label of its topic, and the rest any. A share `follows` is predicted as a home label."""
    luck = np.random.default_rng([seed, labels, topics])
    topic = luck.integers(topics, size=rows)

    def home_label():
        return (topic + topics * luck.integers(-(-(labels - topic % labels) // topics))) % labels

    label = np.where(luck.random(rows) < at_home, home_label(), luck.integers(labels, size=rows))
    hard_topic = luck.permutation(topics)[topic] % 2
    hard_label = luck.permutation(labels)[label] % 2
    error_rate = {
        "nothing": 0.15,
        "labels": 0.05 + 0.3 * hard_label,
        "both": 0.05 + 0.2 * hard_topic + 0.2 * hard_label,
    }.get(harder, 0.05 + 0.3 * hard_topic)
    mistake = {
        "topics, to a common label": 0,
        "topics, to a twin": np.minimum(label ^ 1, labels - 1),
    }.get(harder, (label + luck.integers(1, labels, size=rows)) % labels)
    by_style = np.where(luck.random(rows) < error_rate, mistake, label)
    said = np.where(luck.random(rows) < follows, home_label(), by_style)
    return CodedRows(topic, label, said, np.arange(rows))
