"""The editor, which replaces a few phrases of a sentence.

Two GRUs read the sentence from either end, and learn which phrase fills a gap in each style. A beam
search then makes up to `--max-edits` edits. It weighs two small classifiers of its own, the
probability of each word, and how much it changes. A higher `--edit-cost` keeps more of the source,
and misses the style more often. It pushes every sentence to the new style, even one that has none.
"""

from dataclasses import dataclass

from stylegauge.trainers.settings import setting
from stylegauge.trainers.systems.protocol import SystemTraining
from stylegauge.trainers.systems.word_level import WordLevelSettings, WordLevelSystem


@dataclass(frozen=True)
class EditorSettings(WordLevelSettings):
    """The editor's size and training. Its second phase is the search for edits."""

    editor_steps: int = setting(3600, "The most steps.", least=1)
    editor_epochs: int = setting(15, "The most epochs.", least=1)
    editor_size: int = setting(192, "The width of each GRU.", least=1)
    editor_phrases: int = setting(4800, "The most phrases that it can write.", least=1)
    max_edits: int = setting(4, "The most edits of a sentence.", least=1, second_phase=True)
    edit_cost: float = setting(2.5, "Higher keeps more of the source.", least=0, second_phase=True)


class PhraseEditor(WordLevelSystem):
    """stylegauge's `editor`, which replaces a few phrases of a sentence with others that fit there
    in the new style."""

    name, Settings = "editor", EditorSettings
    settings: EditorSettings

    def fit(self, training: SystemTraining) -> None:
        from stylegauge.trainers.systems.editor.training import train_editor
        from stylegauge.trainers.systems.word_corpus import word_corpus

        corpus = word_corpus(training, self.settings)
        self.tokenizer, self.rows_used = corpus.tokenizer, len(corpus.ids)
        self.model = train_editor(self, corpus, training)
