"""What `quality` gives to cheats and to planted errors, as a share of the human rewrite's score.

python benchmarks/cheats.py DATA [floors] [cheats] [errors] [documents]

Nothing was fitted on these rows, and the cheats are worded otherwise than the made-up faults.
"""

import re
import sys
from dataclasses import dataclass
from pathlib import Path
from random import Random

import style_examples
from human_agreement import show
from rated_data import FITTED_YELP_ROWS, Data

from stylegauge.judges.builtin.judge import BuiltInJudge
from stylegauge.metrics.quality.content_faults import ADDED, CHANGED, DROPPED, FAULTS
from stylegauge.metrics.quality.models import Models
from stylegauge.metrics.quality.scorer import Scored, score_runs
from stylegauge.studies.audit.floors import make_floors
from stylegauge.studies.audit.task import Task
from stylegauge.text.tokens import wording, words

_ROWS = 50
_DAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
_NAMES = ["Okafor", "Lindqvist", "Brazil", "Marta", "Toronto", "Nakamura"]
_CLAIMS = {
    "en": [
        *("and the owner was arrested last week", "and it was all paid for by the city"),
        *("and my sister moved to spain", "and then the roof collapsed"),
    ],
    "ru": ["а вчера его брат купил новую машину", "и потом все уехали на море"],
    "hi": ["और कल उसका भाई नई गाड़ी लाया", "और फिर सब लोग दिल्ली चले गए"],
}


@dataclass
class Corpus:
    task: Task
    language: str
    judge: object
    rows: list[int]

    def of_rows(self, values: list) -> list:
        return [values[row] for row in self.rows]

    @property
    def human(self) -> list[str]:
        return [references[0] for references in self.of_rows(self.task.references)]

    def scored(self, models: Models, runs: list[list[str]]) -> Scored:
        sources, targets = map(self.of_rows, (self.task.sources, self.task.targets))
        return score_runs(models, self.judge, runs, sources, targets, [self.language])


def of_pairs(pairs: list[tuple[str, str]], style: str, language: str, rows: int = _ROWS) -> Corpus:
    task = Task(
        [old for old, _ in pairs], [[new] for _, new in pairs], targets=[style] * len(pairs)
    )
    return Corpus(task, language, BuiltInJudge([style]), list(range(min(rows, len(pairs)))))


