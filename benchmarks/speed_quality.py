"""The comparison of speed.py between today's `quality` and that of release 0.2.0.

It needs the git history, and $YELP as speed_models.py describes it, with the train split.
"""

import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from speed_models import USUAL_YELP
from speed_tools import Workbench, row, timed

_RELEASE = "e55bece"
_SYSTEMS = ("DualRL", "UnsuperMT_Zhang", "DeleteRetrieve_Li", "CrossAlignment_Shen")
_MOST_GB = 2.5


def _installed_release(folder: Path) -> Path:
    clone, target = folder / "release", folder / "release-installed"
    pip = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", target]
    for command in (
        ["git", "clone", "-q", Path(__file__).resolve().parents[1], clone],
        ["git", "-C", clone, "checkout", "-q", _RELEASE],
        [*pip, clone, "typer"],
    ):
        subprocess.run(command, check=True)
    return target


def _peak_gb(module: str, arguments: list, folder: Path, **environment: str) -> float:
    """Of a command in a process of its own, with an empty cache."""
    folder.mkdir()
    process = subprocess.Popen(
        [sys.executable, "-c", f"from {module} import main; main()", *arguments, "--out", "out"],
        env=os.environ | environment | {"STYLEGAUGE_CACHE": str(folder / "cache")},
        cwd=folder,
        stdout=sys.stderr,
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"The command in {folder.name} failed.")
    return usage.ru_maxrss * 1024 / 1e9


def audit(bench: Workbench) -> Iterator[str]:
    yelp = Path(os.environ.get("YELP") or USUAL_YELP)
    if not yelp.is_dir():
        print("The comparison `quality` needs $YELP, and is left out.", file=sys.stderr)
        return
    dataset, release = bench.folder / "built/out", str(_installed_release(bench.folder))
    build = ["build", "yelp", "--source", yelp / "source"]  # in a format that both can read
    _peak_gb("stylegauge.cli.main", build, bench.folder / "built", PYTHONPATH=release)
    given = ["audit", *(yelp / "systems" / name for name in _SYSTEMS), "--dataset", dataset]
    asked = [*given, "--metric", "quality"]
    ours, memory = timed(lambda: _peak_gb("stylegauge.cli", given, bench.folder / "ours"))
    print(f"Ours took {ours:.0f} s and {memory:.2f} GB.", file=sys.stderr)
    theirs, _ = timed(
        lambda: _peak_gb("stylegauge.cli.main", asked, bench.folder / "theirs", PYTHONPATH=release)
    )
    work, peer = "default audit of four Yelp systems", "release 0.2.0 with `--metric quality`"
    yield row(work, peer, theirs, ours, memory <= _MOST_GB, f"{memory:.2f} GB of memory")
