"""Some libraries miss a write that fails as the file closes. No writer may then leave a file."""

import resource
from contextlib import contextmanager

import numpy as np
import polars as pl
import pytest

from wakescope.errors import InputError
from wakescope.exports.geopackage import write_encounters
from wakescope.jobs import describe
from wakescope.storage.arrays import save_array
from wakescope.storage.atomic import atomic_file
from wakescope.storage.tables import write_table

POINTS = pl.DataFrame({"lon": np.linspace(10, 11, 2000), "lat": np.linspace(54, 55, 2000)})


@contextmanager
def room_for(size):
    """The limit holds for the whole process, so nothing else may write meanwhile."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def array(path):
    with atomic_file(path) as partial:
        save_array(partial, POINTS.to_numpy())


WRITERS = {
    "a.npy": array,
    "a.parquet": lambda path: write_table(POINTS, path),
    "streamed.parquet": lambda path: write_table(POINTS.lazy(), path),
    "a.gpkg": lambda path: write_encounters([POINTS], path),
}


@pytest.mark.parametrize("share", [0.5, 0.9, 0.999])
@pytest.mark.parametrize("name", WRITERS)
def test_a_file_that_does_not_fit_is_not_left_and_the_cause_is_named(tmp_path, name, share):
    path = tmp_path / name
    WRITERS[name](path)
    size = path.stat().st_size
    path.unlink()
    with pytest.raises((OSError, InputError, pl.exceptions.PolarsError)) as raised, room_for(int(share * size)):
        WRITERS[name](path)
    assert "no room" in describe(raised.value)
    assert list(tmp_path.iterdir()) == []