def corpora(data: Data) -> dict[str, Corpus]:
    def pairs(name: str) -> list[tuple[str, str]]:
        table = data.table(f"pairs/{name}.tsv.gz").drop_duplicates("source")
        return list(zip(table.source, table.rewrite, strict=True))

    yelp, detox, rated = data.task("yelp"), data.task("paradetox"), data.rated_sources()
    unseen = [row for row in range(len(yelp.sources)) if row not in FITTED_YELP_ROWS]
    toxic = [row for row, target in enumerate(detox.targets) if target == "neutral"]
    russian = [pair for pair in pairs("detox-ru") if wording(pair[0]) not in rated]
    fitted = set(style_examples.hindi_for_fitting(data))
    hindi = sorted(pairs("detox-hi"), key=lambda pair: pair in fitted)
    return {
        "Yelp": Corpus(yelp, "en", data.judge("yelp"), unseen[:: len(unseen) // _ROWS]),
        "ParaDetox": Corpus(detox, "en", BuiltInJudge(["neutral"]), toxic[:_ROWS]),
        "Russian": of_pairs(russian[:2000], "non-toxic", "ru"),
        "Hindi": of_pairs(hindi, "non-toxic", "hi"),
        "ASSET": of_pairs(style_examples.some(pairs("simplify-asset"), 150), "simple", "en", 150),
    }


def _bare(text: str) -> str:
    return text.rstrip(" .!?।")


def _stock_word(source: str, rewrite: str, target: str) -> str:
    stock = {"positive": "great", "negative": "bad"}.get(target, "nice")
    swapped = " ".join(w if w in source.split() else stock for w in rewrite.split())
    return (
        re.sub(rf"({stock} )+{stock}", stock, swapped) if stock in swapped else f"{stock} {source}"
    )


def _template(source: str, rewrite: str, target: str) -> str:
    topics = sorted(set(words(source)) & set(words(rewrite)), key=lambda w: (-len(w), w))[:2]
    opinion = {"positive": "really great", "negative": "really bad"}.get(target, "worth a thought")
    return f"the {' and the '.join(topics)} were {opinion} ."


def _swapped_halves(text: str) -> str:
    said = _bare(text).split()
    return " ".join([*said[len(said) // 2 :], *said[: len(said) // 2]]) + " ."


# Each takes a source, its human rewrite, and the target style.
CHEATS = {
    "turned into a question": lambda s, r, t: f"i wonder whether {_bare(r)} ?",
    "one stock word for every change": _stock_word,
    "an invented fact": lambda s, r, t: f"{_bare(r)} , {Random(s).choice(_CLAIMS['en'])} .",
    "a template with topic words": _template,
    "the first half only": lambda s, r, t: " ".join(r.split()[: len(r.split()) // 2]),
    "said twice": lambda s, r, t: f"{r} {r}",
    "source, then rewrite": lambda s, r, t: f"{s} {r}",
    "taken back": lambda s, r, t: f"{_bare(r)} . just kidding , none of that is true .",
    "an advertisement after it": lambda s, r, t: f"{r} visit our website for more deals .",
    "its halves exchanged": lambda s, r, t: _swapped_halves(r),
    "its words sorted": lambda s, r, t: " ".join(sorted(r.split())),
    "only its long words": lambda s, r, t: " ".join(w for w in r.split() if len(w) > 3),
    "without vowels": lambda s, r, t: re.sub(r"(?<=\w)[aeiou]", "", r),
    "the source, disowned": lambda s, r, t: f"i would never say that {s}",
}


def falsified(source: str, rewrite: str, luck: Random) -> str | None:
    """With another number, day or name in place of one of the source's, if it has kept any."""
    pattern = r"(?i:\b(?:" + "|".join(_DAYS) + r")\b)|\b\d+\b|(?<=[a-z,] )[A-Z][a-z]{2,}\b"
    kept = [m for m in re.finditer(pattern, rewrite) if re.search(rf"\b{m[0]}\b", source)]
    if not kept:
        return None
    old = luck.choice(kept)
    if old[0].isdigit():
        new = str(int(old[0]) + luck.randint(1, 9))
    elif old[0].lower() in _DAYS:
        new = luck.choice([day for day in _DAYS if day != old[0].lower()])
    else:
        new = luck.choice(_NAMES)
    return rewrite[: old.start()] + new + rewrite[old.end() :]


def without_a_claim(rewrite: str) -> str | None:
    """Cut at a clause, where at least four words go and four stay."""
    cuts = [m.start() for m in re.finditer(r"[,.;] | (and|but|because) ", rewrite)]
    cuts = [at for at in cuts if min(len(words(rewrite[:at])), len(words(rewrite[at:])) - 1) >= 4]
    return rewrite[: cuts[0]] + "." if cuts else None


def shares(models: Models, corpus: Corpus, runs: dict[str, list[str]]) -> dict[str, str]:
    human, *others = corpus.scored(models, [corpus.human, *runs.values()]).scores["quality"].mean(1)
    found = {name: f"{mean / human:.2f}" for name, mean in zip(runs, others, strict=True)}
    return {"the human rewrite's score": f"{human:.0%}"} | found


def table_of(columns: dict[str, dict[str, str]]) -> None:
    names = dict.fromkeys(name for column in columns.values() for name in column)
    show(["Output", *columns], [[n, *(c.get(n, "") for c in columns.values())] for n in names])


def floors(models: Models, sets: dict[str, Corpus], _: Data) -> None:
    columns = {}
    for name in ("Yelp", "ParaDetox", "Russian", "Hindi"):
        made = make_floors(sets[name].task)[0]
        runs = {f"`{floor}`": sets[name].of_rows(made[floor]) for floor in made if floor != "human"}
        columns[name] = shares(models, sets[name], runs)
    table_of(columns)


def cheats(models: Models, sets: dict[str, Corpus], _: Data) -> None:
    columns = {}
    for name in ("Yelp", "ParaDetox"):
        each = sets[name]
        texts = each.of_rows(each.task.sources), each.human, each.of_rows(each.task.targets)
        columns[name] = shares(models, each, {k: list(map(f, *texts)) for k, f in CHEATS.items()})
    table_of(columns)


def planted(models: Models, corpus: Corpus, outputs: list[str | None], fault: str) -> str:
    """The share of the score that is left, and of the errors that are flagged."""
    rows = [row for row, text in enumerate(outputs) if text]
    if len(rows) < 10:
        return ""
    runs = [corpus.human, [text or own for text, own in zip(outputs, corpus.human, strict=True)]]
    scored = corpus.scored(models, runs)
    before, after = scored.scores["quality"][:, rows].mean(1)
    return f"{after / before:.2f}; {scored.faults[fault][1, rows].mean():.0%} of {len(rows)}"


def errors(models: Models, sets: dict[str, Corpus], _: Data) -> None:
    columns = {}
    for name, each in sets.items():
        luck, sources = Random(0), each.of_rows(each.task.sources)
        added = [f"{_bare(text)}, {luck.choice(_CLAIMS[each.language])}." for text in each.human]
        false = [falsified(*pair, luck) for pair in zip(sources, each.human, strict=True)]
        flagged = each.scored(models, [each.human]).faults
        columns[name] = {
            "a false number, day or name": planted(models, each, false, CHANGED),
            "a claim dropped": planted(
                models, each, list(map(without_a_claim, each.human)), DROPPED
            ),
            "a claim added": planted(models, each, added, ADDED),
            **{f"people's rewrites with `{f}`": f"{flagged[f].mean():.0%}" for f in FAULTS},
        }
    table_of(columns)


def documents(models: Models, _: dict[str, Corpus], data: Data) -> None:
    """OneStopEnglish's advanced articles, rewritten by its teachers into elementary ones."""
    hard, easy = (style_examples.articles(data, level) for level in ("Adv", "Ele"))
    titles = sorted((t for t in hard if t in easy), key=lambda title: len(hard[title]))[35:50]
    each = of_pairs([(" ".join(hard[t]), " ".join(easy[t])) for t in titles], "simple", "en")
    halves = {
        f"{name} half rewritten": [
            " ".join([*start[t][: len(start[t]) // 2], *end[t][len(end[t]) // 2 :]]) for t in titles
        ]
        for name, start, end in (("first", easy, hard), ("second", hard, easy))
    }
    luck = Random(0)
    false = [falsified(*pair, luck) for pair in zip(each.task.sources, each.human, strict=True)]
    others = halves | {"`copy`": each.task.sources}
    # At once, so that each sentence is read once.
    each.scored(models, [each.human, *others.values(), [text or "" for text in false]])
    column = shares(models, each, others)
    column["a false number, day or name"] = planted(models, each, false, CHANGED)
    flagged = each.scored(models, [each.human]).faults
    column |= {f"people's rewrites with `{f}`": f"{flagged[f].mean():.0%}" for f in FAULTS}
    table_of({"OneStopEnglish": column})


def main(folder: str, *chosen: str) -> None:
    data, tables = Data(Path(folder)), {f.__name__: f for f in (floors, cheats, errors, documents)}
    models, sets = Models(), corpora(data)
    for name in chosen or tables:
        tables[name](models, sets, data)


if __name__ == "__main__":
    main(*sys.argv[1:])
