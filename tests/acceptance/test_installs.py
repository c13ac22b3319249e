"""Each way to install, in a new environment outside the checkout: minutes and 2 GB each."""

import os
import re
import shutil
import subprocess
import sys

import pytest

from tests.support import ROOT, snippet

pytestmark = pytest.mark.acceptance
INSTALLED = """
stylegauge build bible --k 2 --out out/bible
accelerate launch -m stylegauge.trainers.classifier --dataset out/bible --config alpha1.0_k2 \\
    --out out/judge
stylegauge publish input_bleu you/input_bleu --stage staged
python -c "import stylegauge; assert 'site-packages' in stylegauge.__file__"
"""


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_an_installed_package_runs_the_readme(way, tmp_path, model_downloads):
    path = f"{tmp_path}/env/bin{os.pathsep}{os.environ['PATH']}"

    def run(*command):
        subprocess.run(command, cwd=tmp_path, env=os.environ | {"PATH": path}, check=True)

    package = f"git+file://{ROOT}"
    if way == "wheel":  # `build` makes the wheel from the source package, which tests both
        run("git", "clone", "--quiet", ROOT, "clone")
        run(sys.executable, "-m", "build", "--outdir", "dist", "clone")
        shutil.rmtree(tmp_path / "clone")
        (package,) = tmp_path.glob("dist/*.whl")
    run(sys.executable, "-m", "venv", "env")
    run("pip", "install", "--quiet", "--no-compile", "-c", ROOT / "constraints.txt", package)
    shutil.copytree(ROOT / "examples/formal", tmp_path, dirs_exist_ok=True)
    first = re.search(r"```sh\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)[1]
    run("bash", "-ec", f"{first.strip()} > printed.txt{INSTALLED}")
    run("python", "-c", snippet(ROOT / "README.md"))
    shown = re.search(r"```text\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.DOTALL)[1]
    assert (tmp_path / "printed.txt").read_text() == shown
    assert (tmp_path / "report/tables/results.tex").is_file()
    shutil.rmtree(tmp_path / "env")
