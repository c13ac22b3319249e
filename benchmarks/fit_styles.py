"""Fits the heads of the built-in judges, and writes them and the word lists into the package.

python benchmarks/fit_styles.py DATA      (benchmarks/README.md says what DATA holds)
"""

import json
import sys
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from random import Random

import numpy as np
import torch
from rated_data import Data
from safetensors.numpy import save_file
from style_examples import EXAMPLES, Examples, english_toxicity
from torch import nn
from torch.nn.functional import binary_cross_entropy_with_logits, softplus

from stylegauge.judges.builtin import heads
from stylegauge.judges.builtin.styles import SCALES, TARGETS
from stylegauge.judges.builtin.word_lists import WORD_LISTS
from stylegauge.studies.audit.style_samples import StyleSamples
from stylegauge.text.normalisation import canonical
from stylegauge.text.tokens import words

_UNITS, _EPOCHS, _BATCH = 64, 6, 64
_CREDIT = (
    "Fitted by benchmarks/fit_styles.py. Formality: the ratings of the crowd workers of Lahiri and "
    "of Pavlick and Tetreault (CC BY 3.0). Sentiment: Yelp reviews as prepared by Shen et al., and "
    "Positive Psychology Frames (Ziems et al.; CC BY-SA 4.0), and captions from Li, Jia, He and "
    "Liang (CC BY-SA 4.0). Toxicity: ParaDetox (Logacheva et al.; "
    "CC0). Simplicity: OneStopEnglish (Vajjala and Lučić; CC BY-SA 4.0). Other languages: CoCoA-MT "
    "(Nădejde et al.; CDLA-Sharing-1.0), the ratings of the crowd workers of TextDetox 2024 "
    "and RUSSE 2022 (OpenRAIL++), and Mukherjee et al.'s Hindi rewrites (MIT). Age: Bibles in the "
    "public domain. Each also learns "
    "from some texts of the others, and from edits made by rule. The heads are under CC BY-SA 4.0."
)
States = Mapping[str, torch.Tensor]  # by sentence


class Network(nn.Module):
    """`heads.Head`, in a form that can be trained."""

    def __init__(self, scale: str, states: States) -> None:
        super().__init__()
        self.scale, self.states = SCALES[scale], states
        # Elsewhere length would be a shortcut: a detoxified comment is shorter than its source.
        self.reads_length = scale == "simplicity"
        self.hidden = nn.Linear(next(iter(states.values())).shape[1], _UNITS)
        self.out, self.dropout = nn.Linear(2 * _UNITS + 1, 1), nn.Dropout(0.2)

    def forward(self, texts: list[list[str]]) -> torch.Tensor:
        states = [self.states[sentence] for text in texts for sentence in text]
        tokens, parts = (torch.tensor(list(map(len, each))) for each in (states, texts))
        units = self.dropout(self.hidden(torch.cat(states).float()).relu())
        pooled = [torch.segment_reduce(units, how, lengths=tokens) for how in ("mean", "max")]
        length = tokens.log()[:, None] * self.reads_length
        odds = self.out(torch.cat([*pooled, length], dim=1))[:, 0]
        if self.scale.by_lowest_sentence:
            return torch.segment_reduce(odds, "min", lengths=parts)
        total, size = (
            torch.segment_reduce(each, "sum", lengths=parts)
            for each in (odds * tokens, tokens.float())
        )
        return total / size


def read_all(scale: str, examples: Examples) -> dict[str, list[str]]:
    texts = [text for text, _ in examples.texts] + [t for pair in examples.pairs for t in pair]
    return {text: heads.as_read(text, SCALES[scale]) for text in texts}


def encoded(sentences: list[str]) -> States:
    encoder, states, ordered = heads.open_encoder(), {}, sorted(set(sentences), key=len)
    for start in range(0, len(ordered), 2000):
        part = ordered[start : start + 2000]
        halved = (torch.tensor(each, dtype=torch.float16) for each in encoder.states(part))
        states.update(zip(part, halved, strict=True))
    return states


def fit(scale: str, examples: Examples, read: Mapping, states: States) -> dict[str, np.ndarray]:
    """Each step has texts that are to get their probability, and pairs to be put in order."""
    torch.manual_seed(0)
    network, luck = Network(scale, states), Random(0)
    steps = _EPOCHS * len(examples.texts) // _BATCH
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.3)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 2e-3, total_steps=steps)
    for _ in range(steps):
        texts, shares = zip(*luck.sample(examples.texts, _BATCH), strict=True)
        pairs = luck.sample(examples.pairs, _BATCH // 4)
        odds = network([read[text] for text in (*texts, *(t for pair in pairs for t in pair))])
        low, high = odds[_BATCH:].reshape(-1, 2).T
        loss = binary_cross_entropy_with_logits(odds[:_BATCH], torch.tensor(shares))
        (loss + 0.3 * softplus(2 * (low - high)).mean()).backward()
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
    network.out.weight.data[0, -1] *= network.reads_length
    return {name: values.half().numpy() for name, values in network.state_dict().items()}


def word_lists(scale: str, examples: Examples) -> dict[str, str]:
    """Per style, the words in five texts or more that tell against it."""
    low, high = SCALES[scale].low, SCALES[scale].high
    clear = [
        (canonical(text), share)
        for text, share in examples.texts[: examples.english]
        if abs(share - 0.5) > 0.3
    ]
    texts = [text for text, _ in clear]
    samples = StyleSamples(texts, [high if share > 0.5 else low for _, share in clear])
    counts = Counter(word for text in texts for word in set(words(text)))
    return {
        style: " ".join(sorted(w for w in samples.words_against(style) if counts[w] >= 5))
        for style in (low, high)
        if style in TARGETS
    }


def main(folder: str) -> None:
    data, weights, lists = Data(Path(folder)), {}, {}
    for scale, make in EXAMPLES.items():
        read = read_all(scale, examples := make(data))
        states = encoded([sentence for text in read.values() for sentence in text])
        weights |= {f"{scale}.{k}": v for k, v in fit(scale, examples, read, states).items()}
        lists |= word_lists(scale, examples)
        if scale == "toxicity":
            english = fit(scale, english_toxicity(data), read, states)
            weights |= {f"{heads.ENGLISH_TOXICITY}.{k}": v for k, v in english.items()}
    WORD_LISTS.write_text(json.dumps(lists, indent=1) + "\n")
    save_file(weights, Path(heads.__file__).with_name("heads.safetensors"), {"credit": _CREDIT})


if __name__ == "__main__":
    main(*sys.argv[1:])
