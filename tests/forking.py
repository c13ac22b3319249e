"""Child processes that start with the large third-party libraries imported, which saves each
several seconds. They import stylegauge anew, as any process does."""

import atexit
import contextlib
import gc
import importlib
import multiprocessing
import multiprocessing.connection
import os
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
_LIBRARIES = (
    "accelerate",
    "datasets",
    "matplotlib.figure",
    "pytest",  # multiprocessing runs the imports of the main script in each child
    "sklearn.svm",
    "transformers.modeling_utils",
    "transformers.pipelines",
)
_IS_SERVER = "STYLEGAUGE_TESTS_FORK_SERVER"
_CONTEXT = multiprocessing.get_context("forkserver")

if os.environ.pop(_IS_SERVER, None):
    gc.disable()
    for library in _LIBRARIES:
        importlib.import_module(library)
    gc.freeze()
    gc.enable()
    _IMPORT_PATH = [entry for entry in sys.path if entry]


def _start_server():
    from multiprocessing import forkserver

    _CONTEXT.set_forkserver_preload([__name__])
    os.environ[_IS_SERVER] = "1"
    try:
        with contextlib.chdir(ROOT):  # where the server finds this module
            forkserver.ensure_running()
    finally:
        del os.environ[_IS_SERVER]


def _act_as_python(arguments, environment, cwd, output):
    import numpy
    import torch

    assert "stylegauge" not in sys.modules
    for descriptor, name in enumerate(("stdout", "stderr"), 1):
        os.dup2(os.open(f"{output}.{name}", os.O_WRONLY), descriptor)
    os.environ.clear()
    os.environ.update(environment)
    os.chdir(cwd)
    # Children would otherwise share the server's random state, and agree by accident.
    numpy.random.seed()
    torch.seed()
    first, *rest = arguments
    sys.path[:] = [str(cwd if first in ("-c", "-m") else Path(first).resolve().parent)]
    sys.path += _IMPORT_PATH
    try:
        if first == "-c":
            sys.argv = [first, *rest[1:]]
            exec(rest[0], {"__name__": "__main__"})
        elif first == "-m":
            sys.argv = rest
            runpy.run_module(rest[0], run_name="__main__", alter_sys=True)
        else:
            sys.argv = arguments
            runpy.run_path(first, run_name="__main__")
    finally:
        atexit._run_exitfuncs()


def run_together(commands, check=True, cwd=ROOT):
    """Runs each (arguments of `python`, added environment) at once. One that fails ends the rest.

    Variables that a library reads on import, such as HF_ENDPOINT, come too late here.
    """
    _start_server()
    with tempfile.TemporaryDirectory() as folder:
        children = {}
        for number, (arguments, environment) in enumerate(commands):
            output = f"{folder}/{number}"
            for name in ("stdout", "stderr"):
                Path(f"{output}.{name}").touch()
            job = ([*map(str, arguments)], os.environ | environment, cwd, output)
            children[output] = _CONTEXT.Process(target=_act_as_python, args=job)
            children[output].start()
        _wait_for(children.values())
        finished = [
            subprocess.CompletedProcess(
                arguments,
                child.exitcode,
                *(Path(f"{output}.{name}").read_text() for name in ("stdout", "stderr")),
            )
            for (arguments, _), (output, child) in zip(commands, children.items(), strict=True)
        ]
    errors = "\n".join(done.stderr for done in finished)
    assert not check or not any(done.returncode for done in finished), errors
    return finished


def _wait_for(children):
    try:
        running = {child.sentinel: child for child in children}
        while running:
            ended = multiprocessing.connection.wait(running, timeout=600)
            assert ended, "A child hangs."
            if any(running.pop(sentinel).exitcode for sentinel in ended):
                break
    finally:
        for child in children:
            child.kill()
            child.join()


def run_forked(*arguments, check=True, cwd=ROOT):
    """As `run_python`, for a child that needs torch or datasets."""
    return run_together([(arguments, {})], check, cwd)[0]
