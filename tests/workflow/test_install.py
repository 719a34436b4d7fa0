"""The package as users install it: in a clean environment, away from the checkout."""

import os
import shutil
import subprocess
import sys

import polars as pl
import pytest

from tests.running import ROOT, run_workflow
from tests.workflow.tiny import TINY

pytestmark = pytest.mark.slow

FLEET = """
name: fleet
labelling:
  sizes: {table: ships.csv, features: [length, width], labels: [kind], k: [2, 3]}
"""


def run(*command, folder):
    clean = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "VIRTUAL_ENV")}
    done = subprocess.run(list(map(str, command)), cwd=folder, env=clean, capture_output=True, text=True)
    assert done.returncode == 0, (done.stdout + done.stderr)[-6000:]
    return done.stdout + done.stderr


def install(requirement, folder):
    """Returns the `wakescope` command."""
    run("sh", ROOT / "envs/install.sh", folder / "venv", requirement, folder=folder)
    return folder / "venv/bin/wakescope"


@pytest.fixture
def repository(tmp_path):
    """The working tree as a commit, so that edits not yet committed are tested too."""
    names = run("git", "ls-files", "--cached", "--others", "--exclude-standard", folder=ROOT).splitlines()
    folder = tmp_path / "repository"
    for name in filter(lambda name: (ROOT / name).exists(), names):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name, follow_symlinks=False)
    for words in (["init"], ["add", "."], ["-c", "user.name=test", "-c", "user.email=", "commit", "--message=Test"]):
        run("git", *words, folder=folder)
    return folder


def test_a_wheel_runs_the_harbour_and_then_the_config_that_init_writes(repository, tmp_path):
    run(sys.executable, "-m", "build", "--outdir", tmp_path, folder=repository)
    shutil.rmtree(repository)
    wakescope = install(next(tmp_path.glob("*.whl")), tmp_path)
    run(wakescope, "run", "results/harbour/vessels.parquet", folder=tmp_path)
    shutil.copytree(tmp_path / "results/harbour/simulated/ais", tmp_path / "ais")
    run(wakescope, "init", folder=tmp_path)
    run(wakescope, "run", "tracks", "--cores", "2", folder=tmp_path)
    assert pl.read_parquet(tmp_path / "results/my-port/tracks/*.parquet")["mmsi"].n_unique() > 20


def test_an_install_from_git_writes_a_report(repository, tmp_path):
    wakescope = install(f"git+file://{repository}", tmp_path)
    shutil.rmtree(repository)
    sizes = pl.DataFrame({"length": [*range(10, 20), *range(200, 210)], "kind": ["yacht"] * 10 + ["tanker"] * 10})
    sizes.with_columns(width=pl.col("length") / 5).write_csv(tmp_path / "ships.csv")
    (tmp_path / "fleet.yaml").write_text(FLEET)
    run(wakescope, "run", "--configfile", "fleet.yaml", folder=tmp_path)
    assert "tanker" in (tmp_path / "results/fleet/report.html").read_text(encoding="utf-8")


@pytest.mark.skipif(not shutil.which("conda"), reason="needs conda on the path")
def test_the_conda_environment_builds_and_runs_jobs(tiny_run, tmp_path):
    output = run_workflow(tmp_path, TINY, "tracks", "--software-deployment-method", "conda")
    assert "Activating conda environment" in output
    tracks, expected = (folder / "results/tiny/tracks/*.parquet" for folder in (tmp_path, tiny_run))
    assert pl.read_parquet(tracks).equals(pl.read_parquet(expected))
