import json

import pytest

import stylegauge
from stylegauge import UserError
from stylegauge.files.migrations.earlier_defaults import earlier_settings
from stylegauge.trainers.classifiers.choice import choose_learner
from stylegauge.trainers.systems.choice import choose_systems, unused_settings


@pytest.mark.parametrize(
    ("architectures", "settings", "message"),
    [
        (["editor"], {"learning_rate": 0.5}, "editor would not use --learning-rate"),
        (["editor"], {"lora_rank": 8}, "--lora-rank. Add --architecture seq2seq,"),
        (["baseline", "sae"], {"max_edits": 2}, "--max-edits. Add --architecture editor,"),
        (["baseline"], {"lambda_dz": 2}, "Add --architecture discriminator or sae_discriminator,"),
        (["structured"], {"lambda_z": 2}, "structured would not use --lambda-z"),
        (["sae"], {"transfer_epochs": 5}, "no effect while --transfer-steps is 500"),
        (["sae"], {"reconstruction_epochs": 2, "reconstruction_steps": 9}, "-steps is 9"),
    ],
)
def test_a_setting_that_no_system_would_read_is_refused(architectures, settings, message):
    with pytest.raises(UserError, match=message):
        choose_systems(architectures, "cpu", settings)


def test_a_setting_that_one_system_reads_is_taken():
    settings = {"max_edits": 2, "lambda_cos_other": 3, "transfer_epochs": 2, "transfer_steps": 0}
    editor, sae = (each.settings for each in choose_systems(["editor", "sae"], "cpu", settings))
    assert (editor.max_edits, sae.lambda_cos_other, sae.transfer_epochs) == (2, 3, 2)


def test_the_command_refuses_it_before_it_writes(reviews, tmp_path):
    with pytest.raises(UserError, match="would not use"):
        stylegauge.retrain(reviews, tmp_path / "out", architecture="editor", learning_rate=0.5)
    assert not (tmp_path / "out").exists()


def test_work_of_the_first_release_goes_on_with_a_setting_that_it_never_read(tmp_path, capsys):
    (runs := tmp_path / ".stylegauge/runs/old").mkdir(parents=True)
    gru = {"word_slips": 0.15, "tie_output": True, "classifier_filters": 32}
    (runs / "conditions.json").write_text(json.dumps(gru))
    given = {"lambda_dz": 2}
    unused = unused_settings(["baseline"], given)
    assert earlier_settings(given, unused, "cpu", tmp_path, overwrite=True) == {}
    inherited = earlier_settings(given, unused, "cpu", tmp_path, overwrite=False)
    (system,) = choose_systems(["baseline"], "cpu", given, inherited)
    assert (system.settings.lambda_dz, system.settings.style_swaps) == (2, 0)
    assert "would not use --lambda-dz. It is ignored" in capsys.readouterr().err


def test_a_preset_that_would_change_nothing_is_refused():
    with pytest.raises(UserError, match="prompted has no --preset paper"):
        choose_systems(["prompted"], "paper", {"model": "any"})
    with pytest.raises(UserError, match="--preset paper is for a pretrained model"):
        choose_learner(object(), "paper", {}, False)
