"""Three retrains of T5-small on ParaDetox: about 40 minutes of one core."""

import pandas as pd
import pytest

import stylegauge
from tests.support import SHARED, needs_shared

pytestmark = [pytest.mark.acceptance, needs_shared, pytest.mark.usefixtures("model_downloads")]


def test_a_small_t5_beats_copy_and_keywords_on_quality(tmp_path):
    data, out = tmp_path / "paradetox", tmp_path / "t5"
    stylegauge.build_paradetox(data, source=SHARED / "data/corpora/paradetox.tsv")
    stylegauge.retrain(
        data, out, architecture="seq2seq", model="google-t5/t5-small", max_steps=100, seeds=3
    )
    sample = pd.read_parquet(out / "rows.parquet").query("system == 'seq2seq' and row % 6 == 0")
    results = stylegauge.audit(
        sample, dataset=data, common_rows=True, normalise=True, metric="quality"
    )
    beaten = {each["second"] for each in results["floor_comparisons"] if each["beats_floor"]}
    assert {"copy", "keywords"} <= beaten
