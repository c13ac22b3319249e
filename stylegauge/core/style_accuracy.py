"""Style accuracy under an external judge. Stands alone, for the `style_accuracy` metric."""

import numbers
import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from importlib import metadata
from typing import Any

_BATCH_TOKENS = 4096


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
    label = label["label"] if isinstance(label, Mapping) else label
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


def token_limit(model: Any, tokenizer: Any) -> int | None:
    positions = getattr(model.config, "max_position_embeddings", None)
    embeddings: Any = getattr(model.base_model, "embeddings", None)
    if positions and getattr(embeddings, "padding_idx", None) is not None:
        positions -= embeddings.padding_idx + 1  # RoBERTa counts positions from there
    limits = [limit for limit in (positions, tokenizer.model_max_length) if limit and limit < 1e9]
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
    ids: Sequence[Sequence[int]], pad_id: int | None, device: Any
) -> Iterator[tuple[list[int], dict[str, Any]]]:
    """(rows, model inputs), with texts of like length together. With no `pad_id`, one by one."""
    order = sorted(range(len(ids)), key=lambda row: -len(ids[row]))
    start = 0
    while start < len(order):
        size = 1 if pad_id is None else max(1, _BATCH_TOKENS // max(len(ids[order[start]]), 1))
        rows = order[start : start + size]
        start += size
        yield rows, pad([ids[row] for row in rows], pad_id or 0, device)


class ModelJudge:
    """A transformers classifier, as a function from texts to its labels."""

    def __init__(
        self, name: str, revision: str | None = None, trust_remote_code: bool = False
    ) -> None:
        import torch
        from transformers import AutoModelForSequenceClassification, AutoTokenizer

        options = {"revision": revision, "trust_remote_code": trust_remote_code}
        model, loading = load_pretrained(
            AutoModelForSequenceClassification, name, output_loading_info=True, **options
        )
        if loading["missing_keys"] or model.config.num_labels < 2:
            raise ValueError(f"{name} is no trained classifier, so it would judge at random.")
        self.model = model.to("cuda" if torch.cuda.is_available() else "cpu").float().eval()
        self.tokenizer = load_pretrained(AutoTokenizer, name, **options)
        self.labels = [str(model.config.id2label[n]) for n in range(model.config.num_labels)]

    def __call__(self, texts: Sequence[str]) -> list[str]:
        import torch

        limit = token_limit(self.model, self.tokenizer)
        ids = self.tokenizer(list(texts), truncation=limit is not None, max_length=limit)[
            "input_ids"
        ]
        # A decoder finds a text's last token by this id, so the tokenizer's will not do.
        pad_id = getattr(self.model.config, "pad_token_id", None)
        found = [""] * len(ids)
        with torch.inference_mode():
            for rows, inputs in padded_batches(ids, pad_id, self.model.device):
                for row, best in zip(rows, self.model(**inputs).logits.argmax(-1), strict=True):
                    found[row] = self.labels[best]
        return found


class StyleJudge:
    """A judge's labels as the user's styles: through `label_map`, or else by name in any case."""

    def __init__(
        self,
        judge: Callable[[list[str]], Iterable[Any]],
        styles: Iterable[str],
        label_map: Mapping[Any, Any] | None = None,
    ) -> None:
        self._judge = judge
        self._answers: set[str] = set()
        self._styles = sorted(set(styles))
        self._map = {label_name(old): label_name(new) for old, new in (label_map or {}).items()}
        self.labels: list[str] | None = getattr(judge, "labels", None)
        if self.labels is None and hasattr(judge, "model"):  # a pipeline
            self.labels = list(judge.model.config.id2label.values())
        if self.labels is not None:
            self._check_labels(self.labels)

    def _check_labels(self, labels: list[str]) -> None:
        if unknown := [label for label in self._map if label not in labels]:
            raise ValueError(
                f"The label map names {unknown[0]!r}, but the judge's labels are {labels}."
            )
        if not self._map and all(s.isdecimal() and s not in labels for s in self._styles):
            self._map = {label: str(position) for position, label in enumerate(labels)}
        if unreached := set(self._styles) - set(map(self.style_of, labels)):
            raise self._mismatch(labels, min(unreached))

    def _mismatch(self, labels: list[str], style: str) -> ValueError:
        return ValueError(
            f"The judge's labels are {labels}, and none is the style {style!r}. Give a label map: "
            f"--label-map {labels[0]}=STYLE (in Python, label_map={{{labels[0]!r}: STYLE}})."
        )

    def style_of(self, label: str) -> str:
        name = self._map.get(label, label)
        alike = [style for style in self._styles if style.casefold() == name.casefold()]
        return alike[0] if len(alike) == 1 else name

    def __call__(self, texts: Sequence[str]) -> list[str]:
        labels = [label_name(label) for label in self._judge(list(texts))]
        if len(labels) != len(texts):
            raise ValueError(f"The judge gave {len(labels)} labels for {len(texts)} texts.")
        styles = [self.style_of(label) for label in labels]
        if self.labels is None:
            self._check_answers(set(styles))
        return styles

    def _check_answers(self, answers: set[str]) -> None:
        """A function's labels show only in its answers."""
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
