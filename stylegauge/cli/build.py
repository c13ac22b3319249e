"""`stylegauge build`."""

import stylegauge
from stylegauge.builders import options
from stylegauge.builders.corpora import CORPORA
from stylegauge.cli.options import flags_of
from stylegauge.render.numbers import counted
from stylegauge.text.escaping import printable
from stylegauge.trainers.app import new_app

build = new_app(no_args_is_help=True)


def _add_command(name: str, declared: type, summary: str) -> None:
    @build.command(name, help=summary)
    @flags_of(declared)
    def command(**keywords: object) -> None:
        manifest = getattr(stylegauge, f"build_{name}")(**keywords)
        configs, styles = counted(len(manifest["configs"]), "config"), ", ".join(manifest["styles"])
        print(printable(f"Dataset: {keywords['out']} ({configs} of {styles})"))
        if note := manifest.get("note"):
            print(note)


_add_command(
    "bible",
    options.BibleOptions,
    "Parallel Bibles, with a config for each overlap α and number of styles k.",
)
_add_command(
    "parallel",
    options.ParallelOptions,
    "Your own parallel text, for the overlap study and for transfer.",
)
_add_command(
    "labelled",
    options.LabelledOptions,
    "Your own text and labels, with no alignment: for judges and transfer training.",
)
for _name, _corpus in CORPORA.items():
    _add_command(_name, options.CorpusOptions, f"{_corpus.title}.")
