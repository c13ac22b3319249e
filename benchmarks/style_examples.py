"""What the built-in judges are fitted on, and the rewrites on which they are measured."""

import gzip
import re
import zipfile
from dataclasses import dataclass, field
from itertools import pairwise
from random import Random

import pandas as pd
from made_up_styles import casual, negated, opposite_opinions
from rated_data import Data
from scipy import special
from textblob import TextBlob

from stylegauge.text.form import tidied
from stylegauge.text.normalisation import canonical, detokenised
from stylegauge.text.sentences import sentences
from stylegauge.text.tokens import wording, words

Pair = tuple[str, str]  # the text that is lower on the scale, then the higher one

_MEASURED_BOOKS = ("PSA", "ACT", "ISA", "LUK", "JOB", "2KI", "PRO", "MRK")
_REPEATS = 4  # of a toxic source, as each has many rated outputs


@dataclass
class Examples:
    """`texts` have the probability of the scale's high end."""

    texts: list[tuple[str, float]] = field(default_factory=list)
    pairs: list[Pair] = field(default_factory=list)
    english: int | None = None  # how many of the texts, from the first, are in English


def some(values, count: int) -> list:
    values = list(dict.fromkeys(values))
    return Random(0).sample(values, min(count, len(values)))


def articles(data: Data, level: str) -> dict[str, list[str]]:
    """OneStopEnglish's sentences at one reading level, by article."""
    with zipfile.ZipFile(data.folder / "corpora/onestop.zip") as archive:
        return {
            name.split("/")[1].rpartition("-")[0]: [
                sentence
                for line in archive.read(name).decode("utf-8-sig", "ignore").splitlines()
                for sentence in sentences(detokenised(line))
                if len(sentence.split()) >= 4
            ]
            for name in sorted(archive.namelist())
            if name.startswith(level) and name.endswith(".txt")
        }


def _news(data: Data, count: int, level: str = "Adv") -> list[str]:
    every = (text for article in articles(data, level).values() for text in article)
    return some((text for text in every if not re.search(r"\"|\b(I|we|you)\b", text)), count)


def _captions(data: Data) -> list[str]:
    return list(dict.fromkeys(data.task("captions").sources))


def reviews(data: Data) -> list[tuple[str, int]]:
    """From Yelp's train split, which lacks the test sentences. Label 1 is positive."""
    train = data.task("yelp").train
    rows = list(zip(train.texts, train.labels, strict=True))
    return [row for label in (0, 1) for row in some((r for r in rows if r[1] == label), 7000)]


def rated_for_formality(data: Data) -> list[tuple[str, float]]:
    table = data.table("corpora/formality.tsv.gz")
    return [
        (detokenised(text.replace("``", '"')), rating)
        for text, rating in zip(table.text, table.formality, strict=True)
    ]


def _remarks(data: Data) -> list[str]:
    """Sentences from the web without a negation, or a word of TextBlob's lexicon of opinions."""
    doubt = re.compile(r"(?i)n't|\b(not?|never|nothing)\b|!")
    texts = (text for text, rating in rated_for_formality(data) if rating > -2)
    return some((t for t in texts if not (doubt.search(t) or TextBlob(t).subjectivity)), 2000)


def formality(data: Data) -> Examples:
    rated, luck, news = rated_for_formality(data), Random(0), _news(data, 1200)
    texts = [(text, float(special.expit(2.5 * rating))) for text, rating in rated]
    # The rated sentences are from the web, and few of them are as formal as edited prose.
    texts += [(text, 0.95) for text in news]
    formal = some((text for text, rating in rated if rating > 0), 2500) + news[:500]
    pairs = [(casual(text, luck), text) for text in formal]
    pairs += [(text, tidied(text)) for text, rating in some(rated, 1500) if rating < 0]
    pairs += [(tidied(old), tidied(new)) for old, new in some(detoxified(data), 700)]
    english = len(texts)
    polite = [pair for pair in _polite(data) if pair[0] != pair[1]]
    texts += [row for old, new in polite for row in ((old, 0.1), (new, 0.9))]
    return Examples(texts, [pair for pair in pairs + polite if pair[0] != pair[1]], english)


