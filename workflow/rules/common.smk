# The run's settings, and the few helpers that every stage's rules use.

import hashlib
import shlex
from functools import cache

from filelock import FileLock, Timeout

from wakescope.ais.files import signature
from wakescope.code_hash import code_hash
from wakescope.errors import InputError
from wakescope.jobs import CAUSE_SUFFIX
from wakescope.settings.repeated_keys import refuse_repeated_keys
from wakescope.settings.root import load_settings

ROOT = Path(workflow.basedir)
ENV = str(ROOT / "envs/wakescope.yaml")


def stop(message):
    """End the run with one plain message."""
    print(f"wakescope: {message}", file=sys.stderr)
    raise SystemExit(1)


# Snakemake would merge a user's file over this one, and their run would inherit the built-in harbour.
if not workflow.overwrite_configfiles and not {"ais", "labelling"} & set(config):

    configfile: "config/config.yaml" if Path("config/config.yaml").exists() else str(ROOT / "config/config.yaml")


try:
    for config_file in workflow.configfiles:
        refuse_repeated_keys(config_file)
    settings = load_settings(config)
except InputError as error:
    stop(error)

RESULTS = f"results/{settings.name}"
WORK = f"{RESULTS}/work"
LOGS = f"{RESULTS}/logs"
BENCHMARKS = f"{RESULTS}/benchmarks"
SECTIONS = f"{RESULTS}/report"
RUN_LOCK = FileLock(f"{WORK}/run.lock", blocking=False)

# `threads:` sets OMP_NUM_THREADS, which polars and numba do not read.
shell.prefix(
    "set -euo pipefail; export POLARS_MAX_THREADS=$OMP_NUM_THREADS NUMBA_NUM_THREADS=$OMP_NUM_THREADS "
    f"PYTHONPATH={shlex.quote(str(ROOT/'workflow'))}; "
)


wildcard_constraints:
    day=r"\d{4}-\d{2}-\d{2}",


def code(script):
    """A param that changes when scripts/<script>.py, or library code that it imports, does."""
    return lambda wildcards: code_hash(ROOT / "scripts" / f"{script}.py")


def memory(first_try_mb):
    """`mem_mb` that doubles on each retry."""
    return lambda wildcards, attempt: first_try_mb * 2 ** (attempt - 1)


def users_file(path, setting):
    """`path`, for a rule's input. A file that is missing, and that no rule makes, stops the run."""
    if not (Path(path).exists() or str(path).startswith(f"{RESULTS}/")):
        stop(f"Setting `{setting}`: there is no file {path} (paths start at {Path.cwd()}).")
    return path


def users_signature(paths):
    """A param that changes when a user's file does. Snakemake alone misses one that is replaced by an older one."""
    signatures = [signature(path) for path in paths if path and not path.startswith(f"{RESULTS}/")]
    return hashlib.sha256(str(signatures).encode()).hexdigest()[:16]


def section(name):
    """The output of a rule that saves a report `Section`."""
    return report(
        directory(f"{SECTIONS}/{name}"),
        patterns=["{item}.png", "{item}.html"],
        caption=str(ROOT / "workflow/report/caption.rst"),
        category=name.capitalize(),
        labels=lambda wildcards: {"name": wildcards.item.replace("_", " ")},
    )


def failure_notes():
    return sorted(Path(LOGS).rglob(f"*{CAUSE_SUFFIX}"))


onstart:
    # Snakemake's own lock outlives a killed run and needs --unlock. This one ends with the process.
    Path(WORK).mkdir(parents=True, exist_ok=True)
    try:
        RUN_LOCK.acquire()
    except Timeout:
        stop(f"Another run is writing to {RESULTS}. Wait for it, or give this one another `name`.")
    for note in failure_notes():
        note.unlink()
    if workflow.local_exec:
        # Meant for clusters. While jobs wait, each one that ends leaves it another timer, until they fill a core.
        workflow.scheduler.job_rate_limiter = None


onerror:
    # On a cluster a job's own message goes to a file, and locally it has scrolled away.
    causes = {note.read_text(encoding="utf-8"): note.with_suffix(".log") for note in failure_notes()}
    for cause, job_log in causes.items():
        print(f"\nwakescope: {cause}\n(log: {job_log})", file=sys.stderr)
