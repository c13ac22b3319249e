"""Style accuracy under an external judge. Stands alone, for the `style_accuracy` metric."""

import math
import numbers
import os
import re
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from importlib import metadata
from typing import Any

_BATCH_TOKENS = 4096
_THRESHOLD = 0.5  # for an output that has a probability of its own
_UNSEEN_LABELS = 4
_UNNAMED = re.compile(r"(label_?)?\d+|score|logit", re.IGNORECASE)
_ABSENCE = re.compile(
    r"neutral|none|normal|clean|safe|benign|detox\w*|no[nt]?[-_ ].+|nontoxic", re.IGNORECASE
)
_ALL_SCORES = "Give the pipeline itself, or return every label's score, or the labels alone."


def check_rows(predictions: Any, target_styles: Any) -> tuple[list[str], list[str]]:
    for name, values in (("predictions", predictions), ("target_styles", target_styles)):
        if values is None or isinstance(values, str):
            raise ValueError(f"{name} must be a list with one value per row.")
    texts, styles = list(predictions), [label_name(style) for style in target_styles]
    for row, text in enumerate(texts):
        if not isinstance(text, str):
            raise ValueError(f"predictions[{row}] is {text!r}, and must be a string.")
    if len(texts) != len(styles) or not texts:
        raise ValueError(f"Got {len(texts)} predictions and {len(styles)} target_styles.")
    return [str(text) for text in texts], styles


def label_name(label: Any) -> str:
    """A style as text, from a name, a number, or a pipeline's {"label": …}."""
    label = label.get("label", label) if isinstance(label, Mapping) else label
    label = label.item() if hasattr(label, "item") else label
    if not isinstance(label, str | numbers.Integral):
        raise ValueError(f"A style must be a name or an integer, not {label!r}.")
    return label if isinstance(label, str) else str(int(label))


def load_pretrained(auto_class: Any, name: str, **options: Any) -> Any:
    """`from_pretrained`, with an error that says what to change."""
    # Where stylegauge is installed, its own kinds of model then load without their saved code.
    for plugin in metadata.entry_points(group="stylegauge.models"):
        with suppress(ImportError):  # a published metric must not need it
            plugin.load()
    try:
        return auto_class.from_pretrained(name, **options)
    except Exception as error:  # the loaders of each file format raise their own kinds
        reason = (str(error).strip() or type(error).__name__).splitlines()[0].rstrip(".")
        if "trust_remote_code" in str(error):
            raise ValueError(
                f"{name} holds code of its own. If you trust it, pass --trust-remote-code "
                "(in Python, trust_remote_code=True)."
            ) from error
        raise ValueError(
            f"Cannot load the model {name} ({reason}). Give the folder or Hub id of a "
            "transformers model; offline, it must be in the cache."
        ) from error


def process_device() -> str:
    """This process's GPU, where there is one. A launcher numbers a machine's processes."""
    import torch

    wants_cpu = os.environ.get("ACCELERATE_USE_CPU", "").lower() in ("1", "true", "yes")
    if wants_cpu or not torch.cuda.is_available():
        return "cpu"
    rank = int(os.environ.get("LOCAL_RANK", -1))
    return "cuda" if rank < 0 else f"cuda:{rank % torch.cuda.device_count()}"


def token_limit(model: Any, tokenizer: Any) -> int | None:
    """The most tokens that the model reads. For no limit, XLNet says -1 and tokenizers 1e30."""
    positions = getattr(model.config, "max_position_embeddings", None)
    embeddings: Any = getattr(model.base_model, "embeddings", None)
    if positions and getattr(embeddings, "padding_idx", None) is not None:
        positions -= embeddings.padding_idx + 1  # RoBERTa counts positions from there
    limits = [n for n in (positions, tokenizer.model_max_length) if n and 0 < n < 1e9]
    return min(limits, default=None)


