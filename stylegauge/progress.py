"""Progress and warnings, on stderr. Silence them through the `stylegauge` logger.

They are plain lines, since jobs run on clusters: in a log file, tqdm's bar piles up on one line,
and rich's shows nothing until the work is over. In a terminal, passing lines replace each other.
"""

import logging
import os
import shutil
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

_SILENT_SECONDS = 8.0
_SECONDS_PER_LINE = 5.0
_ERASE = "\x1b[2K"  # the line that the cursor is on


class _Stderr(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        line = "warning: " * (record.levelno >= logging.WARNING) + record.getMessage()
        if not _can_erase():
            print(line, file=sys.stderr, flush=True)
        elif getattr(record, "is_passing", False):
            shown = line[: shutil.get_terminal_size().columns - 1]
            print(f"{_ERASE}{shown}\r", end="", file=sys.stderr, flush=True)
        else:
            print(_ERASE + line, file=sys.stderr, flush=True)


def _can_erase() -> bool:
    return os.name == "posix" and os.environ.get("TERM") != "dumb" and sys.stderr.isatty()


_logger = logging.getLogger("stylegauge")
if not _logger.handlers:  # a published metric has a copy of this file
    _logger.addHandler(_Stderr())
# Of the processes of one launch, only the first reports.
_logger.setLevel(logging.INFO if os.environ.get("RANK", "0") == "0" else logging.ERROR)
_logger.propagate = False
_recordings: dict[object, list[str]] = {}  # not by context, as a server's threads warn too


class _Log(logging.LoggerAdapter):
    """A warning is recorded even where the user has silenced the logger."""

    def warning(self, msg: object, *args: object, **kwargs: Any) -> None:
        if record_warning(str(msg)):
            super().warning(msg, *args, **kwargs)

    def passing(self, message: str) -> None:
        """Of no more use once the next line is there."""
        self.logger.info(message, extra={"is_passing": True})


log = _Log(_logger)


def record_warning(message: str) -> bool:
    """False if it is recorded already, as when a study trains many times on like data."""
    recordings = list(_recordings.values())
    lacking = [messages for messages in recordings if message not in messages]
    for messages in lacking:
        messages.append(message)
    return bool(lacking) or not recordings


@contextmanager
def recorded_warnings() -> Iterator[list[str]]:
    """Gives a list that gains each warning."""
    _recordings[key := object()] = []
    try:
        yield _recordings[key]
    finally:
        del _recordings[key]


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    if seconds < 90 * 60:
        return f"{seconds / 60:.0f} min"
    return f"{seconds / 3600:.1f} h"


_counts_down: ContextVar[bool] = ContextVar("counts down", default=True)


class Countdown:
    """Logs finished steps, with the time left. Lines suit a cluster's log too.

    Where the steps differ in size, `work` is that of them all.
    """

    def __init__(self, total: int, work: float | None = None) -> None:
        self._total, self._work = total, total if work is None else work
        self._done, self._worked = 0, 0.0
        self._started = self._last_line = time.monotonic()

    def step(self, label: str) -> None:
        self._done, self._worked = self._done + 1, self._worked + 1
        self._report(label)

    def tick(self, label: str, count: int, work: float | None = None) -> None:
        """For quick steps, of which it logs only one now and then."""
        self._done += count
        self._worked += count if work is None else work
        now = time.monotonic()
        is_due = now - self._last_line >= max(_SECONDS_PER_LINE, (now - self._started) / 25)
        if is_due and _counts_down.get():
            self._report(label)

    def _report(self, label: str) -> None:
        self._last_line = time.monotonic()
        left = (self._last_line - self._started) / self._worked * (self._work - self._worked)
        log.passing(f"[{self._done}/{self._total}] {label}, {duration(left)} left")


@contextmanager
def without_countdowns() -> Iterator[None]:
    """Around a part of a larger job, where the part's own time left would mislead."""
    token = _counts_down.set(False)
    try:
        yield
    finally:
        _counts_down.reset(token)


class _Heartbeat(threading.Thread):
    """Logs what is being done whenever nothing has been logged for a while."""

    def __init__(self) -> None:
        super().__init__(daemon=True)
        self.labels: list[str] = []
        self.finished = threading.Event()
        self._began = self._last_line = time.monotonic()

    def hear(self, _: logging.LogRecord) -> bool:
        self._last_line = time.monotonic()
        return True

    def run(self) -> None:
        while not self.finished.wait(self._patience() / 8):
            now = time.monotonic()
            if now - self._last_line >= self._patience():
                log.passing(f"{': '.join(self.labels)}, {duration(now - self._began)} so far")
                self._last_line = now

    def _patience(self) -> float:
        # Lines thin out in a job of hours, so that they do not fill its log.
        return max(_SILENT_SECONDS, (time.monotonic() - self._began) / 20)


_heartbeat: ContextVar[_Heartbeat | None] = ContextVar("heartbeat", default=None)


@contextmanager
def activity(label: str) -> Iterator[None]:
    """Names work that may be slow, and keeps it from being silent. Quick work logs nothing.

    It may be nested, and may decorate a function.
    """
    outer = _heartbeat.get()
    heartbeat = outer or _Heartbeat()
    heartbeat.labels.append(label)
    if outer is None:
        _heartbeat.set(heartbeat)
        _logger.addFilter(heartbeat.hear)
        heartbeat.start()
    try:
        yield
    finally:
        if outer is None:
            heartbeat.finished.set()
            heartbeat.join()
            _logger.removeFilter(heartbeat.hear)
            _heartbeat.set(None)
            if _can_erase():
                print(_ERASE, end="", file=sys.stderr, flush=True)
        heartbeat.labels.pop()
