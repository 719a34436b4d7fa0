import subprocess

import pytest

from tests.running import ROOT, snakemake_command
from tests.workflow.one_node_slurm import one_node_slurm
from tests.workflow.tiny import TINY, assert_same_tables, rules_run, users_tables

pytestmark = pytest.mark.slow

# The test cluster has no accounting database.
OPTIONS = ["--slurm-status-command", "squeue", "--slurm-no-account", "--slurm-init-seconds-before-status-checks", "2"]


def test_a_run_through_slurm_gives_the_tables_of_a_local_run(tiny_run, tmp_path):
    profile = ["--profile", ROOT / "workflow/profiles/slurm", "--seconds-between-status-checks", "1"]
    with one_node_slurm(tmp_path) as inside:
        command = [*inside, *snakemake_command(tmp_path, TINY, *profile, *OPTIONS)]
        run = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=1500)
        assert run.returncode == 0, run.stdout[-6000:]
        queue = subprocess.check_output([*inside, "squeue", "--noheader", "--states=all", "--format=%T %b"], text=True)

    submissions = [line.split() for line in queue.splitlines()]
    assert len(submissions) > 20
    assert rules_run(run.stdout).count("clean_tracks") == 1, "days share a submission"
    assert {tuple(submission) for submission in submissions} == {("COMPLETED", "N/A")}, "no GPU was asked for"
    local = tiny_run / "results/tiny"
    assert_same_tables(tmp_path / "results/tiny", local, at_least=len(users_tables(local)))
