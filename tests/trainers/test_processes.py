import sys

import pytest

from tests.support import launch_two

# Registered first, so it runs after every other exit handler.
COUNTS_THREADS = """
import atexit
from pathlib import Path

def gloo_threads():
    return sum("gloo" in name.read_text() for name in Path("/proc/self/task").glob("*/comm"))

atexit.register(lambda: print(f"[had threads: {had}, left: {gloo_threads()}]", flush=True))
from stylegauge.trainers import processes

processes.join()
processes.from_main(None)
had = gloo_threads() > 0
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads the names of threads from /proc")
def test_no_thread_of_gloo_outlives_python(tmp_path):
    (tmp_path / "exit.py").write_text(COUNTS_THREADS)
    printed = launch_two(tmp_path / "exit.py").stdout
    assert printed.count("[had threads: True, left: 0]") == 2, printed
