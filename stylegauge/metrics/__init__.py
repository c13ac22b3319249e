"""The metrics of an audit. Each may use the scores of those above it in the table."""

from stylegauge.kinds import Kinds
from stylegauge.metrics.protocol import Metric

METRICS: Kinds[type[Metric]] = Kinds(
    __name__,
    {
        "accuracy": "accuracy:Accuracy",
        "honest_accuracy": "accuracy:HonestAccuracy",
        "input_bleu": "bleu:InputBleu",
        "reference_bleu": "bleu:ReferenceBleu",
        "g_score": "g_score:GScore",
        "honest_g_score": "g_score:HonestGScore",
        "chrf": "chrf:Chrf",
        "pinc": "pinc:Pinc",
        "sari": "sari:Sari",
        "fkgl": "fkgl:Fkgl",
        "bertscore": "bertscore:BertScore",
        "perplexity": "perplexity:Perplexity",
        "similarity": "similarity:Similarity",
        "noun_distance": "noun_distance:NounDistance",
        "joint": "joint:Joint",
        "quality": "quality.metric:Quality",
        "quality_style": "quality.metric:QualityStyle",
        "quality_content": "quality.metric:QualityContent",
        "quality_fluency": "quality.metric:QualityFluency",
        "rubric": "rubric.metric:Rubric",
        "rubric_style": "rubric.metric:RubricStyle",
        "rubric_content": "rubric.metric:RubricContent",
        "rubric_fluency": "rubric.metric:RubricFluency",
        "preference": "rubric.preference:Preference",
        "evaluate": "evaluate_module:EvaluateModule",
    },
)


def of_the_paper(*measuring: str) -> list[str]:
    """Tikhonov et al.'s metrics of style, of content, or both. An honest form follows its own."""
    return [name for name, kind in METRICS.items() if kind.in_paper in measuring]
