"""The GRU autoencoders of Tikhonov et al., and their rival by Tian et al."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

from stylegauge.trainers.settings import setting
from stylegauge.trainers.systems.protocol import SystemTraining
from stylegauge.trainers.systems.word_level import WordLevelSettings, WordLevelSystem


@dataclass(frozen=True)
class GruSettings(WordLevelSettings):
    """The sizes of the networks, the lengths of the two phases, and the weights of the losses."""

    embedding_size: int = setting(96, "The width of a word.", least=1, paper=100)
    content_size: int = setting(128, "The width of z.", least=1, paper=500)
    style_size: int = setting(32, "The width of a style.", least=1, paper=200)
    attention_size: int = setting(64, "The width of the additive attention.", least=1, paper=700)
    tie_output: bool = setting(True, "Choose words by their embeddings.", paper=False)
    classifier_embedding_size: int = setting(32, "The width of a word in D.", least=1, paper=100)
    classifier_filters: int = setting(32, "D's filters of each width.", least=1, paper=128)
    dropout: float = setting(0.0, "The share of units dropped.", least=0, most=0.9, paper=0.5)
    word_dropout: float = setting(
        0.05, "The share of source words hidden.", least=0, most=0.9, paper=0.0
    )
    word_slips: float = setting(
        0.15, "The share of G's earlier words that are wrong.", least=0, most=0.9, paper=0.0
    )
    style_swaps: float = setting(
        0.7, "The share of telling words that G must put back.", least=0, most=1, paper=0.0
    )
    reconstruction_steps: int = setting(
        1000, "Steps of the first phase; 0 for its epochs.", least=0, paper=0
    )
    reconstruction_epochs: int = setting(
        10, "Epochs of the first phase.", least=1, unless="reconstruction_steps"
    )
    transfer_steps: int = setting(
        500, "Steps of the second phase; 0 for its epochs.", least=0, paper=0, second_phase=True
    )
    transfer_epochs: int = setting(
        5, "Epochs of the second phase.", least=1, unless="transfer_steps", second_phase=True
    )
    learning_rate: float = setting(
        1e-3, "Adam's rate in the second phase.", above=0, paper=5e-4, second_phase=True
    )
    gumbel: bool = setting(True, "Add Gumbel noise to soft words.", paper=False, second_phase=True)
    standardise_z: bool = setting(
        True, "Standardise z over the batch before D_z reads it.", paper=False, second_phase=True
    )
    detach_end: bool = setting(
        True, "Pass no gradient to the last token of a soft sentence.", second_phase=True
    )
    lambda_c: float = setting(0.15, "The weight of L_c.", least=0, paper=0.1, second_phase=True)
    lambda_z: float = setting(0.1, "The weight of L_z.", least=0, paper=0.5, second_phase=True)
    lambda_dz: float = setting(1.0, "The weight of L_Dz.", least=0, paper=0.5, second_phase=True)
    lambda_cos: float = setting(
        10.0, "The weight of L_cos.", least=0, paper=3000.0, second_phase=True
    )
    lambda_cos_other: float = setting(
        10.0, "The weight of L_cos⁻.", least=0, paper=3000.0, second_phase=True
    )
    lambda_lm: float = setting(
        0.25, "The weight of L_lm, as a multiple of L_c's.", least=0, second_phase=True
    )
    lambda_pos: float = setting(
        0.05, "The weight of L_pos, as a multiple of L_c's.", least=0, second_phase=True
    )


class Gru(WordLevelSystem):
    """An architecture of the paper: it learns to reconstruct, and then takes its `losses` too."""

    name, Settings, shared_start = "gru", GruSettings, "reconstruction"
    habit = "It mostly swaps single words, and not always for one that fits"
    origin_of_method = (
        "Tikhonov, Shibaev, Nagaev, Nugmanova and Yamshchikov, *Style Transfer for Texts: Retrain, "
        "Report Errors, Compare with Rewrites*"
    )
    losses: ClassVar[tuple[str, ...]]  # names in objective.LOSSES
    settings: GruSettings

    def fit(self, training: SystemTraining) -> None:
        from stylegauge.trainers.systems.gru.training import train_gru
        from stylegauge.trainers.systems.word_corpus import word_corpus

        corpus = word_corpus(training, self.settings)
        self.tokenizer, self.rows_used = corpus.tokenizer, len(corpus.ids)
        self.model = train_gru(self, corpus, training)

    @classmethod
    def settings_read(cls) -> set[str]:
        """The weight of L_c is `lambda_c`, and so on."""
        weights = {"lambda" + loss.removeprefix("L").lower() for loss in cls.losses}
        return {n for n in super().settings_read() if n in weights or not n.startswith("lambda_")}

    @classmethod
    def card(cls, conditions: Mapping[str, object]) -> dict[str, str]:
        return super().card(conditions) | {
            "summary": f"A GRU encoder and generator with attention, in the `{cls.name}` "
            f"architecture of {cls.origin_of_method}."
        }


class Baseline(Gru):
    """The rewrite must have the target style, and give back the source's z."""

    name, losses = "baseline", ("L_c", "L_z")


class Discriminator(Gru):
    """The baseline, with an adversary that keeps the style out of z."""

    name, losses = "discriminator", ("L_c", "L_z", "L_Dz")


class ShiftedAutoencoder(Gru):
    """The baseline, with z held in place by its cosine, in either style."""

    name, losses = "sae", ("L_c", "L_z", "L_cos", "L_cos_other")


class ShiftedAutoencoderWithDiscriminator(Gru):
    """The baseline with both additions."""

    name, losses = "sae_discriminator", ("L_c", "L_z", "L_Dz", "L_cos", "L_cos_other")


class Structured(Gru):
    """The rewrite must have the target style, be probable, and keep the source's nouns."""

    name, losses = "structured", ("L_c", "L_lm", "L_pos")
    origin_of_method = (
        "Tian, Hu and Yu, *Structured Content Preservation for Unsupervised Text Style Transfer*"
    )
