"""The `wakescope` command."""

import argparse
import os
import sys
from importlib.metadata import version
from pathlib import Path

from wakescope.errors import InputError
from wakescope.jobs import describe
from wakescope.paths import WORKFLOW_ROOT
from wakescope.scoring.commands import add_commands

DEFAULT_CONFIG = "wakescope.yaml"
RUN_HELP = f"""run the workflow in this folder, on --configfile FILE, else on ./{DEFAULT_CONFIG}, else on the built-in
harbour; targets and all other options are Snakemake's, and `--profile slurm` submits to SLURM"""


def main() -> None:
    if sys.argv[1:2] == ["run"]:  # before argparse, which cannot pass unknown options through in order
        os.execv(sys.executable, [sys.executable, "-m", "snakemake", *snakemake_arguments(sys.argv[2:])])
    parser = argparse.ArgumentParser(prog="wakescope", description="From raw AIS to tracks, behaviours and labels.")
    parser.add_argument("--version", action="version", version=version("wakescope"))
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    init = commands.add_parser("init", help="write a commented config to edit")
    init.add_argument("file", nargs="?", type=Path, default=Path(DEFAULT_CONFIG), help="default: %(default)s")
    init.set_defaults(run=lambda arguments: write_config(arguments.file))
    commands.add_parser("run", help=RUN_HELP)
    add_commands(commands)
    arguments = parser.parse_args()
    try:
        arguments.run(arguments)
    except (InputError, OSError) as error:
        sys.exit(f"wakescope: {describe(error)}")


def write_config(path: Path) -> None:
    if path.exists():
        raise InputError(f"{path} exists already. Name another file: wakescope init other.yaml")
    path.write_bytes((WORKFLOW_ROOT / "config/template.yaml").read_bytes())
    print(f"Wrote {path}. Edit it, then: wakescope run --configfile {path}")


def snakemake_arguments(given: list[str]) -> list[str]:
    """The user's arguments, after the bundled Snakefile and defaults for what they leave out."""
    known = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    known.add_argument("--cores", "-c", "--jobs", "-j", nargs="?", const="all")
    known.add_argument("--configfile", "--configfiles", nargs="+")
    known.add_argument("--directory", "-d", type=Path, default=Path())
    known.add_argument("--profile")
    options, _ = known.parse_known_args(given)

    defaults = []
    if not (options.cores or options.profile):
        defaults += ["--cores", "all"]
    if not options.configfile and (options.directory / DEFAULT_CONFIG).exists():
        defaults += ["--configfile", str(options.directory / DEFAULT_CONFIG)]
    if options.profile == "slurm":
        bundled = str(WORKFLOW_ROOT / "profiles/slurm")
        spelt_out = {"--profile=slurm": f"--profile={bundled}"}
        given = [
            bundled if (before, word) == ("--profile", "slurm") else spelt_out.get(word, word)
            for before, word in zip(["", *given], given, strict=False)
        ]
    # Last of ours, since --configfile would take a target that follows it for a second file.
    return [*defaults, "--snakefile", str(WORKFLOW_ROOT / "Snakefile"), *given]
