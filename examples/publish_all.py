"""Publish the datasets, metrics and models of a folder: `publish_all.py OUT NAMESPACE`."""

import argparse
import json
import sys
from collections.abc import Iterator
from pathlib import Path

import stylegauge
from stylegauge.builders.corpora import CORPORA
from stylegauge.hub.metrics import METRICS


def artifacts(out: Path) -> Iterator[tuple[Path | str, str]]:
    """What there is, each with the name of its repository. What is lacking is printed."""
    manifests = {
        p.parent: json.loads(p.read_bytes()) for p in sorted(out.glob("*/stylegauge.json"))
    }
    for name in ("bible", *CORPORA):
        if out / name in manifests:
            yield out / name, f"stylegauge-{name}"
        else:
            print(f"Not there: {out / name}. Make it with `stylegauge build {name}`.")
    yield from ((name, name) for name in METRICS)
    models = [
        folder
        for folder, manifest in manifests.items()
        if (manifest["kind"] == "model" or manifest.get("models")) and "repository" not in manifest
    ]
    yield from ((folder, f"stylegauge-{folder.name}") for folder in models)
    if not models:
        print(f"Not there: a trained model in {out}. Run a trainer, or a study with --keep-models.")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("namespace")
    visibility = parser.add_mutually_exclusive_group()
    visibility.add_argument("--private", action="store_const", const=True)
    visibility.add_argument("--public", action="store_const", const=False, dest="private")
    parser.add_argument("--stage", type=Path, metavar="DIR")
    arguments, errors = parser.parse_args(), []
    for what, name in artifacts(arguments.out):
        try:
            stage = arguments.stage and arguments.stage / name
            repo_id = f"{arguments.namespace}/{name}"
            for done in stylegauge.publish(what, repo_id, private=arguments.private, stage=stage):
                print(done.get("url") or done["folder"], *["(private)"] * done.get("private", 0))
        except stylegauge.UserError as error:
            errors.append(f"error: {error}\n")
    sys.stderr.writelines(dict.fromkeys(errors))
    return 2 if errors else 0


if __name__ == "__main__":
    sys.exit(main())