def pad(ids: Sequence[Sequence[int]], pad_id: int, device: Any) -> dict[str, Any]:
    """A model's inputs, padded on the right. An empty text keeps one token to attend to."""
    import torch

    lengths = [max(len(row), 1) for row in ids]
    width = max(lengths)
    input_ids = torch.tensor([[*row, *[pad_id] * (width - len(row))] for row in ids], device=device)
    mask = torch.arange(width) < torch.tensor(lengths)[:, None]
    return {"input_ids": input_ids, "attention_mask": mask.long().to(device)}


def padded_batches(
    ids: Sequence[Sequence[int]], pad_id: int, device: Any, tokens: int = _BATCH_TOKENS
) -> Iterator[tuple[list[int], dict[str, Any]]]:
    """(rows, model inputs), with texts of like length together, padded on the right."""
    order = sorted(range(len(ids)), key=lambda row: -len(ids[row]))
    start = 0
    while start < len(order):
        size = max(1, tokens // max(len(ids[order[start]]), 1))
        rows = order[start : start + size]
        start += size
        yield rows, pad([ids[row] for row in rows], pad_id, device)


def unpadded_batches(
    tokenizer: Any, texts: Sequence[str], limit: int | None, device: Any, singly: bool = False
) -> Iterator[tuple[list[int], dict[str, Any]]]:
    """(rows, model inputs), with texts of equal length together. No side suits all models for
    padding: XLNet reads the last position, and BERT counts from the first."""
    import torch

    encoded = dict(tokenizer(list(texts), truncation=limit is not None, max_length=limit))
    filler = {"input_ids": tokenizer.pad_token_id or 0, "attention_mask": 1}  # for an empty text
    end_id, groups = tokenizer.eos_token_id, defaultdict(list)
    for row, ids in enumerate(encoded["input_ids"]):
        groups[len(ids), ids.count(end_id)].append(row)  # BART wants as many ends in every row
    for (length, _), group in groups.items():
        size = 1 if singly else max(1, _BATCH_TOKENS // max(length, 1))
        for start in range(0, len(group), size):
            rows = group[start : start + size]
            columns = {
                name: [values[row] or [filler.get(name, 0)] for row in rows]
                for name, values in encoded.items()
            }
            yield rows, {name: torch.tensor(ids, device=device) for name, ids in columns.items()}


def _describe_outputs(config: Any) -> tuple[list[str], bool]:
    """A classifier's labels, and whether each has a probability of its own (a sigmoid)."""
    if config.problem_type == "regression":
        raise ValueError(
            "The judge is a regression model, and nothing says where on its scale a style begins. "
            "In Python, give a function that turns its numbers into styles."
        )
    labels = [str(config.id2label[n]) for n in range(config.num_labels)]
    return labels, len(labels) == 1 or config.problem_type == "multi_label_classification"


class ModelJudge:
    """A transformers classifier, as a function from texts to the probability of each label."""

    def __init__(
        self, name: str, revision: str | None = None, trust_remote_code: bool = False
    ) -> None:
        from transformers import AutoModelForSequenceClassification, AutoTokenizer

        options = {"revision": revision, "trust_remote_code": trust_remote_code}
        model, loading = load_pretrained(
            AutoModelForSequenceClassification, name, output_loading_info=True, **options
        )
        if loading["missing_keys"]:
            raise ValueError(f"{name} is no trained classifier, so it would judge at random.")
        self.labels, self.multi_label = _describe_outputs(model.config)
        self.model = model.to(process_device()).float().eval()
        self.tokenizer = load_pretrained(AutoTokenizer, name, **options)

    def probabilities(self, texts: Sequence[str]) -> list[list[float]]:
        """[text][label]. A row sums to 1, unless the judge is `multi_label`."""
        import torch

        model = self.model
        by_row: dict[int, list[float]] = {}
        limit = token_limit(model, self.tokenizer)
        singly = getattr(model.config, "pad_token_id", None) is None  # a decoder then insists
        with torch.inference_mode():
            for rows, inputs in unpadded_batches(
                self.tokenizer, texts, limit, model.device, singly
            ):
                logits = model(**inputs).logits.cpu().double()
                scores = logits.sigmoid() if self.multi_label else logits.softmax(-1)
                by_row.update(zip(rows, scores.tolist(), strict=True))
        return [by_row[row] for row in range(len(texts))]

    def __call__(self, texts: Sequence[str]) -> list[list[dict[str, Any]]]:
        """As a pipeline answers with `top_k=None`."""
        return [
            [{"label": name, "score": p} for name, p in zip(self.labels, row, strict=True)]
            for row in self.probabilities(texts)
        ]


class _PipelineJudge:
    """A text-classification pipeline, asked for every probability whatever its `top_k`."""

    def __init__(self, pipeline: Any) -> None:
        self._pipeline = pipeline
        self.labels, self.multi_label = _describe_outputs(pipeline.model.config)
        asked = getattr(pipeline, "_postprocess_params", {}).get("function_to_apply")
        # Older multi-label models say so only in their cards, which tell users to ask for this.
        self.multi_label |= len(self.labels) > 2 and getattr(asked, "value", None) == "sigmoid"

    def __call__(self, texts: list[str]) -> Any:
        pipeline = self._pipeline
        limit = token_limit(pipeline.model, pipeline.tokenizer)
        cut = {"truncation": True, "max_length": limit} if limit else {}
        cut |= getattr(pipeline, "_preprocess_params", {})
        function = "sigmoid" if self.multi_label else "softmax"
        return pipeline(texts, top_k=None, function_to_apply=function, **cut)


def _read_answer(answer: Any) -> dict[str, float]:
    """A judge's answer for one text, as a score per label. A bare label is certain."""
    pairs: Iterable[tuple[Any, Any]]
    if isinstance(answer, Mapping) and {"labels", "scores"} <= answer.keys():  # zero-shot
        pairs = zip(answer["labels"], answer["scores"], strict=True)
    elif isinstance(answer, Mapping) and "label" not in answer:
        pairs = answer.items()
    else:
        is_list = isinstance(answer, list | tuple) and all(isinstance(a, Mapping) for a in answer)
        entries = answer if is_list else [answer]
        pairs = [(a, a.get("score") if isinstance(a, Mapping) else None) for a in entries]
    scores: dict[str, float] = {}
    for label, score in pairs:
        name, number = label_name(label), 1.0 if score is None else score
        if not hasattr(number, "__float__") or math.isnan(number):
            raise ValueError(f"The judge gave {name!r} the score {score!r}, which is no number.")
        scores[name] = max(float(number), scores.get(name, -math.inf))
    if not scores:
        raise ValueError("The judge gave a text no label. Let it give every label's score.")
    return scores


def _means_absence(style: str, outputs: Sequence[str]) -> bool:
    """Whether the names alone say that `style` is the lack of what `outputs` detect."""
    if any(_UNNAMED.fullmatch(name) or _ABSENCE.fullmatch(name) for name in outputs):
        return False
    negations = (rf"(?:non|not|un|in|im)[-_ ]?{re.escape(name)}" for name in outputs)
    return bool(_ABSENCE.fullmatch(style) or re.fullmatch("|".join(negations), style, re.I))


class StyleJudge:
    """A judge's labels as the user's styles: through `label_map`, or else by name in any case.

    Where each output has a probability of its own, a text has the likeliest label that reaches
    one half. `labels` then holds the outputs that are read, and last a label for none of them.
    """

    def __init__(
        self,
        judge: Callable[[list[str]], Iterable[Any]],
        styles: Iterable[str],
        label_map: Mapping[Any, Any] | None = None,
    ) -> None:
        # By name, so that a plain function needs no transformers.
        is_pipeline = type(judge).__name__ == "TextClassificationPipeline"
        self._judge = _PipelineJudge(judge) if is_pipeline else judge
        self._styles = sorted(set(styles))
        self._map = {label_name(old): label_name(new) for old, new in (label_map or {}).items()}
        self._implied: dict[str, str] = {}  # the styles of labels that the user did not name
        self._seen: dict[str, None] = {}  # a function's labels show only in its answers
        self._answers: set[str] = set()
        self._took_unlikely_label = False
        self.labels, self._multi_label = _declared_outputs(self._judge)
        self._is_declared = self.labels is not None
        if self.labels is not None:
            self._check_labels(self.labels)

    def _check_labels(self, labels: list[str]) -> None:
        if unknown := [label for label in self._map if label not in labels]:
            raise ValueError(
                f"The label map names {unknown[0]!r}, but the judge's labels are {labels}."
            )
        are_positions = all(s.isdecimal() and s not in labels for s in self._styles)
        if not self._map and are_positions and len(labels) > 1:
            self._map = {label: str(position) for position, label in enumerate(labels)}
        if self._multi_label:
            self._choose_outputs(labels)
        elif unreached := set(self._styles) - set(map(self.style_of, labels)):
            raise self._mismatch(labels, min(unreached))

    def _choose_outputs(self, outputs: list[str]) -> None:
        """Which outputs of a multi-label judge are read, and which style has none of them."""
        named = [o for o in outputs if o in self._map or self.style_of(o) in self._styles]
        left = sorted(set(self._styles) - set(map(self.style_of, named)))
        is_settled = bool(named) and (len(outputs) == 1 or bool(self._map))
        if len(left) > 1 or (
            left and not (is_settled or _means_absence(left[0], named or outputs))
        ):
            raise ValueError(
                f"The judge gives a probability for each of {outputs}, and it is not clear which "
                f"of the styles {self._styles} a high one means. Give a label map: --label-map "
                f"{outputs[0]}=STYLE (in Python, label_map={{{outputs[0]!r}: STYLE}}). If that "
                "is the style to be removed, name it: the target is then a low probability."
            )
        if not named:  # any output speaks against the one style
            other = outputs[0] if len(outputs) == 1 else f"not {left[0]}"
            self._implied = dict.fromkeys(outputs, next(iter(self._implied.values()), other))
        read = named or outputs
        none = f"not {' or '.join(dict.fromkeys(map(self.style_of, read)))}"
        self.labels = [*read, left[0] if left else none]

    def _mismatch(self, labels: list[str], style: str) -> ValueError:
        return ValueError(
            f"The judge's labels are {labels}, and none is the style {style!r}. Give a label map: "
            f"--label-map {labels[0]}=STYLE (in Python, label_map={{{labels[0]!r}: STYLE}})."
        )

    def style_of(self, label: str) -> str:
        """The style that one of `labels` stands for."""
        name = self._map.get(label, label)
        alike = [style for style in self._styles if style.casefold() == name.casefold()]
        return alike[0] if len(alike) == 1 else self._implied.get(label, name)

    def __call__(self, texts: Sequence[str]) -> list[str]:
        answers = self._judge(list(texts))
        if isinstance(answers, str | Mapping) or not isinstance(answers, Iterable):
            raise ValueError("The judge must take a list of texts, and give a label for each.")
        rows = [_read_answer(answer) for answer in answers]
        if len(rows) != len(texts):
            raise ValueError(f"The judge gave {len(rows)} labels for {len(texts)} texts.")
        if not self._is_declared:
            self._learn_outputs(rows)
        styles = [self.style_of(self._label(scores)) for scores in rows]
        if self.labels is None:
            self._check_answers(set(styles))
        return styles

    def _label(self, scores: dict[str, float]) -> str:
        best = max(scores, key=scores.__getitem__)
        if not self._multi_label:
            return best
        assert self.labels is not None
        *read, none = self.labels
        likeliest = max(read, key=lambda label: scores.get(label, 0.0))
        if scores.get(likeliest, 0.0) >= _THRESHOLD:
            return likeliest
        if min(scores.values()) >= _THRESHOLD:  # the list was cut before the labels that count
            raise ValueError(f"The judge gave a text no score for {read[0]!r}. {_ALL_SCORES}")
        return none

    def _learn_outputs(self, rows: list[dict[str, float]]) -> None:
        """Only its scores can show that a function's labels do not share one probability."""
        self._seen |= {label: None for scores in rows for label in scores}
        if not rows or not all(0 <= p <= 1 for scores in rows for p in scores.values()):
            return
        lowest_best = min(max(scores.values()) for scores in rows)
        # The best of n shares is at least 1/n, and a few labels may not have shown yet.
        classes = len({*map(self.style_of, self._seen), *self._styles}) + _UNSEEN_LABELS
        are_apart = lowest_best < 1 / classes or any(sum(row.values()) > 1.05 for row in rows)
        if are_apart and not self._multi_label and len(self._seen) > 1 == max(map(len, rows)):
            if set(map(self.style_of, self._seen)) == set(self._styles):
                return  # it picks among the styles, and its score is some other measure
            warnings.warn(
                "The judge's scores are read as a probability for each label, so a text that "
                f"scores under one half has none of {list(self._seen)}. {_ALL_SCORES}",
                stacklevel=3,
            )
        if are_apart:
            if self._took_unlikely_label:
                raise ValueError(f"The judge's scores can be read in two ways. {_ALL_SCORES}")
            self._multi_label = True
        if self._multi_label:
            self._choose_outputs(list(self._seen))
        elif lowest_best < _THRESHOLD:
            self._took_unlikely_label = True
            if any(len(row) == len(self._seen) and sum(row.values()) < 0.95 for row in rows):
                warnings.warn(
                    f"The judge gives only {list(self._seen)}, and the likeliest is taken as its "
                    f"answer even where the score is under one half. {_ALL_SCORES}",
                    stacklevel=3,
                )

    def _check_answers(self, answers: set[str]) -> None:
        self._answers |= answers
        unreached, foreign = set(self._styles) - self._answers, self._answers - set(self._styles)
        if not (unreached and foreign) or unreached <= set(self._map.values()):
            return
        error = self._mismatch(sorted(self._answers), min(unreached))
        numbered = any(name.removeprefix("LABEL_").isdecimal() for name in foreign)
        if len(self._styles) > 1 or numbered != min(unreached).isdecimal():
            raise error
        # With one target, a system that always fails looks the same.
        warnings.warn(f"No text was judged to have the target style. {error}", stacklevel=2)


def _declared_outputs(judge: Any) -> tuple[list[str] | None, bool]:
    """(labels, whether multi-label), as far as a judge tells them before it is called."""
    labels = getattr(judge, "labels", None)
    if isinstance(labels, Iterable) and not isinstance(labels, str):
        names = [label_name(label) for label in labels]
        return names, len(names) == 1 or bool(getattr(judge, "multi_label", False))
    config = getattr(getattr(judge, "model", None), "config", None)
    names = [str(name) for name in (getattr(config, "id2label", None) or {}).values()]
    # Code around a model with sigmoids may have turned its scores into labels of its own.
    is_softmax = getattr(config, "problem_type", None) in (None, "single_label_classification")
    return names if is_softmax and len(names) > 1 else None, False


def compute(texts: Sequence[str], targets: Sequence[str], inputs: dict[str, Any]) -> dict[str, Any]:
    judge = inputs.get("judge")
    if isinstance(judge, str | os.PathLike):
        name = os.fspath(judge)
        name, _, revision = (name, "", "") if os.path.isdir(name) else name.partition("@")  # noqa: PTH112
        judge = ModelJudge(name, revision or None, bool(inputs.get("trust_remote_code")))
    if not callable(judge):
        raise ValueError("Give judge=: a classifier's folder or Hub id, or a function of texts.")
    found = StyleJudge(judge, targets, inputs.get("label_map"))(texts)
    hits: dict[str, list[bool]] = {style: [] for style in sorted(set(targets))}
    for style, target in zip(found, targets, strict=True):
        hits[target].append(style == target)
    return {
        "style_accuracy": sum(map(sum, hits.values())) / len(targets),
        "style_accuracy_by_target": {style: sum(h) / len(h) for style, h in hits.items()},
    }
