"""A test set for the plain audit, which names no axis and no judge."""

import stylegauge
from stylegauge.studies.audit.inputs import read_runs
from stylegauge.studies.audit.report.summary import summary
from tests.support import TONES, flipped, review

SOURCES = [review(number, "negative") for number in range(60)]
REWRITES = flipped(SOURCES)
SYSTEMS = {"good": flipped(SOURCES, 0.9), "poor": flipped(SOURCES, 0.3, seed=1)}
TEST = {"sources": SOURCES, "to": "positive"}


def in_german(texts):
    """The words that tell the style stay, so that a judge still finds it."""
    template = "das Essen {1} in der Stadt {3} war {5}, und wir sind am {7} wieder gegangen ."
    return [template.format(*text.split()) for text in texts]


def in_russian(texts):
    template = "еда {1} в этом городе {3} была {5} , и мы снова ушли в {7} ."
    return [template.format(*text.split()) for text in texts]


def in_swahili(texts):
    template = "chakula cha {1} katika mji huu wa {3} kilikuwa {5} , na tuliondoka siku ya {7} ."
    return [template.format(*text.split()) for text in texts]


def by_tone(texts):
    return ["negative" if set(t.split()) & set(TONES["negative"]) else "positive" for t in texts]


def audit(systems=SYSTEMS, **options):
    return stylegauge.audit(systems, **TEST | options)


def read_outputs(*arguments):
    return read_runs(*arguments)[0]


def codes(results):
    return [warning["code"] for warning in results["warnings"]]


def opening(results):
    paragraph = summary(results)
    return f"{paragraph.lead} {paragraph.text}"


def outcome(results):
    (pair,) = results["comparisons"]
    return pair["verdict"], pair["better"], pair["withheld"]
