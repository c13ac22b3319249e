import threading

import pytest

from stylegauge import progress


def test_slow_work_says_what_it_is_doing(monkeypatch):
    lines, heard = [], threading.Event()
    monkeypatch.setattr(progress, "_SILENT_SECONDS", 0.2)
    monkeypatch.setattr(progress.log, "info", lambda line: (lines.append(line), heard.set()))
    with progress.activity("auditing"), progress.activity("scoring"):
        assert heard.wait(10)
    assert lines[0].startswith("auditing: scoring, ") and lines[0].endswith(" s so far")


def test_quick_work_is_silent_and_a_failure_leaves_nothing_running(capsys):
    threads = set(threading.enumerate())
    with pytest.raises(ZeroDivisionError), progress.activity("dividing"):
        _ = 1 / 0
    assert capsys.readouterr().err == "" and set(threading.enumerate()) <= threads
