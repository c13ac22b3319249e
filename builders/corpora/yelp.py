"""Yelp sentences for sentiment transfer, with human rewrites of the test set."""

import hashlib
import os
from functools import partial
from pathlib import Path
from typing import Any

from stylegauge.builders.screening import screen_labelled
from stylegauge.builders.transfer_config import TransferRow, transfer_config
from stylegauge.builders.writer import dataset_folder, write_dataset
from stylegauge.cards.terms import YELP_TERMS
from stylegauge.core.errors import UserError
from stylegauge.files.download import download
from stylegauge.files.text import decode, read_bytes, split_lines

STYLES = ("negative", "positive")
_LI = "lijuncen/Sentiment-and-Style-Transfer/14a48fa3f49a5d0020083830901037a4640deab4/data/yelp"
_LUO = "luofuli/DualRL/f412d903de683cf00ca471a1e413f916911a811c/references/yelp"
_LI_TRAIN_ROWS = 443_259
_SPLIT_FILES = {"train": "train", "validation": "dev", "test": "test"}


class _Files:
    """The corpus's files, from a folder or from their pinned commits, with their hashes."""

    def __init__(self, folder: Path | None) -> None:
        if folder is not None and not folder.is_dir():
            raise UserError(
                f"--source {folder} is not a folder. Give the one with sentiment.train.0."
            )
        self.folder = folder
        self.hashes: dict[str, str] = {}

    def has(self, name: str) -> bool:
        return self.folder is None or (self.folder / name).is_file()

    def lines(self, name: str) -> list[str]:
        if self.folder is not None:
            return self._parse(name, read_bytes(self.folder / name))
        site = os.environ.get("STYLEGAUGE_GITHUB_URL", "https://raw.githubusercontent.com")
        url = f"{site.rstrip('/')}/{_LI if name.startswith('sentiment') else _LUO}/{name}"
        cure = "Try again later, or put the files in a folder and pass --source."
        return download(url, partial(self._parse, name), cure)

    def _parse(self, name: str, data: bytes) -> list[str]:
        self.hashes[name] = hashlib.sha256(data).hexdigest()
        # One of the rewrites was saved as GBK.
        text = decode(data.replace("décor".encode("gbk"), "décor".encode()), name)
        if not text.strip() or text.lstrip().lower().startswith(("<!doctype", "<html")):
            raise UserError(f"{name} holds no sentences. Download or copy it again.")
        return [line.strip() for line in split_lines(text)]


def build_yelp(source: Path | None, out: Path) -> dict[str, Any]:
    with dataset_folder(out) as folder:
        files = _Files(source)
        splits = {name: _rows(files, name) for name in _SPLIT_FILES}
        held_out = {_wording(row) for name in ("validation", "test") for row in splits[name]}
        given = len(splits["train"])
        splits["train"] = [row for row in splits["train"] if _wording(row) not in held_out]
        if not splits["train"]:
            raise UserError("Every training sentence is in dev or test too. Check the train files.")
        record = {
            "corpus": "yelp",
            "source": "folder" if source else "download",
            "license": YELP_TERMS,
            "language": ["en"],
            "styles": list(STYLES),
            "note": None
            if given == _LI_TRAIN_ROWS
            else f"The training split is a stand-in of {given:,} sentences "
            f"({len(splits['train']):,} without those of validation and test), not Li et al.'s "
            f"{_LI_TRAIN_ROWS:,}.",
            "counts": {
                "removed_from_train": given - len(splits["train"]),
                "references": max(len(row.references) for row in splits["test"]),
                "tokenised_references": files.has("reference0.0"),
            },
            "sources": files.hashes,
            "screening": screen_labelled(
                {s: [r.text for r in splits["train"] if r.label == n] for n, s in enumerate(STYLES)}
            ),
        }
        return write_dataset(folder, [transfer_config(STYLES, splits)], record)


def _wording(row: TransferRow) -> str:
    return " ".join(row.text.split())


def _rows(files: _Files, split: str) -> list[TransferRow]:
    rows = []
    for label in (0, 1):
        name = f"sentiment.{_SPLIT_FILES[split]}.{label}"
        texts = files.lines(name)
        while not texts[-1]:
            texts.pop()
        if split == "test" and "" in texts:
            raise UserError(f"{name}, line {texts.index('') + 1} is blank. Restore that sentence.")
        streams = _references(files, label, texts) if split == "test" else []
        rows += [
            TransferRow(text, label, 1 - label, [s[n] for s in streams if s[n]], f"{name}:{n + 1}")
            for n, text in enumerate(texts)
            if text
        ]
    return rows


def _references(files: _Files, label: int, sources: list[str]) -> list[list[str]]:
    """Luo et al.'s tokenised files, of which the first is Li et al.'s; or else Li et al.'s own."""
    numbers = [n for n in range(4) if files.has(f"reference{n}.0") or files.has(f"reference{n}.1")]
    if numbers:
        return [_matching(files, f"reference{n}.{label}", sources) for n in numbers]
    name, rewrites = f"reference.{label}", []
    for number, (line, source) in enumerate(
        zip(_matching(files, name, sources), sources, strict=True), 1
    ):
        quoted, _, rewrite = line.partition("\t")
        if quoted.split() != source.split():
            raise UserError(
                f"{name}, line {number}: expected that line of sentiment.test.{label}, a tab and "
                "its rewrite. Use files of the same test set."
            )
        rewrites.append(rewrite.strip())
    return [rewrites]


def _matching(files: _Files, name: str, sources: list[str]) -> list[str]:
    lines = files.lines(name)
    if len(lines) < len(sources) or any(lines[len(sources) :]):
        raise UserError(
            f"{name} has {len(lines)} lines, and its test file has {len(sources)}. "
            "Give one rewrite per test sentence."
        )
    return lines[: len(sources)]
