import numpy as np
import pytest
from scipy.spatial.distance import cdist

from wakescope.matching.neighbours import nearest, nearest_others


@pytest.mark.parametrize("dimensions", [2, 16])
@pytest.mark.parametrize("count", [1, 7, 9000])
def test_the_nearest_are_those_of_a_full_table_even_far_from_the_origin(dimensions, count):
    random = np.random.default_rng(0)
    queries, targets = (1e6 + random.normal(size=(rows, dimensions)) for rows in (300, 2000))
    table = cdist(queries, targets)
    distances, rows = nearest(queries, targets, count)
    np.testing.assert_allclose(distances, np.sort(table)[:, :count], atol=1e-9)
    np.testing.assert_allclose(np.take_along_axis(table, rows, axis=1), distances, atol=1e-9)


def test_a_vector_is_not_its_own_neighbour_and_cosine_ignores_length():
    distances, rows = nearest_others(np.array([[1, 0], [9, 0], [1, 1.0]]), 1, "cosine")
    assert rows[:2, 0].tolist() == [1, 0]
    assert distances[:, 0] == pytest.approx([0, 0, 1 - 0.5**0.5], abs=1e-6)
