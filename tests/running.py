"""Run the workflow as a user does, in a folder of the test's own."""

import subprocess
import sys
from pathlib import Path

import yaml

ROOT = Path(__file__).resolve().parents[1]


def snakemake_command(folder, config, *arguments, root=ROOT):
    config_file = Path(folder) / f"{config.get('name', 'run')}.yaml"
    config_file.write_text(yaml.safe_dump(config, sort_keys=False))
    options = ["-s", root / "Snakefile", "--directory", folder, "--configfile", config_file, "--cores", "2"]
    return [sys.executable, "-m", "snakemake", *map(str, [*options, *arguments])]


def run_workflow(folder, config, *arguments, succeeds=True, root=ROOT):
    """Returns all that the run printed."""
    command = snakemake_command(folder, config, *arguments, root=root)
    run = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    assert (run.returncode == 0) == succeeds, run.stdout[-6000:]
    return run.stdout
