"""Fits the network that finds faults in a rewrite, and writes it into the package.

python benchmarks/fit_network.py DATA      (benchmarks/README.md says what DATA holds)

It learns from people's rewrites and from made-up faults, and sees no rating and no rated source.
"""

import re
import sys
from dataclasses import dataclass
from pathlib import Path
from random import Random

import numpy as np
import style_examples
import torch
from made_up_faults import SPOILERS, Case, Marked, split
from made_up_styles import casual, negated
from rated_data import Data, States
from safetensors.torch import save_file
from sklearn.linear_model import LogisticRegression
from torch.nn.functional import binary_cross_entropy_with_logits
from torch.nn.utils.rnn import pad_sequence

from stylegauge.builders.corpora.bible.sources import read_translations
from stylegauge.inference.token_states import TokenStates
from stylegauge.metrics.quality import models
from stylegauge.metrics.quality.measures import KINDS, SLIPS
from stylegauge.metrics.quality.network import Network
from stylegauge.text.normalisation import canonical
from stylegauge.text.tokens import wording

_EPOCHS, _BATCH, _SPOILT = 5, 48, 3
_CREDIT = (
    "Fitted by benchmarks/fit_network.py on made-up faults in the rewrites of ParaDetox "
    "(Logacheva et al.; CC0), Li, Jia, He and Liang (CC BY-SA 4.0), Luo et al. (MIT), "
    "OneStopEnglish (Vajjala and Lučić; CC BY-SA 4.0), CoCoA-MT (Nădejde et al.; "
    "CDLA-Sharing-1.0) and the Hindi detoxification of Mukherjee et al. (MIT), in Yelp reviews as "
    "prepared by Shen et al., in the sentences of Lahiri and of Pavlick and Tetreault (CC BY 3.0), "
    "and in Bibles in the public domain. The weights are under CC BY-SA 4.0."
)


@dataclass
class Example:
    """A fault that is missing from `faults` is not known."""

    source: Marked
    output: Marked
    kind: str
    faults: dict[str, bool]
    space: str

    def text(self, side: Marked) -> str:
        return self.space.join(word for word, _ in side)


def rewrites(data: Data) -> dict[tuple[str, str, str], list[tuple[str, str]]]:
    """By corpus, language and kind of style."""
    luck, some, found = Random(0), style_examples.some, {}
    found["paradetox", "en", "detox"] = some(style_examples.detoxified(data), 3000)
    found["onestop", "en", "simple"] = some(style_examples.simplified(data), 1500)
    found["li", "en", "sentiment"] = [each[:2] for each in data.unrated_rewrites()]
    praise = [canonical(text) for text, label in style_examples.reviews(data) if label]
    opposed = [(text, low) for text in praise[:3000] if (low := negated(text, luck))][:500]
    found["reviews", "en", "sentiment"] = [pair[:: luck.choice((1, -1))] for pair in opposed]
    rated = style_examples.rated_for_formality(data)
    formal = some((text for text, rating in rated if rating > -0.5), 1000)
    found["web", "en", "other"] = [(casual(text, luck), text) for text in formal]
    bibles = read_translations("builtin")
    verses = [
        (text, bibles["WEB"].verses.get(ref, "")) for ref, text in bibles["KJV"].verses.items()
    ]
    short = some((pair for pair in verses if 0 < len(pair[1]) < 110), 700)
    found["bible", "en", "other"] = [pair[:: luck.choice((1, -1))] for pair in short]
    for name, kind, count in (("formality-cocoa", "other", 220), ("detox-hi", "detox", 350)):
        for language, rows in data.table(f"pairs/{name}.tsv.gz").groupby("language"):
            pairs = zip(rows.source, rows.rewrite, strict=True)
            found[name, language, kind] = some((p for p in pairs if len(p[0]) < 130), count)
    apart = data.rated_sources()
    return {
        key: [(old, new) for old, new in pairs if wording(old) not in apart and wording(new)]
        for key, pairs in found.items()
    }


def examples(data: Data) -> list[Example]:
    luck, made, sound = Random(0), [], dict.fromkeys(SLIPS, False)
    for (_, language, kind), pairs in rewrites(data).items():
        names = _names([text for pair in pairs for text in pair]) if language != "de" else []
        pairs = [(canonical(source), canonical(output)) for source, output in pairs]
        others, space = [output for _, output in pairs], " " * (language != "ja")
        for source, output in pairs:
            # Other languages have few rewrites, so those stand in for every kind of style.
            shown = kind if language == "en" else luck.choice([kind, "detox", "simple"])
            wanted = len(made) + 1 + _SPOILT
            made.append(Example(_plain(source), _plain(output), shown, sound, space))
            while len(made) < wanted:
                # A system often spoils the source itself, and leaves its style as it was.
                start = source if luck.random() < 0.1 else output
                case = Case(
                    _plain(source), _plain(start), others, names or ["anna"], language, shown, luck
                )
                (spoil,) = luck.choices(list(SPOILERS), list(SPOILERS.values()))
                if spoil(case):
                    made.append(Example(case.source, case.output, shown, case.faults, space))
            if luck.random() < 0.1:
                made.append(Example(_plain(output), _plain(output), shown, sound, space))
    return made


