"""Every warning of a command is in its results and its report, in words that can be shared."""

import json
import logging

import pytest

import stylegauge
from stylegauge.studies.output import shareable
from tests.support import held_out, tiny_model

pytestmark = pytest.mark.usefixtures("blank_figures")


def notices(results):
    return [each["message"] for each in results["warnings"] if each["code"] == "notice"]


def test_a_guessed_encoding_reaches_an_audits_results_without_folder_or_text(tmp_path):
    folder = tmp_path / "alice smith"
    folder.mkdir()
    lines = [f"le café numéro {n} était très agréable à côté" for n in range(30)]
    (folder / "out.txt").write_bytes("\n".join(lines).encode("cp1252"))
    results = stylegauge.audit([folder / "out.txt"], sources=lines, out=tmp_path / "audit")
    (notice,) = notices(results)
    assert notice.startswith("out.txt is not Unicode, and was read as cp125")
    stored = (tmp_path / "audit/results.json").read_text("utf-8")
    assert notices(json.loads(stored)) == [notice]
    assert "alice" not in stored and "caf" not in stored
    assert "out.txt is not Unicode" in (tmp_path / "audit/report.html").read_text("utf-8")


def test_a_warning_reaches_a_shortcut_report_even_with_the_logger_silenced(tmp_path, caplog):
    caplog.set_level(logging.ERROR, "stylegauge")
    table = held_out(rows=300)
    table.loc[table.index[table.label == "a"][0], "label"] = "A"
    (notice,) = notices(stylegauge.shortcut(table, out=tmp_path))
    assert "'a', 'A' are read as one" in notice
    assert "are read as one" in (tmp_path / "report.html").read_text("utf-8")
    assert notices(stylegauge.shortcut(held_out(rows=300))) == []


def test_the_results_record_which_version_of_a_model_ran(tmp_path):
    texts = [f"the soup number {n} was cold" for n in range(8)]
    hashes = []
    for width in (32, 48):
        model = tiny_model(tmp_path / "encoder", texts=texts, intermediate_size=width)
        results = stylegauge.audit({"a": texts}, sources=texts, metric={"similarity": model})
        hashes.append(results["models"]["encoder"])
    assert all(hashes) and hashes[0] != hashes[1]


def test_only_folders_and_passages_are_taken_out(tmp_path):
    message = f"{tmp_path}/a.csv ({tmp_path}/b.csv): it's 'custom_id' and/or 'the soup was cold'."
    assert shareable(message) == "a.csv (b.csv): it's 'custom_id' and/or '…'."
    assert shareable("See http://127.0.0.1/v1 for 1/2.") == "See http://127.0.0.1/v1 for 1/2."
