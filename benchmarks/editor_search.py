"""The editor's search beside release 0.1.0's, which scores every draft of one sentence at a time.

python benchmarks/editor_search.py MODEL DATASET [ROWS]

MODEL is a trained editor's folder. The old search is taken from git, so run this in a clone.
"""

import importlib
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from datasets import load_dataset
from speed_tools import row, timed
from transformers import PreTrainedTokenizerFast

from stylegauge.trainers.models.editor import Editor

RELEASE = "b892d30"


def released_editor(folder: Path) -> type[Editor]:
    (package := folder / "released").mkdir()
    for name in ("editor", "edit_search", "surface"):
        command = ["git", "show", f"{RELEASE}:trainers/models/{name}.py"]
        code = subprocess.check_output(command, cwd=Path(__file__).parent)
        (package / f"{name}.py").write_bytes(code)
    sys.path.append(str(folder))
    return importlib.import_module("released.editor").Editor


def main(model: str, dataset: str, rows: str = "1000") -> None:
    with tempfile.TemporaryDirectory() as folder:
        editors = [kind.from_pretrained(model) for kind in (released_editor(Path(folder)), Editor)]
    tokenizer = PreTrainedTokenizerFast.from_pretrained(model)
    test = load_dataset(dataset, "transfer", split="test").shuffle(seed=0)[: int(rows)]
    seconds, rewrites = [0.0, 0.0], [list[str](), list[str]()]
    for style, label in editors[0].config.label2id.items():
        texts = [t for t, to in zip(test["text"], test["target_label"], strict=True) if to == label]
        for number, editor in enumerate(editors):
            time, outputs = timed(partial(editor.rewrite, texts, style, tokenizer))
            seconds[number] += time
            rewrites[number] += outputs
    work = f"the editor rewrites {len(rewrites[0]):,} texts"
    differing = sum(old != new for old, new in zip(*rewrites, strict=True))
    check = f"{differing} rewrites differ"
    print(row(work, "release 0.1.0", seconds[0], seconds[1], not differing, check))


if __name__ == "__main__":
    main(*sys.argv[1:])
