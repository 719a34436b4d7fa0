import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    folder = os.environ.get("WAKESCOPE_REAL_DATA")
    if not folder:
        pytest.skip("WAKESCOPE_REAL_DATA does not name the folder of real data")
    return Path(folder).resolve()
