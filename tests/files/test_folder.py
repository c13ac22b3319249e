import json
import signal

import pytest

from stylegauge import UserError
from stylegauge.files.folder import OutputFolder, read_manifest
from tests.support import contents, run_python

OLD = {"a.txt": "old", "sub/old.txt": "old"}
NEW = {"a.txt": "new", "data/new.txt": "new"}


def write(path, files, kind="test"):
    with OutputFolder.open(path, kind) as folder:
        for name, text in files.items():
            (folder.staging / name).parent.mkdir(exist_ok=True)
            (folder.staging / name).write_text(text)
        folder.commit()


def texts(path):
    return {n: data.decode() for n, data in contents(path).items() if n != "stylegauge.json"}


def test_a_rewrite_removes_our_old_files_and_no_others(tmp_path):
    write(tmp_path, OLD)
    (tmp_path / "notes.txt").write_text("mine")
    write(tmp_path, NEW)
    assert texts(tmp_path) == NEW | {"notes.txt": "mine"}
    assert not (tmp_path / "sub").exists()


@pytest.mark.parametrize("name", ["a.txt", "data"])
@pytest.mark.parametrize("had_result", [True, False])
def test_a_users_file_is_never_replaced(tmp_path, name, had_result):
    if had_result:
        write(tmp_path, OLD)
    (tmp_path / name).write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(UserError, match="will not be replaced"):
        write(tmp_path, NEW)
    assert contents(tmp_path) == before


def test_another_kind_of_result_is_not_replaced(tmp_path):
    write(tmp_path, OLD, "dataset")
    with pytest.raises(UserError, match="another kind"):
        write(tmp_path, NEW, "overlap")


@pytest.mark.parametrize(
    ("change", "message"), [({"format": 99}, "Upgrade"), ({"files": {"../x": ""}}, "outside")]
)
def test_a_manifest_that_cannot_be_trusted_is_refused(tmp_path, change, message):
    write(tmp_path, OLD)
    (tmp_path / "stylegauge.json").write_text(json.dumps(read_manifest(tmp_path) | change))
    with pytest.raises(UserError, match=message):
        write(tmp_path, NEW)


KILLED = """
import os, signal, sys
from pathlib import Path
from stylegauge.files.folder import OutputFolder
steps = iter(range(int(sys.argv[2])))
def die_in_turn(event, _):
    if event in ("os.rename", "os.remove") and next(steps, None) is None:
        os.kill(os.getpid(), signal.SIGKILL)
with OutputFolder.open(Path(sys.argv[1]), "test") as folder:
    (folder.staging / "data").mkdir()
    (folder.staging / "data/new.txt").write_text("new")
    (folder.staging / "a.txt").write_text("new")
    sys.addaudithook(die_in_turn)
    folder.commit()
"""


def test_sigkill_at_every_step_leaves_one_whole_result(tmp_path):
    seen = []
    for step in range(50):
        folder = tmp_path / str(step)
        write(folder, OLD)
        status = run_python("-c", KILLED, folder, step, check=False).returncode
        assert status in (0, -signal.SIGKILL)
        assert set(read_manifest(folder)["files"]) == set(texts(folder))
        seen.append(texts(folder))
        write(folder, NEW)
        if status == 0:
            break
    assert seen[0] == OLD and seen[-1] == NEW
    assert all(state in (OLD, NEW) for state in seen)
