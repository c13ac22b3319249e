"""How an audit's texts are cut into tokens: each part of the test set may have its own script."""

from collections.abc import Mapping, Sequence

from stylegauge.errors import as_user_error
from stylegauge.text.bleu import Bleu


class Tokenisation:
    """`rows` maps the name of a sacrebleu tokeniser to the rows that it cuts."""

    def __init__(
        self, rows: Mapping[str, Sequence[int]], lowercase: bool, sentence_average: bool
    ) -> None:
        self.rows, self.lowercase, self.sentence_average = rows, lowercase, sentence_average
        with as_user_error():
            self.bleus = {
                name: Bleu(tokenize=name, lowercase=lowercase, effective_order=sentence_average)
                for name in sorted(rows)
            }
        # Borrowing compares rows of any two parts, and only characters fit every script.
        shared = "char" if len(rows) > 1 else next(iter(rows))
        self.sentence_bleu = Bleu(tokenize=shared, lowercase=lowercase, effective_order=True)