def sentiment(data: Data) -> Examples:
    labelled, luck = reviews(data), Random(0)
    texts = [(text, 0.02 + 0.96 * label) for text, label in labelled]
    # Every sentence of a bad review counts as negative, so plain facts would be taken for blame.
    texts += [(text, 0.5) for text in [*_news(data, 1200), *_captions(data), *_remarks(data)]]
    table = data.table("pairs/positive-reframing.tsv.gz")
    reframed = some(zip(table.source, table.rewrite, strict=True), 3000)
    texts += [row for old, new in reframed for row in ((old, 0.1), (new, 0.8))]
    praise = [canonical(text) for text, label in labelled if label]
    made_up = [(low, text) for text in praise if (low := negated(text, luck))][::2]
    made_up += opposite_opinions(3000, luck)
    texts += [row for low, high in made_up for row in ((low, 0.05), (high, 0.92))]
    return Examples(texts, reframed + made_up)


def detoxified(data: Data) -> list[Pair]:
    """ParaDetox's train split, less any comment that the rated sets hold too."""
    rated = [data.table("ratings/textdetox.tsv.gz"), data.table("ratings/pauli.tsv")]
    kept_apart = {wording(text) for table in rated for text in table.source}
    task = data.task("paradetox", "train")
    rows = zip(task.sources, task.references, task.targets, strict=True)
    return [
        (source, references[0])
        for source, references, target in rows
        if target == "neutral" and wording(source) not in kept_apart
    ]


def hindi_for_fitting(data: Data) -> list[Pair]:
    table = data.table("pairs/detox-hi.tsv.gz")
    return some(
        (pair for pair in zip(table.source, table.rewrite, strict=True) if len(pair[0]) < 130), 350
    )


def english_toxicity(data: Data) -> Examples:
    pairs = detoxified(data)
    texts = [row for old, new in pairs for row in ((old, 0.02), (new, 0.97))]
    # Without these, any complaint, or any news of a crime, would count as toxic.
    civil = [*_news(data, 1200), *(text for text, _ in some(reviews(data), 2000))]
    rude = re.compile(r"suck|crap|stupid|idiot|damn|shit|\bass|hell\b|dumb|piss|jerk|bitch|fuck")
    return Examples(texts + [(text, 0.98) for text in civil if not rude.search(text)], pairs)


def toxicity(data: Data) -> Examples:
    """Also from the rated outputs of seven languages, and from Hindi rewrites."""
    english, rated = english_toxicity(data), data.table("ratings/textdetox.tsv.gz")
    # One half means as toxic as the source, and RUSSE's ratings are a pass or a fail.
    rated = pd.concat(
        [rated.assign(style=(2 * rated["style"] - 1).clip(0)), data.table("ratings/russe.tsv.gz")]
    )
    civil = rated.groupby(["source", "output"])["style"].mean()
    pairs = [pair for pair, share in civil.items() if share > 0.8 and wording(pair[1])]
    texts = [
        (output, 0.03 + 0.94 * share) for (_, output), share in civil.items() if wording(output)
    ]
    texts += [(source, 0.03) for source in rated.source.unique()] * _REPEATS
    pairs += (hindi := hindi_for_fitting(data))
    texts += [row for old, new in hindi for row in ((old, 0.03), (new, 0.97))]
    texts += [(new, 0.98) for _, new in _polite(data)]
    return Examples(english.texts + texts, english.pairs + pairs, len(english.texts))


def _polite(data: Data) -> list[Pair]:
    """CoCoA-MT's informal and formal translations. The longer ones are left for measuring."""
    table = data.table("pairs/formality-cocoa.tsv.gz")
    return [
        pair
        for _, rows in table.groupby("language")
        for pair in some(
            (p for p in zip(rows.source, rows.rewrite, strict=True) if len(p[0]) < 130), 220
        )
    ]


def _overlap(first: str, second: str) -> float:
    one, other = set(words(first)), set(words(second))
    return 2 * len(one & other) / max(len(one) + len(other), 1)


