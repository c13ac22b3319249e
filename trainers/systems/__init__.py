"""The kinds of style transfer system."""

from stylegauge.kinds import Kinds
from stylegauge.trainers.systems.protocol import System

# `--help` imports these modules for their settings, so each imports its libraries inside `fit`.
SYSTEMS = Kinds[type[System]](
    __name__,
    {
        "baseline": "gru:Baseline",
        "discriminator": "gru:Discriminator",
        "sae": "gru:ShiftedAutoencoder",
        "sae_discriminator": "gru:ShiftedAutoencoderWithDiscriminator",
        "structured": "gru:Structured",
        "editor": "editor:PhraseEditor",
        "seq2seq": "seq2seq:Seq2Seq",
        "prompted": "prompted:Prompted",
    },
)
PAPER_SYSTEMS = ("baseline", "discriminator", "sae", "sae_discriminator")  # retrain's default
