import os
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings

from tests.running import run_workflow
from tests.workflow.tiny import TINY

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    folder = os.environ.get("WAKESCOPE_REAL_DATA")
    if not folder:
        pytest.skip("WAKESCOPE_REAL_DATA does not name the folder of real data")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def tiny_run(tmp_path_factory, worker_id):
    """The folder of a finished run of `TINY`, made once for all workers. Copy it before changing anything."""
    temporary = tmp_path_factory.getbasetemp()
    folder = (temporary if worker_id == "master" else temporary.parent) / "tiny_run"
    with FileLock(folder.with_suffix(".lock")):
        if not (folder / "finished").exists():
            folder.mkdir(exist_ok=True)
            run_workflow(folder, TINY)
            (folder / "finished").touch()
    return folder