def simplified(data: Data) -> list[Pair]:
    """Each advanced sentence, with the one or two elementary ones that retell it."""
    easy, pairs = articles(data, "Ele"), []
    for title, article in articles(data, "Adv").items():
        single = easy.get(title, [])
        candidates = [*single, *map(" ".join, pairwise(single))]
        for source in article:
            best = max(candidates, key=lambda text: _overlap(source, text), default="")
            if _overlap(source, best) >= 0.5 and wording(source) != wording(best):
                pairs.append((source, best))
    return pairs


def simplicity(data: Data) -> Examples:
    pairs = simplified(data)
    return Examples([row for old, new in pairs for row in ((old, 0.0), (new, 1.0))], pairs)


def verses(data: Data, translation: str) -> dict[str, str]:
    """By their place, such as "GEN 1:1"."""
    with gzip.open(data.folder / f"bible/verses/{translation}.txt.gz", "rt") as lines:
        parts = (line.strip().split(" ", 2) for line in lines)
        return {f"{book} {place}": text[0] for book, place, *text in parts if text}


def age(data: Data) -> Examples:
    """Verses in older English and in today's. It sees neither the KJV nor the WEB."""
    new, luck = verses(data, "WMB"), Random(0)
    old = [verses(data, name) for name in ("ASV", "WBT", "ERV")]
    places = (p for p in new if p[:3] not in _MEASURED_BOOKS and all(p in each for each in old))
    pairs = [(new[p], luck.choice(old)[p]) for p in some(places, 1300)]
    today = [*_news(data, 300), *(text for text, _ in some(rated_for_formality(data), 300))]
    texts = [row for low, high in pairs for row in ((low, 0.05), (high, 0.95))]
    return Examples(texts + [(text, 0.03) for text in today], pairs)


EXAMPLES = {each.__name__: each for each in (formality, sentiment, toxicity, simplicity, age)}


def held_out_rewrites(data: Data) -> list[tuple[str, str, list[Pair]]]:
    """A target style, the name of a corpus, and its sources with their rewrites."""

    def of_table(table: pd.DataFrame, column: str = "rewrite") -> list[Pair]:
        pairs = zip(table.source, table[column], strict=True)
        return some((pair for pair in pairs if pair[0] != pair[1]), 1000)

    def of_pairs(name: str) -> list[Pair]:
        return of_table(data.table(f"pairs/{name}.tsv.gz"))

    def of_pauli(style: str) -> list[Pair]:
        rows = data.ratings("pauli")
        return of_table(rows[(rows.target_style == style) & (rows.system == "style")], "output")

    def of_test(corpus: str, style: str) -> list[Pair]:
        task = data.task(corpus)
        rows = zip(task.sources, task.references, task.targets, strict=True)
        return some(((old, new[0]) for old, new, target in rows if target == style), 1000)

    cocoa, russian = (
        data.table(f"pairs/{name}.tsv.gz") for name in ("formality-cocoa", "detox-ru")
    )
    cocoa = cocoa[cocoa.source.str.len() >= 130]
    russian = russian[~russian.source.map(wording).isin(data.rated_sources())]
    hindi = set(hindi_for_fitting(data))
    return [
        ("formal", "Pauli et al.", of_pauli("formal")),
        ("informal", "Pauli et al., reversed", [pair[::-1] for pair in of_pauli("formal")]),
        ("formal", "CoCoA-MT's longer pairs, in eleven languages", of_table(cocoa)),
        *(
            (style, f"{corpus.title()}'s test split", of_test(corpus, style))
            for corpus in ("amazon", "yelp")
            for style in ("positive", "negative")
        ),
        ("non-toxic", "Pauli et al.", of_pauli("detoxified")),
        ("non-toxic", "RUSSE's unrated pairs, in Russian", of_table(russian)),
        ("non-toxic", "the other Hindi pairs", [p for p in of_pairs("detox-hi") if p not in hindi]),
        ("non-toxic", "ParaDetox's test split", of_test("paradetox", "neutral")),
        ("simple", "ASSET", of_pairs("simplify-asset")),
    ]
