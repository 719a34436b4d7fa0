import numpy as np
import pytest

from tests.segments.stores import random_store
from wakescope.segments.statistics import column_statistics

STORE, ROWS = random_store(300, steps=10), np.arange(300)[::-1]


@pytest.mark.parametrize("centred", [False, True])
def test_statistics_leave_padding_out(centred):
    x, valid = STORE.batch(ROWS, "debiased")
    x = np.where(valid[..., None], x, np.nan)
    expected = np.stack([statistic(x, axis=1) for statistic in (np.nanmean, np.nanstd, np.nanmin, np.nanmax)], 1)
    np.testing.assert_allclose(column_statistics(STORE, ROWS, "debiased", centred=centred), expected, atol=1e-5)
    np.testing.assert_allclose(column_statistics(STORE, ROWS, "debiased", means_only=True), expected[:, :1], atol=1e-5)


def test_centred_a_constant_column_has_no_deviation_at_all():
    store = random_store(8)
    store.arrays.values[:] = store.arrays.values[..., :1]
    assert not column_statistics(store, np.arange(8), "debiased", centred=True)[:, 1].any()


def test_no_rows_give_no_statistics():
    assert column_statistics(STORE, ROWS[:0], "motion").shape == (0, 4, STORE.layout("motion").width)
