"""Progress and warnings, on stderr. Silence them through the `stylegauge` logger."""

import logging
import os
import sys
import time


class _Stderr(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = "warning: " if record.levelno >= logging.WARNING else ""
        print(prefix + record.getMessage(), file=sys.stderr, flush=True)


log = logging.getLogger("stylegauge")
log.addHandler(_Stderr())
# Of the processes of one launch, only the first reports.
log.setLevel(logging.INFO if os.environ.get("RANK", "0") == "0" else logging.ERROR)
log.propagate = False


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    if seconds < 90 * 60:
        return f"{seconds / 60:.0f} min"
    return f"{seconds / 3600:.1f} h"


class Countdown:
    """Logs a line per finished step, with the time left. Lines suit a cluster's log too."""

    def __init__(self, total: int) -> None:
        self.total = total
        self.done = 0
        self.started = time.monotonic()

    def step(self, label: str, count: int = 1) -> None:
        self.done += count
        left = (time.monotonic() - self.started) / self.done * (self.total - self.done)
        log.info(f"[{self.done}/{self.total}] {label}, {duration(left)} left")