def _names(texts: list[str]) -> list[str]:
    """The words that have a capital inside a sentence, and that are never written without one."""
    joined = "\n".join(texts)
    inside = set(re.findall(r"(?<=[^\W\d_] )[^\W\d_]{3,}", joined))
    lower = set(re.findall(r"\w+", joined))
    return sorted(word.lower() for word in inside if word.istitle() and word.lower() not in lower)


def _plain(text: str) -> Marked:
    return [(word, "") for word in split(text)]


def _token_marks(example: Example, side: Marked, states: States) -> torch.Tensor:
    """[token, fault]."""
    at_character = [mark for word, mark in side for _ in word + example.space]
    marks = [at_character[end - 1] if end else "" for end in states.ends(example.text(side))]
    return torch.tensor([[mark == fault for fault in SLIPS] for mark in marks])


def batches(lengths: list[int], luck: Random) -> list[list[int]]:
    """Texts of like length go together, so that little is spent on padding."""
    order = sorted(range(len(lengths)), key=lambda n: lengths[n] + 6 * luck.random())
    parts = [order[start : start + _BATCH] for start in range(0, len(order), _BATCH)]
    return luck.sample(parts, len(parts))


def fit(made: list[Example], states: States) -> Network:
    torch.manual_seed(0)
    texts = [(each.text(each.source), each.text(each.output)) for each in made]
    states.add(text for pair in texts for text in pair)
    marks = [[_token_marks(e, side, states) for side in (e.source, e.output)] for e in made]
    faults = torch.tensor([[float(e.faults.get(f, np.nan)) for f in SLIPS] for e in made])
    kinds = torch.tensor([KINDS.index(each.kind) for each in made])
    lengths = [max(map(len, each)) for each in marks]
    network, luck = models.new_network(), Random(0)
    steps = [rows for _ in range(_EPOCHS) for rows in batches(lengths, luck)]
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 1.5e-3, len(steps), pct_start=0.1)
    for rows in steps:
        sides = [[states[texts[row][side]] for row in rows] for side in (0, 1)]
        read, known = network(*sides, kinds[rows]), ~faults[rows].isnan()
        loss = binary_cross_entropy_with_logits(read.faults[known], faults[rows][known])
        for side, odds in enumerate((read.in_source, read.in_output)):
            wanted = pad_sequence([marks[row][side].float() for row in rows], True, -1)
            counted = (wanted >= 0) & known[:, None]
            loss += 2 * binary_cross_entropy_with_logits(odds[counted], wanted[counted])
        loss.backward()
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
    return network.eval()


def fit_probe(made: list[Example], states: States) -> np.ndarray:
    """Weights, and last a bias, that tell a broken token from all others by its wording."""
    luck, short = Random(0), [each for each in made if len(each.output) < 26]
    chosen = luck.sample([each for each in short if each.faults.get("broken")], 3500)
    chosen += luck.sample([each for each in short if not any(each.faults.values())], 1200)
    texts = [each.text(each.output) for each in chosen]
    states.add(texts)
    marks = torch.cat([_token_marks(each, each.output, states) for each in chosen])
    tokens = torch.cat([states[text] for text in texts]).float()
    probe = LogisticRegression(C=0.05, max_iter=150).fit(tokens, marks[:, SLIPS.index("broken")])
    return np.append(probe.coef_, probe.intercept_)


def write(network: Network, probe: np.ndarray) -> None:
    weights = network.state_dict() | {"probe": torch.tensor(probe)}
    path = Path(models.__file__).with_name("network.safetensors")
    save_file({name: values.half() for name, values in weights.items()}, path, {"credit": _CREDIT})


def main(folder: str) -> None:
    made = examples(Data(Path(folder)))
    meaning, wording = (
        States(TokenStates(model, models.LAYERS[role]))
        for role, model in models.DEFAULT_MODELS.items()
    )
    write(fit(made, meaning), fit_probe(made, wording))


if __name__ == "__main__":
    main(*sys.argv[1:])
