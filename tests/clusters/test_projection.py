import numpy as np
import pytest
from sklearn.neighbors import NearestNeighbors

from tests.clusters.blobs import blobs
from wakescope.clusters.projection import project
from wakescope.clusters.space import Space
from wakescope.settings.clusters import UmapSettings

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore:precomputed_knn")]  # UMAP compiles for 10 s


def test_umap_keeps_clusters_together_and_repeats_with_the_seed():
    vectors, labels = blobs(300, 32, clusters=6, spread=2)
    first, second = (project(Space(vectors), 15, UmapSettings(), seed=0) for _ in range(2))
    assert (labels[NearestNeighbors(n_neighbors=5).fit(first).kneighbors()[1]] == labels[:, None]).all()
    np.testing.assert_array_equal(first, second)


@pytest.mark.parametrize("vectors", [blobs(10)[0], np.repeat(blobs(2)[0], 20, axis=0)], ids=["ten", "two repeated"])
def test_every_segment_of_a_degenerate_pool_gets_a_place(vectors):
    assert np.isfinite(project(Space(vectors), 15, UmapSettings(), seed=0)).sum() == 2 * len(vectors)
