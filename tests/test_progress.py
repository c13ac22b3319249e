import threading

import pytest

from stylegauge import progress


def test_slow_work_says_what_it_is_doing(monkeypatch):
    lines, heard = [], threading.Event()
    monkeypatch.setattr(progress, "_SILENT_SECONDS", 0.2)
    monkeypatch.setattr(progress.log, "passing", lambda line: (lines.append(line), heard.set()))
    with progress.activity("auditing"), progress.activity("scoring"):
        assert heard.wait(10)
    assert lines[0].startswith("auditing: scoring, ") and lines[0].endswith(" s so far")


def test_quick_work_is_silent_and_a_failure_leaves_nothing_running(capsys):
    threads = set(threading.enumerate())
    with pytest.raises(ZeroDivisionError), progress.activity("dividing"):
        _ = 1 / 0
    assert capsys.readouterr().err == "" and set(threading.enumerate()) <= threads


def test_in_a_terminal_passing_lines_leave_no_trace_and_warnings_stay(capsys, monkeypatch):
    monkeypatch.setattr(progress, "_can_erase", lambda: True)
    with progress.activity("auditing"):
        progress.log.passing("1 of 2")
        progress.log.warning("odd")
        progress.log.passing("2 of 2")
    lines = capsys.readouterr().err.split("\n")
    assert [line.rpartition("\x1b[2K")[2] for line in lines] == ["warning: odd", ""]
