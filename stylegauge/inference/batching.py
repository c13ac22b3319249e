"""Token ids in batches that waste no work on padding."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

Text = str | tuple[str, str]  # a pair is for a model that compares two texts
BATCH_TOKENS = 4096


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
    ids: Sequence[Sequence[int]], pad_id: int, device: Any, tokens: int = BATCH_TOKENS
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
    tokenizer: Any, texts: Sequence[Text], device: Any, tokens: int = BATCH_TOKENS
) -> Iterator[tuple[list[int], dict[str, Any]]]:
    """(rows, model inputs), with texts of equal length together. No side suits all models for
    padding: XLNet reads the last position, and BERT counts from the first. Each text must fit."""
    import torch

    encoded = dict(tokenizer(list(texts), verbose=False))
    filler = {"input_ids": tokenizer.pad_token_id or 0, "attention_mask": 1}  # for an empty text
    end_id, groups = tokenizer.eos_token_id, defaultdict(list)
    for row, ids in enumerate(encoded["input_ids"]):
        groups[len(ids), ids.count(end_id)].append(row)  # BART wants as many ends in every row
    for (length, _), group in groups.items():
        size = max(1, tokens // max(length, 1))
        for start in range(0, len(group), size):
            rows = group[start : start + size]
            columns = {
                name: [values[row] or [filler.get(name, 0)] for row in rows]
                for name, values in encoded.items()
            }
            yield rows, {name: torch.tensor(ids, device=device) for name, ids in columns.items()}
