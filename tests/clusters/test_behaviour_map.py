from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.special import softmax

from tests.clusters.blobs import blobs
from wakescope.clusters.behaviour_map import BehaviourMap, fit_map
from wakescope.errors import InputError


def test_membership_is_a_softmax_over_the_nearest_exemplars_and_noise_has_its_own():
    vectors, labels = blobs(100, spread=3)
    found, _ = fit_map(vectors, labels - 1, "euclidean", exemplars=100, softness=0.5)
    new = blobs(20, spread=5)[0]
    nearest = np.column_stack([cdist(new, vectors[labels == cluster]).min(axis=1) for cluster in range(4)])
    assert found.membership(new) == pytest.approx(softmax(-nearest / found.temperature, axis=1), abs=1e-4)
    assert found.assign(new).tolist() == (nearest.argmin(axis=1) - 1).tolist()


def test_agreement_gives_no_credit_for_being_an_exemplar():
    vectors, _ = blobs(400, clusters=1)
    found, agreement = fit_map(vectors, np.arange(400) % 4, "cosine", exemplars=400, softness=0.5)
    assert (found.assign(vectors) == np.arange(400) % 4).all()
    assert agreement == pytest.approx(0.25, abs=0.08)


def test_every_cluster_has_an_exemplar_however_few_are_kept():
    found, _ = fit_map(blobs(100)[0], np.repeat([0, 1], [99, 1]), "cosine", exemplars=10, softness=0.5)
    assert np.bincount(found.exemplar_clusters).tolist() == [10, 1]


def test_a_saved_map_assigns_and_names_as_before_and_a_damaged_one_is_refused(tmp_path):
    vectors, labels = blobs()
    found, _ = fit_map(vectors, labels, "cosine", exemplars=50, softness=0.5)
    replace(found, names={2: "Fähre <b>"}).save(tmp_path / "map")
    loaded = BehaviourMap.load(tmp_path / "map")
    assert (loaded.assign(vectors) == labels).all()
    assert [loaded.name(cluster) for cluster in (2, 3)] == ["Fähre <b>", "Behaviour 3"]
    (tmp_path / "map/exemplars.safetensors").write_bytes(b"cut short")
    with pytest.raises(InputError, match="damaged"):
        BehaviourMap.load(tmp_path / "map")
